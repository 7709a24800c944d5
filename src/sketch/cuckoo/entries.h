/* Finding, placing and removing one entry of a cuckoo filter.
 *
 * Room is made by a breadth-first search for the shortest chain of moves that ends in a free slot
 * (Li, Andersen, Kaminsky and Freedman, EuroSys 2014). Nothing moves until the chain is known, so a
 * refusal changes nothing, and the outcome depends on the table and the entry alone.
 *
 * `table` is always the filter's own. It is passed by value so that a loop can fix its width. */
#ifndef LAKAR_SKETCH_CUCKOO_ENTRIES_H
#define LAKAR_SKETCH_CUCKOO_ENTRIES_H

#include "core/hash/pipeline.h"
#include "sketch/cuckoo/state.h"

/* One bit for each of the eight heads that agrees with the fingerprint: bit 2i for slot i of the
 * first bucket, and bit 8 + 2i for the second. */
#ifdef __AVX2__
#include <immintrin.h>

ALWAYS_INLINE unsigned matching_heads(cuckoo_table table, const lk_cuckoo_position *position) {
    __m128i heads = _mm_unpacklo_epi64(_mm_loadu_si64(bucket_at(table, position->buckets[0])),
                                       _mm_loadu_si64(bucket_at(table, position->buckets[1])));
    __m128i prints = _mm_and_si128(heads, _mm_set1_epi16((short)head_mask(table)));
    __m128i equal = _mm_cmpeq_epi16(prints, _mm_set1_epi16((short)position->fingerprint));
    return (unsigned)_mm_movemask_epi8(equal) & 0x5555;
}
#else
ALWAYS_INLINE unsigned matching_heads(cuckoo_table table, const lk_cuckoo_position *position) {
    const uint64_t each = 0x0001000100010001, low = 0x7fff * each;
    uint64_t wanted = (position->fingerprint & 0xffff) * each, equal = 0;
    for (unsigned side = 0; side < 2; side++) {
        uint64_t differ =
            (heads_of(table, position->buckets[side]) & head_mask(table) * each) ^ wanted;
        equal |= ~(((differ & low) + low) | differ | low) >> (15 - 8 * side);
    }
    equal |= equal >> (HEAD_BITS - 2);
    return (unsigned)(equal | equal >> 2 * (HEAD_BITS - 2)) & 0x5555;
}
#endif

/* A choice that is a coin toss, and so must not become a branch. */
ALWAYS_INLINE uint64_t either(bool condition, uint64_t if_true, uint64_t if_false) {
    return if_false ^ ((if_true ^ if_false) & (0 - (uint64_t)condition));
}

ALWAYS_INLINE uint64_t lower_bucket(const lk_cuckoo_position *position) {
    return min_u64(position->buckets[0], position->buckets[1]);
}

ALWAYS_INLINE bool find_in_stash(const lk_cuckoo *cuckoo, const lk_cuckoo_position *position,
                                 cuckoo_place *out) {
    for (unsigned i = 0; i < cuckoo->stashed; i++) {
        cuckoo_entry entry = cuckoo->stash[i];
        if (entry.bucket != lower_bucket(position)) continue;
        if ((entry.slot & cuckoo->table.fingerprint_mask) != position->fingerprint) continue;
        *out = (cuckoo_place){IN_STASH, i};
        return true;
    }
    return false;
}

/* Searches the first bucket, the second and the stash, in that order. */
ALWAYS_INLINE bool find(const lk_cuckoo *cuckoo, cuckoo_table table,
                        const lk_cuckoo_position *position, cuckoo_place *out) {
    for (unsigned matches = matching_heads(table, position); matches; matches &= matches - 1) {
        unsigned slot = (unsigned)__builtin_ctz(matches) / 2;
        *out =
            (cuckoo_place){either(slot >= BUCKET_SLOTS, position->buckets[1], position->buckets[0]),
                           slot % BUCKET_SLOTS};
        if (table.slot_bytes == HEAD_BYTES) return true;
        uint64_t found = get_slot(table, out->bucket, out->index) & table.fingerprint_mask;
        if (found == position->fingerprint) return true;
    }
    return find_in_stash(cuckoo, position, out);
}

ALWAYS_INLINE uint64_t slot_at(const lk_cuckoo *cuckoo, cuckoo_table table, cuckoo_place place) {
    if (place.bucket == IN_STASH) return cuckoo->stash[place.index].slot;
    return get_slot(table, place.bucket, place.index);
}

