/* The field names that an input was found to have. */
#ifndef LAKAR_INGEST_FORMATS_NAMES_H
#define LAKAR_INGEST_FORMATS_NAMES_H

#include "ingest/arena.h"
#include "ingest/select/query.h"

/* All zeros is an empty list. If memory runs out, `memory.exhausted` says so. */
typedef struct {
    lk_key *items; /* each ends in NUL */
    size_t count, capacity;
    arena memory;
} name_list;

void names_append(name_list *names, lk_key name);

/* For formats whose records each name their own fields: adds a new name, up to a few hundred. */
void names_note(name_list *names, lk_key name);

/* How many have this very spelling or, if none has, this one in another letter case. `*first` is
 * the place of the first. */
size_t names_find(const name_list *names, lk_key name, size_t *first);

/* Whether each of the fields is a number or is listed. */
bool names_cover(const name_list *names, const field_set *fields);

/* Appends the nearest name and the list to the message in `why`. Returns false. */
bool names_suggest(const name_list *names, lk_key typed, failure *why);

void names_free(name_list *names);

#endif
