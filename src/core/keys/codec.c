/* The entry list that top keys and the exact table share in a file (docs/format/top.md). */
#include "core/keys/list.h"

enum { ENTRY_SIZE_MIN = 3 };

void lk__write_records(const ranked *items, size_t count, byte_writer *out) {
    uint64_t text = 0;
    for (size_t i = 0; i < count; i++) text += items[i].entry->size;
    write_varint(out, count);
    write_varint(out, text);
    for (size_t i = 0; i < count; i++) {
        const record *entry = items[i].entry;
        prefetch_ranked(items, i, count);
        write_varint(out, i ? items[i - 1].entry->count - entry->count : entry->count);
        write_varint(out, entry->error);
        write_varint(out, entry->size);
        write_bytes(out, entry->key, entry->size);
    }
}

/* Entries as the file has them. They are read a run at a time, so that their buckets can be
 * fetched together. */
typedef struct {
    size_t count;
    lk_key keys[BATCH_MAX];
    uint64_t steps[BATCH_MAX], extras[BATCH_MAX], hashes[BATCH_MAX];
} entry_run;

static bool read_run(entry_run *run, byte_reader *in, const key_table *table, uint64_t seed) {
    for (size_t i = 0; i < run->count; i++) {
        run->steps[i] = read_varint(in);
        run->extras[i] = read_varint(in);
        uint64_t size = read_varint(in);
        run->keys[i] = (lk_key){read_bytes(in, size), size};
    }
    if (in->failed) return false;
    lk_hash_many(lk_byte_keys(run->keys, run->count), seed, run->hashes);
    for (size_t i = 0; i < run->count; i++) prefetch_bucket(table, run->hashes[i]);
    return true;
}

/* False if an entry is out of order, is a repeat or brings more than `text` bytes in all. */
static bool insert_run(key_table *table, const entry_run *run, uint64_t text, const record **last) {
    for (size_t i = 0; i < run->count; i++) {
        hashed_key key = {.key = run->keys[i], .hash = run->hashes[i]};
        const record *previous = *last;
        uint64_t step = run->steps[i];
        if (key.key.size > min_u64(KEY_SIZE_MAX, text - table->text)) return false;
        if (previous &&
            (step ? step > previous->count : lk__compare_keys(record_key(previous), key.key) >= 0))
            return false;
        if (key_table_find(table, &key)) return false;
        record *entry = lk__key_table_insert(table, &key);
        entry->count = previous ? previous->count - step : step;
        entry->error = run->extras[i];
        *last = entry;
    }
    return true;
}

bool lk__read_list_head(byte_reader *in, list_head *head) {
    head->keys = read_varint(in);
    head->text = read_varint(in);
    return !in->failed && head->text <= reader_left(in) &&
           head->keys <= (reader_left(in) - head->text) / ENTRY_SIZE_MIN;
}

lk_status lk__read_records(key_table *table, byte_reader *in, list_head head, table_size size,
                           uint64_t seed) {
    if (!head.keys) return head.text ? LK_ECORRUPT : LK_OK;
    if (size.arena > ARENA_MAX || !reader_claim(in, size.arena + size.buckets * BUCKET_SIZE))
        return LK_ELIMIT;
    if (lk__key_table_grow(table, size)) return LK_ENOMEM;
    const record *last = NULL;
    entry_run run;
    while (table->keys < head.keys) {
        run.count = min_u64(head.keys - table->keys, BATCH_MAX);
        if (!read_run(&run, in, table, seed) || !insert_run(table, &run, head.text, &last))
            return LK_ECORRUPT;
    }
    return table->text == head.text ? LK_OK : LK_ECORRUPT;
}
