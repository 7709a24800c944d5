/* The size options, checked against each other. */
#include "cli/options/request.h"

#include "base/spelling.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool unknown_part(const char *name, failure *why) {
    suggestion search = {.typed = name};
    for (unsigned part = 1; part <= LK_ALL_PARTS; part <<= 1)
        suggestion_offer(&search, lk_part_name((lk_part)part));
    if (search.best)
        return failed(why, "--with: no structure is called '%s'; did you mean '%s'?", name,
                      search.best);
    return failed(why, "--with: no structure is called '%s'; choose from %s", name,
                  lk_name_parts(LK_ALL_PARTS, ", ").text);
}

static bool parse_parts(const char *list, unsigned *out, failure *why) {
    do {
        char name[32] = {0};
        list += strspn(list, " ");
        size_t size = strcspn(list, ", ");
        for (size_t i = 0; i < size && i + 1 < sizeof name; i++)
            name[i] = (char)tolower((unsigned char)list[i]);
        lk_part part = lk_part_named(name, strlen(name));
        if (!part) return unknown_part(name, why);
        *out |= part;
        list += size + strspn(list + size, ", ");
    } while (*list);
    return true;
}

static bool cms_shape_from(const options *given, lk_cms_shape *out, failure *why) {
    if (given->epsilon > 0 && given->width)
        return failed(why, "--epsilon and --width set the same size; give one");
    if (given->delta > 0 && given->depth)
        return failed(why, "--delta and --depth set the same size; give one");
    if (given->counter_bits && given->counter_bits != 32 && given->counter_bits != 64)
        return failed(why, "--counter-bits must be 32 or 64");
    *out = (lk_cms_shape){given->width, (unsigned)given->depth, (unsigned)given->counter_bits};
    lk_cms_shape derived;
    if (given->epsilon > 0) {
        if (lk_cms_shape_for(&derived, given->epsilon, LK_DEFAULT_DELTA))
            return failed(why, "--epsilon %g is too small: no memory could hold the sketch",
                          given->epsilon);
        out->width = derived.width;
    }
    if (given->delta > 0) {
        if (lk_cms_shape_for(&derived, LK_DEFAULT_EPSILON, given->delta))
            return failed(why, "--delta %g is too small: it needs more than %d rows", given->delta,
                          LK_CMS_MAX_DEPTH);
        out->depth = derived.depth;
    }
    return true;
}

bool sizes_from(const options *given, lk_config *out, failure *why) {
    *out = (lk_config){.parts = given->exact ? lk_parts_with(LK_GROWS) : 0,
                       .precision = (unsigned)given->precision,
                       .top = {.keep = given->keep},
                       .capacity = given->capacity,
                       .fp_rate = given->fp_rate};
    return (!given->with || parse_parts(given->with, &out->parts, why)) &&
           cms_shape_from(given, &out->cms, why);
}
