/* lakar.CountMin. */
#include "classes/class.h"

DEFINE_LONE(cms)

static lk_status subtract_states(void *from, const void *part, unsigned flags UNUSED,
                                 lk_error *why) {
    return lk_cms_subtract(from, part, why);
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    cms_request size = blank_cms_request;
    lk_cms_shape shape = lk_default_config().cms;
    lk_options options = {0};
    if (!parse_arguments(arguments, keywords, "|O&O&$O&O&O&O&:CountMin",
                         NAMES("epsilon", "delta", "width", "depth", "counter_bits", "seed"),
                         CMS_REQUEST_FIELDS(size), to_uint64, &options.seed) ||
        !resolve_cms_shape(size, &shape))
        return NULL;
    lk_cms *cms = NULL;
    lk_status status = lk_cms_new_shaped(&cms, shape, &options);
    return take_lone(type, status, cms, NULL);
}

static lk_status add_rows(void *state, const lk_records *batch, size_t *done UNUSED) {
    lk_cms_add_many(state, batch->keys, whole_weights(batch));
    return LK_OK;
}

static PyObject *remove_key(sketch *self, PyObject *const *arguments, Py_ssize_t count,
                            PyObject *keywords) {
    PyObject *given[2];
    weight_value weight;
    key_value key;
    if (!unpack_arguments(arguments, count, keywords, NAMES("key", "weight"), 1, given) ||
        !read_given_weight(given[1], true, &weight) || !read_key(given[0], &key))
        return NULL;
    lk_status status = lk_cms_remove_many(idle_state(self), as_batch(&key), &weight.units);
    release_key(&key);
    return none_or_raise(status);
}

static PyObject *estimate(sketch *self, PyObject *argument) {
    key_value key;
    if (!read_key(argument, &key)) return NULL;
    uint64_t upper = WITH_KEY(lk_cms_estimate, idle_state(self), key);
    release_key(&key);
    return upper_bound_object(upper);
}

static PyObject *bounds(sketch *self, PyObject *argument) {
    key_value key;
    if (!read_key(argument, &key)) return NULL;
    lk_cms_range range = WITH_KEY(lk_cms_bounds, idle_state(self), key);
    release_key(&key);
    return answer_object(&(lk_answer){.upper = whole_amount(range.upper),
                                      .likely_lower = whole_amount(range.likely_lower),
                                      .has_likely_lower = true});
}

static lk_status look_up(const void *state, const void *context UNUSED, lk_keys keys, void *out) {
    lk_cms_estimate_many(state, keys, out);
    return LK_OK;
}

static PyObject *estimate_many(sketch *self, PyObject *keys) {
    return ask_many(self, &(lookup){.type = &upper_answers, .look_up = look_up}, keys);
}

static PyObject *get_total(PyObject *self, void *unused UNUSED) {
    return amount_object(whole_amount(lk_cms_total(idle_state((sketch *)self))));
}

static PyObject *describe(sketch *self) {
    lk_cms_info info = lk_cms_describe(idle_state(self));
    return Py_BuildValue("{sK sI sI sK sd sd sN sK sd sK}", "width", info.shape.width, "depth",
                         info.shape.depth, "counter_bits", info.shape.counter_bits, "seed",
                         info.seed, "epsilon", info.epsilon, "delta", info.delta, "total",
                         get_total((PyObject *)self, NULL), "error_bound", info.error_bound, "fill",
                         info.fill, "saturated", info.saturated);
}

static PyMethodDef methods[] = {
    ADD_WEIGHTED,
    UPDATE_WEIGHTED,
    METHOD("estimate", estimate, METH_O, "($self, key, /)",
           "A certain upper bound on the key's count."),
    METHOD("estimate_many", estimate_many, METH_O, "($self, keys, /)",
           "estimate() for each key: a list, or a NumPy array for a column if NumPy is there."),
    METHOD("bounds", bounds, METH_O, "($self, key, /)", BOUNDS_DOC),
    METHOD("remove", remove_key, FAST_KEYWORDS, "($self, key, weight=1)",
           "Take back what was added. If it never was, other keys may be undercounted."),
    SUBTRACT("Take back a sketch that was merged in; a refusal changes nothing."),
    {0},
};

static PyGetSetDef attributes[] = {
    {"total", get_total, NULL, "The sum of all weights.", NULL},
    FIELD("width", "Counters in a row."),
    FIELD("depth", "Rows."),
    FIELD("counter_bits", "32 or 64. Counters saturate instead of wrapping."),
    FIELD("epsilon", "The error that the width guarantees, as a share of the total."),
    FIELD("delta", "The chance that an estimate is over by more than that."),
    FIELD("error_bound", "Epsilon times the total."),
    {0},
};

static PyTypeObject type = {
    SKETCH_CLASS("CountMin"),
    .tp_doc = "CountMin(epsilon=None, delta=None, *, width=None, depth=None, counter_bits=64, "
              "seed=0)\n--\n\n"
              "How often a key occurred: never under, and over by more than epsilon (1e-4) times\n"
              "the total with probability at most delta (0.01). Merges with +.",
    .tp_new = create,
    .tp_as_number = &signed_sum_operators,
};

const sketch_kind count_min_kind = {LONE_OPERATIONS(LK_CMS), .subtract = subtract_states,
                                    .shown = SHOWN("width", "depth", "total", "error_bound")};
