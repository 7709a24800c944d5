/* Provenance as a summary or timeline holds it: by value, and changed in two steps like a part. */
#ifndef LAKAR_BOOK_LEDGER_PROVENANCE_H
#define LAKAR_BOOK_LEDGER_PROVENANCE_H

#include <lakar/provenance.h>

#include "core/codec.h"

enum { SUBJECT_TEXTS = 3 };

struct lk_provenance {
    const lk_allocator *allocator;
    char *subject[SUBJECT_TEXTS]; /* key, weight and filter; all NULL if none was set */
    lk_shard *shards;             /* sorted by every field in turn; it owns their names */
    size_t count, capacity;
};

static inline lk_provenance empty_provenance(const lk_allocator *allocator) {
    return (lk_provenance){.allocator = allocator};
}

/* With a NUL after it; NULL without memory. */
char *lk__copy_text(const lk_allocator *allocator, const void *text, size_t size);

/* The order of the list. */
int lk__compare_shards(const lk_shard *a, const lk_shard *b);

/* Room for `more` shards; false without memory. */
bool lk__provenance_reserve(lk_provenance *provenance, size_t more);

/* Releases what it holds and leaves it empty. */
void lk__provenance_clear(lk_provenance *provenance);

/* `out` is empty, and stays so on LK_ENOMEM. */
lk_status lk__provenance_copy(lk_provenance *out, const lk_provenance *provenance);
size_t lk__provenance_memory(const lk_provenance *provenance);

/* Checks a merge of two holders of these `parts` (LK_ESUBJECT, LK_EDUPLICATE, LK_ENOMEM) and puts
 * what `into` will gain in `gain`. Then either merge that, which cannot fail, or clear it. */
lk_status lk__provenance_prepare_merge(lk_provenance *gain, lk_provenance *into,
                                       const lk_provenance *from, unsigned parts, unsigned flags,
                                       lk_error *why);
void lk__provenance_merge(lk_provenance *into, lk_provenance *gain);

/* LK_ESUBJECT; LK_EABSENT unless each shard of `part` is there with the same fingerprint. */
lk_status lk__provenance_check_subtract(const lk_provenance *from, const lk_provenance *part,
                                        unsigned flags, lk_error *why);
void lk__provenance_subtract(lk_provenance *from, const lk_provenance *part);

void lk__provenance_encode(const lk_provenance *provenance, byte_writer *out);

/* `out` is empty, and stays so on failure. */
lk_status lk__provenance_decode(lk_provenance *out, byte_reader *in);

#endif
