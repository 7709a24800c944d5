/* The process's memory cap: an allocator that counts, and refuses beyond it. */
#ifndef LAKAR_ENGINE_MEMORY_BUDGET_H
#define LAKAR_ENGINE_MEMORY_BUDGET_H

#include "engine/cause.h"

#include <lakar/common.h>

#include <stdatomic.h>

/* The defaults for one measure: planned for, and at most where it is taken as needed. */
#define DEFAULT_MEMORY ((size_t)64 << 20)
#define GROWING_MEMORY ((size_t)512 << 20)

/* What the program takes beside the budget. */
#define PROGRAM_MEMORY ((size_t)16 << 20)

typedef struct {
    lk_allocator allocator;
    size_t target;    /* what work of a fixed size is planned to fit into */
    size_t room;      /* the same for time buckets and lists of keys */
    size_t cap;       /* what it may not exceed */
    bool is_explicit; /* the user set it; otherwise sizes that the user chose raise it */
    atomic_size_t used;
    atomic_bool refused;
} budget;

/* `memory` is the user's cap, or 0. The budget must stay where it is, and outlive what it
 * allocated. */
void budget_init(budget *account, size_t memory, size_t machine_memory, size_t measures);

/* Counts memory that is held outside the allocator. */
bool budget_claim(budget *account, size_t size);
void budget_return(budget *account, size_t size);

/* Whether time buckets should be made smaller before the budget runs out. */
static inline bool budget_is_short(const budget *account) {
    return account->used > account->room / 4 * 3;
}

/* Turns a library failure into one with a cause. `error` may be NULL; `parts` and `period` are
 * those at work. Returns whether `status` is LK_OK. */
bool budget_check(const budget *account, lk_status status, const lk_error *error, unsigned parts,
                  int64_t period, failure *why);

/* The same where memory is all that can fail. */
static inline bool budget_allowed(const budget *account, lk_status status, failure *why) {
    return budget_check(account, status, NULL, 0, 0, why);
}

#endif
