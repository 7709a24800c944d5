/* Numbered fields: between runs of blanks as in awk, or between delimiters as in cut. */
#include "ingest/format.h"

/* Drops the lowest `*skip` bits, or as many as there are. */
ALWAYS_INLINE uint64_t skip_bits(uint64_t mask, size_t *skip) {
    for (; *skip > 0 && mask; --*skip) mask &= mask - 1;
    return mask;
}

static lk_key nth_word(lk_key record, size_t number) {
    const char *end = end_of(record);
    size_t skip = number - 1;
    uint64_t after_blank = 1;
    for (const char *at = begin_of(record); at < end; at += STRIDE) {
        uint64_t blanks = byte_mask(at, ' ') | byte_mask(at, '\t');
        uint64_t starts = skip_bits(~blanks & (blanks << 1 | after_blank), &skip);
        if (starts) {
            at += __builtin_ctzll(starts);
            return at < end ? span(at, find_either(at, end, ' ', '\t')) : ABSENT;
        }
        after_blank = blanks >> 63;
    }
    return ABSENT;
}

static lk_key nth_cell(lk_key record, size_t number, char delimiter) {
    const char *at = begin_of(record), *end = end_of(record);
    if (number == 1) return span(at, find_byte(at, end, delimiter));
    for (size_t skip = number - 2; at < end; at += STRIDE) {
        uint64_t delimiters = skip_bits(byte_mask(at, delimiter), &skip);
        if (delimiters) {
            at += __builtin_ctzll(delimiters);
            return at < end ? span(at + 1, find_byte(at + 1, end, delimiter)) : ABSENT;
        }
    }
    return ABSENT;
}

void extract_words(const layout *plan, rows *batch) {
    char delimiter = plan->query->delimiter;
    for (unsigned i = 0; i < plan->words.count; i++) {
        lk_key *values = batch->values[plan->words.items[i]];
        size_t number = plan->fields.items[plan->words.items[i]].number;
        for (size_t row = 0, count = batch->count; row < count; row++)
            values[row] = delimiter ? nth_cell(batch->records[row], number, delimiter)
                                    : nth_word(batch->records[row], number);
    }
}

/* It has no names, and so never anything of its own to extract. */
const format fields_format = {.name = "fields", .title = "plain lines"};
