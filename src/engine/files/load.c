#include "engine/files/load.h"

#include "engine/memory/plan.h"

bool reshape_for_merging(const job *work, const lk_book *book, lk_measure *measure, size_t keep,
                         failure *why) {
    lk_measure_info info = lk_measure_describe(measure);
    if (!(info.config.parts & lk_parts_with(LK_RESHAPES)) ||
        (info.period && keep == info.config.top.keep))
        return true;
    lk_top_shape shape = info.period ? (lk_top_shape){.keep = keep}
                                     : merging_shape(work->budget, lk_book_size(book), keep);
    return budget_allowed(work->budget, lk_measure_reshape_top(measure, shape), why);
}

static bool has_chosen_sizes(const job *work, const topic *wanted, lk_measure_info held,
                             failure *why) {
    lk_error error;
    if (work->has_seed && work->seed != held.seed) {
        why->field = "seed";
        return failed_for(CAUSE_SAVED_SIZE, why, "it was saved with another seed");
    }
    if (lk_config_agrees(&held.config, &wanted->sizes, &error) == LK_OK) return true;
    why->field = error.field;
    return failed_for(CAUSE_SAVED_SIZE, why, "%s", error.message);
}

/* What an earlier run saved is added to, never cut down. */
static bool keeps_all_of_base(const topic *wanted, lk_measure_info held, failure *why) {
    if (held.period && wanted->question.every && wanted->question.every != held.period) {
        why->field = "every";
        return failed_for(CAUSE_CUTS_BASE, why, "its buckets last %s",
                          lk_duration_label(held.period).text);
    }
    if (wanted->sizes.parts && wanted->sizes.parts != held.config.parts) {
        why->field = "with";
        return failed_for(CAUSE_CUTS_BASE, why, "it holds %s",
                          lk_name_parts(held.config.parts, ",").text);
    }
    if (wanted->sizes.top.keep && wanted->sizes.top.keep < held.config.top.keep) {
        why->field = "keep";
        return failed_for(CAUSE_CUTS_BASE, why, "it keeps %zu top keys", held.config.top.keep);
    }
    return true;
}

static unsigned least_for(lk_question_kind kind) {
    unsigned answering = lk_parts_for(kind).answering;
    return answering & -answering;
}

static bool choose_parts(const job *work, const topic *wanted, lk_measure *measure, bool is_base,
                         failure *why) {
    unsigned held = lk_measure_describe(measure).config.parts, typed = wanted->sizes.parts,
             lacking = typed & ~held;
    lk_question_kind unanswered;
    if (lacking || !can_answer(wanted, held, &unanswered)) {
        why->parts = lacking ? lacking : least_for(unanswered);
        return failed_for(CAUSE_LACKS_PARTS, why, "it holds %s, and this needs %s",
                          lk_name_parts(held, ", ").text,
                          lk_name_parts(lacking ? lacking : lk_parts_for(unanswered).answering,
                                        lacking ? " and " : " or ")
                              .text);
    }
    return is_base ||
           budget_allowed(
               work->budget,
               lk_measure_keep_only(measure, typed ? typed : held & useful_parts(wanted)), why);
}

/* A range picks among new records. Of a base it only drops what is too old: buckets past its end
 * stay, since the clock may have been set back. */
static bool fit_times(const job *work, const topic *wanted, input_set *set, lk_measure *measure,
                      bool is_base, range_cut *cut, failure *why) {
    lk_measure_info held = lk_measure_describe(measure);
    int64_t every = wanted->question.every;
    bool logs_have_buckets = period_for_logs(work, wanted);
    if (!held.period)
        return !(logs_have_buckets || (work->range.is_set && !is_base)) ||
               failed_for(CAUSE_LACKS_BUCKETS, why, "it has no time buckets");
    if (is_base && work->range.last)
        lk_measure_trim(measure, (lk_span){set->span.since, INT64_MAX});
    if (!is_base && work->range.is_set) trim_to_span(measure, set->span, &set->found, cut);
    if (every % held.period)
        return failed_for(CAUSE_NO_MULTIPLE, why,
                          "its buckets last %s, and %s is no multiple of that",
                          lk_duration_label(held.period).text, lk_duration_label(every).text);
    if (!every && (logs_have_buckets || keeps_buckets(work, wanted))) return true;
    lk_error error;
    return budget_check(work->budget, lk_measure_rebucket(measure, every, &error), &error,
                        held.config.parts, every, why);
}

