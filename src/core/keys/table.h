/* Keys with their counts: the storage under top keys and the exact table.
 *
 *     tags    | 15 slots | 15 slots | ...          the index: a bucket is found by the hash, and
 *     refs    | 15 slots | 15 slots | ...          a key that is absent touches only its tags
 *     arena   | record key | record key | ...      in order of arrival, 8-byte aligned
 *
 * The arena is the state. The index is derived from it and may be rebuilt at any time, so nothing
 * that a caller can see depends on where a key landed. Keys are equal only if their bytes are. */
#ifndef LAKAR_CORE_KEYS_TABLE_H
#define LAKAR_CORE_KEYS_TABLE_H

#include "core/arithmetic.h"
#include "core/batch.h"
#include "simd/dispatch.h"

#include <string.h>

typedef struct {
    uint64_t count; /* top keys: the upper bound */
    union {
        uint64_t error;      /* top keys: upper minus lower bound */
        uint64_t weightless; /* exact table: times added with weight 0 */
    };
    uint64_t hash;
    uint32_t size;
    bool is_integer; /* known to be the text of an unsigned integer, which its hash identifies */
    unsigned char key[];
} record;

/* A record's place in the arena, in units of RECORD_ALIGN; 0 is none. */
typedef uint32_t record_ref;

enum {
    RECORD_ALIGN = 8,
    RECORD_OVERHEAD = offsetof(record, key) + RECORD_ALIGN - 1, /* at most, beyond the key */
    BUCKET_SLOTS = 15,
    BUCKET_LOAD = 9, /* keys a bucket, at most, on average */
    /* No key lies further from its bucket. Chance gets there once in 1e12 buckets. */
    PROBE_MAX = 16
};

#define KEY_SIZE_MAX UINT32_MAX
#define ARENA_MAX min_u64(SIZE_MAX / 2, (uint64_t)UINT32_MAX * RECORD_ALIGN)

typedef struct {
    uint16_t slots[BUCKET_SLOTS]; /* the low bits of each hash, filled in order */
    uint16_t state;               /* slots used; and SPILLED, once a key has found it full */
} bucket_tags;

typedef struct {
    record_ref slots[BUCKET_SLOTS + 1]; /* 0 in the last, and where empty */
} bucket_refs;

enum { SPILLED = 0x8000, BUCKET_SIZE = sizeof(bucket_tags) + sizeof(bucket_refs) };

typedef struct key_table {
    const lk_allocator *allocator;
    unsigned char *arena;
    size_t arena_size;
    size_t end; /* of the last record */
    bucket_refs *refs;
    bucket_tags *tags; /* in the same block */
    size_t buckets;
    size_t keys;
    size_t text;   /* bytes in all keys */
    uint64_t salt; /* not 0 once crafted keys have made the index take a secret hash */
} key_table;

static inline key_table empty_key_table(const lk_allocator *allocator) {
    return (key_table){.allocator = allocator, .end = RECORD_ALIGN};
}

static inline size_t record_span(size_t key_size) {
    return (key_size + RECORD_OVERHEAD) & ~(size_t)(RECORD_ALIGN - 1);
}

static inline record *record_at(const key_table *table, record_ref ref) {
    return (record *)(table->arena + (size_t)ref * RECORD_ALIGN);
}

static inline record_ref ref_of(const key_table *table, const record *entry) {
    return (record_ref)(((const unsigned char *)entry - table->arena) / RECORD_ALIGN);
}

static inline lk_key record_key(const record *entry) {
    return (lk_key){entry->key, entry->size};
}

/* for (record *r = first_record(table); r; r = next_record(table, r)) */
static inline record *first_record(const key_table *table) {
    return table->keys ? record_at(table, 1) : NULL;
}

static inline record *next_record(const key_table *table, record *entry) {
    unsigned char *next = (unsigned char *)entry + record_span(entry->size);
    return next < table->arena + table->end ? (record *)next : NULL;
}

/* The same walk for those who hold only a number, which starts at 0. */
static inline const record *key_table_next(const key_table *table, size_t *cursor) {
    if (RECORD_ALIGN + *cursor >= table->end) return NULL;
    const record *entry = (const record *)(table->arena + RECORD_ALIGN + *cursor);
    *cursor += record_span(entry->size);
    return entry;
}

/* False only for a key that an exact table watches and has not met. */
static inline bool was_added(const record *entry) {
    return entry->count || entry->weightless;
}

static inline size_t key_table_memory(const key_table *table) {
    return table->arena_size + table->buckets * BUCKET_SIZE;
}

/* The arena and index that are sure to hold `keys` keys of `text` bytes in all. */
static inline uint64_t arena_for(uint64_t keys, uint64_t text) {
    return add_saturating(multiply_saturating(keys, RECORD_OVERHEAD),
                          add_saturating(text, RECORD_ALIGN));
}

static inline uint64_t buckets_for(uint64_t keys) {
    return keys / BUCKET_LOAD + 1;
}

