/* Each .c file in this folder is compiled once per kernel and defines one table of batch loops:
 *
 *     DECLARE_KERNELS(cms_kernel, cms);            in its header
 *     const cms_kernel THIS_KERNEL(cms) = {...};   in the file
 *     PICK_KERNEL(cms)->add(...);                  once per batch */
#ifndef LAKAR_SKETCH_KERNELS_DISPATCH_H
#define LAKAR_SKETCH_KERNELS_DISPATCH_H

#include <stdatomic.h>
#include <stdbool.h>

#define KERNEL_TABLE_(name, kernel) lk__##name##_##kernel
#define KERNEL_TABLE(name, kernel) KERNEL_TABLE_(name, kernel)
#define THIS_KERNEL(name) KERNEL_TABLE(name, KERNEL)
#define DECLARE_KERNELS(type, name) extern const type lk__##name##_portable, lk__##name##_avx2

/* Set when the library is loaded. */
extern atomic_bool lk__use_avx2;

#ifdef LAKAR_HAS_AVX2_KERNEL
#define PICK_KERNEL(name)                                                                          \
    (atomic_load_explicit(&lk__use_avx2, memory_order_relaxed) ? &lk__##name##_avx2                \
                                                               : &lk__##name##_portable)
#else
#define PICK_KERNEL(name) (&lk__##name##_portable)
#endif

#endif