static bool fit_measure(const job *work, const topic *wanted, input_set *set, const lk_book *book,
                        lk_measure *measure, bool is_base, range_cut *cut, failure *why) {
    lk_measure_info held = lk_measure_describe(measure);
    size_t keep = wanted->sizes.top.keep;
    return has_chosen_sizes(work, wanted, held, why) &&
           (!is_base || keeps_all_of_base(wanted, held, why)) &&
           choose_parts(work, wanted, measure, is_base, why) &&
           fit_times(work, wanted, set, measure, is_base, cut, why) &&
           (!keep || reshape_for_merging(work, book, measure, keep, why));
}

/* Measures come in the order of the topics, unless the file is loaded whole, as a base is. */
static bool decode(const job *work, lk_key bytes, bool is_whole, lk_book **out, failure *why) {
    const budget *account = work->budget;
    lk_options options = {.allocator = &account->allocator,
                          .load_limit = account->is_explicit ? account->cap : 0};
    lk_question questions[LK_MAX_MEASURES];
    questions[0] = work->topics->question;
    size_t count = is_whole ? 0 : work->topic_count;
    for (size_t i = 0; i < count; i++) {
        questions[i] = work->topics[i].question;
        questions[i].span = work->range.is_set ? &work->range.span : NULL;
    }
    lk_error error;
    lk_status status =
        lk_load_for(out, bytes.data, bytes.size, questions, count, work->flags, &options, &error);
    if (status == LK_EMISSING) {
        why->parts = least_for(questions->kind);
        return failed_for(count == 1 ? CAUSE_LACKS_PARTS : CAUSE_NONE, why, "%s", error.message);
    }
    if (status == LK_ESUBJECT) {
        why->field = error.field;
        return failed_for(strcmp(error.field, "choice") == 0 ? CAUSE_WHICH_MEASURE
                                                             : CAUSE_SAVED_SUBJECT,
                          why, "%s", error.message);
    }
    return budget_check(account, status, &error, 0, 0, why) &&
           (lk_book_size(*out) >= count ||
            failed(why, "several of the questions fall on one of its measures"));
}

/* The topic whose logs will be added to this measure of a base. */
static const topic *topic_in_base(const job *work, const lk_book *base, size_t index) {
    for (size_t i = 0; i < work->topic_count; i++)
        if (measure_for(&work->topics[i], base) == lk_book_measure(base, index))
            return &work->topics[i];
    return NULL;
}

/* The file's bytes are in memory beside what they load, and so count against the user's cap. */
static bool load_bytes(const job *work, input_set *set, lk_key bytes, bool is_base, range_cut *cut,
                       lk_book **out, failure *why) {
    size_t held = work->budget->is_explicit ? bytes.size : 0;
    if (!budget_claim(work->budget, held)) return budget_allowed(work->budget, LK_ENOMEM, why);
    bool takes_all = work->takes_all || set->keeps_all_measures;
    bool ok = decode(work, bytes, takes_all || is_base, out, why);
    budget_return(work->budget, held);
    for (size_t i = 0; ok && i < lk_book_size(*out); i++) {
        const topic *wanted = takes_all ? work->topics
                              : is_base ? topic_in_base(work, *out, i)
                                        : &work->topics[i];
        lk_measure *measure = lk_book_measure(*out, i);
        ok = !wanted || fit_measure(work, wanted, set, *out, measure, is_base, cut, why);
        if (!ok && lk_book_size(*out) > 1)
            failure_format(why, "in its measure of %s: %s", lk_measure_label(measure).text,
                           why->message);
    }
    return ok;
}

bool load_file(const job *work, input_set *set, sketch_input *file, range_cut *cut, lk_book **out,
               failure *why) {
    source own = {0}, *in = file->opened.file ? &file->opened : &own;
    flow state = in->file || source_open(in, file->path, why) ? FLOW_IDLE : FLOW_FAILED;
    while (state == FLOW_IDLE) state = source_unwrap(in, why);
    lk_key bytes;
    bool ok = state != FLOW_FAILED && source_whole(in, &bytes, why) &&
              load_bytes(work, set, bytes, set->base && file == set->files, cut, out, why);
    source_close(&own);
    return ok || failed(why, "%s: %s", source_name(file->path), why->message);
}
