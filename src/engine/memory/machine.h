/* What the machine, or the container that this runs in, allows. */
#ifndef LAKAR_ENGINE_MEMORY_MACHINE_H
#define LAKAR_ENGINE_MEMORY_MACHINE_H

#include <stddef.h>

typedef struct {
    size_t memory;
    unsigned cores;
} machine_limits;

machine_limits limits_of_machine(void);

/* Lowers them to those of the control groups that `membership` lists, as /proc/self/cgroup does,
 * in the hierarchy at `mount`. */
void heed_control_groups(const char *membership, const char *mount, machine_limits *limits);

/* From now on a large block goes back to the system when it is freed. Otherwise the C library keeps
 * it for the thread that had it, and threads that take turns at a decoder each end up with one. */
void hand_back_large_blocks(void);

#endif
