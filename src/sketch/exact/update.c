/* Adding to an exact table and taking back out. No count exceeds the total, so only that is checked
 * for overflow. */
#include "core/status.h"
#include "sketch/exact/state.h"

static bool total_takes(uint64_t total, uint64_t weight) {
    return weight <= UINT64_MAX - total;
}

/* What can still be allocated. A growing block is held beside the old one. */
static size_t spare_memory(const lk_exact *exact) {
    size_t limit = exact->memory_limit ? exact->memory_limit : SIZE_MAX;
    return limit - min_u64(limit, lk_exact_memory(exact));
}

static lk_status reserve_arena(lk_exact *exact, uint64_t needed) {
    key_table *table = &exact->table;
    if (needed <= table->arena_size) return LK_OK;
    size_t most = min_u64(spare_memory(exact), ARENA_MAX);
    if (needed > most) return LK_EFULL;
    size_t size = max_u64(needed, 2 * table->arena_size), quarter = exact->memory_limit / 4;
    /* Doubling on would strand up to half of the limit. One last, long step strands only the
     * quarter that the index may need. */
    if (quarter && size > quarter) size = max_u64(needed, 3 * quarter);
    size = min_u64(size, most);
    return lk__key_table_grow(table, (table_size){.arena = size});
}

static lk_status reserve_index(lk_exact *exact, uint64_t needed) {
    key_table *table = &exact->table;
    if (needed <= table->buckets) return LK_OK;
    size_t most = spare_memory(exact) / BUCKET_SIZE;
    if (needed > most) return LK_EFULL;
    size_t buckets = max_u64(needed, 2 * table->buckets);
    if (buckets > most / 2) buckets = most; /* there would be no room for another step */
    return lk__key_table_grow(table, (table_size){.buckets = buckets});
}

/* Room for `keys` more records that span `bytes` in all. */
static lk_status reserve(lk_exact *exact, uint64_t keys, uint64_t bytes) {
    if (!keys) return LK_OK;
    lk_status status = reserve_index(exact, buckets_for(exact->table.keys + keys));
    return status ? status : reserve_arena(exact, add_saturating(exact->table.end, bytes));
}

static bool repeats_earlier_key(lk_keys keys, size_t index) {
    char text[INT_TEXT_MAX], other_text[INT_TEXT_MAX];
    for (size_t i = 0; i < index; i++) {
        if (keys.hashes[i] != keys.hashes[index]) continue;
        lk_key key = key_at(keys, index, text), other = key_at(keys, i, other_text);
        if (key.size == other.size && (!key.size || !memcmp(key.data, other.data, key.size)))
            return true;
    }
    return false;
}

/* Reserves for the new keys alone, one by one, and stops `*fits` at the first that is refused. */
static lk_status reserve_precisely(lk_exact *exact, lk_keys keys, size_t *fits) {
    lookup found;
    key_table_find_many(&exact->table, &keys, &found);
    uint64_t fresh = 0, bytes = 0;
    for (size_t i = 0; i < keys.count; i++) {
        if (found.refs[i] || repeats_earlier_key(keys, i)) continue;
        char text[INT_TEXT_MAX];
        size_t size = key_at(keys, i, text).size;
        bytes += record_span(size);
        lk_status status = size > KEY_SIZE_MAX ? LK_EFULL : reserve(exact, ++fresh, bytes);
        if (status) {
            *fits = i;
            return status;
        }
    }
    return LK_OK;
}

static size_t keys_within_total(uint64_t total, const hashed_batch *batch) {
    if (!batch->weights) return min_u64(batch->keys.count, UINT64_MAX - total);
    size_t count = 0;
    while (count < batch->keys.count && total_takes(total, batch->weights[count]))
        total += batch->weights[count++];
    return count;
}

