#include "ingest/layout.h"

#include "ingest/formats/table.h"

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

size_t usual_time_fields(const layout *plan, const name_list *names, lk_key out[2]) {
    size_t date, time;
    if (plan->format->splits_time && names_find(names, span_of("date"), &date) &&
        names_find(names, span_of("time"), &time)) {
        out[0] = names->items[date];
        out[1] = names->items[time];
        return 2;
    }
    for (size_t i = 0; usual_time_names[i]; i++) {
        if (!names_find(names, span_of(usual_time_names[i]), &time)) continue;
        out[0] = names->items[time];
        return 1;
    }
    return 0;
}

/* Most plain logs start each line with the time, in up to three words. */
static size_t leading_time_fields(const layout *plan, const sample *start, lk_key out[3]) {
    static const char *const numbers[] = {"1", "2", "3"};
    time_parser clock = plan->query->clock;
    size_t count = 0;
    for (size_t line = 0; line < start->count && count == 0; line++) {
        const char *begin = begin_of(start->lines[line]), *end = end_of(start->lines[line]),
                   *at = begin;
        for (size_t words = 1; words <= 3 && at < end; words++) {
            at = find_either(skip_blanks(at, end), end, ' ', '\t');
            int64_t time;
            failure ignored;
            bool is_clock = memchr(begin, ':', (size_t)(at - begin)) != NULL;
            if (is_clock &&
                time_parse(&clock, begin, (size_t)(at - begin), &time, &ignored) != TIME_UNREADABLE)
                count = words;
        }
    }
    for (size_t i = 0; i < count; i++) out[i] = span_of(numbers[i]);
    return count;
}

static bool add_own_time(layout *plan, const sample *start, const name_list *names, failure *why) {
    lk_key found[3];
    size_t count = usual_time_fields(plan, names, found);
    if (count == 0 && !plan->format->numbers_are_columns && !plan->query->delimiter)
        count = leading_time_fields(plan, start, found);
    for (size_t i = 0; i < count; i++)
        if (!field_add(&plan->fields, &plan->time, found[i], why)) return false;
    if (count > 0) return true;
    failure_format(
        why,
        "read as %s, it has no field known to be the time; give its name or number with --time",
        plan->format->title);
    return names_suggest(names, span_of("time"), why);
}

bool layout_plan(layout *plan, const query *wanted, const sample *start, name_list *names,
                 failure *why) {
    *plan =
        (layout){.format = &fields_format, .query = wanted, .dialect = {.newline = start->newline}};
    if (start->count == 0 && (wanted->fields.count > 0 || wanted->options->needs_time)) {
        plan->preamble = start->text.size; /* nothing but blank lines */
        return true;
    }
    bool own_time = wanted->options->needs_time && wanted->time.count == 0;
    plan->fields = wanted->fields;
    if (plan->fields.count == 0 && !own_time) return true;
    if (!detect_format(plan, start, own_time, names, why)) return false;
    plan->time = wanted->time;
    if ((own_time && !add_own_time(plan, start, names, why)) || !layout_bind(plan, names, why))
        return false;
    plan->mark = wanted->mark == MARK_UNSAID && plan->header.data ? table_decimal_mark(plan, start)
                                                                  : wanted->mark;
    return true;
}
