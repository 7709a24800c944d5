/* The cuckoo filter's loops: over a batch of keys, and over the entries of another filter. */
#include "sketch/cuckoo/kernel.h"

#include "sketch/cuckoo/entries.h"

typedef struct {
    lk_cuckoo *cuckoo;
    cuckoo_table table;
    lk_cuckoo_position *positions; /* one for each lane */
    bool *found;                   /* the answers to a query */
    lk_status *status;             /* of a removal */
} job;

ALWAYS_INLINE void prefetch_buckets(cuckoo_table table, const lk_cuckoo_position *position) {
    const uint8_t *first = bucket_at(table, position->buckets[0]);
    const uint8_t *second = bucket_at(table, position->buckets[1]);
    __builtin_prefetch(first);
    __builtin_prefetch(second);
    /* A wider bucket may lie across two cache lines. */
    if (table.slot_bytes > HEAD_BYTES) {
        __builtin_prefetch(first + BUCKET_SLOTS * table.slot_bytes - 1);
        __builtin_prefetch(second + BUCKET_SLOTS * table.slot_bytes - 1);
    }
}

ALWAYS_INLINE void locate(void *context, size_t lane, uint64_t hash) {
    const job *work = context;
    lk_cuckoo_position position = position_of_hash(work->table, hash);
    work->positions[lane] = position;
    prefetch_buckets(work->table, &position);
}

ALWAYS_INLINE bool add_key(void *context, size_t lane, size_t index) {
    (void)index;
    const job *work = context;
    lk_cuckoo_position position = work->positions[lane];
    return insert(work->cuckoo, work->table, &position, position.fingerprint, true);
}

ALWAYS_INLINE bool remove_key(void *context, size_t lane, size_t index) {
    (void)index;
    const job *work = context;
    const lk_cuckoo_position *position = &work->positions[lane];
    *work->status = take(work->cuckoo, work->table, position, position->fingerprint);
    return *work->status == LK_OK;
}

ALWAYS_INLINE bool find_key(void *context, size_t lane, size_t index) {
    const job *work = context;
    cuckoo_place place;
    work->found[index] = find(work->cuckoo, work->table, &work->positions[lane], &place);
    return true;
}

/* Whether the heads alone settle a query, which then needs no branch on its answer. */
static bool heads_suffice(const lk_cuckoo *cuckoo) {
    return cuckoo->shape.fingerprint_bits <= HEAD_BITS && !cuckoo->stashed;
}

ALWAYS_INLINE bool match_heads(void *context, size_t lane, size_t index) {
    const job *work = context;
    work->found[index] = matching_heads(work->table, &work->positions[lane]);
    return true;
}

ALWAYS_INLINE bool run_one(job work, uint64_t hash, apply_fn *apply) {
    work.table = work.cuckoo->table;
    lk_cuckoo_position position = position_of_hash(work.table, hash);
    work.positions = &position;
    if (work.table.slot_bytes != HEAD_BYTES) return apply(&work, 0, 0);
    work.table = as_narrow(work.table);
    return apply(&work, 0, 0);
}

/* One loop for 16-bit slots, the usual case, and one for the rest. */
ALWAYS_INLINE size_t run_many(job work, lk_keys keys, apply_fn *apply) {
    lk_cuckoo_position positions[PIPELINE_DEPTH];
    work.table = work.cuckoo->table;
    work.positions = positions;
    uint64_t seed = work.cuckoo->seed;
    pipeline_steps steps = {&work, locate, apply};
    if (work.table.slot_bytes != HEAD_BYTES) return run_pipeline(keys, seed, steps);
    work.table = as_narrow(work.table);
    return run_pipeline(keys, seed, steps);
}

static bool add(lk_cuckoo *cuckoo, uint64_t hash) {
    return run_one((job){.cuckoo = cuckoo}, hash, add_key);
}

static bool may_contain(const lk_cuckoo *cuckoo, uint64_t hash) {
    lk_cuckoo_position position = position_of_hash(cuckoo->table, hash);
    if (heads_suffice(cuckoo)) return matching_heads(cuckoo->table, &position);
    cuckoo_place place;
    return find(cuckoo, cuckoo->table, &position, &place);
}

