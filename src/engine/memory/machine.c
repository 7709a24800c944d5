/* A limit may be set on a control group or on any above it. Version 2 of the hierarchy is one tree;
 * version 1 has one for each controller. In a container the group's path may not exist, because the
 * mount begins at that group; the walk upwards then finds it at the top. */
#include "engine/memory/machine.h"

#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *read_small_file(const char *path, char *text, size_t room) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, room - 1);
    if (file >= 0) close(file);
    text[size > 0 ? size : 0] = '\0';
    return text;
}

/* The first number in a file, and in `second` any after it. 0 for none, "max" or -1. */
static double read_limit(const char *folder, const char *name, double *second) {
    char path[PATH_MAX + 32], text[64], *rest;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    double first = strtod(read_small_file(path, text, sizeof text), &rest);
    if (second) *second = strtod(rest, NULL);
    return first > 0 ? first : 0;
}

static void heed_group(const char *folder, const char *controller, machine_limits *limits) {
    double memory = 0, quota = 0, period = 0;
    if (!controller[0]) {
        memory = read_limit(folder, "memory.max", NULL);
        quota = read_limit(folder, "cpu.max", &period);
    } else if (strcmp(controller, "memory") == 0) {
        memory = read_limit(folder, "memory.limit_in_bytes", NULL);
    } else if ((quota = read_limit(folder, "cpu.cfs_quota_us", NULL)) > 0) {
        period = read_limit(folder, "cpu.cfs_period_us", NULL);
    }
    if (memory > 0 && memory < (double)limits->memory) limits->memory = (size_t)memory;
    if (quota > 0 && period > 0 && quota / period < limits->cores)
        limits->cores = (unsigned)((quota + period - 1) / period);
}

static void heed_ancestry(const char *mount, const char *controller, const char *group,
                          machine_limits *limits) {
    char folder[PATH_MAX];
    size_t top = (size_t)snprintf(folder, sizeof folder, "%s/%s", mount, controller);
    if (top >= sizeof folder) return;
    snprintf(folder + top, sizeof folder - top, "%s", group[1] ? group : "");
    for (char *last = folder; last; last = strrchr(folder + top, '/')) {
        if (last != folder) *last = '\0';
        heed_group(folder, controller, limits);
    }
}

void heed_control_groups(const char *membership, const char *mount, machine_limits *limits) {
    char text[8192], *lines = read_small_file(membership, text, sizeof text);
    for (char *group; (group = strsep(&lines, "\n"));) {
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (!group || group[0] != '/') continue;
        for (const char *name; (name = strsep(&controllers, ","));)
            if (!name[0] || strcmp(name, "memory") == 0 || strcmp(name, "cpu") == 0)
                heed_ancestry(mount, name, group, limits);
    }
}

machine_limits limits_of_machine(void) {
    cpu_set_t allowed;
    bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    machine_limits limits = {(size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE),
                             is_known ? (unsigned)CPU_COUNT(&allowed) : 1};
    heed_control_groups("/proc/self/cgroup", "/sys/fs/cgroup", &limits);
    return limits;
}

void hand_back_large_blocks(void) {
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
}
