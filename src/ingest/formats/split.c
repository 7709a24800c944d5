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

/* Moves `before`, if there is one, along with the records that are not empty. */
ALWAYS_INLINE size_t spans_between(splitter *state, const uint32_t *ends, size_t count, lk_key *out,
                                   uint32_t *before) {
    const char *text = state->text;
    size_t start = state->start, kept = 0;
    for (size_t i = 0; i < count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): one per bit counted */
        size_t size = ends[i] - start;
        if (size > 0) size -= text[ends[i] - 1] == '\r';
        out[kept] = (lk_key){text + start, size};
        if (before) before[kept] = before[i];
        kept += size > 0;
        start = (size_t)ends[i] + 1;
    }
    state->start = start;
    return kept;
}

static size_t records(splitter *state, lk_key out[RECORD_BATCH_MAX]) {
    uint32_t ends[RECORD_BATCH_MAX + MANY];
    size_t count = state->dialect.quoted ? list_ends_as_fits(state, ends, true)
                                         : list_ends_as_fits(state, ends, false);
    return spans_between(state, ends, count, out, NULL);
}

/* Looks at the bytes that follow a closing quote and are no separator. */
__attribute__((noinline)) static void check_after_quotes(const char *at, uint64_t others,
                                                         cell_index *index) {
    for (; others; others &= others - 1) {
        const char *next = at + lowest_bit(others);
        index->has_doubled_quotes |= *next == '"';
        index->is_usable &= *next == '"' || (next[0] == '\r' && next[1] == '\n');
    }
}

enum { MASKED_STRIDES = 64 };

/* The newlines and delimiters outside quotes of some strides. */
typedef struct {
    uint64_t newlines[MASKED_STRIDES], delimiters[MASKED_STRIDES];
    size_t count;
    uint64_t just_closed; /* 1 if the last of them ends with a closing quote */
} stride_masks;

/* Stops once it has `room` newlines. Apart from the listing, this loop is short enough for the
 * slow parity of several strides to overlap. */
ALWAYS_INLINE void mask_strides(splitter *state, size_t room, stride_masks *out, cell_index *index,
                                bool quoted) {
    const char *at = state->text + state->scanned, newline = state->dialect.newline,
               delimiter = state->dialect.delimiter;
    const size_t left = state->size - state->scanned;
    quote_state quotes = state->quotes;
    uint64_t just_closed = out->just_closed;
    size_t i = 0, lines = 0;
    for (size_t most = min_u64(MASKED_STRIDES, (left + STRIDE - 1) / STRIDE);
         i < most && lines < room; i++, at += STRIDE) {
        __builtin_prefetch(at + PREFETCH_AHEAD);
        uint64_t newlines = byte_mask(at, newline), delimiters = byte_mask(at, delimiter),
                 inside = 0;
        if (quoted) {
            uint64_t was_inside = quotes.inside & 1;
            inside = quoted_bytes(&quotes, at, newlines | delimiters, false);
            uint64_t closers = ~inside & (inside << 1 | was_inside);
            uint64_t others = (closers << 1 | just_closed) & ~(newlines | delimiters);
            if (__builtin_expect(others != 0, 0))
                check_after_quotes(at, others & within(left - i * STRIDE), index);
            just_closed = closers >> 63;
        }
        lines += (size_t)__builtin_popcountll(newlines);
        out->newlines[i] = newlines & ~inside;
        out->delimiters[i] = delimiters & ~inside;
    }
    if (i * STRIDE > left) {
        uint64_t valid = within(left % STRIDE);
        lines -= (size_t)__builtin_popcountll(byte_mask(at - STRIDE, newline) & ~valid);
        out->newlines[i - 1] &= valid;
        out->delimiters[i - 1] &= valid;
    }
    out->count = i;
    out->just_closed = just_closed;
    state->quotes = quotes;
    state->lines += lines;
}

ALWAYS_INLINE size_t list_record_ends(const stride_masks *masks, size_t base, uint32_t listed,
                                      uint32_t *ends, uint32_t *before, int unrolled) {
    size_t count = 0;
    for (size_t i = 0; i < masks->count; i++, base += STRIDE) {
        uint64_t newlines = masks->newlines[i], delimiters = masks->delimiters[i];
        size_t line = count;
        count += (size_t)__builtin_popcountll(newlines);
        do {
#pragma GCC unroll 4
            for (int n = 0; n < unrolled; n++, newlines &= newlines - 1) {
                ends[line] = (uint32_t)base + lowest_bit(newlines);
                before[line++] = listed + (uint32_t)__builtin_popcountll(
                                              delimiters & (newlines ^ (newlines - 1)));
            }
        } while (__builtin_expect(newlines != 0, 0));
        listed += (uint32_t)__builtin_popcountll(delimiters);
    }
    return count;
}

static size_t indexed_records(splitter *state, lk_key out[RECORD_BATCH_MAX], cell_index *index) {
    enum { ENOUGH = RECORD_BATCH_MAX - STRIDE, CELLS_UNROLLED = 8 };
    uint32_t ends[RECORD_BATCH_MAX + MANY];
    stride_masks masks;
    size_t count = 0, listed = 0;
    masks.just_closed = 0;
    index->is_usable = true;
    index->has_doubled_quotes = false;
    index->text = state->text;
    while (state->scanned < state->size && count < ENOUGH) {
        if (listed > INDEXED_DELIMITERS - MASKED_STRIDES * STRIDE) {
            if (count) break;
            listed = 0; /* all in the first record, which is not covered anyway */
        }
        bool has_long_lines = state->lines * STRIDE * 3 / 2 < state->scanned;
        if (state->dialect.quoted)
            mask_strides(state, ENOUGH - count, &masks, index, true);
        else
            mask_strides(state, ENOUGH - count, &masks, index, false);
        count += has_long_lines ? list_record_ends(&masks, state->scanned, (uint32_t)listed,
                                                   ends + count, index->before + count, FEW)
                                : list_record_ends(&masks, state->scanned, (uint32_t)listed,
                                                   ends + count, index->before + count, SOME);
        for (size_t i = 0, base = state->scanned; i < masks.count; i++, base += STRIDE)
            listed += list_offsets(index->delimiters + listed, base, masks.delimiters[i],
                                   CELLS_UNROLLED, SIZE_MAX);
        state->scanned += masks.count * STRIDE;
    }
    if (state->scanned >= state->size) {
        index->before[count] = (uint32_t)listed;
        ends[count++] = (uint32_t)state->size;
    }
    return spans_between(state, ends, count, out, index->before);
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

const split_kernel THIS_KERNEL(split) = {records,     indexed_records, whole_records,
                                         certain_end, cells,           words};
