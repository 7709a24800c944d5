/* A run of values that lie in someone else's memory, described in one way whether that is NumPy's,
 * Arrow's or a list's. */
#ifndef LAKAR_PYTHON_COLUMNS_CHUNK_H
#define LAKAR_PYTHON_COLUMNS_CHUNK_H

#include "base/bridge.h"

/* Rows are converted and passed to the library this many at a time. */
enum { BLOCK_ROWS = 512 };

typedef enum {
    VALUES_UNUSABLE,
    VALUES_OBJECT,   /* PyObject pointers; the only type that needs the GIL */
    VALUES_NULL,     /* no values: all are missing */
    VALUES_SIGNED,   /* integers */
    VALUES_UNSIGNED, /* integers */
    VALUES_FLOAT,
    VALUES_DECIMAL, /* signed integers over 10^scale */
    VALUES_TIME,    /* signed ticks since 1970 */
    VALUES_OFFSETS, /* Arrow strings: positions in text[0] */
    VALUES_VIEWS,   /* Arrow string views: inline, or positions in one of `text` */
    VALUES_FIXED,   /* `width` bytes each */
    VALUES_PADDED,  /* NumPy's S: up to `width` bytes, padded with NULs */
    VALUES_WIDE     /* NumPy's U: the same in UTF-32; the column makes objects of them */
} value_type;

typedef struct chunk {
    value_type type;
    size_t width; /* of a value, in bytes */
    ptrdiff_t stride;
    int scale;
    int64_t ticks_per_second; /* 0 if a tick is a day */

    size_t length;
    const char *values;
    const void *const *text;
    const uint8_t *validity; /* a bit for each value, from bit `first_bit`; NULL if none is null */
    size_t first_bit;
    const struct chunk *dictionary; /* if set, the values are positions in it */
} chunk;

static inline const char *value_at(const chunk *source, size_t row) {
    return source->values + (ptrdiff_t)row * source->stride;
}

#endif
