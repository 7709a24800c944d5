#include "engine/gather.h"

#include "book/questions/ask.h"
#include "engine/count/pass.h"
#include "engine/files/load.h"

enum { MOST_SETS = 2 };

static bool add_files(const job *work, input_set *set, origins *known, range_cut *cut,
                      failure *why) {
    lk_book_free(set->book);
    set->book = NULL;
    set->found = (range_findings){0};
    origins_free(known);
    for (sketch_input *file = set->files; file < set->files + set->file_count; file++) {
        lk_book *book = NULL;
        bool is_loaded = load_file(work, set, file, cut, &book, why);
        if (!is_loaded) lk_book_free(book);
        if (!is_loaded || !add_book(work, set, known, source_name(file->path), book, false, why))
            return false;
    }
    return true;
}

/* Where the range cuts through a file's buckets it grows to hold them, for every input alike. Files
 * with shorter buckets have been trimmed too far by then, and are loaded again. */
static bool add_files_and_widen(const job *work, input_set *sets, origins *known, size_t count,
                                failure *why) {
    for (size_t i = 0; i < count; i++) sets[i].span = work->range.span;
    for (;;) {
        range_cut cut = {0};
        for (size_t i = 0; i < count; i++)
            if (!add_files(work, &sets[i], &known[i], &cut, why)) return false;
        if (!cut.period) return true;
        sets->cut = cut;
        for (size_t i = 0; i < count; i++) sets[i].span = cut.answered;
        if (!cut.periods_differ) return true;
    }
}

static bool can_be_compared(const job *work, const input_set *sets, failure *why) {
    lk_error error;
    if (!lk_measure_comparable(lk_book_measure(sets[0].book, 0), lk_book_measure(sets[1].book, 0),
                               work->topics->question.kind, &error) ||
        work->flags & LK_FORCE)
        return true;
    return failed_for(sets[0].log_count || sets[1].log_count ? CAUSE_LOG_SUBJECT : CAUSE_SUBJECTS,
                      why, "cannot compare %s and %s: %s", source_name(sets[0].paths[0]),
                      source_name(sets[1].paths[0]), error.message);
}

static bool try_to_gather(const job *work, input_set *sets, size_t count, bool *presumed,
                          failure *why) {
    origins known[MOST_SETS] = {{0}};
    bool ok = sort_inputs(work, sets, count, presumed, why) &&
              add_files_and_widen(work, sets, known, count, why);
    for (size_t i = 0; ok && i < count; i++) {
        const input_set *other = &sets[count - 1 - i];
        ok = !sets[i].log_count ||
             count_logs(work, &sets[i], other->file_count ? other->book : sets[i].model, &known[i],
                        why);
        for (size_t n = 0; ok && work->range.slides && n < lk_book_size(sets[i].book); n++)
            note_slide(&work->range, lk_book_measure(sets[i].book, n), &sets->cut);
    }
    for (size_t i = 0; i < count; i++) origins_free(&known[i]);
    return ok && (count == 1 || can_be_compared(work, sets, why));
}

/* A sketch file that was presumed a log makes the first try fail. */
bool gather(const job *work, input_set *sets, size_t count, failure *why) {
    input_set given[MOST_SETS];
    memcpy(given, sets, count * sizeof *sets);
    bool presumed = false;
    if (try_to_gather(work, sets, count, &presumed, why)) return true;
    if (!presumed) return false;
    for (size_t i = 0; i < count; i++) input_set_free(&sets[i]);
    memcpy(sets, given, count * sizeof *sets);
    why->cause = CAUSE_NONE;
    return try_to_gather(work, sets, count, NULL, why);
}

bool add_to_base(const job *work, input_set *set, const char *base, failure *why) {
    input_set sum = {.base = base};
    origins known = {0};
    bool ok =
        sort_inputs(work, &sum, 1, NULL, why) && add_files_and_widen(work, &sum, &known, 1, why);
    if (ok) {
        ok = add_book(work, &sum, &known, source_name(set->paths[0]), set->book, set->log_count,
                      why);
        set->book = sum.book;
        sum.book = NULL;
    }
    origins_free(&known);
    input_set_free(&sum);
    return ok;
}

typedef struct {
    const job *work;
    input_set *set, *before;
    size_t index;
    bool drops_buckets, has_failed;
    failure *why;
} recount;

static lk_status count_again(void *context, bool is_before, const watch *only, lk_measure **out) {
    recount *state = context;
    if (state->drops_buckets)
        lk_measure_trim(lk_book_measure(state->set->book, state->index), (lk_span){0, 0});
    state->has_failed = !count_logs_again(state->work, is_before ? state->before : state->set,
                                          state->index, only, out, state->why);
    return state->has_failed ? LK_EUNKNOWN : LK_OK;
}

bool answer(const job *work, input_set *set, input_set *before, size_t index, lk_question question,
            lk_table *out, failure *why) {
    const lk_measure *measure = lk_book_measure(set->book, index);
    lk_measure_info info = lk_measure_describe(measure);
    question.before = before ? lk_book_measure(before->book, 0) : NULL;
    recount state = {work, set, before, index, question.every != 0, false, why};
    bool can_repeat = can_count_again(set) && (!before || can_count_again(before));
    lk_error error;
    lk_status status =
        set->watch ? lk__watch_ask(set->watch, measure, &question, out, &error)
                   : lk__ask(measure, &question,
                             can_repeat ? &(second_pass){count_again, &state} : NULL, out, &error);
    if (state.has_failed) return false;
    if (status == LK_EFULL) error.field = "period";
    return budget_check(work->budget, status, &error, 0, info.period, why);
}

bool watch_other_keys(const job *work, input_set *set, lk_keys keys, failure *why) {
    lk_book_free(set->book);
    lk__watch_free(set->watch);
    set->book = NULL;
    set->watch = NULL;
    lk_measure *measure = NULL;
    if (watch_keys(work, work->topics, keys, &set->watch, why) &&
        count_logs_again(work, set, 0, set->watch, &measure, why))
        return budget_allowed(work->budget, lk_book_of(&set->book, &measure, 1, NULL), why);
    lk_measure_free(measure);
    return false;
}
