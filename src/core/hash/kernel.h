/* The loops that hash many keys. */
#ifndef LAKAR_CORE_HASH_KERNEL_H
#define LAKAR_CORE_HASH_KERNEL_H

#include <lakar/common.h>

#include "simd/dispatch.h"

typedef struct {
    void (*bytes)(const lk_key *keys, size_t count, uint64_t seed, uint64_t *out);
    void (*integers)(const uint64_t *keys, size_t count, uint64_t seed, uint64_t *out);
    void (*signed_integers)(const uint64_t *keys, size_t count, uint64_t seed, uint64_t *out);
} hash_kernel;

DECLARE_KERNELS(hash_kernel, hash);

#endif
