#include "simd/dispatch.h"

#include <lakar/common.h>

#include <string.h>

atomic_uchar lk__kernel;

static bool runs_portable(void) {
    return true;
}

#ifdef __x86_64__
static bool runs_avx2(void) {
    __builtin_cpu_init();
    /* Every CPU with BMI2 also has the BMI1, LZCNT and POPCNT that the kernel is built with. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("pclmul");
}
#endif

#define KERNEL_ROW(kernel, unused) {#kernel, runs_##kernel},
static const struct {
    const char *name;
    bool (*runs)(void);
} KERNELS[KERNEL_COUNT] = {KERNEL_ROW(portable, ) TUNED_KERNELS(KERNEL_ROW, )};

__attribute__((constructor)) static void choose_kernel(void) {
    for (unsigned i = 0; i < KERNEL_COUNT; i++)
        if (KERNELS[i].runs()) lk__kernel = (unsigned char)i;
}

const char *lk_kernel(void) {
    return KERNELS[lk__kernel].name;
}

const char *lk_kernel_at(size_t index) {
    for (unsigned i = 0; i < KERNEL_COUNT; i++)
        if (KERNELS[i].runs() && index-- == 0) return KERNELS[i].name;
    return NULL;
}

lk_status lk_use_kernel(const char *name) {
    for (unsigned i = 0; i < KERNEL_COUNT; i++) {
        if (strcmp(name, KERNELS[i].name) != 0 || !KERNELS[i].runs()) continue;
        lk__kernel = (unsigned char)i;
        return LK_OK;
    }
    return LK_ERANGE;
}
