/* Count-Min's encoding (docs/format/cms.md). A row stores the low 0, 1, 2, 4 or 8 bytes of every
 * cell, the fewest that hold three cells in four, and then patches the others. A nearly empty row
 * is thus all patches, and a full one loads as one array. */
#include "sketch/cms/state.h"

enum { CHUNK = 512 };

typedef struct {
    void *cells;
    uint64_t width;
    bool wide;
} cms_row;

static cms_row row_of(const cms_grid *grid, unsigned row) {
    char *first = (char *)grid->cells + row * grid->width * cell_size(grid->wide);
    return (cms_row){first, grid->width, grid->wide};
}

static uint64_t largest_in(unsigned bytes) {
    return bytes == 8 ? UINT64_MAX : ((uint64_t)1 << 8 * bytes) - 1;
}

static bool few_enough_patches(uint64_t patches, uint64_t width) {
    return patches <= width / 4;
}

static uint64_t cells_over(cms_row row, uint64_t limit) {
    uint64_t count = 0;
    for (size_t i = 0; i < row.width; i++) count += cell_get(row.cells, row.wide, i) > limit;
    return count;
}

static void write_low_bytes(cms_row row, unsigned bytes, byte_writer *out) {
    uint8_t chunk[CHUNK * sizeof(uint64_t)];
    for (size_t start = 0; start < row.width; start += CHUNK) {
        size_t count = min_u64(CHUNK, row.width - start);
        for (size_t i = 0; i < count; i++) {
            /* The next cell overwrites the bytes that do not belong. */
            uint64_t cell = cell_get(row.cells, row.wide, start + i);
            memcpy(chunk + i * bytes, &cell, sizeof cell);
        }
        write_bytes(out, chunk, count * bytes);
    }
}

static void encode_row(cms_row row, byte_writer *out) {
    unsigned bytes = 0;
    uint64_t patches = cells_over(row, 0);
    while (!few_enough_patches(patches, row.width)) {
        bytes = bytes ? 2 * bytes : 1;
        patches = cells_over(row, largest_in(bytes));
    }
    write_u8(out, (uint8_t)bytes);
    if (bytes) write_low_bytes(row, bytes, out);
    write_varint(out, patches);
    for (size_t i = 0, next = 0; patches; i++) {
        uint64_t cell = cell_get(row.cells, row.wide, i);
        if (cell <= largest_in(bytes)) continue;
        write_varint(out, i - next);
        write_varint(out, cell >> 8 * bytes);
        next = i + 1;
        patches--;
    }
}

lk_status lk__cms_encode(const void *state, byte_writer *out) {
    const lk_cms *cms = state;
    lk_cms_shape shape = cms_shape(cms);
    write_varint(out, shape.width);
    write_u8(out, (uint8_t)shape.depth);
    write_u8(out, (uint8_t)shape.counter_bits);
    write_varint(out, cms->total);
    for (unsigned row = 0; cms->total && row < shape.depth; row++)
        encode_row(row_of(&cms->grid, row), out);
    return LK_OK;
}

/* What the checks need, gathered while a row is read. */
typedef struct {
    uint128 sum;
    uint64_t over_half; /* cells that the next smaller size would have had to patch */
} row_tally;

ALWAYS_INLINE row_tally widen(cms_row row, const uint8_t *low, unsigned bytes) {
    row_tally tally = {0};
    for (size_t i = 0; i < row.width; i++) {
        uint64_t cell = 0;
        memcpy(&cell, low + i * bytes, bytes);
        cell_set(row.cells, row.wide, i, cell);
        tally.sum += cell;
        tally.over_half += cell > largest_in(bytes / 2);
    }
    return tally;
}

static bool read_low_bytes(cms_row row, unsigned bytes, byte_reader *in, row_tally *tally) {
    if (bytes > cell_size(row.wide)) return false;
    const uint8_t *low = read_bytes(in, row.width * bytes);
    if (in->failed) return false;
    switch (bytes) {
    case 0: *tally = (row_tally){0}; return true;
    case 1: *tally = widen(row, low, 1); return true;
    case 2: *tally = widen(row, low, 2); return true;
    case 4: *tally = widen(row, low, 4); return true;
    case 8: *tally = widen(row, low, 8); return true;
    default: return false;
    }
}

static bool read_patches(cms_row row, unsigned bytes, byte_reader *in, row_tally *tally) {
    uint64_t patches = read_varint(in);
    if (!few_enough_patches(patches, row.width)) return false;
    uint64_t highest = bytes == 8 ? 0 : cell_limit(row.wide) >> 8 * bytes;
    for (size_t next = 0; patches; patches--) {
        uint64_t gap = read_varint(in), high = read_varint(in);
        if (gap >= row.width - next || high == 0 || high > highest) return false;
        size_t index = next + gap;
        /* Reading a fresh page before writing it would fault twice. */
        uint64_t low = bytes ? cell_get(row.cells, row.wide, index) : 0;
        cell_set(row.cells, row.wide, index, low | high << 8 * bytes);
        tally->sum += high << 8 * bytes;
        tally->over_half += low <= largest_in(bytes / 2);
        next = index + 1;
    }
    return !in->failed;
}

/* Every weight went into every row, so only a saturated cell lets a row fall short. */
static bool adds_up(cms_row row, uint128 sum, uint64_t total) {
    if (sum >= total) return sum == total || total == UINT64_MAX;
    return sum >= cell_limit(row.wide) && cells_over(row, cell_limit(row.wide) - 1) > 0;
}

static bool decode_row(cms_row row, uint64_t total, byte_reader *in) {
    unsigned bytes = read_u8(in);
    row_tally tally;
    if (!read_low_bytes(row, bytes, in, &tally) || !read_patches(row, bytes, in, &tally))
        return false;
    if (bytes && few_enough_patches(tally.over_half, row.width)) return false;
    return adds_up(row, tally.sum, total);
}

lk_status lk__cms_decode(void **out, byte_reader *in, const lk_options *options) {
    lk_cms_shape shape;
    shape.width = read_varint(in);
    shape.depth = read_u8(in);
    shape.counter_bits = read_u8(in);
    uint64_t total = read_varint(in);
    size_t memory = lk_cms_memory_for(shape);
    if (in->failed || !memory || !shape.counter_bits) return LK_ECORRUPT;
    if (!reader_claim(in, memory)) return LK_ELIMIT;

    lk_cms *cms;
    lk_status status = lk_cms_new_shaped(&cms, shape, options);
    if (status) return status;
    cms_set_total(cms, total);
    for (unsigned row = 0; total && row < shape.depth; row++) {
        if (decode_row(row_of(&cms->grid, row), total, in)) continue;
        lk_cms_free(cms);
        return LK_ECORRUPT;
    }
    *out = cms;
    return LK_OK;
}
