/* Adding to top keys: weights, other tables and a larger decimal scale. */
#include "sketch/top.h"

#include "sketch/status.h"

static bool is_full_for(const lk_top *top, size_t size) {
    return top->table.keys == top->shape.capacity || size > top->shape.key_bytes - top->table.text;
}

/* Offers a key that is not kept, and has just gained `gain`, of which `certain` is sure. `counted`
 * is how much of that the base already holds. Returns whether records moved. */
static bool offer(lk_top *top, const hashed_key *key, uint64_t gain, uint64_t certain,
                  uint64_t counted) {
    uint64_t before = add_saturating(top->base, top->peak ? *tail_cell(top, key->hash) : 0);
    if (before != LK_UNBOUNDED) before -= counted;
    uint64_t upper = min_u64(add_saturating(before, gain), top->total);
    size_t size = key->key.size;
    bool full = is_full_for(top, size);
    bool too_long = size > KEY_SIZE_MAX || (full && size > top->shape.key_bytes / 2);
    if (too_long ||
        upper - min_u64(upper, top->base) < (full ? max_u64(top->to_win, 1) : top->to_win)) {
        top_forget(top, key->hash, upper);
        return false;
    }
    if (full) lk__top_purge(top, size);
    record *entry = lk__key_table_insert(&top->table, key);
    entry->count = upper;
    entry->error = upper - certain;
    return full;
}

/* Returns whether records moved. */
static bool add_one(lk_top *top, const hashed_batch *batch, size_t index) {
    char text[INT_TEXT_MAX];
    hashed_key key = hashed_key_at(batch->keys, index, text);
    uint64_t weight = weight_at(batch, index);
    record *entry = key_table_find(&top->table, &key);
    if (!entry) return offer(top, &key, weight, weight, 0);
    entry->count = add_saturating(entry->count, weight);
    return false;
}

static uint64_t total_after(uint64_t total, const hashed_batch *batch, size_t start, size_t end) {
    if (!batch->weights) return add_saturating(total, end - start);
    for (size_t i = start; i < end; i++) total = add_saturating(total, batch->weights[i]);
    return total;
}

/* Adds keys from `start` on for as long as each only raises a counter: its record's, or its cell's
 * within `limit`. One load and one store serve both, since a branch on which it is could not be
 * predicted. `entered` has a bit for each key that may have entered since `refs` were found. */
static inline size_t add_quietly(const lk_top *top, const uint64_t *hashes, const uint64_t *weights,
                                 const record_ref *refs, size_t start, size_t end,
                                 uint64_t entered) {
    const lk_top local = *top;
    uint64_t limit = min_u64(local.peak, local.to_win - 1);
    for (size_t i = start; i < end; i++) {
        uint64_t kept = 0 - (uint64_t)(refs[i] != 0);
        uint64_t *counters[] = {tail_cell(&local, hashes[i]),
                                &record_at(&local.table, refs[i])->count};
        uint64_t *counter = counters[kept & 1];
        uint64_t sum = add_saturating(*counter, weights ? weights[i] : 1);
        uint64_t doubt = (sum > limit) | (entered >> (hashes[i] & 63) & 1);
        if (doubt & ~kept) return i;
        *counter = sum;
    }
    return end;
}

/* The same before the first purge, when every key that is not kept enters. */
static size_t add_to_kept(const lk_top *top, const hashed_batch *batch, const record_ref *refs,
                          size_t start) {
    for (; start < batch->keys.count && refs[start]; start++) {
        record *entry = record_at(&top->table, refs[start]);
        entry->count = add_saturating(entry->count, weight_at(batch, start));
    }
    return start;
}

/* Returns how far it got: to the end, or past the key that made `refs` stale. */
static size_t add_found(lk_top *top, const hashed_batch *batch, const record_ref *refs) {
    const uint64_t *hashes = batch->keys.hashes;
    size_t count = batch->keys.count;
    uint64_t entered = 0;
    for (size_t start = 0; start < count;) {
        size_t stop = !top->to_win ? add_to_kept(top, batch, refs, start)
                      : batch->weights
                          ? add_quietly(top, hashes, batch->weights, refs, start, count, entered)
                          : add_quietly(top, hashes, NULL, refs, start, count, entered);
        size_t next = stop + (stop < count), keys = top->table.keys;
        top->total = total_after(top->total, batch, start, next);
        if (stop == count || add_one(top, batch, stop)) return next;
        if (top->table.keys != keys) entered |= UINT64_C(1) << (hashes[stop] & 63);
        start = next;
    }
    return count;
}

size_t lk__top_add(void *state, const hashed_batch *batch) {
    enum { WORTH_STAGING = 4 };
    lk_top *top = state;
    size_t count = batch->keys.count, done = 0;
    if (count >= WORTH_STAGING) {
        record_ref refs[BATCH_MAX];
        uint8_t found[BATCH_MAX];
        key_table_find_many(&top->table, batch->keys, refs, found);
        done = add_found(top, batch, refs);
    }
    for (; done < count; done++) {
        top->total = add_saturating(top->total, weight_at(batch, done));
        add_one(top, batch, done);
    }
    return count;
}

