/* Finds record ends in two steps, neither of which branches on the length of a record: newline
 * masks become a list of offsets, and the offsets become spans. */
#include "ingest/formats/split.h"

/* The hardware's own prefetcher stops at each page's end. */
enum { PREFETCH_AHEAD = 1024 };

/* Offsets written per stride, whether or not it has that many. */
enum { FEW = 1, SOME = 4, MANY = 10 };

/* Any value for 0. */
ALWAYS_INLINE uint32_t lowest_bit(uint64_t mask) {
#ifdef __BMI__
    return (uint32_t)_tzcnt_u64(mask);
#else
    return (uint32_t)__builtin_ctzll(mask | (uint64_t)1 << 63);
#endif
}

/* Lists `unrolled` at a time until it has all, or `enough`. Returns how many bits are set. */
ALWAYS_INLINE size_t list_offsets(uint32_t *out, size_t base, uint64_t mask, int unrolled,
                                  size_t enough) {
    size_t count = (size_t)__builtin_popcountll(mask), listed = 0;
    do {
#pragma GCC unroll 10
        for (int i = 0; i < unrolled; i++, mask &= mask - 1)
            out[listed++] = (uint32_t)base + lowest_bit(mask);
    } while (__builtin_expect(listed < enough && mask != 0, 0));
    return count;
}

/* The newlines of the next stride that end a record. */
ALWAYS_INLINE uint64_t next_ends(splitter *state, bool quoted) {
    const char *at = state->text + state->scanned;
    __builtin_prefetch(at + PREFETCH_AHEAD);
    uint64_t ends = byte_mask(at, state->dialect.newline);
    if (__builtin_expect(state->size - state->scanned < STRIDE, 0))
        ends &= within(state->size - state->scanned);
    state->lines += (uint64_t)__builtin_popcountll(ends);
    if (!quoted) return ends;
    uint64_t separators = ends | byte_mask(at, state->dialect.delimiter);
    return ends & ~quoted_bytes(&state->quotes, at, separators, state->dialect.padded);
}

ALWAYS_INLINE size_t list_ends(splitter *shared, uint32_t *ends, bool quoted, int unrolled) {
    splitter state = *shared;
    size_t count = 0;
    for (; state.scanned < state.size && count < RECORD_BATCH_MAX - STRIDE; state.scanned += STRIDE)
        count += list_offsets(ends + count, state.scanned, next_ends(&state, quoted), unrolled,
                              SIZE_MAX);
    if (state.scanned >= state.size) ends[count++] = (uint32_t)state.size;
    *shared = state;
    return count;
}

/* The lines so far tell how many to expect in a stride. */
ALWAYS_INLINE size_t list_ends_as_fits(splitter *state, uint32_t *ends, bool quoted) {
    if (state->lines * STRIDE * 3 / 2 < state->scanned) return list_ends(state, ends, quoted, FEW);
    if (state->lines * STRIDE / SOME <= state->scanned) return list_ends(state, ends, quoted, SOME);
    return list_ends(state, ends, quoted, MANY);
}

static size_t records(splitter *state, lk_key out[RECORD_BATCH_MAX]) {
    uint32_t ends[RECORD_BATCH_MAX + MANY];
    size_t count = state->dialect.quoted ? list_ends_as_fits(state, ends, true)
                                         : list_ends_as_fits(state, ends, false);
    const char *text = state->text;
    size_t start = state->start, kept = 0;
    for (size_t i = 0; i < count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): one per bit counted */
        size_t size = ends[i] - start;
        if (size > 0) size -= text[ends[i] - 1] == '\r';
        out[kept] = (lk_key){text + start, size};
        kept += size > 0;
        start = (size_t)ends[i] + 1;
    }
    state->start = start;
    return kept;
}

