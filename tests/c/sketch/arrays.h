/* For the tests of Count-Min and HyperLogLog. */
#ifndef LAKAR_TESTS_ARRAYS_H
#define LAKAR_TESTS_ARRAYS_H

#include "tables.h"

static inline lk_cms *new_cms(uint64_t width, unsigned depth, unsigned bits, uint64_t seed) {
    lk_cms *cms = NULL;
    lk_cms_shape shape = {width, depth, bits};
    assert_ok(lk_cms_new_shaped(&cms, shape, &(lk_options){.seed = seed}));
    return cms;
}

static inline lk_hll *new_hll(unsigned precision, uint64_t seed) {
    lk_hll *hll = NULL;
    assert_ok(lk_hll_new(&hll, precision, &(lk_options){.seed = seed}));
    return hll;
}

static inline lk_hll *hll_of(unsigned precision, uint64_t seed, lk_keys keys) {
    lk_hll *hll = new_hll(precision, seed);
    lk_hll_add_many(hll, keys);
    return hll;
}

/* Keys 0, 1, 2... of a style, once each. */
static inline stream distinct_keys(key_style style, size_t count) {
    return make_stream(DISTINCT, style, false, count, count, 0);
}

/* Keys that bring their own hashes, to reach states that real keys never would. */
static inline lk_keys with_hashes(const uint64_t *hashes, size_t count) {
    return (lk_keys){LK_KEYS_UINT64, hashes, count, hashes};
}

#define assert_between(value, low, high)                                                           \
    do {                                                                                           \
        double value_ = (double)(value), low_ = (double)(low), high_ = (double)(high);             \
        if (!(value_ >= low_ && value_ <= high_))                                                  \
            fail_msg("%s is %g, outside %g to %g", #value, value_, low_, high_);                   \
    } while (0)

/* Every shorter file is refused, and so is every change of a byte unless it is itself canonical. */
static inline void assert_decodes_strictly(const part_ops *ops, const void *state) {
    encoding bytes = encoded(ops, state);
    for (size_t size = 0; size < bytes.size; size++) assert_corrupt(ops, bytes.data, size);
    for (size_t bit = 0; bit < 8 * bytes.size; bit++) {
        bytes.data[bit / 8] ^= 1U << bit % 8;
        byte_reader in = {.next = bytes.data, .end = bytes.data + bytes.size, .allowance = 1 << 20};
        void *loaded = NULL;
        if (!ops->decode(&loaded, &in, &(lk_options){.allocator = lk_default_allocator()})) {
            assert_encodes_to(ops, loaded, bytes.data, (size_t)(in.next - bytes.data));
            ops->destroy(loaded);
        }
        bytes.data[bit / 8] ^= 1U << bit % 8;
    }
    free(bytes.data);
}

#endif