/* Whether `keys` more keys of `text` bytes fit without growing. */
static inline bool key_table_has_room(const key_table *table, uint64_t keys, uint64_t text) {
    return add_saturating(table->end, arena_for(keys, text)) <= table->arena_size &&
           table->keys + keys < table->buckets * BUCKET_LOAD;
}

/* The most text that a batch can bring. */
static inline uint64_t batch_text(lk_keys keys) {
    if (keys.type != LK_KEYS_BYTES) return keys.count * INT_TEXT_MAX;
    uint64_t text = 0;
    for (size_t i = 0; i < keys.count; i++) text += ((const lk_key *)keys.items)[i].size;
    return text;
}

static inline uint64_t weight_at(const hashed_batch *batch, size_t index) {
    return batch->weights ? batch->weights[index] : 1;
}

/* A key with all that a table needs to know of it. */
typedef struct {
    lk_key key;
    uint64_t hash;
    bool is_integer;
} hashed_key;

static inline bool is_unsigned_at(lk_keys keys, size_t index) {
    return keys.type == LK_KEYS_UINT64 ||
           (keys.type == LK_KEYS_INT64 && ((const int64_t *)keys.items)[index] >= 0);
}

static inline hashed_key hashed_key_at(lk_keys keys, size_t index, char text[INT_TEXT_MAX]) {
    return (hashed_key){key_at(keys, index, text), keys.hashes[index], is_unsigned_at(keys, index)};
}

static inline hashed_key hashed_key_of(const record *entry) {
    return (hashed_key){record_key(entry), entry->hash, entry->is_integer};
}

/* Where the index files a key. */
uint64_t lk__key_table_salted(const key_table *table, lk_key key);

static inline uint64_t index_hash(const key_table *table, const hashed_key *key) {
    return table->salt ? lk__key_table_salted(table, key->key) : key->hash;
}

static inline void prefetch_bucket(const key_table *table, uint64_t hash) {
    size_t at = scale_to(hash, table->buckets);
    __builtin_prefetch(&table->tags[at], 1);
    __builtin_prefetch(&table->refs[at], 1);
}

/* Positions in a batch, in order. */
typedef struct {
    size_t count;
    uint8_t at[BATCH_MAX + 8]; /* written eight at a time */
} positions;

typedef struct {
    record_ref refs[BATCH_MAX]; /* by position */
    positions hits, misses;
} lookup;

typedef struct {
    record *(*find)(const key_table *table, const hashed_key *key);
    /* `keys` have their hashes, and for find_many() are at most BATCH_MAX. */
    record *(*find_at)(const key_table *table, const lk_keys *keys, size_t index);
    void (*find_many)(const key_table *table, const lk_keys *keys, lookup *out);
} key_table_kernel;

DECLARE_KERNELS(key_table_kernel, key_table);

static inline record *key_table_find(const key_table *table, const hashed_key *key) {
    return PICK_KERNEL(key_table)->find(table, key);
}

static inline record *key_table_find_at(const key_table *table, const lk_keys *keys, size_t index) {
    return PICK_KERNEL(key_table)->find_at(table, keys, index);
}

static inline record *find_bytes(const key_table *table, const void *key, size_t size,
                                 uint64_t seed) {
    return key_table_find(table, &(hashed_key){{key, size}, lk_hash(key, size, seed), false});
}

static inline record *find_integer(const key_table *table, uint64_t key, uint64_t seed) {
    uint64_t hash = lk_hash_int(key, seed);
    return key_table_find_at(table, &(lk_keys){LK_KEYS_UINT64, &key, 1, &hash}, 0);
}

static inline void key_table_find_many(const key_table *table, const lk_keys *keys, lookup *out) {
    PICK_KERNEL(key_table)->find_many(table, keys, out);
}

/* One table's records, a run at a time, each with its counterpart in another:
 *
 *     pairing run;
 *     for (start_pairing(&run, from); lk__pair_next_run(&run, from, into);) ... */
typedef struct {
    record *next;
    size_t count;
    const record *theirs[BATCH_MAX];
    record *ours[BATCH_MAX]; /* NULL if absent; good until records move */
} pairing;

static inline void start_pairing(pairing *run, const key_table *from) {
    run->next = first_record(from);
}

bool lk__pair_next_run(pairing *run, const key_table *from, const key_table *into);

typedef struct {
    uint64_t arena, buckets;
} table_size;

/* Grows the blocks that are smaller than this, one at a time, each beside its old self. LK_ENOMEM.
 */
lk_status lk__key_table_grow(key_table *table, table_size size);

/* LK_ENOMEM; `out` can be released either way. */
lk_status lk__key_table_copy(key_table *out, const key_table *table);
void lk__key_table_release(key_table *table);

/* Adds a key that is not there, with zero counts. Arena and index must have room. */
record *lk__key_table_insert(key_table *table, const hashed_key *key);

/* Drops the records for which `keeps` is false. The others stay in order, but move. */
void lk__key_table_sift(key_table *table, bool (*keeps)(void *context, const record *entry),
                        void *context);

#endif
