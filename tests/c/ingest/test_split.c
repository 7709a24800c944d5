/* Each kernel against a parser that takes one byte at a time. */
#include "testing.h"

#include "ingest/formats/split.h"

#include <sys/mman.h>
#include <unistd.h>

enum { LONGEST = 3000, TRIALS = 3000 };

typedef struct {
    bool inside[LONGEST];
} quoting;

static void model_quoting(quoting *out, lk_key text, dialect style) {
    bool inside = false, may_open = true;
    for (size_t i = 0; i < text.size; i++) {
        char c = begin_of(text)[i];
        bool closes = c == '"' && inside;
        if (c == '"' && style.quoted) inside = !inside && may_open;
        may_open =
            closes || c == style.delimiter || c == style.newline || (style.padded && c == ' ');
        out->inside[i] = inside;
    }
}

/* Random text that ends TEXT_PADDING before a page that cannot be read. The padding is as hostile
 * as the text. */
static lk_key random_text(uint64_t *seed, const char *alphabet) {
    static char *guard;
    if (!guard) {
        size_t page = (size_t)sysconf(_SC_PAGESIZE), size = (LONGEST / page + 2) * page;
        char *memory =
            mmap(NULL, size + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_true(memory != MAP_FAILED);
        guard = memory + size;
        assert_int_equal(mprotect(guard, page, PROT_NONE), 0);
    }
    size_t size = next_random(seed) % LONGEST, rarity = (size_t)1 << next_random(seed) % 7;
    char *text = guard - TEXT_PADDING - size;
    for (char *at = text; at < guard; at++)
        *at = *(next_random(seed) % rarity ? "x" : &alphabet[next_random(seed) % strlen(alphabet)]);
    return (lk_key){text, size};
}

static dialect random_dialect(uint64_t *seed) {
    uint64_t bits = next_random(seed);
    return (dialect){'\n', ',', (bits & 3) != 0, (bits & 12) == 0};
}

static void assert_same_span(lk_key found, lk_key expected) {
    assert_ptr_equal(found.data, expected.data);
    assert_int_equal(found.size, expected.size);
}

static void check_records(const split_kernel *kernel, uint64_t *seed) {
    lk_key text = random_text(seed, "\",\n\n\r y"), found[LONGEST + RECORD_BATCH_MAX];
    dialect style = random_dialect(seed);
    quoting model;
    model_quoting(&model, text, style);
    splitter split = splitter_for(text, style);
    size_t count = 0, expected = 0, lines = 0, whole = 0;
    while (!splitter_is_done(&split)) count += kernel->records(&split, found + count);
    const char *bytes = begin_of(text);
    for (size_t i = 0, start = 0; i <= text.size; i++) {
        lines += i < text.size && bytes[i] == '\n';
        if (i < text.size && (bytes[i] != '\n' || model.inside[i])) continue;
        size_t end = i - (i > start && bytes[i - 1] == '\r');
        if (end > start) assert_same_span(found[expected++], span(bytes + start, bytes + end));
        start = i + 1;
        if (i < text.size) whole = start;
    }
    assert_int_equal(count, expected);
    assert_int_equal(split.lines, lines);
    assert_int_equal(kernel->whole_records(text, style), whole);
}

static void check_cells(const split_kernel *kernel, uint64_t *seed) {
    lk_key record = random_text(seed, "\",, y");
    dialect style = random_dialect(seed);
    quoting model;
    model_quoting(&model, record, style);
    uint32_t ends[LONGEST + STRIDE];
    size_t wanted = next_random(seed) % 100, count = 0;
    cell_count found = kernel->cells(record, style, ends, wanted);
    bool misquoted = record.size > 0 && model.inside[record.size - 1];
    for (size_t i = 0; i <= record.size; i++) {
        char c = *(i < record.size ? begin_of(record) + i : ",");
        if (i >= 2 && model.inside[i - 2] && !model.inside[i - 1])
            misquoted |= c != ',' && c != '"' && !(style.padded && c == ' ');
        if (c != ',' || (i < record.size && model.inside[i])) continue;
        if (count < wanted) assert_int_equal(ends[count], i);
        count++;
    }
    assert_int_equal(found.count, count);
    assert_int_equal(found.misquoted, misquoted);
}

/* Mostly sound tables, of short rows, long ones and some wider than the index. */
static lk_key random_table(uint64_t *seed) {
    static const char *const cells[] = {
        "",         "a",          "word",   "\"a,b\"", "\"two\nlines\"", "\"\"",
        "5\" disk", "\"a\"\"b\"", "\"a\"b", "\"a\"\r", "\"open"};
    static char text[(1 << 17) + 2 * STRIDE];
    const size_t widths[] = {2, 7, 60, 2 * INDEXED_DELIMITERS};
    size_t kinds = 6 + next_random(seed) % 6, width = widths[next_random(seed) % 4];
    size_t size = next_random(seed) % (next_random(seed) % 50 ? LONGEST : 1 << 17);
    char *end = text;
    while (end < text + size) {
        size_t kind = next_random(seed) % (next_random(seed) % 40 ? 6 : kinds);
        end = stpcpy(end, cells[kind]);
        end = stpcpy(end, next_random(seed) % width ? "," : next_random(seed) % 2 ? "\n" : "\r\n");
    }
    return (lk_key){text, size};
}

static size_t rows_indexed;

static void check_indexed_row(const split_kernel *kernel, const cell_index *index, size_t row,
                              lk_key record, dialect style) {
    static uint32_t ends[2 * INDEXED_DELIMITERS + STRIDE];
    cell_count found = kernel->cells(record, style, ends, 2 * INDEXED_DELIMITERS);
    const uint32_t *own = index->delimiters + index->before[row - 1];
    assert_false(found.misquoted);
    assert_int_equal(found.count, index->before[row] - index->before[row - 1] + 1);
    for (size_t i = 0; i + 1 < found.count; i++)
        assert_ptr_equal(begin_of(record) + ends[i], index->text + own[i]);
    if (style.quoted && memmem(record.data, record.size, "a\"\"b", 4))
        assert_true(index->has_doubled_quotes);
    rows_indexed++;
}

static void check_index(const split_kernel *kernel, uint64_t *seed) {
    static cell_index index;
    lk_key text = random_table(seed), expected[RECORD_BATCH_MAX], found[RECORD_BATCH_MAX];
    dialect style = {'\n', ',', .quoted = next_random(seed) % 4};
    splitter plain = splitter_for(text, style), indexed = plain;
    size_t next = 0, known = 0;
    while (!splitter_is_done(&indexed)) {
        size_t count = kernel->indexed_records(&indexed, found, &index);
        for (size_t row = 0; row < count; row++) {
            for (; next == known && !splitter_is_done(&plain); next = 0)
                known = kernel->records(&plain, expected);
            assert_same_span(found[row], expected[next++]);
            if (index.is_usable && row > 0 && row + 1 < count)
                check_indexed_row(kernel, &index, row, found[row], style);
        }
    }
    while (!splitter_is_done(&plain)) known += kernel->records(&plain, expected);
    assert_int_equal(next, known);
    assert_int_equal(indexed.lines, plain.lines);
}

static lk_key model_word(lk_key record, size_t number, char delimiter) {
    const char *start = begin_of(record), *end = end_of(record);
    for (const char *at = start; at <= end; at++) {
        if (at < end && (delimiter ? *at != delimiter : !is_blank(*at))) continue;
        if ((delimiter || at > start) && --number == 0) return span(start, at);
        start = at + 1;
    }
    return ABSENT;
}

static void check_words(const split_kernel *kernel, uint64_t *seed) {
    lk_key record = random_text(seed, " \t,y"), found;
    size_t number = 1 + next_random(seed) % 40;
    char delimiter = next_random(seed) % 2 ? ',' : '\0';
    kernel->words(&record, 1, number, delimiter, &found);
    assert_same_span(found, model_word(record, number, delimiter));
}

static void with_each_kernel(void (*check)(const split_kernel *, uint64_t *)) {
    for (size_t k = 0; use_kernel_at(k); k++) {
        uint64_t seed = 1;
        for (int trial = 0; trial < TRIALS; trial++) check(PICK_KERNEL(split), &seed);
    }
}

static void records_end_at_unquoted_newlines(void **state) {
    (void)state;
    with_each_kernel(check_records);
}

static void cells_end_at_unquoted_delimiters(void **state) {
    (void)state;
    with_each_kernel(check_cells);
}

static void the_index_agrees_with_records_and_cells(void **state) {
    (void)state;
    with_each_kernel(check_index);
    assert_true(rows_indexed > 10 * TRIALS);
}

static void words_are_those_of_awk_and_cut(void **state) {
    (void)state;
    with_each_kernel(check_words);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_end_at_unquoted_newlines),
        cmocka_unit_test(cells_end_at_unquoted_delimiters),
        cmocka_unit_test(the_index_agrees_with_records_and_cells),
        cmocka_unit_test(words_are_those_of_awk_and_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
