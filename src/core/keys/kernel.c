/* Look-ups in a key table. A batch goes through in stages, each a loop without a branch that
 * depends on whether a key is there, so that the cache misses of many keys overlap. */
#include "core/keys/table.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

/* slots_to_try() sets one of these bits for each slot with the hash's tag, and that of the slot
 * after the last if the bucket has spilled. An empty slot may match too. */
enum { SLOT_STRIDE = 2 };
#define SLOT_BITS UINT32_C(0xaaaaaaaa)

#ifdef __AVX2__

static inline uint32_t slots_to_try(const bucket_tags *tags, uint64_t hash) {
    __m256i lanes = _mm256_load_si256((const __m256i *)tags);
    __m256i same = _mm256_cmpeq_epi16(lanes, _mm256_set1_epi16((short)hash));
    __m256i spilled = _mm256_and_si256(lanes, _mm256_setr_epi64x(0, 0, 0, INT64_MIN));
    return (uint32_t)_mm256_movemask_epi8(_mm256_or_si256(same, spilled)) & SLOT_BITS;
}

/* The numbers of the bits set in each byte value, a byte each. */
#define BIT_NUMBER(mask, bit)                                                                      \
    ((uint64_t)((mask) >> (bit)&1 ? (bit) : 0)                                                     \
     << 8 * __builtin_popcount((mask) & ((1 << (bit)) - 1)))
#define BIT_NUMBERS(m)                                                                             \
    (BIT_NUMBER(m, 1) | BIT_NUMBER(m, 2) | BIT_NUMBER(m, 3) | BIT_NUMBER(m, 4) |                   \
     BIT_NUMBER(m, 5) | BIT_NUMBER(m, 6) | BIT_NUMBER(m, 7))
#define ROWS_4(m) BIT_NUMBERS(m), BIT_NUMBERS((m) + 1), BIT_NUMBERS((m) + 2), BIT_NUMBERS((m) + 3)
#define ROWS_16(m) ROWS_4(m), ROWS_4((m) + 4), ROWS_4((m) + 8), ROWS_4((m) + 12)
#define ROWS_64(m) ROWS_16(m), ROWS_16((m) + 16), ROWS_16((m) + 32), ROWS_16((m) + 48)
static const uint64_t bit_numbers[256] = {ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192)};

/* Does the bulk of split(), and returns how far it got. */
static inline size_t split_by_eights(lookup *work, size_t count, size_t *hits) {
    size_t i = 0;
    for (; i + 8 <= count; i += 8) {
        __m256i refs = _mm256_loadu_si256((const __m256i *)&work->refs[i]);
        __m256i zero = _mm256_cmpeq_epi32(refs, _mm256_setzero_si256());
        unsigned absent = (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(zero));
        uint64_t first = i * UINT64_C(0x0101010101010101);
        memcpy(&work->hits.at[*hits], &(uint64_t){first + bit_numbers[absent ^ 0xff]}, 8);
        memcpy(&work->misses.at[i - *hits], &(uint64_t){first + bit_numbers[absent]}, 8);
        *hits += (unsigned)__builtin_popcount(absent ^ 0xff);
    }
    return i;
}

#else

static inline size_t split_by_eights(lookup *work, size_t count, size_t *hits) {
    (void)work, (void)count, (void)hits;
    return 0;
}

static inline uint32_t slots_to_try(const bucket_tags *tags, uint64_t hash) {
    uint16_t lanes[BUCKET_SLOTS + 1];
    memcpy(lanes, tags, sizeof lanes);
    uint32_t slots = tags->state & SPILLED ? UINT32_C(1) << 31 : 0;
    uint16_t any = 0;
    /* Compilers turn this loop into vector instructions, and it settles most absent keys. */
    for (unsigned i = 0; i <= BUCKET_SLOTS; i++) any |= lanes[i] == (uint16_t)hash ? 0xffff : 0;
    for (unsigned i = 0; any && i < BUCKET_SLOTS; i++)
        slots |= (uint32_t)(lanes[i] == (uint16_t)hash) << (SLOT_STRIDE * i + 1);
    return slots;
}

#endif

static inline const record_ref *first_ref(const key_table *table, size_t bucket, uint32_t slots) {
    return &table->refs[bucket].slots[(unsigned)__builtin_ctz(slots) / SLOT_STRIDE];
}

static inline uint64_t difference_at(const unsigned char *a, const unsigned char *b, size_t offset,
                                     size_t width) {
    uint64_t x = 0, y = 0;
    memcpy(&x, a + offset, width);
    memcpy(&y, b + offset, width);
    return x ^ y;
}

/* Of three words from `offset` on, none of which may start after `last`. */
static inline uint64_t difference_from(const unsigned char *a, const unsigned char *b,
                                       size_t offset, size_t last) {
    return difference_at(a, b, offset, 8) | difference_at(a, b, min_u64(offset + 8, last), 8) |
           difference_at(a, b, min_u64(offset + 16, last), 8);
}

/* Overlapping words, because a mix of sizes defeats the branches of memcmp(). */
static inline bool same_bytes(const unsigned char *a, const unsigned char *b, size_t size) {
    if (size >= 8) {
        size_t last = size - 8;
        uint64_t difference = difference_from(a, b, 0, last) | difference_at(a, b, last, 8);
        for (size_t offset = 24; offset < last; offset += 24)
            difference |= difference_from(a, b, offset, last);
        return !difference;
    }
    if (size >= 4) return !(difference_at(a, b, 0, 4) | difference_at(a, b, size - 4, 4));
    return !size || !((a[0] ^ b[0]) | (a[size / 2] ^ b[size / 2]) | (a[size - 1] ^ b[size - 1]));
}

