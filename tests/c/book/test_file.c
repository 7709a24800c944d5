/* The container: what it refuses, and in which words. */
#include "samples.h"

enum { KIND_AT = 9, COUNT_AT = 9, BODY_AT = 20 };

/* From a block of just that size, so that a sanitizer sees any read beyond it. */
static lk_status try_load(const void *data, size_t size, const lk_options *options, lk_error *why) {
    void *copy = malloc(size ? size : 1);
    assert_non_null(copy);
    memcpy(copy, data, size);
    lk_book *book = NULL;
    lk_status status = lk_load(&book, copy, size, options, why);
    assert_int_equal(status == LK_OK, book != NULL);
    if (status == LK_OK) {
        bool is_old = ((const uint8_t *)data)[VERSION_AT] == 1;
        lk_buffer again = is_old ? saved_as_version_1(book) : saved_book(book);
        assert_true(again.size == size && memcmp(again.data, data, size) == 0);
        lk_buffer_free(&again);
    }
    lk_book_free(book);
    free(copy);
    return status;
}

static void every_truncation_and_flipped_byte_is_refused_before_allocating(void **state) {
    (void)state;
    accounts memory;
    lk_options options = open_accounts(&memory);
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        lk_buffer file = sample_file(sample);
        lk_error why;
        for (size_t at = 0; at < file.size; at++) {
            assert_int_equal(try_load(file.data, at, &options, &why), LK_ECORRUPT);
            assert_says(why, at ? "truncated" : "empty");
            for (unsigned bit = 1; bit < 256; bit *= 2) {
                file.data[at] ^= bit;
                assert_int_not_equal(try_load(file.data, file.size, &options, &why), LK_OK);
                assert_says(why, "damaged");
                file.data[at] ^= bit;
            }
        }
        assert_ok(try_load(file.data, file.size, NULL, NULL));
        lk_buffer_free(&file);
    }
    assert_int_equal(memory.calls, 0);
}

/* try_load() demands that whatever loads is saved as the same bytes. */
static void an_edited_file_is_refused_or_is_the_one_encoding_of_its_state(void **state) {
    (void)state;
    const uint8_t edits[] = {0x01, 0x02, 0x40, 0x80, 0xff};
    accounts memory;
    lk_options options = open_accounts(&memory);
    options.load_limit = 1 << 20;
    size_t accepted = 0, refused = 0;
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        lk_buffer file = sample_file(sample);
        for (size_t at = LK_MAGIC_SIZE; at < file.size - TRAILER; at++)
            for (size_t i = 0; i < COUNT_OF(edits); i++) {
                file.data[at] ^= edits[i];
                seal(file.data, file.size);
                ++*(try_load(file.data, file.size, &options, NULL) ? &refused : &accepted);
                file.data[at] ^= edits[i];
            }
        for (size_t size = file.size; --size >= BODY_AT + TRAILER;) {
            seal(file.data, size);
            assert_int_equal(try_load(file.data, size, &options, NULL), LK_ECORRUPT);
        }
        lk_buffer_free(&file);
        assert_int_equal(memory.held, 0);
    }
    assert_true(accepted && refused);
}

/* A summary file of version 1 around this provenance and body. */
static lk_status load_version_1(const char *contents, size_t size, const lk_options *options,
                                lk_error *why) {
    uint8_t file[256] = LK_MAGIC "\x01\x01";
    memcpy(file + HEADER, contents, size);
    seal(file, HEADER + size + TRAILER);
    return try_load(file, HEADER + size + TRAILER, options, why);
}

#define BYTES(text) text, sizeof(text) - 1
#define NO_PROVENANCE "\0\0"
#define EMPTY_CMS "\x01\x01\x40\0"
#define CMS_OF_ONE "\x01\x01\x40\x01\x01\x01\0"
#define SHARD(id, name)                                                                            \
    id "\0\0\0\0\0\0\0"                                                                            \
       "\0\0\0\0\0\0\0\0"                                                                          \
       "\0\0\0"                                                                                    \
       "\x01" name

