/* Little-endian integers and varints to and from a file. Errors stick, so callers check once. */
#ifndef LAKAR_CORE_CODEC_H
#define LAKAR_CORE_CODEC_H

#include <lakar/common.h>

#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "lakar needs a little-endian CPU"
#endif

enum { VARINT_MAX = 10 };

typedef struct {
    lk_write_fn write;
    void *context;
    bool failed;
    size_t used;
    uint8_t pending[8192];
} byte_writer;

static inline void writer_flush(byte_writer *out) {
    if (out->used && !out->failed) out->failed = !out->write(out->context, out->pending, out->used);
    out->used = 0;
}

static inline void write_bytes(byte_writer *out, const void *data, size_t size) {
    if (size > sizeof out->pending - out->used) writer_flush(out);
    if (size > sizeof out->pending) {
        if (!out->failed) out->failed = !out->write(out->context, data, size);
    } else if (size) {
        memcpy(out->pending + out->used, data, size);
        out->used += size;
    }
}

static inline void write_u8(byte_writer *out, uint8_t value) {
    write_bytes(out, &value, sizeof value);
}

static inline void write_u64(byte_writer *out, uint64_t value) {
    write_bytes(out, &value, sizeof value);
}

static inline void write_f64(byte_writer *out, double value) {
    write_bytes(out, &value, sizeof value);
}

/* LEB128, in its shortest form. */
static inline void write_varint(byte_writer *out, uint64_t value) {
    if (sizeof out->pending - out->used < VARINT_MAX) writer_flush(out);
    uint8_t *next = out->pending + out->used;
    for (; value >= 0x80; value >>= 7) *next++ = (uint8_t)(value | 0x80);
    *next++ = (uint8_t)value;
    out->used = (size_t)(next - out->pending);
}

static inline void write_text(byte_writer *out, const char *text) {
    write_varint(out, strlen(text));
    write_bytes(out, text, strlen(text));
}

typedef struct {
    const uint8_t *next, *end;
    bool failed;        /* it ran out, or met a malformed varint; reads then give 0 */
    uint64_t allowance; /* memory that this load may still take */
} byte_reader;

static inline size_t reader_left(const byte_reader *in) {
    return (size_t)(in->end - in->next);
}

/* False, which callers report as LK_ELIMIT, if the load may not take this much more memory. */
static inline bool reader_claim(byte_reader *in, uint64_t bytes) {
    if (bytes > in->allowance) return false;
    in->allowance -= bytes;
    return true;
}

static inline void reader_fail(byte_reader *in) {
    in->failed = true;
    in->next = in->end;
}

/* The bytes in place, or NULL. */
static inline const uint8_t *read_bytes(byte_reader *in, uint64_t size) {
    if (size > reader_left(in)) {
        reader_fail(in);
        return NULL;
    }
    in->next += size;
    return in->next - size;
}

static inline uint8_t read_u8(byte_reader *in) {
    const uint8_t *byte = read_bytes(in, 1);
    return in->failed ? 0 : *byte;
}

static inline uint64_t read_u64(byte_reader *in) {
    uint64_t value = 0;
    const uint8_t *bytes = read_bytes(in, sizeof value);
    if (!in->failed) memcpy(&value, bytes, sizeof value);
    return value;
}

static inline double read_f64(byte_reader *in) {
    uint64_t bits = read_u64(in);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t read_varint(byte_reader *in) {
    uint64_t value = 0;
    for (unsigned shift = 0; in->next < in->end; shift += 7) {
        uint8_t byte = *in->next++;
        bool padded = shift > 0 && byte == 0, too_big = shift == 63 && byte > 1;
        if (padded || too_big) break;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return value;
    }
    reader_fail(in);
    return 0;
}

#endif