static lk_status remove_one(lk_cuckoo *cuckoo, uint64_t hash) {
    lk_status status;
    run_one((job){.cuckoo = cuckoo, .status = &status}, hash, remove_key);
    return status;
}

static size_t add_many(lk_cuckoo *cuckoo, lk_keys keys) {
    return run_many((job){.cuckoo = cuckoo}, keys, add_key);
}

static void may_contain_many(const lk_cuckoo *cuckoo, lk_keys keys, bool *out) {
    job work = {.cuckoo = (lk_cuckoo *)cuckoo, .found = out};
    if (heads_suffice(cuckoo))
        run_many(work, keys, match_heads);
    else
        run_many(work, keys, find_key);
}

static size_t remove_many(lk_cuckoo *cuckoo, lk_keys keys, lk_status *status) {
    *status = LK_OK;
    return run_many((job){.cuckoo = cuckoo, .status = status}, keys, remove_key);
}

/* Reads on through a filter's entries. Start with `source` set and the rest zero. */
typedef struct {
    const lk_cuckoo *source;
    uint64_t cursor;
    unsigned count;
    listed_entry listed[LISTED_AT_ONCE];
    lk_cuckoo_position positions[LISTED_AT_ONCE];
} entry_walk;

/* Takes the next entries, and prefetches their buckets in `target`. False at the end. */
static bool walk_on(entry_walk *walk, cuckoo_table target) {
    unsigned count = walk->count = list_entries(walk->source, &walk->cursor, walk->listed);
    for (unsigned i = 0; i < count; i++) {
        lk_cuckoo_position position = position_of_entry(target, walk->listed[i].entry);
        prefetch_buckets(target, &position);
        walk->positions[i] = position;
    }
    return count > 0;
}

static uint64_t insert_all(lk_cuckoo *into, const lk_cuckoo *from) {
    cuckoo_table table = into->table;
    uint64_t refused = 0;
    /* After one refusal the merge is lost, and the count is not worth a long search per entry. */
    for (entry_walk walk = {.source = from}; walk_on(&walk, table);)
        for (unsigned i = 0; i < walk.count; i++)
            refused +=
                !insert(into, table, &walk.positions[i], walk.listed[i].entry.slot, refused == 0);
    return refused;
}

static lk_status take_all(lk_cuckoo *from, const lk_cuckoo *part) {
    cuckoo_table table = from->table;
    lk_status status = LK_OK;
    for (entry_walk walk = {.source = part}; !status && walk_on(&walk, table);)
        for (unsigned i = 0; !status && i < walk.count; i++)
            status = take(from, table, &walk.positions[i], walk.listed[i].entry.slot);
    return status;
}

/* Searched from the lower bucket, two entries for the same keys cannot both be found. */
ALWAYS_INLINE bool is_found(const lk_cuckoo *cuckoo, const lk_cuckoo_position *position,
                            cuckoo_place place) {
    unsigned matches = matching_heads(cuckoo->table, position);
    if (place.bucket != IN_STASH && !(matches & (matches - 1))) return true;
    cuckoo_entry entry = {lower_bucket(position), position->fingerprint};
    lk_cuckoo_position from_lower = position_of_entry(cuckoo->table, entry);
    cuckoo_place found;
    return find(cuckoo, cuckoo->table, &from_lower, &found) && found.bucket == place.bucket &&
           found.index == place.index;
}

static bool finds_every_entry(const lk_cuckoo *cuckoo) {
    for (entry_walk walk = {.source = cuckoo}; walk_on(&walk, cuckoo->table);)
        for (unsigned i = 0; i < walk.count; i++)
            if (!is_found(cuckoo, &walk.positions[i], walk.listed[i].place)) return false;
    return true;
}

const cuckoo_kernel THIS_KERNEL(cuckoo) = {add,        may_contain,      remove_one,
                                           add_many,   may_contain_many, remove_many,
                                           insert_all, take_all,         finds_every_entry};
