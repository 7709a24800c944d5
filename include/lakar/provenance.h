/* What a summary or timeline counted, and its ledger: the shards inside it and the time that it
 * holds of each. One rule guards every merge. Two ledgers clash where they list one shard at one
 * time, unless counting it twice changes no structure; otherwise its times are joined. */
#ifndef LAKAR_PROVENANCE_H
#define LAKAR_PROVENANCE_H

#include <lakar/common.h>

LK_BEGIN

typedef struct lk_provenance lk_provenance;

/* Descriptions, compared as text. NULL and "" are the same. */
typedef struct {
    const char *key;    /* such as "path" */
    const char *weight; /* such as "bytes" */
    const char *filter; /* such as "status=5xx" */
} lk_subject;

typedef struct {
    uint64_t id;
    uint64_t fingerprint; /* of all its records: tells a log from the same log grown longer */
    uint64_t records;
    uint64_t skipped; /* malformed records, and those that lacked a field */
    uint64_t rounded; /* weights that had more than LK_MAX_SCALE places */
    const char *name; /* for messages */
    /* Set by the library: in order, and not touching. A shard is listed for all time, and a merge
     * narrows that to the time from its timeline's first bucket to the last. */
    const lk_span *spans;
    size_t span_count;
} lk_shard;

/* Overrides LK_ESUBJECT and LK_EDUPLICATE, never a mismatch of parameters. */
enum { LK_FORCE = 1 };

/* A side without a subject merges with any. LK_ENOMEM. */
lk_status lk_provenance_set_subject(lk_provenance *provenance, lk_subject subject);

/* False if none was set. The texts are borrowed and never NULL. */
bool lk_provenance_subject(const lk_provenance *provenance, lk_subject *out);

/* LK_EDUPLICATE if the id is there already, unless `force`; LK_ENOMEM. */
lk_status lk_provenance_add_shard(lk_provenance *provenance, const lk_shard *shard, bool force);

/* Empties the list; the subject stays. */
void lk_provenance_clear_shards(lk_provenance *provenance);

/* Forgets every shard with this id, as before listing a running shard anew. */
void lk_provenance_remove_shard(lk_provenance *provenance, uint64_t id);

/* Shards in order of id, borrowed until the next change. */
size_t lk_provenance_shards(const lk_provenance *provenance, const lk_shard **out);

/* The sums of their figures. */
lk_shard lk_provenance_totals(const lk_provenance *provenance);

/* NULL if there is none. */
const lk_shard *lk_provenance_find(const lk_provenance *provenance, uint64_t id);

/* For guarding a lone structure, which has no provenance of its own: a copy, or with NULL an empty
 * one. LK_ENOMEM. Release with lk_provenance_free(). */
lk_status lk_provenance_copy(lk_provenance **out, const lk_provenance *provenance);
void lk_provenance_free(lk_provenance *provenance);

/* What lk_summary_merge() and lk_summary_subtract() do to the provenance of these `parts`. */
lk_status lk_provenance_merge(lk_provenance *into, const lk_provenance *from, unsigned parts,
                              unsigned flags, lk_error *why);
lk_status lk_provenance_subtract(lk_provenance *from, const lk_provenance *part, unsigned flags,
                                 lk_error *why);

/* An id for a batch that has a name, such as "web1/2027-01-01T05". */
uint64_t lk_shard_id(const void *name, size_t size);

/* Sum this over a shard's batches, wrapping, for its fingerprint: neither order nor batching
 * matters. `weights` and `times` may be NULL. */
uint64_t lk_fingerprint(lk_keys keys, const lk_weights *weights, const int64_t *times,
                        uint64_t seed);

LK_END

#endif
