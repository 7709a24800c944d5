#include "engine/memory/budget.h"

#include "base/figure.h"
#include "core/arithmetic.h"
#include "engine/memory/recycler.h"

#include <lakar/parts.h>

#include <string.h>

bool budget_claim(budget *account, size_t size) {
    size_t used = account->used;
    do {
        if (size > account->cap - used) {
            account->refused = true;
            return false;
        }
    } while (!atomic_compare_exchange_weak(&account->used, &used, used + size));
    return true;
}

void budget_return(budget *account, size_t size) {
    account->used -= size;
}

/* With what an aligned block wastes, which adds up where there are many small ones. */
static size_t footprint(size_t size) {
    return size < SIZE_MAX / 2 ? (size + 127) / 64 * 64 : size;
}

static void *counted_allocate(void *context, size_t size) {
    if (!budget_claim(context, footprint(size))) return NULL;
    void *memory = recycled_allocate(size);
    if (!memory) budget_return(context, footprint(size));
    return memory;
}

static void counted_release(void *context, void *memory, size_t size) {
    recycled_release(memory, size);
    budget_return(context, footprint(size));
}

/* An error beats being killed by the kernel, so no cap goes beyond what the machine has. */
void budget_init(budget *account, size_t memory, size_t machine_memory, size_t measures) {
    size_t most =
        machine_memory > 2 * PROGRAM_MEMORY ? machine_memory - PROGRAM_MEMORY : machine_memory / 2;
    size_t cap = memory ? min_u64(memory, most) : machine_memory / 2;
    *account = (budget){
        .allocator = {counted_allocate, counted_release, account},
        .target = memory ? cap : min_u64(cap, measures * DEFAULT_MEMORY),
        .room = memory ? cap : min_u64(cap, measures * GROWING_MEMORY),
        .cap = cap,
        .is_explicit = memory != 0,
    };
}

static bool out_of_budget(const budget *account, unsigned parts, int64_t period, failure *why) {
    figure cap = byte_size(account->cap);
    if (period)
        return failed_for(CAUSE_MEMORY_FOR_BUCKETS, why,
                          "the time buckets reached the memory limit of %s", cap.text);
    if (parts & lk_parts_with(LK_GROWS))
        return failed_for(CAUSE_MEMORY_FOR_KEYS, why,
                          "the exact table reached the memory limit of %s", cap.text);
    return failed_for(CAUSE_MEMORY, why, "this needs more than the memory limit of %s", cap.text);
}

bool budget_check(const budget *account, lk_status status, const lk_error *error, unsigned parts,
                  int64_t period, failure *why) {
    if (status == LK_OK) return true;
    if (status == LK_ENOMEM && account->refused) return out_of_budget(account, parts, period, why);
    const char *field = error && error->field ? error->field : "";
    if (status == LK_EFULL)
        why->cause = strcmp(field, "period") == 0 ? CAUSE_FULL_OVER_TIME : CAUSE_FULL;
    if (status == LK_ERANGE && strcmp(field, "capacity") == 0) why->cause = CAUSE_NEEDS_CAPACITY;
    if (status == LK_EOVERFLOW) why->cause = CAUSE_OVERFLOW;
    if (status == LK_ELIMIT) why->cause = CAUSE_LOAD_LIMIT;
    return failed(why, "%s", error ? error->message : lk_status_text(status));
}
