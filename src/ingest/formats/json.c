/* JSON Lines: an object a line, perhaps behind what docker compose, a container runtime or syslog
 * put in front of it. A string's key is its decoded text; any other value's is its JSON text. */
#include "ingest/formats/json.h"

#include "ingest/formats/escapes.h"
#include "ingest/formats/json_parser.h"

#define TEXT_OF_(number) #number
#define TEXT_OF(number) TEXT_OF_(number)

enum { NAMED_LINES = 20 };

static const flaw flaws[] = {
    [JSON_INVALID] = {FLAW_MALFORMED, "not one JSON object"},
    [JSON_NOT_UTF8] = {FLAW_MALFORMED, "not UTF-8, as JSON must be"},
    [JSON_TOO_DEEP] = {FLAW_FATAL, "JSON is nested deeper than the limit of " TEXT_OF(
                                       JSON_DEPTH_LIMIT) " levels"},
    [JSON_NO_MEMORY] = {FLAW_FATAL, "out of memory"},
};

/* A prefix with a quote in it is the rest of a record that was cut. */
static lk_key object_in(lk_key line) {
    const char *begin = begin_of(line), *end = end_of(line);
    if (*begin == '{') return line;
    const char *brace = find_either(begin, end, '{', '"');
    return brace < end && *brace == '{' ? span(brace, end) : ABSENT;
}

static bool recognises(lk_key line) {
    lk_key object = object_in(line);
    if (!object.data || end_of(trimmed(object))[-1] != '}') return false;
    const char *first = skip_blanks(begin_of(object) + 1, end_of(object));
    return (*first == '"' || *first == '}') &&
           (object.data == line.data || is_blank(begin_of(object)[-1]));
}

bool check_json_shape(const sample *start, failure *why) {
    if (start->count == 0) return true;
    lk_key first = trimmed(start->lines[0]),
           second = start->count > 1 ? start->lines[1] : span_of("");
    if (starts_with(first, "[")) {
        lk_key rest = trimmed(first.size > 1 ? span(begin_of(first) + 1, end_of(first)) : second);
        if (starts_with(rest, "{"))
            return failed(why, "it is one JSON array, and lakar reads one object a line; convert "
                               "it with `jq -c '.[]'`");
    }
    if (starts_with(first, "{") && end_of(first)[-1] != '}' && starts_with(trimmed(second), "\""))
        return failed(why, "it is pretty-printed JSON, and lakar reads one object a line; convert "
                           "it with `jq -c .`");
    return true;
}

static void note_name(void *names, lk_key path) {
    names_note(names, path);
}

static bool open(layout *plan, const sample *start, name_list *names, failure *why) {
    (void)plan;
    if (!check_json_shape(start, why)) return false;
    json_parser *parser = json_parser_new();
    if (!parser) return failed(why, "out of memory");
    for (size_t i = 0, listed = 0; i < start->count && listed < NAMED_LINES; i++) {
        lk_key object = object_in(start->lines[i]);
        if (object.data) listed += json_list(parser, object, note_name, names) == JSON_OK;
    }
    json_parser_free(parser);
    return true;
}

/* simdjson delimits a bare value without checking it. Python also writes NaN and Infinity. */
static bool is_bare_value(lk_key text) {
    const char *at = begin_of(text) + (*begin_of(text) == '-'), *end = end_of(text);
    lk_key word = span(at, end);
    if (at == end || !is_digit(*at))
        return same_text(text, span_of("true")) || same_text(text, span_of("false")) ||
               same_text(word, span_of("NaN")) || same_text(word, span_of("Infinity"));
    while (at < end && (is_digit(*at) || strchr(".eE+-", *at))) at++;
    return at == end;
}

static bool text_to_key(lk_key *value, arena *memory) {
    if (!value->data) return true;
    const char *begin = begin_of(*value), *end = end_of(*value);
    if (value->size >= 2 && *begin == '"')
        *value = decoded_if(find_byte(begin, end, '\\') < end, span(begin + 1, end - 1), memory);
    else if (same_text(*value, span_of("null")))
        *value = ABSENT;
    else
        return value->size > 0 && (*begin == '{' || *begin == '[' || is_bare_value(*value));
    return true;
}

static const flaw *extract_row(const layout *plan, rows *batch, size_t row, const lk_key *paths) {
    lk_key object = object_in(batch->records[row]), values[FIELD_LIMIT];
    if (!batch->json) return &flaws[JSON_NO_MEMORY];
    if (!object.data) return &flaws[JSON_INVALID];
    json_status status = json_find(batch->json, object, paths, plan->own.count, values);
    if (status != JSON_OK) return &flaws[status];
    for (unsigned i = 0; i < plan->own.count; i++) {
        if (!text_to_key(&values[i], &batch->memory)) return &flaws[JSON_INVALID];
        batch->values[plan->own.items[i]][row] = values[i];
    }
    return NULL;
}

static void extract(layout *plan, rows *batch) {
    lk_key paths[FIELD_LIMIT];
    for (unsigned i = 0; i < plan->own.count; i++)
        paths[i] = plan->fields.items[plan->own.items[i]].name;
    if (!batch->json) batch->json = json_parser_new();
    for (size_t row = 0; row < batch->count; row++)
        set_flaw(plan, batch, row, extract_row(plan, batch, row, paths));
}

const format json_format = {.name = "json",
                            .title = "JSON Lines",
                            .names_vary = true,
                            .recognises = recognises,
                            .open = open,
                            .extract = extract};
