/* Counts that fade with age: each bucket's bounds times its weight, 2^-(age / half-life), summed.
 *
 * The heaviest keys take two passes over the buckets. The first sums, in a table of top keys, how
 * far each kept key exceeds its bucket's ceiling; that names the candidates and bounds every other
 * key. The second asks each bucket about the candidates. */
#include "book/timeline/timeline.h"

#include "core/arithmetic.h"
#include "core/memory.h"

#include <math.h>

enum {
    WEIGHT_BITS = 40,               /* an amount takes 84 bits, so the product fits 128 */
    GUARD_BITS = 12,                /* sums carry these below a millionth */
    HALVINGS_MAX = 86 + GUARD_BITS, /* after which any amount has shrunk below the last bit */
    SPARE_CANDIDATES = 64,
    SURVEY_KEYS = 1 << 17
};

/* The weight lies between low and high, times 2^-(WEIGHT_BITS + halvings). */
typedef struct {
    uint64_t low, high;
    unsigned halvings;
} fading;

typedef struct {
    const lk_timeline *timeline;
    size_t first, end;
    int64_t now;
    double half_life;
} decay;

static lk_status begin(decay *out, const lk_timeline *timeline, lk_span span, double half_life,
                       unsigned parts) {
    if (!(half_life > 0)) return LK_ERANGE;
    if (!(timeline->config.parts & parts)) return LK_EMISSING;
    *out = (decay){.timeline = timeline, .now = span.until, .half_life = half_life};
    out->end = lk__timeline_touched(timeline, span, &out->first);
    if (span.until == INT64_MAX) out->now = lk_timeline_bucket_span(timeline, out->end - 1).until;
    return LK_OK;
}

static fading fading_of(const decay *question, lk_span bucket) {
    const uint64_t one = UINT64_C(1) << WEIGHT_BITS;
    if (bucket.until >= question->now) return (fading){one, one, 0};
    double age = (double)((uint64_t)question->now - (uint64_t)bucket.until);
    if (age / question->half_life >= HALVINGS_MAX) return (fading){0, one, HALVINGS_MAX};
    double rest = fmod(age, question->half_life);
    unsigned halvings = (unsigned)lround((age - rest) / question->half_life);
    if (rest == 0) return (fading){one, one, halvings};
    /* exp2() errs by far less than one of these 40 bits. */
    uint64_t near = (uint64_t)ldexp(exp2(-rest / question->half_life), WEIGHT_BITS);
    return (fading){near - 1, near + 2, halvings};
}

/* With guard bits; rounded up or down. */
static fixed faded(fixed value, fading weight, bool upwards) {
    if (fixed_is_infinite(value)) return value;
    bool away = upwards == (value > 0);
    uint128 size = (uint128)(value < 0 ? -value : value) * (away ? weight.high : weight.low);
    unsigned shift = WEIGHT_BITS - GUARD_BITS + weight.halvings;
    fixed result = (fixed)(size >> shift) + (away && size << (128 - shift));
    return value < 0 ? -result : result;
}

static fixed without_guard(fixed value, bool upwards) {
    if (fixed_is_infinite(value)) return value;
    return (value + (upwards ? (1 << GUARD_BITS) - 1 : 0)) >> GUARD_BITS;
}

static void add_bucket(const lk_summary *bucket, fading weight, lk_keys keys, estimate *sums) {
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        size_t count = min_u64(BATCH_MAX, keys.count - start);
        estimate own[BATCH_MAX];
        lk__summary_estimate(bucket, keys_slice(keys, start, count), own);
        for (size_t i = 0; i < count; i++) {
            estimate *sum = &sums[start + i];
            sum->lower = fixed_add(sum->lower, faded(own[i].lower, weight, false));
            sum->upper = fixed_add(sum->upper, faded(own[i].upper, weight, true));
        }
    }
}

/* `*out` has one estimate per key; release it also after a failure. */
static lk_status estimate_keys(const decay *question, lk_keys keys, estimate **out) {
    estimate *sums = allocate(question->timeline->options.allocator, keys.count * sizeof *sums);
    *out = sums;
    if (!sums) return LK_ENOMEM;
    for (size_t i = question->first; i < question->end; i++) {
        lk_bucket bucket;
        lk_status status = lk_timeline_bucket(question->timeline, i, &bucket);
        if (status) return status;
        add_bucket(bucket.summary, fading_of(question, bucket.span), keys, sums);
        lk_bucket_free(&bucket);
    }
    for (size_t i = 0; i < keys.count; i++) {
        sums[i].lower = without_guard(sums[i].lower, false);
        sums[i].upper = without_guard(sums[i].upper, true);
    }
    return LK_OK;
}

