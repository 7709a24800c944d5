/* The key hash's interface. key_hash.h defines it. */
#include "core/hash/kernel.h"
#include "core/hash/key.h"

uint64_t lk_hash_int(uint64_t key, uint64_t seed) {
    return hash_integer(key, integer_salt(seed));
}

__attribute__((flatten)) uint64_t lk_hash(const void *key, size_t size, uint64_t seed) {
    return hash_bytes(key, size, seed, integer_salt(seed));
}

void lk_hash_many(lk_keys keys, uint64_t seed, uint64_t *out) {
    const hash_kernel *kernel = PICK_KERNEL(hash);
    switch (keys.type) {
    case LK_KEYS_BYTES: kernel->bytes(keys.items, keys.count, seed, out); break;
    case LK_KEYS_UINT64: kernel->integers(keys.items, keys.count, seed, out); break;
    case LK_KEYS_INT64: kernel->signed_integers(keys.items, keys.count, seed, out); break;
    }
}

lk_hash_pair lk_hash_expand(uint64_t h1) {
    return (lk_hash_pair){h1, remix(h1)};
}
