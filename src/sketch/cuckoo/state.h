/* A cuckoo filter (Fan, Andersen, Kaminsky and Mitzenmacher, CoNEXT 2014) of any size, whose slots
 * count repeats. docs/format/cuckoo.md is the specification.
 *
 *     slot:    | repeats | fingerprint |                2 to 8 bytes; 0 if empty
 *     bucket:  | 4 heads | 4 tails |                    a head is a slot's low 16 bits
 *
 * Whatever the width, the four heads are one word and are compared at once; a tail is read only
 * when its head matches. Used slots come first, so the word also gives a bucket's fill.
 *
 * Unlike the paper's XOR, the other bucket is (hash(fingerprint) - bucket) mod buckets. Keys with
 * the same fingerprint and pair of buckets share one entry, which counts them all: that is why
 * removing one never loses another. An entry that finds no slot goes to a small stash. */
#ifndef LAKAR_SKETCH_CUCKOO_STATE_H
#define LAKAR_SKETCH_CUCKOO_STATE_H

#include <lakar/cuckoo.h>

#include "core/arithmetic.h"
#include "sketch/filter.h"

enum {
    BUCKET_SLOTS = 4,
    HEAD_BYTES = 2,
    HEAD_BITS = 16,
    MAX_SLOT_BYTES = 8,
    MIN_FINGERPRINT_BITS = 8, /* fewer give too few other buckets to reach 95% in a large table */
    MIN_REPEAT_BITS = 4,
    STASH_MAX = 16
};

typedef struct {
    filter_request request;
    uint64_t buckets;
    unsigned fingerprint_bits, slot_bytes;
} cuckoo_shape;

/* Small enough for a loop to hold in registers. */
typedef struct {
    uint8_t *bytes;
    uint64_t buckets;
    uint64_t fingerprint_mask;
    unsigned slot_bytes;
} cuckoo_table;

typedef struct {
    uint64_t bucket; /* either of its two; in the stash, the lower */
    uint64_t slot;
} cuckoo_entry;

struct lk_cuckoo {
    cuckoo_shape shape;
    cuckoo_table table;
    uint64_t seed;
    const lk_allocator *allocator;
    uint64_t entries; /* with the stash */
    unsigned stashed;
    cuckoo_entry stash[STASH_MAX];
};

static inline size_t cuckoo_table_bytes(cuckoo_shape shape) {
    return shape.buckets * BUCKET_SLOTS * shape.slot_bytes;
}

/* Tails are read and written as whole words, so the last one needs a word's room. */
static inline size_t cuckoo_padded_bytes(cuckoo_shape shape) {
    return cuckoo_table_bytes(shape) + sizeof(uint64_t);
}

static inline size_t cuckoo_memory(cuckoo_shape shape) {
    return sizeof(lk_cuckoo) + cuckoo_padded_bytes(shape);
}

static inline uint64_t cuckoo_max_buckets(unsigned slot_bytes) {
    return FILTER_MAX_BYTES / BUCKET_SLOTS / slot_bytes;
}

/* Slots */

static inline uint64_t one_repeat(cuckoo_table table) {
    return table.fingerprint_mask + 1;
}

static inline uint64_t slot_mask(cuckoo_table table) {
    return UINT64_MAX >> (64 - 8 * table.slot_bytes);
}

static inline bool is_saturated(cuckoo_table table, uint64_t slot) {
    return (slot | table.fingerprint_mask) == slot_mask(table);
}

/* The bits of a head that belong to the fingerprint. They are never all zero in a used slot. */
static inline uint64_t head_mask(cuckoo_table table) {
    return table.fingerprint_mask & 0xffff;
}

/* Buckets */

