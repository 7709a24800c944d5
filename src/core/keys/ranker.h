/* Builds an lk_ranking from keys offered in any order, in memory that follows the rows asked for.
 */
#ifndef LAKAR_CORE_KEYS_RANKER_H
#define LAKAR_CORE_KEYS_RANKER_H

#include "core/fixed.h"

/* An lk_answer before rounding. */
typedef struct {
    fixed lower, upper, likely_lower;
    bool has_likely_lower;
} estimate;

lk_answer lk__answer_of(const estimate *figure, unsigned scale);

/* Mostly error: wider than its distance from zero. For counts, upper > 2 * lower. */
static inline bool is_doubtful(const estimate *figure) {
    fixed distance = fixed_max(0, fixed_max(figure->lower, -figure->upper));
    return figure->upper - figure->lower > distance;
}

typedef struct {
    fixed rank; /* the highest comes first; ties go in byte order */
    lk_key key; /* borrowed until the ranking is finished */
    estimate figure;
} candidate;

typedef struct {
    const lk_allocator *allocator;
    size_t limit;
    candidate *rows;
    size_t count, capacity;
    bool pruned; /* rows[limit] then outranks everything that was dropped */
    bool failed;
    bool leaves_out;
    fixed ceiling;
} ranker;

static inline ranker start_ranking(size_t limit, const lk_allocator *allocator) {
    return (ranker){.allocator = allocator, .limit = limit};
}

/* In a ranking by upper bound: false if a key whose bound is at most `upper` would change nothing,
 * and so need not be worked out and offered. */
bool lk__ranker_wants(const ranker *ranking, fixed upper, lk_key key);

/* Each key at most once. If it is not among the best, its upper bound goes into the ceiling. */
void lk__ranker_offer(ranker *ranking, const candidate *row);

/* Notes that some key is not offered, and that its figure is at most `upper`. */
void lk__ranker_leave_out(ranker *ranking, fixed upper);

/* Rounds outwards to `scale` places and releases the ranker, also on LK_ENOMEM. */
lk_status lk__ranker_finish(ranker *ranking, unsigned scale, lk_ranking *out);

/* For rows that are in order already: an empty ranking with room for `rows` rows whose keys have
 * `text` bytes in all, to which they are then appended. LK_ENOMEM. */
lk_status lk__ranking_new(lk_ranking *out, const lk_allocator *allocator, size_t rows, size_t text);
void lk__ranking_append(lk_ranking *ranking, lk_key key, lk_answer answer);

#endif
