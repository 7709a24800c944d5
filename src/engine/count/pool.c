#include "engine/count/pool.h"

#include "engine/range.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_STRIPES = 32,
    /* After this many records of one bucket, a second copy costs less than queueing for it. */
    LONG_STREAK = 1 << 10,
};

typedef struct {
    _Alignas(64) pthread_mutex_t lock;
    lk_measure *measure;
} stripe;

typedef struct {
    _Alignas(64) lk_measure *own;
    int64_t start; /* of the bucket that the thread is in */
    size_t streak;
    bool guards_exactness;
} lane;

struct pool {
    budget *budget;
    measure_plan plan;
    lk_options options;
    unsigned threads, stripe_count;

    pthread_mutex_t shaping; /* guards the plan's shapes, which relief makes smaller */
    pthread_mutex_t relieving;
    atomic_size_t relieve_from; /* bytes in use */
    stripe stripes[MOST_STRIPES];
    lane lanes[];
};

static bool check(const pool *self, lk_status status, const lk_error *error, failure *why) {
    return !status ||
           budget_check(self->budget, status, error, self->plan.only ? 0 : self->plan.config.parts,
                        self->plan.period, why);
}

static bool new_measure(pool *self, const lk_top_shape *shape, lk_measure **out, failure *why) {
    lk_config config = self->plan.config;
    pthread_mutex_lock(&self->shaping);
    config.top = *shape;
    pthread_mutex_unlock(&self->shaping);
    lk_error error;
    const lk_measure_spec spec = {NULL, self->plan.period, &config};
    return check(self,
                 self->plan.only ? lk__watch_measure(self->plan.only, &config, out, &error)
                                 : lk_measure_new(out, &spec, &self->options, &error),
                 &error, why);
}

bool pool_new(pool **out, const measure_plan *plan, unsigned threads, uint64_t seed,
              budget *account, failure *why) {
    size_t size = sizeof(pool) + threads * sizeof(lane);
    pool *self = *out = aligned_alloc(_Alignof(pool), size);
    if (!self) return failed(why, "out of memory");
    memset(self, 0, size);
    self->budget = account;
    self->plan = *plan;
    self->options = (lk_options){.seed = seed, .allocator = &account->allocator};
    self->threads = threads;
    self->stripe_count = 1;
    while (plan->period && self->stripe_count < 4 * (threads - 1) &&
           self->stripe_count < MOST_STRIPES)
        self->stripe_count *= 2;
    pthread_mutex_init(&self->shaping, NULL);
    pthread_mutex_init(&self->relieving, NULL);
    for (unsigned i = 0; i < self->stripe_count; i++)
        pthread_mutex_init(&self->stripes[i].lock, NULL);
    /* If the sizes are not valid, the constructor says why before any input is read. */
    return lk_summary_memory_for(&plan->config) ||
           new_measure(self, &plan->config.top, &self->stripes[0].measure, why);
}

void pool_free(pool *self) {
    if (!self) return;
    for (unsigned i = 0; i < self->threads; i++) lk_measure_free(self->lanes[i].own);
    for (unsigned i = 0; i < self->stripe_count; i++) {
        lk_measure_free(self->stripes[i].measure);
        pthread_mutex_destroy(&self->stripes[i].lock);
    }
    pthread_mutex_destroy(&self->shaping);
    pthread_mutex_destroy(&self->relieving);
    free(self);
}

/* Reshapes each stripe or, with NULL, packs it. A failure only leaves one as large as it was. */
static void shrink_stripes(pool *self, const lk_top_shape *shape) {
    for (stripe *each = self->stripes; each < self->stripes + self->stripe_count; each++) {
        pthread_mutex_lock(&each->lock);
        if (each->measure && shape) lk_measure_reshape_top(each->measure, *shape);
        if (each->measure && !shape) lk_measure_compact(each->measure);
        pthread_mutex_unlock(&each->lock);
    }
}

static bool needs_relief(const pool *self) {
    return self->plan.period && budget_is_short(self->budget) &&
           self->budget->used >= self->relieve_from;
}

/* First narrows the tables of top keys, as far as those were a luxury; then packs the buckets. If
 * that frees little, the next attempt waits until half of what is left has gone. */
static void relieve(pool *self) {
    const budget *account = self->budget;
    size_t limit = account->room, ample = limit / 2;
    pthread_mutex_lock(&self->relieving);
    if (needs_relief(self)) {
        lk_top_shape shape = self->plan.shared;
        while (self->plan.may_shrink && account->used > ample && shrink_bucket_shape(&shape)) {
            pthread_mutex_lock(&self->shaping);
            self->plan.shared = self->plan.narrow = shape;
            pthread_mutex_unlock(&self->shaping);
            shrink_stripes(self, &shape);
        }
        if (account->used > ample) shrink_stripes(self, NULL);
        size_t used = account->used, left = used < limit ? limit - used : used;
        self->relieve_from = used + (left / 2 > limit / 64 ? left / 2 : limit / 64);
    }
    pthread_mutex_unlock(&self->relieving);
}

static stripe *stripe_at(pool *self, int64_t start) {
    if (!self->plan.period) return self->stripes;
    return &self->stripes[(uint64_t)(start / self->plan.period) & (self->stripe_count - 1)];
}

