#include "base/json.h"

#include "base/escape.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void write_string(FILE *out, lk_key text) {
    const unsigned char *bytes = text.data;
    putc_unlocked('"', out);
    for (size_t at = 0; at < text.size;) {
        uint32_t code_point;
        size_t length = utf8_decode(bytes + at, text.size - at, &code_point);
        if (length == 0 || is_unprintable(code_point)) {
            fprintf(out, "\\u%04" PRIx32, length ? code_point : 0xfffd);
            at += length ? length : 1;
            continue;
        }
        if (code_point == '"' || code_point == '\\') putc_unlocked('\\', out);
        while (length--) putc_unlocked(bytes[at++], out);
    }
    putc_unlocked('"', out);
}

static void begin_value(json_writer *json, const char *name) {
    if (json->needs_comma) putc_unlocked(',', json->out);
    json->needs_comma = true;
    if (!name) return;
    write_string(json->out, (lk_key){name, strlen(name)});
    putc_unlocked(':', json->out);
}

static void write_literal(json_writer *json, const char *name, const char *literal) {
    begin_value(json, name);
    fputs(literal, json->out);
}

static void begin_nested(json_writer *json, const char *name, const char *bracket) {
    write_literal(json, name, bracket);
    json->depth++;
    json->needs_comma = false;
}

static void end_nested(json_writer *json, char bracket) {
    putc_unlocked(bracket, json->out);
    json->needs_comma = --json->depth > 0;
    if (json->depth == 0) putc_unlocked('\n', json->out);
}

void json_begin_object(json_writer *json, const char *name) {
    begin_nested(json, name, "{");
}

void json_end_object(json_writer *json) {
    end_nested(json, '}');
}

void json_begin_array(json_writer *json, const char *name) {
    begin_nested(json, name, "[");
}

void json_end_array(json_writer *json) {
    end_nested(json, ']');
}

void json_bytes(json_writer *json, const char *name, lk_key value) {
    begin_value(json, name);
    write_string(json->out, value);
}

void json_text(json_writer *json, const char *name, const char *value) {
    json_bytes(json, name, (lk_key){value, strlen(value)});
}

void json_key(json_writer *json, lk_key key) {
    json_bytes(json, "key", key);
    if (is_utf8(key)) return;
    write_literal(json, "key_hex", "\"");
    for (size_t i = 0; i < key.size; i++)
        fprintf(json->out, "%02x", ((const uint8_t *)key.data)[i]);
    putc_unlocked('"', json->out);
}

void json_bool(json_writer *json, const char *name, bool value) {
    write_literal(json, name, value ? "true" : "false");
}

void json_uint(json_writer *json, const char *name, uint64_t value) {
    begin_value(json, name);
    fprintf(json->out, "%" PRIu64, value);
}

void json_real(json_writer *json, const char *name, double value) {
    char text[32] = "null";
    if (isfinite(value)) snprintf(text, sizeof text, "%.15g", value);
    write_literal(json, name, text);
}

void json_amount(json_writer *json, const char *name, lk_amount value) {
    char text[LK_AMOUNT_TEXT];
    write_literal(json, name, value.units == LK_UNBOUNDED ? "null" : lk_amount_format(value, text));
}
