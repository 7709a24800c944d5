/* A roll-up that runs again after its inputs have moved on must not wipe out its earlier result. */
#ifndef LAKAR_ENGINE_OUTPUT_SPARE_H
#define LAKAR_ENGINE_OUTPUT_SPARE_H

#include "engine/job.h"

/* Fails, unless the job is forced, if `book` is empty and the file at `path` is not. */
bool spares_what_is_there(const char *path, const job *work, const lk_book *book, failure *why);

#endif
