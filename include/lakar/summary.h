/* A summary: several structures fed from one hash, with signed decimal weights and provenance.
 * Each question is answered from whichever of its parts know best. */
#ifndef LAKAR_SUMMARY_H
#define LAKAR_SUMMARY_H

#include <lakar/amount.h>
#include <lakar/bloom.h>
#include <lakar/cms.h>
#include <lakar/cuckoo.h>
#include <lakar/exact.h>
#include <lakar/hll.h>
#include <lakar/parts.h>
#include <lakar/provenance.h>
#include <lakar/top.h>

LK_BEGIN

typedef struct lk_summary lk_summary;

/* The most that such a summary holds, apart from an exact table's keys and provenance. Negative
 * weights add a second Count-Min and top keys. 0 if the config is not valid. */
size_t lk_summary_memory_for(const lk_config *config);

/* A NULL config gives the defaults. LK_ERANGE, LK_ENOMEM. Release with lk_summary_free(). */
lk_status lk_summary_new(lk_summary **out, const lk_config *config, const lk_options *options,
                         lk_error *why);

/* A summary that counts just these keys, exactly, and passes over all others but for the total. It
 * answers count, seen and top for them, and merges with its copies. It cannot be saved. */
lk_status lk_summary_new_watching(lk_summary **out, lk_keys keys, const lk_options *options);
lk_status lk_summary_copy(lk_summary **out, const lk_summary *summary);
void lk_summary_free(lk_summary *summary);

/* HyperLogLog and the filters see each key whatever its weight. `weights` is NULL for 1 each.
 * LK_EFULL, LK_EOVERFLOW, LK_ERANGE, LK_ENOMEM; a batch then stops, and `added` (optional) is how
 * many keys went in, each into every part. */
lk_status lk_summary_add(lk_summary *summary, const void *key, size_t size, uint64_t weight);
lk_status lk_summary_add_int(lk_summary *summary, uint64_t key, uint64_t weight);
lk_status lk_summary_add_many(lk_summary *summary, lk_keys keys, const lk_weights *weights,
                              size_t *added);

/* As lk_top_reserve(), for adds whose weights are whole and not negative.
 * LK_EUNKNOWN with a cuckoo filter or an exact table, which may refuse any key; LK_ENOMEM. */
lk_status lk_summary_reserve(lk_summary *summary, size_t keys, size_t bytes);

/* LK_EMISSING without Count-Min, top keys or an exact table. */
lk_status lk_summary_count(const lk_summary *summary, const void *key, size_t size, lk_answer *out);
lk_status lk_summary_count_int(const lk_summary *summary, uint64_t key, lk_answer *out);
lk_status lk_summary_count_many(const lk_summary *summary, lk_keys keys, lk_answer *out);

/* The same without likely lower bounds, which after each change cost a pass over Count-Min: for
 * questions that alternate with adds. */
lk_status lk_summary_count_certain(const lk_summary *summary, lk_keys keys, lk_answer *out);

/* Up to `limit` keys by falling upper bound, ties in byte order. `drop_doubtful` leaves out rows
 * that are mostly error (upper > 2 * lower). LK_EMISSING without top keys or an exact table. */
lk_status lk_summary_top(const lk_summary *summary, size_t limit, bool drop_doubtful,
                         lk_ranking *out);

/* LK_EMISSING without HyperLogLog or an exact table. */
lk_status lk_summary_distinct(const lk_summary *summary, lk_interval *out);
lk_status lk_summary_overlap(const lk_summary *a, const lk_summary *b, lk_overlap *out);

/* LK_EMISSING without a filter or an exact table. */
lk_status lk_summary_may_contain_many(const lk_summary *summary, lk_keys keys, bool *out);

/* The chance that the call above is true of a key never added: 0 from an exact table. */
double lk_summary_fp_rate(const lk_summary *summary);

/* Bounds on after minus before, for up to `limit` keys that rose most and as many that fell most,
 * the largest change first; only keys whose bounds exclude zero. Each ceiling is on the size of a
 * change left out. Parameters need not match. LK_EMISSING as lk_summary_top(); LK_ENOMEM. */
lk_status lk_summary_diff(const lk_summary *before, const lk_summary *after, size_t limit,
                          lk_ranking *rose, lk_ranking *fell);

/* The same among these distinct keys alone; the ceilings cover no others. */
lk_status lk_summary_diff_keys(const lk_summary *before, const lk_summary *after,
                               const lk_key *keys, size_t count, size_t limit, lk_ranking *rose,
                               lk_ranking *fell);

/* Merges every part or none. A repeated shard is no error where no part sums (only HyperLogLog and
 * Bloom). LK_EPARTS, LK_ESUBJECT, LK_EDUPLICATE, and whatever a part's merge gives. */
lk_status lk_summary_merge(lk_summary *into, const lk_summary *from, unsigned flags, lk_error *why);

/* Takes `part` back out, all or none; it needs at least the structures of `from`. If it lists
 * shards, those very shards must be in `from`, and leave it. If it lists none, its keys are assumed
 * to have been added, and `from` is marked for good.
 * LK_EFORGET with HyperLogLog, Bloom or top keys; LK_EABSENT, LK_ESATURATED, any mismatch. */
lk_status lk_summary_subtract(lk_summary *from, const lk_summary *part, unsigned flags,
                              lk_error *why);

/* Drops all other parts. LK_EMISSING if one of `parts` is not there; LK_ERANGE for none. */
lk_status lk_summary_keep_only(lk_summary *summary, unsigned parts);

/* Changes the shape of the top keys: a wider table loses less over many merges. Bounds still hold.
 * LK_EMISSING, LK_ERANGE, LK_ENOMEM. */
lk_status lk_summary_reshape_top(lk_summary *summary, lk_top_shape shape);

/* lk_top_stays_exact() for weights of either sign; false without top keys. */
bool lk_summary_top_stays_exact(const lk_summary *summary, size_t keys, size_t bytes);

typedef struct {
    lk_config config; /* builds a summary that merges with this one */
    uint64_t seed;
    bool has_total; /* some part sums weights */
    lk_amount total;
    unsigned scale;        /* the parts count in units of 10^-scale */
    bool has_negative;     /* a negative weight was added */
    bool assumes_removals; /* keys were removed on trust, and bounds hold only if they went in */
} lk_summary_info;

lk_summary_info lk_summary_describe(const lk_summary *summary);
size_t lk_summary_memory(const lk_summary *summary);

/* What one part says of itself. LK_EMISSING. */
lk_status lk_summary_describe_part(const lk_summary *summary, lk_part part, lk_description *out);

/* The parts, borrowed until the summary changes; NULL if absent. Those that sum hold the positive
 * weights. */
const lk_cms *lk_summary_cms(const lk_summary *summary);
const lk_hll *lk_summary_hll(const lk_summary *summary);
const lk_top *lk_summary_top_keys(const lk_summary *summary);
const lk_bloom *lk_summary_bloom(const lk_summary *summary);
const lk_cuckoo *lk_summary_cuckoo(const lk_summary *summary);
const lk_exact *lk_summary_exact(const lk_summary *summary);

/* Borrowed for the summary's life; never NULL. */
const lk_provenance *lk_summary_provenance(const lk_summary *summary);
lk_provenance *lk_summary_edit_provenance(lk_summary *summary);

LK_END

#endif
