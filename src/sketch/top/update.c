/* Adding to top keys: weights, other tables and a larger decimal scale. */
#include "sketch/top/state.h"

#include "core/status.h"

static bool is_full_for(const lk_top *top, size_t size) {
    return top->table.keys == top->shape.capacity || size > top->shape.key_bytes - top->table.text;
}

/* The most that a key which is not kept can have counted. */
static uint64_t bound_for(const lk_top *top, uint64_t hash) {
    const tail_row *tail = &top->tail;
    return add_saturating(top->base, tail->peak ? tail_get(tail, tail_cell_of(tail, hash)) : 0);
}

/* Offers a key that is not kept, with its new bounds. Returns whether records moved. */
static bool offer(lk_top *top, const hashed_key *key, lk_bounds bounds) {
    size_t size = key->key.size;
    bool full = is_full_for(top, size);
    bool too_long = size > KEY_SIZE_MAX || (full && size > top->shape.key_bytes / 2);
    if (too_long || above_base(top, bounds.upper) < max_u64(top->to_win, full)) {
        top_forget(top, key->hash, bounds.upper);
        return false;
    }
    if (full) lk__top_purge(top, size);
    record *entry = lk__key_table_insert(&top->table, key);
    entry->count = bounds.upper;
    entry->error = bounds.upper - bounds.lower;
    return full;
}

static lk_bounds bounds_on_entry(const lk_top *top, uint64_t hash, uint64_t weight) {
    return (lk_bounds){weight, add_saturating(bound_for(top, hash), weight)};
}

/* Adds to the key's record or, if that does not let it enter, to its cell. False, with nothing
 * changed, if the key has to be offered. */
static inline bool add_in_place(lk_top *top, const lk_keys *keys, size_t index, uint64_t weight) {
    record *entry = key_table_find_at(&top->table, keys, index);
    if (entry) {
        entry->count = add_saturating(entry->count, weight);
        return true;
    }
    uint64_t upper = bounds_on_entry(top, keys->hashes[index], weight).upper;
    if (above_base(top, upper) >= top->to_win) return false;
    top_forget(top, keys->hashes[index], upper);
    return true;
}

static bool offer_weight(lk_top *top, const hashed_key *key, uint64_t weight) {
    return offer(top, key, bounds_on_entry(top, key->hash, weight));
}

/* A batch that has been looked up. Kept keys and the others are added apart, since a branch on
 * which it is could not be predicted. Only a purge could tell the difference, so the kept keys
 * catch up before one. */
typedef struct {
    const hashed_batch *batch;
    lookup found;
    uint32_t cells[BATCH_MAX]; /* of the misses */
    size_t hits_done, totalled;
    uint64_t entered; /* a bit, by hash, for each key that has entered since the look-up */
} staged_batch;

static uint64_t entry_bit(uint64_t hash) {
    return UINT64_C(1) << hash % 64;
}

static void stage(staged_batch *work, const lk_top *top, const hashed_batch *batch) {
    work->batch = batch;
    work->hits_done = work->totalled = work->entered = 0;
    key_table_find_many(&top->table, &batch->keys, &work->found);
    const positions *misses = &work->found.misses;
    const uint64_t *hashes = batch->keys.hashes;
    /* While the bar is this low, most misses enter. */
    for (size_t n = 0; top->to_win <= 2 && n < misses->count; n++)
        prefetch_bucket(&top->table, hashes[misses->at[n]]);
    if (!top->to_win) return;
    const tail_row tail = top->tail;
    for (size_t n = 0; n < misses->count; n++) {
        work->cells[n] = tail_cell_of(&tail, hashes[misses->at[n]]);
        tail_prefetch(&tail, work->cells[n]);
    }
}

/* Brings the kept keys and the total up to position `end`. */
static void catch_up(lk_top *top, staged_batch *work, size_t end) {
    const hashed_batch batch = *work->batch;
    const key_table table = top->table;
    const positions *hits = &work->found.hits;
    size_t n = work->hits_done;
    for (size_t count = hits->count; n < count && hits->at[n] < end; n++) {
        record *entry = record_at(&table, work->found.refs[hits->at[n]]);
        entry->count = add_saturating(entry->count, weight_at(&batch, hits->at[n]));
    }
    work->hits_done = n;
    if (!batch.weights) top->total = add_saturating(top->total, end - work->totalled);
    for (size_t i = work->totalled; batch.weights && i < end; i++)
        top->total = add_saturating(top->total, batch.weights[i]);
    work->totalled = end;
}

/* `width` is the tail's, as a constant that shapes the loop. */
__attribute__((always_inline)) static inline size_t
absorb_at_width(const lk_top *top, const staged_batch *work, size_t n, size_t width) {
    const tail_row tail = {.block = top->tail.block, .width = width};
    const hashed_batch batch = *work->batch;
    uint64_t limit = min_u64(top->tail.peak, top->to_win - 1), entered = work->entered;
    for (size_t count = work->found.misses.count; n < count; n++) {
        size_t i = work->found.misses.at[n], cell = work->cells[n];
        uint64_t height = add_saturating(tail_get(&tail, cell), weight_at(&batch, i));
        /* A key leaves its cell as it was on entering, so with equal weights the limit stops it. */
        if (height > limit || (batch.weights && entered & entry_bit(batch.keys.hashes[i]))) break;
        tail_set(&tail, cell, height);
    }
    return n;
}

/* Adds misses from the nth on to the tail, for as long as nothing else has to change. Returns the
 * first that needs more. */
