/* A split-block Bloom filter (Putze, Sanders and Singler, WEA 2007), with Parquet's block.
 *
 *     block:  | lane 0 | lane 1 | ... | lane 7 |     8 x 32 bits: one vector, half a cache line
 *
 * A hash picks a block with its top bits, and one bit in each lane with its low 32. One block per
 * key wastes much space at low rates, so there a key takes two or three, each from a remix of the
 * hash before. docs/format/bloom.md is the specification. */
#ifndef LAKAR_SKETCH_BLOOM_STATE_H
#define LAKAR_SKETCH_BLOOM_STATE_H

#include <lakar/bloom.h>

#include "core/arithmetic.h"
#include "sketch/filter.h"

enum {
    BLOOM_LANES = 8,
    BLOOM_LANE_BITS = 32,
    BLOOM_BLOCK_BITS = BLOOM_LANES * BLOOM_LANE_BITS,
    BLOOM_MAX_BLOCKS_PER_KEY = LK_BLOOM_MAX_BITS_PER_KEY / BLOOM_LANES
};

typedef struct {
    _Alignas(32) uint32_t lanes[BLOOM_LANES];
} bloom_block;

#define BLOOM_MAX_BLOCKS (FILTER_MAX_BYTES / sizeof(bloom_block))

typedef struct {
    filter_request request;
    uint64_t blocks;
    unsigned blocks_per_key;
} bloom_shape;

struct lk_bloom {
    bloom_shape shape;
    bloom_block *table;
    uint64_t seed;
    const lk_allocator *allocator;
    bool intersected;
};

/* From the Parquet specification. */
static const bloom_block BLOOM_SALTS = {{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7,
                                         0x2df1424b, 0x9efc4947, 0x5c6bfb31}};
enum { BLOOM_SALT_SHIFT = 27 };

static inline unsigned bloom_lane_bit(uint64_t hash, unsigned lane) {
    return ((uint32_t)hash * BLOOM_SALTS.lanes[lane]) >> BLOOM_SALT_SHIFT;
}

/* A stranger whose whole hash equals that of one of these keys passes any filter. */
static inline double bloom_equal_hash_rate(double keys) {
    return keys * 0x1p-64;
}

static inline size_t bloom_table_bytes(bloom_shape shape) {
    return shape.blocks * sizeof(bloom_block);
}

static inline size_t bloom_memory(bloom_shape shape) {
    return sizeof(lk_bloom) + bloom_table_bytes(shape);
}

/* LK_ERANGE. The same on every platform. */
lk_status lk__bloom_shape_for(bloom_shape *out, filter_request request, lk_error *why);

/* An empty filter. LK_ENOMEM. */
lk_status lk__bloom_allocate(lk_bloom **out, bloom_shape shape, const lk_options *options);

lk_status lk__bloom_encode(const void *state, byte_writer *out);
lk_status lk__bloom_decode(void **out, byte_reader *in, const lk_options *options);

#endif
