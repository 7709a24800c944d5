#include "engine/bucket_pool.h"

#include "base/figure.h"
#include "engine/scan/scan.h"

#include <lakar/hash.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_STRIPES = 32,
    /* After this many records of one bucket, a second copy costs less than queueing for it. */
    LONG_STREAK = 1 << 10,
    /* As in a summary: exact up to at least 100,000 keys of 100 bytes. */
    WIDE_KEYS = 1 << 17,
    KEY_BYTES = 80,
    /* Enough to prove the leaders of a skewed log, in a table that stays in cache. */
    NARROW_KEYS = 1 << 11,
    FEWEST_KEYS = 1 << 10,
    MOST_KEYS = 1 << 24,
    HEADROOM = 32, /* keys tracked for each one asked for */
};

typedef struct {
    _Alignas(64) pthread_mutex_t lock;
    lk_timeline *timeline;
} stripe;

typedef struct {
    _Alignas(64) lk_timeline *own;
    int64_t start; /* of the bucket that the thread is in */
    size_t streak;
} lane;

struct bucket_pool {
    budget *budget;
    bucket_layout layout;
    lk_options options;
    unsigned threads, stripe_count;
    bool may_shrink;
    atomic_size_t top_keys; /* tracked by each bucket; 0 for the config's own shape */

    lk_exact *watched;
    uint64_t other_key; /* its bytes stand for every key that is not watched */

    pthread_mutex_t relieving;
    atomic_size_t relieve_from; /* bytes in use */
    stripe stripes[MOST_STRIPES];
    lane lanes[];
};

static size_t limit_of(const budget *account) {
    return account->is_explicit ? account->cap : TIMELINE_MEMORY;
}

bool memory_is_short(const budget *account) {
    return account->used > limit_of(account) / 4 * 3;
}

bool check_buckets(const budget *account, lk_status status, const lk_error *error, unsigned parts,
                   failure *why) {
    if (status != LK_ENOMEM || !account->refused)
        return budget_check(account, status, error, parts, why);
    return failed(
        why,
        "the time buckets reached the memory limit of %s; use a longer --every, a shorter "
        "range with --last, --since or --until, or raise --memory",
        byte_size(account->cap).text);
}

static bool check(const bucket_pool *buckets, lk_status status, const lk_error *error,
                  failure *why) {
    return check_buckets(buckets->budget, status, error, buckets->layout.config.parts, why);
}

static lk_top_shape shape_for(const bucket_pool *buckets, size_t keys) {
    lk_top_shape own = buckets->layout.config.top;
    return keys ? (lk_top_shape){own.keep, keys, keys * KEY_BYTES} : own;
}

static lk_status new_timeline(const bucket_pool *buckets, lk_timeline **out, lk_error *error) {
    lk_config config = buckets->layout.config;
    config.top = shape_for(buckets, buckets->top_keys);
    return lk_timeline_new(out, buckets->layout.period, &config, &buckets->options, error);
}

/* Every thread may have a full bucket of its own, and the stripes need room beside those. */
static size_t keys_to_track(const bucket_pool *buckets, const job *work) {
    size_t room = limit_of(buckets->budget) / (3 * buckets->threads + 3);
    size_t keys = buckets->layout.wide_top ? WIDE_KEYS : NARROW_KEYS;
    size_t asked =
        work->rows > work->sizes.config.top.keep ? work->rows : work->sizes.config.top.keep;
    while (keys / HEADROOM < asked && keys < MOST_KEYS) keys *= 2;
    while (keys > FEWEST_KEYS && lk_top_memory_for(shape_for(buckets, keys)) > room) keys /= 2;
    return keys;
}

static lk_status watch_keys(bucket_pool *buckets, lk_keys keys) {
    buckets->layout.config = (lk_config){.parts = LK_EXACT};
    lk_status status = lk_exact_new(&buckets->watched, 0, &buckets->options);
    if (!status) status = lk_exact_add_many(buckets->watched, keys, NULL, NULL);
    while (!status && lk_exact_count(buckets->watched, &buckets->other_key, sizeof(uint64_t)))
        buckets->other_key++;
    return status;
}

