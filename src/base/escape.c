#include "base/escape.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The bytes with a short escape, and the letter of each. */
static const char SHORT_BYTES[] = "\t\n\r\\", SHORT_LETTERS[] = "tnr\\";

size_t utf8_decode(const unsigned char *text, size_t size, uint32_t *code_point) {
    static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    *code_point = text[0];
    if (text[0] < 0x80) return 1;
    size_t length = text[0] >= 0xf8   ? 0
                    : text[0] >= 0xf0 ? 4
                    : text[0] >= 0xe0 ? 3
                    : text[0] >= 0xc0 ? 2
                                      : 0;
    if (length == 0 || length > size) return 0;
    uint32_t value = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        value = value << 6 | (text[i] & 0x3f);
    }
    bool surrogate = value >= 0xd800 && value <= 0xdfff;
    if (value < least_of_length[length] || value > 0x10ffff || surrogate) return 0;
    *code_point = value;
    return length;
}

bool is_utf8(lk_key text) {
    const unsigned char *bytes = text.data;
    uint32_t code_point;
    for (size_t at = 0, length; at < text.size; at += length) {
        length = utf8_decode(bytes + at, text.size - at, &code_point);
        if (length == 0) return false;
    }
    return true;
}

static bool is_control(uint32_t code_point) {
    return code_point < 0x20 || (code_point >= 0x7f && code_point <= 0x9f);
}

bool is_unprintable(uint32_t code_point) {
    bool separator_or_bidi = (code_point >= 0x2028 && code_point <= 0x202e) ||
                             (code_point >= 0x2066 && code_point <= 0x2069);
    return is_control(code_point) || separator_or_bidi || code_point == 0x200b ||
           code_point == 0xfeff;
}

static void write_escape(FILE *out, unsigned char byte) {
    const char *known = byte ? strchr(SHORT_BYTES, byte) : NULL;
    if (known)
        fprintf(out, "\\%c", SHORT_LETTERS[known - SHORT_BYTES]);
    else
        fprintf(out, "\\x%02x", byte);
}

void write_escaped(FILE *out, lk_key text, escape_style style) {
    const unsigned char *bytes = text.data;
    size_t written = 0;
    for (size_t at = 0; at < text.size;) {
        if (bytes[at] >= ' ' && bytes[at] < 0x7f &&
            (bytes[at] != '\\' || style == ESCAPE_FOR_MESSAGE)) {
            at++;
            continue;
        }
        uint32_t code_point;
        size_t length = utf8_decode(bytes + at, text.size - at, &code_point);
        /* A byte order mark that began a list of keys would be dropped on reading it back. */
        bool unsafe = style == ESCAPE_FOR_PIPE ? is_control(code_point) || code_point == 0xfeff
                                               : !length || is_unprintable(code_point);
        size_t end = at + (length ? length : 1);
        if (unsafe || code_point == '\\') {
            fwrite(bytes + written, 1, at - written, out);
            for (written = at; written < end; written++) write_escape(out, bytes[written]);
        }
        at = end;
    }
    if (written < text.size) fwrite(bytes + written, 1, text.size - written, out);
}

char *escaped(lk_key text, escape_style style) {
    char *result = NULL;
    size_t size;
    FILE *out = open_memstream(&result, &size);
    if (!out) return NULL;
    write_escaped(out, text, style);
    fclose(out);
    return result;
}

size_t unescape(const char *text, size_t size, char *out) {
    size_t used = 0;
    for (size_t at = 0; at < size; at++) {
        char byte = text[at];
        if (byte == '\\' && at + 1 < size) {
            const char *known = text[at + 1] ? strchr(SHORT_LETTERS, text[at + 1]) : NULL;
            if (known) {
                byte = SHORT_BYTES[known - SHORT_LETTERS];
                at++;
            } else if (text[at + 1] == 'x' && at + 3 < size &&
                       isxdigit((unsigned char)text[at + 2]) &&
                       isxdigit((unsigned char)text[at + 3])) {
                byte = (char)strtol((char[]){text[at + 2], text[at + 3], 0}, NULL, 16);
                at += 3;
            }
        }
        out[used++] = byte;
    }
    return used;
}
