#include "cli/pacer.h"

#include "base/monotonic.h"

#include <signal.h>
#include <stdatomic.h>

enum { SECOND = 1000000, TICK = SECOND / 10, DRAIN_TIME = SECOND / 2 };

static atomic_bool interrupted;

static void on_signal(int number) {
    (void)number;
    interrupted = true;
}

pacer start_pacer(int64_t seconds, bool at_once) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup it stays ignored. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    /* A turn is noticed up to a tick late, and must not be later than the interval. */
    int64_t interval = seconds * SECOND - TICK;
    return (pacer){interval, monotonic_microseconds() + (at_once ? 0 : interval), 0, 0};
}

bool pacer_is_due(void *context, uint64_t done, bool *finish) {
    pacer *pace = context;
    int64_t now = monotonic_microseconds();
    if (interrupted) {
        /* What waits in the pipe would be lost, so read on until it is quiet. */
        *finish = pace->stop_by && (done == pace->done || now >= pace->stop_by);
        if (!pace->stop_by) pace->stop_by = now + DRAIN_TIME;
        pace->done = done;
        return false;
    }
    if (now < pace->due) return false;
    pace->due = now + pace->interval;
    return true;
}