bool bucket_pool_new(bucket_pool **out, const job *work, const bucket_layout *layout,
                     failure *why) {
    size_t affordable = limit_of(work->budget) / 8 / SCAN_MEMORY_PER_THREAD;
    unsigned threads = work->threads < affordable ? work->threads
                       : affordable               ? (unsigned)affordable
                                                  : 1;
    size_t size = sizeof(bucket_pool) + threads * sizeof(lane);
    bucket_pool *buckets = aligned_alloc(_Alignof(bucket_pool), size);
    if (!buckets) return failed(why, "out of memory");
    memset(buckets, 0, size);
    buckets->budget = work->budget;
    buckets->layout = *layout;
    buckets->options = (lk_options){.seed = layout->seed, .allocator = &work->budget->allocator};
    buckets->threads = threads;
    buckets->stripe_count = 1;
    while (buckets->stripe_count < 4 * (threads - 1) && buckets->stripe_count < MOST_STRIPES)
        buckets->stripe_count *= 2;
    pthread_mutex_init(&buckets->relieving, NULL);
    for (unsigned i = 0; i < MOST_STRIPES; i++) pthread_mutex_init(&buckets->stripes[i].lock, NULL);

    lk_error error = {0};
    lk_status status = layout->watch ? watch_keys(buckets, *layout->watch) : LK_OK;
    buckets->may_shrink = !work->records_shards && (buckets->layout.config.parts & LK_TOP);
    if (buckets->may_shrink) buckets->top_keys = keys_to_track(buckets, work);
    if (!status) status = new_timeline(buckets, &buckets->stripes[0].timeline, &error);
    *out = buckets;
    return check(buckets, status, &error, why);
}

void bucket_pool_free(bucket_pool *buckets) {
    if (!buckets) return;
    for (unsigned i = 0; i < buckets->threads; i++) lk_timeline_free(buckets->lanes[i].own);
    for (unsigned i = 0; i < MOST_STRIPES; i++) {
        lk_timeline_free(buckets->stripes[i].timeline);
        pthread_mutex_destroy(&buckets->stripes[i].lock);
    }
    pthread_mutex_destroy(&buckets->relieving);
    lk_exact_free(buckets->watched);
    free(buckets);
}

unsigned bucket_pool_threads(const bucket_pool *buckets) {
    return buckets->threads;
}

/* A failure here only leaves a stripe as large as it was. */
static void shrink_stripes(bucket_pool *buckets, bool compact) {
    for (stripe *each = buckets->stripes; each < buckets->stripes + buckets->stripe_count; each++) {
        pthread_mutex_lock(&each->lock);
        if (each->timeline && compact) lk_timeline_compact(each->timeline);
        if (each->timeline && !compact)
            lk_timeline_reshape_top(each->timeline, shape_for(buckets, buckets->top_keys));
        pthread_mutex_unlock(&each->lock);
    }
}

static bool needs_relief(const bucket_pool *buckets) {
    return memory_is_short(buckets->budget) && buckets->budget->used >= buckets->relieve_from;
}

/* First narrows the tables of top keys, as far as those were a luxury; then packs the buckets. If
 * that frees little, the next attempt waits until half of what is left has gone. */
static void relieve(bucket_pool *buckets) {
    const budget *account = buckets->budget;
    size_t limit = limit_of(account), ample = limit / 2;
    pthread_mutex_lock(&buckets->relieving);
    if (needs_relief(buckets)) {
        while (buckets->may_shrink && buckets->top_keys > FEWEST_KEYS && account->used > ample) {
            buckets->top_keys = buckets->top_keys / 2;
            shrink_stripes(buckets, false);
        }
        if (account->used > ample) shrink_stripes(buckets, true);
        size_t used = account->used, left = used < limit ? limit - used : used;
        buckets->relieve_from = used + (left / 2 > limit / 64 ? left / 2 : limit / 64);
    }
    pthread_mutex_unlock(&buckets->relieving);
}

static unsigned stripe_at(const bucket_pool *buckets, int64_t start) {
    return (unsigned)(start / buckets->layout.period) & (buckets->stripe_count - 1);
}

static bool add_to(const bucket_pool *buckets, lk_timeline **timeline, hashed_records records,
                   failure *why) {
    lk_status status = *timeline ? LK_OK : new_timeline(buckets, timeline, NULL);
    if (!status)
        status =
            lk_timeline_add_many(*timeline, records.times, records.keys, records.weights, NULL);
    return check(buckets, status, NULL, why);
}

static bool add_to_stripe(bucket_pool *buckets, unsigned index, hashed_records records,
                          failure *why) {
    stripe *target = &buckets->stripes[index];
    pthread_mutex_lock(&target->lock);
    bool ok = add_to(buckets, &target->timeline, records, why);
    pthread_mutex_unlock(&target->lock);
    return ok;
}

static bool absorb(const bucket_pool *buckets, lk_timeline **into, lk_timeline **from,
                   failure *why) {
    lk_error error = {0};
    lk_status status = *into && *from ? lk_timeline_absorb(*into, *from, 0, &error) : LK_OK;
    if (!*into) *into = *from;
    *from = NULL;
    return check(buckets, status, &error, why);
}

