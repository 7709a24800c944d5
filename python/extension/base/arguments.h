/* Arguments of methods and constructors. */
#ifndef LAKAR_PYTHON_BASE_ARGUMENTS_H
#define LAKAR_PYTHON_BASE_ARGUMENTS_H

#include "base/values.h"

/* PyArg_ParseTupleAndKeywords() with the names in place, as in NAMES("key", "weight"). */
#define parse_arguments PyArg_ParseTupleAndKeywords
#define NAMES(...) ((char *[]){__VA_ARGS__, NULL})

/* The same for a METH_FASTCALL method that takes `required` objects and then an optional weight. */
bool unpack_arguments(PyObject *const *arguments, Py_ssize_t count, PyObject *keywords,
                      char *const *names, Py_ssize_t required, PyObject **out);

/* `object` is NULL for the default of 1. `whole` refuses what a lone structure cannot take. */
bool read_given_weight(PyObject *object, bool whole, weight_value *out);

/* Converters for "O&", to uint64_t, size_t, unsigned and double. None leaves the default. */
int to_uint64(PyObject *object, void *out);
int to_size(PyObject *object, void *out);
int to_unsigned(PyObject *object, void *out);
int to_double(PyObject *object, void *out);

/* To seconds: a double, which None leaves; a whole int64_t; and the ends of an lk_span, which None
 * leaves open. */
int to_duration(PyObject *object, void *out);
int to_period(PyObject *object, void *out);
int to_start(PyObject *object, void *out);
int to_end(PyObject *object, void *out);

/* To a size_t, for how many rows to list. None is all. */
int to_limit(PyObject *object, void *out);
enum { DEFAULT_TOP = 10 };

/* (n=10, *, doubtful=False) */
bool read_top_arguments(PyObject *arguments, PyObject *keywords, size_t *limit, int *doubtful);

/* A Count-Min's size as the user gave it: by error, by shape, or not at all. */
typedef struct {
    double epsilon, delta;
    uint64_t width;
    unsigned depth, counter_bits;
} cms_request;

extern const cms_request blank_cms_request;

/* The converters for epsilon, delta, width, depth and counter_bits. */
#define CMS_REQUEST_FIELDS(request)                                                                \
    to_double, &(request).epsilon, to_double, &(request).delta, to_uint64, &(request).width,       \
        to_unsigned, &(request).depth, to_unsigned, &(request).counter_bits

/* `shape` comes in as the default. */
bool resolve_cms_shape(cms_request request, lk_cms_shape *shape);

/* To lk_part values, ORed in an unsigned, from "cms,hll" or an iterable of names. */
int to_parts(PyObject *object, void *out);
PyObject *part_names(unsigned parts);

#endif
