/* Each measure has an equal allowance. Its result is paid for first. What is left of all of them
 * goes to decoders, up to half, and then to as many threads as it will carry. */
#include "engine/memory/plan.h"

#include "base/figure.h"
#include "engine/scan/scan.h"

#include <lakar/book.h>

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

    /* The same for a time bucket, whose narrow table proves the leaders of a skewed log. */
    WIDE_BUCKET_KEYS = 1 << 17,
    NARROW_BUCKET_KEYS = 1 << 11,
    FEWEST_BUCKET_KEYS = 1 << 10,
    MOST_BUCKET_KEYS = 1 << 24,
    BUCKET_KEY_BYTES = 80,
    BUCKET_HEADROOM = 32,
};

/* One measure's sums while the plan is made. */
typedef struct {
    measure_plan *plan;
    size_t twins;     /* 2 if negative weights may bring a twin of every part that sums */
    size_t allowance; /* in all */
    size_t fixed;     /* one copy, without its table of top keys */
    size_t left;      /* for threads */
    size_t copy;      /* the least that a thread's copy takes */
    bool has_table;
} share;

static size_t minus(size_t a, size_t b) {
    return a > b ? a - b : 0;
}

static lk_top_shape shape_of(size_t keep, size_t capacity, size_t bytes_per_key) {
    return (lk_top_shape){min_u64(keep, capacity), capacity, capacity * bytes_per_key};
}

static size_t cost(size_t twins, lk_top_shape shape) {
    size_t memory = lk_top_memory_for(shape);
    return memory ? twins * memory : SIZE_MAX / 256;
}

static lk_top_shape shrunk_to(size_t twins, lk_top_shape shape, size_t memory) {
    size_t bytes_per_key = shape.key_bytes / shape.capacity;
    while (shape.capacity > FEWEST_KEYS && cost(twins, shape) > memory)
        shape = shape_of(shape.keep, shape.capacity - shape.capacity / 8, bytes_per_key);
    return shape;
}

/* More memory buys larger tables, in proportion. */
static size_t generosity(const budget *account, size_t count) {
    return account->is_explicit ? max_u64(1, account->target / count / DEFAULT_MEMORY) : 1;
}

static lk_top_shape main_shape(size_t times, size_t keep) {
    return shape_of(keep, max_u64(MAIN_KEYS * times, HEADROOM * keep), MAIN_KEY_BYTES);
}

lk_top_shape merging_shape(const budget *account, size_t count, size_t keep) {
    size_t limit = account->is_explicit ? account->target : account->cap;
    lk_top_shape shape = shrunk_to(1, main_shape(generosity(account, count), keep),
                                   minus(limit, account->used) / 3 / count);
    return shape.capacity < keep ? shape_of(keep, keep, NARROW_KEY_BYTES) : shape;
}

static size_t memory_without_table(lk_config config) {
    config.parts &= ~lk_parts_with(LK_RESHAPES);
    return lk_summary_memory_for(&config);
}

/* Unless the user set the cap, sizes that the user chose come on top of the default. */
static size_t allowance_of(const share *own, const budget *account, size_t count) {
    if (own->plan->period) return account->room / count;
    if (account->is_explicit) return minus(account->target, account->used) / count;
    size_t extra = minus(own->fixed, own->twins * memory_without_table(lk_default_config()));
    if (own->has_table)
        extra += 3 * minus(cost(own->twins, main_shape(1, own->plan->config.top.keep)),
                           cost(own->twins, main_shape(1, LK_DEFAULT_KEEP)));
    return min_u64(min_u64(account->target / count, DEFAULT_MEMORY) + extra,
                   max_u64(account->cap / count, own->fixed));
}

