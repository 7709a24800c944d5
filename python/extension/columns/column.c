#include "columns/column.h"

#include "base/values.h"

/* From a format of the struct module, in the machine's byte order. */
static value_type value_type_of(const char *format) {
    format += strspn(format, PY_LITTLE_ENDIAN ? "@=<" : "@=>!");
    format += strspn(format, "0123456789");
    if (!*format || format[1]) return VALUES_UNUSABLE;
    if (strchr("bhilqn", *format)) return VALUES_SIGNED;
    if (strchr("BHILQN", *format)) return VALUES_UNSIGNED;
    switch (*format) {
    case 'f':
    case 'd': return VALUES_FLOAT;
    case 's': return VALUES_PADDED;
    case 'w': return VALUES_WIDE;
    case 'O': return VALUES_OBJECT;
    default: return VALUES_UNUSABLE;
    }
}

static bool open_buffer(column *self, PyObject *object) {
    Py_buffer *view = &self->buffer;
    if (PyObject_GetBuffer(object, view, PyBUF_RECORDS_RO)) return false;
    if (view->ndim != 1) {
        PyErr_Format(PyExc_TypeError, "expected one column, not %d dimensions", view->ndim);
        return false;
    }
    self->total = view->shape[0];
    self->whole = (chunk){.type = value_type_of(view->format),
                          .width = (size_t)view->itemsize,
                          .stride = view->strides ? view->strides[0] : view->itemsize,
                          .length = (size_t)self->total,
                          .values = view->buf};
    return true;
}

bool column_open(column *self, PyObject *object, PyObject **room) {
    self->objects = room;
    self->total = -1;
    if (PyList_CheckExact(object) || PyTuple_CheckExact(object)) {
        self->source = FROM_SEQUENCE;
        self->object = Py_NewRef(object);
        self->total = Py_SIZE(object);
        return true;
    }
    if (PyObject_CheckBuffer(object)) {
        self->source = FROM_BUFFER;
        return open_buffer(self, object);
    }
    self->total = PyObject_Size(object);
    PyErr_Clear();
    if (is_arrow(object)) {
        self->source = FROM_ARROW;
        return arrow_open(&self->arrow, object, &self->chunk);
    }
    self->source = FROM_ITERATOR;
    self->object = PyObject_GetIter(object);
    return self->object != NULL;
}

static void drop_chunk(column *self) {
    if (self->chunk.type == VALUES_OBJECT && !self->borrowed)
        for (size_t i = 0; i < self->chunk.length; i++) Py_DECREF(self->objects[i]);
    self->position = self->chunk.length = 0;
}

static void hand_out_objects(column *self, size_t count) {
    self->chunk = (chunk){.type = VALUES_OBJECT,
                          .stride = sizeof(PyObject *),
                          .length = count,
                          .values = (const char *)self->objects};
    self->taken += count;
}

static size_t next_block(const column *self, size_t length) {
    size_t left = length > self->taken ? length - self->taken : 0;
    return left < BLOCK_ROWS ? left : BLOCK_ROWS;
}

/* The objects lie all over the heap, so each is fetched well before its turn: its head, and the
 * cache line after, where a str's text goes on. */
static void take_objects(column *self, const chunk *pointers) {
    enum { AHEAD = 32, CACHE_LINE = 64 };
    size_t count = next_block(self, pointers->length);
    bool plain = true;
    for (size_t i = 0, row = self->taken; i < count; i++, row++) {
        if (row + AHEAD < pointers->length) {
            const char *later = *(const char *const *)value_at(pointers, row + AHEAD);
            __builtin_prefetch(later);
            __builtin_prefetch(later + CACHE_LINE);
        }
        PyObject *object = *(PyObject *const *)value_at(pointers, row);
        self->objects[i] = object ? object : Py_None;
        plain &= plain_key(self->objects[i], &(lk_key){0});
    }
    self->borrowed = plain && self->may_borrow;
    for (size_t i = 0; !self->borrowed && i < count; i++) Py_INCREF(self->objects[i]);
    hand_out_objects(self, count);
}

static PyObject *next_wide_text(column *self, size_t index) {
    if (self->taken + index == self->whole.length) return NULL;
    const char *text = value_at(&self->whole, self->taken + index);
    size_t size = self->whole.width;
    while (size && !memcmp(text + size - 4, "\0\0\0", 4)) size -= 4;
    int order = PY_LITTLE_ENDIAN ? -1 : 1;
    return PyUnicode_DecodeUTF32(text, (Py_ssize_t)size, "surrogatepass", &order);
}

static PyObject *next_item(column *self, size_t index UNUSED) {
    PyObject *item = self->object ? PyIter_Next(self->object) : NULL;
    if (!item) Py_CLEAR(self->object);
    return item;
}

static bool make_objects(column *self, PyObject *(*next)(column *, size_t)) {
    size_t count = 0;
    if (!self->error.type) {
        while (count < BLOCK_ROWS && (self->objects[count] = next(self, count))) count++;
        self->error = hold_error();
    }
    hand_out_objects(self, count);
    if (count || !self->error.type) return true;
    raise_held(&self->error);
    return false;
}

static bool refill_from_buffer(column *self) {
    if (self->whole.type == VALUES_WIDE) return make_objects(self, next_wide_text);
    if (self->whole.type == VALUES_OBJECT) {
        take_objects(self, &self->whole);
    } else if (!self->taken) {
        self->chunk = self->whole;
        self->taken = self->whole.length;
    }
    return true;
}

bool column_refill(column *self) {
    if (rows_left(self)) return true;
    drop_chunk(self);
    switch (self->source) {
    case FROM_SEQUENCE:
        take_objects(self, &(chunk){.stride = sizeof(PyObject *),
                                    .length = (size_t)Py_SIZE(self->object),
                                    .values = (const char *)PySequence_Fast_ITEMS(self->object)});
        return true;
    case FROM_ITERATOR: return make_objects(self, next_item);
    case FROM_BUFFER: return refill_from_buffer(self);
    case FROM_ARROW: return arrow_next(&self->arrow, &self->chunk);
    default: return true;
    }
}

void column_close(column *self) {
    drop_chunk(self);
    Py_XDECREF(self->object);
    Py_XDECREF(self->error.type);
    Py_XDECREF(self->error.value);
    Py_XDECREF(self->error.traceback);
    PyBuffer_Release(&self->buffer);
    arrow_close(&self->arrow);
}
