// libbloom, as the system builds it. It has no choice of hash and no bulk calls.
#include "adapter.hpp"

#include <bloom.h>

namespace {

struct Libbloom {
    using Answer = bool;
    bloom filter;

    explicit Libbloom(const sizing &size) {
        bloom_init(&filter, static_cast<int>(size.size), size.fp_rate);
    }

    ~Libbloom() {
        bloom_free(&filter);
    }

    void add(const key_chunk &keys) {
        each_key(keys, [&](size_t, auto key) {
            lk_key bytes = bytes_of(key);
            bloom_add(&filter, bytes.data, static_cast<int>(bytes.size));
        });
    }

    void query(const key_chunk &keys, Answer *out) {
        each_key(keys, [&](size_t i, auto key) {
            lk_key bytes = bytes_of(key);
            out[i] = bloom_check(&filter, bytes.data, static_cast<int>(bytes.size)) == 1;
        });
    }
};

} // namespace

const contender *contenders() {
    static const contender all[] = {adapt<Libbloom>("bloom", "libbloom"), {}};
    return all;
}
