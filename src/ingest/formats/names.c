#include "ingest/formats/names.h"

#include "base/spelling.h"

#include <stdio.h>
#include <stdlib.h>

enum { NOTED_LIMIT = 300, LISTED_LIMIT = 40 };

void names_append(name_list *names, lk_key name) {
    if (names->count == names->capacity) {
        size_t capacity = 2 * names->capacity + 32;
        lk_key *items = realloc(names->items, capacity * sizeof *items);
        names->memory.exhausted |= !items;
        if (!items) return;
        names->items = items;
        names->capacity = capacity;
    }
    names->items[names->count] = arena_copy(&names->memory, name);
    names->count += names->items[names->count].data != NULL;
}

void names_note(name_list *names, lk_key name) {
    if (names->count >= NOTED_LIMIT) return;
    for (size_t i = 0; i < names->count; i++)
        if (same_text(names->items[i], name)) return;
    names_append(names, name);
}

static size_t count_matches(const name_list *names, lk_key name, bool (*same)(lk_key, lk_key),
                            size_t *first) {
    size_t count = 0;
    for (size_t i = 0; i < names->count; i++)
        if (same(names->items[i], name) && count++ == 0) *first = i;
    return count;
}

size_t names_find(const name_list *names, lk_key name, size_t *first) {
    size_t count = count_matches(names, name, same_text, first);
    return count ? count : count_matches(names, name, same_name, first);
}

bool names_cover(const name_list *names, const field_set *fields) {
    size_t place;
    for (unsigned i = 0; i < fields->count; i++)
        if (!fields->items[i].number && !names_find(names, fields->items[i].name, &place))
            return false;
    return true;
}

bool names_suggest(const name_list *names, lk_key typed, failure *why) {
    char text[128];
    snprintf(text, sizeof text, "%.*s", EXCERPT(typed));
    suggestion nearest = {.typed = text};
    for (size_t i = 0; i < names->count; i++)
        if (!same_name(names->items[i], typed)) suggestion_offer(&nearest, names->items[i].data);
    if (nearest.best) failure_format(why, "%s (did you mean '%s'?)", why->message, nearest.best);
    for (size_t i = 0; i < names->count && i < LISTED_LIMIT; i++)
        failure_format(why, "%s%s%.*s", why->message, i ? ", " : "; the fields are ",
                       EXCERPT(names->items[i]));
    if (names->count > LISTED_LIMIT)
        failure_format(why, "%s and more, which `lakar peek` lists", why->message);
    return false;
}

void names_free(name_list *names) {
    free(names->items);
    arena_free(&names->memory);
    *names = (name_list){0};
}
