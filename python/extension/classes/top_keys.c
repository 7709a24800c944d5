/* lakar.TopKeys. */
#include "classes/class.h"

DEFINE_LONE(top)

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    lk_top_shape shape = lk_default_config().top;
    lk_options options = {0};
    if (!parse_arguments(arguments, keywords, "|O&$O&O&O&:TopKeys",
                         NAMES("keep", "capacity", "key_bytes", "seed"), to_size, &shape.keep,
                         to_size, &shape.capacity, to_size, &shape.key_bytes, to_uint64,
                         &options.seed))
        return NULL;
    lk_top *top = NULL;
    lk_status status = shape.keep ? lk_top_new(&top, shape, &options) : LK_ERANGE;
    return take_lone(type, status, top,
                     "keep must be at least 1, and the table at most 2**27 keys and 32 GiB");
}

static lk_status reserve(void *state, size_t keys, size_t bytes) {
    return lk_top_reserve(state, keys, bytes);
}

static lk_status add_rows(void *state, const lk_records *batch, size_t *done) {
    return lk_top_add_many(state, batch->keys, whole_weights(batch), done);
}

static PyObject *estimate(sketch *self, PyObject *argument) {
    key_value key;
    if (!read_key(argument, &key)) return NULL;
    lk_answer answer = whole_answer(WITH_KEY(lk_top_estimate, idle_state(self), key));
    release_key(&key);
    return answer_object(&answer);
}

static lk_status look_up(const void *state, const void *context UNUSED, lk_keys keys, void *out) {
    lk_top_estimate_many(state, keys, out);
    return LK_OK;
}

static PyObject *estimate_many(sketch *self, PyObject *keys) {
    return ask_many(self, &(lookup){.type = &bounds_answers, .look_up = look_up}, keys);
}

static PyObject *top(sketch *self, PyObject *arguments, PyObject *keywords) {
    size_t limit;
    int doubtful;
    if (!read_top_arguments(arguments, keywords, &limit, &doubtful)) return NULL;
    lk_ranking ranking = {0};
    return take_ranking(lk_top_rank(idle_state(self), limit, !doubtful, &ranking), &ranking);
}

static PyObject *describe(sketch *self) {
    lk_top_info info = lk_top_describe(idle_state(self));
    return Py_BuildValue("{sn sn sn sK sn sN sN sN}", "keep", info.shape.keep, "capacity",
                         info.shape.capacity, "key_bytes", info.shape.key_bytes, "seed", info.seed,
                         "keys", info.keys, "total", amount_object(whole_amount(info.total)),
                         "ceiling", amount_object(whole_amount(info.ceiling)), "exact",
                         PyBool_FromLong(info.exact));
}

static PyMethodDef methods[] = {
    ADD_WEIGHTED,
    UPDATE_WEIGHTED,
    METHOD("top", top, KEYWORDS, "($self, n=10, *, doubtful=False)", TOP_DOC),
    METHOD("estimate", estimate, METH_O, "($self, key, /)", ESTIMATE_DOC),
    METHOD("estimate_many", estimate_many, METH_O, "($self, keys, /)", ESTIMATE_MANY_DOC),
    {0},
};

static PyGetSetDef attributes[] = {
    FIELD("keep", "The heaviest keys that a file or a pickle holds."),
    FIELD("capacity", "Keys tracked in memory."),
    FIELD("total", "The sum of all weights."),
    FIELD("ceiling", "No key that is not tracked has a higher count."),
    FIELD("exact", "Whether every key is tracked, with its exact count."),
    {0},
};

static PyTypeObject type = {
    SKETCH_CLASS("TopKeys"),
    .tp_doc =
        "TopKeys(keep=10000, *, capacity=None, key_bytes=None, seed=0)\n--\n\n"
        "Which keys are heaviest. Exact up to `capacity` keys (four times `keep`); after that\n"
        "each count has bounds that always hold. Merges with +.",
    .tp_new = create,
    .tp_as_number = &sum_operators,
};

const sketch_kind top_keys_kind = {LONE_OPERATIONS(LK_TOP), .reserve = reserve,
                                   .shown = SHOWN("keep", "total", "ceiling")};
