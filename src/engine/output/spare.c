#include "engine/output/spare.h"

#include "engine/gather.h"

/* Not every structure has a total, so the ledger speaks too. One that was never kept cannot. */
static bool holds_something(const lk_measure *measure) {
    const lk_summary *summary = lk_measure_summary(measure);
    if (!summary) return lk_measure_describe(measure).buckets > 0;
    const lk_provenance *ledger = lk_measure_provenance(measure);
    return lk_summary_describe(summary).total.units || lk_provenance_shards(ledger, NULL) ||
           !lk_provenance_subject(ledger, &(lk_subject){0});
}

static bool is_empty(const lk_book *book) {
    for (size_t i = 0; i < lk_book_size(book); i++)
        if (holds_something(lk_book_measure(book, i))) return false;
    return true;
}

bool spares_what_is_there(const char *path, const job *work, const lk_book *book, failure *why) {
    struct stat status;
    if (work->flags & LK_FORCE || !is_empty(book) || strcmp(path, "-") == 0 ||
        !is_regular_input(path, &status) || !status.st_size)
        return true;
    const topic anything = {.kinds = 1U << LK_ASK_ANY};
    const job whole = {FOR_FILE, &anything, 1, .takes_all = true, .budget = work->budget};
    input_set there = {&path, 1, .refuses_logs = true};
    bool loses_nothing = gather(&whole, &there, 1, &(failure){0}) && is_empty(there.book);
    input_set_free(&there);
    return loses_nothing ||
           failed_for(CAUSE_EMPTIES, why, "the result is empty, and would replace what %s holds",
                      path);
}
