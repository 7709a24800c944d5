// Boost.Bloom through its bulk calls, with the SIMD subfilter that takes about the space of lakar's
// filter. Text is hashed with inlined XXH3, and integers with Boost's own single multiplication.
#include "adapter.hpp"

#include <map>

#include <boost/bloom.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace {

struct TextHash {
    using is_avalanching = std::true_type;

    size_t operator()(const lk_key &key) const {
        return XXH3_64bits(key.data, key.size);
    }
};

template <class Key, class Hash>
using Filter = boost::bloom::filter<Key, 1, boost::bloom::fast_multiblock32<8>, 0, Hash>;

struct BoostBloom {
    using Answer = bool;
    Filter<lk_key, TextHash> texts;
    Filter<uint64_t, boost::hash<uint64_t>> integers;

    explicit BoostBloom(const sizing &size) {
        // Boost's search for a size is slow, and should not count against its adds every round.
        static std::map<std::pair<uint64_t, double>, size_t> known;
        size_t &bits = known[{size.size, size.fp_rate}];
        if (!bits) bits = decltype(texts)::capacity_for(size.size, size.fp_rate);
        if (size.text)
            texts.reset(bits);
        else
            integers.reset(bits);
    }

    void add(const key_chunk &keys) {
        if (keys.texts)
            texts.insert(keys.texts, keys.texts + keys.count);
        else
            integers.insert(keys.integers, keys.integers + keys.count);
    }

    void query(const key_chunk &keys, Answer *out) {
        auto answer = [&out](const auto &, bool found) { *out++ = found; };
        if (keys.texts)
            texts.may_contain(keys.texts, keys.texts + keys.count, answer);
        else
            integers.may_contain(keys.integers, keys.integers + keys.count, answer);
    }
};

} // namespace

const contender *contenders() {
    static const contender all[] = {adapt<BoostBloom>("bloom", "Boost.Bloom"), {}};
    return all;
}
