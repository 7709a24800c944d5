/* Cuckoo filter: whether a key was seen, with removal. No false negatives, also after a refused
 * add. Repeats of a key are counted in place. */
#ifndef LAKAR_CUCKOO_H
#define LAKAR_CUCKOO_H

#include <lakar/common.h>

LK_BEGIN

typedef struct lk_cuckoo lk_cuckoo;

/* The memory that such a filter takes; 0 if lk_cuckoo_new() would give LK_ERANGE. */
size_t lk_cuckoo_memory_for(uint64_t capacity, double fp_rate);

/* Room for `capacity` distinct keys. LK_ERANGE, LK_ENOMEM. Release with lk_cuckoo_free(). */
lk_status lk_cuckoo_new(lk_cuckoo **out, uint64_t capacity, double fp_rate,
                        const lk_options *options);
lk_status lk_cuckoo_copy(lk_cuckoo **out, const lk_cuckoo *cuckoo);
void lk_cuckoo_free(lk_cuckoo *cuckoo);

/* LK_EFULL. A batch stops at the first key refused; `added` (optional) is how many went in. */
lk_status lk_cuckoo_add(lk_cuckoo *cuckoo, const void *key, size_t size);
lk_status lk_cuckoo_add_int(lk_cuckoo *cuckoo, uint64_t key);
lk_status lk_cuckoo_add_many(lk_cuckoo *cuckoo, lk_keys keys, size_t *added);

bool lk_cuckoo_may_contain(const lk_cuckoo *cuckoo, const void *key, size_t size);
bool lk_cuckoo_may_contain_int(const lk_cuckoo *cuckoo, uint64_t key);
void lk_cuckoo_may_contain_many(const lk_cuckoo *cuckoo, lk_keys keys, bool *out);

/* Takes back one add. Remove only what was added, or another key may go missing.
 * LK_EABSENT; LK_ESATURATED if the key was repeated too often to count, and so stays for good.
 * A batch stops at the first key refused; `removed` (optional) is how many came out. */
lk_status lk_cuckoo_remove(lk_cuckoo *cuckoo, const void *key, size_t size);
lk_status lk_cuckoo_remove_int(lk_cuckoo *cuckoo, uint64_t key);
lk_status lk_cuckoo_remove_many(lk_cuckoo *cuckoo, lk_keys keys, size_t *removed);

/* Reinserts the entries of `from`, all or none, so every shard must be sized for the union. It
 * works on a copy, and so takes twice the memory for a moment.
 * LK_EFULL, with the entries that did not fit in why->detail; LK_ESEED, LK_EGEOMETRY, LK_ENOMEM. */
lk_status lk_cuckoo_merge(lk_cuckoo *into, const lk_cuckoo *from, lk_error *why);

typedef struct {
    uint64_t capacity;
    double fp_rate; /* as asked */
    uint64_t seed;
    uint64_t buckets, slots, entries;
    uint64_t max_count; /* an entry that is added more often than this saturates */
    uint64_t saturated; /* entries that can no longer be removed */
    unsigned fingerprint_bits;
    double current_fp_rate;
} lk_cuckoo_info;

/* Reads every slot. */
lk_cuckoo_info lk_cuckoo_describe(const lk_cuckoo *cuckoo);
size_t lk_cuckoo_memory(const lk_cuckoo *cuckoo);

typedef struct {
    uint64_t buckets[2];
    uint64_t fingerprint;
} lk_cuckoo_position;

lk_cuckoo_position lk_cuckoo_buckets(const lk_cuckoo *cuckoo, const void *key, size_t size);

LK_END

#endif
