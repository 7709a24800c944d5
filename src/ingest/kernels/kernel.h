/* A file that is compiled once per kernel defines `THIS_KERNEL(name)`; others use
 * `PICK_KERNEL(name)`, which follows the library's choice. */
#ifndef LAKAR_INGEST_KERNELS_KERNEL_H
#define LAKAR_INGEST_KERNELS_KERNEL_H

#include <lakar/common.h>

#include <string.h>

#define JOINED_(name, kernel) name##_##kernel
#define JOINED(name, kernel) JOINED_(name, kernel)
#define THIS_KERNEL(name) JOINED(name, KERNEL)

#ifdef LAKAR_HAS_AVX2_KERNEL
#define PICK_KERNEL(name) (strcmp(lk_kernel(), "avx2") == 0 ? &name##_avx2 : &name##_portable)
#else
#define PICK_KERNEL(name) (&name##_portable)
#endif

#endif