lk_status lk__exact_prepare_add(void *state, const hashed_batch *batch, size_t *fits) {
    enum { GUESS_MAX = 64 << 10 };
    lk_exact *exact = state;
    lk_keys keys = keys_slice(batch->keys, 0, keys_within_total(exact->total, batch));
    *fits = keys.count;
    if (!exact->frozen) {
        /* Supposing that every key is new saves looking them up twice. */
        uint64_t guess = arena_for(keys.count, batch_text(keys));
        size_t left = exact->table.arena_size - min_u64(exact->table.arena_size, exact->table.end);
        if (guess > min_u64(max_u64(left, GUESS_MAX), KEY_SIZE_MAX) ||
            reserve(exact, keys.count, guess)) {
            lk_status status = reserve_precisely(exact, keys, fits);
            if (status) return status;
        }
    }
    return keys.count < batch->keys.count ? LK_EOVERFLOW : LK_OK;
}

static void add_weight(record *entry, uint64_t weight) {
    entry->count += weight;
    if (!weight) entry->weightless = add_saturating(entry->weightless, 1);
}

static record *find_or_insert(key_table *table, const hashed_key *key) {
    record *entry = key_table_find(table, key);
    return entry ? entry : lk__key_table_insert(table, key);
}

static void add_misses(key_table *table, const hashed_batch *batch, const positions *misses) {
    for (size_t n = 0; n < misses->count; n++)
        prefetch_bucket(table, batch->keys.hashes[misses->at[n]]);
    for (size_t n = 0; n < misses->count; n++) {
        char text[INT_TEXT_MAX];
        hashed_key key = hashed_key_at(batch->keys, misses->at[n], text);
        add_weight(find_or_insert(table, &key), weight_at(batch, misses->at[n]));
    }
}

size_t lk__exact_add(void *state, const hashed_batch *batch) {
    lk_exact *exact = state;
    key_table *table = &exact->table;
    size_t count = batch->keys.count;
    lookup found;
    key_table_find_many(table, &batch->keys, &found);
    for (size_t n = 0; n < found.hits.count; n++) {
        size_t i = found.hits.at[n];
        add_weight(record_at(table, found.refs[i]), weight_at(batch, i));
    }
    if (!exact->frozen) add_misses(table, batch, &found.misses);
    if (!batch->weights) exact->total += count;
    for (size_t i = 0; batch->weights && i < count; i++) exact->total += batch->weights[i];
    return count;
}

lk_status lk_exact_add_many(lk_exact *exact, lk_keys keys, const uint64_t *weights, size_t *added) {
    uint64_t hashes[BATCH_MAX];
    lk_status status = LK_OK;
    size_t done = 0;
    while (done < keys.count && !status) {
        hashed_batch batch = batch_at(keys, weights, done, exact->seed, hashes);
        size_t fits = 0;
        status = lk__exact_prepare_add(exact, &batch, &fits);
        batch.keys.count = fits;
        done += lk__exact_add(exact, &batch);
    }
    if (added) *added = done;
    return status;
}

static lk_status add_alone(lk_exact *exact, const lk_keys *one, uint64_t weight) {
    record *entry = key_table_find_at(&exact->table, one, 0);
    if (!entry || !total_takes(exact->total, weight))
        return lk_exact_add_many(exact, *one, &weight, NULL);
    add_weight(entry, weight);
    exact->total += weight;
    return LK_OK;
}

lk_status lk_exact_add(lk_exact *exact, const void *key, size_t size, uint64_t weight) {
    uint64_t hash = lk_hash(key, size, exact->seed);
    return add_alone(exact, &(lk_keys){LK_KEYS_BYTES, &(lk_key){key, size}, 1, &hash}, weight);
}

lk_status lk_exact_add_int(lk_exact *exact, uint64_t key, uint64_t weight) {
    uint64_t hash = lk_hash_int(key, exact->seed);
    return add_alone(exact, &(lk_keys){LK_KEYS_UINT64, &key, 1, &hash}, weight);
}

typedef struct {
    lk_exact *exact;
    size_t keys; /* of the kind that a visitor looks for */
    uint64_t bytes;
} tally;

typedef void pair_visitor(tally *found, record *ours, const record *theirs);

