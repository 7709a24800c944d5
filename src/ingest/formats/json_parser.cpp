// One walk over an object serves all paths. It descends only where a path leads, and passes over
// the rest by its brackets. Numbers are never converted, so they keep every digit.
//
// simdjson is slow to start on a short text, so a group of objects is parsed as one array. If each
// item starts where its object was put, each was whole by itself.
#include "ingest/formats/json_parser.h"

#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <new>
#include <string>
#include <strings.h>
#include <utility>

namespace ondemand = simdjson::ondemand;
using simdjson::error_code;
using std::string_view;

struct json_parser {
    ondemand::parser parser;
    std::string copy; // of a group's objects, as one array
    size_t starts[JSON_GROUP_LIMIT + 1];
};

namespace {

#define RETURN_IF_ERROR(call)                                                                      \
    if (error_code failure = (call)) return failure

// A path, less the steps taken so far.
struct lead {
    const char *rest;
    size_t size;
    unsigned slot;
    bool exact;
};

struct search {
    lk_key *values;
    uint64_t unsettled; // a bit for each path whose very spelling has not been met
};

bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

// Takes `size` bytes off a path if a step ends there.
bool step(const lead &from, size_t size, bool exact, lead &to) {
    if (size < from.size && from.rest[size] != '.' && from.rest[size] != '[') return false;
    size += size + 1 < from.size && from.rest[size] == '.';
    to = {from.rest + size, from.size - size, from.slot, from.exact && exact};
    return true;
}

bool step_by_name(const lead &from, string_view name, lead &to) {
    if (name.size() > from.size || (!name.empty() && (name[0] | 0x20) != (from.rest[0] | 0x20)))
        return false;
    bool exact = memcmp(name.data(), from.rest, name.size()) == 0;
    return (exact || strncasecmp(name.data(), from.rest, name.size()) == 0) &&
           step(from, name.size(), exact, to);
}

bool step_by_index(const lead &from, size_t index, lead &to) {
    const char *end = from.rest + from.size;
    bool bracket = *from.rest == '[';
    size_t wanted = 0;
    auto [stop, error] = std::from_chars(from.rest + bracket, end, wanted);
    if (error != std::errc() || wanted != index || (bracket && (stop == end || *stop != ']')))
        return false;
    return step(from, size_t(stop + bracket - from.rest), true, to);
}

// The name as written, unless it has escapes.
error_code name_of(ondemand::field &field, string_view &name) {
    const char *begin = field.key().raw(), *end = field.value().raw_json_token().data();
    while (*--end != '"') {
    }
    name = string_view(begin, size_t(end - begin));
    if (!memchr(begin, '\\', name.size())) return simdjson::SUCCESS;
    // Only the result's unescaped_key() can be called the same way in every simdjson.
    simdjson::simdjson_result<ondemand::field> copy{ondemand::field(field)};
    return copy.unescaped_key().get(name);
}

error_code walk(ondemand::value &value, lead *leads, unsigned count, search &state);

error_code walk_field(ondemand::field field, const lead *leads, unsigned count, search &state) {
    string_view name;
    RETURN_IF_ERROR(name_of(field, name));
    lead next[JSON_PATH_LIMIT];
    unsigned found = 0;
    for (unsigned i = 0; i < count; i++) found += step_by_name(leads[i], name, next[found]);
    return found ? walk(field.value(), next, found, state) : simdjson::SUCCESS;
}

// A bit for a first letter, whatever its case: most names are ruled out by that alone.
uint32_t initial(char c) {
    return uint32_t(1) << (c & 31);
}

error_code walk_object(ondemand::value &value, const lead *leads, unsigned count, search &state) {
    uint32_t initials = initial('\\');
    for (unsigned i = 0; i < count; i++) initials |= initial(*leads[i].rest);
    ondemand::object object;
    RETURN_IF_ERROR(value.get_object().get(object));
    for (auto result : object) {
        RETURN_IF_ERROR(result.error());
        if (!(initials & initial(*result.value_unsafe().key().raw()))) continue;
        RETURN_IF_ERROR(walk_field(result.value_unsafe(), leads, count, state));
        if (!state.unsettled) break;
    }
    return simdjson::SUCCESS;
}

error_code walk_array(ondemand::value &value, const lead *leads, unsigned count, search &state) {
    ondemand::array array;
    RETURN_IF_ERROR(value.get_array().get(array));
    size_t index = 0;
    for (auto result : array) {
        RETURN_IF_ERROR(result.error());
        lead next[JSON_PATH_LIMIT];
        unsigned found = 0;
        for (unsigned i = 0; i < count; i++) found += step_by_index(leads[i], index, next[found]);
        if (found) RETURN_IF_ERROR(walk(result.value_unsafe(), next, found, state));
        if (!state.unsettled) break;
        index++;
    }
    return simdjson::SUCCESS;
}

// Once every path is settled a walk stops short, and nobody needs `text` any more.
error_code walk_inside(ondemand::value &value, const lead *leads, unsigned count, search &state,
                       string_view &text) {
    const bool is_object = text[0] == '{';
    RETURN_IF_ERROR((is_object ? walk_object : walk_array)(value, leads, count, state));
    const char *end = nullptr;
    RETURN_IF_ERROR(value.current_location().get(end));
    text = string_view(text.data(), size_t(end - text.data()));
    return simdjson::SUCCESS;
}

error_code walk(ondemand::value &value, lead *leads, unsigned count, search &state) {
    unsigned going_on = 0;
    for (unsigned i = 0; i < count; i++) {
        if (leads[i].size == 0) continue;
        if (i != going_on) std::swap(leads[i], leads[going_on]);
        going_on++;
    }
    string_view text = value.raw_json_token();
    if (text[0] == '{' || text[0] == '[')
        RETURN_IF_ERROR(walk_inside(value, leads, going_on, state, text));
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    for (unsigned i = going_on; i < count; i++) {
        const lead &path = leads[i];
        if (path.exact ? state.unsettled >> path.slot & 1 : !state.values[path.slot].data)
            state.values[path.slot] = {text.data(), text.size()};
        state.unsettled &= ~(uint64_t(path.exact) << path.slot);
    }
    return simdjson::SUCCESS;
}

struct listing {
    std::string path;
    void (*found)(void *, lk_key);
    void *context;
};

error_code list(ondemand::value &value, listing &state);

error_code list_object(ondemand::object &object, listing &state) {
    const size_t size = state.path.size();
    for (auto result : object) {
        RETURN_IF_ERROR(result.error());
        string_view name;
        RETURN_IF_ERROR(name_of(result.value_unsafe(), name));
        state.path.append(size ? "." : "").append(name);
        RETURN_IF_ERROR(list(result.value_unsafe().value(), state));
        state.path.resize(size);
    }
    return simdjson::SUCCESS;
}

error_code list(ondemand::value &value, listing &state) {
    constexpr size_t longest_path = 1024;
    if (state.path.size() > longest_path) return simdjson::SUCCESS;
    ondemand::object object;
    ondemand::array array;
    if (!value.get_object().get(object)) return list_object(object, state);
    if (value.get_array().get(array)) {
        state.found(state.context, {state.path.data(), state.path.size()});
        return simdjson::SUCCESS;
    }
    bool first = true;
    for (auto result : array) {
        RETURN_IF_ERROR(result.error());
        if (!std::exchange(first, false)) continue;
        state.path += "[0]";
        RETURN_IF_ERROR(list(result.value_unsafe(), state));
    }
    return simdjson::SUCCESS;
}

json_status status_of(error_code error) {
    switch (error) {
    case simdjson::SUCCESS: return JSON_OK;
    case simdjson::UTF8_ERROR: return JSON_NOT_UTF8;

    case simdjson::MEMALLOC: return JSON_NO_MEMORY;
    default: return JSON_INVALID;
    }
}

// Returns the size of "[object,object,...,0]". The 0 shows where the last object ends.
size_t join(json_parser &self, const lk_key *objects, size_t count) {
    size_t size = 1;
    for (size_t i = 0; i < count; i++) {
        self.starts[i] = size;
        size += objects[i].size + 1;
    }
    self.starts[count] = size;
    const size_t room = size + 2 + simdjson::SIMDJSON_PADDING;
    if (self.copy.size() < room) self.copy.resize(room);
    char *text = self.copy.data();
    text[0] = '[';
    for (size_t i = 0; i < count; i++) {
        memcpy(text + self.starts[i], objects[i].data, objects[i].size);
        text[self.starts[i + 1] - 1] = ',';
    }
    text[size] = '0';
    text[size + 1] = ']';
    // simdjson judges an unbalanced text by the byte after it, which an earlier group left.
    text[size + 2] = ' ';
    return size + 2;
}

template <typename Visit>
error_code visit_each(json_parser &self, const lk_key *objects, size_t count, Visit visit) {
    const size_t size = join(self, objects, count);
    const char *text = self.copy.data();
    ondemand::document document;
    ondemand::array array;
    RETURN_IF_ERROR(self.parser.iterate(text, size, self.copy.size()).get(document));
    RETURN_IF_ERROR(document.get_array().get(array));
    size_t index = 0;
    for (auto result : array) {
        RETURN_IF_ERROR(result.error());
        if (result.value_unsafe().raw_json_token().data() != text + self.starts[index]) break;
        if (index == count) return simdjson::SUCCESS;
        RETURN_IF_ERROR(visit(result.value_unsafe(), index++));
    }
    return simdjson::TAPE_ERROR;
}

template <typename Visit>
json_status guarded(json_parser &self, const lk_key *objects, size_t count, Visit visit) {
    try {
        return status_of(visit_each(self, objects, count, visit));
    } catch (const std::bad_alloc &) {
        return JSON_NO_MEMORY;
    }
}

} // namespace

