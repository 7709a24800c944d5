/* For the tests of the Bloom and cuckoo filters. */
#ifndef LAKAR_TESTS_FILTERS_H
#define LAKAR_TESTS_FILTERS_H

#include "tables.h"

#include <sys/mman.h>

static inline lk_bloom *new_bloom(uint64_t capacity, double rate, uint64_t seed) {
    lk_bloom *bloom = NULL;
    assert_ok(lk_bloom_new(&bloom, capacity, rate, &(lk_options){.seed = seed}));
    return bloom;
}

static inline lk_cuckoo *new_cuckoo(uint64_t capacity, double rate, uint64_t seed) {
    lk_cuckoo *cuckoo = NULL;
    assert_ok(lk_cuckoo_new(&cuckoo, capacity, rate, &(lk_options){.seed = seed}));
    return cuckoo;
}

/* Adds 0, 1, 2... and returns the first that is refused. */
static inline uint64_t fill_until_refused(lk_cuckoo *cuckoo) {
    uint64_t key = 0;
    while (lk_cuckoo_add_int(cuckoo, key) == LK_OK) key++;
    return key;
}

/* A count of rare events wanders by its square root. Allow five of those. */
static inline void assert_count_near(double count, double expected) {
    if (fabs(count - expected) > 5 * sqrt(expected) + 1)
        fail_msg("counted %.0f where %.1f were expected", count, expected);
}

/* Takes address space only, so that a test can build a filter of many gigabytes and touch little.
 */
static inline void *reserve(void *context, size_t size) {
    (void)context;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (memory == MAP_FAILED) return NULL;
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

static inline void unreserve(void *context, void *memory, size_t size) {
    (void)context;
    munmap(memory, size);
}

static inline lk_options address_space_only(void) {
    static const lk_allocator allocator = {reserve, unreserve, NULL};
    return (lk_options){.allocator = &allocator};
}

#endif
