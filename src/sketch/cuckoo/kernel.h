/* The cuckoo filter's loops. */
#ifndef LAKAR_SKETCH_CUCKOO_KERNEL_H
#define LAKAR_SKETCH_CUCKOO_KERNEL_H

#include "simd/dispatch.h"
#include "sketch/cuckoo/state.h"

typedef struct {
    bool (*add)(lk_cuckoo *cuckoo, uint64_t hash);
    bool (*may_contain)(const lk_cuckoo *cuckoo, uint64_t hash);
    lk_status (*remove)(lk_cuckoo *cuckoo, uint64_t hash);

    /* A batch that can be refused returns how many keys went before. */
    size_t (*add_many)(lk_cuckoo *cuckoo, lk_keys keys);
    void (*may_contain_many)(const lk_cuckoo *cuckoo, lk_keys keys, bool *out);
    size_t (*remove_many)(lk_cuckoo *cuckoo, lk_keys keys, lk_status *status);

    /* Of two filters of one shape. Both leave the first half changed when they fail. */
    uint64_t (*insert_all)(lk_cuckoo *into, const lk_cuckoo *from); /* returns entries refused */
    lk_status (*take_all)(lk_cuckoo *from, const lk_cuckoo *part);

    /* False if two entries stand for the same keys, or the stash names an entry's higher bucket. */
    bool (*finds_every_entry)(const lk_cuckoo *cuckoo);
} cuckoo_kernel;

DECLARE_KERNELS(cuckoo_kernel, cuckoo);

#endif