json_parser *json_parser_new(void) {
    return new (std::nothrow) json_parser;
}

void json_parser_free(json_parser *parser) {
    delete parser;
}

json_status json_find(json_parser *parser, const lk_key *objects, size_t count, const lk_key *paths,
                      unsigned path_count, lk_key *values) {
    lead leads[JSON_PATH_LIMIT];
    for (unsigned i = 0; i < path_count; i++)
        leads[i] = {static_cast<const char *>(paths[i].data), paths[i].size, i, true};
    std::fill_n(values, count * path_count, lk_key{nullptr, 0});
    return guarded(*parser, objects, count, [&](ondemand::value &object, size_t index) {
        search state = {values + index * path_count, (uint64_t(1) << path_count) - 1};
        RETURN_IF_ERROR(walk_object(object, leads, path_count, state));
        const char *original = static_cast<const char *>(objects[index].data);
        const char *copy = parser->copy.data() + parser->starts[index];
        for (lk_key *value = state.values; value < state.values + path_count; value++)
            if (value->data)
                value->data = original + (static_cast<const char *>(value->data) - copy);
        return simdjson::SUCCESS;
    });
}

json_status json_list(json_parser *parser, lk_key object, void (*found)(void *context, lk_key path),
                      void *context) {
    listing state = {{}, found, context};
    return guarded(*parser, &object, 1,
                   [&](ondemand::value &root, size_t) { return list(root, state); });
}
