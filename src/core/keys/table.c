/* Growing, filling and sifting a key table; look-ups are in kernels/key_table.c. */
#include "core/keys/table.h"

#include "core/memory.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t lk__key_table_salted(const key_table *table, lk_key key) {
    return XXH3_64bits_withSeed(key.data, key.size, table->salt);
}

/* False if every bucket within reach is full. */
static inline bool file_record(key_table *table, const record *entry) {
    hashed_key key = hashed_key_of(entry);
    uint64_t hash = index_hash(table, &key);
    size_t at = scale_to(hash, table->buckets);
    for (unsigned probe = 0; probe < PROBE_MAX; probe++) {
        bucket_tags *tags = &table->tags[at];
        if (tags->state < BUCKET_SLOTS) {
            unsigned slot = tags->state++;
            tags->slots[slot] = (uint16_t)hash;
            table->refs[at].slots[slot] = ref_of(table, entry);
            return true;
        }
        tags->state |= SPILLED;
        if (++at == table->buckets) at = 0;
    }
    return false;
}

static bool file_all(key_table *table) {
    enum { LEAD = 16 };
    record *ahead = first_record(table);
    for (int i = 0; ahead && i < LEAD; i++) ahead = next_record(table, ahead);
    for (record *entry = first_record(table); entry; entry = next_record(table, entry)) {
        if (ahead) {
            prefetch_bucket(table, ahead->hash);
            ahead = next_record(table, ahead);
        }
        if (!file_record(table, entry)) return false;
    }
    return true;
}

static void clear_index(key_table *table) {
    memset(table->refs, 0, table->buckets * BUCKET_SIZE);
}

/* The seed is public, so keys can be made to collide. They cannot be aimed at a hash that is
 * seeded by addresses, which the system randomises. */
static void file_all_salted(key_table *table) {
    do {
        uint64_t secret = mix64((uintptr_t)table->refs) ^ (uintptr_t)&table;
        table->salt = mix64(table->salt + secret) | 1;
        clear_index(table);
    } while (!file_all(table));
}

static lk_status grow_arena(key_table *table, size_t size) {
    if (size <= table->arena_size) return LK_OK;
    unsigned char *arena = allocate(table->allocator, size);
    if (!arena) return LK_ENOMEM;
    if (table->keys) memcpy(arena, table->arena, table->end);
    release(table->allocator, table->arena, table->arena_size);
    table->arena = arena;
    table->arena_size = size;
    return LK_OK;
}

static lk_status grow_index(key_table *table, size_t buckets) {
    if (buckets <= table->buckets) return LK_OK;
    bucket_refs *refs = allocate(table->allocator, buckets * BUCKET_SIZE);
    if (!refs) return LK_ENOMEM;
    release(table->allocator, table->refs, table->buckets * BUCKET_SIZE);
    table->refs = refs;
    table->tags = (bucket_tags *)(refs + buckets);
    table->buckets = buckets;
    if (!file_all(table)) file_all_salted(table);
    return LK_OK;
}

lk_status lk__key_table_grow(key_table *table, table_size size) {
    return grow_arena(table, size.arena) ? LK_ENOMEM : grow_index(table, size.buckets);
}

lk_status lk__key_table_copy(key_table *out, const key_table *table) {
    key_table copy = empty_key_table(table->allocator);
    lk_status status = lk__key_table_grow(&copy, (table_size){table->arena_size, table->buckets});
    if (table->keys && copy.arena && copy.refs) {
        memcpy(copy.arena, table->arena, table->end);
        memcpy(copy.refs, table->refs, table->buckets * BUCKET_SIZE);
        copy.end = table->end;
        copy.keys = table->keys;
        copy.text = table->text;
        copy.salt = table->salt;
    }
    *out = copy;
    return status;
}

void lk__key_table_release(key_table *table) {
    release(table->allocator, table->arena, table->arena_size);
    release(table->allocator, table->refs, table->buckets * BUCKET_SIZE);
}

record *lk__key_table_insert(key_table *table, const hashed_key *key) {
    size_t size = key->key.size;
    record *entry = (record *)(table->arena + table->end);
    *entry = (record){.hash = key->hash, .size = (uint32_t)size, .is_integer = key->is_integer};
    if (size) memcpy(entry->key, key->key.data, size);
    table->end += record_span(size);
    table->keys++;
    table->text += size;
    if (!file_record(table, entry)) file_all_salted(table);
    return entry;
}

bool lk__pair_next_run(pairing *run, const key_table *from, const key_table *into) {
    lk_key items[BATCH_MAX];
    uint64_t hashes[BATCH_MAX];
    size_t count = 0;
    for (; run->next && count < BATCH_MAX; run->next = next_record(from, run->next), count++) {
        run->theirs[count] = run->next;
        items[count] = record_key(run->next);
        hashes[count] = run->next->hash;
    }
    if (!count) return false;
    lookup found;
    key_table_find_many(into, &(lk_keys){LK_KEYS_BYTES, items, count, hashes}, &found);
    for (size_t i = 0; i < count; i++) {
        run->ours[i] = found.refs[i] ? record_at(into, found.refs[i]) : NULL;
        if (into->buckets) prefetch_bucket(into, hashes[i]);
    }
    run->count = count;
    return true;
}

void lk__key_table_sift(key_table *table, bool (*keeps)(void *context, const record *entry),
                        void *context) {
    if (!table->keys) return;
    /* Survivors from `run` on have yet to be moved to `end`, all in one piece. */
    size_t end = RECORD_ALIGN, run = end;
    for (size_t at = end, span = 0; at < table->end; at += span) {
        const record *entry = (const record *)(table->arena + at);
        span = record_span(entry->size);
        if (keeps(context, entry)) continue;
        table->keys--;
        table->text -= entry->size;
        if (run < at && end < run) memmove(table->arena + end, table->arena + run, at - run);
        end += at - run;
        run = at + span;
    }
    memmove(table->arena + end, table->arena + run, table->end - run);
    end += table->end - run;
    if (end == table->end) return;
    table->end = end;
    clear_index(table);
    if (!file_all(table)) file_all_salted(table);
}