static bool add_to_stripe(pool *self, stripe *target, lk_records records, failure *why) {
    pthread_mutex_lock(&target->lock);
    bool ok = (target->measure || new_measure(self, &self->plan.shared, &target->measure, why)) &&
              check(self, lk_measure_add(target->measure, records, NULL), NULL, why);
    pthread_mutex_unlock(&target->lock);
    return ok;
}

static bool absorb(const pool *self, lk_measure **into, lk_measure **from, failure *why) {
    lk_error error;
    lk_status status = *into && *from ? lk_measure_absorb(*into, *from, 0, &error) : LK_OK;
    if (!*into) *into = *from;
    *from = NULL;
    return check(self, status, &error, why);
}

static bool hand_over(pool *self, lane *mine, failure *why) {
    if (!mine->own) return true;
    stripe *target = stripe_at(self, mine->start);
    pthread_mutex_lock(&target->lock);
    bool widens = !target->measure && self->plan.wide.capacity;
    bool ok = absorb(self, &target->measure, &mine->own, why) &&
              (!widens ||
               check(self, lk_measure_reshape_top(target->measure, self->plan.shared), NULL, why));
    pthread_mutex_unlock(&target->lock);
    return ok;
}

static bool stays_exact(const lk_measure *measure, size_t keys, size_t bytes) {
    return !measure || lk_summary_top_stays_exact(lk_measure_summary(measure), keys, bytes);
}

static bool begin_own(pool *self, lane *mine, failure *why) {
    if (self->plan.wide.capacity) {
        pthread_mutex_lock(&self->stripes->lock);
        mine->guards_exactness = stays_exact(self->stripes->measure, 1, 1);
        pthread_mutex_unlock(&self->stripes->lock);
    }
    return new_measure(self, mine->guards_exactness ? &self->plan.wide : &self->plan.narrow,
                       &mine->own, why);
}

static bool would_lose_exactness(const lane *mine, lk_keys keys) {
    if (!mine->guards_exactness) return false;
    size_t bytes = 0;
    for (size_t i = 0; i < keys.count; i++) bytes += ((const lk_key *)keys.items)[i].size;
    return !stays_exact(mine->own, keys.count, bytes);
}

static bool add_within_bucket(pool *self, lane *mine, int64_t start, lk_records records,
                              failure *why) {
    if (start != mine->start) {
        if (!hand_over(self, mine, why)) return false;
        mine->start = start;
        mine->streak = 0;
    }
    mine->streak += records.keys.count;
    bool is_long = !self->plan.period || (mine->streak > LONG_STREAK && self->threads > 1);
    if (!is_long || !self->plan.has_copies)
        return add_to_stripe(self, stripe_at(self, start), records, why);
    if (!mine->own && !begin_own(self, mine, why)) return false;
    if (would_lose_exactness(mine, records.keys))
        return hand_over(self, mine, why) && add_to_stripe(self, self->stripes, records, why);
    return check(self, lk_measure_add(mine->own, records, NULL), NULL, why);
}

static bool deal_out(pool *self, unsigned worker, lk_records records, failure *why) {
    uint16_t positions[MOST_STRIPES][ROOM_RECORDS], counts[MOST_STRIPES] = {0};
    lk_span bucket = {0, 0};
    size_t index = 0;
    for (size_t i = 0; i < records.keys.count; i++) {
        if (records.times[i] < bucket.since || records.times[i] >= bucket.until) {
            bucket = lk_span_at(records.times[i], self->plan.period);
            index = (size_t)(stripe_at(self, bucket.since) - self->stripes);
        }
        positions[index][counts[index]++] = (uint16_t)i;
    }
    for (unsigned i = 0; i < self->stripe_count; i++) {
        record_room room;
        index = (i + worker * self->stripe_count / self->threads) % self->stripe_count;
        if (counts[index] &&
            !add_to_stripe(self, &self->stripes[index],
                           lk__pick_records(records, positions[index], counts[index], &room), why))
            return false;
    }
    return true;
}

bool pool_add(pool *self, unsigned worker, lk_records records, failure *why) {
    if (needs_relief(self)) relieve(self);
    lk_span first =
        self->stripe_count > 1 ? lk_span_at(records.times[0], self->plan.period) : lk_all_time();
    if (self->stripe_count > 1 && !all_within(records, first))
        return deal_out(self, worker, records, why);
    return add_within_bucket(self, &self->lanes[worker], first.since, records, why);
}

bool pool_expire(pool *self, int64_t time, failure *why) {
    for (lane *each = self->lanes; each < self->lanes + self->threads; each++)
        if (each->start < time && !hand_over(self, each, why)) return false;
    for (stripe *each = self->stripes; each < self->stripes + self->stripe_count; each++)
        if (each->measure) lk_measure_trim(each->measure, (lk_span){time, INT64_MAX});
    return true;
}

bool pool_take(pool *self, lk_measure **out, failure *why) {
    bool ok = true;
    for (unsigned i = 0; ok && i < self->threads; i++) ok = hand_over(self, &self->lanes[i], why);
    for (unsigned i = 0; ok && i < self->stripe_count; i++)
        ok = absorb(self, out, &self->stripes[i].measure, why);
    ok = ok && (*out || new_measure(self, &self->plan.shared, out, why));
    if (ok && !budget_is_short(self->budget)) lk_measure_settle(*out);
    return ok;
}
