/* Single adds, held back until they make a batch: the library overlaps the cache misses of a batch,
 * which one key at a time would suffer in turn. Every other use of a sketch applies them first
 * (idle_state()), and only adds that cannot fail are held back, so nobody can tell. */
#ifndef LAKAR_PYTHON_BACKLOG_H
#define LAKAR_PYTHON_BACKLOG_H

#include "bridge.h"

enum { BACKLOG_ROWS = 128, BACKLOG_KEY_MAX = 256 };

typedef struct {
    size_t count;
    lk_key_type type;
    bool weighted;
    union {
        lk_key text[BACKLOG_ROWS];
        uint64_t integers[BACKLOG_ROWS];
    } keys;
    uint64_t weights[BACKLOG_ROWS];
    PyObject *owners[BACKLOG_ROWS]; /* of the text: exact str and bytes, which have no finaliser */
} backlog;

#endif
