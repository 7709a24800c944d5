/* Spans of text, and searching them 64 bytes at a time.
 *
 * The searches read whole strides, so TEXT_PADDING readable bytes must follow the text. */
#ifndef LAKAR_INGEST_TEXT_H
#define LAKAR_INGEST_TEXT_H

#include "simd/bytes.h"

#include <lakar/common.h>

#include <string.h>

enum { TEXT_PADDING = STRIDE };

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
