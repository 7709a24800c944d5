/* The encoding of provenance (docs/format.md). */
#include "book/ledger/provenance.h"

#include <string.h>

static void write_string(byte_writer *out, const char *text) {
    write_varint(out, strlen(text));
    write_bytes(out, text, strlen(text));
}

void lk__provenance_encode(const lk_provenance *provenance, byte_writer *out) {
    write_u8(out, provenance->subject[0] != NULL);
    for (int i = 0; provenance->subject[0] && i < SUBJECT_TEXTS; i++)
        write_string(out, provenance->subject[i]);
    write_varint(out, provenance->count);
    for (size_t i = 0; i < provenance->count; i++) {
        const lk_shard *shard = &provenance->shards[i];
        write_u64(out, shard->id);
        write_u64(out, shard->fingerprint);
        write_varint(out, shard->records);
        write_varint(out, shard->skipped);
        write_varint(out, shard->rounded);
        write_string(out, shard->name);
    }
}

static lk_status read_string(byte_reader *in, const lk_allocator *allocator, char **out) {
    uint64_t size = read_varint(in);
    const uint8_t *text = read_bytes(in, size);
    if (in->failed || memchr(text, 0, size)) return LK_ECORRUPT;
    if (!reader_claim(in, size + 1)) return LK_ELIMIT;
    *out = lk__copy_text(allocator, text, size);
    return *out ? LK_OK : LK_ENOMEM;
}

static lk_status read_shard(lk_provenance *out, byte_reader *in) {
    lk_shard *shard = &out->shards[out->count];
    shard->id = read_u64(in);
    shard->fingerprint = read_u64(in);
    shard->records = read_varint(in);
    shard->skipped = read_varint(in);
    shard->rounded = read_varint(in);
    char *name;
    lk_status status = read_string(in, out->allocator, &name);
    if (status) return status;
    shard->name = name;
    return out->count++ && lk__compare_shards(shard - 1, shard) > 0 ? LK_ECORRUPT : LK_OK;
}

static lk_status read_shards(lk_provenance *out, byte_reader *in) {
    enum { SMALLEST_SHARD = 20 };
    uint64_t count = read_varint(in);
    if (in->failed || count > reader_left(in) / SMALLEST_SHARD) return LK_ECORRUPT;
    if (!reader_claim(in, count * sizeof(lk_shard))) return LK_ELIMIT;
    lk_status status = lk__provenance_reserve(out, count) ? LK_OK : LK_ENOMEM;
    while (!status && out->count < count) status = read_shard(out, in);
    return status;
}

lk_status lk__provenance_decode(lk_provenance *out, byte_reader *in) {
    uint8_t has_subject = read_u8(in);
    lk_status status = has_subject > 1 ? LK_ECORRUPT : LK_OK;
    for (int i = 0; !status && has_subject && i < SUBJECT_TEXTS; i++)
        status = read_string(in, out->allocator, &out->subject[i]);
    if (!status) status = read_shards(out, in);
    if (status) lk__provenance_clear(out);
    return status;
}
