/* HyperLogLog (Flajolet, Fusy, Gandouet and Meunier, 2007) with m = 2^precision registers.
 *
 * A hash's top bits pick a register, which keeps the highest rank seen: one more than the leading
 * zeros of the remaining bits. Up to m/8 keys the hashes themselves are kept instead, so small
 * counts are exact. Both phases live in one block of 2m bytes, so that adding cannot fail:
 *
 *     exact  [ m/4 slots for hashes, at most half of them in use ]
 *     dense  [ unused                  | m registers of one byte ]
 *
 * Either state depends only on the set of hashes, never on their order or on merges. */
#include "core/arithmetic.h"
#include "core/memory.h"
#include "core/status.h"
#include "sketch/hll/state.h"

static size_t block_bytes(unsigned precision) {
    return hll_slots_for(precision) * sizeof(uint64_t);
}

size_t lk_hll_memory_for(unsigned precision) {
    if (precision < LK_HLL_MIN_PRECISION || precision > LK_HLL_MAX_PRECISION) return 0;
    return sizeof(lk_hll) + block_bytes(precision);
}

size_t lk_hll_memory(const lk_hll *hll) {
    return lk_hll_memory_for(hll->precision);
}

lk_status lk_hll_new(lk_hll **out, unsigned precision, const lk_options *options) {
    if (!lk_hll_memory_for(precision)) return LK_ERANGE;
    lk_options resolved = resolve_options(options);
    lk_hll *hll = allocate(resolved.allocator, sizeof *hll);
    if (!hll) return LK_ENOMEM;
    hll->precision = precision;
    hll->seed = resolved.seed;
    hll->salt = integer_salt(resolved.seed);
    hll->allocator = resolved.allocator;
    hll->slots = allocate(hll->allocator, block_bytes(precision));
    if (!hll->slots) {
        lk_hll_free(hll);
        return LK_ENOMEM;
    }
    *out = hll;
    return LK_OK;
}

lk_status lk_hll_copy(lk_hll **out, const lk_hll *hll) {
    return lk__hll_union(out, hll, NULL, hll->precision);
}

void lk_hll_free(lk_hll *hll) {
    if (!hll) return;
    release(hll->allocator, hll->slots, block_bytes(hll->precision));
    release(hll->allocator, hll, sizeof *hll);
}

void lk__hll_use_registers(lk_hll *hll) {
    hll->registers = (uint8_t *)hll->slots + hll_size(hll);
    if (!hll->listed) return;
    /* Packed together, the hashes fill at most the first half. */
    size_t count = 0;
    for (size_t i = 0; i < hll_slots_for(hll->precision); i++) {
        uint64_t hash = hll->slots[i];
        hll->slots[count] = hash;
        count += hash != 0;
    }
    if (hll->has_zero) hll->slots[count++] = 0;
    memset(hll->registers, 0, hll_size(hll));
    PICK_KERNEL(hll)->raise(hll->registers, hll->precision, hll->slots, count);
}

static __attribute__((noinline)) void list_or_switch(lk_hll *hll, uint64_t hash) {
    if (lk__hll_list_add(hll, hash)) return;
    lk__hll_use_registers(hll);
    hll_offer(hll->registers, hll->precision, hash);
}

static inline void add_hash(lk_hll *hll, uint64_t hash) {
    if (hll->registers)
        hll_offer(hll->registers, hll->precision, hash);
    else if (!hll_plainly_listed(hll->slots, hll->precision, hash))
        list_or_switch(hll, hash);
}

void lk_hll_add(lk_hll *hll, const void *key, size_t size) {
    add_hash(hll, lk_hash(key, size, hll->seed));
}

void lk_hll_add_int(lk_hll *hll, uint64_t key) {
    add_hash(hll, hash_integer(key, hll->salt));
}

void lk__hll_add_hashes(lk_hll *hll, const uint64_t *hashes, size_t count) {
    const hll_kernel *kernel = PICK_KERNEL(hll);
    if (hll->registers) {
        kernel->raise(hll->registers, hll->precision, hashes, count);
        return;
    }
    uint64_t unsure[BATCH_MAX];
    count = kernel->sift(hll->slots, hll->precision, hashes, count, unsure);
    for (size_t i = 0; i < count; i++) add_hash(hll, unsure[i]);
}

void lk_hll_add_many(lk_hll *hll, lk_keys keys) {
    uint64_t scratch[BATCH_MAX];
    for (size_t start = 0; start < keys.count; start += BATCH_MAX) {
        lk_keys batch = batch_at(keys, NULL, start, hll->seed, scratch).keys;
        lk__hll_add_hashes(hll, batch.hashes, batch.count);
    }
}

/* The index bits that `into` does not use become the first bits of the rank. */
static void fold_registers(lk_hll *into, const lk_hll *from) {
    unsigned dropped = from->precision - into->precision;
    for (size_t index = 0; index < hll_size(from); index++) {
        unsigned rank = from->registers[index];
        if (!rank) continue;
        /* Any hash that gives this register this rank will do. */
        uint64_t hash = (uint64_t)index << (64 - from->precision);
        lk_hll_position at = hll_position(hash, into->precision);
        if (at.rank > dropped) at.rank = dropped + rank;
        hll_raise(into->registers, at);
    }
}

void lk__hll_absorb(lk_hll *into, const lk_hll *from) {
    if (into == from) return;
    if (!from->registers) {
        uint64_t hashes[BATCH_MAX];
        for (size_t cursor = 0, count; (count = lk__hll_list_next(from, &cursor, hashes));)
            lk__hll_add_hashes(into, hashes, count);
        return;
    }
    if (!into->registers) lk__hll_use_registers(into);
    if (into->precision == from->precision)
        PICK_KERNEL(hll)->merge(into->registers, from->registers, hll_size(into));
    else
        fold_registers(into, from);
}

lk_status lk__hll_union(lk_hll **out, const lk_hll *a, const lk_hll *b, unsigned precision) {
    lk_options options = {.seed = a->seed, .allocator = a->allocator};
    lk_hll *both;
    lk_status status = lk_hll_new(&both, precision, &options);
    if (status) return status;
    lk__hll_absorb(both, a);
    if (b) lk__hll_absorb(both, b);
    *out = both;
    return LK_OK;
}

lk_status lk_hll_merge(lk_hll *into, const lk_hll *from, lk_error *why) {
    lk_status status = lk__check_seeds(into->seed, from->seed, why);
    if (status) return status;
    if (into->precision <= from->precision) {
        lk__hll_absorb(into, from);
        return LK_OK;
    }
    lk_hll *lower;
    status = lk__hll_union(&lower, into, from, from->precision);
    if (status) return explained(why, status);
    lk_hll old = *into;
    *into = *lower;
    *lower = old;
    lk_hll_free(lower);
    return LK_OK;
}

lk_hll_position lk_hll_register(const lk_hll *hll, const void *key, size_t size) {
    return hll_position(lk_hash(key, size, hll->seed), hll->precision);
}