/* Visits each record of `other` with its counterpart in `exact`, or NULL. */
static inline tally visit_pairs(lk_exact *exact, const lk_exact *other, pair_visitor *visit) {
    tally found = {.exact = exact};
    pairing run;
    for (start_pairing(&run, &other->table); lk__pair_next_run(&run, &other->table, &exact->table);)
        for (size_t i = 0; i < run.count; i++) visit(&found, run.ours[i], run.theirs[i]);
    return found;
}

static void count_fresh(tally *found, record *ours, const record *theirs) {
    found->keys += !ours;
    found->bytes += ours ? 0 : record_span(theirs->size);
}

static void add_record(tally *found, record *ours, const record *theirs) {
    if (!ours && found->exact->frozen) return;
    hashed_key key = hashed_key_of(theirs);
    if (!ours) ours = lk__key_table_insert(&found->exact->table, &key);
    ours->count += theirs->count;
    ours->weightless = add_saturating(ours->weightless, theirs->weightless);
}

static void count_short(tally *found, record *ours, const record *theirs) {
    found->keys += !ours || ours->count < theirs->count || ours->weightless < theirs->weightless;
}

/* Counts the keys that it empties. */
static void subtract_record(tally *found, record *ours, const record *theirs) {
    ours->count -= theirs->count;
    ours->weightless -= theirs->weightless;
    found->keys += !was_added(ours);
}

lk_status lk__exact_prepare_merge(void *into, const void *from, void **staged, lk_error *why) {
    (void)staged;
    lk_exact *exact = into;
    const lk_exact *other = from;
    lk_status status = lk__check_seeds(exact->seed, other->seed, why);
    if (status) return status;
    if (!total_takes(exact->total, other->total)) return explained(why, LK_EOVERFLOW);
    tally missing = visit_pairs(exact, other, count_fresh);
    size_t fresh = missing.keys;
    if (other->frozen && (!exact->frozen || fresh || exact->table.keys != other->table.keys))
        return refuse(why, LK_EPARTS, "they do not watch the same keys");
    status = exact->frozen ? LK_OK : reserve(exact, fresh, missing.bytes);
    if (status != LK_EFULL) return explained(why, status);
    lk__explain(why, "the exact table has no room for %zu more keys within its memory limit",
                fresh);
    if (why) why->detail = fresh;
    return status;
}

void lk__exact_merge(void *into, const void *from) {
    lk_exact *exact = into;
    const lk_exact *other = from;
    visit_pairs(exact, other, add_record);
    exact->total += other->total;
}

lk_status lk_exact_merge(lk_exact *into, const lk_exact *from, lk_error *why) {
    lk_status status = lk__exact_prepare_merge(into, from, NULL, why);
    if (!status) lk__exact_merge(into, from);
    return status;
}

lk_status lk__exact_prepare_subtract(void *from, const void *part, void **staged, lk_error *why) {
    (void)staged;
    lk_exact *exact = from;
    const lk_exact *other = part;
    lk_status status = lk__check_seeds(exact->seed, other->seed, why);
    if (status) return status;
    if (exact->frozen || other->frozen)
        return refuse(why, LK_EUNKNOWN, "a table that watches keys does not know the others");
    size_t absent = visit_pairs(exact, other, count_short).keys;
    if (!absent) return LK_OK;
    return refuse(why, LK_EABSENT, "the count of %zu key%s would go below zero", absent,
                  absent == 1 ? "" : "s");
}

static bool is_present(void *context, const record *entry) {
    (void)context;
    return was_added(entry);
}

void lk__exact_subtract(void *from, const void *part) {
    lk_exact *exact = from;
    const lk_exact *other = part;
    size_t emptied = visit_pairs(exact, other, subtract_record).keys;
    exact->total -= other->total;
    if (emptied) lk__key_table_sift(&exact->table, is_present, NULL);
}

lk_status lk_exact_subtract(lk_exact *from, const lk_exact *part, lk_error *why) {
    lk_status status = lk__exact_prepare_subtract(from, part, NULL, why);
    if (!status) lk__exact_subtract(from, part);
    return status;
}
