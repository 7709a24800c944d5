/* What every C test includes: cmocka, the library and a seeded generator. */
#ifndef LAKAR_TESTS_TESTING_H
#define LAKAR_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <lakar/lakar.h>

#define assert_ok(call) assert_int_equal((call), LK_OK)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Not the library's mixer, so that test keys owe nothing to the hash under test. */
static inline uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    uint64_t x = (*state ^ (*state >> 32)) * 0xd6e8feb86659fd93U;
    return x ^ (x >> 32);
}

/* Switches to one of the kernels that this CPU runs; false past the last. */
static inline bool use_kernel_at(size_t index) {
    const char *name = lk_kernel_at(index);
    if (name) assert_ok(lk_use_kernel(name));
    return name != NULL;
}

#endif
