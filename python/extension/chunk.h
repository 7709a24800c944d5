/* A run of values that lie in someone else's memory, described in one way whether that is NumPy's,
 * Arrow's or a list's. */
#ifndef LAKAR_PYTHON_CHUNK_H
#define LAKAR_PYTHON_CHUNK_H

#include "bridge.h"

/* Rows are converted and passed to the library this many at a time. */
enum { BLOCK_ROWS = 512 };

typedef enum {
    LAYOUT_UNUSABLE,
    LAYOUT_OBJECT,   /* PyObject pointers; the only layout that needs the GIL */
    LAYOUT_NULL,     /* no values: all are missing */
    LAYOUT_SIGNED,   /* integers */
    LAYOUT_UNSIGNED, /* integers */
    LAYOUT_FLOAT,
    LAYOUT_DECIMAL, /* signed integers over 10^scale */
    LAYOUT_TIME,    /* signed ticks since 1970 */
    LAYOUT_OFFSETS, /* Arrow strings: positions in text[0] */
    LAYOUT_VIEWS,   /* Arrow string views: inline, or positions in one of `text` */
    LAYOUT_FIXED,   /* `width` bytes each */
    LAYOUT_PADDED,  /* NumPy's S: up to `width` bytes, padded with NULs */
    LAYOUT_WIDE     /* NumPy's U: the same in UTF-32; the column makes objects of them */
} layout;

typedef struct chunk {
    layout layout;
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
