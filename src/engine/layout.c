#include "engine/layout.h"

#include "base/figure.h"
#include "engine/scan/scan.h"

enum {
    /* The result is exact up to at least 100,000 keys of 100 bytes. */
    MAIN_KEYS = 102400,
    MAIN_KEY_BYTES = 100,
    /* A thread's text is moved to the main table when it runs out, so typical keys set its size. */
    WIDE_KEY_BYTES = 48,
    NARROW_KEYS = 1 << 15,
    NARROW_KEY_BYTES = 128,
    /* Below this a thread costs more in accuracy than it gains in speed. */
    FEWEST_THREAD_KEYS = 1 << 13,
    FEWEST_KEYS = 1 << 8,
    /* Keys tracked for each one asked for, so that those have tight bounds. */
    HEADROOM = 4,
};

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static size_t minus(size_t a, size_t b) {
    return a > b ? a - b : 0;
}

static lk_top_shape shape_of(size_t keep, size_t capacity, size_t bytes_per_key) {
    return (lk_top_shape){smaller(keep, capacity), capacity, capacity * bytes_per_key};
}

/* Negative weights would bring a twin of every part that sums. */
static size_t twins(const job *work) {
    return work->selection.sum ? 2 : 1;
}

static size_t cost(const job *work, lk_top_shape shape) {
    size_t memory = lk_top_memory_for(shape);
    return memory ? twins(work) * memory : SIZE_MAX / 4;
}

static lk_top_shape shrunk_to(const job *work, lk_top_shape shape, size_t memory) {
    size_t bytes_per_key = shape.key_bytes / shape.capacity;
    while (shape.capacity > FEWEST_KEYS && cost(work, shape) > memory)
        shape = shape_of(shape.keep, shape.capacity - shape.capacity / 8, bytes_per_key);
    return shape;
}

/* More --memory buys larger tables, in proportion. */
static size_t generosity(const job *work) {
    return larger(1, work->budget->target / DEFAULT_MEMORY);
}

static lk_top_shape wished_main(const job *work, size_t keep) {
    return shape_of(keep, larger(MAIN_KEYS * generosity(work), HEADROOM * keep), MAIN_KEY_BYTES);
}

lk_top_shape merging_shape(const job *work, size_t keep) {
    lk_top_shape wished = wished_main(work, keep);
    if (!work->budget->is_explicit) return wished;
    lk_top_shape shape =
        shrunk_to(work, wished, minus(work->budget->target, work->budget->used) / 3);
    return shape.capacity < keep ? shape_of(keep, keep, NARROW_KEY_BYTES) : shape;
}

/* What the plan may spend. Without --memory, sizes that the user chose come on top. */
static size_t spendable(const job *work, const lk_config *config, size_t fixed) {
    const budget *account = work->budget;
    if (account->is_explicit) return minus(account->target, account->used);
    lk_config usual = lk_default_config();
    usual.parts &= ~(unsigned)LK_TOP;
    size_t extra = config->parts ? minus(fixed, twins(work) * lk_summary_memory_for(&usual)) : 0;
    if (config->parts & LK_TOP)
        extra += 3 * minus(cost(work, wished_main(work, config->top.keep)),
                           cost(work, wished_main(work, LK_DEFAULT_KEEP)));
    return account->target + extra;
}

bool plan_layout(const job *work, const lk_config *config, size_t fixed, layout *out,
                 failure *why) {
    fixed *= twins(work);
    size_t keep = config->top.keep, left = spendable(work, config, fixed);
    bool has_top = config->parts & LK_TOP;
    *out = (layout){0};
    size_t main_cost = fixed, thread_cost = fixed + SCAN_MEMORY_PER_THREAD;
    if (has_top) {
        /* A third is left for the threads. */
        out->main = shrunk_to(work, wished_main(work, keep), minus(left, fixed) / 3 * 2);
        main_cost += cost(work, out->main);
        thread_cost += cost(work, shape_of(keep, FEWEST_THREAD_KEYS, NARROW_KEY_BYTES));
    }
    if (main_cost > work->budget->cap)
        return failed(why,
                      "these sizes need %s, more than the memory limit of %s; raise --memory or "
                      "choose smaller sizes",
                      byte_size(main_cost).text, byte_size(work->budget->cap).text);
    if (has_top && work->records_shards && out->main.keep < keep)
        return failed(why, "%s do not fit the memory limit of %s; raise --memory or lower --keep",
                      counted(keep, "top key").text, byte_size(work->budget->cap).text);

    left = minus(left, main_cost);
    size_t copies = left / thread_cost;
    out->is_shared = (config->parts & (LK_CUCKOO | LK_EXACT)) || copies < smaller(work->threads, 2);
    size_t threads = out->is_shared ? left / SCAN_MEMORY_PER_THREAD : copies;
    out->threads = (unsigned)larger(1, smaller(threads, work->threads));
    if (has_top && !out->is_shared) {
        size_t share = minus(left / out->threads, fixed + SCAN_MEMORY_PER_THREAD);
        size_t asked = smaller(out->main.capacity / HEADROOM, work->rows ? work->rows : keep);
        size_t narrow_keys = larger(NARROW_KEYS * generosity(work), (HEADROOM - 1) * asked);
        out->wide = shrunk_to(work, shape_of(keep, out->main.capacity, WIDE_KEY_BYTES), share);
        out->narrow = shrunk_to(work, shape_of(keep, narrow_keys, NARROW_KEY_BYTES), share);
    }
    return true;
}
