/* The cuckoo filter's loops. */
#ifndef LAKAR_SKETCH_KERNELS_CUCKOO_H
#define LAKAR_SKETCH_KERNELS_CUCKOO_H

#include "sketch/cuckoo_table.h"
#include "sketch/kernels/dispatch.h"

typedef struct {
    bool (*add)(lk_cuckoo *cuckoo, uint64_t hash);
    bool (*may_contain)(const lk_cuckoo *cuckoo, uint64_t hash);
    /* Returns how many keys went in before the first that did not. */
    size_t (*add_many)(lk_cuckoo *cuckoo, lk_keys keys);
    void (*may_contain_many)(const lk_cuckoo *cuckoo, lk_keys keys, bool *out);
} cuckoo_kernel;

DECLARE_KERNELS(cuckoo_kernel, cuckoo);

#endif
