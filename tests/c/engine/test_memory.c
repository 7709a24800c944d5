/* The memory plan, and the limits of a container, which a test cannot set for real. */
#include "testing.h"

#include "engine/memory/machine.h"
#include "engine/memory/plan.h"
#include "engine/scan/scan.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)

static char folder[] = "/tmp/lakar-groups-XXXXXX";

static void put(const char *path, const char *text) {
    char above[128];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(above, sizeof above, "%.*s", (int)(slash - path), path);
        mkdir(above, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void assert_limits(const char *membership, const char *mount, size_t memory,
                          unsigned cores) {
    machine_limits limits = {8192 * MIB, 64};
    put("membership", membership);
    heed_control_groups("membership", mount, &limits);
    assert_int_equal(limits.memory, memory);
    assert_int_equal(limits.cores, cores);
}

static void the_tightest_group_above_sets_each_limit(void **state) {
    (void)state;
    put("v2/pod/memory.max", "268435456\n");
    put("v2/pod/cpu.max", "max 100000\n");
    put("v2/pod/app/memory.max", "max\n");
    put("v2/pod/app/cpu.max", "250000 100000\n");
    assert_limits("0::/pod/app\n", "v2", 256 * MIB, 3);
    assert_limits("0::/pod\n", "v2", 256 * MIB, 64);
    assert_limits("0::/elsewhere\n", "v2", 8192 * MIB, 64);
    assert_limits("0::/\n", "v2/pod/app", 8192 * MIB, 3);
    assert_limits("", "v2", 8192 * MIB, 64);
}

static void a_container_may_see_only_its_own_group(void **state) {
    (void)state;
    put("v1/memory/memory.limit_in_bytes", "134217728\n");
    put("v1/cpu/cpu.cfs_quota_us", "50000\n");
    put("v1/cpu/cpu.cfs_period_us", "100000\n");
    const char *groups = "7:pids:/docker/x\n4:memory:/docker/x\n2:cpu,cpuacct:/docker/x\n";
    assert_limits(groups, "v1", 128 * MIB, 1);
    put("v1/memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("v1/cpu/cpu.cfs_quota_us", "-1\n");
    assert_limits(groups, "v1", 8192 * MIB, 64);
}

static size_t most_taken(const memory_plan *plan) {
    size_t bytes =
        plan->threads * SCAN_MEMORY_PER_THREAD + (plan->open_logs - 1) * plan->decoder_memory;
    for (const measure_plan *own = plan->measures; own < plan->measures + plan->count; own++) {
        lk_config result = own->config, copy = own->config;
        result.top = own->shared;
        copy.top =
            lk_top_memory_for(own->wide) > lk_top_memory_for(own->narrow) ? own->wide : own->narrow;
        bytes += lk_summary_memory_for(&result) +
                 own->has_copies * plan->threads * lk_summary_memory_for(&copy);
    }
    return bytes;
}

static void a_plan_fits_whatever_the_threads_measures_and_decoders(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        measure_plan measures[4];
        size_t count = 1 + next_random(&seed) % 4;
        for (size_t i = 0; i < count; i++)
            measures[i] = (measure_plan){.config = lk_default_config(), .rows = 10};
        size_t chosen = round % 2 ? 0 : count * (16 + next_random(&seed) % 500) * MIB;
        size_t machine = (128 + next_random(&seed) % 1024) * MIB;
        unsigned threads = 1 + (unsigned)(next_random(&seed) % 128);
        memory_plan plan = {measures, count, next_random(&seed) % 20 * MIB, threads,
                            1 + next_random(&seed) % 40};
        budget account;
        failure why;
        budget_init(&account, chosen, machine, count);
        assert_true(plan_memory(&plan, &account, &why));
        assert_in_range(plan.threads, 1, threads);
        assert_in_range(most_taken(&plan), 1, account.target);
        assert_in_range(account.cap, account.target, machine - PROGRAM_MEMORY);
    }
}

static int enter_folder(void **state) {
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int remove_folder(void **state) {
    (void)state;
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_group_above_sets_each_limit),
        cmocka_unit_test(a_container_may_see_only_its_own_group),
        cmocka_unit_test(a_plan_fits_whatever_the_threads_measures_and_decoders),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
