#include "ingest/select/query.h"

#include "ingest/formats/format.h"

#include <stdio.h>
#include <stdlib.h>

static size_t number_in(lk_key name) {
    lk_amount number;
    for (const char *at = begin_of(name); at < end_of(name); at++)
        if (!is_digit(*at)) return 0;
    return read_number(name, MARK_UNSAID, &number) == NUMBER_EXACT ? (size_t)number.units : 0;
}

bool field_add(field_set *fields, field_list *list, lk_key name, failure *why) {
    unsigned place = 0;
    while (place < fields->count && !same_text(fields->items[place].name, name)) place++;
    if (place == FIELD_LIMIT || list->count == FIELD_LIMIT)
        return failed(why, "the options name more than %d fields", FIELD_LIMIT);
    if (place == fields->count) fields->items[fields->count++] = (field){name, number_in(name)};
    list->items[list->count++] = (uint8_t)place;
    return true;
}

bool fields_have_names(const field_set *fields) {
    for (unsigned i = 0; i < fields->count; i++)
        if (!fields->items[i].number) return true;
    return false;
}

static bool add_named(query *out, field_list *list, const char *option, lk_key name, failure *why) {
    name = trimmed(name);
    if (name.size == 0) return failed(why, "%s has an empty field name", option);
    if (same_text(name, span_of("0")) && !out->regex)
        return failed(why, "%s: fields count from 1; without -f the key is the whole line", option);
    return field_add(&out->fields, list, name, why);
}

static bool add_list(query *out, field_list *list, const char *option, const char *names,
                     failure *why) {
    for (const char *end; names; names = *end ? end + 1 : NULL) {
        end = strchrnul(names, ',');
        if (!add_named(out, list, option, span(names, end), why)) return false;
    }
    return true;
}

static bool add_filters(query *out, pick *own, const selection *options, failure *why) {
    if (options->where_count > FILTER_LIMIT)
        return failed(why, "--where is given more than %d times", FILTER_LIMIT);
    while (own->filter_count < options->where_count) {
        filter *test = &own->filters[own->filter_count];
        field_list place = {0};
        if (!filter_parse(test, options->where[own->filter_count++], why) ||
            !add_named(out, &place, "--where", test->name, why))
            return false;
        test->field = place.items[0];
        own->places |= places_in(&place);
        out->has_filters = true;
    }
    return true;
}

lk_key query_group_name(const query *wanted, size_t group) {
    const char *name = pattern_group_name(wanted->regex, group);
    return span_of(name ? name : wanted->group_numbers[group]);
}

static bool lists_group(const query *out, const field_list *list, size_t group) {
    for (unsigned i = 0; i < list->count; i++) {
        const field *listed = &out->fields.items[list->items[i]];
        if (listed->number == group || same_name(listed->name, query_group_name(out, group)))
            return true;
    }
    return false;
}

/* Without -f, the key is made of the groups that are not the weight or the time. */
static bool key_from_groups(query *out, pick *own, failure *why) {
    bool usual_time = own->needs_time && out->time.count == 0;
    for (size_t group = 1; group <= pattern_group_count(out->regex); group++) {
        lk_key name = query_group_name(out, group);
        bool taken = lists_group(out, &own->weight, group) || lists_group(out, &out->time, group) ||
                     (usual_time && is_usual_time_name(name));
        if (!taken && !field_add(&out->fields, &own->key, name, why)) return false;
    }
    return own->key.count > 0 || field_add(&out->fields, &own->key, span_of("0"), why);
}

static bool set_delimiter(query *out, const char *text, failure *why) {
    bool tab = strcmp(text, "\\t") == 0 || same_name(span_of(text), span_of("tab"));
    if (!tab && (strlen(text) != 1 || *text == '\n' || *text == '\r'))
        return failed(
            why, "-d takes one byte, such as ',' or '\\t', not '%s'; --regex can split on more",
            text);
    out->delimiter = *(tab ? "\t" : text);
    return true;
}

static bool set_mark(query *out, const char *text, failure *why) {
    if (!text) return true;
    out->mark = *text == ',' ? MARK_COMMA : MARK_POINT;
    return strcmp(text, ".") == 0 || strcmp(text, ",") == 0 ||
           failed(why, "--decimal takes '.' or ',', not '%s'", text);
}

static bool set_format(query *out, failure *why) {
    const selection *options = out->options;
    if (options->regex) {
        if (options->format || options->delimiter)
            return failed(why, "--regex finds the fields itself; leave out --format and -d");
        for (unsigned i = 0; i <= GROUP_LIMIT; i++)
            snprintf(out->group_numbers[i], sizeof out->group_numbers[i], "%u", i);
        out->format = &regex_format;
        out->regex = pattern_new("--regex", span_of(options->regex), why);
        return out->regex != NULL;
    }
    if (options->delimiter && !set_delimiter(out, options->delimiter, why)) return false;
    return !options->format || format_by_name(options->format, &out->format, why);
}

static bool compile_pick(query *out, pick *own, const selection *options, failure *why) {
    own->needs_time = options->needs_time;
    out->needs_time |= options->needs_time;
    return add_list(out, &own->key, "-f", options->fields, why) &&
           add_list(out, &own->weight, "--sum", options->sum, why) &&
           add_filters(out, own, options, why) &&
           (own->weight.count <= 1 || failed(why, "--sum takes one field, not '%s'", options->sum));
}

bool query_compile(query *out, const selection *selections, size_t count, failure *why) {
    const selection *options = selections;
    *out = (query){.options = options, .picks = calloc(count, sizeof(pick))};
    if (!out->picks) return failed(why, "out of memory");
    out->pick_count = count;
    bool ok = set_format(out, why) && set_mark(out, options->decimal, why);
    for (size_t i = 0; ok && i < count; i++)
        ok = compile_pick(out, &out->picks[i], &selections[i], why);
    if (ok && out->needs_time)
        ok = add_list(out, &out->time, "--time", options->time, why) &&
             time_parser_init(&out->clock, options->time_format, options->zone, options->now, why);
    for (size_t i = 0; ok && i < count; i++) {
        pick *own = &out->picks[i];
        ok = !out->regex || selections[i].fields || key_from_groups(out, own, why);
        own->places |= places_in(&own->key) | places_in(&own->weight);
    }
    return ok;
}

void query_free(query *wanted) {
    for (pick *own = wanted->picks; own && own < wanted->picks + wanted->pick_count; own++)
        for (size_t i = 0; i < own->filter_count; i++) filter_free(&own->filters[i]);
    free(wanted->picks);
    pattern_free(wanted->regex);
}
