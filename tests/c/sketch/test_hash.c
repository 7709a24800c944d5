/* The key hash against a plain reading of its specification, from every entry point and kernel. */
#include "testing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LONGEST = 300, KEYS = 20000 };

static const uint64_t seeds[] = {0, 1, 0xfedcba9876543210U};

static uint64_t mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

/* Text is an integer if printing its value gives the text back. */
static uint64_t specified_hash(lk_key key, uint64_t seed) {
    char text[32] = {0}, again[32];
    if (key.size > 0 && key.size < sizeof text) {
        memcpy(text, key.data, key.size);
        uint64_t value = strtoull(text, NULL, 10);
        size_t size = (size_t)snprintf(again, sizeof again, "%" PRIu64, value);
        if (size == key.size && memcmp(text, again, size) == 0)
            return mix(value + mix(seed + 0x9e3779b97f4a7c15U));
    }
    return XXH3_64bits_withSeed(key.data, key.size, seed);
}

/* `texts` spells each of `keys`. Batches are cut at random places. */
static void assert_hashes_as_specified(lk_keys keys, const lk_key *texts) {
    static uint64_t expected[KEYS], hashes[KEYS];
    size_t stride = keys.type == LK_KEYS_BYTES ? sizeof(lk_key) : sizeof(uint64_t);
    uint64_t random = keys.count;
    for (size_t s = 0; s < COUNT_OF(seeds); s++) {
        for (size_t i = 0; i < keys.count; i++) {
            expected[i] = specified_hash(texts[i], seeds[s]);
            assert_int_equal(lk_hash(texts[i].data, texts[i].size, seeds[s]), expected[i]);
        }
        for (size_t k = 0; use_kernel_at(k); k++) {
            memset(hashes, 0, keys.count * sizeof *hashes);
            for (size_t start = 0; start < keys.count;) {
                lk_keys some = {keys.type, (const char *)keys.items + start * stride,
                                next_random(&random) % 200, NULL};
                if (some.count > keys.count - start) some.count = keys.count - start;
                lk_hash_many(some, seeds[s], hashes + start);
                start += some.count;
            }
            assert_memory_equal(hashes, expected, keys.count * sizeof *hashes);
        }
    }
}

static void test_published_values(void **state) {
    (void)state;
    assert_int_equal(lk_hash(NULL, 0, 0), 0x2d06800538d394c2U);
    assert_int_equal(lk_hash("/index.html", 11, 0), 0xaa8f18ab73b5f828U);
    assert_int_equal(lk_hash("/index.html", 11, 7), 0x722c44d5936c7676U);
    assert_int_equal(lk_hash("042", 3, 0), 0x75c5808e066b9b54U);
    assert_int_equal(lk_hash_int(42, 0), 0x7891e57dec8a229eU);
    assert_int_equal(lk_hash_int(42, 7), 0xd6c6bcaef5310b01U);
    assert_int_equal(lk_hash_expand(lk_hash_int(42, 0)).h2, 0xbe70ae8fc9c12a0dU);
}

static void test_keys_of_every_size(void **state) {
    (void)state;
    static uint8_t bytes[KEYS + LONGEST];
    static lk_key keys[KEYS];
    uint64_t random = 1;
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)next_random(&random);
    for (size_t i = 0; i < KEYS; i++) {
        size_t longest = i < KEYS / 2 ? LONGEST : i % 1000 / 8;
        keys[i] = (lk_key){bytes + i, next_random(&random) % (longest + 1)};
    }
    keys[0] = (lk_key){NULL, 0};
    keys[1] = (lk_key){bytes, sizeof bytes};
    assert_hashes_as_specified(lk_byte_keys(keys, KEYS), keys);
}

