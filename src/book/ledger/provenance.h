/* Provenance as a summary or timeline holds it: by value, and changed in two steps like a part. */
#ifndef LAKAR_BOOK_LEDGER_PROVENANCE_H
#define LAKAR_BOOK_LEDGER_PROVENANCE_H

#include <lakar/provenance.h>

#include "core/codec.h"

enum { SUBJECT_TEXTS = 3 };

/* "key", "weight" and "filter". */
extern const char *const lk__subject_fields[SUBJECT_TEXTS];

struct lk_provenance {
    const lk_allocator *allocator;
    char *subject[SUBJECT_TEXTS]; /* all NULL if none was set */
    lk_shard *shards;             /* sorted by lk__compare_shards(); each owns its name and spans */
    size_t count, capacity;
    bool is_narrowed; /* no shard is listed for a time outside its holder's buckets */
};

static inline lk_provenance empty_provenance(const lk_allocator *allocator) {
    return (lk_provenance){.allocator = allocator};
}

static inline lk_span span_common(lk_span a, lk_span b) {
    return (lk_span){a.since > b.since ? a.since : b.since, a.until < b.until ? a.until : b.until};
}

static inline bool span_is_empty(lk_span span) {
    return span.since >= span.until;
}

static inline bool same_span(lk_span a, lk_span b) {
    return a.since == b.since && a.until == b.until;
}

/* provenance.c */

/* Releases what it holds and leaves it empty. */
void lk__provenance_clear(lk_provenance *provenance);
/* `out` is empty, and stays so on LK_ENOMEM. */
lk_status lk__provenance_copy(lk_provenance *out, const lk_provenance *provenance);
size_t lk__provenance_memory(const lk_provenance *provenance);
/* With a NUL after it; NULL without memory. */
char *lk__copy_text(const lk_allocator *allocator, const void *text, size_t size);

/* By their spans alone; and by every field, the spans last. */
int lk__compare_times(const lk_shard *a, const lk_shard *b);
int lk__compare_shards(const lk_shard *a, const lk_shard *b);
/* The place of the first shard with this id, or of the next. */
size_t lk__first_shard(const lk_provenance *provenance, uint64_t id);
/* Room for `more` shards; false without memory. */
bool lk__provenance_reserve(lk_provenance *provenance, size_t more);
/* Gives `shard` its own copy of `name`, and room for `spans`, which it returns; NULL without
 * memory. Its `span_count` starts at 0. */
lk_span *lk__shard_allocate(const lk_allocator *allocator, lk_shard *shard, lk_key name,
                            size_t spans);
void lk__shard_release(const lk_allocator *allocator, const lk_shard *shard);
/* Takes over sorted shards for which there is room. */
void lk__provenance_splice(lk_provenance *into, const lk_shard *shards, size_t count);

/* rule.c */

/* What a ledger is about to gain. All zeros is nothing to abandon. */
typedef struct {
    lk_provenance *into, gain;
    lk_span held;     /* by `into` */
    size_t *replaced; /* the places in `into`, rising, of shards that one in `gain` extends */
    size_t replaced_count, room;
} ledger_merge;

/* Checks a merge of two holders of these `parts`, which have buckets in the times given:
 * LK_ESUBJECT, LK_EDUPLICATE, LK_ENOMEM. Then either commit, which cannot fail, or abandon. */
lk_status lk__provenance_prepare_merge(ledger_merge *merge, lk_provenance *into, lk_span into_held,
                                       const lk_provenance *from, lk_span from_held, unsigned parts,
                                       unsigned flags, lk_error *why);
void lk__provenance_commit_merge(ledger_merge *merge);
void lk__provenance_abandon_merge(ledger_merge *merge);

/* Lists no shard outside `held`. */
void lk__provenance_narrow(lk_provenance *provenance, lk_span held);

/* The first piece in which two subjects differ, or SUBJECT_TEXTS. No subject differs from none. */
unsigned lk__subjects_differ(const lk_provenance *a, const lk_provenance *b);

/* LK_ESUBJECT if they do, unless LK_FORCE. */
lk_status lk__check_subjects(const lk_provenance *a, const lk_provenance *b, unsigned flags,
                             lk_error *why);

/* LK_ESUBJECT; LK_EABSENT unless each shard of `part` is there with its fingerprint and times. */
lk_status lk__provenance_check_subtract(const lk_provenance *from, const lk_provenance *part,
                                        unsigned flags, lk_error *why);
void lk__provenance_subtract(lk_provenance *from, const lk_provenance *part);

/* codec.c. What a failed decode has filled in is the caller's to clear. */

void lk__subject_encode(const lk_provenance *provenance, byte_writer *out);
lk_status lk__subject_decode(lk_provenance *out, byte_reader *in);

/* A book's ledger has a column for each measure. Those that are NULL are checked and passed over.
 */
void lk__ledger_encode(const lk_provenance *const *columns, size_t count, byte_writer *out);
lk_status lk__ledger_decode(lk_provenance *const *columns, size_t count, byte_reader *in);
/* The list of shards in version 1 of the format. */
lk_status lk__shard_list_decode(lk_provenance *out, byte_reader *in);

#endif