lk_status lk__top_prepare_add(void *state, const hashed_batch *batch, size_t *fits) {
    lk_status status = lk__top_reserve(state, batch->keys.count, batch_text(batch->keys));
    if (status) *fits = 0;
    return status;
}

lk_status lk_top_add_many(lk_top *top, lk_keys keys, const uint64_t *weights, size_t *added) {
    uint64_t hashes[BATCH_MAX];
    lk_status status = LK_OK;
    size_t done = 0, fits = 0;
    while (done < keys.count && !status) {
        hashed_batch batch = batch_at(keys, weights, done, top->seed, hashes);
        status = lk__top_prepare_add(top, &batch, &fits);
        if (!status) done += lk__top_add(top, &batch);
    }
    if (added) *added = done;
    return status;
}

lk_status lk_top_add(lk_top *top, const void *key, size_t size, uint64_t weight) {
    lk_key item = {key, size};
    return lk_top_add_many(top, lk_byte_keys(&item, 1), &weight, NULL);
}

lk_status lk_top_add_int(lk_top *top, uint64_t key, uint64_t weight) {
    return lk_top_add_many(top, lk_uint_keys(&key, 1), &weight, NULL);
}

void lk__top_scale(void *state, uint64_t factor) {
    lk_top *top = state;
    key_table *table = &top->table;
    for (record *entry = first_record(table); entry; entry = next_record(table, entry)) {
        uint64_t lower = multiply_saturating(entry->count - entry->error, factor);
        entry->count = multiply_saturating(entry->count, factor);
        entry->error = entry->count - lower;
    }
    for (size_t i = 0; top->peak && i < top->cells; i++)
        top->tail[i] = multiply_saturating(top->tail[i], factor);
    top->total = multiply_saturating(top->total, factor);
    top->base = multiply_saturating(top->base, factor);
    top->peak = multiply_saturating(top->peak, factor);
    top->to_win = multiply_saturating(top->to_win, factor);
}

/* Allows that every key, kept or not, may have gained up to `doubt`. */
static void widen(lk_top *top, uint64_t doubt) {
    key_table *table = &top->table;
    for (record *entry = first_record(table); entry; entry = next_record(table, entry)) {
        uint64_t upper = add_saturating(entry->count, doubt);
        entry->error += upper - entry->count;
        entry->count = upper;
    }
    top->base = add_saturating(top->base, doubt);
}

/* Replaces what widen() allowed for one key by its own bounds in the other table. */
static void merge_record(lk_top *into, const record *theirs, uint64_t doubt) {
    hashed_key key = hashed_key_of(theirs);
    uint64_t certain = theirs->count - theirs->error;
    record *ours = key_table_find(&into->table, &key);
    if (!ours) {
        offer(into, &key, theirs->count, certain, doubt);
        return;
    }
    uint64_t lower = add_saturating(ours->count - ours->error, certain);
    if (ours->count != LK_UNBOUNDED)
        ours->count = add_saturating(ours->count - doubt, theirs->count);
    ours->count = min_u64(ours->count, into->total);
    ours->error = ours->count - lower;
}

lk_status lk__top_prepare_merge(void *into, const void *from, void **staged, lk_error *why) {
    (void)staged;
    lk_top *top = into;
    const lk_top *other = from;
    lk_status status = lk__check_seeds(top->seed, other->seed, why);
    if (status || top == other || !other->table.keys) return status;
    return explained(why, lk__top_reserve(top, other->table.keys, other->table.text));
}

void lk__top_merge(void *into, const void *from) {
    lk_top *top = into;
    const lk_top *other = from;
    if (top == other) {
        lk__top_scale(top, 2);
        return;
    }
    uint64_t doubt = top_ceiling(other);
    top->total = add_saturating(top->total, other->total);
    if (doubt) widen(top, doubt);
    const key_table *table = &other->table;
    for (record *entry = first_record(table); entry; entry = next_record(table, entry))
        merge_record(top, entry, doubt);
}

lk_status lk_top_merge(lk_top *into, const lk_top *from, lk_error *why) {
    lk_status status = lk__top_prepare_merge(into, from, NULL, why);
    if (!status) lk__top_merge(into, from);
    return status;
}

lk_status lk__top_reshape(lk_top **out, const lk_top *top, lk_top_shape shape) {
    lk_options options = {.seed = top->seed, .allocator = top->table.allocator};
    lk_top *reshaped = NULL;
    lk_status status = lk_top_new(&reshaped, shape, &options);
    if (!status) status = lk_top_merge(reshaped, top, NULL);
    if (status)
        lk_top_free(reshaped);
    else
        *out = reshaped;
    return status;
}