static size_t last_end_from(lk_key text, dialect dialect, size_t from) {
    splitter state = splitter_for(text, dialect);
    state.quotes.may_open = from == 0;
    size_t size = 0;
    for (state.scanned = from; state.scanned < state.size; state.scanned += STRIDE) {
        uint64_t ends = next_ends(&state, true);
        if (ends) size = state.scanned + STRIDE - (size_t)__builtin_clzll(ends);
    }
    return size;
}

/* A lone quote that follows ordinary text closes a cell or is a stray. Either way what comes next
 * is outside quotes, which saves reading the text from its start. */
static bool settles_quoting(const char *quote, dialect dialect) {
    return quote[1] != '"' && quote[-1] != '"' && quote[-1] != ' ' &&
           quote[-1] != dialect.delimiter && quote[-1] != dialect.newline;
}

static size_t certain_end(lk_key text, dialect dialect) {
    const char *begin = begin_of(text), *newline = memrchr(begin, dialect.newline, text.size);
    if (!newline) return 0;
    if (!dialect.quoted) return (size_t)(newline + 1 - begin);
    const char *quote = newline;
    do quote = memrchr(begin, '"', (size_t)(quote - begin));
    while (quote && quote > begin && !settles_quoting(quote, dialect));
    return quote && quote > begin ? last_end_from(text, dialect, (size_t)(quote + 1 - begin)) : 0;
}

static size_t whole_records(lk_key text, dialect dialect) {
    dialect.quoted = dialect.quoted && memchr(text.data, '"', text.size);
    size_t size = certain_end(text, dialect);
    return size || !dialect.quoted ? size : last_end_from(text, dialect, 0);
}

/* Whether a stride still has wanted cells is known late and is hard to predict, so the first ones
 * list a fixed number of delimiters in any case, the unwanted into the room after the wanted. */
ALWAYS_INLINE cell_count list_cells(lk_key record, dialect dialect, uint32_t *ends, size_t wanted,
                                    int unrolled) {
    quote_state quotes = AT_CELL_START;
    uint64_t misplaced = 0, just_closed = 0;
    size_t count = 0;
    for (size_t offset = 0; offset < record.size; offset += STRIDE) {
        const char *at = begin_of(record) + offset;
        uint64_t valid = within(record.size - offset);
        uint64_t delimiters = byte_mask(at, dialect.delimiter) & valid, marks = byte_mask(at, '"');
        if (dialect.quoted) {
            uint64_t was_inside = quotes.inside & 1;
            uint64_t inside = quoted_bytes(&quotes, at, delimiters, dialect.padded);
            uint64_t closers = ~inside & (inside << 1 | was_inside);
            uint64_t may_follow = delimiters | marks | (dialect.padded ? byte_mask(at, ' ') : 0);
            misplaced |= (closers << 1 | just_closed) & ~may_follow & valid;
            just_closed = closers >> 63;
            if (record.size - offset <= STRIDE) misplaced |= inside & (valid ^ valid >> 1);
            delimiters &= ~inside;
        }
        size_t listed = count < wanted ? count : wanted;
        bool lists = wanted > 0 && (offset <= STRIDE || listed < wanted);
        count += lists ? list_offsets(ends + listed, offset, delimiters, unrolled, wanted - listed)
                       : (size_t)__builtin_popcountll(delimiters);
    }
    if (count < wanted) ends[count] = (uint32_t)record.size;
    return (cell_count){count + 1, misplaced != 0};
}

static cell_count cells(lk_key record, dialect dialect, uint32_t *ends, size_t wanted) {
    return wanted <= SOME ? list_cells(record, dialect, ends, wanted, SOME)
                          : list_cells(record, dialect, ends, wanted, MANY);
}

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

static void words(const lk_key *records, size_t count, size_t number, char delimiter, lk_key *out) {
    for (size_t i = 0; i < count; i++)
        out[i] = delimiter ? nth_cell(records[i], number, delimiter) : nth_word(records[i], number);
}

const split_kernel THIS_KERNEL(split) = {records, whole_records, certain_end, cells, words};
