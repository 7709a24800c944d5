/* A Bloom filter's bytes in a file (docs/format/bloom.md): the table as it is or, while fewer than
 * one bit in 32 is set, the gaps between the set bits. */
#include "sketch/bloom/kernel.h"

enum { FLAG_INTERSECTED = 1, FLAG_SPARSE = 2, WORD_BITS = 64 };

static uint64_t dense_from(bloom_shape shape) {
    return shape.blocks * (BLOOM_BLOCK_BITS / 32);
}

/* Exact if the filter is sparse. A full one is recognised after a small part of its table. */
static uint64_t count_until_dense(const lk_bloom *bloom) {
    return PICK_KERNEL(bloom)->count_bits(bloom, dense_from(bloom->shape));
}

static void write_gaps(const lk_bloom *bloom, uint64_t bits_set, byte_writer *out) {
    write_varint(out, bits_set);
    const uint8_t *bytes = (const uint8_t *)bloom->table;
    for (uint64_t first = 0, next = 0; bits_set; first += WORD_BITS) {
        uint64_t word;
        memcpy(&word, bytes + first / 8, sizeof word);
        for (; word; word &= word - 1, bits_set--) {
            uint64_t bit = first + (uint64_t)__builtin_ctzll(word);
            write_varint(out, bit - next);
            next = bit + 1;
        }
    }
}

lk_status lk__bloom_encode(const void *state, byte_writer *out) {
    const lk_bloom *bloom = state;
    uint64_t bits_set = count_until_dense(bloom);
    bool sparse = bits_set < dense_from(bloom->shape);
    lk__filter_write_request(out, bloom->shape.request);
    write_varint(out, bloom->shape.blocks);
    write_u8(out, (uint8_t)bloom->shape.blocks_per_key);
    write_u8(out, (bloom->intersected ? FLAG_INTERSECTED : 0) | (sparse ? FLAG_SPARSE : 0));
    if (sparse)
        write_gaps(bloom, bits_set, out);
    else
        write_bytes(out, bloom->table, bloom_table_bytes(bloom->shape));
    return LK_OK;
}

static bool read_gaps(lk_bloom *bloom, byte_reader *in) {
    uint64_t bits_set = read_varint(in), bits = bloom->shape.blocks * BLOOM_BLOCK_BITS;
    if (bits_set >= dense_from(bloom->shape)) return false;
    uint8_t *bytes = (uint8_t *)bloom->table;
    for (uint64_t next = 0; bits_set; bits_set--) {
        uint64_t gap = read_varint(in);
        if (in->failed || gap >= bits - next) return false;
        uint64_t bit = next + gap;
        bytes[bit / 8] |= (uint8_t)(1U << bit % 8);
        next = bit + 1;
    }
    return !in->failed;
}

static bool read_table(lk_bloom *bloom, byte_reader *in) {
    size_t size = bloom_table_bytes(bloom->shape);
    const uint8_t *bytes = read_bytes(in, size);
    if (!bytes) return false;
    memcpy(bloom->table, bytes, size);
    return count_until_dense(bloom) >= dense_from(bloom->shape);
}

static bool is_valid(bloom_shape shape) {
    return shape.blocks <= BLOOM_MAX_BLOCKS &&
           shape.request.capacity <= shape.blocks * BLOOM_BLOCK_BITS && shape.blocks_per_key >= 1 &&
           shape.blocks_per_key <= BLOOM_MAX_BLOCKS_PER_KEY;
}

lk_status lk__bloom_decode(void **out, byte_reader *in, const lk_options *options) {
    bloom_shape shape = {.request = lk__filter_read_request(in)};
    shape.blocks = read_varint(in);
    shape.blocks_per_key = read_u8(in);
    unsigned flags = read_u8(in);
    bool sparse = flags & FLAG_SPARSE;
    if (in->failed || !is_valid(shape) || flags > (FLAG_INTERSECTED | FLAG_SPARSE))
        return LK_ECORRUPT;
    if (!sparse && bloom_table_bytes(shape) > reader_left(in)) return LK_ECORRUPT;
    if (!reader_claim(in, bloom_memory(shape))) return LK_ELIMIT;

    lk_bloom *bloom;
    lk_status status = lk__bloom_allocate(&bloom, shape, options);
    if (status) return status;
    bloom->intersected = flags & FLAG_INTERSECTED;
    if (!(sparse ? read_gaps(bloom, in) : read_table(bloom, in))) {
        lk_bloom_free(bloom);
        return LK_ECORRUPT;
    }
    *out = bloom;
    return LK_OK;
}