lk_status lk_timeline_decayed_count_many(const lk_timeline *timeline, lk_span span,
                                         double half_life, lk_keys keys, lk_answer *out) {
    decay question;
    lk_status status = begin(&question, timeline, span, half_life, timeline->empty->summing);
    if (status || !keys.count) return status;
    estimate *sums = NULL;
    status = estimate_keys(&question, keys, &sums);
    for (size_t i = 0; !status && i < keys.count; i++)
        out[i] = lk__answer_of(&sums[i], LK_MAX_SCALE);
    release(timeline->options.allocator, sums, keys.count * sizeof *sums);
    return status;
}

typedef struct {
    lk_top *excess; /* in millionths */
    fixed ceilings; /* summed, with guard bits */
    bool complete;
    lk_status status;
    fading weight; /* of the bucket at hand */
    fixed ceiling;
} survey;

static void note_key(void *context, lk_key key, fixed upper) {
    survey *state = context;
    fixed excess = fixed_is_infinite(upper) ? upper : fixed_max(0, upper - state->ceiling);
    excess = without_guard(faded(excess, state->weight, true), true);
    uint64_t units = (uint64_t)fixed_max(1, fixed_min(excess, LK_UNBOUNDED));
    if (!state->status) state->status = lk_top_add(state->excess, key.data, key.size, units);
}

static lk_status survey_buckets(const decay *question, survey *state) {
    for (size_t i = question->first; !state->status && i < question->end; i++) {
        lk_bucket bucket;
        lk_status status = lk_timeline_bucket(question->timeline, i, &bucket);
        if (status) return status;
        estimate unkept = {0};
        if (lk__summary_unkept(bucket.summary, &unkept)) state->complete = false;
        state->weight = fading_of(question, bucket.span);
        state->ceiling = fixed_max(0, unkept.upper);
        state->ceilings = fixed_add(state->ceilings, faded(state->ceiling, state->weight, true));
        lk__summary_visit(bucket.summary, note_key, state);
        lk_bucket_free(&bucket);
    }
    return state->status;
}

/* Lists up to `count` candidates in `keys`, and tells the ranking how heavy any other key may be.
 */
static lk_status list_candidates(const survey *state, lk_key *keys, size_t count, ranker *ranking) {
    lk_entry *entries = allocate(ranking->allocator, (count + 1) * sizeof *entries);
    if (!entries) return LK_ENOMEM;
    bool more = lk_top_list(state->excess, entries, count + 1) > count;
    for (size_t i = 0; i < count; i++) keys[i] = entries[i].key;
    uint64_t excess =
        max_u64(lk_top_describe(state->excess).ceiling, more ? entries[count].count.upper : 0);
    if (excess || !state->complete)
        lk__ranker_leave_out(ranking, fixed_add(without_guard(state->ceilings, true),
                                                fixed_of_units(excess, LK_MAX_SCALE)));
    release(ranking->allocator, entries, (count + 1) * sizeof *entries);
    return LK_OK;
}

static lk_status rank_candidates(const decay *question, const survey *state, size_t count,
                                 bool drop_doubtful, ranker *ranking, lk_ranking *out) {
    lk_key *keys = allocate(ranking->allocator, count * sizeof *keys);
    estimate *sums = NULL;
    lk_status status = keys ? list_candidates(state, keys, count, ranking) : LK_ENOMEM;
    if (!status) status = estimate_keys(question, lk_byte_keys(keys, count), &sums);
    for (size_t i = 0; !status && i < count; i++) {
        if (drop_doubtful && is_doubtful(&sums[i]))
            lk__ranker_leave_out(ranking, sums[i].upper);
        else
            lk__ranker_offer(ranking, &(candidate){sums[i].upper, keys[i], sums[i]});
    }
    if (!status) status = lk__ranker_finish(ranking, LK_MAX_SCALE, out);
    release(ranking->allocator, sums, count * sizeof *sums);
    release(ranking->allocator, keys, count * sizeof *keys);
    return status;
}

lk_status lk_timeline_decayed_top(const lk_timeline *timeline, lk_span span, double half_life,
                                  size_t limit, bool drop_doubtful, lk_ranking *out) {
    decay question;
    survey state = {.complete = true};
    lk_status status = begin(&question, timeline, span, half_life, timeline->empty->listing);
    if (!status)
        status =
            lk_top_new(&state.excess, (lk_top_shape){.capacity = SURVEY_KEYS}, &timeline->options);
    if (!status) status = survey_buckets(&question, &state);
    if (!status) {
        size_t wanted = add_saturating(multiply_saturating(limit, 2), SPARE_CANDIDATES);
        ranker ranking = start_ranking(limit, timeline->options.allocator);
        status =
            rank_candidates(&question, &state, min_u64(wanted, lk_top_describe(state.excess).keys),
                            drop_doubtful, &ranking, out);
    }
    lk_top_free(state.excess);
    return status;
}
