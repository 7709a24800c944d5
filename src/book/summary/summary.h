/* Inside a summary: what its own files, the file format and the timeline share.
 *
 * Parts count in unsigned units of 10^-scale. Those that sum have a twin for negative weights,
 * from the first such weight on. */
#ifndef LAKAR_BOOK_SUMMARY_SUMMARY_H
#define LAKAR_BOOK_SUMMARY_SUMMARY_H

#include <lakar/summary.h>

#include "book/ledger/provenance.h"
#include "core/keys/ranker.h"
#include "core/keys/table.h"
#include "sketch/structure.h"

enum { POSITIVE, NEGATIVE, SIGNS };

struct lk_summary {
    void *states[SIGNS][LK_PART_COUNT]; /* NULL where absent */
    unsigned parts;
    unsigned summing, listing, filters, fed_first; /* of those, by what they do */
    unsigned scale; /* the most places that `decimals` counts any weight for */
    /* How many weights needed just i + 1 places, so that a subtraction can lower the scale. */
    uint64_t decimals[LK_MAX_SCALE];
    bool assumes_removals;
    bool watching;
    lk_options options;
    lk_provenance provenance;
};

void lk__summary_set_parts(lk_summary *summary, unsigned parts);

/* Some of a summary's parts, to be read while it stays as it is. The view owns nothing. */
lk_summary lk__summary_view(const lk_summary *summary, unsigned parts);

static inline bool has_twins(const lk_summary *summary) {
    return summary->summing && summary->states[NEGATIVE][__builtin_ctz(summary->summing)];
}

/* The index of the part that lists keys best; there must be one. */
static inline unsigned lister_of(const lk_summary *summary) {
    unsigned listing = summary->listing;
    return last_part(&listing);
}

/* One with no parts yet, or NULL. */
lk_summary *lk__summary_allocate(const lk_options *options);

/* Ends a constructor: hands the summary over, or frees it if `status` is a failure. */
lk_status lk__summary_deliver(lk_summary **out, lk_summary *summary, lk_status status);

/* The config that builds its parts. Unlike lk_summary_describe() it works nothing else out. */
lk_config lk__summary_config(const lk_summary *summary);

/* The sum of the weights of one sign, in units; LK_UNBOUNDED once it has saturated. */
uint64_t lk__summary_total(const lk_summary *summary, unsigned sign);

/* An empty part like part `index` of `summary`. */
lk_status lk__summary_new_twin(void **out, const lk_summary *summary, unsigned index);
void lk__summary_drop_twins(lk_summary *summary);

/* A merge in two steps. Prepare does all that can fail and
 * leaves nothing behind if it does. After it, either commit, which cannot fail, or abandon; both
 * summaries must stay as they are until then. */
typedef struct {
    void *replacement;  /* the finished state, or else */
    const void *source; /* what is still to be merged in place, if anything */
    void *temporary;    /* `source`, if it had to be made for the purpose */
} part_merge;

typedef struct {
    lk_summary *into;
    const lk_summary *from;
    part_merge steps[SIGNS][LK_PART_COUNT];
    ledger_merge ledger;
} summary_merge;

lk_status lk__summary_prepare_merge(summary_merge *merge, lk_summary *into, const lk_summary *from,
                                    unsigned flags, lk_error *why);
void lk__summary_commit_merge(summary_merge *merge);
void lk__summary_abandon_merge(summary_merge *merge);

/* A subtraction in two steps: the result as a new summary, which then trades places with the old.
 */
lk_status lk__summary_without(lk_summary **out, const lk_summary *from, const lk_summary *part,
                              unsigned flags, lk_error *why);

static inline void lk__summary_swap(lk_summary *a, lk_summary *b) {
    lk_summary first = *a;
    *a = *b;
    *b = first;
}

/* Whether answers have a likely lower bound. */
bool lk__summary_gives_likely(const lk_summary *summary);

/* lk_summary_count_many() before rounding, for at most BATCH_MAX keys. Needs a part that sums. */
void lk__summary_estimate(const lk_summary *summary, lk_keys keys, estimate *out);

/* These need top keys or an exact table. The visit meets each key that either sign keeps once, in
 * no order, with a quick upper bound; keys are borrowed until the summary changes. */
typedef void (*kept_key_fn)(void *context, lk_key key, fixed upper);
void lk__summary_visit(const lk_summary *summary, kept_key_fn visit, void *context);

/* The same keys, up to BATCH_MAX at a time. */
typedef void (*kept_run_fn)(void *context, lk_keys keys);
void lk__summary_visit_runs(const lk_summary *summary, kept_run_fn visit, void *context);

/* For at most BATCH_MAX keys. */
void lk__summary_keeps(const lk_summary *summary, lk_keys keys, bool *out);

/* Where one sign keeps them; NULL if it has no such part. */
const key_table *lk__summary_table(const lk_summary *summary, unsigned sign);

/* False if every key is kept. Otherwise `out` bounds all the others. */
bool lk__summary_unkept(const lk_summary *summary, estimate *out);

/* Whether a file would hold every key that it lists. */
bool lk__summary_saves_all(const lk_summary *summary);

/* The body of a summary: all but its seed and provenance. Decode takes the seed from `options`,
 * whose allocator is set, and gives LK_ECORRUPT, LK_ELIMIT or LK_ENOMEM. */
lk_status lk__summary_encode(const lk_summary *summary, byte_writer *out);
lk_status lk__summary_decode(lk_summary **out, byte_reader *in, const lk_options *options);

/* What a part's digest covers, but for the seed. LK_EMISSING, LK_ENOMEM. */
lk_status lk__summary_encode_part(const lk_summary *summary, lk_part part, byte_writer *out);

#endif