static void fields_that_break_a_rule_are_refused(void **state) {
    (void)state;
    const struct {
        lk_status status;
        const char *contents;
        size_t size;
    } cases[] = {
        {LK_OK, BYTES(NO_PROVENANCE "\x01\0\0" EMPTY_CMS)},
        {LK_OK, BYTES(NO_PROVENANCE "\x01\x03\x01\x01" EMPTY_CMS CMS_OF_ONE)},
        {LK_OK, BYTES("\0\x02" SHARD("1", "a") SHARD("2", "a") "\x01\0\0" EMPTY_CMS)},
        {LK_ECORRUPT, BYTES("\0\x02" SHARD("2", "a") SHARD("1", "a") "\x01\0\0" EMPTY_CMS)},
        {LK_ECORRUPT, BYTES("\0\x01" SHARD("1", "\0") "\x01\0\0" EMPTY_CMS)},
        {LK_ECORRUPT, BYTES("\0\xff\xff\xff\xff\x7f\x01\0\0" EMPTY_CMS)}, /* shard count */
        {LK_ECORRUPT, BYTES("\0\x80\0\x01\0\0" EMPTY_CMS)},               /* padded varint */
        {LK_ECORRUPT, BYTES(NO_PROVENANCE "\x01\0\0" EMPTY_CMS "\0")},    /* a byte too many */
        {LK_ECORRUPT, BYTES(NO_PROVENANCE "\0\0\0")},                     /* no part */
        {LK_ECORRUPT, BYTES(NO_PROVENANCE "\x41\0\0" EMPTY_CMS)},         /* unknown part */
        {LK_ECORRUPT, BYTES(NO_PROVENANCE "\x01\x04\0" EMPTY_CMS)},       /* unknown flag */
        {LK_ECORRUPT, BYTES(NO_PROVENANCE "\x01\0\x01\0" CMS_OF_ONE)},    /* needless scale */
        {LK_ECORRUPT, BYTES(NO_PROVENANCE "\x01\0\x07\1\1\1\1\1\1\1" CMS_OF_ONE)},
        {LK_ECORRUPT, BYTES(NO_PROVENANCE "\x01\x01\0" CMS_OF_ONE EMPTY_CMS)}, /* needless twin */
        {LK_ECORRUPT, BYTES(NO_PROVENANCE "\x01\x01\0\x02\x01\x40\0" CMS_OF_ONE)}, /* its width */
        {LK_OK, BYTES(NO_PROVENANCE "\x21\0\0" EMPTY_CMS "\0\0")},
        {LK_ECORRUPT, BYTES(NO_PROVENANCE "\x21\0\0" CMS_OF_ONE "\0\0")}, /* totals differ */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (load_version_1(cases[i].contents, cases[i].size, NULL, NULL) != cases[i].status)
            fail_msg("case %zu", i);
}

static void a_small_file_that_claims_a_huge_sketch_is_refused(void **state) {
    (void)state;
    accounts memory;
    lk_options options = open_accounts(&memory);
    lk_error why;
    assert_int_equal(load_version_1(BYTES(NO_PROVENANCE "\x01\0\0\x80\x80\x80\x80\x04\x01\x40\0"),
                                    &options, &why),
                     LK_ELIMIT);
    assert_says(why, "limit");
    assert_true(memory.peak < 4096);
}

/* Frees the file. */
static void load_under_rising_limits(lk_buffer file) {
    lk_status status = LK_ELIMIT;
    for (uint64_t limit = 1; status == LK_ELIMIT; limit += 1 + limit / 50) {
        accounts memory;
        lk_options options = open_accounts(&memory);
        options.load_limit = limit;
        lk_book *book = NULL;
        status = lk_load(&book, file.data, file.size, &options, NULL);
        assert_in_range(memory.peak, 0, limit);
        if (book) assert_int_equal(lk_book_memory(book), memory.held);
        lk_book_free(book);
        assert_int_equal(memory.held, 0);
    }
    assert_ok(status);
    lk_buffer_free(&file);
}

static void a_load_stays_within_its_limit(void **state) {
    (void)state;
    for (size_t sample = 0; sample < SAMPLES; sample++)
        load_under_rising_limits(sample_file(sample));
    lk_book *book = book_of(sample_measure(0, 0, NULL));
    for (uint64_t id = 0; id <= 256; id++)
        assert_ok(lk_provenance_add_shard(provenance_at(book, 0), &(lk_shard){.id = id}, false));
    load_under_rising_limits(saved_book(book));
    load_under_rising_limits(saved_as_version_1(book));
    lk_book_free(book);
}

static void each_kind_of_bad_file_has_its_message(void **state) {
    (void)state;
    const char *mangled[] = {"\x89LKR\n\x1a\n", "\x89LKR\r\r\n\x1a\r\n", "\tLKR\r\n\x1a\n",
                             "\xef\xbf\xbdLKR\r\n\x1a\n"};
    lk_error why;
    for (size_t i = 0; i < COUNT_OF(mangled); i++) {
        assert_int_equal(try_load(mangled[i], strlen(mangled[i]), NULL, &why), LK_ECORRUPT);
        assert_says(why, "binary mode");
    }
    assert_int_equal(try_load(BYTES("GET /index.html\n"), NULL, &why), LK_ENOTLK);
    lk_buffer file = sample_file(CURRENT_SAMPLES);
    file.data[KIND_AT] = 3;
    seal(file.data, file.size);
    assert_int_equal(try_load(file.data, file.size, NULL, &why), LK_ECORRUPT);
    file.data[VERSION_AT] = 3;
    seal(file.data, file.size);
    assert_int_equal(try_load(file.data, file.size, NULL, &why), LK_EVERSION);
    assert_says(why, "it was written by a later release");
    lk_buffer_free(&file);
}

static void a_lone_structure_refuses_what_it_cannot_hold(void **state) {
    (void)state;
    stream events = make_stream(500, 50, SIGNED_DECIMALS, 1);
    lk_summary *summary = summarize(small_config(LK_DEFAULT_PARTS), &events, 0, events.count);
    lk_buffer file = saved(summary);
    lk_cms *cms;
    lk_hll *hll;
    lk_bloom *bloom;
    lk_error why;
    assert_int_equal(lk_cms_load(&cms, file.data, file.size, NULL, &why), LK_EMISSING);
    assert_says(why, "decimal");
    assert_int_equal(lk_bloom_load(&bloom, file.data, file.size, NULL, &why), LK_EMISSING);
    assert_says(why, "no bloom");
    assert_ok(lk_hll_load(&hll, file.data, file.size, NULL, &why));
    lk_hll_free(hll);
    lk_buffer_free(&file);
    lk_summary_free(summary);
    free_stream(&events);
}

static bool write_until_full(void *context, const void *data, size_t size) {
    (void)data;
    long *pieces_left = context;
    assert_true(*pieces_left >= 0 && size > 0);
    return (*pieces_left)-- > 0;
}

static void a_failed_write_ends_the_save(void **state) {
    (void)state;
    stream events = make_stream(5000, 2000, UNWEIGHTED, 1);
    lk_summary *summary = summarize(small_config(LK_ALL_PARTS), &events, 0, events.count);
    lk_status status = LK_EWRITE;
    long pieces = 0;
    for (; status == LK_EWRITE; pieces++) {
        long left = pieces;
        status = lk_summary_write(summary, write_until_full, &left);
        assert_int_equal(status, left < 0 ? LK_EWRITE : LK_OK);
    }
    assert_true(pieces > 3);
    lk_summary_free(summary);
    free_stream(&events);
}

/* A file of version 2 with this ledger, and a section of an empty Count-Min for each subject. */
static lk_status load_ledger(const char *ledger, size_t size, const char *subjects) {
    uint8_t file[512] = LK_MAGIC "\x02", section[] = "\x01\x01\x01?\0\0\x01\0\0" EMPTY_CMS;
    size_t count = file[COUNT_AT] = (uint8_t)strlen(subjects), end = HEADER + size;
    const uint64_t section_size = sizeof section - 1;
    memcpy(file + HEADER, ledger, size);
    for (size_t i = 0; i < count; i++, end += section_size) {
        section[3] = (uint8_t)subjects[i];
        memcpy(file + end, section, section_size);
    }
    for (size_t i = 0; i < count; i++, end += sizeof section_size)
        memcpy(file + end, &section_size, sizeof section_size);
    seal(file, end + TRAILER);
    return try_load(file, end + TRAILER, NULL, NULL);
}

/* clang-format off */
#define U64(low) low "\0\0\0\0\0\0\0"
#define ENTRY(id) "\x01" U64(id)
#define LINE(name, times) U64("f") "\0\0\0" name times
#define PLAIN_LINE LINE("\0", "\0")
#define ALL_TIME "\0\0\0\0\0\0\0\x80" "\xff\xff\xff\xff\xff\xff\xff\x7f"
#define ONE_LINE(name, times) BYTES(ENTRY("1") "\1" LINE(name, times) "\0")
#define FROM(since) LINE("\0", "\2" U64(since) U64("9"))

static const struct {
    lk_status status;
    const char *ledger;
    size_t size;
    const char *subjects;
} LEDGERS[] = {
    {LK_OK, BYTES("\0"), "ab"},
    {LK_ECORRUPT, BYTES("\0"), ""},
    {LK_ECORRUPT, BYTES("\0"), "aba"},
    {LK_ECORRUPT, BYTES(""), "a"},
    {LK_ECORRUPT, BYTES("\0\0"), "a"},
    {LK_ECORRUPT, BYTES("\2"), "a"},
    {LK_OK, BYTES(ENTRY("1") "\0\1" PLAIN_LINE ENTRY("2") "\1" PLAIN_LINE "\0" "\0"), "ab"},
    {LK_ECORRUPT, BYTES(ENTRY("1") "\0\1" PLAIN_LINE ENTRY("1") "\1" PLAIN_LINE "\0" "\0"), "ab"},
    {LK_ECORRUPT, BYTES(ENTRY("1") "\0\0" "\0"), "ab"},
    {LK_ECORRUPT, BYTES(ENTRY("1") "\xff\xff\xff\xff\x7f" PLAIN_LINE "\0"), "a"},
    {LK_OK, BYTES(ENTRY("1") "\1" LINE("\2n", "\0") "\1" LINE("\1", "\0") "\0"), "ab"},
    {LK_ECORRUPT, BYTES(ENTRY("1") "\1" LINE("\2n", "\0") "\1" LINE("\2n", "\0") "\0"), "ab"},
    {LK_ECORRUPT, ONE_LINE("\1", "\0"), "a"},
    {LK_ECORRUPT, ONE_LINE("\2\0", "\0"), "a"},
    {LK_OK, ONE_LINE("\0", "\1"), "a"},
    {LK_OK, ONE_LINE("\0", "\3" U64("1") U64("2") U64("3") U64("4")), "a"},
    {LK_ECORRUPT, ONE_LINE("\0", "\3" U64("1") U64("2") U64("2") U64("4")), "a"},
    {LK_ECORRUPT, ONE_LINE("\0", "\2" U64("1") U64("1")), "a"},
    {LK_ECORRUPT, ONE_LINE("\0", "\2" ALL_TIME), "a"},
    {LK_ECORRUPT, ONE_LINE("\0", "\x81\x80\x80\x80\x80\x80\x80\x80\x10"), "a"}, /* 2^64 bytes */
    {LK_OK, BYTES(ENTRY("1") "\3" FROM("1") FROM("1") FROM("2") "\0"), "a"},
    {LK_ECORRUPT, BYTES(ENTRY("1") "\2" FROM("2") FROM("1") "\0"), "a"},
};
/* clang-format on */

static void sections_and_ledgers_that_break_a_rule_are_refused(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(LEDGERS); i++)
        if (load_ledger(LEDGERS[i].ledger, LEDGERS[i].size, LEDGERS[i].subjects) !=
            LEDGERS[i].status)
            fail_msg("case %zu", i);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_truncation_and_flipped_byte_is_refused_before_allocating),
        cmocka_unit_test(an_edited_file_is_refused_or_is_the_one_encoding_of_its_state),
        cmocka_unit_test(fields_that_break_a_rule_are_refused),
        cmocka_unit_test(a_small_file_that_claims_a_huge_sketch_is_refused),
        cmocka_unit_test(a_load_stays_within_its_limit),
        cmocka_unit_test(each_kind_of_bad_file_has_its_message),
        cmocka_unit_test(a_lone_structure_refuses_what_it_cannot_hold),
        cmocka_unit_test(a_failed_write_ends_the_save),
        cmocka_unit_test(sections_and_ledgers_that_break_a_rule_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
