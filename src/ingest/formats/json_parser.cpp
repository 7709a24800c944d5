// One walk over an object serves all paths. It descends only where a path leads, and passes over
// the rest by its brackets. Numbers are never converted, so they keep every digit.
#include "ingest/formats/json_parser.h"

#include <simdjson.h>

#include <charconv>
#include <cstring>
#include <new>
#include <string>
#include <strings.h>

namespace ondemand = simdjson::ondemand;
using simdjson::error_code;
using std::string_view;

struct json_parser {
    ondemand::parser parser;
    // simdjson reads its input twice and trusts it not to change, as a mapped file may.
    std::string copy;
};

namespace {

constexpr unsigned path_limit = 32;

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
    uint32_t settled;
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
    return memchr(begin, '\\', name.size()) ? field.unescaped_key().get(name) : simdjson::SUCCESS;
}

error_code walk(ondemand::value &value, lead *leads, unsigned count, search &state, unsigned depth);

error_code walk_object(ondemand::object &object, const lead *leads, unsigned count, search &state,
                       unsigned depth) {
    for (auto result : object) {
        RETURN_IF_ERROR(result.error());
        ondemand::field field = std::move(result).value_unsafe();
        // Most names are ruled out by their first letter, before their end is looked for.
        const char first = *field.key().raw();
        bool possible = false;
        for (unsigned i = 0; i < count; i++) possible |= (first | 0x20) == (*leads[i].rest | 0x20);
        if (!possible && first != '\\') continue;
        string_view name;
        RETURN_IF_ERROR(name_of(field, name));
        lead next[path_limit];
        unsigned found = 0;
        for (unsigned i = 0; i < count; i++) found += step_by_name(leads[i], name, next[found]);
        if (found) RETURN_IF_ERROR(walk(field.value(), next, found, state, depth + 1));
    }
    return simdjson::SUCCESS;
}

error_code walk_array(ondemand::array &array, const lead *leads, unsigned count, search &state,
                      unsigned depth) {
    size_t index = 0;
    for (auto result : array) {
        ondemand::value item;
        RETURN_IF_ERROR(std::move(result).get(item));
        lead next[path_limit];
        unsigned found = 0;
        for (unsigned i = 0; i < count; i++) found += step_by_index(leads[i], index, next[found]);
        if (found) RETURN_IF_ERROR(walk(item, next, found, state, depth + 1));
        index++;
    }
    return simdjson::SUCCESS;
}

// Walks an object or array to its end and widens `text` to all of it.
error_code walk_inside(ondemand::value &value, const lead *leads, unsigned count, search &state,
                       unsigned depth, string_view &text) {
    if (text[0] == '{') {
        ondemand::object object;
        RETURN_IF_ERROR(value.get_object().get(object));
        if (count == 0) return object.raw_json().get(text);
        RETURN_IF_ERROR(walk_object(object, leads, count, state, depth));
    } else {
        ondemand::array array;
        RETURN_IF_ERROR(value.get_array().get(array));
        if (count == 0) return array.raw_json().get(text);
        RETURN_IF_ERROR(walk_array(array, leads, count, state, depth));
    }
    const char *end = nullptr;
    RETURN_IF_ERROR(value.current_location().get(end));
    text = string_view(text.data(), size_t(end - text.data()));
    return simdjson::SUCCESS;
}

error_code walk(ondemand::value &value, lead *leads, unsigned count, search &state,
                unsigned depth) {
    if (depth > JSON_DEPTH_LIMIT) return simdjson::DEPTH_ERROR;
    unsigned going_on = 0;
    for (unsigned i = 0; i < count; i++)
        if (leads[i].size > 0) std::swap(leads[i], leads[going_on++]);
    string_view text = value.raw_json_token();
    if (text.empty()) return simdjson::TAPE_ERROR;
    if (text[0] == '{' || text[0] == '[') {
        const char closer = text[0] == '{' ? '}' : ']';
        RETURN_IF_ERROR(walk_inside(value, leads, going_on, state, depth, text));
        text = text.substr(0, text.rfind(closer) + 1);
    }
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    for (unsigned i = going_on; i < count; i++) {
        const lead &path = leads[i];
        if (path.exact ? !(state.settled >> path.slot & 1) : !state.values[path.slot].data)
            state.values[path.slot] = {text.data(), text.size()};
        state.settled |= uint32_t(path.exact) << path.slot;
    }
    return simdjson::SUCCESS;
}

