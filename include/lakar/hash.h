/* The one hash of a key, from which every structure takes its positions (docs/format.md). */
#ifndef LAKAR_HASH_H
#define LAKAR_HASH_H

#include <lakar/common.h>

LK_BEGIN

typedef struct {
    uint64_t h1, h2;
} lk_hash_pair;

/* h1 of a key. */
uint64_t lk_hash(const void *key, size_t size, uint64_t seed);
uint64_t lk_hash_int(uint64_t key, uint64_t seed);
void lk_hash_many(lk_keys keys, uint64_t seed, uint64_t *out);

/* h1 with h2, its remix. */
lk_hash_pair lk_hash_expand(uint64_t h1);

LK_END

#endif