static inline uint64_t load_word(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline void store_word(uint8_t *bytes, uint64_t word) {
    memcpy(bytes, &word, sizeof word);
}

static inline uint8_t *bucket_at(cuckoo_table table, uint64_t bucket) {
    return table.bytes + bucket * BUCKET_SLOTS * table.slot_bytes;
}

static inline uint64_t heads_of(cuckoo_table table, uint64_t bucket) {
    return load_word(bucket_at(table, bucket));
}

static inline bool is_full(uint64_t heads) {
    return heads >> (64 - HEAD_BITS);
}

static inline unsigned slots_used(uint64_t heads) {
    return (unsigned)(63 - __builtin_clzll(heads | 1)) / HEAD_BITS + (heads != 0);
}

static inline uint8_t *tail_at(cuckoo_table table, uint8_t *bucket, unsigned index) {
    return bucket + BUCKET_SLOTS * HEAD_BYTES + index * (table.slot_bytes - HEAD_BYTES);
}

static inline uint64_t get_slot(cuckoo_table table, uint64_t bucket, unsigned index) {
    uint8_t *bytes = bucket_at(table, bucket);
    uint16_t head;
    memcpy(&head, bytes + index * HEAD_BYTES, sizeof head);
    if (table.slot_bytes == HEAD_BYTES) return head;
    return (load_word(tail_at(table, bytes, index)) << HEAD_BITS | head) & slot_mask(table);
}

static inline void flip_word(uint8_t *bytes, uint64_t bits) {
    store_word(bytes, load_word(bytes) ^ bits);
}

/* XORs `bits` into a slot. Where it can, it writes words whose addresses do not depend on `index`:
 * a CPU may hold back every later load until it knows where a store goes. */
static inline void flip_slot(cuckoo_table table, uint64_t bucket, unsigned index, uint64_t bits) {
    uint8_t *bytes = bucket_at(table, bucket);
    flip_word(bytes, (bits & 0xffff) << index * HEAD_BITS);
    unsigned tail_bits = 8 * table.slot_bytes - HEAD_BITS;
    if (tail_bits > 64 / BUCKET_SLOTS)
        flip_word(tail_at(table, bytes, index), bits >> HEAD_BITS);
    else if (tail_bits)
        flip_word(tail_at(table, bytes, 0), bits >> HEAD_BITS << index * tail_bits);
}

static inline void set_slot(cuckoo_table table, uint64_t bucket, unsigned index, uint64_t slot) {
    flip_slot(table, bucket, index, get_slot(table, bucket, index) ^ slot);
}

/* Positions */

static inline uint64_t other_bucket(cuckoo_table table, uint64_t bucket, uint64_t slot) {
    /* With one multiplication the sums would be evenly spaced, and the table would fill unevenly.
     */
    uint64_t hash = (slot & table.fingerprint_mask) * GOLDEN_GAMMA;
    uint64_t sum = scale_to((hash ^ hash >> 32) * GOLDEN_GAMMA, table.buckets);
    return sum - bucket + (table.buckets & (0 - (uint64_t)(sum < bucket)));
}

static inline lk_cuckoo_position position_of_entry(cuckoo_table table, cuckoo_entry entry) {
    return (lk_cuckoo_position){{entry.bucket, other_bucket(table, entry.bucket, entry.slot)},
                                entry.slot & table.fingerprint_mask};
}

static inline lk_cuckoo_position position_of_hash(cuckoo_table table, uint64_t hash) {
    uint64_t fingerprint = (hash & table.fingerprint_mask) | ((hash & head_mask(table)) == 0);
    return position_of_entry(table, (cuckoo_entry){scale_to(hash, table.buckets), fingerprint});
}

/* Entries */

/* Where an entry lies: a slot of a bucket, or of the stash. */
typedef struct {
    uint64_t bucket;
    unsigned index;
} cuckoo_place;

#define IN_STASH UINT64_MAX

typedef struct {
    cuckoo_entry entry;
    cuckoo_place place;
} listed_entry;

enum { LISTED_AT_ONCE = 64 };

/* Lists the table in order, then the stash. Start with a cursor of 0; returns 0 at the end. */
static inline unsigned list_entries(const lk_cuckoo *cuckoo, uint64_t *cursor,
                                    listed_entry out[LISTED_AT_ONCE]) {
    cuckoo_table table = cuckoo->table;
    uint64_t bucket = *cursor;
    unsigned count = 0;
    for (; bucket < table.buckets && count + BUCKET_SLOTS <= LISTED_AT_ONCE; bucket++) {
        /* Empty slots are copied too, and then overwritten: that is quicker than a branch. */
        for (unsigned i = 0; i < BUCKET_SLOTS; i++)
            out[count + i] = (listed_entry){{bucket, get_slot(table, bucket, i)}, {bucket, i}};
        count += slots_used(heads_of(table, bucket));
    }
    if (count == 0 && bucket++ == table.buckets)
        for (; count < cuckoo->stashed; count++)
            out[count] = (listed_entry){cuckoo->stash[count], {IN_STASH, count}};
    *cursor = bucket;
    return count;
}

/* An empty filter. LK_ENOMEM. */
lk_status lk__cuckoo_allocate(lk_cuckoo **out, cuckoo_shape shape, const lk_options *options);

lk_status lk__cuckoo_encode(const void *state, byte_writer *out);
lk_status lk__cuckoo_decode(void **out, byte_reader *in, const lk_options *options);

#endif
