/* Writes JSON, one object a line. `name` is NULL for the outermost object and inside arrays. */
#ifndef LAKAR_BASE_JSON_H
#define LAKAR_BASE_JSON_H

#include <lakar/amount.h>

#include <stdio.h>

/* Set `out` and zero the rest. */
typedef struct {
    FILE *out;
    unsigned depth;
    bool needs_comma;
} json_writer;

void json_begin_object(json_writer *json, const char *name);
void json_end_object(json_writer *json);
void json_begin_array(json_writer *json, const char *name);
void json_end_array(json_writer *json);

/* Bytes that are not UTF-8 become U+FFFD. */
void json_bytes(json_writer *json, const char *name, lk_key value);
void json_text(json_writer *json, const char *name, const char *value);

/* "key", and "key_hex" if it is not UTF-8. */
void json_key(json_writer *json, lk_key key);

void json_bool(json_writer *json, const char *name, bool value);
void json_uint(json_writer *json, const char *name, uint64_t value);

/* null if the value is not finite. */
void json_real(json_writer *json, const char *name, double value);
void json_amount(json_writer *json, const char *name, lk_amount value);

#endif
