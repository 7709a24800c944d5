/* The keys that lead in one period: the heaviest of a summary, or those that rose and fell most
 * between two. It also tells when they are not proven, and which keys another pass should count. */
#ifndef LAKAR_BOOK_QUESTIONS_CONTENDERS_H
#define LAKAR_BOOK_QUESTIONS_CONTENDERS_H

#include "book/summary/summary.h"

enum { RISES, FALLS, DIRECTIONS };

typedef struct {
    const lk_summary *before; /* NULL to ask for the heaviest keys, which are rises from nothing */
    const lk_summary *after;
} summary_pair;

/* Starts as zeros. Release with lk__leaders_free(). */
typedef struct {
    lk_ranking lists[DIRECTIONS];
} leaders;

void lk__leaders_free(leaders *found);

/* The best that one pass can say. */
lk_status lk__list_leaders(summary_pair sides, size_t limit, bool drop_doubtful, leaders *out);

/* For records that can be counted again: every key that is known to have a chance of leading. */
lk_status lk__find_contenders(summary_pair sides, size_t limit, leaders *out);

/* Leaves the leaders among the contenders, from summaries that count those exactly. */
lk_status lk__settle_contenders(summary_pair exact, size_t limit, leaders *found);

/* Drops the rows past `limit`. */
void lk__cut_to_leaders(leaders *found, size_t limit);

bool lk__leaders_are_exact(const leaders *found);

/* Whether a key that a list lacks could belong among its first `limit`. */
bool lk__could_be_displaced(const leaders *found, unsigned direction, size_t limit);

static inline bool leaders_are_open(const leaders *found, size_t limit) {
    return lk__could_be_displaced(found, RISES, limit) ||
           lk__could_be_displaced(found, FALLS, limit);
}

#endif
