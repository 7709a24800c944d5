#include "sketch/kernels/dispatch.h"

#include <lakar/common.h>

#include <string.h>

atomic_bool lk__use_avx2;

static bool cpu_runs_avx2_kernel(void) {
#ifdef LAKAR_HAS_AVX2_KERNEL
    __builtin_cpu_init();
    /* Every CPU with BMI2 also has the BMI1, LZCNT and POPCNT that the kernel is built with. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("pclmul");
#else
    return false;
#endif
}

__attribute__((constructor)) static void choose_kernel(void) {
    lk__use_avx2 = cpu_runs_avx2_kernel();
}

const char *lk_kernel(void) {
    return lk__use_avx2 ? "avx2" : "portable";
}

lk_status lk_use_kernel(const char *name) {
    bool avx2 = strcmp(name, "avx2") == 0;
    if (avx2 ? !cpu_runs_avx2_kernel() : strcmp(name, "portable") != 0) return LK_ERANGE;
    lk__use_avx2 = avx2;
    return LK_OK;
}
