#include "columns/arrow.h"

static const struct {
    const char *prefix; /* of the format string */
    value_type type;
    unsigned width;
    int64_t ticks_per_second;
} formats[] = {
    {"n", VALUES_NULL, 0, 0},
    {"c", VALUES_SIGNED, 1, 0},
    {"s", VALUES_SIGNED, 2, 0},
    {"i", VALUES_SIGNED, 4, 0},
    {"l", VALUES_SIGNED, 8, 0},
    {"C", VALUES_UNSIGNED, 1, 0},
    {"S", VALUES_UNSIGNED, 2, 0},
    {"I", VALUES_UNSIGNED, 4, 0},
    {"L", VALUES_UNSIGNED, 8, 0},
    {"f", VALUES_FLOAT, 4, 0},
    {"g", VALUES_FLOAT, 8, 0},
    {"u", VALUES_OFFSETS, 4, 0},
    {"z", VALUES_OFFSETS, 4, 0},
    {"U", VALUES_OFFSETS, 8, 0},
    {"Z", VALUES_OFFSETS, 8, 0},
    {"vu", VALUES_VIEWS, 16, 0},
    {"vz", VALUES_VIEWS, 16, 0},
    {"w:", VALUES_FIXED, 0, 0},
    {"d:", VALUES_DECIMAL, 16, 0},
    {"tdD", VALUES_TIME, 4, 0},
    {"tdm", VALUES_TIME, 8, 1000},
    {"tss", VALUES_TIME, 8, 1},
    {"tsm", VALUES_TIME, 8, 1000},
    {"tsu", VALUES_TIME, 8, 1000000},
    {"tsn", VALUES_TIME, 8, 1000000000},
};

/* "precision,scale" or "precision,scale,bits". */
static void read_decimal_format(const char *parameters, chunk *out) {
    char *rest = strchr(parameters, ',');
    if (rest) out->scale = (int)strtol(rest + 1, &rest, 10);
    if (rest && *rest == ',') out->width = strtoul(rest + 1, NULL, 10) / 8;
    if (!rest || out->width > 16) out->type = VALUES_UNUSABLE;
}

static chunk empty_chunk(const char *format) {
    chunk empty = {0};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (strncmp(format, formats[i].prefix, strlen(formats[i].prefix)) != 0) continue;
        empty.type = formats[i].type;
        empty.width = formats[i].width;
        empty.ticks_per_second = formats[i].ticks_per_second;
    }
    if (empty.type == VALUES_FIXED) empty.width = strtoul(format + 2, NULL, 10);
    if (empty.type == VALUES_DECIMAL) read_decimal_format(format + 2, &empty);
    empty.stride = (ptrdiff_t)empty.width;
    return empty;
}

static void read_schema(arrow_cursor *cursor, const arrow_schema *schema, chunk *out) {
    *out = empty_chunk(schema->format);
    if (!schema->dictionary) return;
    if (!schema->dictionary->dictionary)
        cursor->dictionary = empty_chunk(schema->dictionary->format);
    out->dictionary = &cursor->dictionary;
}

static void point_at(const arrow_array *array, chunk *out) {
    out->length = (size_t)array->length;
    if (out->type == VALUES_UNUSABLE || out->type == VALUES_NULL) return;
    out->validity = array->null_count ? array->buffers[0] : NULL;
    out->first_bit = (size_t)array->offset;
    out->values = (const char *)array->buffers[1] + array->offset * out->stride;
    out->text = array->buffers + 2;
}

bool is_arrow(PyObject *object) {
    return PyObject_HasAttrString(object, "__arrow_c_array__") ||
           PyObject_HasAttrString(object, "__arrow_c_stream__");
}

static bool stream_failed(arrow_stream *stream) {
    const char *message = stream->get_last_error(stream);
    PyErr_Format(PyExc_OSError, "the Arrow stream failed: %s", message ? message : "no reason");
    return false;
}

static bool open_stream(arrow_cursor *cursor, PyObject *object, chunk *out) {
    cursor->capsules = PyObject_CallMethod(object, "__arrow_c_stream__", NULL);
    if (!cursor->capsules) return false;
    cursor->stream = PyCapsule_GetPointer(cursor->capsules, "arrow_array_stream");
    if (!cursor->stream) return false;
    arrow_schema schema;
    if (cursor->stream->get_schema(cursor->stream, &schema)) return stream_failed(cursor->stream);
    read_schema(cursor, &schema, out);
    schema.release(&schema);
    return true;
}

bool arrow_open(arrow_cursor *cursor, PyObject *object, chunk *out) {
    if (!PyObject_HasAttrString(object, "__arrow_c_array__"))
        return open_stream(cursor, object, out);
    cursor->capsules = PyObject_CallMethod(object, "__arrow_c_array__", NULL);
    PyObject *schema_capsule, *array_capsule;
    if (!cursor->capsules ||
        !PyArg_Parse(cursor->capsules, "(OO)", &schema_capsule, &array_capsule))
        return false;
    const arrow_schema *schema = PyCapsule_GetPointer(schema_capsule, "arrow_schema");
    cursor->lone = schema ? PyCapsule_GetPointer(array_capsule, "arrow_array") : NULL;
    if (cursor->lone) read_schema(cursor, schema, out);
    return cursor->lone != NULL;
}

static void release_current(arrow_cursor *cursor) {
    if (cursor->current.release) cursor->current.release(&cursor->current);
    cursor->current = (arrow_array){0};
}

bool arrow_next(arrow_cursor *cursor, chunk *out) {
    const arrow_array *array = cursor->lone;
    cursor->lone = NULL;
    out->length = 0;
    while (cursor->stream && !(array && array->length)) {
        release_current(cursor);
        if (cursor->stream->get_next(cursor->stream, &cursor->current))
            return stream_failed(cursor->stream);
        if (!cursor->current.release) return true;
        array = &cursor->current;
    }
    if (!array) return true;
    point_at(array, out);
    if (out->dictionary) point_at(array->dictionary, &cursor->dictionary);
    return true;
}

void arrow_close(arrow_cursor *cursor) {
    release_current(cursor);
    Py_CLEAR(cursor->capsules);
}