static bool hand_over(bucket_pool *buckets, lane *mine, failure *why) {
    mine->streak = 0;
    if (!mine->own) return true;
    stripe *target = &buckets->stripes[stripe_at(buckets, mine->start)];
    pthread_mutex_lock(&target->lock);
    bool ok = absorb(buckets, &target->timeline, &mine->own, why);
    pthread_mutex_unlock(&target->lock);
    return ok;
}

static bool add_within_bucket(bucket_pool *buckets, lane *mine, int64_t start,
                              hashed_records records, failure *why) {
    if (start != mine->start && !hand_over(buckets, mine, why)) return false;
    mine->start = start;
    mine->streak += records.keys.count;
    /* A copy of a filter or an exact table could be as large as the original. */
    bool copies_are_small = !(buckets->layout.config.parts & ~(unsigned)LK_DEFAULT_PARTS);
    if (mine->streak > LONG_STREAK && (copies_are_small || buckets->watched))
        return add_to(buckets, &mine->own, records, why);
    return add_to_stripe(buckets, stripe_at(buckets, start), records, why);
}

static bool deal_out(bucket_pool *buckets, unsigned worker, hashed_records records, failure *why) {
    uint16_t positions[MOST_STRIPES][RECORD_BATCH_MAX], counts[MOST_STRIPES] = {0};
    lk_span bucket = {0, 0};
    unsigned index = 0;
    for (size_t i = 0; i < records.keys.count; i++) {
        if (records.times[i] < bucket.since || records.times[i] >= bucket.until) {
            bucket = lk_span_at(records.times[i], buckets->layout.period);
            index = stripe_at(buckets, bucket.since);
        }
        positions[index][counts[index]++] = (uint16_t)i;
    }
    for (unsigned i = 0; i < buckets->stripe_count; i++) {
        record_room room;
        index = (i + worker * buckets->stripe_count / buckets->threads) % buckets->stripe_count;
        if (counts[index] &&
            !add_to_stripe(buckets, index,
                           pick_records(records, positions[index], counts[index], &room), why))
            return false;
    }
    return true;
}

static lk_keys with_others_as_one(const bucket_pool *buckets, lk_keys keys, record_room *room) {
    bool watched[RECORD_BATCH_MAX];
    lk_exact_contains_many(buckets->watched, keys, watched);
    lk_key other = {&buckets->other_key, sizeof buckets->other_key};
    uint64_t other_hash = lk_hash(other.data, other.size, buckets->options.seed);
    for (size_t i = 0; i < keys.count; i++) {
        room->keys[i] = watched[i] ? ((const lk_key *)keys.items)[i] : other;
        room->hashes[i] = watched[i] ? keys.hashes[i] : other_hash;
    }
    return (lk_keys){LK_KEYS_BYTES, room->keys, keys.count, room->hashes};
}

bool bucket_pool_add(bucket_pool *buckets, unsigned worker, hashed_records records, failure *why) {
    if (needs_relief(buckets)) relieve(buckets);
    record_room room;
    if (buckets->watched) records.keys = with_others_as_one(buckets, records.keys, &room);
    if (buckets->threads == 1) return add_to_stripe(buckets, 0, records, why);
    lk_span first = lk_span_at(records.times[0], buckets->layout.period);
    if (!all_within(records, first)) return deal_out(buckets, worker, records, why);
    return add_within_bucket(buckets, &buckets->lanes[worker], first.since, records, why);
}

bool bucket_pool_expire(bucket_pool *buckets, int64_t time, failure *why) {
    for (lane *each = buckets->lanes; each < buckets->lanes + buckets->threads; each++)
        if (each->start < time && !hand_over(buckets, each, why)) return false;
    for (unsigned i = 0; i < buckets->stripe_count; i++)
        if (buckets->stripes[i].timeline) lk_timeline_expire(buckets->stripes[i].timeline, time);
    return true;
}

bool bucket_pool_take(bucket_pool *buckets, lk_timeline **out, failure *why) {
    bool ok = true;
    for (unsigned i = 0; ok && i < buckets->threads; i++)
        ok = hand_over(buckets, &buckets->lanes[i], why);
    for (unsigned i = 0; ok && i < buckets->stripe_count; i++)
        ok = absorb(buckets, out, &buckets->stripes[i].timeline, why);
    ok = ok && (*out || check(buckets, new_timeline(buckets, out, NULL), NULL, why));
    if (ok && !memory_is_short(buckets->budget)) lk_timeline_settle(*out);
    return ok;
}
