/* Exact table: every key with its count, or an error at its memory limit. */
#ifndef LAKAR_EXACT_H
#define LAKAR_EXACT_H

#include <lakar/common.h>
#include <lakar/top.h>

LK_BEGIN

typedef struct lk_exact lk_exact;

/* About what `keys` keys of `key_size` bytes take. */
size_t lk_exact_memory_for(uint64_t keys, size_t key_size);

/* Grows to `memory_limit` bytes (0: no limit), counting the old block that it holds while it moves
 * to a larger one; keys can fill about three quarters of it. Saving takes another 16 bytes a
 * key for a moment. A loaded table has no limit. LK_ENOMEM. Release with lk_exact_free(). */
lk_status lk_exact_new(lk_exact **out, size_t memory_limit, const lk_options *options);
lk_status lk_exact_copy(lk_exact **out, const lk_exact *exact);
void lk_exact_free(lk_exact *exact);

/* `weights` has one entry per key, or is NULL for 1 each. LK_EFULL at the limit, LK_EOVERFLOW
 * if the total would pass 64 bits, LK_ENOMEM; a batch then stops, and `added` (optional) is how
 * many went in. */
lk_status lk_exact_add(lk_exact *exact, const void *key, size_t size, uint64_t weight);
lk_status lk_exact_add_int(lk_exact *exact, uint64_t key, uint64_t weight);
lk_status lk_exact_add_many(lk_exact *exact, lk_keys keys, const uint64_t *weights, size_t *added);

uint64_t lk_exact_count(const lk_exact *exact, const void *key, size_t size);
uint64_t lk_exact_count_int(const lk_exact *exact, uint64_t key);
void lk_exact_count_many(const lk_exact *exact, lk_keys keys, uint64_t *out);

/* Also true of a key that was added with no weight. */
void lk_exact_contains_many(const lk_exact *exact, lk_keys keys, bool *out);

/* Up to `limit` keys by falling count, ties in byte order; returns how many. */
size_t lk_exact_list(const lk_exact *exact, lk_entry *out, size_t limit);

/* Gives each key in turn, in no stated order. `*cursor` starts at 0; false at the end. */
bool lk_exact_next(const lk_exact *exact, size_t *cursor, lk_entry *out);

/* LK_ESEED, LK_EFULL, LK_EOVERFLOW, LK_ENOMEM. */
lk_status lk_exact_merge(lk_exact *into, const lk_exact *from, lk_error *why);

/* Takes counts back out, all or none; a key with nothing left is gone. LK_EABSENT if one would go
 * below zero; LK_ESEED. */
lk_status lk_exact_subtract(lk_exact *from, const lk_exact *part, lk_error *why);

typedef struct {
    uint64_t seed;
    size_t keys;
    uint64_t total;
    size_t memory_limit;
} lk_exact_info;

lk_exact_info lk_exact_describe(const lk_exact *exact);
size_t lk_exact_memory(const lk_exact *exact);

LK_END

#endif
