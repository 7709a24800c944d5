/* lakar._core: the classes, over the library's public headers. A folder uses only those above it.
 *
 *   base/     single Python objects to and from the library's values, and exceptions
 *   columns/  lists, buffers and Arrow arrays as blocks of rows
 *   sketch/   the object that every class is: its lock, shards, copies and merges
 *   rows/     rows into a sketch and answers out of it, one at a time or by the column
 *   classes/  what Python sees */
#include "classes/class.h"

extern const sketch_kind count_min_kind, hyperloglog_kind, bloom_kind, cuckoo_kind, top_keys_kind,
    summary_kind, timeline_kind, book_kind;

static const sketch_kind *const kinds[] = {
    &count_min_kind, &hyperloglog_kind, &bloom_kind, &cuckoo_kind, &top_keys_kind,
    &summary_kind,   &timeline_kind,    &book_kind,  NULL,
};

static PyMethodDef functions[] = {
    METHOD("from_bytes", sketch_from_bytes, KEYWORDS, "($module, data, memory_limit=None)",
           "As load(), from a file's contents."),
    {0},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "lakar._core",
    .m_size = -1,
    .m_methods = functions,
};

/* NOLINTNEXTLINE(bugprone-reserved-identifier): CPython fixes this name. */
PyMODINIT_FUNC PyInit__core(void) {
    all_kinds = kinds;
    PyObject *module = values_init() && results_init() ? PyModule_Create(&definition) : NULL;
    bool failed = !module || PyModule_AddStringConstant(module, "__version__", lk_version()) ||
                  PyModule_AddType(module, &sketch_type);
    for (size_t i = 0; !failed && kinds[i]; i++) failed = PyModule_AddType(module, kinds[i]->type);
    if (failed) Py_CLEAR(module);
    return module;
}
