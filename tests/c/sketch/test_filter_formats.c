/* The filters' encodings, written out by hand from docs/format/bloom.md and cuckoo.md, and the
 * sizes that files already in use depend on. */
#include "filters.h"
#include "sketch/bloom/state.h"

/* Capacity 3 at a rate of 0.5. */
#define REQUEST "\x03\0\0\0\0\0\0\xe0\x3f"
/* A cuckoo filter of capacity 100 at a rate of 0.01. */
#define HUNDRED "\x64\x7b\x14\xae\x47\xe1\x7a\x84\x3f\x1b\x0a\x02"
#define LITERAL(text) (text), sizeof(text) - 1
#define ZEROS_8 "\0\0\0\0\0\0\0\0"

static void *decoded(const part_ops *ops, const char *bytes, size_t size) {
    void *filter = NULL;
    assert_ok(decode_bytes(ops, &filter, bytes, size, lk_default_allocator()));
    assert_encodes_to(ops, filter, bytes, size);
    return filter;
}

static void assert_accepted(const part_ops *ops, const char *bytes, size_t size) {
    ops->destroy(decoded(ops, bytes, size));
}

static void bloom_example_of_the_specification(void **state) {
    (void)state;
    lk_bloom *bloom = new_bloom(3, 0.5, 0);
    lk_bloom_add(bloom, "lakar", 5);
    assert_encodes_to(&lk__bloom_ops, bloom,
                      LITERAL(REQUEST "\x03\x01\x02\x08\x9c\x02\x13\x27\x1d\x10\x26\x2d\x0d"));
    lk_bloom_free(bloom);
}

static void cuckoo_example_of_the_specification(void **state) {
    (void)state;
    lk_cuckoo *cuckoo = new_cuckoo(100, 0.01, 0);
    for (int i = 0; i < 3; i++) assert_ok(lk_cuckoo_add(cuckoo, "lakar", 5));
    assert_encodes_to(&lk__cuckoo_ops, cuckoo, LITERAL(HUNDRED "\x01\x10\xa4\x09\x00"));
    assert_int_equal(lk_cuckoo_buckets(cuckoo, "lakar", 5).buckets[1], 24);
    lk_cuckoo_free(cuckoo);
}

/* A change here would stop new files from merging with old ones. */
static void sizes_are_those_of_the_specification(void **state) {
    (void)state;
    static const struct {
        filter_request request;
        uint64_t blocks;
    } cases[] = {{{1000000, 0.01}, 41781},
                 {{1000000, 1e-6}, 134040},
                 {{1000000, 1e-9}, 201061},
                 {{1000000000, 0.01}, 41772503}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bloom_shape shape;
        assert_ok(lk__bloom_shape_for(&shape, cases[i].request, NULL));
        assert_int_equal(shape.blocks, cases[i].blocks);
    }
}

static void a_stored_geometry_is_kept(void **state) {
    (void)state;
    lk_bloom *bloom = decoded(&lk__bloom_ops, LITERAL(REQUEST "\x64\x03\x02\x00"));
    lk_bloom *fresh = new_bloom(3, 0.5, 0);
    assert_int_equal(lk_bloom_describe(bloom).bits, 100 * 256);
    assert_int_equal(lk_bloom_merge(bloom, fresh, NULL), LK_EGEOMETRY);
    lk_bloom_free(bloom);
    lk_bloom_free(fresh);

    lk_cuckoo *cuckoo = decoded(&lk__cuckoo_ops, LITERAL(REQUEST "\x64\x14\x08\x00\x00"));
    lk_cuckoo *other = new_cuckoo(3, 0.5, 0);
    assert_int_equal(lk_cuckoo_describe(cuckoo).buckets, 100);
    assert_int_equal(lk_cuckoo_merge(cuckoo, other, NULL), LK_EGEOMETRY);
    lk_cuckoo_free(cuckoo);
    lk_cuckoo_free(other);
}

