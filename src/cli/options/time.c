#include "cli/options/time.h"

#include "base/figure.h"
#include "cli/output/terminal.h"
#include "ingest/time/timestamp.h"

#include <time.h>

/* Buckets in a window or a half-life, where the user chose no length. */
enum { BUCKETS_PER_WINDOW = 60, BUCKETS_PER_HALF_LIFE = 10 };

static bool duration(const char *option, const char *text, int64_t *out, failure *why) {
    return !text || time_parse_duration(option, text, out, why);
}

static bool instant(const job *work, const char *option, const char *text, int64_t *out,
                    failure *why) {
    return !text ||
           time_parse_instant(option, text, work->selection.zone, work->selection.now, out, why);
}

static bool plan_span(const options *given, job *work, failure *why) {
    time_plan *plan = &work->time;
    plan->span = lk_all_time();
    if (!instant(work, "--since", given->since, &plan->span.since, why) ||
        !instant(work, "--until", given->until, &plan->span.until, why) ||
        !duration("--last", given->last, &plan->last, why))
        return false;
    if (given->last && given->since)
        return failed(why, "--last and --since both set the start; give one");
    if (plan->span.since >= plan->span.until)
        return failed(why, "--since must be before --until, which is not included");
    plan->has_span = given->since || given->until || given->last;
    plan->ends_at_clock = given->last && !given->until;
    plan->slides = plan->ends_at_clock && work->takes_logs && !can_read_again(work);
    if (plan->ends_at_clock)
        plan->span = span_up_to(work->selection.now, plan->last);
    else if (given->last)
        plan->span.since = plan->span.until - plan->last;
    return true;
}

static const char *option_that_needs_buckets(const options *given) {
    if (given->every) return "--every";
    if (given->half_life) return "--half-life";
    if (given->last) return "--last";
    return given->since ? "--since" : given->until ? "--until" : NULL;
}

/* Sizes that the user chose raise the default. */
static void limit_memory(job *work) {
    const lk_config *typed = &work->sizes.config;
    bool has_sizes = (typed->parts & LK_EXACT) || typed->cms.width || typed->cms.depth ||
                     typed->precision || typed->top.keep || typed->capacity;
    budget *account = work->budget;
    if (!account->is_explicit && !has_sizes && account->cap > TIMELINE_MEMORY)
        account->cap = TIMELINE_MEMORY;
}

bool plan_time(const options *given, job *work, failure *why) {
    time_plan *plan = &work->time;
    time_parser check;
    if (!time_parser_init(&check, given->time_format, given->zone, work->selection.now, why) ||
        !duration("--every", given->every, &plan->every, why) ||
        !duration("--half-life", given->half_life, &plan->half_life, why) ||
        !plan_span(given, work, why))
        return false;
    /* A verb that takes every part of a file saves or describes it, and so keeps its buckets. */
    bool is_question = work->useful_parts != LK_ALL_PARTS;
    plan->keeps_buckets = plan->every || plan->half_life || !is_question;
    plan->needs_buckets = option_that_needs_buckets(given);
    if (plan->half_life)
        plan->usual_period = round_period(plan->half_life / BUCKETS_PER_HALF_LIFE);
    else if (plan->slides || (plan->last && !is_question))
        plan->usual_period = round_period(plan->last / BUCKETS_PER_WINDOW);
    /* Narrow tables are faster, but need a second pass to fall back on. */
    plan->wide_top = !given->live && (plan->half_life || !can_read_again(work));
    if (plan->every || plan->usual_period) limit_memory(work);
    return true;
}

static figure shown(int64_t time) {
    char text[TIME_TEXT];
    return figure_of("%s", time_format(time, text));
}

static figure shown_span(lk_span span) {
    if (span.since == INT64_MIN) return figure_of("before %s", shown(span.until).text);
    if (span.until == INT64_MAX) return figure_of("from %s on", shown(span.since).text);
    return figure_of("from %s to %s", shown(span.since).text, shown(span.until).text);
}

bool remark_on_span(const job *work, const gathered *inputs, failure *why) {
    const time_plan *plan = &work->time;
    const span_findings *found = &inputs->time;
    char text[TIME_TEXT];
    if (!plan->has_span && !inputs->contents.timeline && !plan->usual_period &&
        (work->selection.time || work->selection.time_format))
        remark("the times of records play no part without --every, --since, --until or --last");
    if (found->any_outside && !found->any_inside) {
        figure held = figure_of("from %s to %s", shown(found->outside.earliest).text,
                                shown(found->outside.latest).text);
        if (plan->ends_at_clock)
            return failed(why,
                          "nothing lies within the last %s before the clock (%s): the input runs "
                          "%s; to look back from its end, add --until %s",
                          time_format_duration(plan->last, text), shown(time(NULL)).text, held.text,
                          shown(found->outside.latest + (found->records_outside > 0)).text);
        if (plan->last)
            return failed(why, "nothing lies in the window %s: the input runs %s; check --until",
                          shown_span(plan->span).text, held.text);
        remark("nothing lies in the range %s: the input runs %s", shown_span(plan->span).text,
               held.text);
    } else if (plan->last && found->records_outside) {
        remark("left out %s outside the window of --last %s",
               counted(found->records_outside, "record").text,
               time_format_duration(plan->last, text));
    }
    if (found->cut_period)
        remark("the range cuts through buckets of %s, so this covers the time %s",
               time_format_duration(found->cut_period, text), shown_span(found->answered).text);
    return true;
}

lk_span fading_span(const job *work) {
    const time_plan *plan = &work->time;
    if (!plan->ends_at_clock) return (lk_span){INT64_MIN, plan->span.until};
    return (lk_span){INT64_MIN, (plan->slides ? time(NULL) : work->selection.now) + 1};
}

void remark_on_fading(const job *work, const gathered *inputs) {
    const lk_timeline *timeline = inputs->contents.timeline;
    size_t count = lk_timeline_bucket_count(timeline);
    if (count == 0) return;
    lk_span newest = lk_timeline_bucket_span(timeline, count - 1);
    int64_t end = fading_span(work).until;
    char text[TIME_TEXT];
    if (end == INT64_MAX && newest.since > span_up_to(time(NULL), 0).until)
        remark("ages count back from the newest bucket, which ends in the future, at %s; set the "
               "end with --until",
               shown(newest.until).text);
    else if (!work->time.every && !inputs->sketch_files)
        remark("ages count back from %s, in buckets of %s; --until and --every set these",
               shown(end == INT64_MAX ? newest.until : end).text,
               time_format_duration(newest.until - newest.since, text));
}
