/* lakar._core: the classes, over the library's public headers. */
#include "results.h"
#include "storage.h"
#include "values.h"

const sketch_kind *const all_kinds[] = {
    &count_min_kind, &hyperloglog_kind, &bloom_kind,    &cuckoo_kind,
    &top_keys_kind,  &summary_kind,     &timeline_kind, NULL,
};

static PyMethodDef functions[] = {
    METHOD("from_bytes", any_from_bytes, KEYWORDS, "($module, data, memory_limit=None)",
           "As load(), from a file's contents."),
    {0},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "lakar._core",
    .m_size = -1,
    .m_methods = functions,
};

static bool populate(PyObject *module) {
    if (PyModule_AddStringConstant(module, "__version__", lk_version()) ||
        PyModule_AddType(module, &sketch_type))
        return false;
    for (const sketch_kind *const *kind = all_kinds; *kind; kind++)
        if (PyModule_AddType(module, (*kind)->type)) return false;
    return true;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): CPython fixes this name. */
PyMODINIT_FUNC PyInit__core(void) {
    PyObject *module = values_init() && results_init() ? PyModule_Create(&definition) : NULL;
    if (module && !populate(module)) Py_CLEAR(module);
    return module;
}
