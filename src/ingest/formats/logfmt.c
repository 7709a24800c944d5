/* logfmt: name=value and name="quoted value" between spaces. Words without a value, such as a
 * prefix that a platform adds, are passed over. Of two pairs with one name the first counts. */
#include "ingest/formats/escapes.h"
#include "ingest/formats/format.h"

static const flaw no_pairs = {FLAW_MALFORMED, "no name=value, as in logfmt"};
static const flaw cut_short = {FLAW_MALFORMED, "a value lacks its closing quote"};

typedef struct {
    const char *at, *end;
    lk_key name, value;
    bool escaped, unclosed;
} pair_cursor;

ALWAYS_INLINE lk_key take_quoted(pair_cursor *pairs) {
    const char *begin = pairs->at + 1;
    const char *quote = find_closing_quote(begin, pairs->end, &pairs->escaped);
    pairs->unclosed = quote == pairs->end;
    pairs->at = quote + !pairs->unclosed;
    return span(begin, quote);
}

ALWAYS_INLINE bool next_pair(pair_cursor *pairs) {
    const char *end = pairs->end;
    while ((pairs->at = skip_blanks(pairs->at, end)) < end) {
        const char *name = pairs->at;
        if (*name == '"') {
            take_quoted(pairs);
            continue;
        }
        pairs->at = find_either(name, end, '=', ' ');
        if (pairs->at == end || *pairs->at != '=') continue;
        pairs->name = span(name, pairs->at++);
        pairs->escaped = false;
        const char *value = pairs->at;
        if (value < end && *value == '"') {
            pairs->value = take_quoted(pairs);
            return !pairs->unclosed;
        }
        pairs->at = find_either(value, end, ' ', '\t');
        pairs->value = span(value, pairs->at);
        return true;
    }
    return false;
}

static pair_cursor pairs_of(lk_key record) {
    return (pair_cursor){.at = begin_of(record), .end = end_of(record)};
}

static bool is_plain_name(lk_key name) {
    for (const char *at = begin_of(name); at < end_of(name); at++)
        if (!is_letter(*at) && !is_digit(*at) && !strchr("_.-@#", *at)) return false;
    return name.size > 0;
}

static bool recognises(lk_key line) {
    if (*begin_of(line) == '{') return false; /* JSON, whatever its strings hold */
    unsigned weight = 0;
    for (pair_cursor pairs = pairs_of(line); weight < 2 && next_pair(&pairs);)
        if (is_plain_name(pairs.name)) weight += pairs.name.data == line.data ? 2 : 1;
    return weight >= 2;
}

static bool open(layout *plan, const sample *start, name_list *names, failure *why) {
    (void)plan, (void)why;
    for (size_t i = 0; i < start->count; i++)
        for (pair_cursor pairs = pairs_of(start->lines[i]); next_pair(&pairs);)
            if (is_plain_name(pairs.name)) names_note(names, pairs.name);
    return true;
}

/* A name in another letter case serves until the very spelling turns up. */
static const flaw *extract_row(const layout *plan, rows *batch, size_t row) {
    for (unsigned i = 0; i < plan->own.count; i++) batch->values[plan->own.items[i]][row] = ABSENT;
    uint64_t unsettled = ((uint64_t)1 << plan->own.count) - 1;
    pair_cursor pairs = pairs_of(batch->records[row]);
    while (unsettled && next_pair(&pairs)) {
        for (uint64_t left = unsettled; left; left &= left - 1) {
            unsigned place = plan->own.items[__builtin_ctzll(left)];
            lk_key name = plan->fields.items[place].name, *value = &batch->values[place][row];
            if (!same_name(pairs.name, name)) continue;
            bool exact = same_text(pairs.name, name);
            if (exact) unsettled ^= left & (0 - left);
            if (exact || !value->data)
                *value = decoded_if(pairs.escaped, pairs.value, &batch->memory);
        }
    }
    return pairs.unclosed ? &cut_short : pairs.name.data ? NULL : &no_pairs;
}

static void extract(layout *plan, rows *batch) {
    for (size_t row = 0; row < batch->count; row++)
        set_flaw(plan, batch, row, extract_row(plan, batch, row));
}

const format THIS_KERNEL(logfmt) = {.name = "logfmt",
                                    .title = "logfmt",
                                    .names_vary = true,
                                    .recognises = recognises,
                                    .open = open,
                                    .extract = extract};
