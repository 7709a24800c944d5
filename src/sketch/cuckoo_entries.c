/* Finding, placing and removing one entry of a cuckoo filter.
 *
 * Room is made by a breadth-first search for the shortest chain of moves that ends in a free slot
 * (Li, Andersen, Kaminsky and Freedman, EuroSys 2014). Nothing moves until the chain is known, so a
 * refusal changes nothing, and the outcome depends on the table and the entry alone. */
#include "sketch/cuckoo_table.h"

/* The full buckets whose entries the search tries to move: all within four moves of the two roots.
 */
enum { SEARCH_ROOTS = 2, SEARCH_NODES = SEARCH_ROOTS * (1 + 4 + 16 + 64 + 256) };

static bool find_in_bucket(cuckoo_table table, uint64_t bucket, uint64_t fingerprint,
                           cuckoo_place *out) {
    uint64_t matches = matching_heads(table, heads_of(table, bucket), fingerprint);
    for (; matches; matches &= matches - 1) {
        unsigned index = (unsigned)__builtin_ctzll(matches) / HEAD_BITS;
        if ((get_slot(table, bucket, index) & table.fingerprint_mask) != fingerprint) continue;
        *out = (cuckoo_place){bucket, index};
        return true;
    }
    return false;
}

static uint64_t lower_bucket(const lk_cuckoo_position *position) {
    return min_u64(position->buckets[0], position->buckets[1]);
}

bool lk__cuckoo_find(const lk_cuckoo *cuckoo, const lk_cuckoo_position *position,
                     cuckoo_place *out) {
    cuckoo_table table = cuckoo->table;
    for (int side = 0; side < 2; side++)
        if (find_in_bucket(table, position->buckets[side], position->fingerprint, out)) return true;
    for (unsigned i = 0; i < cuckoo->stashed; i++) {
        cuckoo_entry entry = cuckoo->stash[i];
        if (entry.bucket != lower_bucket(position)) continue;
        if ((entry.slot & table.fingerprint_mask) != position->fingerprint) continue;
        *out = (cuckoo_place){IN_STASH, i};
        return true;
    }
    return false;
}

static void overwrite(lk_cuckoo *cuckoo, cuckoo_place place, uint64_t slot) {
    if (place.bucket == IN_STASH)
        cuckoo->stash[place.index].slot = slot;
    else
        set_slot(cuckoo->table, place.bucket, place.index, slot);
}

/* The search tree is implicit: node n's slot i leads to node SEARCH_ROOTS + 4n + i. Moves each
 * entry on the way to `node` one step down, and returns the place that this frees in a root. */
static cuckoo_place shift_chain(cuckoo_table table, const uint64_t *nodes, unsigned node,
                                cuckoo_place vacant) {
    while (node >= SEARCH_ROOTS) {
        unsigned index = (node - SEARCH_ROOTS) % BUCKET_SLOTS;
        node = (node - SEARCH_ROOTS) / BUCKET_SLOTS;
        set_slot(table, vacant.bucket, vacant.index, get_slot(table, nodes[node], index));
        vacant = (cuckoo_place){nodes[node], index};
    }
    return vacant;
}

/* Frees a slot in one of two full buckets. A shortest chain never visits a bucket twice. */
static bool make_room(cuckoo_table table, const uint64_t roots[SEARCH_ROOTS], cuckoo_place *out) {
    uint64_t nodes[SEARCH_NODES];
    memcpy(nodes, roots, SEARCH_ROOTS * sizeof *nodes);
    for (unsigned parent = 0, child = SEARCH_ROOTS; parent < SEARCH_NODES; parent++) {
        for (unsigned index = 0; index < BUCKET_SLOTS; index++, child++) {
            uint64_t bucket =
                other_bucket(table, nodes[parent], get_slot(table, nodes[parent], index));
            uint64_t heads = heads_of(table, bucket);
            if (!is_full(heads)) {
                *out = shift_chain(table, nodes, child, (cuckoo_place){bucket, slots_used(heads)});
                return true;
            }
            if (child < SEARCH_NODES) nodes[child] = bucket;
        }
    }
    return false;
}

static bool place_in_table(cuckoo_table table, const lk_cuckoo_position *position, uint64_t slot,
                           bool may_move) {
    unsigned first = slots_used(heads_of(table, position->buckets[0]));
    unsigned second = slots_used(heads_of(table, position->buckets[1]));
    cuckoo_place vacant = {position->buckets[second < first], second < first ? second : first};
    if (vacant.index == BUCKET_SLOTS && !(may_move && make_room(table, position->buckets, &vacant)))
        return false;
    set_slot(table, vacant.bucket, vacant.index, slot);
    return true;
}

/* A slot holds its count less one, so the sum of two is one repeat more than their fields. */
static uint64_t add_counts(cuckoo_table table, uint64_t slot, uint64_t other) {
    uint64_t sum = add_saturating(slot, add_saturating(other | table.fingerprint_mask, 1));
    return sum < slot_mask(table) ? sum : slot | (slot_mask(table) & ~table.fingerprint_mask);
}

bool lk__cuckoo_insert(lk_cuckoo *cuckoo, cuckoo_entry entry, bool may_move) {
    lk_cuckoo_position position = position_of_entry(cuckoo->table, entry);
    cuckoo_place place;
    if (lk__cuckoo_find(cuckoo, &position, &place)) {
        overwrite(cuckoo, place, add_counts(cuckoo->table, slot_at(cuckoo, place), entry.slot));
        return true;
    }
    if (!place_in_table(cuckoo->table, &position, entry.slot, may_move)) {
        if (cuckoo->stashed == STASH_MAX) return false;
        cuckoo->stash[cuckoo->stashed++] = (cuckoo_entry){lower_bucket(&position), entry.slot};
    }
    cuckoo->entries++;
    return true;
}

/* The last entry of the bucket, or of the stash, fills the gap. */
static void erase(lk_cuckoo *cuckoo, cuckoo_place place) {
    if (place.bucket == IN_STASH) {
        cuckoo->stash[place.index] = cuckoo->stash[--cuckoo->stashed];
        return;
    }
    cuckoo_table table = cuckoo->table;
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
        if (place_in_table(cuckoo->table, &position, cuckoo->stash[i].slot, may_move))
            erase(cuckoo, (cuckoo_place){IN_STASH, i});
    }
}

lk_status lk__cuckoo_take(lk_cuckoo *cuckoo, cuckoo_entry entry) {
    lk_cuckoo_position position = position_of_entry(cuckoo->table, entry);
    cuckoo_place place;
    if (!lk__cuckoo_find(cuckoo, &position, &place)) return LK_EABSENT;
    uint64_t slot = slot_at(cuckoo, place);
    if (is_saturated(cuckoo->table, slot)) return LK_ESATURATED;
    if (slot < entry.slot) return LK_EABSENT;
    if (slot > entry.slot) {
        uint64_t left = slot - entry.slot - one_repeat(cuckoo->table);
        overwrite(cuckoo, place, left | position.fingerprint);
        return LK_OK;
    }
    erase(cuckoo, place);
    cuckoo->entries--;
    drain_stash(cuckoo);
    return LK_OK;
}
