/* A key table's records in order of rank (falling count, ties in byte order), for callers and for
 * files. */
#ifndef LAKAR_CORE_KEYS_LIST_H
#define LAKAR_CORE_KEYS_LIST_H

#include <lakar/top.h>

#include "core/codec.h"
#include "core/keys/table.h"

/* Borrows the memory of other types. */
typedef struct __attribute__((may_alias)) {
    uint64_t word; /* scratch for the sort */
    const record *entry;
} ranked;

/* Ranked records lie all over the arena, so a loop over them fetches ahead. */
static inline void prefetch_ranked(const ranked *items, size_t index, size_t count) {
    enum { LEAD = 16 };
    if (index + LEAD >= count) return;
    __builtin_prefetch(items[index + LEAD].entry);
    __builtin_prefetch(items[index + LEAD].entry->key + 24);
}

/* How many items it takes to rank `limit` of `keys` records. */
static inline size_t ranking_room(size_t keys, size_t limit) {
    return limit > keys / 2 ? keys : 2 * limit;
}

/* Byte order, a prefix first. */
int lk__compare_keys(lk_key a, lk_key b);

/* Puts up to `limit` records at the start of `items`, and returns how many. If `shows` is given,
 * only those for which it is true. */
size_t lk__rank_records(const key_table *table, bool (*shows)(const record *entry), size_t limit,
                        ranked *items);

/* The same, into a caller's list. Allocates nothing. */
size_t lk__list_records(const key_table *table, bool (*shows)(const record *entry),
                        lk_bounds (*bounds)(const record *entry), lk_entry *out, size_t limit);

/* The entry list of docs/format/top.md. */
void lk__write_records(const ranked *items, size_t count, byte_writer *out);

typedef struct {
    uint64_t keys, text;
} list_head;

/* False if the rest of the input is too short for such a list. */
bool lk__read_list_head(byte_reader *in, list_head *head);

/* Into an empty table, which it first grows to `size`. LK_ECORRUPT unless the entries are in order,
 * distinct and as the head says; LK_ELIMIT, LK_ENOMEM. */
lk_status lk__read_records(key_table *table, byte_reader *in, list_head head, table_size size,
                           uint64_t seed);

#endif
