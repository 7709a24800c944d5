#include "ingest/formats/layout.h"

static bool bind_number(layout *plan, const field *wanted, size_t *column, failure *why) {
    size_t count = plan->header.data || plan->query->regex ? plan->column_count : COLUMN_LIMIT;
    *column = wanted->number - 1;
    return wanted->number <= count || failed(why, "there is no field %zu; read as %s it has %zu",
                                             wanted->number, plan->format->title, count);
}

static bool bind_name(const layout *plan, const name_list *names, lk_key name, size_t *column,
                      failure *why) {
    size_t matches = names_find(names, name, column);
    if (matches == 1) return true;
    if (matches > 1)
        return failed(why,
                      "%zu fields are named '%.*s'; choose one by its number (the first is %zu)",
                      matches, EXCERPT(name), *column + 1);
    if (plan->format == &fields_format)
        return failed(why,
                      "there is no field '%.*s': its lines are in no format that names fields; "
                      "number them as awk does (-f 2, with -d for a delimiter), or use --format "
                      "or --regex",
                      EXCERPT(name));
    failure_format(why, "read as %s, it has no field '%.*s'", plan->format->title, EXCERPT(name));
    return names_suggest(names, name, why);
}

bool layout_bind(layout *plan, const name_list *names, failure *why) {
    plan->own.count = plan->words.count = 0;
    plan->needed = 0;
    for (unsigned place = 0; place < plan->fields.count; place++) {
        const field *wanted = &plan->fields.items[place];
        size_t column = 0;
        bool is_name = names_find(names, wanted->name, &column) > 0;
        bool is_word = wanted->number && !plan->format->numbers_are_columns && !is_name;
        field_list *list = is_word ? &plan->words : &plan->own;
        list->items[list->count++] = (uint8_t)place;
        if (is_word || plan->format->names_vary) continue;
        /* A number past the last column may be a name, such as a year. */
        bool by_name = !wanted->number || (is_name && wanted->number > plan->column_count);
        if (by_name ? !bind_name(plan, names, wanted->name, &column, why)
                    : !bind_number(plan, wanted, &column, why))
            return false;
        plan->columns[place] = (uint32_t)column;
        if (column < 64) plan->needed |= COLUMN(column);
    }
    return true;
}

layout layout_narrowed(const layout *plan, uint32_t places) {
    layout narrow = *plan;
    narrow.own.count = narrow.words.count = 0;
    narrow.needed = 0;
    for (unsigned i = 0; i < plan->own.count; i++) {
        unsigned place = plan->own.items[i];
        if (!(places >> place & 1)) continue;
        narrow.own.items[narrow.own.count++] = (uint8_t)place;
        if (plan->columns[place] < 64) narrow.needed |= plan->needed & COLUMN(plan->columns[place]);
    }
    return narrow;
}
