#include "arrow.h"

static const struct {
    const char *prefix; /* of the format string */
    layout layout;
    unsigned width;
    int64_t ticks_per_second;
} formats[] = {
    {"n", LAYOUT_NULL, 0, 0},
    {"c", LAYOUT_SIGNED, 1, 0},
    {"s", LAYOUT_SIGNED, 2, 0},
    {"i", LAYOUT_SIGNED, 4, 0},
    {"l", LAYOUT_SIGNED, 8, 0},
    {"C", LAYOUT_UNSIGNED, 1, 0},
    {"S", LAYOUT_UNSIGNED, 2, 0},
    {"I", LAYOUT_UNSIGNED, 4, 0},
    {"L", LAYOUT_UNSIGNED, 8, 0},
    {"f", LAYOUT_FLOAT, 4, 0},
    {"g", LAYOUT_FLOAT, 8, 0},
    {"u", LAYOUT_OFFSETS, 4, 0},
    {"z", LAYOUT_OFFSETS, 4, 0},
    {"U", LAYOUT_OFFSETS, 8, 0},
    {"Z", LAYOUT_OFFSETS, 8, 0},
    {"vu", LAYOUT_VIEWS, 16, 0},
    {"vz", LAYOUT_VIEWS, 16, 0},
    {"w:", LAYOUT_FIXED, 0, 0},
    {"d:", LAYOUT_DECIMAL, 16, 0},
    {"tdD", LAYOUT_TIME, 4, 0},
    {"tdm", LAYOUT_TIME, 8, 1000},
    {"tss", LAYOUT_TIME, 8, 1},
    {"tsm", LAYOUT_TIME, 8, 1000},
    {"tsu", LAYOUT_TIME, 8, 1000000},
    {"tsn", LAYOUT_TIME, 8, 1000000000},
};

/* "precision,scale" or "precision,scale,bits". */
static void read_decimal_format(const char *parameters, chunk *type) {
    char *rest = strchr(parameters, ',');
    if (rest) type->scale = (int)strtol(rest + 1, &rest, 10);
    if (rest && *rest == ',') type->width = strtoul(rest + 1, NULL, 10) / 8;
    if (!rest || type->width > 16) type->layout = LAYOUT_UNUSABLE;
}

static chunk type_of(const char *format) {
    chunk type = {0};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (strncmp(format, formats[i].prefix, strlen(formats[i].prefix)) != 0) continue;
        type.layout = formats[i].layout;
        type.width = formats[i].width;
        type.ticks_per_second = formats[i].ticks_per_second;
    }
    if (type.layout == LAYOUT_FIXED) type.width = strtoul(format + 2, NULL, 10);
    if (type.layout == LAYOUT_DECIMAL) read_decimal_format(format + 2, &type);
    type.stride = (ptrdiff_t)type.width;
    return type;
}

static void read_schema(arrow_reader *reader, const arrow_schema *schema, chunk *out) {
    *out = type_of(schema->format);
    if (!schema->dictionary) return;
    if (!schema->dictionary->dictionary) reader->dictionary = type_of(schema->dictionary->format);
    out->dictionary = &reader->dictionary;
}

static void point_at(const arrow_array *array, chunk *out) {
    out->length = (size_t)array->length;
    if (out->layout == LAYOUT_UNUSABLE || out->layout == LAYOUT_NULL) return;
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

static bool open_stream(arrow_reader *reader, PyObject *object, chunk *out) {
    reader->capsules = PyObject_CallMethod(object, "__arrow_c_stream__", NULL);
    if (!reader->capsules) return false;
    reader->stream = PyCapsule_GetPointer(reader->capsules, "arrow_array_stream");
    if (!reader->stream) return false;
    arrow_schema schema;
    if (reader->stream->get_schema(reader->stream, &schema)) return stream_failed(reader->stream);
    read_schema(reader, &schema, out);
    schema.release(&schema);
    return true;
}

bool arrow_open(arrow_reader *reader, PyObject *object, chunk *out) {
    if (!PyObject_HasAttrString(object, "__arrow_c_array__"))
        return open_stream(reader, object, out);
    reader->capsules = PyObject_CallMethod(object, "__arrow_c_array__", NULL);
    PyObject *schema_capsule, *array_capsule;
    if (!reader->capsules ||
        !PyArg_Parse(reader->capsules, "(OO)", &schema_capsule, &array_capsule))
        return false;
    const arrow_schema *schema = PyCapsule_GetPointer(schema_capsule, "arrow_schema");
    reader->lone = schema ? PyCapsule_GetPointer(array_capsule, "arrow_array") : NULL;
    if (reader->lone) read_schema(reader, schema, out);
    return reader->lone != NULL;
}

static void release_current(arrow_reader *reader) {
    if (reader->current.release) reader->current.release(&reader->current);
    reader->current = (arrow_array){0};
}

bool arrow_next(arrow_reader *reader, chunk *out) {
    const arrow_array *array = reader->lone;
    reader->lone = NULL;
    out->length = 0;
    while (reader->stream && !(array && array->length)) {
        release_current(reader);
        if (reader->stream->get_next(reader->stream, &reader->current))
            return stream_failed(reader->stream);
        if (!reader->current.release) return true;
        array = &reader->current;
    }
    if (!array) return true;
    point_at(array, out);
    if (out->dictionary) point_at(array->dictionary, &reader->dictionary);
    return true;
}

void arrow_close(arrow_reader *reader) {
    release_current(reader);
    Py_CLEAR(reader->capsules);
}
