/* The entry list that top keys and the exact table share in a file (docs/format/top.md). */
#include "sketch/key_list.h"

enum { ENTRY_SIZE_MIN = 3 };

void lk__write_records(const ranked *items, size_t count, writer *out) {
    uint64_t text = 0;
    for (size_t i = 0; i < count; i++) text += items[i].entry->size;
    write_varint(out, count);
    write_varint(out, text);
    for (size_t i = 0; i < count; i++) {
        const record *entry = items[i].entry;
        write_varint(out, i ? items[i - 1].entry->count - entry->count : entry->count);
        write_varint(out, entry->error);
        write_varint(out, entry->size);
        write_bytes(out, entry->key, entry->size);
    }
}

/* NULL if the entry is damaged, out of order or a repeat. */
static const record *read_record(key_table *table, reader *in, uint64_t seed, uint64_t text,
                                 const record *previous) {
    uint64_t step = read_varint(in), error = read_varint(in), size = read_varint(in);
    hashed_key key = {.key = {read_bytes(in, size), size}};
    if (in->failed || size > KEY_SIZE_MAX || size > text - table->text) return NULL;
    if (previous &&
        (step ? step > previous->count : lk__compare_keys(record_key(previous), key.key) >= 0))
        return NULL;
    key.hash = lk_hash(key.key.data, size, seed);
    if (key_table_find(table, &key)) return NULL;
    record *entry = lk__key_table_insert(table, &key);
    entry->count = previous ? previous->count - step : step;
    entry->error = error;
    return entry;
}

bool lk__read_list_head(reader *in, list_head *head) {
    head->keys = read_varint(in);
    head->text = read_varint(in);
    return !in->failed && head->text <= reader_left(in) &&
           head->keys <= (reader_left(in) - head->text) / ENTRY_SIZE_MIN;
}

lk_status lk__read_records(key_table *table, reader *in, list_head head, table_size size,
                           uint64_t seed) {
    if (!head.keys) return head.text ? LK_ECORRUPT : LK_OK;
    if (size.arena > ARENA_MAX || !reader_claim(in, size.arena + size.buckets * BUCKET_SIZE))
        return LK_ELIMIT;
    if (lk__key_table_grow(table, size)) return LK_ENOMEM;
    const record *previous = NULL;
    while (table->keys < head.keys) {
        previous = read_record(table, in, seed, head.text, previous);
        if (!previous) return LK_ECORRUPT;
    }
    return table->text == head.text ? LK_OK : LK_ECORRUPT;
}