static size_t absorb(const lk_top *top, const staged_batch *work, size_t n) {
    if (!top->to_win) return n;
    switch (top->tail.width) {
    case 1: return absorb_at_width(top, work, n, 1);
    case 2: return absorb_at_width(top, work, n, 2);
    case 4: return absorb_at_width(top, work, n, 4);
    default: return absorb_at_width(top, work, n, 8);
    }
}

/* Returns how far it got: to the end, or past the key that made the look-up stale. */
static size_t add_staged(lk_top *top, const hashed_batch *batch) {
    staged_batch work;
    stage(&work, top, batch);
    for (size_t n = 0; (n = absorb(top, &work, n)) < work.found.misses.count; n++) {
        size_t i = work.found.misses.at[n], keys = top->table.keys;
        uint64_t weight = weight_at(batch, i);
        if (work.entered & entry_bit(batch->keys.hashes[i]) &&
            add_in_place(top, &batch->keys, i, weight))
            continue;
        char text[INT_TEXT_MAX];
        hashed_key key = hashed_key_at(batch->keys, i, text);
        if (is_full_for(top, key.key.size)) catch_up(top, &work, i + 1);
        if (offer_weight(top, &key, weight)) return i + 1;
        if (top->table.keys != keys) work.entered |= entry_bit(key.hash);
    }
    catch_up(top, &work, batch->keys.count);
    return batch->keys.count;
}

size_t lk__top_add(void *state, const hashed_batch *batch) {
    enum { WORTH_STAGING = 4 };
    lk_top *top = state;
    size_t count = batch->keys.count;
    for (size_t i = count < WORTH_STAGING ? 0 : add_staged(top, batch); i < count; i++) {
        uint64_t weight = weight_at(batch, i);
        top->total = add_saturating(top->total, weight);
        if (add_in_place(top, &batch->keys, i, weight)) continue;
        char text[INT_TEXT_MAX];
        hashed_key key = hashed_key_at(batch->keys, i, text);
        offer_weight(top, &key, weight);
    }
    return count;
}

lk_status lk__top_prepare_add(void *state, const hashed_batch *batch, size_t *fits) {
    if (lk__top_is_grown(state)) return LK_OK;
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

static lk_status add_alone(lk_top *top, const lk_keys *one, uint64_t weight) {
    if (add_in_place(top, one, 0, weight)) {
        top->total = add_saturating(top->total, weight);
        return LK_OK;
    }
    char text[INT_TEXT_MAX];
    hashed_key key = hashed_key_at(*one, 0, text);
    if (lk__top_reserve(top, 1, key.key.size)) return LK_ENOMEM;
    top->total = add_saturating(top->total, weight);
    offer_weight(top, &key, weight);
    return LK_OK;
}

lk_status lk_top_add(lk_top *top, const void *key, size_t size, uint64_t weight) {
    uint64_t hash = lk_hash(key, size, top->seed);
    return add_alone(top, &(lk_keys){LK_KEYS_BYTES, &(lk_key){key, size}, 1, &hash}, weight);
}

lk_status lk_top_add_int(lk_top *top, uint64_t key, uint64_t weight) {
    uint64_t hash = lk_hash_int(key, top->seed);
    return add_alone(top, &(lk_keys){LK_KEYS_UINT64, &key, 1, &hash}, weight);
}

void lk__top_scale(void *state, uint64_t factor) {
    lk_top *top = state;
    key_table *table = &top->table;
    for (record *entry = first_record(table); entry; entry = next_record(table, entry)) {
        uint64_t lower = multiply_saturating(entry->count - entry->error, factor);
        entry->count = multiply_saturating(entry->count, factor);
        entry->error = entry->count - lower;
    }
    lk__tail_repack(&top->tail, multiply_saturating(top->tail.peak, factor), factor);
    top->total = multiply_saturating(top->total, factor);
    top->base = multiply_saturating(top->base, factor);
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

/* Replaces what widen() allowed for one key by its own bounds in the other table. Returns whether
 * records moved. */
static bool merge_record(lk_top *into, record *ours, const record *theirs, uint64_t doubt) {
    hashed_key key = hashed_key_of(theirs);
    lk_bounds bounds = ours ? (lk_bounds){ours->count - ours->error, ours->count}
                            : (lk_bounds){0, bound_for(into, key.hash)};
    bounds.lower = add_saturating(bounds.lower, theirs->count - theirs->error);
    if (bounds.upper != LK_UNBOUNDED)
        bounds.upper = min_u64(add_saturating(bounds.upper - doubt, theirs->count), into->total);
    if (!ours) return offer(into, &key, bounds);
    ours->count = bounds.upper;
    ours->error = bounds.upper - bounds.lower;
    return false;
}

static void merge_run(lk_top *into, const pairing *run, uint64_t doubt) {
    for (size_t i = 0; into->tail.peak && i < run->count; i++)
        tail_prefetch(&into->tail, tail_cell_of(&into->tail, run->theirs[i]->hash));
    bool moved = false;
    for (size_t i = 0; i < run->count; i++) {
        hashed_key key = hashed_key_of(run->theirs[i]);
        record *ours = moved ? key_table_find(&into->table, &key) : run->ours[i];
        moved |= merge_record(into, ours, run->theirs[i], doubt);
    }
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
    pairing run;
    for (start_pairing(&run, &other->table); lk__pair_next_run(&run, &other->table, &top->table);)
        merge_run(top, &run, doubt);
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
