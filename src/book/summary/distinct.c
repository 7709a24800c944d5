/* How many keys a summary has seen, and how many two have in common. */
#include "book/summary/summary.h"

typedef struct {
    const lk_summary *other; /* if set, only keys that it keeps too are counted */
    uint64_t count;
} key_counter;

static void count_keys(void *context, lk_keys keys) {
    key_counter *counter = context;
    bool shared[BATCH_MAX];
    if (counter->other) lk__summary_keeps(counter->other, keys, shared);
    for (size_t i = 0; i < keys.count; i++) counter->count += !counter->other || shared[i];
}

static double count_kept(const lk_summary *summary, const lk_summary *other) {
    if (!other && !has_twins(summary)) return (double)lk__summary_table(summary, POSITIVE)->keys;
    key_counter counter = {other, 0};
    lk__summary_visit_runs(summary, count_keys, &counter);
    return (double)counter.count;
}

static bool keeps_every_key(const lk_summary *summary) {
    return summary->parts & lk_parts_with(LK_GROWS) && !summary->watching;
}

/* The part that estimates distinct keys, or LK_PART_COUNT. */
static unsigned estimator_of(const lk_summary *summary) {
    for (unsigned left = summary->parts; left;) {
        unsigned i = last_part(&left);
        if (lk__parts[i]->ask.distinct) return i;
    }
    return LK_PART_COUNT;
}

static lk_interval exactly(double value) {
    return (lk_interval){value, value, value, true};
}

lk_status lk_summary_distinct(const lk_summary *summary, lk_interval *out) {
    unsigned i = estimator_of(summary);
    if (keeps_every_key(summary))
        *out = exactly(count_kept(summary, NULL));
    else if (i < LK_PART_COUNT)
        *out = lk__parts[i]->ask.distinct(summary->states[POSITIVE][i]);
    else
        return LK_EMISSING;
    return LK_OK;
}

static lk_overlap exact_overlap(const lk_summary *a, const lk_summary *b) {
    double in_a = count_kept(a, NULL), in_b = count_kept(b, NULL);
    double both = in_a < in_b ? count_kept(a, b) : count_kept(b, a), either = in_a + in_b - both;
    return (lk_overlap){exactly(in_a), exactly(in_b), exactly(both), exactly(either),
                        exactly(either > 0 ? both / either : 1)};
}

typedef struct {
    const part_ops *ops;
    void *state;
    uint64_t seed;
} stand_in;

static void add_to_stand_in(void *context, lk_keys keys) {
    const stand_in *sketch = context;
    uint64_t hashes[BATCH_MAX];
    hashed_batch run = batch_at(keys, NULL, 0, sketch->seed, hashes);
    sketch->ops->add(sketch->state, &run);
}

lk_status lk_summary_overlap(const lk_summary *a, const lk_summary *b, lk_overlap *out) {
    bool a_is_exact = keeps_every_key(a), b_is_exact = keeps_every_key(b);
    if (a_is_exact && b_is_exact) {
        *out = exact_overlap(a, b);
        return LK_OK;
    }
    const lk_summary *sketched = a_is_exact ? b : a, *other = a_is_exact ? a : b;
    unsigned i = estimator_of(sketched);
    if (i == LK_PART_COUNT) return LK_EMISSING;
    const part_ops *ops = lk__parts[i];
    const void *theirs = sketched->states[POSITIVE][i];
    if (!a_is_exact && !b_is_exact)
        return b->states[POSITIVE][i] ? ops->ask.overlap(theirs, b->states[POSITIVE][i], out)
                                      : LK_EMISSING;

    /* The keys of the side that has them all are sketched to match the other. */
    stand_in ours = {ops, NULL, sketched->options.seed};
    lk_status status = lk__summary_new_twin(&ours.state, sketched, i);
    if (status) return status;
    lk__summary_visit_runs(other, add_to_stand_in, &ours);
    status = a_is_exact ? ops->ask.overlap(ours.state, theirs, out)
                        : ops->ask.overlap(theirs, ours.state, out);
    ops->destroy(ours.state);
    return status;
}
