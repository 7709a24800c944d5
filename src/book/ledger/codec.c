/* The encodings of a subject and of a ledger (docs/format.md). */
#include "book/ledger/provenance.h"

#include <lakar/book.h>

void lk__subject_encode(const lk_provenance *provenance, byte_writer *out) {
    write_u8(out, provenance->subject[0] != NULL);
    for (int i = 0; provenance->subject[0] && i < SUBJECT_TEXTS; i++)
        write_text(out, provenance->subject[i]);
}

static lk_key read_text(byte_reader *in, uint64_t size) {
    const uint8_t *text = read_bytes(in, size);
    if (!in->failed && memchr(text, 0, size)) reader_fail(in);
    return in->failed ? (lk_key){"", 0} : (lk_key){text, size};
}

lk_status lk__subject_decode(lk_provenance *out, byte_reader *in) {
    uint8_t has_subject = read_u8(in);
    for (int i = 0; has_subject == 1 && i < SUBJECT_TEXTS; i++) {
        lk_key text = read_text(in, read_varint(in));
        if (!reader_claim(in, text.size + 1)) return LK_ELIMIT;
        if (!(out->subject[i] = lk__copy_text(out->allocator, text.data, text.size)))
            return LK_ENOMEM;
    }
    return has_subject > 1 || in->failed ? LK_ECORRUPT : LK_OK;
}

static bool is_for_all_time(const lk_shard *shard) {
    return shard->span_count == 1 && same_span(shard->spans[0], lk_all_time());
}

/* A line with the name of the one before it does not spell that again. */
static void write_line(const lk_shard *shard, const char **name, byte_writer *out) {
    write_u64(out, shard->fingerprint);
    write_varint(out, shard->records);
    write_varint(out, shard->skipped);
    write_varint(out, shard->rounded);
    size_t size = strlen(shard->name);
    bool is_same = strcmp(*name, shard->name) == 0;
    write_varint(out, is_same ? 0 : size + 1);
    write_bytes(out, shard->name, is_same ? 0 : size);
    *name = shard->name;
    write_varint(out, is_for_all_time(shard) ? 0 : shard->span_count + 1);
    if (!is_for_all_time(shard))
        write_bytes(out, shard->spans, shard->span_count * sizeof(lk_span));
}

/* The lowest id that any column has yet to write; false if none has. */
static bool next_id(const lk_provenance *const *columns, const size_t *done, size_t count,
                    uint64_t *out) {
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        if (done[i] == columns[i]->count || (found && columns[i]->shards[done[i]].id > *out))
            continue;
        *out = columns[i]->shards[done[i]].id;
        found = true;
    }
    return found;
}

void lk__ledger_encode(const lk_provenance *const *columns, size_t count, byte_writer *out) {
    size_t done[LK_MAX_MEASURES] = {0};
    const char *name = "";
    for (uint64_t id = 0; next_id(columns, done, count, &id);) {
        write_u8(out, 1);
        write_u64(out, id);
        for (size_t i = 0; i < count; i++) {
            size_t end = done[i];
            while (end < columns[i]->count && columns[i]->shards[end].id == id) end++;
            write_varint(out, end - done[i]);
            while (done[i] < end) write_line(&columns[i]->shards[done[i]++], &name, out);
        }
    }
    write_u8(out, 0);
}

static lk_shard read_figures(byte_reader *in, uint64_t id) {
    lk_shard shard = {.id = id, .fingerprint = read_u64(in)};
    shard.records = read_varint(in);
    shard.skipped = read_varint(in);
    shard.rounded = read_varint(in);
    return shard;
}

/* `spans` is NULL for all time. */
static lk_status append_shard(lk_provenance *out, lk_shard shard, lk_key name, const void *spans,
                              size_t count, byte_reader *in) {
    if (in->failed) return LK_ECORRUPT;
    /* While the list doubles, its old and new blocks hold three places for each shard. */
    if (!reader_claim(in, 3 * sizeof shard + count * sizeof(lk_span) + name.size + 1))
        return LK_ELIMIT;
    lk_span all = lk_all_time(), *own = NULL;
    if (!lk__provenance_reserve(out, 1) ||
        !(own = lk__shard_allocate(out->allocator, &shard, name, count)))
        return LK_ENOMEM;
    memcpy(own, spans ? spans : &all, count * sizeof *own);
    shard.span_count = count;
    lk_shard *last = &out->shards[out->count++];
    *last = shard;
    bool is_valid = (out->count == 1 || lk__compare_shards(last - 1, last) <= 0) &&
                    !(spans && is_for_all_time(last));
    for (size_t i = 0; i < count; i++)
        is_valid &= !span_is_empty(own[i]) && (i == 0 || own[i].since > own[i - 1].until);
    return is_valid ? LK_OK : LK_ECORRUPT;
}

static lk_status read_line(lk_provenance *out, uint64_t id, lk_key *name, byte_reader *in) {
    lk_shard shard = read_figures(in, id);
    uint64_t size = read_varint(in);
    if (size) {
        lk_key own = read_text(in, size - 1);
        if (own.size == name->size && memcmp(own.data, name->data, own.size) == 0)
            return LK_ECORRUPT;
        *name = own;
    }
    uint64_t listed = read_varint(in), count = listed ? listed - 1 : 1;
    if (listed && count > reader_left(in) / sizeof(lk_span)) return LK_ECORRUPT;
    const void *spans = listed ? read_bytes(in, count * sizeof(lk_span)) : NULL;
    if (out) return append_shard(out, shard, *name, spans, count, in);
    return in->failed ? LK_ECORRUPT : LK_OK;
}

lk_status lk__ledger_decode(lk_provenance *const *columns, size_t count, byte_reader *in) {
    lk_key name = {"", 0};
    uint8_t more;
    for (uint64_t sources = 0, previous = 0; (more = read_u8(in)) == 1; sources++) {
        uint64_t id = read_u64(in), all_lines = 0;
        if (sources && id <= previous) return LK_ECORRUPT;
        previous = id;
        for (size_t i = 0; i < count; i++)
            for (uint64_t lines = read_varint(in); lines; lines--, all_lines++) {
                lk_status status = read_line(columns[i], id, &name, in);
                if (status) return status;
            }
        if (!all_lines) return LK_ECORRUPT;
    }
    return more || in->failed ? LK_ECORRUPT : LK_OK;
}

lk_status lk__shard_list_decode(lk_provenance *out, byte_reader *in) {
    lk_status status = LK_OK;
    for (uint64_t left = read_varint(in); left && !status; left--) {
        lk_shard shard = read_figures(in, read_u64(in));
        status = append_shard(out, shard, read_text(in, read_varint(in)), NULL, 1, in);
    }
    return in->failed ? LK_ECORRUPT : status;
}
