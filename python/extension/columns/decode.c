/* Blocks from values that lie in plain memory. Nothing here needs the GIL. */
#include "columns/block.h"

#include <math.h>

#define LOAD(type, address) (*(type *)memcpy(&(type){0}, (address), sizeof(type)))

static inline uint64_t load_integer(const char *at, size_t width, bool is_signed) {
    switch (width) {
    case 1: return is_signed ? (uint64_t)LOAD(int8_t, at) : LOAD(uint8_t, at);
    case 2: return is_signed ? (uint64_t)LOAD(int16_t, at) : LOAD(uint16_t, at);
    case 4: return is_signed ? (uint64_t)LOAD(int32_t, at) : LOAD(uint32_t, at);
    default: return LOAD(uint64_t, at);
    }
}

static inline uint64_t integer_at(const chunk *source, size_t row) {
    return load_integer(value_at(source, row), source->width, source->type != VALUES_UNSIGNED);
}

static inline double float_at(const chunk *source, size_t row) {
    const char *at = value_at(source, row);
    return source->width == sizeof(float) ? LOAD(float, at) : LOAD(double, at);
}

static inline bool is_null(const chunk *source, size_t row) {
    size_t bit = source->first_bit + row;
    return source->type == VALUES_NULL ||
           (source->validity && !(source->validity[bit / 8] >> bit % 8 & 1));
}

static size_t refuse(block *out, size_t rows_before, PyObject *type, const char *message) {
    out->refused = (refusal){type, message};
    return rows_before;
}

static const lk_key no_key = {"", 0};

/* Inlined with each width as a constant, so that the loops carry no switch. */
static inline void copy_integers(const chunk *source, size_t start, size_t count, size_t width,
                                 uint64_t *restrict out) {
    const char *at = value_at(source, start);
    ptrdiff_t stride = source->stride;
    bool is_signed = source->type == VALUES_SIGNED;
    if (width == sizeof *out && stride == sizeof *out) {
        memcpy(out, at, count * sizeof *out);
        return;
    }
    for (size_t i = 0; i < count; i++)
        out[i] = load_integer(at + (ptrdiff_t)i * stride, width, is_signed);
}

enum { TEXT_AHEAD = 2048 };

static inline void point_at_text(const chunk *source, size_t start, size_t count, size_t width,
                                 lk_key *restrict out) {
    const char *offsets = value_at(source, start);
    const char *text = source->text[0] ? source->text[0] : "";
    for (size_t i = 0; i < count; i++) {
        uint64_t from = load_integer(offsets + i * width, width, false);
        uint64_t to = load_integer(offsets + (i + 1) * width, width, false);
        out[i] = (lk_key){text + from, to - from};
        /* Keys are hashed in order of size, which the CPU's own prefetcher cannot follow. */
        __builtin_prefetch(text + to + TEXT_AHEAD);
    }
}

/* A view is a length, then the text if it is short, or else a prefix, a buffer and a position. */
static inline lk_key view_at(const chunk *source, size_t row) {
    enum { INLINE_MAX = 12 };
    if (is_null(source, row)) return no_key;
    const char *view = value_at(source, row);
    uint32_t size = LOAD(uint32_t, view);
    if (size <= INLINE_MAX) return (lk_key){view + 4, size};
    const char *buffer = source->text[LOAD(uint32_t, view + 8)];
    return (lk_key){buffer + LOAD(uint32_t, view + 12), size};
}

static inline lk_key fixed_at(const chunk *source, size_t row) {
    if (is_null(source, row)) return no_key;
    const char *text = value_at(source, row);
    size_t size = source->width;
    if (source->type == VALUES_PADDED) {
        while (size >= 8 && !LOAD(uint64_t, text + size - 8)) size -= 8;
        while (size && !text[size - 1]) size--;
    }
    return size ? (lk_key){text, size} : no_key;
}

static size_t decode_integer_keys(const chunk *source, size_t start, size_t count, block *out,
                                  size_t at) {
    uint64_t *keys = out->keys.integers + at;
    out->key_type = source->type == VALUES_SIGNED ? LK_KEYS_INT64 : LK_KEYS_UINT64;
    switch (source->width) {
    case 1: copy_integers(source, start, count, 1, keys); break;
    case 2: copy_integers(source, start, count, 2, keys); break;
    case 4: copy_integers(source, start, count, 4, keys); break;
    default: copy_integers(source, start, count, 8, keys); break;
    }
    return count;
}

static size_t decode_text_keys(const chunk *source, size_t start, size_t count, block *out,
                               size_t at) {
    lk_key *keys = out->keys.text + at;
    out->key_type = LK_KEYS_BYTES;
    if (source->type == VALUES_OFFSETS && source->width == 4)
        point_at_text(source, start, count, 4, keys);
    else if (source->type == VALUES_OFFSETS)
        point_at_text(source, start, count, 8, keys);
    else if (source->type == VALUES_VIEWS)
        for (size_t i = 0; i < count; i++) keys[i] = view_at(source, start + i);
    else
        for (size_t i = 0; i < count; i++) keys[i] = fixed_at(source, start + i);
    return count;
}

static bool holds_integers(const chunk *source) {
    return source->type == VALUES_SIGNED || source->type == VALUES_UNSIGNED;
}