static void bloom_rules_are_enforced(void **state) {
    (void)state;
    const part_ops *ops = &lk__bloom_ops;
    assert_accepted(ops, LITERAL(REQUEST "\x01\x01\x03\x01\xff\x01"));
    assert_corrupt(ops, LITERAL(REQUEST "\x01\x01\x03\x01\x80\x02")); /* bit 256 of 256 */
    assert_corrupt(ops, LITERAL(REQUEST "\x00\x01\x02\x00"));         /* no blocks */
    assert_corrupt(
        ops, LITERAL(REQUEST "\x81\x80\x80\x80\x80\x80\x80\x80\x20\x01\x02\x00")); /* 2^61 + 1 */
    assert_corrupt(ops, LITERAL(REQUEST "\x01\x00\x02\x00")); /* no blocks per key */
    assert_corrupt(ops, LITERAL(REQUEST "\x01\x04\x02\x00"));
    assert_corrupt(ops, LITERAL(REQUEST "\x01\x01\x06\x00"));                 /* an unknown flag */
    assert_corrupt(ops, LITERAL("\x03\0\0\0\0\0\0\xf8\x7f\x01\x01\x02\x00")); /* a rate of NaN */
    /* Eight bits of 256 belong in the table, and seven in the short form. */
    assert_accepted(ops, LITERAL(REQUEST "\x01\x01\x00\xff\0\0\0\0\0\0\0" ZEROS_8 ZEROS_8 ZEROS_8));
    assert_corrupt(ops, LITERAL(REQUEST "\x01\x01\x00\x7f\0\0\0\0\0\0\0" ZEROS_8 ZEROS_8 ZEROS_8));
    assert_corrupt(ops, LITERAL(REQUEST "\x01\x01\x02\x08" ZEROS_8));
}

static void cuckoo_rules_are_enforced(void **state) {
    (void)state;
    const part_ops *ops = &lk__cuckoo_ops;
#define ONE_BUCKET REQUEST "\x01\x08\x02"
    assert_accepted(ops, LITERAL(ONE_BUCKET "\x02\x05\x00\x06\x09\0\0\0\0\x01\x00\x07\x00"));
    assert_corrupt(ops, LITERAL(ONE_BUCKET "\x03\x05\x00\x06\x09\0\0\0\0\x00")); /* miscounted */
    assert_corrupt(ops, LITERAL(ONE_BUCKET "\x02\x05\x00\x05\x09\0\0\0\0\x00")); /* twice */
    assert_corrupt(ops, LITERAL(ONE_BUCKET "\x02\x00\x00\x06\x09\0\0\0\0\x00")); /* a gap */
    assert_corrupt(ops,
                   LITERAL(ONE_BUCKET "\x02\x05\x00\x00\x09\0\0\0\0\x00")); /* no fingerprint */
    assert_corrupt(
        ops, LITERAL(ONE_BUCKET "\x01\x05\x00\0\0\0\0\0\0\x01\x00\x05\x00")); /* stashed too */
    assert_corrupt(ops, LITERAL(ONE_BUCKET "\x00\x01\x01\x05\x00")); /* past the last bucket */
    assert_corrupt(ops, LITERAL(REQUEST "\x00\x08\x02\x00\x00"));    /* no buckets */
    assert_corrupt(ops, LITERAL(REQUEST "\x01\x0d\x02\x00\x00"));    /* no room to count */
    assert_corrupt(ops, LITERAL(REQUEST "\x01\x08\x09\x00\x00"));    /* a slot too wide */
    assert_corrupt(
        ops,
        LITERAL(
            REQUEST
            "\x09\x08\x02\x05\0\x01\0\0\x02\0\0\x03\0\0\x04\0\0\x05\0\x00")); /* five in a bucket */
    /* The example's entry: in both its buckets, then stashed under the lower and the higher. */
    assert_corrupt(ops, LITERAL(HUNDRED "\x02\x10\xa4\x01\x08\xa4\x01\x00"));
    assert_accepted(ops, LITERAL(HUNDRED "\x00\x01\x10\xa4\x01"));
    assert_corrupt(ops, LITERAL(HUNDRED "\x00\x01\x18\xa4\x01"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bloom_example_of_the_specification),
        cmocka_unit_test(cuckoo_example_of_the_specification),
        cmocka_unit_test(sizes_are_those_of_the_specification),
        cmocka_unit_test(a_stored_geometry_is_kept),
        cmocka_unit_test(bloom_rules_are_enforced),
        cmocka_unit_test(cuckoo_rules_are_enforced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
