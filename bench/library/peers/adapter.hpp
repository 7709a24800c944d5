// Turns a C++ class into a contender. The class takes a sizing, and has whichever of add, query and
// distinct it is listed with.
#pragma once

#include "../contender.h"

// Calls visit(index, key) with each lk_key or each integer.
template <class Visit> void each_key(const key_chunk &keys, Visit visit) {
    const key_chunk chunk = keys;
    if (chunk.texts)
        for (size_t i = 0; i < chunk.count; i++) visit(i, chunk.texts[i]);
    else
        for (size_t i = 0; i < chunk.count; i++) visit(i, chunk.integers[i]);
}

template <class Peer> contender adapt(const char *structure, const char *name) {
    contender entry{};
    entry.structure = structure;
    entry.name = name;
    entry.create = [](const sizing *size) -> void * { return new Peer(*size); };
    entry.destroy = [](void *peer) { delete static_cast<Peer *>(peer); };
    if constexpr (requires { &Peer::add; })
        entry.add = [](void *peer, const key_chunk *keys) {
            static_cast<Peer *>(peer)->add(*keys);
        };
    if constexpr (requires { &Peer::query; })
        entry.query = [](void *peer, const key_chunk *keys, void *answers) {
            static_cast<Peer *>(peer)->query(*keys, static_cast<typename Peer::Answer *>(answers));
        };
    if constexpr (requires { &Peer::distinct; })
        entry.distinct = [](void *peer) { return static_cast<Peer *>(peer)->distinct(); };
    return entry;
}

// A key's bytes, for libraries that take nothing else.
inline lk_key bytes_of(const lk_key &key) {
    return key;
}

inline lk_key bytes_of(const uint64_t &key) {
    return {&key, sizeof key};
}
