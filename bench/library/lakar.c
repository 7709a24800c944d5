/* lakar's structures as contenders, through the batch calls and through one call per key. */
#include "contender.h"

#include <lakar/lakar.h>

#include <stdio.h>
#include <stdlib.h>

static void check(lk_status status) {
    if (!status) return;
    fprintf(stderr, "lakar: %s\n", lk_status_text(status));
    exit(1);
}

static lk_keys batch(const key_chunk *keys) {
    return keys->texts ? lk_byte_keys(keys->texts, keys->count)
                       : lk_uint_keys(keys->integers, keys->count);
}

/* Runs one of two statements for each key, with `i` and with `text` or `integer` defined. */
#define EACH_KEY(keys, for_text, for_integer)                                                      \
    if ((keys)->texts)                                                                             \
        for (size_t i = 0; i < (keys)->count; i++) {                                               \
            lk_key text = (keys)->texts[i];                                                        \
            for_text;                                                                              \
        }                                                                                          \
    else                                                                                           \
        for (size_t i = 0; i < (keys)->count; i++) {                                               \
            uint64_t integer = (keys)->integers[i];                                                \
            for_integer;                                                                           \
        }

static void hash_many(void *state, const key_chunk *keys, void *answers) {
    (void)state;
    lk_hash_many(batch(keys), 0, answers);
}

static void hash_each(void *state, const key_chunk *keys, void *answers) {
    (void)state;
    uint64_t *out = answers;
    EACH_KEY(keys, out[i] = lk_hash(text.data, text.size, 0), out[i] = lk_hash_int(integer, 0))
}

static void *cms_create(const sizing *size) {
    lk_cms *cms;
    check(lk_cms_new_shaped(&cms, (lk_cms_shape){size->size, (unsigned)size->depth, 64}, NULL));
    return cms;
}

static void cms_destroy(void *cms) {
    lk_cms_free(cms);
}

static void cms_add_many(void *cms, const key_chunk *keys) {
    lk_cms_add_many(cms, batch(keys), NULL);
}

static void cms_add_each(void *cms, const key_chunk *keys) {
    EACH_KEY(keys, lk_cms_add(cms, text.data, text.size, 1), lk_cms_add_int(cms, integer, 1))
}

static void cms_query_many(void *cms, const key_chunk *keys, void *answers) {
    lk_cms_estimate_many(cms, batch(keys), answers);
}

static void cms_query_each(void *cms, const key_chunk *keys, void *answers) {
    uint64_t *out = answers;
    EACH_KEY(keys, out[i] = lk_cms_estimate(cms, text.data, text.size),
             out[i] = lk_cms_estimate_int(cms, integer))
}

static void cms_merge(void *into, const void *from) {
    check(lk_cms_merge(into, from, NULL));
}

static void *hll_create(const sizing *size) {
    lk_hll *hll;
    check(lk_hll_new(&hll, (unsigned)size->size, NULL));
    return hll;
}

static void hll_destroy(void *hll) {
    lk_hll_free(hll);
}

static void hll_add_many(void *hll, const key_chunk *keys) {
    lk_hll_add_many(hll, batch(keys));
}

static void hll_add_each(void *hll, const key_chunk *keys) {
    EACH_KEY(keys, lk_hll_add(hll, text.data, text.size), lk_hll_add_int(hll, integer))
}

static double hll_distinct(void *hll) {
    return lk_hll_count(hll).estimate;
}

static void hll_merge(void *into, const void *from) {
    check(lk_hll_merge(into, from, NULL));
}

static void *bloom_create(const sizing *size) {
    lk_bloom *bloom;
    check(lk_bloom_new(&bloom, size->size, size->fp_rate, NULL));
    return bloom;
}

static void bloom_destroy(void *bloom) {
    lk_bloom_free(bloom);
}

static void bloom_add_many(void *bloom, const key_chunk *keys) {
    lk_bloom_add_many(bloom, batch(keys));
}

static void bloom_add_each(void *bloom, const key_chunk *keys) {
    EACH_KEY(keys, lk_bloom_add(bloom, text.data, text.size), lk_bloom_add_int(bloom, integer))
}

static void bloom_query_many(void *bloom, const key_chunk *keys, void *answers) {
    lk_bloom_may_contain_many(bloom, batch(keys), answers);
}

static void bloom_query_each(void *bloom, const key_chunk *keys, void *answers) {
    bool *out = answers;
    EACH_KEY(keys, out[i] = lk_bloom_may_contain(bloom, text.data, text.size),
             out[i] = lk_bloom_may_contain_int(bloom, integer))
}