/* As flip_slot(), for a place in one of a key's buckets. It writes to both, for the same reason. */
ALWAYS_INLINE void flip_in_pair(cuckoo_table table, const lk_cuckoo_position *position,
                                cuckoo_place place, uint64_t bits) {
    uint64_t first = position->buckets[0], second = position->buckets[1];
    uint64_t in_first = either(place.bucket == first, bits, 0);
    flip_slot(table, first, place.index, in_first);
    flip_slot(table, second, place.index, bits ^ in_first);
}

ALWAYS_INLINE void change_count(lk_cuckoo *cuckoo, cuckoo_table table,
                                const lk_cuckoo_position *position, cuckoo_place place,
                                uint64_t old_slot, uint64_t new_slot) {
    if (place.bucket == IN_STASH)
        cuckoo->stash[place.index].slot = new_slot;
    else
        flip_in_pair(table, position, place, old_slot ^ new_slot);
}

/* The search is a tree in an array: the entry in slot i of node n leads to node SEARCH_ROOTS + 4n +
 * i. It follows the entries of SEARCH_PARENTS buckets, and so tries every chain of up to five
 * moves. */
enum {
    SEARCH_ROOTS = 2,
    SEARCH_PARENTS = SEARCH_ROOTS * (1 + 4 + 16 + 64 + 256),
    SEARCH_STEP = SEARCH_ROOTS * BUCKET_SLOTS
};

/* The eight buckets to which the entries of two full buckets could move. */
ALWAYS_INLINE void ways_out(cuckoo_table table, const uint64_t parents[SEARCH_ROOTS],
                            uint64_t out[SEARCH_STEP]) {
#pragma GCC unroll 8
    for (unsigned i = 0; i < SEARCH_STEP; i++) {
        uint64_t bucket = parents[i / BUCKET_SLOTS];
        out[i] = other_bucket(table, bucket, get_slot(table, bucket, i % BUCKET_SLOTS));
    }
}

/* Moves each entry on the way to `node` one step down, and puts `slot` where the first one was. */
ALWAYS_INLINE void shift_chain(cuckoo_table table, const uint64_t *nodes, unsigned node,
                               uint64_t slot) {
    cuckoo_place vacant = {nodes[node], slots_used(heads_of(table, nodes[node]))};
    uint64_t stale = 0;
    do {
        unsigned index = (node - SEARCH_ROOTS) % BUCKET_SLOTS;
        node = (node - SEARCH_ROOTS) / BUCKET_SLOTS;
        uint64_t moved = get_slot(table, nodes[node], index);
        flip_slot(table, vacant.bucket, vacant.index, stale ^ moved);
        vacant = (cuckoo_place){nodes[node], index};
        stale = moved;
    } while (node >= SEARCH_ROOTS);
    flip_slot(table, vacant.bucket, vacant.index, stale ^ slot);
}

/* A shortest chain never visits a bucket twice, so none needs to be marked. Eight buckets are read
 * before any is judged, which overlaps their cache misses. */
ALWAYS_INLINE bool search_and_move(cuckoo_table table, uint64_t first, uint64_t second,
                                   uint64_t slot) {
    uint64_t nodes[SEARCH_ROOTS + SEARCH_PARENTS * BUCKET_SLOTS];
    nodes[0] = first;
    nodes[1] = second;
    for (unsigned parent = 0; parent < SEARCH_PARENTS; parent += SEARCH_ROOTS) {
        unsigned child = SEARCH_ROOTS + parent * BUCKET_SLOTS, roomy = 0;
        ways_out(table, nodes + parent, nodes + child);
#pragma GCC unroll 8
        for (unsigned i = 0; i < SEARCH_STEP; i++)
            /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): ways_out() has set them */
            roomy |= (unsigned)!is_full(heads_of(table, nodes[child + i])) << i;
        if (!roomy) continue;
        shift_chain(table, nodes, child + (unsigned)__builtin_ctz(roomy), slot);
        return true;
    }
    return false;
}

/* The same table, with a width that the compiler knows. */
ALWAYS_INLINE cuckoo_table as_narrow(cuckoo_table table) {
    table.slot_bytes = HEAD_BYTES;
    return table;
}

/* For two full buckets. Out of line, to keep the loops that call it small. */
__attribute__((noinline)) static bool place_by_moving(const lk_cuckoo *cuckoo, uint64_t first,
                                                      uint64_t second, uint64_t slot) {
    cuckoo_table table = cuckoo->table;
    return table.slot_bytes == HEAD_BYTES ? search_and_move(as_narrow(table), first, second, slot)
                                          : search_and_move(table, first, second, slot);
}

