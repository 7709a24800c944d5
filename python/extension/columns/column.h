/* Whatever the user passed as keys, weights or times, as a series of chunks. */
#ifndef LAKAR_PYTHON_COLUMNS_COLUMN_H
#define LAKAR_PYTHON_COLUMNS_COLUMN_H

#include "columns/arrow.h"

typedef enum { FROM_NOTHING, FROM_SEQUENCE, FROM_ITERATOR, FROM_BUFFER, FROM_ARROW } column_source;

/* Starts zeroed, and must not move. */
typedef struct {
    chunk chunk;
    size_t position;  /* of the next row in the chunk */
    Py_ssize_t total; /* rows in all, or -1 if that is not known */

    column_source source;
    PyObject *object;
    size_t taken; /* rows handed out so far */
    Py_buffer buffer;
    chunk whole; /* all of the buffer */
    arrow_cursor arrow;
    held_error error; /* from the iterator, raised once the rows before it are used up */
    /* An object chunk owns its objects, since other threads may change the list or array. */
    PyObject **objects;
    /* Unless each chunk is used up before any Python code runs: one of plain text is then only
     * borrowed, which spares writing to every object twice. */
    bool may_borrow, borrowed;
} column;

/* `object` is a list, a tuple, or what lakar._columns made of something else. `room` is for
 * BLOCK_ROWS objects. Close the column even if this fails. */
bool column_open(column *self, PyObject *object, PyObject **room);
void column_close(column *self);

/* Moves to the next chunk if this one is used up. No rows are left after that only at the end. */
bool column_refill(column *self);

static inline size_t rows_left(const column *self) {
    return self->chunk.length - self->position;
}

#endif
