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

#endif
