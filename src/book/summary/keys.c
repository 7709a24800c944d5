/* The keys that a summary keeps: those of the part that lists them best, for either sign. */
#include "book/summary/summary.h"

static bool next_kept(const lk_summary *summary, unsigned sign, size_t *cursor, lk_entry *out) {
    unsigned i = lister_of(summary);
    return summary->states[sign][i] &&
           lk__parts[i]->ask.next(summary->states[sign][i], cursor, out);
}

const key_table *lk__summary_table(const lk_summary *summary, unsigned sign) {
    unsigned i = lister_of(summary);
    return summary->states[sign][i] ? lk__parts[i]->ask.table(summary->states[sign][i]) : NULL;
}

/* Sets `kept` where the sign keeps the key, and leaves the rest alone. `run` has its hashes. */
static void mark_kept(const lk_summary *summary, unsigned sign, lk_keys run, bool *kept) {
    const key_table *table = lk__summary_table(summary, sign);
    if (!table) return;
    lookup found;
    key_table_find_many(table, &run, &found);
    for (size_t n = 0; n < found.hits.count; n++) {
        size_t i = found.hits.at[n];
        kept[i] |= !summary->watching || was_added(record_at(table, found.refs[i]));
    }
}

void lk__summary_keeps(const lk_summary *summary, lk_keys keys, bool *out) {
    uint64_t hashes[BATCH_MAX];
    keys = batch_at(keys, NULL, 0, summary->options.seed, hashes).keys;
    memset(out, false, keys.count);
    for (unsigned sign = 0; sign < SIGNS; sign++) mark_kept(summary, sign, keys, out);
}

static fixed ceiling_of(const lk_summary *summary, unsigned sign) {
    unsigned i = lister_of(summary);
    if (!summary->states[sign][i] || !lk__parts[i]->ask.ceiling) return 0;
    return fixed_of_units(lk__parts[i]->ask.ceiling(summary->states[sign][i]), summary->scale);
}

bool lk__summary_unkept(const lk_summary *summary, estimate *out) {
    fixed lower = -ceiling_of(summary, NEGATIVE);
    *out =
        (estimate){.lower = lower, .upper = ceiling_of(summary, POSITIVE), .likely_lower = lower};
    return out->lower != out->upper;
}

void lk__summary_visit(const lk_summary *summary, kept_key_fn visit, void *context) {
    lk_entry entry;
    for (size_t cursor = 0; next_kept(summary, POSITIVE, &cursor, &entry);)
        visit(context, entry.key, fixed_of_units(entry.count.upper, summary->scale));
    fixed ceiling = ceiling_of(summary, POSITIVE);
    for (size_t cursor = 0; next_kept(summary, NEGATIVE, &cursor, &entry);) {
        uint64_t hash = lk_hash(entry.key.data, entry.key.size, summary->options.seed);
        bool visited = false;
        mark_kept(summary, POSITIVE, (lk_keys){LK_KEYS_BYTES, &entry.key, 1, &hash}, &visited);
        fixed taken = fixed_at_least(entry.count.lower, summary->scale);
        if (!visited) visit(context, entry.key, fixed_add(ceiling, -taken));
    }
}

typedef struct {
    kept_run_fn visit;
    void *context;
    size_t count;
    lk_key keys[BATCH_MAX];
} run_builder;

static void flush_run(run_builder *run) {
    if (run->count) run->visit(run->context, lk_byte_keys(run->keys, run->count));
    run->count = 0;
}

static void extend_run(void *context, lk_key key, fixed upper) {
    (void)upper;
    run_builder *run = context;
    run->keys[run->count++] = key;
    if (run->count == BATCH_MAX) flush_run(run);
}

void lk__summary_visit_runs(const lk_summary *summary, kept_run_fn visit, void *context) {
    run_builder run = {.visit = visit, .context = context};
    lk__summary_visit(summary, extend_run, &run);
    flush_run(&run);
}
