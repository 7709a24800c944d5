/* What the structures of a measure say of themselves. */
#include "book/measure.h"

static lk_status describe_in(const lk_measure *measure, lk_span span, lk_part part,
                             lk_description *out) {
    lk_bucket bucket;
    lk_status status = lk_measure_sum(measure, span, part, &bucket);
    if (!status) status = lk_summary_describe_part(bucket.summary, part, out);
    lk_bucket_free(&bucket);
    return status;
}

lk_status lk_measure_fullest(const lk_measure *measure, lk_part part, lk_description *out) {
    int64_t every = lk_measure_describe(measure).period;
    lk_span period = LK__BEFORE_PERIODS;
    lk__measure_next_period(measure, lk_all_time(), every, &period);
    lk_status status = describe_in(measure, period, part, out);
    while (!status && lk__measure_next_period(measure, lk_all_time(), every, &period)) {
        lk_description own;
        status = describe_in(measure, period, part, &own);
        if (!status && own.fill > out->fill) *out = own;
    }
    return status;
}

lk_status lk_measure_survey(const lk_measure *measure, lk_survey *out) {
    lk_measure_info info = lk_measure_describe(measure);
    unsigned parts = info.config.parts;
    unsigned apart =
        info.period ? parts & lk_parts_with(LK_FILLS_UP) & ~lk_parts_with(LK_GROWS) : 0;
    *out = (lk_survey){.sum = {.seed = info.seed}, .from_fullest = apart};
    lk_bucket sum = {0};
    lk_status status =
        parts & ~apart ? lk_measure_sum(measure, lk_all_time(), parts & ~apart, &sum) : LK_OK;
    if (sum.summary && !status) {
        out->sum = lk_summary_describe(sum.summary);
        out->has_distinct = lk_summary_distinct(sum.summary, &out->distinct) == LK_OK;
    }
    out->sum.config = info.config;
    while (parts && !status) {
        lk_part part = lk__parts[next_part(&parts)]->part;
        lk_description *own = &out->parts[out->part_count++];
        status = part & apart ? lk_measure_fullest(measure, part, own)
                              : lk_summary_describe_part(sum.summary, part, own);
    }
    lk_bucket_free(&sum);
    return status;
}
