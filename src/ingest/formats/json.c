/* JSON Lines: an object a line, perhaps behind what docker compose, a container runtime or syslog
 * put in front of it. A string's key is its decoded text; any other value's is its JSON text. */
#include "ingest/formats/json.h"

#include "ingest/formats/escapes.h"
#include "ingest/formats/json_parser.h"

_Static_assert((int)FIELD_LIMIT <= (int)JSON_PATH_LIMIT, "each field may be a path");

enum { NAMED_LINES = 20, GROUP_BYTES = 12 << 10 /* with its index, it stays in the L1 cache */ };

static const flaw flaws[] = {
    [JSON_INVALID] = {FLAW_MALFORMED, "not one JSON object"},
    [JSON_NOT_UTF8] = {FLAW_MALFORMED, "not UTF-8, as JSON must be"},
    [JSON_NO_MEMORY] = {FLAW_FATAL, "out of memory"},
};

_Static_assert(JSON_DEPTH_LIMIT == 1024, "the message states the limit");
static const flaw too_deep = {FLAW_FATAL, "JSON is nested deeper than the limit of 1024 levels"};

static bool is_too_deep(lk_key object) {
    if (object.size <= JSON_DEPTH_LIMIT) return false;
    const char *end = end_of(object);
    int64_t depth = 0;
    for (const char *at = begin_of(object); at < end; at += STRIDE)
        for (uint64_t open = byte_mask(at, '{') | byte_mask(at, '['); open; open &= open - 1)
            depth++;
    if (depth <= JSON_DEPTH_LIMIT) return false;
    depth = 0;
    for (const char *at = begin_of(object); at < end && depth <= JSON_DEPTH_LIMIT; at++) {
        bool escaped;
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (*at == '"') at = find_closing_quote(at + 1, end, &escaped);
    }
    return depth > JSON_DEPTH_LIMIT;
}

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
        if (object.data && !is_too_deep(object))
            listed += json_list(parser, object, note_name, names) == JSON_OK;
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

typedef struct {
    lk_key paths[FIELD_LIMIT];
    lk_key objects[JSON_GROUP_LIMIT];
    size_t rows[JSON_GROUP_LIMIT];
    size_t count, bytes;
} object_group;

static const flaw *store_row(const layout *plan, rows *batch, size_t row, const lk_key *values) {
    for (unsigned i = 0; i < plan->own.count; i++) {
        lk_key *value = &batch->values[plan->own.items[i]][row];
        *value = values[i];
        if (!text_to_key(value, &batch->memory)) return &flaws[JSON_INVALID];
    }
    return NULL;
}

/* False, with nothing set, if one of several objects is bad. */
static bool extract_some(const layout *plan, rows *batch, const object_group *group, size_t first,
                         size_t count) {
    lk_key values[JSON_GROUP_LIMIT * FIELD_LIMIT];
    json_status status = batch->json ? json_find(batch->json, group->objects + first, count,
                                                 group->paths, plan->own.count, values)
                                     : JSON_NO_MEMORY;
    if (status != JSON_OK && count > 1) return false;
    for (size_t i = 0; i < count; i++) {
        size_t row = group->rows[first + i];
        set_flaw(plan, batch, row,
                 status == JSON_OK ? store_row(plan, batch, row, values + i * plan->own.count)
                                   : &flaws[status]);
    }
    return true;
}

static void extract_group(const layout *plan, rows *batch, object_group *group) {
    if (group->count > 0 && !extract_some(plan, batch, group, 0, group->count))
        for (size_t i = 0; i < group->count; i++) extract_some(plan, batch, group, i, 1);
    group->count = group->bytes = 0;
}

static void extract(layout *plan, rows *batch) {
    object_group group = {.count = 0};
    for (unsigned i = 0; i < plan->own.count; i++)
        group.paths[i] = plan->fields.items[plan->own.items[i]].name;
    if (!batch->json) batch->json = json_parser_new();
    for (size_t row = 0; row < batch->count; row++) {
        lk_key object = object_in(batch->records[row]);
        if (!object.data || is_too_deep(object)) {
            set_flaw(plan, batch, row, object.data ? &too_deep : &flaws[JSON_INVALID]);
            continue;
        }
        group.objects[group.count] = object;
        group.rows[group.count++] = row;
        group.bytes += object.size;
        if (group.count == JSON_GROUP_LIMIT || group.bytes >= GROUP_BYTES)
            extract_group(plan, batch, &group);
    }
    extract_group(plan, batch, &group);
}

const format json_format = {.name = "json",
                            .title = "JSON Lines",
                            .names_vary = true,
                            .recognises = recognises,
                            .open = open,
                            .extract = extract};
