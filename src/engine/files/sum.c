#include "engine/files/sum.h"

#include "engine/files/load.h"

#include <stdlib.h>

struct shard_origin {
    uint64_t id;
    const char *name;
};

void origins_free(origins *known) {
    free(known->shards);
    *known = (origins){0};
}

static bool remember(origins *known, const char *name, const lk_measure *measure, failure *why) {
    const lk_shard *shards;
    size_t count = lk_provenance_shards(lk_measure_provenance(measure), &shards);
    if (known->count + count > known->room) {
        size_t room = 2 * (known->count + count);
        struct shard_origin *grown = realloc(known->shards, room * sizeof *grown);
        if (!grown) return failed(why, "out of memory");
        known->shards = grown;
        known->room = room;
    }
    for (size_t i = 0; i < count; i++)
        known->shards[known->count++] = (struct shard_origin){shards[i].id, name};
    return true;
}

static const char *origin_of(const origins *known, uint64_t id) {
    for (size_t i = 0; i < known->count; i++)
        if (known->shards[i].id == id) return known->shards[i].name;
    return known->first;
}

/* What the ways out depend on, noted before a merge spends the two books. */
typedef struct {
    bool is_of_logs, share_parts, one_has_buckets;
    unsigned parts;
    int64_t period;
} circumstances;

/* A question can be put to the structures that all files share; a merge of all they hold must lose
 * none. */
static bool prepare_measures(const job *work, const topic *wanted, const lk_book *book,
                             lk_measure *sum, lk_measure *piece, bool is_first_merge,
                             circumstances *found, failure *why) {
    lk_measure_info ours = lk_measure_describe(sum), theirs = lk_measure_describe(piece);
    unsigned shared = ours.config.parts & theirs.config.parts;
    lk_question_kind unanswered;
    found->share_parts &= can_answer(wanted, shared, &unanswered);
    found->one_has_buckets |= !ours.period != !theirs.period;
    found->parts |= theirs.config.parts;
    if (theirs.period) found->period = theirs.period;
    if (found->share_parts && useful_parts(wanted) != LK_ALL_PARTS &&
        !(budget_allowed(work->budget, lk_measure_keep_only(sum, shared), why) &&
          budget_allowed(work->budget, lk_measure_keep_only(piece, shared), why)))
        return false;
    return !is_first_merge || reshape_for_merging(work, book, sum, ours.config.top.keep, why);
}

static failure_cause cause_of(lk_status status, const lk_error *error, circumstances found) {
    switch (status) {
    case LK_EDUPLICATE: return CAUSE_REPEAT;
    case LK_ESUBJECT:
        if (strcmp(error->field, "measures") == 0)
            return found.is_of_logs ? CAUSE_LOG_MEASURES : CAUSE_MEASURES;
        return found.is_of_logs ? CAUSE_LOG_SUBJECT : CAUSE_SUBJECTS;
    case LK_ERANGE:
        return error->field && strcmp(error->field, "measures") == 0 ? CAUSE_MEASURES : CAUSE_NONE;
    case LK_EPARTS: return found.share_parts ? CAUSE_PARTS : CAUSE_NO_COMMON_PARTS;
    case LK_EPERIOD: return found.one_has_buckets ? CAUSE_ONE_HAS_BUCKETS : CAUSE_PERIODS;
    case LK_EWIDTH:
    case LK_ESEED:
    case LK_EDEPTH:
    case LK_EBITS:
    case LK_EGEOMETRY: return CAUSE_SIZES;
    default: return CAUSE_NONE;
    }
}

static bool merge_book(const job *work, input_set *set, const origins *known, const char *name,
                       lk_book *book, bool is_of_logs, failure *why) {
    circumstances found = {is_of_logs, .share_parts = true};
    bool ok = true, is_in_order = !work->takes_all && !set->base;
    for (size_t i = 0; ok && i < lk_book_size(set->book) && i < lk_book_size(book); i++) {
        static const topic whole = {.kinds = 1U << LK_ASK_ANY};
        ok = prepare_measures(work, is_in_order ? &work->topics[i] : &whole, set->book,
                              lk_book_measure(set->book, i), lk_book_measure(book, i),
                              known->books == 1, &found, why);
    }
    if (!ok) {
        lk_book_free(book);
        return false;
    }
    lk_error error;
    lk_status status = lk_book_absorb(set->book, book, work->flags, &error);
    for (size_t i = 0; !status && budget_is_short(work->budget) && i < lk_book_size(set->book); i++)
        lk_measure_compact(lk_book_measure(set->book, i));
    if (budget_check(work->budget, status, &error, found.parts, found.period, why)) return true;
    if (!why->cause) why->cause = cause_of(status, &error, found);
    return failed(why, "cannot merge %s and %s: %s",
                  status == LK_EDUPLICATE ? origin_of(known, error.detail) : known->first, name,
                  why->message);
}

bool add_book(const job *work, input_set *set, origins *known, const char *name, lk_book *book,
              bool is_of_logs, failure *why) {
    for (size_t i = 0; i < lk_book_size(book); i++)
        if (!remember(known, name, lk_book_measure(book, i), why)) {
            lk_book_free(book);
            return false;
        }
    if (!set->book) {
        set->book = book;
        known->first = name;
    } else if (!merge_book(work, set, known, name, book, is_of_logs, why)) {
        return false;
    }
    known->books++;
    return true;
}