ALWAYS_INLINE bool place_in_table(lk_cuckoo *cuckoo, cuckoo_table table,
                                  const lk_cuckoo_position *position, uint64_t slot,
                                  bool may_move) {
    uint64_t first = position->buckets[0], second = position->buckets[1];
    uint64_t first_heads = heads_of(table, first), second_heads = heads_of(table, second);
    uint64_t fewer = min_u64(first_heads, second_heads);
    if (is_full(fewer)) return may_move && place_by_moving(cuckoo, first, second, slot);
    unsigned index = slots_used(fewer);
    bool first_is_fuller = first_heads >> index * HEAD_BITS;
    flip_in_pair(table, position, (cuckoo_place){either(first_is_fuller, second, first), index},
                 slot);
    return true;
}

/* A slot holds its count less one, so the sum of two is one repeat more than their fields. */
ALWAYS_INLINE uint64_t add_counts(cuckoo_table table, uint64_t slot, uint64_t other) {
    uint64_t saturated = slot | (slot_mask(table) & ~table.fingerprint_mask);
    uint64_t more = add_saturating(other & ~table.fingerprint_mask, one_repeat(table));
    return slot + min_u64(more, saturated - slot);
}

/* Adds an entry, or its count to the one that is there. False, and nothing changed, if there is no
 * room. Without `may_move`, only the entry's own buckets and the stash are tried. */
ALWAYS_INLINE bool insert(lk_cuckoo *cuckoo, cuckoo_table table, const lk_cuckoo_position *position,
                          uint64_t slot, bool may_move) {
    cuckoo_place place;
    if (find(cuckoo, table, position, &place)) {
        uint64_t held = slot_at(cuckoo, table, place);
        change_count(cuckoo, table, position, place, held, add_counts(table, held, slot));
        return true;
    }
    if (!place_in_table(cuckoo, table, position, slot, may_move)) {
        if (cuckoo->stashed == STASH_MAX) return false;
        cuckoo->stash[cuckoo->stashed++] = (cuckoo_entry){lower_bucket(position), slot};
    }
    cuckoo->entries++;
    return true;
}

/* The last entry of the bucket, or of the stash, fills the gap. */
ALWAYS_INLINE void erase(lk_cuckoo *cuckoo, cuckoo_table table, cuckoo_place place) {
    if (place.bucket == IN_STASH) {
        cuckoo->stash[place.index] = cuckoo->stash[--cuckoo->stashed];
        return;
    }
    unsigned last = slots_used(heads_of(table, place.bucket)) - 1;
    set_slot(table, place.bucket, place.index, get_slot(table, place.bucket, last));
    set_slot(table, place.bucket, last, 0);
}

/* Frees the stash for the next hard case, and look-ups from having to read it. */
static void drain_stash(lk_cuckoo *cuckoo) {
    /* Past capacity, most searches would run to their end and fail. */
    bool may_move = cuckoo->entries <= cuckoo->shape.request.capacity;
    for (unsigned i = cuckoo->stashed; i-- > 0;) {
        lk_cuckoo_position position = position_of_entry(cuckoo->table, cuckoo->stash[i]);
        if (place_in_table(cuckoo, cuckoo->table, &position, cuckoo->stash[i].slot, may_move))
            erase(cuckoo, cuckoo->table, (cuckoo_place){IN_STASH, i});
    }
}

/* Takes the count in `slot` off the entry that is there. LK_EABSENT, LK_ESATURATED. */
ALWAYS_INLINE lk_status take(lk_cuckoo *cuckoo, cuckoo_table table,
                             const lk_cuckoo_position *position, uint64_t slot) {
    cuckoo_place place;
    if (!find(cuckoo, table, position, &place)) return LK_EABSENT;
    uint64_t held = slot_at(cuckoo, table, place);
    if (is_saturated(table, held)) return LK_ESATURATED;
    if (held < slot) return LK_EABSENT;
    if (held > slot) {
        change_count(cuckoo, table, position, place, held,
                     (held - slot - one_repeat(table)) | position->fingerprint);
        return LK_OK;
    }
    erase(cuckoo, table, place);
    cuckoo->entries--;
    if (cuckoo->stashed) drain_stash(cuckoo);
    return LK_OK;
}

#endif
