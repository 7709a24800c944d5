/* The process's memory cap: an allocator that counts, and refuses beyond it. */
#ifndef LAKAR_ENGINE_MEMORY_BUDGET_H
#define LAKAR_ENGINE_MEMORY_BUDGET_H

#include "base/failure.h"

#include <lakar/common.h>

#include <stdatomic.h>

#define DEFAULT_MEMORY ((size_t)64 << 20)

typedef struct {
    lk_allocator allocator;
    size_t target;    /* what work is planned to fit into */
    size_t cap;       /* what it may not exceed */
    bool is_explicit; /* from --memory; otherwise explicit sizes may raise the target */
    atomic_size_t used;
    atomic_bool refused;
} budget;

/* `memory` is --memory, or 0. The budget must stay where it is, and outlive what it allocated. */
void budget_init(budget *account, size_t memory);

/* Counts memory that is held outside the allocator. */
bool budget_claim(budget *account, size_t size);
void budget_return(budget *account, size_t size);

/* Puts a library failure into the user's terms, with the way out. `error` may be NULL; `parts` are
 * those at work. Returns whether `status` is LK_OK. */
bool budget_check(const budget *account, lk_status status, const lk_error *error, unsigned parts,
                  failure *why);

#endif
