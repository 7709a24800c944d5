/* Batches of queries. Answers gather in a bytearray, which becomes an array or a list. */
#include "base/results.h"
#include "rows/feed.h"
#include "rows/rows.h"

static PyObject *bool_object(const void *answer) {
    return Py_NewRef(*(const bool *)answer ? Py_True : Py_False);
}

static PyObject *upper_object(const void *answer) {
    return upper_bound_object(*(const uint64_t *)answer);
}

static PyObject *bounds_object(const void *answer) {
    lk_answer whole = whole_answer(*(const lk_bounds *)answer);
    return answer_object(&whole);
}

static PyObject *full_object(const void *answer) {
    return answer_object(answer);
}

const answer_type bool_answers = {sizeof(bool), "bool", bool_object};
const answer_type upper_answers = {sizeof(uint64_t), "uint64", upper_object};
const answer_type bounds_answers = {sizeof(lk_bounds), NULL, bounds_object};
const answer_type full_answers = {sizeof(lk_answer), NULL, full_object};

typedef struct {
    const lookup *asked;
    PyObject *answers;
} asking;

static bool reserve(feed *self, size_t count) {
    asking *job = self->context;
    size_t size = (self->done + count) * job->asked->type->size;
    return PyByteArray_Resize(job->answers, (Py_ssize_t)size) == 0;
}

static size_t consume(feed *self, size_t count) {
    asking *job = self->context;
    size_t size = job->asked->type->size;
    char *out = PyByteArray_AS_STRING(job->answers) + self->done * size;
    const block *from = &self->lanes->block;
    self->status = job->asked->look_up(target_at(self->sketch, job->asked->target),
                                       job->asked->context, block_keys(from, count), out);
    for (size_t i = 0; from->any_missing && i < count; i++)
        if (from->missing[i]) memset(out + i * size, 0, size);
    return count;
}

static PyObject *answer_list(const answer_type *type, PyObject *answers) {
    const char *answer = PyByteArray_AS_STRING(answers);
    Py_ssize_t count = PyByteArray_GET_SIZE(answers) / (Py_ssize_t)type->size;
    PyObject *list = PyList_New(count);
    for (Py_ssize_t i = 0; list && i < count; i++, answer += type->size) {
        bool interrupted = i % BLOCK_ROWS == 0 && PyErr_CheckSignals();
        PyObject *object = interrupted ? NULL : type->object(answer);
        if (object)
            PyList_SET_ITEM(list, i, object);
        else
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *present(const answer_type *type, PyObject *answers, PyObject *keys) {
    if (type->dtype && !PyList_CheckExact(keys)) {
        PyObject *array =
            call_python("lakar._columns", "array_for", "(OOs)", keys, answers, type->dtype);
        if (array != Py_None) return array;
        Py_DECREF(array);
    }
    return answer_list(type, answers);
}

PyObject *ask_many(sketch *self, const lookup *asked, PyObject *keys) {
    PyObject *source = PyList_CheckExact(keys)
                           ? Py_NewRef(keys)
                           : call_python("lakar._columns", "column", "(Os)", keys, "keys");
    asking job = {asked, source ? PyByteArray_FromStringAndSize(NULL, 0) : NULL};
    feed run = {.sketch = self, .reserve = reserve, .consume = consume, .context = &job};
    bool finished = job.answers && feed_run(&run, (PyObject *[]){source, Py_None, Py_None}, 1);
    if (run.status) raise_unanswered(run.status, asked->kind);
    PyObject *result = finished ? present(asked->type, job.answers, keys) : NULL;
    Py_XDECREF(job.answers);
    Py_XDECREF(source);
    return result;
}

PyObject *ask_one(sketch *self, const lookup *asked, PyObject *key) {
    key_value value;
    if (!read_key(key, &value)) return NULL;
    lk_answer answer; /* the largest of the answer types */
    lk_status status =
        asked->look_up(idle_target(self, asked->target), asked->context, as_batch(&value), &answer);
    release_key(&value);
    return status ? raise_unanswered(status, asked->kind) : asked->type->object(&answer);
}
