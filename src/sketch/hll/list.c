/* HyperLogLog's exact phase: a hash table that is also sorted (Amble and Knuth, 1974).
 *
 * A hash's top bits give its home slot. Hashes lie in rising order, with no empty slot between one
 * and its home. The table is at most half full, so nearly every hash is at home or just after it,
 * and reading it from left to right gives the order of the file. */
#include "sketch/hll/state.h"

/* The slot that holds `hash`, or the one that it must go before. */
static size_t place_of(const lk_hll *hll, uint64_t hash) {
    const uint64_t *slots = hll->slots;
    size_t at = hll_home(hash, hll->precision), end = hll_slots_for(hll->precision);
    while (at > 0 && slots[at - 1] >= hash) at--;
    while (at < end && slots[at] && slots[at] < hash) at++;
    return at;
}

bool lk__hll_list_holds(const lk_hll *hll, uint64_t hash) {
    if (!hash) return hll->has_zero;
    size_t at = place_of(hll, hash);
    return at < hll_slots_for(hll->precision) && hll->slots[at] == hash;
}

/* Pushes larger hashes to the right or, at the table's end, smaller ones to the left. */
static void insert(lk_hll *hll, uint64_t hash) {
    uint64_t *slots = hll->slots;
    size_t at = place_of(hll, hash), end = hll_slots_for(hll->precision), gap = at;
    while (gap < end && slots[gap]) gap++;
    if (gap < end) {
        for (; gap > at; gap--) slots[gap] = slots[gap - 1];
    } else {
        for (gap = --at; slots[gap];) gap--;
        for (; gap < at; gap++) slots[gap] = slots[gap + 1];
    }
    slots[at] = hash;
}

bool lk__hll_list_add(lk_hll *hll, uint64_t hash) {
    if (lk__hll_list_holds(hll, hash)) return true;
    if (hll->listed == hll_list_limit(hll)) return false;
    if (hash)
        insert(hll, hash);
    else
        hll->has_zero = true;
    hll->listed++;
    return true;
}

size_t lk__hll_list_next(const lk_hll *hll, size_t *cursor, uint64_t out[BATCH_MAX]) {
    if (!hll->listed) return 0;
    size_t count = 0, at = *cursor, end = hll_slots_for(hll->precision);
    if (at == 0 && hll->has_zero) out[count++] = 0;
    for (; at < end && count < BATCH_MAX; at++) {
        out[count] = hll->slots[at];
        count += hll->slots[at] != 0;
    }
    *cursor = at;
    return count;
}
