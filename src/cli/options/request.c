#include "cli/options/request.h"

#include "cli/output/terminal.h"
#include "cli/output/way_out.h"
#include "engine/memory/machine.h"
#include "ingest/time/timestamp.h"

#include <time.h>
#include <unistd.h>

selection selection_from(const options *given, const char *fields) {
    return (selection){
        .fields = fields,
        .delimiter = given->delimiter,
        .format = given->format,
        .regex = given->regex,
        .where = given->where.items,
        .where_count = given->where.count,
        .sum = given->sum,
        .decimal = given->decimal,
        .strict = given->strict,
        .needs_time = given->time || given->time_format || given->zone,
        .time = given->time,
        .time_format = given->time_format,
        .zone = given->zone,
        .now = time(NULL),
    };
}

bool only_fields(const options *given, const char **out, failure *why) {
    *out = given->fields.count ? given->fields.items[0] : NULL;
    return given->fields.count <= 1 || failed(why, "-f is given twice; give it once, as -f F[,F]");
}

static const char *kept(request *out, const char *text) {
    return arena_copy(&out->memory, span_of(text)).data;
}

/* For one answer, the least that can give it; for later, what also makes that tight. */
static unsigned parts_from_logs(job_purpose purpose, lk_question_kind kind) {
    lk_question_parts serving = lk_parts_for(kind);
    if (purpose != FOR_ANSWER) return serving.usual;
    return serving.answering &
           (serving.answering & LK_DEFAULT_PARTS ? LK_DEFAULT_PARTS : lk_parts_with(LK_GROWS));
}

static bool make_topic(request *out, const options *given, const char *fields,
                       lk_question_kind kind, topic *made, failure *why) {
    *made = (topic){selection_from(given, fields), .question = {kind, .limit = given->rows},
                    .kinds = 1U << kind, .parts = parts_from_logs(out->work.purpose, kind)};
    selection_text text;
    int64_t half_life = 0;
    if (!sizes_from(given, &made->sizes, why) ||
        !selection_describe(&made->selection, &text, why) ||
        (given->every &&
         !time_parse_duration("--every", given->every, &made->question.every, why)) ||
        (given->half_life &&
         !time_parse_duration("--half-life", given->half_life, &half_life, why)))
        return false;
    made->question.half_life = (double)half_life;
    made->subject = made->question.subject =
        (lk_subject){kept(out, text.key), kept(out, text.weight), kept(out, text.filters)};
    unsigned typed = made->sizes.parts, needed = lk_parts_for(kind).answering;
    if (typed && !(typed & needed))
        return failed(why, "%s cannot answer this; it needs --with %s",
                      lk_name_parts(typed, ",").text, lk_name_parts(needed, " or ").text);
    return !out->memory.exhausted || failed(why, "out of memory");
}

/* What a file saved for this topic alone would have, if it took `sizes`. */
static lk_config built_alone(const topic *wanted, const lk_config *sizes) {
    lk_config config = lk_config_overlay(
        wanted->question.every ? lk_default_bucket_config() : lk_default_config(), sizes);
    config.parts = parts_built(wanted);
    return config;
}

/* Neither question may lose by sharing: a size that one leaves to the default counts as chosen. */
static bool widen_topic(topic *known, const topic *more, failure *why) {
    lk_config sizes = lk_config_overlay(known->sizes, &more->sizes);
    const topic *const both[] = {known, more};
    for (size_t i = 0; i < 2; i++) {
        lk_config own = built_alone(both[i], &both[i]->sizes),
                  shared = built_alone(both[i], &sizes);
        lk_error error;
        if (lk_config_agrees(&shared, &own, &error))
            return failed(why,
                          "questions on one subject share its structures, and these have two "
                          "values for %s; give them the same",
                          options_for(error.field).text);
        if (sizes.top.keep && own.parts & lk_parts_with(LK_RESHAPES) &&
            own.top.keep > sizes.top.keep)
            sizes.top.keep = own.top.keep;
    }
    sizes.parts =
        known->sizes.parts || more->sizes.parts ? parts_built(known) | parts_built(more) : 0;
    known->sizes = sizes;
    known->parts |= more->parts;
    known->kinds |= more->kinds;
    if (more->question.limit > known->question.limit) known->question.limit = more->question.limit;
    return true;
}

static bool is_same_measure(const topic *a, const topic *b) {
    return strcmp(a->subject.key, b->subject.key) == 0 &&
           strcmp(a->subject.weight, b->subject.weight) == 0 &&
           strcmp(a->subject.filter, b->subject.filter) == 0 &&
           a->question.every == b->question.every;
}

bool add_topic(request *out, const options *given, const char *fields, lk_question_kind kind,
               failure *why) {
    topic made;
    if (!make_topic(out, given, fields, kind, &made, why)) return false;
    for (topic *known = out->topics; known < out->topics + out->work.topic_count; known++)
        if (is_same_measure(known, &made)) return widen_topic(known, &made, why);
    if (out->work.topic_count == LK_MAX_MEASURES)
        return failed(why,
                      "the questions are about more than %d subjects, the most that a file holds",
                      LK_MAX_MEASURES);
    out->topics[out->work.topic_count++] = made;
    return true;
}

static bool add_topics(request *out, const options *given, lk_question_kind kind, failure *why) {
    const char *fields;
    if (kind != LK_ASK_ANY)
        return only_fields(given, &fields, why) && add_topic(out, given, fields, kind, why);
    for (size_t i = 0; i < given->fields.count; i++)
        if (!add_topic(out, given, given->fields.items[i], kind, why)) return false;
    return add_asked_topics(out, given, why) &&
           (out->work.topic_count || add_topic(out, given, NULL, kind, why));
}

/* Time buckets take memory as they need it, up to their default, unless the user chose sizes. */
static void cap_time_buckets(const job *work) {
    bool has_buckets = false, has_sizes = false;
    for (const topic *each = work->topics; each < work->topics + work->topic_count; each++) {
        has_buckets |= period_for_logs(work, each) != 0;
        has_sizes |= each->sizes.parts & lk_parts_with(LK_GROWS) || lk_parts_sized(&each->sizes);
    }
    if (has_buckets && !has_sizes) work->budget->cap = work->budget->room;
}

bool request_init(request *out, const options *given, job_purpose purpose, lk_question_kind kind,
                  failure *why) {
    text_list inputs = inputs_of(given);
    machine_limits machine = limits_of_machine();
    out->memory = (arena){0};
    out->inputs = (input_set){inputs.items, .path_count = inputs.count};
    out->work = (job){
        .purpose = purpose,
        .topics = out->topics,
        .takes_all = purpose != FOR_ANSWER && !names_a_subject(given),
        .seed = given->seed.value,
        .has_seed = given->seed.given,
        .shard = given->shard,
        .flags = given->force ? LK_FORCE : 0,
        .threads = given->threads ? (unsigned)given->threads : machine.cores,
        .budget = &out->budget,
        .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
    };
    if (given->shard && !given->shard[0]) return failed(why, "--shard needs a name");
    if (!add_topics(out, given, kind, why) ||
        !range_from(given, &out->inputs, out->topics->selection.now, &out->work.range, why))
        return false;
    budget_init(&out->budget, given->memory, machine.memory, out->work.topic_count);
    cap_time_buckets(&out->work);
    return true;
}

void request_free(request *asked) {
    input_set_free(&asked->inputs);
    arena_free(&asked->memory);
}