static void test_text_that_is_nearly_an_integer(void **state) {
    (void)state;
    static const char *const edges[] = {"0",
                                        "00",
                                        "-0",
                                        "+1",
                                        " 1",
                                        "1 ",
                                        "42.0",
                                        "1e3",
                                        "9999999999999999999",
                                        "10000000000000000000",
                                        "18446744073709551615",
                                        "18446744073709551616",
                                        "18446744073800000000",
                                        "28446744073709551615",
                                        "99999999999999999999",
                                        "018446744073709551615",
                                        "184467440737095516150"};
    static char texts[KEYS][24];
    static lk_key keys[KEYS];
    uint64_t random = 2;
    for (size_t i = 0; i < KEYS; i++) {
        size_t size = 1 + next_random(&random) % 22;
        for (size_t j = 0; j < size; j++) texts[i][j] = (char)('0' + next_random(&random) % 10);
        if (i % 2) texts[i][next_random(&random) % size] = (char)(i / 2);
        keys[i] =
            i < COUNT_OF(edges) ? (lk_key){edges[i], strlen(edges[i])} : (lk_key){texts[i], size};
    }
    assert_hashes_as_specified(lk_byte_keys(keys, KEYS), keys);
}

static void test_an_integer_is_its_text(void **state) {
    (void)state;
    static const uint64_t edges[] = {0, 1, INT64_MAX, (uint64_t)INT64_MIN, UINT64_MAX};
    static uint64_t values[KEYS];
    static char texts[KEYS][24];
    static lk_key keys[KEYS];
    uint64_t random = 3;
    for (size_t i = 0; i < KEYS; i++) {
        uint64_t value = next_random(&random) >> i % 64;
        /* The second half has no negative value, so that whole batches are without one. */
        values[i] = i < COUNT_OF(edges) ? edges[i]
                    : i >= KEYS / 2     ? value >> 1
                    : i % 3             ? value
                                        : ~value;
        keys[i] = (lk_key){texts[i], (size_t)sprintf(texts[i], "%" PRIu64, values[i])};
        assert_int_equal(lk_hash_int(values[i], 5), specified_hash(keys[i], 5));
    }
    assert_hashes_as_specified(lk_uint_keys(values, KEYS), keys);
    for (size_t i = 0; i < KEYS; i++)
        keys[i].size = (size_t)sprintf(texts[i], "%" PRId64, (int64_t)values[i]);
    assert_hashes_as_specified(lk_int_keys((const int64_t *)values, KEYS), keys);
}

static void test_awkward_keys_stay_apart(void **state) {
    (void)state;
    static const lk_key keys[] = {{"\xFE", 1}, {"\xFF", 1}, {"a\0b", 3}, {"a\0c", 3},
                                  {"", 0},     {"\0", 1},   {"0", 1},    {"42", 2},
                                  {"042", 3},  {"42\0", 3}, {"42.0", 4}, {"-42", 3}};
    uint64_t hashes[COUNT_OF(keys)];
    lk_hash_many(lk_byte_keys(keys, COUNT_OF(keys)), 0, hashes);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        for (size_t j = 0; j < i; j++) assert_int_not_equal(hashes[i], hashes[j]);
}

/* Keys, and arrays of keys, touch an unreadable page on one side or the other. */
static void test_nothing_outside_a_key_is_read(void **state) {
    (void)state;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 5 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(pages != MAP_FAILED);
    char *text = pages + page;
    lk_key *end = (lk_key *)(pages + 4 * page);
    assert_int_equal(mprotect(text, page, PROT_READ | PROT_WRITE), 0);
    assert_int_equal(mprotect(pages + 3 * page, page, PROT_READ | PROT_WRITE), 0);
    for (const char *fill = "1x"; *fill; fill++) {
        memset(text, *fill, page);
        for (size_t size = 0; size <= LONGEST; size++) {
            size_t count = 2 + size % 70;
            lk_key *keys = end - count;
            for (size_t i = 0; i < count; i++)
                keys[i] = (lk_key){i % 2 ? text : text + page - size, size};
            assert_hashes_as_specified(lk_byte_keys(keys, count), keys);
        }
    }
    munmap(pages, 5 * page);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_published_values),
        cmocka_unit_test(test_keys_of_every_size),
        cmocka_unit_test(test_text_that_is_nearly_an_integer),
        cmocka_unit_test(test_an_integer_is_its_text),
        cmocka_unit_test(test_awkward_keys_stay_apart),
        cmocka_unit_test(test_nothing_outside_a_key_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
