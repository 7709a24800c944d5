/* HyperLogLog's batch loops. */
#include "sketch/hll/kernel.h"

static void raise_registers(uint8_t *registers, unsigned precision, const uint64_t *hashes,
                            size_t count) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) hll_offer(registers, precision, hashes[i]);
}

static size_t sift(const uint64_t *slots, unsigned precision, const uint64_t *hashes, size_t count,
                   uint64_t *unsure) {
    size_t kept = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        if (!hll_plainly_listed(slots, precision, hashes[i])) unsure[kept++] = hashes[i];
    return kept;
}

static void merge(uint8_t *into, const uint8_t *from, size_t count) {
    for (size_t i = 0; i < count; i++) into[i] = from[i] > into[i] ? from[i] : into[i];
}

const hll_kernel THIS_KERNEL(hll) = {raise_registers, sift, merge};
