/* Spans of text, and searching them 64 bytes at a time.
 *
 * The searches read whole strides, so TEXT_PADDING readable bytes must follow the text. */
#ifndef LAKAR_INGEST_TEXT_H
#define LAKAR_INGEST_TEXT_H

#include <lakar/common.h>

#include <string.h>

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

enum { STRIDE = 64, TEXT_PADDING = STRIDE };

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* For printf("%.*s"): the start of a text that may be long. */
#define EXCERPT(text) (int)((text).size < 60 ? (text).size : 60), begin_of(text)

/* What a record holds for a field that it lacks. */
#define ABSENT ((lk_key){NULL, 0})

static inline lk_key span(const char *begin, const char *end) {
    return (lk_key){begin, (size_t)(end - begin)};
}

static inline lk_key span_of(const char *string) {
    return (lk_key){string, strlen(string)};
}

static inline const char *begin_of(lk_key text) {
    return (const char *)text.data;
}

static inline const char *end_of(lk_key text) {
    return begin_of(text) + text.size;
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline unsigned char lower_case(char c) {
    return (unsigned char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

static inline bool same_text(lk_key a, lk_key b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

/* Equal but for letter case. */
static inline bool same_name(lk_key a, lk_key b) {
    if (a.size != b.size) return false;
    for (size_t i = 0; i < a.size; i++)
        if (lower_case(begin_of(a)[i]) != lower_case(begin_of(b)[i])) return false;
    return true;
}

static inline bool starts_with(lk_key text, const char *prefix) {
    return text.size >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

static inline const char *skip_blanks(const char *at, const char *end) {
    while (at < end && is_blank(*at)) at++;
    return at;
}

static inline lk_key trimmed(lk_key text) {
    const char *end = end_of(text), *begin = skip_blanks(begin_of(text), end);
    while (end > begin && is_blank(end[-1])) end--;
    return span(begin, end);
}

/* Bit i is set if at[i] is `byte`, for one stride. */
ALWAYS_INLINE uint64_t byte_mask(const char *at, char byte) {
    uint64_t mask = 0;
#if defined(__AVX2__)
    for (int i = 0; i < STRIDE; i += 32) {
        __m256i equal = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)(at + i)),
                                          _mm256_set1_epi8(byte));
        mask |= (uint64_t)(uint32_t)_mm256_movemask_epi8(equal) << i;
    }
#elif defined(__SSE2__)
    for (int i = 0; i < STRIDE; i += 16) {
        __m128i equal =
            _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)(at + i)), _mm_set1_epi8(byte));
        mask |= (uint64_t)(uint32_t)_mm_movemask_epi8(equal) << i;
    }
#elif defined(__aarch64__)
    const uint8x16_t bits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t parts[4];
    for (int i = 0; i < 4; i++)
        parts[i] = vandq_u8(
            vceqq_u8(vld1q_u8((const uint8_t *)at + 16 * i), vdupq_n_u8((uint8_t)byte)), bits);
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(parts[0], parts[1]), vpaddq_u8(parts[2], parts[3]));
    mask = vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
#else
    for (int i = 0; i < STRIDE; i++) mask |= (uint64_t)(at[i] == byte) << i;
#endif
    return mask;
}

/* The bits of a stride that lie inside a text with `left` bytes to go. */
static inline uint64_t within(size_t left) {
    return left < STRIDE ? ((uint64_t)1 << left) - 1 : UINT64_MAX;
}

/* The first `a` or `b` from `at` on, or `end`. */
ALWAYS_INLINE const char *find_either(const char *at, const char *end, char a, char b) {
    for (; at < end; at += STRIDE) {
        uint64_t found = byte_mask(at, a) | byte_mask(at, b);
        if (found) {
            at += __builtin_ctzll(found);
            break;
        }
    }
    return at < end ? at : end;
}

ALWAYS_INLINE const char *find_byte(const char *at, const char *end, char byte) {
    return find_either(at, end, byte, byte);
}

/* The first quote that no backslash escapes, or `end`. Sets `*escaped` on passing a backslash. */
ALWAYS_INLINE const char *find_closing_quote(const char *at, const char *end, bool *escaped) {
    while ((at = find_either(at, end, '"', '\\')) < end && *at == '\\') {
        *escaped = true;
        at += end - at > 1 ? 2 : 1;
    }
    return at;
}

/* The text up to the next space. Moves `*at` past that space. */
ALWAYS_INLINE lk_key take_word(const char **at, const char *end) {
    const char *begin = *at, *stop = find_byte(begin, end, ' ');
    *at = stop + (stop < end);
    return span(begin, stop);
}

#endif
