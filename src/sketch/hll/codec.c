/* HyperLogLog's encoding (docs/format/hll.md): the exact list in rising order, or four bits a
 * register. Registers bunch just above the least one, so each is stored as its rise over that, and
 * the rare rise that does not fit goes on in a byte at the end. */
#include "core/arithmetic.h"
#include "sketch/hll/state.h"

enum { FORM_LIST = 0, FORM_REGISTERS = 1, NIBBLE_MAX = 15, CHUNK = 1024 };

static void encode_list(const lk_hll *hll, byte_writer *out) {
    write_varint(out, hll->listed);
    uint64_t hashes[BATCH_MAX];
    for (size_t cursor = 0, count; (count = lk__hll_list_next(hll, &cursor, hashes));)
        write_bytes(out, hashes, count * sizeof *hashes);
}

typedef struct {
    uint8_t least, most;
} rank_span;

static rank_span span_of(const uint8_t *registers, size_t size) {
    rank_span span = {UINT8_MAX, 0};
    for (size_t i = 0; i < size; i++) {
        span.least = registers[i] < span.least ? registers[i] : span.least;
        span.most = registers[i] > span.most ? registers[i] : span.most;
    }
    return span;
}

static uint8_t nibble_of(uint8_t rank, uint8_t base) {
    uint8_t rise = rank - base;
    return rise < NIBBLE_MAX ? rise : NIBBLE_MAX;
}

static void encode_registers(const uint8_t *registers, size_t size, byte_writer *out) {
    uint8_t base = span_of(registers, size).least, chunk[CHUNK];
    write_u8(out, base);
    for (size_t start = 0; start < size; start += 2 * CHUNK) {
        const uint8_t *pairs = registers + start;
        size_t count = min_u64(CHUNK, (size - start) / 2);
        for (size_t i = 0; i < count; i++)
            chunk[i] = nibble_of(pairs[2 * i], base) | nibble_of(pairs[2 * i + 1], base) << 4;
        write_bytes(out, chunk, count);
    }
    for (size_t i = 0; i < size; i++)
        if (registers[i] >= base + NIBBLE_MAX) write_u8(out, registers[i] - base - NIBBLE_MAX);
}

lk_status lk__hll_encode(const void *state, byte_writer *out) {
    const lk_hll *hll = state;
    write_u8(out, (uint8_t)hll->precision);
    write_u8(out, hll->registers ? FORM_REGISTERS : FORM_LIST);
    if (hll->registers)
        encode_registers(hll->registers, hll_size(hll), out);
    else
        encode_list(hll, out);
    return LK_OK;
}

static bool decode_list(lk_hll *hll, byte_reader *in) {
    uint64_t count = read_varint(in);
    if (count > hll_list_limit(hll)) return false;
    hll->listed = count;
    size_t next = 0, end = hll_slots_for(hll->precision);
    for (uint64_t i = 0, previous = 0; i < count; i++) {
        uint64_t hash = read_u64(in);
        if (i > 0 && hash <= previous) return false;
        previous = hash;
        if (!hash) {
            hll->has_zero = true;
            continue;
        }
        /* As near home as the hashes before it, and room for those after it, allow. */
        size_t at = min_u64(max_u64(hll_home(hash, hll->precision), next), end - (count - i));
        hll->slots[at] = hash;
        next = at + 1;
    }
    return !in->failed;
}

static bool decode_registers(lk_hll *hll, byte_reader *in) {
    size_t size = hll_size(hll);
    uint8_t base = read_u8(in);
    const uint8_t *nibbles = read_bytes(in, size / 2);
    if (!nibbles || base > hll_max_rank(hll)) return false;
    lk__hll_use_registers(hll);
    uint8_t *registers = hll->registers, *end = registers + size;
    for (size_t i = 0; i < size / 2; i++) {
        uint8_t pair = nibbles[i];
        registers[2 * i] = base + (pair & NIBBLE_MAX);
        registers[2 * i + 1] = base + (pair >> 4);
    }
    for (uint8_t *at = registers; (at = memchr(at, base + NIBBLE_MAX, (size_t)(end - at))); at++) {
        uint8_t rest = read_u8(in);
        if (rest > hll_max_rank(hll)) return false;
        *at += rest;
    }
    rank_span span = span_of(registers, size);
    return !in->failed && span.least == base && span.most > 0 && span.most <= hll_max_rank(hll);
}

lk_status lk__hll_decode(void **out, byte_reader *in, const lk_options *options) {
    unsigned precision = read_u8(in), form = read_u8(in);
    size_t memory = lk_hll_memory_for(precision);
    if (in->failed || !memory || form > FORM_REGISTERS) return LK_ECORRUPT;
    if (!reader_claim(in, memory)) return LK_ELIMIT;

    lk_hll *hll;
    lk_status status = lk_hll_new(&hll, precision, options);
    if (status) return status;
    if (!(form == FORM_LIST ? decode_list(hll, in) : decode_registers(hll, in))) {
        lk_hll_free(hll);
        return LK_ECORRUPT;
    }
    *out = hll;
    return LK_OK;
}
