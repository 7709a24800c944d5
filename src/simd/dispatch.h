/* The one list of kernels, and the choice among them.
 *
 * A file of batch loops is compiled once per kernel (cmake/Compile.cmake) and defines one table:
 *
 *     DECLARE_KERNELS(cms_kernel, cms);            in its header
 *     const cms_kernel THIS_KERNEL(cms) = {...};   in the file
 *     PICK_KERNEL(cms)->add(...);                  once per batch */
#ifndef LAKAR_SIMD_DISPATCH_H
#define LAKAR_SIMD_DISPATCH_H

#include <stdatomic.h>

/* Those beside the portable one, the slowest first. Each has a runs_NAME() in dispatch.c. */
#ifdef __x86_64__
#define TUNED_KERNELS(each, name) each(avx2, name)
#else
#define TUNED_KERNELS(each, name)
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): these paste names and parts of expressions. */
#define KERNEL_NUMBER(kernel, unused) KERNEL_##kernel,
enum { KERNEL_portable, TUNED_KERNELS(KERNEL_NUMBER, ) KERNEL_COUNT };

/* Set when the library is loaded. */
extern atomic_uchar lk__kernel;

#define KERNEL_TABLE_(name, kernel) lk__##name##_##kernel
#define KERNEL_TABLE(name, kernel) KERNEL_TABLE_(name, kernel)
#define THIS_KERNEL(name) KERNEL_TABLE(name, KERNEL)

#define LIST_KERNEL(kernel, name) , lk__##name##_##kernel
#define DECLARE_KERNELS(type, name)                                                                \
    extern const type lk__##name##_portable TUNED_KERNELS(LIST_KERNEL, name)

#define IF_KERNEL(kernel, name)                                                                    \
    atomic_load_explicit(&lk__kernel, memory_order_relaxed) == KERNEL_##kernel                     \
        ? &lk__##name##_##kernel                                                                   \
        :
#define PICK_KERNEL(name) (TUNED_KERNELS(IF_KERNEL, name) & lk__##name##_portable)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
