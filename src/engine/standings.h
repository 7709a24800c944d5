/* The keys that lead: the heaviest of a summary, or those that rose and fell most between two.
 * It also tells when a pass has not proven them, and which keys another pass should count. */
#ifndef LAKAR_RUN_STANDINGS_H
#define LAKAR_RUN_STANDINGS_H

#include "engine/gather.h"

enum { RISES, FALLS, SIDES };

/* The heaviest keys are `RISES`, from nothing. Release with standings_free(). */
typedef struct {
    lk_ranking sides[SIDES];
} standings;

void standings_free(standings *lists);

typedef struct {
    const lk_summary *before; /* NULL to ask for the heaviest keys */
    const lk_summary *after;
} comparison;

typedef enum {
    STANDINGS_PROVEN,   /* they are the leaders, with exact figures */
    STANDINGS_ENCLOSED, /* they hold every key that may lead, so a recount settles them */
    STANDINGS_OPEN,     /* a recount makes them exact, but a key that they lack may lead */
} standings_state;

/* The best that one pass can say: rows that are mostly error are left out. */
lk_status first_standings(comparison sides, size_t limit, standings *out);

/* For inputs that can be read again: every key that is known to have a chance of leading. */
lk_status find_contenders(comparison sides, size_t limit, standings *out, standings_state *state);
bool needs_recount(const standings *lists);

/* The keys of both lists, borrowed; NULL if memory ran out. Release the array with free(). */
lk_key *keys_of(const standings *lists, size_t *count);

/* Both leave the leaders among the contenders: the first if their figures are exact already, the
 * second from summaries that count them exactly. */
void cut_to_leaders(standings *lists, size_t limit);
lk_status settle_contenders(comparison exact, size_t limit, standings *lists);

/* Whether a key that a list lacks could belong among its first `limit`. */
bool could_be_displaced(const standings *lists, unsigned side, size_t limit);

/* The heaviest keys of `after` or, with `before`, the changes between the two. Recounts in a second
 * pass if one did not prove the figures and the inputs can be read again. */
bool rank_inputs(const job *work, const gathered *before, const gathered *after, size_t limit,
                 standings *out, failure *why);

/* The total of which a key's count is a share; 0 if shares mean nothing. */
double total_for_shares(const lk_summary *summary);

#endif
