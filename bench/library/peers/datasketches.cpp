// Apache DataSketches for C++. HyperLogLog uses its fastest layout, a byte a register. Frequent
// items, the one sketch that takes a hash, gets inlined XXH3 for text.
#include "adapter.hpp"

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include <count_min.hpp>
#include <frequent_items_sketch.hpp>
#include <hll.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace {

struct CountMin {
    using Answer = uint64_t;
    datasketches::count_min_sketch<uint64_t> sketch;

    explicit CountMin(const sizing &size) : sketch(size.depth, size.size) {
    }

    void add(const key_chunk &keys) {
        each_key(keys, [&](size_t, auto key) {
            lk_key bytes = bytes_of(key);
            sketch.update(bytes.data, bytes.size, 1);
        });
    }

    void query(const key_chunk &keys, Answer *out) {
        each_key(keys, [&](size_t i, auto key) {
            lk_key bytes = bytes_of(key);
            out[i] = sketch.get_estimate(bytes.data, bytes.size);
        });
    }
};

struct HyperLogLog {
    datasketches::hll_sketch sketch;

    explicit HyperLogLog(const sizing &size) : sketch(size.size, datasketches::HLL_8) {
    }

    void update(lk_key key) {
        sketch.update(key.data, key.size);
    }

    void update(uint64_t key) {
        sketch.update(key);
    }

    void add(const key_chunk &keys) {
        each_key(keys, [&](size_t, auto key) { update(key); });
    }

    double distinct() {
        return sketch.get_estimate();
    }
};

struct TextHash {
    size_t operator()(const std::string &key) const {
        return XXH3_64bits(key.data(), key.size());
    }
};

struct FrequentItems {
    using Answer = uint64_t;
    datasketches::frequent_items_sketch<std::string, uint64_t, TextHash> texts;
    datasketches::frequent_items_sketch<uint64_t> integers;
    std::string text; // reused, so that only a key that is kept is allocated

    // Its table has a power of two of slots, and fills three in four.
    explicit FrequentItems(const sizing &size)
        : texts(std::bit_width(size.size)), integers(std::bit_width(size.size)) {
    }

    const std::string &item(lk_key key) {
        return text.assign(static_cast<const char *>(key.data), key.size);
    }

    static uint64_t item(uint64_t key) {
        return key;
    }

    auto &sketch_for(lk_key) {
        return texts;
    }

    auto &sketch_for(uint64_t) {
        return integers;
    }

    void add(const key_chunk &keys) {
        each_key(keys, [&](size_t, auto key) { sketch_for(key).update(item(key)); });
    }

    void query(const key_chunk &keys, Answer *out) {
        each_key(keys,
                 [&](size_t i, auto key) { out[i] = sketch_for(key).get_upper_bound(item(key)); });
    }
};

} // namespace

const contender *contenders() {
    static const contender all[] = {adapt<CountMin>("cms", "DataSketches C++"),
                                    adapt<HyperLogLog>("hll", "DataSketches C++"),
                                    adapt<FrequentItems>("top", "DataSketches C++"),
                                    {}};
    return all;
}