static inline bool holds(const record *entry, lk_key key) {
    return entry->size == key.size && same_bytes(entry->key, key.data, key.size);
}

static record *find(const key_table *table, const hashed_key *key) {
    if (!table->keys) return NULL;
    uint64_t hash = index_hash(table, key);
    size_t at = scale_to(hash, table->buckets);
    for (unsigned probe = 0; probe < PROBE_MAX; probe++) {
        for (uint32_t slots = slots_to_try(&table->tags[at], hash); slots; slots &= slots - 1) {
            record_ref ref = *first_ref(table, at, slots);
            if (ref && holds(record_at(table, ref), key->key)) return record_at(table, ref);
        }
        if (!(table->tags[at].state & SPILLED)) break;
        if (++at == table->buckets) at = 0;
    }
    return NULL;
}

static inline bool holds_integer(const record *entry, const lk_keys *keys, size_t index) {
    return entry->hash == keys->hashes[index] && entry->is_integer && is_unsigned_at(*keys, index);
}

static record *find_at(const key_table *table, const lk_keys *keys, size_t index) {
    /* Most integers are settled without spelling them. */
    if (keys->type != LK_KEYS_BYTES && table->keys && !table->salt) {
        size_t at = scale_to(keys->hashes[index], table->buckets);
        uint32_t slots = slots_to_try(&table->tags[at], keys->hashes[index]);
        if (!slots) return NULL;
        record_ref ref = *first_ref(table, at, slots);
        if (ref && holds_integer(record_at(table, ref), keys, index)) return record_at(table, ref);
    }
    char text[INT_TEXT_MAX];
    hashed_key key = hashed_key_at(*keys, index, text);
    return find(table, &key);
}

static record_ref ref_at(const key_table *table, const lk_keys *keys, size_t index) {
    const record *entry = find_at(table, keys, index);
    return entry ? ref_of(table, entry) : 0;
}

/* Lists as hits the positions whose ref is not 0, and the others as misses. */
static void split(lookup *work, size_t count) {
    size_t hits = 0;
    for (size_t i = split_by_eights(work, count, &hits); i < count; i++) {
        work->hits.at[hits] = work->misses.at[i - hits] = (uint8_t)i;
        hits += work->refs[i] != 0;
    }
    work->hits.count = hits;
    work->misses.count = count - hits;
}

/* Leaves each key's slots to try in place of its ref. */
static void match_tags(const key_table *table, const lk_keys *keys, lookup *work) {
    enum { CACHED_BUCKETS = 8192 };
    const bucket_tags *tags = table->tags;
    const uint64_t *hashes = keys->hashes;
    size_t buckets = table->buckets, count = keys->count;
    for (size_t i = 0; buckets > CACHED_BUCKETS && i < count; i++)
        __builtin_prefetch(&tags[scale_to(hashes[i], buckets)]);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        work->refs[i] = slots_to_try(&tags[scale_to(hashes[i], buckets)], hashes[i]);
}

/* A key's first matching slot nearly always has its record. */
static void guess_records(const key_table *table, const uint64_t *hashes, lookup *work) {
    const key_table local = *table;
    const record_ref *places[BATCH_MAX];
    size_t count = work->hits.count;
    for (size_t n = 0; n < count; n++) {
        size_t i = work->hits.at[n];
        places[n] = first_ref(&local, scale_to(hashes[i], local.buckets), work->refs[i]);
        __builtin_prefetch(places[n]);
    }
    for (size_t n = 0; n < count; n++) {
        const record *entry = record_at(&local, work->refs[work->hits.at[n]] = *places[n]);
        __builtin_prefetch(entry);
        __builtin_prefetch(entry->key + 24);
    }
}

/* Returns the first hit from the nth on whose guess is not proven right. On its own, this loop has
 * the registers that it needs. */
__attribute__((noinline)) static size_t confirm(const key_table *table, const lk_keys *keys,
                                                const lookup *work, size_t n) {
    if (keys->type == LK_KEYS_BYTES) {
        const lk_key *items = keys->items;
        for (; n < work->hits.count; n++) {
            size_t i = work->hits.at[n];
            if (!work->refs[i] || !holds(record_at(table, work->refs[i]), items[i])) break;
        }
        return n;
    }
    for (; n < work->hits.count; n++) {
        size_t i = work->hits.at[n];
        if (!work->refs[i] || !holds_integer(record_at(table, work->refs[i]), keys, i)) break;
    }
    return n;
}

static void find_many(const key_table *table, const lk_keys *keys, lookup *out) {
    enum { WORTH_STAGING = 4 };
    if (keys->count < WORTH_STAGING || !table->keys || table->salt) {
        for (size_t i = 0; i < keys->count; i++) out->refs[i] = ref_at(table, keys, i);
        split(out, keys->count);
        return;
    }
    match_tags(table, keys, out);
    split(out, keys->count);
    guess_records(table, keys->hashes, out);
    bool false_hit = false;
    for (size_t n = 0; (n = confirm(table, keys, out, n)) < out->hits.count; n++) {
        size_t i = out->hits.at[n];
        out->refs[i] = ref_at(table, keys, i);
        false_hit |= !out->refs[i];
    }
    if (false_hit) split(out, keys->count);
}

const key_table_kernel THIS_KERNEL(key_table) = {find, find_at, find_many};
