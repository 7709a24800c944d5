/* A cuckoo filter's bytes in a file (docs/format/cuckoo.md): the table as it is or, while fewer
 * than one slot in four is used, a list of its entries; then the stash. Entries keep their places,
 * so a load cannot run out of room and the filter goes on exactly as the original would. */
#include "sketch/cuckoo/kernel.h"

static bool is_sparse(cuckoo_shape shape, uint64_t in_table) {
    return in_table < shape.buckets;
}

static void write_entry(byte_writer *out, cuckoo_shape shape, uint64_t bucket, uint64_t slot) {
    write_varint(out, bucket);
    write_bytes(out, &slot, shape.slot_bytes);
}

static void write_list(const lk_cuckoo *cuckoo, byte_writer *out) {
    uint64_t last = 0;
    for (uint64_t bucket = 0; bucket < cuckoo->shape.buckets; bucket++) {
        unsigned used = slots_used(heads_of(cuckoo->table, bucket));
        for (unsigned i = 0; i < used; i++, last = bucket)
            write_entry(out, cuckoo->shape, bucket - last, get_slot(cuckoo->table, bucket, i));
    }
}

lk_status lk__cuckoo_encode(const void *state, byte_writer *out) {
    const lk_cuckoo *cuckoo = state;
    cuckoo_shape shape = cuckoo->shape;
    uint64_t in_table = cuckoo->entries - cuckoo->stashed;
    lk__filter_write_request(out, shape.request);
    write_varint(out, shape.buckets);
    write_u8(out, (uint8_t)shape.fingerprint_bits);
    write_u8(out, (uint8_t)shape.slot_bytes);
    write_varint(out, in_table);
    if (is_sparse(shape, in_table))
        write_list(cuckoo, out);
    else
        write_bytes(out, cuckoo->table.bytes, cuckoo_table_bytes(shape));
    write_u8(out, (uint8_t)cuckoo->stashed);
    for (unsigned i = 0; i < cuckoo->stashed; i++)
        write_entry(out, shape, cuckoo->stash[i].bucket, cuckoo->stash[i].slot);
    return LK_OK;
}

/* The bucket is stored as its distance from `base`. */
static bool read_entry(byte_reader *in, cuckoo_table table, uint64_t base, cuckoo_entry *out) {
    uint64_t distance = read_varint(in);
    const uint8_t *bytes = read_bytes(in, table.slot_bytes);
    if (!bytes || distance >= table.buckets - base) return false;
    *out = (cuckoo_entry){base + distance, 0};
    memcpy(&out->slot, bytes, table.slot_bytes);
    return out->slot & head_mask(table);
}

static bool read_list(cuckoo_table table, uint64_t count, byte_reader *in) {
    for (cuckoo_entry entry = {0}; count; count--) {
        if (!read_entry(in, table, entry.bucket, &entry)) return false;
        uint64_t heads = heads_of(table, entry.bucket);
        if (is_full(heads)) return false;
        set_slot(table, entry.bucket, slots_used(heads), entry.slot);
    }
    return true;
}

static bool read_table(lk_cuckoo *cuckoo, uint64_t count, byte_reader *in) {
    cuckoo_table table = cuckoo->table;
    size_t size = cuckoo_table_bytes(cuckoo->shape);
    const uint8_t *bytes = read_bytes(in, size);
    if (!bytes) return false;
    memcpy(table.bytes, bytes, size);
    bool malformed = false;
    for (uint64_t bucket = 0; bucket < table.buckets; bucket++) {
        unsigned used = slots_used(heads_of(table, bucket));
        for (unsigned i = 0; i < BUCKET_SLOTS; i++) {
            uint64_t slot = get_slot(table, bucket, i);
            bool is_used = i < used;
            malformed |= (is_used != ((slot & head_mask(table)) != 0)) | (is_used != (slot != 0));
        }
        count -= used;
    }
    return !malformed && count == 0;
}

static bool read_stash(lk_cuckoo *cuckoo, byte_reader *in) {
    unsigned count = read_u8(in);
    if (in->failed || count > STASH_MAX) return false;
    for (; cuckoo->stashed < count; cuckoo->stashed++)
        if (!read_entry(in, cuckoo->table, 0, &cuckoo->stash[cuckoo->stashed])) return false;
    return true;
}

static bool is_valid(cuckoo_shape shape) {
    return shape.fingerprint_bits >= MIN_FINGERPRINT_BITS && shape.slot_bytes <= MAX_SLOT_BYTES &&
           shape.fingerprint_bits + MIN_REPEAT_BITS <= 8 * shape.slot_bytes &&
           shape.buckets <= cuckoo_max_buckets(shape.slot_bytes) &&
           shape.request.capacity <= shape.buckets * BUCKET_SLOTS;
}

lk_status lk__cuckoo_decode(void **out, byte_reader *in, const lk_options *options) {
    cuckoo_shape shape = {.request = lk__filter_read_request(in)};
    shape.buckets = read_varint(in);
    shape.fingerprint_bits = read_u8(in);
    shape.slot_bytes = read_u8(in);
    uint64_t in_table = read_varint(in);
    if (in->failed || !is_valid(shape)) return LK_ECORRUPT;
    bool sparse = is_sparse(shape, in_table);
    if (!sparse && cuckoo_table_bytes(shape) > reader_left(in)) return LK_ECORRUPT;
    if (!reader_claim(in, cuckoo_memory(shape))) return LK_ELIMIT;

    lk_cuckoo *cuckoo;
    lk_status status = lk__cuckoo_allocate(&cuckoo, shape, options);
    if (status) return status;
    bool read = sparse ? read_list(cuckoo->table, in_table, in) : read_table(cuckoo, in_table, in);
    if (!read || !read_stash(cuckoo, in) || !PICK_KERNEL(cuckoo)->finds_every_entry(cuckoo)) {
        lk_cuckoo_free(cuckoo);
        return LK_ECORRUPT;
    }
    cuckoo->entries = in_table + cuckoo->stashed;
    *out = cuckoo;
    return LK_OK;
}
