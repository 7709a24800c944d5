/* The key hash (docs/format/hash.md): seeded XXH3-64, or for an integer and its canonical decimal
 * text a seeded splitmix64 finaliser. Inline, so that a caller that knows something of a key's
 * size pays for no other case. */
#ifndef LAKAR_CORE_HASH_KEY_H
#define LAKAR_CORE_HASH_KEY_H

#include "core/arithmetic.h"
#include "core/batch.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define TEN_TO_THE_8 UINT64_C(100000000)

/* Text is read eight digits at a time: a word with '0' taken off each byte, the first digit in the
 * lowest. Fewer digits lie at the top of the word, behind zeros. */
ALWAYS_INLINE uint64_t eight_digits(const uint8_t *text) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word ^ EVERY_BYTE('0');
}

/* 1 to 8 of them, from loads that overlap rather than pass the key's end. */
ALWAYS_INLINE uint64_t few_digits(const uint8_t *text, size_t size) {
    uint64_t word;
    if (size >= 4) {
        uint32_t first, last;
        memcpy(&first, text, sizeof first);
        memcpy(&last, text + size - 4, sizeof last);
        word = first | (uint64_t)last << 8 * (size - 4);
    } else {
        word = text[0] | (uint64_t)text[size / 2] << 8 * (size / 2) |
               (uint64_t)text[size - 1] << 8 * (size - 1);
    }
    return (word ^ EVERY_BYTE('0')) << 8 * (8 - size);
}

ALWAYS_INLINE bool are_digits(uint64_t word) {
    return !((word | (word + EVERY_BYTE(0x80 - 10))) & EVERY_BYTE(0x80));
}

/* Joins digits into pairs, pairs into fours, and those two. */
ALWAYS_INLINE uint64_t value_of(uint64_t word) {
    word = (word * (10 << 8 | 1)) >> 8 & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * (100 << 16 | 1)) >> 16 & UINT64_C(0x0000ffff0000ffff);
    return (word * (UINT64_C(10000) << 32 | 1)) >> 32;
}

/* Whether the text is 0 to 2^64 - 1 without a leading zero. Text that merely starts with a digit,
 * such as an address, fails at the first branch, as words do. */
ALWAYS_INLINE bool is_integer(const uint8_t *text, size_t size, uint64_t *value) {
    /* Sizes are cut where XXH3 cuts them, so that a wrong guess is paid for only once. */
    if (size == 0 || size > 32) return false;
    if (size <= 8) {
        uint64_t word = few_digits(text, size);
        if (!are_digits(word) || (text[0] == '0' && size > 1)) return false;
        *value = value_of(word);
        return true;
    }
    uint64_t first = eight_digits(text);
    if (!are_digits(first) || size > INT_TEXT_MAX) return false;
    uint64_t last = eight_digits(text + size - 8);
    if (!are_digits(last) || text[0] == '0') return false;
    if (size <= 16) {
        *value = value_of(first << 8 * (16 - size)) * TEN_TO_THE_8 + value_of(last);
        return true;
    }
    uint64_t middle = eight_digits(text + size - 16);
    uint64_t high = value_of(first << 8 * (24 - size)) * TEN_TO_THE_8 + value_of(middle);
    return are_digits(middle) && !__builtin_mul_overflow(high, TEN_TO_THE_8, value) &&
           !__builtin_add_overflow(*value, value_of(last), value);
}

ALWAYS_INLINE uint64_t hash_bytes(const void *key, size_t size, uint64_t seed, uint64_t salt) {
    uint64_t value;
    if (is_integer(key, size, &value)) return hash_integer(value, salt);
    return XXH3_64bits_withSeed(key, size, seed);
}

#endif