size_t decode_keys(const chunk *source, size_t start, size_t count, block *out, size_t at) {
    switch (source->type) {
    case VALUES_OBJECT: return decode_object_keys(source, start, count, out, at);
    case VALUES_SIGNED:
    case VALUES_UNSIGNED: decode_integer_keys(source, start, count, out, at); break;
    case VALUES_NULL:
    case VALUES_OFFSETS:
    case VALUES_VIEWS:
    case VALUES_FIXED:
    case VALUES_PADDED: decode_text_keys(source, start, count, out, at); break;
    case VALUES_FLOAT:
        return refuse(out, 0, PyExc_TypeError,
                      "a column of floats cannot be keys; if they are integers with gaps, cast it "
                      "(in pandas, astype('Int64'))");
    default: return refuse(out, 0, PyExc_TypeError, "keys must be one column of str, bytes or int");
    }
    if (source->validity || source->type == VALUES_NULL)
        for (size_t i = 0; i < count; i++) {
            out->missing[at + i] = is_null(source, start + i);
            out->any_missing |= out->missing[at + i];
        }
    return count;
}

static bool fraction_at(const chunk *source, size_t row, weight_value *out) {
    if (source->type == VALUES_FLOAT) {
        double value = float_at(source, row);
        return weight_of_float(isnan(value) ? 0 : value, source->width == sizeof(float), out);
    }
    __int128 value = source->width == sizeof value ? LOAD(__int128, value_at(source, row))
                                                   : (int64_t)integer_at(source, row);
    return weight_of_decimal(value, source->scale, out);
}

size_t decode_weights(const chunk *source, size_t start, size_t count, block *out, size_t at) {
    value_type kind = source->type;
    if (kind == VALUES_OBJECT) return decode_object_weights(source, start, count, out, at);
    bool whole = holds_integers(source);
    if (!whole && kind != VALUES_FLOAT && kind != VALUES_DECIMAL && kind != VALUES_NULL)
        return refuse(out, 0, PyExc_TypeError,
                      "weights must be one column of integers, floats or decimals");
    for (size_t i = 0; i < count; i++) {
        weight_value *weight = &out->weights[at + i];
        if (is_null(source, start + i))
            *weight = (weight_value){0};
        else if (whole)
            *weight = weight_of_integer(integer_at(source, start + i), kind == VALUES_SIGNED);
        else if (!fraction_at(source, start + i, weight))
            return refuse(out, i, PyExc_OverflowError, WEIGHT_TOO_LARGE);
    }
    return count;
}

static inline int64_t divide_down(int64_t ticks, int64_t divisor) {
    return ticks / divisor - (ticks % divisor < 0);
}

static inline bool time_at(const chunk *source, size_t row, int64_t *out) {
    if (source->type == VALUES_FLOAT) return time_of_float(float_at(source, row), out);
    int64_t ticks = (int64_t)integer_at(source, row);
    if (source->type == VALUES_UNSIGNED && ticks < 0) return false;
    /* Spelt out because dividing by a constant is several times faster. */
    switch (source->type == VALUES_TIME ? source->ticks_per_second : 1) {
    case 0: *out = ticks * 86400; break;
    case 1000: *out = divide_down(ticks, 1000); break;
    case 1000000: *out = divide_down(ticks, 1000000); break;
    case 1000000000: *out = divide_down(ticks, 1000000000); break;
    default: *out = ticks; break;
    }
    return is_valid_time(*out);
}

/* NaN, or NumPy's NaT, which is the least integer. */
static bool is_no_time(const chunk *source, size_t row) {
    if (source->type == VALUES_FLOAT) return isnan(float_at(source, row));
    return (int64_t)integer_at(source, row) == INT64_MIN;
}

size_t decode_times(const chunk *source, size_t start, size_t count, block *out, size_t at) {
    value_type kind = source->type;
    if (kind == VALUES_OBJECT) return decode_object_times(source, start, count, out, at);
    if (!holds_integers(source) && kind != VALUES_FLOAT && kind != VALUES_TIME &&
        kind != VALUES_NULL)
        return refuse(out, 0, PyExc_TypeError,
                      "times must be one column of timestamps, dates or seconds since 1970");
    for (size_t i = 0; i < count; i++) {
        bool null = is_null(source, start + i);
        if (!null && time_at(source, start + i, &out->times[at + i])) continue;
        if (!null && !is_no_time(source, start + i))
            return refuse(out, i, PyExc_ValueError, TIME_OUT_OF_RANGE);
        mark_missing(out, at + i);
    }
    return count;
}

size_t decode(decoder *plain, const chunk *source, size_t start, size_t count, block *out) {
    if (!source->dictionary) return plain(source, start, count, out, 0);

    /* A null index reads as a null of the dictionary's own type. */
    static const char zeros[16];
    chunk null = *source->dictionary;
    null.values = zeros;
    null.validity = (const uint8_t *)zeros;
    null.first_bit = 0;
    for (size_t i = 0; i < count; i++) {
        bool absent = is_null(source, start + i);
        uint64_t index = absent ? 0 : integer_at(source, start + i);
        if (!absent && index >= source->dictionary->length)
            return refuse(out, i, PyExc_IndexError, "a dictionary index is out of range");
        if (!plain(absent ? &null : source->dictionary, index, 1, out, i)) return i;
    }
    return count;
}
