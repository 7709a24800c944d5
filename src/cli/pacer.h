/* Paces work on an endless input, and ends the reading in good order on SIGINT, SIGTERM or SIGHUP.
 */
#ifndef LAKAR_CLI_PACER_H
#define LAKAR_CLI_PACER_H

#include <stdbool.h>
#include <stdint.h>

/* In microseconds. */
typedef struct {
    int64_t interval, due;
    int64_t stop_by; /* 0 until a signal */
    uint64_t done;
} pacer;

/* Also takes over those signals. With `at_once`, the first turn does not wait an interval. */
pacer start_pacer(int64_t seconds, bool at_once);

/* An observer's `is_due`, for a context that begins with a pacer. */
bool pacer_is_due(void *context, uint64_t done, bool *finish);

#endif
