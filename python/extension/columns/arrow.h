/* Chunks from any producer of the Arrow C data or stream interface, without copying. */
#ifndef LAKAR_PYTHON_COLUMNS_ARROW_H
#define LAKAR_PYTHON_COLUMNS_ARROW_H

#include "columns/chunk.h"

/* These three structs are the interface's binary contract. */
typedef struct arrow_schema {
    const char *format, *name, *metadata;
    int64_t flags, child_count;
    struct arrow_schema **children, *dictionary;
    void (*release)(struct arrow_schema *);
    void *producer;
} arrow_schema;

typedef struct arrow_array {
    int64_t length, null_count, offset, buffer_count, child_count;
    const void **buffers;
    struct arrow_array **children, *dictionary;
    void (*release)(struct arrow_array *);
    void *producer;
} arrow_array;

typedef struct arrow_stream {
    int (*get_schema)(struct arrow_stream *, arrow_schema *);
    int (*get_next)(struct arrow_stream *, arrow_array *);
    const char *(*get_last_error)(struct arrow_stream *);
    void (*release)(struct arrow_stream *);
    void *producer;
} arrow_stream;

/* Starts zeroed, and must not move. */
typedef struct {
    PyObject *capsules;   /* keep what the producer lent alive */
    arrow_stream *stream; /* NULL for a lone array */
    arrow_array *lone;    /* until it has been handed out */
    arrow_array current;  /* of the stream */
    chunk dictionary;
} arrow_cursor;

bool is_arrow(PyObject *object);

/* Sets the type of `out`, and leaves it empty. */
bool arrow_open(arrow_cursor *cursor, PyObject *object, chunk *out);

/* Points `out` at the next array that has rows, or leaves it empty at the end. */
bool arrow_next(arrow_cursor *cursor, chunk *out);
void arrow_close(arrow_cursor *cursor);

#endif
