#include "ingest/formats/escapes.h"

static bool read_hex(const char *at, const char *end, int digits, uint32_t *out) {
    if (end - at < digits) return false;
    *out = 0;
    for (int i = 0; i < digits; i++) {
        unsigned char c = lower_case(at[i]);
        if (!is_digit((char)c) && (c < 'a' || c > 'f')) return false;
        *out = *out << 4 | (uint32_t)(c <= '9' ? c - '0' : c - 'a' + 10);
    }
    return true;
}

static char *put_utf8(char *out, uint32_t code) {
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[more] | code >> 6 * more);
    while (more-- > 0) *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return out;
}

/* Decodes the escape at `at` and returns its length, or 0 if it is none. */
static size_t decode_one(const char *at, const char *end, char **out) {
    static const char letters[] = "\"\\/abfnrtv", meanings[] = "\"\\/\a\b\f\n\r\t\v";
    if (end - at < 2) return 0;
    const char *letter = memchr(letters, at[1], sizeof letters - 1);
    uint32_t code, low;
    if (letter) {
        *(*out)++ = meanings[letter - letters];
        return 2;
    }
    if (at[1] == 'x' && read_hex(at + 2, end, 2, &code)) {
        *(*out)++ = (char)code;
        return 4;
    }
    int digits = at[1] == 'U' ? 8 : 4;
    if (lower_case(at[1]) != 'u' || !read_hex(at + 2, end, digits, &code) || code > 0x10ffff)
        return 0;
    const char *next = at + 2 + digits;
    if (code >> 10 == 0xd800 >> 10 && starts_with(span(next, end), "\\u") &&
        read_hex(next + 2, end, 4, &low) && low >> 10 == 0xdc00 >> 10) {
        code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
        next += 6;
    }
    *out = put_utf8(*out, code);
    return (size_t)(next - at);
}

lk_key decode_escapes(lk_key text, arena *memory) {
    char *decoded = text.data ? arena_take(memory, text.size) : NULL, *out = decoded;
    if (!decoded) return ABSENT;
    for (const char *at = begin_of(text), *end = end_of(text); at < end;) {
        size_t length = *at == '\\' ? decode_one(at, end, &out) : 0;
        if (length == 0) *out++ = *at++;
        at += length;
    }
    return span(decoded, out);
}
