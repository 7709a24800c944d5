/* The loops that hash many keys. */
#ifndef LAKAR_SKETCH_KERNELS_HASH_H
#define LAKAR_SKETCH_KERNELS_HASH_H

#include <lakar/common.h>

#include "sketch/kernels/dispatch.h"

typedef struct {
    void (*bytes)(const lk_key *keys, size_t count, uint64_t seed, uint64_t *out);
    void (*integers)(const uint64_t *keys, size_t count, uint64_t seed, uint64_t *out);
    void (*signed_integers)(const uint64_t *keys, size_t count, uint64_t seed, uint64_t *out);
} hash_kernel;

DECLARE_KERNELS(hash_kernel, hash);

#endif
