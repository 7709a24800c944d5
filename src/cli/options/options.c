#include "cli/options/options.h"

#include "base/figure.h"
#include "base/spelling.h"
#include "cli/options/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 128 };

typedef struct {
    const char *verb_name;
    unsigned groups;
    char **next;
    options *out;
    bool is_within_ask;
    bool met[MOST_OPTIONS];
} parser;

static bool append(text_list *list, const char *item, failure *why) {
    bool is_full = (list->count & (list->count - 1)) == 0;
    if (is_full) {
        const char **grown =
            realloc(list->items, (list->count ? 2 * list->count : 1) * sizeof *grown);
        if (!grown) return failed(why, "out of memory");
        list->items = grown;
    }
    list->items[list->count++] = item;
    return true;
}

static figure spelt(const option_spec *spec) {
    return spec->letter ? figure_of("-%c", spec->letter) : figure_of("--%s", spec->name);
}

static bool store_count(const option_spec *spec, const char *value, uint64_t *field, failure *why) {
    if (spec->group == TAKES_ROWS && strcasecmp(value, "all") == 0) {
        *field = UINT64_MAX;
        return true;
    }
    if (parse_count(value, field) && *field >= spec->least && *field <= spec->most) return true;
    figure upper =
        spec->most == UINT64_MAX ? figure_of("up") : figure_of("to %s", grouped(spec->most).text);
    return failed(why, "%s needs a whole number from %s %s, not '%s'", spelt(spec).text,
                  grouped(spec->least).text, upper.text, value);
}

static bool store(const option_spec *spec, const char *value, options *out, failure *why) {
    void *field = (char *)out + spec->offset;
    switch (spec->type) {
    case VALUE_FLAG: *(bool *)field = true; return true;
    case VALUE_TEXT: *(const char **)field = value; return true;
    case VALUE_TEXTS: return append(field, value, why);
    case VALUE_COUNT: return store_count(spec, value, field, why);
    case VALUE_OPTIONAL_COUNT:
        ((optional_count *)field)->given = true;
        return store_count(spec, value, &((optional_count *)field)->value, why);
    case VALUE_BYTES:
        return parse_bytes(value, field) ||
               failed(why, "%s needs a size such as 64M or 2G, not '%s'", spelt(spec).text, value);
    case VALUE_FRACTION:
        return parse_fraction(value, field) ||
               failed(why, "%s needs a number between 0 and 1, such as 0.01 or 1%%, not '%s'",
                      spelt(spec).text, value);
    }
    return false;
}

/* `attached` is a value in the same argument, or NULL. */
static bool take(parser *state, const option_spec *spec, const char *attached, failure *why) {
    if (!(spec->group & state->groups) && state->is_within_ask)
        return failed(why, "%s cannot differ from one question to the next; give it outside --ask",
                      spelt(spec).text);
    if (!(spec->group & state->groups))
        return failed(why, "%s does not apply to %s; see 'lakar %s --help'", spelt(spec).text,
                      state->verb_name, state->verb_name);
    if (spec->type == VALUE_FLAG)
        return attached ? failed(why, "%s takes no value", spelt(spec).text)
                        : store(spec, NULL, state->out, why);
    if (!attached && !*state->next)
        return failed(why, "%s needs a value: %s", spelt(spec).text, spec->value_name);
    bool *met = &state->met[spec - OPTION_TABLE];
    if (*met && spec->type != VALUE_TEXTS)
        return failed(why, "%s is given twice; give it once, as %s %s", spelt(spec).text,
                      spelt(spec).text, spec->value_name);
    *met = true;
    return store(spec, attached ? attached : *state->next++, state->out, why);
}

static bool unknown_option(const parser *state, const char *typed, const char *name, failure *why) {
    suggestion search = {.typed = name};
    for (const option_spec *spec = OPTION_TABLE; spec->name && name[0] && name[1]; spec++)
        if (spec->group & state->groups) suggestion_offer(&search, spec->name);
    if (search.best)
        return failed(why, "unknown option %s; did you mean --%s?", typed, search.best);
    return failed(why, "unknown option %s; see 'lakar %s --help'", typed, state->verb_name);
}

static bool take_long(parser *state, const char *argument, failure *why) {
    const char *equals = strchr(argument, '=');
    figure name = figure_of("%.*s", (int)strcspn(argument + 2, "="), argument + 2);
    for (const option_spec *spec = OPTION_TABLE; spec->name; spec++)
        if (strcmp(spec->name, name.text) == 0)
            return take(state, spec, equals ? equals + 1 : NULL, why);
    return unknown_option(state, argument, name.text, why);
}

static bool take_letters(parser *state, const char *argument, failure *why) {
    /* "-json" is a misspelt --json, not -j with the value "son". */
    for (const option_spec *spec = OPTION_TABLE; spec->name; spec++)
        if (strcmp(spec->name, argument + 1) == 0)
            return unknown_option(state, argument, spec->name, why);
    for (const char *letter = argument + 1; *letter; letter++) {
        const option_spec *spec = OPTION_TABLE;
        while (spec->name && spec->letter != *letter) spec++;
        if (!spec->name) return unknown_option(state, argument, argument + 1, why);
        if (spec->type != VALUE_FLAG) return take(state, spec, letter[1] ? letter + 1 : NULL, why);
        if (!take(state, spec, NULL, why)) return false;
    }
    return true;
}

static bool parse(parser state, failure *why) {
    options *out = state.out;
    bool only_inputs = false, ok = true;
    while (ok && *state.next) {
        const char *argument = *state.next++;
        if (only_inputs || argument[0] != '-' || !argument[1])
            ok = append(&out->inputs, argument, why);
        else if (strcmp(argument, "--") == 0)
            only_inputs = true;
        else
            ok = argument[1] == '-' ? take_long(&state, argument, why)
                                    : take_letters(&state, argument, why);
    }
    return ok;
}

bool parse_options(const char *verb_name, unsigned groups, char **arguments, options *out,
                   failure *why) {
    *out = (options){0};
    return parse((parser){verb_name, groups, arguments, out, false, {0}}, why);
}

bool parse_options_within(const char *verb_name, unsigned groups, char **arguments,
                          const options *outside, options *out, failure *why) {
    *out = *outside;
    out->inputs = out->keys = out->fields = out->where = out->questions = (text_list){0};
    for (size_t i = 0; i < outside->where.count; i++)
        if (!append(&out->where, outside->where.items[i], why)) return false;
    return parse((parser){verb_name, groups, arguments, out, true, {0}}, why);
}

void options_free(options *given) {
    free(given->inputs.items);
    for (const option_spec *spec = OPTION_TABLE; spec->name; spec++)
        if (spec->type == VALUE_TEXTS) free(((text_list *)((char *)given + spec->offset))->items);
}
