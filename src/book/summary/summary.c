/* A summary's life: making, copying, describing and reshaping it. summary.h gives the layout. */
#include "book/summary/summary.h"

#include "core/memory.h"
#include "core/status.h"
#include "sketch/exact/state.h"

void lk__summary_set_parts(lk_summary *summary, unsigned parts) {
    summary->parts = parts;
    summary->summing = summary->listing = summary->filters = summary->fed_first = 0;
    while (parts) {
        const part_ops *ops = lk__parts[next_part(&parts)];
        if (ops->traits & LK_SUMS) summary->summing |= ops->part;
        if (ops->traits & LK_LISTS) summary->listing |= ops->part;
        if (ops->ask.fp_rate) summary->filters |= ops->part;
        if (ops->stops_short) summary->fed_first |= ops->part;
    }
}

size_t lk_summary_memory_for(const lk_config *config) {
    lk_config chosen = config ? *config : lk_default_config();
    if (!is_set_of_parts(chosen.parts)) return 0;
    size_t bytes = sizeof(lk_summary);
    for (unsigned left = chosen.parts; left;) {
        size_t part = lk__parts[next_part(&left)]->memory_for(&chosen);
        if (!part || __builtin_add_overflow(bytes, part, &bytes)) return 0;
    }
    return bytes;
}

lk_summary *lk__summary_allocate(const lk_options *options) {
    lk_options resolved = resolve_options(options);
    lk_summary *summary = allocate(resolved.allocator, sizeof *summary);
    if (!summary) return NULL;
    summary->options = resolved;
    summary->provenance = empty_provenance(resolved.allocator);
    return summary;
}

lk_status lk__summary_deliver(lk_summary **out, lk_summary *summary, lk_status status) {
    if (status)
        lk_summary_free(summary);
    else
        *out = summary;
    return status;
}

lk_status lk_summary_new(lk_summary **out, const lk_config *config, const lk_options *options,
                         lk_error *why) {
    lk_config chosen = config ? *config : lk_default_config();
    if (!is_set_of_parts(chosen.parts))
        return refuse(why, LK_ERANGE, "a summary needs one or more of %s",
                      lk_name_parts(LK_ALL_PARTS, ", ").text);
    lk_summary *summary = lk__summary_allocate(options);
    if (!summary) return explained(why, LK_ENOMEM);
    lk__summary_set_parts(summary, chosen.parts);
    lk_status status = LK_OK;
    for (unsigned left = chosen.parts; left && !status;) {
        unsigned i = next_part(&left);
        status =
            lk__parts[i]->create(&summary->states[POSITIVE][i], &chosen, &summary->options, why);
    }
    return lk__summary_deliver(out, summary, status);
}

lk_status lk_summary_new_watching(lk_summary **out, lk_keys keys, const lk_options *options) {
    lk_summary *summary;
    lk_status status = lk_summary_new(&summary, &(lk_config){.parts = LK_EXACT}, options, NULL);
    if (status) return status;
    lk_exact *exact = summary->states[POSITIVE][lister_of(summary)];
    status = lk_exact_add_many(exact, keys, NULL, NULL);
    lk__exact_freeze(exact);
    summary->watching = true;
    return lk__summary_deliver(out, summary, status);
}

lk_status lk_summary_copy(lk_summary **out, const lk_summary *summary) {
    lk_summary *copy = lk__summary_allocate(&summary->options);
    if (!copy) return LK_ENOMEM;
    *copy = *summary;
    memset(copy->states, 0, sizeof copy->states);
    copy->provenance = empty_provenance(copy->options.allocator);
    lk_status status = lk__provenance_copy(&copy->provenance, &summary->provenance);
    for (unsigned sign = 0; sign < SIGNS; sign++)
        for (unsigned i = 0; i < LK_PART_COUNT && !status; i++)
            if (summary->states[sign][i])
                status = lk__parts[i]->copy(&copy->states[sign][i], summary->states[sign][i]);
    return lk__summary_deliver(out, copy, status);
}

static void drop_parts(void *states[LK_PART_COUNT], unsigned parts) {
    while (parts) {
        unsigned i = next_part(&parts);
        if (states[i]) lk__parts[i]->destroy(states[i]);
        states[i] = NULL;
    }
}

void lk__summary_drop_twins(lk_summary *summary) {
    drop_parts(summary->states[NEGATIVE], summary->summing);
}

void lk_summary_free(lk_summary *summary) {
    if (!summary) return;
    drop_parts(summary->states[POSITIVE], LK_ALL_PARTS);
    lk__summary_drop_twins(summary);
    lk__provenance_clear(&summary->provenance);
    release(summary->options.allocator, summary, sizeof *summary);
}

lk_config lk__summary_config(const lk_summary *summary) {
    lk_config config = lk_default_config();
    config.parts = summary->parts;
    for (unsigned left = summary->parts; left;) {
        unsigned i = next_part(&left);
        lk__parts[i]->configure(summary->states[POSITIVE][i], &config);
    }
    return config;
}

lk_status lk__summary_new_twin(void **out, const lk_summary *summary, unsigned index) {
    lk_config config = lk__summary_config(summary);
    if (!summary->watching) return lk__parts[index]->create(out, &config, &summary->options, NULL);
    lk_status status = lk__exact_ops.copy(out, lk_summary_exact(summary));
    if (!status) lk__exact_freeze(*out);
    return status;
}

uint64_t lk__summary_total(const lk_summary *summary, unsigned sign) {
    unsigned summing = summary->summing;
    if (!summing) return 0;
    unsigned i = next_part(&summing);
    return summary->states[sign][i] ? lk__parts[i]->total(summary->states[sign][i]) : 0;
}