struct listing {
    std::string path;
    void (*found)(void *, lk_key);
    void *context;
};

error_code list(ondemand::value &value, listing &state, unsigned depth);

error_code list_object(ondemand::object &object, listing &state, unsigned depth) {
    const size_t size = state.path.size();
    for (auto result : object) {
        ondemand::field field;
        string_view name;
        RETURN_IF_ERROR(std::move(result).get(field));
        RETURN_IF_ERROR(name_of(field, name));
        state.path.append(depth ? "." : "").append(name);
        RETURN_IF_ERROR(list(field.value(), state, depth + 1));
        state.path.resize(size);
    }
    return simdjson::SUCCESS;
}

error_code list(ondemand::value &value, listing &state, unsigned depth) {
    constexpr size_t longest_path = 1024;
    if (depth > JSON_DEPTH_LIMIT) return simdjson::DEPTH_ERROR;
    if (state.path.size() > longest_path) return simdjson::SUCCESS;
    ondemand::object object;
    ondemand::array array;
    if (!value.get_object().get(object)) return list_object(object, state, depth);
    if (value.get_array().get(array)) {
        state.found(state.context, {state.path.data(), state.path.size()});
        return simdjson::SUCCESS;
    }
    bool first = true;
    for (auto result : array) {
        ondemand::value item;
        RETURN_IF_ERROR(std::move(result).get(item));
        if (!std::exchange(first, false)) continue;
        state.path += "[0]";
        RETURN_IF_ERROR(list(item, state, depth + 1));
    }
    return simdjson::SUCCESS;
}

json_status status_of(error_code error) {
    switch (error) {
    case simdjson::SUCCESS: return JSON_OK;
    case simdjson::UTF8_ERROR: return JSON_NOT_UTF8;
    case simdjson::DEPTH_ERROR: return JSON_TOO_DEEP;
    case simdjson::MEMALLOC: return JSON_NO_MEMORY;
    default: return JSON_INVALID;
    }
}

template <typename Visit> error_code visit_object(json_parser &self, lk_key text, Visit visit) {
    const size_t room = text.size + simdjson::SIMDJSON_PADDING;
    if (self.copy.size() < room) self.copy.resize(room);
    memcpy(self.copy.data(), text.data, text.size);
    ondemand::document document;
    ondemand::object object;
    RETURN_IF_ERROR(self.parser.iterate(self.copy.data(), text.size, room).get(document));
    RETURN_IF_ERROR(document.get_object().get(object));
    RETURN_IF_ERROR(visit(object));
    // Anything left is a second record on the same line.
    return document.current_location().error() ? simdjson::SUCCESS : simdjson::TAPE_ERROR;
}

template <typename Visit> json_status guarded(json_parser &self, lk_key text, Visit visit) {
    try {
        return status_of(visit_object(self, text, visit));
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

json_status json_find(json_parser *parser, lk_key object, const lk_key *paths, unsigned count,
                      lk_key *values) {
    lead leads[path_limit];
    for (unsigned i = 0; i < count; i++) {
        leads[i] = {static_cast<const char *>(paths[i].data), paths[i].size, i, true};
        values[i] = {nullptr, 0};
    }
    search state = {values, 0};
    json_status status = guarded(*parser, object, [&](ondemand::object &root) {
        return walk_object(root, leads, count, state, 0);
    });
    for (unsigned i = 0; i < count; i++)
        if (values[i].data)
            values[i].data = static_cast<const char *>(object.data) +
                             (static_cast<const char *>(values[i].data) - parser->copy.data());
    return status;
}

json_status json_list(json_parser *parser, lk_key object, void (*found)(void *context, lk_key path),
                      void *context) {
    listing state = {{}, found, context};
    return guarded(*parser, object,
                   [&](ondemand::object &root) { return list_object(root, state, 0); });
}
