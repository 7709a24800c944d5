/* Finding, placing and removing one entry of a cuckoo filter.
 *
 * Room is made by a breadth-first search for the shortest chain of moves that ends in a free slot
 * (Li, Andersen, Kaminsky and Freedman, EuroSys 2014). Nothing moves until the chain is known, so a
 * refusal changes nothing, and the outcome depends on the table and the entry alone.
 *
 * `table` is always the filter's own. It is passed by value so that a loop can fix its width. */
#ifndef LAKAR_SKETCH_KERNELS_CUCKOO_ENTRIES_H
#define LAKAR_SKETCH_KERNELS_CUCKOO_ENTRIES_H

#include "sketch/cuckoo_table.h"
#include "sketch/kernels/pipeline.h"

/* One bit for each of the eight heads that agrees with the fingerprint: bit 2i for slot i of the
 * first bucket, and bit 8 + 2i for the second. */
#ifdef __AVX2__
#include <immintrin.h>

INLINED unsigned matching_heads(cuckoo_table table, const lk_cuckoo_position *position) {
    __m128i heads = _mm_unpacklo_epi64(_mm_loadu_si64(bucket_at(table, position->buckets[0])),
                                       _mm_loadu_si64(bucket_at(table, position->buckets[1])));
    __m128i prints = _mm_and_si128(heads, _mm_set1_epi16((short)head_mask(table)));
    __m128i equal = _mm_cmpeq_epi16(prints, _mm_set1_epi16((short)position->fingerprint));
    return (unsigned)_mm_movemask_epi8(equal) & 0x5555;
}
#else
INLINED unsigned matching_heads(cuckoo_table table, const lk_cuckoo_position *position) {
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

INLINED uint64_t lower_bucket(const lk_cuckoo_position *position) {
    return min_u64(position->buckets[0], position->buckets[1]);
}

INLINED bool find_in_stash(const lk_cuckoo *cuckoo, const lk_cuckoo_position *position,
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
INLINED bool find(const lk_cuckoo *cuckoo, cuckoo_table table, const lk_cuckoo_position *position,
                  cuckoo_place *out) {
    for (unsigned matches = matching_heads(table, position); matches; matches &= matches - 1) {
        unsigned slot = (unsigned)__builtin_ctz(matches) / 2;
        *out = (cuckoo_place){position->buckets[slot / BUCKET_SLOTS], slot % BUCKET_SLOTS};
        if (table.slot_bytes == HEAD_BYTES) return true;
        uint64_t found = get_slot(table, out->bucket, out->index) & table.fingerprint_mask;
        if (found == position->fingerprint) return true;
    }
    return find_in_stash(cuckoo, position, out);
}

INLINED uint64_t slot_at(const lk_cuckoo *cuckoo, cuckoo_table table, cuckoo_place place) {
    if (place.bucket == IN_STASH) return cuckoo->stash[place.index].slot;
    return get_slot(table, place.bucket, place.index);
}

INLINED void overwrite(lk_cuckoo *cuckoo, cuckoo_table table, cuckoo_place place, uint64_t slot) {
    if (place.bucket == IN_STASH)
        cuckoo->stash[place.index].slot = slot;
    else
        set_slot(table, place.bucket, place.index, slot);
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
INLINED void ways_out(cuckoo_table table, const uint64_t parents[SEARCH_ROOTS],
                      uint64_t out[SEARCH_STEP]) {
#pragma GCC unroll 8
    for (unsigned i = 0; i < SEARCH_STEP; i++) {
        uint64_t bucket = parents[i / BUCKET_SLOTS];
        out[i] = other_bucket(table, bucket, get_slot(table, bucket, i % BUCKET_SLOTS));
    }
}

/* Moves each entry on the way to `node` one step down; returns the place that this frees. */
INLINED cuckoo_place shift_chain(cuckoo_table table, const uint64_t *nodes, unsigned node) {
    cuckoo_place vacant = {nodes[node], slots_used(heads_of(table, nodes[node]))};
    while (node >= SEARCH_ROOTS) {
        unsigned index = (node - SEARCH_ROOTS) % BUCKET_SLOTS;
        node = (node - SEARCH_ROOTS) / BUCKET_SLOTS;
        set_slot(table, vacant.bucket, vacant.index, get_slot(table, nodes[node], index));
        vacant = (cuckoo_place){nodes[node], index};
    }
    return vacant;
}

/* A shortest chain never visits a bucket twice, so none needs to be marked. Eight buckets are read
 * before any is judged, which overlaps their cache misses. */
INLINED bool search_for_room(cuckoo_table table, const uint64_t roots[SEARCH_ROOTS],
                             cuckoo_place *out) {
    uint64_t nodes[SEARCH_ROOTS + SEARCH_PARENTS * BUCKET_SLOTS];
    nodes[0] = roots[0];
    nodes[1] = roots[1];
    for (unsigned parent = 0; parent < SEARCH_PARENTS; parent += SEARCH_ROOTS) {
        unsigned first = SEARCH_ROOTS + parent * BUCKET_SLOTS, roomy = 0;
        ways_out(table, nodes + parent, nodes + first);
#pragma GCC unroll 8
        for (unsigned i = 0; i < SEARCH_STEP; i++)
            roomy |= (unsigned)!is_full(heads_of(table, nodes[first + i])) << i;
        if (!roomy) continue;
        *out = shift_chain(table, nodes, first + (unsigned)__builtin_ctz(roomy));
        return true;
    }
    return false;
}

/* The same table, with a width that the compiler knows. */
INLINED cuckoo_table as_narrow(cuckoo_table table) {
    table.slot_bytes = HEAD_BYTES;
    return table;
}

/* Frees a slot in one of two full buckets. Out of line, to keep the loops that call it small. */
__attribute__((noinline)) static bool
make_room(const lk_cuckoo *cuckoo, const uint64_t roots[SEARCH_ROOTS], cuckoo_place *out) {
    cuckoo_table table = cuckoo->table;
    return table.slot_bytes == HEAD_BYTES ? search_for_room(as_narrow(table), roots, out)
                                          : search_for_room(table, roots, out);
}

INLINED bool place_in_table(lk_cuckoo *cuckoo, cuckoo_table table,
                            const lk_cuckoo_position *position, uint64_t slot, bool may_move) {
    unsigned first = slots_used(heads_of(table, position->buckets[0]));
    unsigned second = slots_used(heads_of(table, position->buckets[1]));
    cuckoo_place vacant = {position->buckets[second < first], second < first ? second : first};
    if (vacant.index == BUCKET_SLOTS) {
        cuckoo_place freed;
        if (!may_move || !make_room(cuckoo, position->buckets, &freed)) return false;
        vacant = freed;
    }
    set_slot(table, vacant.bucket, vacant.index, slot);
    return true;
}

/* A slot holds its count less one, so the sum of two is one repeat more than their fields. */
INLINED uint64_t add_counts(cuckoo_table table, uint64_t slot, uint64_t other) {
    uint64_t saturated = slot | (slot_mask(table) & ~table.fingerprint_mask);
    uint64_t more = add_saturating(other & ~table.fingerprint_mask, one_repeat(table));
    return slot + min_u64(more, saturated - slot);
}

/* Adds an entry, or its count to the one that is there. False, and nothing changed, if there is no
 * room. Without `may_move`, only the entry's own buckets and the stash are tried. */
INLINED bool insert(lk_cuckoo *cuckoo, cuckoo_table table, const lk_cuckoo_position *position,
                    uint64_t slot, bool may_move) {
    cuckoo_place place;
    if (find(cuckoo, table, position, &place)) {
        overwrite(cuckoo, table, place, add_counts(table, slot_at(cuckoo, table, place), slot));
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
INLINED void erase(lk_cuckoo *cuckoo, cuckoo_table table, cuckoo_place place) {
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
INLINED lk_status take(lk_cuckoo *cuckoo, cuckoo_table table, const lk_cuckoo_position *position,
                       uint64_t slot) {
    cuckoo_place place;
    if (!find(cuckoo, table, position, &place)) return LK_EABSENT;
    uint64_t held = slot_at(cuckoo, table, place);
    if (is_saturated(table, held)) return LK_ESATURATED;
    if (held < slot) return LK_EABSENT;
    if (held > slot) {
        overwrite(cuckoo, table, place, (held - slot - one_repeat(table)) | position->fingerprint);
        return LK_OK;
    }
    erase(cuckoo, table, place);
    cuckoo->entries--;
    if (cuckoo->stashed) drain_stash(cuckoo);
    return LK_OK;
}

#endif
