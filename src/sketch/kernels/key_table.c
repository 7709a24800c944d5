/* Look-ups in a key table. A batch goes through in stages, each a loop without a branch that
 * depends on whether a key is there, so that the cache misses of many keys overlap. */
#include "sketch/key_table.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

static inline uint64_t load_u64(const unsigned char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

#ifdef __AVX2__

/* One bit for each slot with this hash's tag. An empty slot may match; its ref is 0. */
static inline unsigned matching_slots(const bucket *place, uint64_t hash) {
    __m128i same =
        _mm_cmpeq_epi8(_mm_load_si128((const __m128i *)place), _mm_set1_epi8((char)hash));
    return (unsigned)_mm_movemask_epi8(same) & ((1U << BUCKET_SLOTS) - 1);
}

#else

static inline unsigned zero_bytes(uint64_t word) {
    const uint64_t low = UINT64_C(0x7f7f7f7f7f7f7f7f);
    uint64_t high_bits = ~(((word & low) + low) | word | low);
    return (unsigned)((high_bits * UINT64_C(0x0002040810204081)) >> 56);
}

static inline unsigned matching_slots(const bucket *place, uint64_t hash) {
    const unsigned char *tags = (const unsigned char *)place;
    uint64_t wanted = (hash & 0xff) * UINT64_C(0x0101010101010101);
    unsigned same = zero_bytes(load_u64(tags) ^ wanted) | zero_bytes(load_u64(tags + 8) ^ wanted)
                                                              << 8;
    return same & ((1U << BUCKET_SLOTS) - 1);
}

#endif

static inline bool holds(const record *entry, lk_key key, uint64_t hash) {
    return entry->hash == hash && entry->size == key.size &&
           (key.size == 0 || memcmp(entry->key, key.data, key.size) == 0);
}

static record *find(const key_table *table, const hashed_key *key) {
    if (!table->keys) return NULL;
    uint64_t hash = index_hash(table, key);
    size_t at = scale_to(hash, table->buckets);
    for (unsigned probe = 0; probe < PROBE_MAX; probe++) {
        const bucket *place = &table->index[at];
        for (unsigned slots = matching_slots(place, hash); slots; slots &= slots - 1) {
            record_ref ref = place->refs[__builtin_ctz(slots)];
            if (ref && holds(record_at(table, ref), key->key, key->hash))
                return record_at(table, ref);
        }
        if (!(place->spilled & spill_bit(hash))) break;
        if (++at == table->buckets) at = 0;
    }
    return NULL;
}

static record_ref find_at(const key_table *table, const lk_keys *keys, size_t index) {
    char text[INT_TEXT_MAX];
    hashed_key key = hashed_key_at(*keys, index, text);
    const record *entry = find(table, &key);
    return entry ? ref_of(table, entry) : 0;
}

static inline const bucket *home_of(const key_table *table, uint64_t hash) {
    return &table->index[scale_to(hash, table->buckets)];
}

/* Lists the keys that their own bucket does not rule out. */
static size_t list_candidates(const key_table *table, lk_keys keys, uint8_t *candidates) {
    enum { CACHED_BUCKETS = 512 };
    if (table->buckets > CACHED_BUCKETS)
        for (size_t i = 0; i < keys.count; i++) __builtin_prefetch(home_of(table, keys.hashes[i]));
    const key_table local = *table; /* or each byte stored would have it read again */
    size_t count = 0;
    for (size_t i = 0; i < keys.count; i++) {
        uint64_t hash = keys.hashes[i];
        const bucket *home = home_of(&local, hash);
        candidates[count] = (uint8_t)i;
        count += (matching_slots(home, hash) | (home->spilled & spill_bit(hash))) != 0;
    }
    return count;
}

/* Each candidate's first match, or failing that any slot of its bucket. */
static void guess_records(const key_table *table, const uint64_t *hashes, const uint8_t *candidates,
                          size_t count, record_ref *refs) {
    for (size_t n = 0; n < count; n++) {
        size_t i = candidates[n];
        const bucket *home = home_of(table, hashes[i]);
        unsigned slots = matching_slots(home, hashes[i]) | 1U << (BUCKET_SLOTS - 1);
        refs[i] = home->refs[__builtin_ctz(slots)];
        __builtin_prefetch(record_at(table, refs[i]));
        __builtin_prefetch(record_at(table, refs[i])->key + 20);
    }
}

static inline bool holds_at(const record *entry, const lk_keys *keys, size_t index) {
    if (keys->type == LK_KEYS_BYTES)
        return holds(entry, ((const lk_key *)keys->items)[index], keys->hashes[index]);
    return entry->hash == keys->hashes[index] && entry->is_integer && is_unsigned_at(*keys, index);
}

static size_t find_many(const key_table *table, lk_keys keys, record_ref *refs, uint8_t *found) {
    memset(refs, 0, keys.count * sizeof *refs);
    if (!table->keys) return 0;
    size_t candidates = keys.count, count = 0;
    if (table->salt) {
        for (size_t i = 0; i < keys.count; i++) found[i] = (uint8_t)i;
    } else {
        candidates = list_candidates(table, keys, found);
        guess_records(table, keys.hashes, found, candidates, refs);
    }
    for (size_t n = 0; n < candidates; n++) {
        size_t i = found[n];
        if (!refs[i] || !holds_at(record_at(table, refs[i]), &keys, i))
            refs[i] = find_at(table, &keys, i);
        found[count] = (uint8_t)i;
        count += refs[i] != 0;
    }
    return count;
}

const key_table_kernel THIS_KERNEL(key_table) = {find, find_many};