static void bloom_merge(void *into, const void *from) {
    check(lk_bloom_merge(into, from, NULL));
}

static void *cuckoo_create(const sizing *size) {
    lk_cuckoo *cuckoo;
    check(lk_cuckoo_new(&cuckoo, size->size, size->fp_rate, NULL));
    return cuckoo;
}

static void cuckoo_destroy(void *cuckoo) {
    lk_cuckoo_free(cuckoo);
}

static void cuckoo_add_many(void *cuckoo, const key_chunk *keys) {
    check(lk_cuckoo_add_many(cuckoo, batch(keys), NULL));
}

static void cuckoo_add_each(void *cuckoo, const key_chunk *keys) {
    EACH_KEY(keys, check(lk_cuckoo_add(cuckoo, text.data, text.size)),
             check(lk_cuckoo_add_int(cuckoo, integer)))
}

static void cuckoo_query_many(void *cuckoo, const key_chunk *keys, void *answers) {
    lk_cuckoo_may_contain_many(cuckoo, batch(keys), answers);
}

static void cuckoo_query_each(void *cuckoo, const key_chunk *keys, void *answers) {
    bool *out = answers;
    EACH_KEY(keys, out[i] = lk_cuckoo_may_contain(cuckoo, text.data, text.size),
             out[i] = lk_cuckoo_may_contain_int(cuckoo, integer))
}

static void *top_create(const sizing *size) {
    lk_top *top;
    check(lk_top_new(&top, (lk_top_shape){.keep = size->size / 4, .capacity = size->size}, NULL));
    return top;
}

static void top_destroy(void *top) {
    lk_top_free(top);
}

static void top_add_many(void *top, const key_chunk *keys) {
    check(lk_top_add_many(top, batch(keys), NULL, NULL));
}

static void top_add_each(void *top, const key_chunk *keys) {
    EACH_KEY(keys, check(lk_top_add(top, text.data, text.size, 1)),
             check(lk_top_add_int(top, integer, 1)))
}

static void top_query_many(void *top, const key_chunk *keys, void *answers) {
    enum { STEP = 1024 };
    lk_bounds bounds[STEP];
    for (size_t start = 0; start < keys->count; start += STEP) {
        size_t count = keys->count - start < STEP ? keys->count - start : STEP;
        lk_keys some = keys->texts ? lk_byte_keys(keys->texts + start, count)
                                   : lk_uint_keys(keys->integers + start, count);
        lk_top_estimate_many(top, some, bounds);
        for (size_t i = 0; i < count; i++) ((uint64_t *)answers)[start + i] = bounds[i].upper;
    }
}

static void top_query_each(void *top, const key_chunk *keys, void *answers) {
    uint64_t *out = answers;
    EACH_KEY(keys, out[i] = lk_top_estimate(top, text.data, text.size).upper,
             out[i] = lk_top_estimate_int(top, integer).upper)
}

#define MANY "lakar"
#define EACH "lakar, per key"

const contender *contenders(void) {
    static const contender all[] = {
        {"hash", MANY, NULL, NULL, NULL, hash_many, NULL, NULL},
        {"hash", EACH, NULL, NULL, NULL, hash_each, NULL, NULL},
        {"cms", MANY, cms_create, cms_destroy, cms_add_many, cms_query_many, NULL, cms_merge},
        {"cms", EACH, cms_create, cms_destroy, cms_add_each, cms_query_each, NULL, NULL},
        {"hll", MANY, hll_create, hll_destroy, hll_add_many, NULL, hll_distinct, hll_merge},
        {"hll", EACH, hll_create, hll_destroy, hll_add_each, NULL, hll_distinct, NULL},
        {"bloom", MANY, bloom_create, bloom_destroy, bloom_add_many, bloom_query_many, NULL,
         bloom_merge},
        {"bloom", EACH, bloom_create, bloom_destroy, bloom_add_each, bloom_query_each, NULL, NULL},
        {"cuckoo", MANY, cuckoo_create, cuckoo_destroy, cuckoo_add_many, cuckoo_query_many, NULL,
         NULL},
        {"cuckoo", EACH, cuckoo_create, cuckoo_destroy, cuckoo_add_each, cuckoo_query_each, NULL,
         NULL},
        {"top", MANY, top_create, top_destroy, top_add_many, top_query_many, NULL, NULL},
        {"top", EACH, top_create, top_destroy, top_add_each, top_query_each, NULL, NULL},
        {0},
    };
    return all;
}
