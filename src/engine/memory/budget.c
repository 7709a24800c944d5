#include "engine/memory/budget.h"

#include "base/figure.h"
#include "engine/memory/recycler.h"

#include <lakar/summary.h>

#include <unistd.h>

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

void budget_init(budget *account, size_t memory) {
    /* Sizes that the user chose raise the default, but an error beats being killed by the kernel.
     */
    size_t half_the_machine = (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE);
    *account = (budget){
        .allocator = {counted_allocate, counted_release, account},
        .target = memory ? memory : DEFAULT_MEMORY,
        .cap = memory ? memory : half_the_machine,
        .is_explicit = memory != 0,
    };
}

bool budget_check(const budget *account, lk_status status, const lk_error *error, unsigned parts,
                  failure *why) {
    if (status == LK_OK) return true;
    const char *cause = error && error->message[0] ? error->message : lk_status_text(status);
    if (status == LK_ENOMEM && account->refused) {
        if (parts & LK_EXACT)
            return failed(why,
                          "the exact table reached the memory limit of %s; raise --memory, or "
                          "leave out --exact to count in fixed memory",
                          byte_size(account->cap).text);
        return failed(why, "this needs more than the memory limit of %s; raise --memory",
                      byte_size(account->cap).text);
    }
    if (status == LK_EFULL && (parts & LK_CUCKOO))
        return failed(why, "%s; raise --capacity", error ? cause : "the cuckoo filter is full");
    if (status == LK_EOVERFLOW)
        return failed(why, "%s; give --sum fewer decimal places, or larger units", cause);
    if (status == LK_ELIMIT) return failed(why, "%s; if you trust the file, raise --memory", cause);
    return failed(why, "%s", cause);
}
