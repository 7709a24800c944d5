/* Top keys: which keys are heaviest. An exact table until it is full; after that every kept key has
 * certain bounds, and one ceiling bounds every other key.
 *
 * The ceiling is at most 4 * total / capacity, whatever the keys and their order, also after merges
 * of such tables. Where `key_bytes` runs out first, read "as many keys as fit" for capacity; a file
 * holds `keep` keys, and its ceiling covers the rest. A key of more than half of `key_bytes` may be
 * too long to keep, and then raises the ceiling by its count. Counts saturate at LK_UNBOUNDED. */
#ifndef LAKAR_TOP_H
#define LAKAR_TOP_H

#include <lakar/amount.h>

LK_BEGIN

typedef struct lk_top lk_top;

enum { LK_DEFAULT_KEEP = 10000 };

/* Zeros give the defaults. No field has to match in a merge. */
typedef struct {
    size_t keep;      /* the heaviest keys that a file holds */
    size_t capacity;  /* keys tracked in memory; by default four times `keep` */
    size_t key_bytes; /* room for their text; by default 128 bytes a key, and at least 64 KiB */
} lk_top_shape;

/* The most memory that a table of this shape takes, also for a moment while it grows, merges or is
 * saved: about 76 bytes a key beyond `key_bytes`, and an eighth on top. 0 if the shape is not valid
 * (over 2^27 keys or 32 GiB). */
size_t lk_top_memory_for(lk_top_shape shape);

/* Starts small and grows to its shape. LK_ERANGE, LK_ENOMEM. Release with lk_top_free(). */
lk_status lk_top_new(lk_top **out, lk_top_shape shape, const lk_options *options);
lk_status lk_top_copy(lk_top **out, const lk_top *top);
void lk_top_free(lk_top *top);

/* `weights` has one entry per key, or is NULL for 1 each. LK_ENOMEM; a batch then stops, and
 * `added` (optional) is how many went in. */
lk_status lk_top_add(lk_top *top, const void *key, size_t size, uint64_t weight);
lk_status lk_top_add_int(lk_top *top, uint64_t key, uint64_t weight);
lk_status lk_top_add_many(lk_top *top, lk_keys keys, const uint64_t *weights, size_t *added);

/* Allocates now, so that the next `keys` adds, of `bytes` bytes in all, cannot fail. LK_ENOMEM. */
lk_status lk_top_reserve(lk_top *top, size_t keys, size_t bytes);

/* Bounds for any key, kept or not. */
lk_bounds lk_top_estimate(const lk_top *top, const void *key, size_t size);
lk_bounds lk_top_estimate_int(const lk_top *top, uint64_t key);
void lk_top_estimate_many(const lk_top *top, lk_keys keys, lk_bounds *out);

typedef struct {
    lk_key key; /* borrowed until the table changes */
    lk_bounds count;
} lk_entry;

/* Up to `limit` keys by falling upper bound, ties in byte order; returns how many. */
size_t lk_top_list(const lk_top *top, lk_entry *out, size_t limit);

/* The same as a ranking that owns its keys, as lk_summary_top() gives. LK_ENOMEM. */
lk_status lk_top_rank(const lk_top *top, size_t limit, bool drop_doubtful, lk_ranking *out);

/* Bounds hold in any order of merging, and exact tables that fit stay exact. If `from` is exact,
 * the time depends on its size alone. LK_ESEED, LK_ENOMEM. */
lk_status lk_top_merge(lk_top *into, const lk_top *from, lk_error *why);

/* Whether the table is exact, and sure to remain so if it is given `keys` new keys of `bytes` bytes
 * in all. */
bool lk_top_stays_exact(const lk_top *top, size_t keys, size_t bytes);

typedef struct {
    lk_top_shape shape;
    uint64_t seed;
    size_t keys;      /* kept now */
    uint64_t total;   /* of all weights */
    uint64_t ceiling; /* no other key's count is higher */
    bool exact;       /* every key that has weight is kept, with its exact count */
} lk_top_info;

lk_top_info lk_top_describe(const lk_top *top);
size_t lk_top_memory(const lk_top *top);

LK_END

#endif
