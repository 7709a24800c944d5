/* The table of structures, and what follows from it alone: names, traits and sizes. */
#include "sketch/structure.h"

#include "core/status.h"

#include <lakar/bloom.h>
#include <lakar/hll.h>

#include <stdio.h>
#include <string.h>

const part_ops *const lk__parts[LK_PART_COUNT] = {&lk__cms_ops,   &lk__hll_ops,    &lk__top_ops,
                                                  &lk__bloom_ops, &lk__cuckoo_ops, &lk__exact_ops};

const char *lk_part_name(lk_part part) {
    for (unsigned i = 0; i < LK_PART_COUNT; i++)
        if (lk__parts[i]->part == part) return lk__parts[i]->name;
    return "";
}

lk_part lk_part_named(const char *name, size_t size) {
    for (unsigned i = 0; i < LK_PART_COUNT; i++)
        if (strlen(lk__parts[i]->name) == size && memcmp(lk__parts[i]->name, name, size) == 0)
            return lk__parts[i]->part;
    return 0;
}

lk_part_names lk_name_parts(unsigned parts, const char *separator) {
    lk_part_names names = {{0}};
    for (unsigned left = parts & LK_ALL_PARTS; left;) {
        size_t used = strlen(names.text);
        snprintf(names.text + used, sizeof names.text - used, "%s%s", used ? separator : "",
                 lk__parts[next_part(&left)]->name);
    }
    return names;
}

unsigned lk_parts_with(unsigned traits) {
    unsigned parts = 0;
    for (unsigned i = 0; i < LK_PART_COUNT; i++)
        if (lk__parts[i]->traits & traits) parts |= 1U << i;
    return parts;
}

lk_config lk_default_config(void) {
    lk_config config = {.parts = LK_DEFAULT_PARTS,
                        .precision = LK_HLL_DEFAULT_PRECISION,
                        .top = {.keep = LK_DEFAULT_KEEP},
                        .fp_rate = LK_DEFAULT_FP_RATE};
    lk_cms_shape_for(&config.cms, LK_DEFAULT_EPSILON, LK_DEFAULT_DELTA);
    return config;
}

/* The bits of a size, whatever its type: 0 if it was not chosen. */
static uint64_t bits_of(const lk_config *config, const parameter *size) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)config + size->offset, size->width);
    return bits;
}

static lk_fact fact_of(const lk_config *config, const parameter *size) {
    return (lk_fact){size->name, size->type, {bits_of(config, size)}, size->role == FOLLOWS};
}

static double value_of(lk_fact fact) {
    return fact.type == LK_FACT_SHARE ? fact.value.share : (double)fact.value.count;
}

unsigned lk_parts_sized(const lk_config *chosen) {
    unsigned parts = 0;
    for (unsigned i = 0; i < LK_PART_COUNT; i++)
        for (const parameter *size = lk__parts[i]->parameters; size->name; size++)
            if (bits_of(chosen, size)) parts |= 1U << i;
    return parts;
}

lk_config lk_config_overlay(lk_config config, const lk_config *chosen) {
    if (chosen->parts) config.parts = chosen->parts;
    for (unsigned left = lk_parts_sized(chosen); left;)
        for (const parameter *size = lk__parts[next_part(&left)]->parameters; size->name; size++)
            if (bits_of(chosen, size) || size->role == FOLLOWS)
                memcpy((char *)&config + size->offset, (const char *)chosen + size->offset,
                       size->width);
    return config;
}

lk_status lk_config_agrees(const lk_config *config, const lk_config *chosen, lk_error *why) {
    for (unsigned left = config->parts & LK_ALL_PARTS; left;)
        for (const parameter *size = lk__parts[next_part(&left)]->parameters; size->name; size++) {
            uint64_t wanted = bits_of(chosen, size);
            if (size->role != FIXED || !wanted || wanted == bits_of(config, size)) continue;
            lk__explain(why, "its %s is %.15g, not %.15g", size->name,
                        value_of(fact_of(config, size)), value_of(fact_of(chosen, size)));
            return about_field(why, LK_ERANGE, size->name);
        }
    return LK_OK;
}

bool lk__same_config(const lk_config *a, const lk_config *b) {
    for (unsigned left = a->parts; left;)
        for (const parameter *size = lk__parts[next_part(&left)]->parameters; size->name; size++)
            if (bits_of(a, size) != bits_of(b, size)) return false;
    return a->parts == b->parts;
}

lk_description lk_config_describe(const lk_config *config, lk_part part) {
    if (!is_one_part(part)) return (lk_description){.title = "", .size = ""};
    const part_ops *ops = lk__parts[__builtin_ctz(part)];
    lk_description out = {.part = part, .title = ops->title, .size = ops->size};
    for (const parameter *size = ops->parameters; size->name; size++)
        add_fact(&out, fact_of(config, size));
    return out;
}
