/* Finding the name that a user probably meant. */
#ifndef LAKAR_BASE_SPELLING_H
#define LAKAR_BASE_SPELLING_H

#include <stddef.h>

/* Set `typed` and zero the rest, offer each known name, then read `best`. */
typedef struct {
    const char *typed;
    const char *best; /* NULL if no name was close */
    size_t distance;
} suggestion;

void suggestion_offer(suggestion *search, const char *name);

#endif
