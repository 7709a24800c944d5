/* Adds books to an input set's, one at a time. */
#ifndef LAKAR_ENGINE_FILES_SUM_H
#define LAKAR_ENGINE_FILES_SUM_H

#include "engine/inputs.h"

/* Which input each shard came from, to name that if the shard comes again. Starts as zeros. */
typedef struct {
    struct shard_origin *shards;
    size_t count, room;
    const char *first;
    size_t books;
} origins;

void origins_free(origins *known);

/* Takes over `book`, also when it fails. */
bool add_book(const job *work, input_set *set, origins *known, const char *name, lk_book *book,
              bool is_of_logs, failure *why);

#endif