static bool plan_result(share *own, const memory_plan *all, const budget *account, failure *why) {
    measure_plan *plan = own->plan;
    size_t keep = plan->config.top.keep, watched = plan->only ? lk__watch_memory(plan->only) : 0;
    own->twins = plan->has_weights ? 2 : 1;
    own->has_table = plan->config.parts & lk_parts_with(LK_RESHAPES);
    own->fixed = own->twins * (memory_without_table(plan->config) + watched);
    own->allowance = allowance_of(own, account, all->count);
    /* A copy of these may be as large as the result, whatever it is given. Watched keys are few. */
    unsigned whole = lk_parts_with(plan->period ? LK_FILLS_UP | LK_OVERFILLS : LK_FILLS_UP);
    plan->has_copies = !(plan->config.parts & whole) || (plan->only && (watched || plan->period));
    if (plan->period) {
        own->left = own->allowance / 8; /* the rest is for the buckets */
        return true;
    }

    size_t result = own->copy = own->fixed;
    if (own->has_table) {
        /* A third is left for the threads. */
        plan->shared = shrunk_to(own->twins, main_shape(generosity(account, all->count), keep),
                                 minus(own->allowance, own->fixed) / 3 * 2);
        result += cost(own->twins, plan->shared);
        own->copy += cost(own->twins, shape_of(keep, FEWEST_THREAD_KEYS, NARROW_KEY_BYTES));
    }
    if (result > account->cap)
        return failed_for(CAUSE_MEMORY_FOR_SIZES, why,
                          "these sizes need %s, more than the memory limit of %s",
                          byte_size(result).text, byte_size(account->cap).text);
    if (own->has_table && !plan->rows && plan->shared.keep < keep)
        return failed_for(CAUSE_MEMORY_FOR_KEEP, why, "%s do not fit the memory limit of %s",
                          counted(keep, "top key").text, byte_size(account->cap).text);
    own->left = minus(own->allowance, result);
    return true;
}

static lk_top_shape bucket_shape(size_t keep, size_t keys) {
    return (lk_top_shape){keep, keys, keys * BUCKET_KEY_BYTES};
}

bool shrink_bucket_shape(lk_top_shape *shape) {
    if (shape->capacity <= FEWEST_BUCKET_KEYS) return false;
    *shape = bucket_shape(shape->keep, shape->capacity / 2);
    return true;
}

/* A file's buckets have the shape that was chosen. For an answer, every thread may have a full
 * bucket of its own, and the result needs room beside those. */
static void plan_bucket_tables(const share *own, unsigned threads) {
    measure_plan *plan = own->plan;
    lk_top_shape shape = plan->config.top;
    plan->may_shrink = plan->rows > 0;
    if (plan->may_shrink) {
        size_t keys = plan->needs_wide_buckets ? WIDE_BUCKET_KEYS : NARROW_BUCKET_KEYS;
        while (keys / BUCKET_HEADROOM < plan->rows && keys < MOST_BUCKET_KEYS) keys *= 2;
        shape = bucket_shape(shape.keep, keys);
        while (lk_top_memory_for(shape) > own->allowance / (3 * threads + 3) &&
               shrink_bucket_shape(&shape))
            continue;
    }
    plan->shared = plan->narrow = shape;
}

static void plan_thread_tables(const share *own, size_t memory, size_t times) {
    measure_plan *plan = own->plan;
    size_t keep = plan->config.top.keep;
    size_t asked = min_u64(plan->shared.capacity / HEADROOM, plan->rows ? plan->rows : keep);
    size_t narrow_keys = max_u64(NARROW_KEYS * times, (HEADROOM - 1) * asked);
    plan->wide =
        shrunk_to(own->twins, shape_of(keep, plan->shared.capacity, WIDE_KEY_BYTES), memory);
    plan->narrow = shrunk_to(own->twins, shape_of(keep, narrow_keys, NARROW_KEY_BYTES), memory);
}

bool plan_memory(memory_plan *plan, const budget *account, failure *why) {
    share shares[LK_MAX_MEASURES], *end = shares + plan->count;
    size_t left = 0;
    for (share *own = shares; own < end; own++) {
        *own = (share){.plan = &plan->measures[own - shares]};
        if (!plan_result(own, plan, account, why)) return false;
        left += own->left;
    }

    /* The first decoder counts as part of the program. */
    plan->open_logs = min_u64(plan->open_logs, plan->threads);
    if (plan->decoder_memory)
        plan->open_logs = min_u64(plan->open_logs, 1 + left / 2 / plan->decoder_memory);
    double for_threads =
        left ? 1 - (double)(minus(plan->open_logs, 1) * plan->decoder_memory) / (double)left : 0;

    size_t buffers = SCAN_MEMORY_PER_THREAD / max_u64(1, plan->count), wanted = plan->threads;
    for (share *own = shares; own < end; own++) {
        own->left = (size_t)((double)own->left * for_threads);
        own->plan->has_copies &=
            own->plan->period || own->left / (own->copy + buffers) >= min_u64(wanted, 2);
        size_t carried = own->left / (buffers + (own->plan->has_copies ? own->copy : 0));
        plan->threads = (unsigned)max_u64(1, min_u64(carried, plan->threads));
    }
    for (const share *own = shares; own < end; own++) {
        if (own->has_table && own->plan->period)
            plan_bucket_tables(own, plan->threads);
        else if (own->has_table && own->plan->has_copies)
            plan_thread_tables(own, minus(own->left / plan->threads, own->fixed + buffers),
                               generosity(account, plan->count));
    }
    return true;
}