lk_summary lk__summary_view(const lk_summary *summary, unsigned parts) {
    lk_summary view = *summary;
    for (unsigned left = summary->parts & ~parts; left;) {
        unsigned i = next_part(&left);
        view.states[POSITIVE][i] = view.states[NEGATIVE][i] = NULL;
    }
    lk__summary_set_parts(&view, parts);
    if (!view.summing) {
        view.scale = 0;
        memset(view.decimals, 0, sizeof view.decimals);
    }
    return view;
}

lk_status lk_summary_keep_only(lk_summary *summary, unsigned parts) {
    if (!is_set_of_parts(parts)) return LK_ERANGE;
    if (parts & ~summary->parts) return LK_EMISSING;
    for (unsigned sign = 0; sign < SIGNS; sign++)
        drop_parts(summary->states[sign], summary->parts & ~parts);
    *summary = lk__summary_view(summary, parts);
    return LK_OK;
}

/* The part whose room can change, or LK_PART_COUNT. */
static unsigned reshaping_part(const lk_summary *summary) {
    for (unsigned left = summary->listing; left;) {
        unsigned i = next_part(&left);
        if (lk__parts[i]->reshape) return i;
    }
    return LK_PART_COUNT;
}

lk_status lk_summary_reshape_top(lk_summary *summary, lk_top_shape shape) {
    unsigned i = reshaping_part(summary);
    if (i == LK_PART_COUNT) return LK_EMISSING;
    void *reshaped[SIGNS] = {NULL, NULL};
    lk_status status = LK_OK;
    for (unsigned sign = 0; sign < SIGNS && !status; sign++)
        if (summary->states[sign][i])
            status = lk__parts[i]->reshape(&reshaped[sign], summary->states[sign][i], shape);
    for (unsigned sign = 0; sign < SIGNS; sign++) {
        lk__parts[i]->destroy(status ? reshaped[sign] : summary->states[sign][i]);
        if (!status) summary->states[sign][i] = reshaped[sign];
    }
    return status;
}

bool lk_summary_top_stays_exact(const lk_summary *summary, size_t keys, size_t bytes) {
    unsigned i = reshaping_part(summary);
    bool stays = i < LK_PART_COUNT;
    for (unsigned sign = 0; stays && sign < SIGNS && summary->states[sign][i]; sign++)
        stays = lk__parts[i]->stays_exact(summary->states[sign][i], keys, bytes);
    return stays;
}

bool lk__summary_saves_all(const lk_summary *summary) {
    unsigned i = reshaping_part(summary);
    for (unsigned sign = 0; i < LK_PART_COUNT && sign < SIGNS && summary->states[sign][i]; sign++) {
        lk_config config;
        lk__parts[i]->configure(summary->states[sign][i], &config);
        if (lk__parts[i]->ask.table(summary->states[sign][i])->keys > config.top.keep) return false;
    }
    return true;
}

lk_summary_info lk_summary_describe(const lk_summary *summary) {
    fixed positive = fixed_of_units(lk__summary_total(summary, POSITIVE), summary->scale);
    fixed negative = fixed_of_units(lk__summary_total(summary, NEGATIVE), summary->scale);
    fixed total = fixed_add(positive, -negative);
    return (lk_summary_info){.config = lk__summary_config(summary),
                             .seed = summary->options.seed,
                             .has_total = summary->summing,
                             .total = total < 0 ? lk__amount_below(total, summary->scale)
                                                : lk__amount_above(total, summary->scale),
                             .scale = summary->scale,
                             .has_negative = negative > 0,
                             .assumes_removals = summary->assumes_removals};
}

static const void *part_of(const lk_summary *summary, lk_part part) {
    return summary->states[POSITIVE][__builtin_ctz(part)];
}

lk_status lk_summary_describe_part(const lk_summary *summary, lk_part part, lk_description *out) {
    if (!is_one_part(part & summary->parts) || !is_one_part(part)) return LK_EMISSING;
    const part_ops *ops = lk__parts[__builtin_ctz(part)];
    lk_config config = lk__summary_config(summary);
    *out = lk_config_describe(&config, part);
    out->memory = ops->memory(part_of(summary, part));
    ops->describe(part_of(summary, part), summary->scale, out);
    return LK_OK;
}

size_t lk_summary_memory(const lk_summary *summary) {
    size_t bytes = sizeof *summary + lk__provenance_memory(&summary->provenance);
    for (unsigned sign = 0; sign < SIGNS; sign++)
        for (unsigned i = 0; i < LK_PART_COUNT; i++)
            if (summary->states[sign][i]) bytes += lk__parts[i]->memory(summary->states[sign][i]);
    return bytes;
}

const lk_cms *lk_summary_cms(const lk_summary *summary) {
    return part_of(summary, LK_CMS);
}

const lk_hll *lk_summary_hll(const lk_summary *summary) {
    return part_of(summary, LK_HLL);
}

const lk_top *lk_summary_top_keys(const lk_summary *summary) {
    return part_of(summary, LK_TOP);
}

const lk_bloom *lk_summary_bloom(const lk_summary *summary) {
    return part_of(summary, LK_BLOOM);
}

const lk_cuckoo *lk_summary_cuckoo(const lk_summary *summary) {
    return part_of(summary, LK_CUCKOO);
}

const lk_exact *lk_summary_exact(const lk_summary *summary) {
    return part_of(summary, LK_EXACT);
}

const lk_provenance *lk_summary_provenance(const lk_summary *summary) {
    return &summary->provenance;
}

lk_provenance *lk_summary_edit_provenance(lk_summary *summary) {
    return &summary->provenance;
}
