#include "ingest/formats/format.h"

const flaw no_record = {FLAW_NO_RECORD, ""};

/* It has no names, and so never anything of its own to extract. */
const format fields_format = {.name = "fields", .title = "plain lines"};

const format *format_at(size_t index) {
    const format *const all[] = {&w3c_format,         &json_format,
                                 PICK_KERNEL(alb),    PICK_KERNEL(access),
                                 PICK_KERNEL(syslog), PICK_KERNEL(logfmt),
                                 &csv_format,         &tsv_format,
                                 &fields_format,      NULL};
    return all[index];
}

static const char *const other_spellings[][2] = {
    {"apache", "access"},  {"nginx", "access"}, {"common", "access"}, {"combined", "access"},
    {"clf", "access"},     {"jsonl", "json"},   {"ndjson", "json"},   {"iis", "w3c"},
    {"cloudfront", "w3c"}, {"lines", "fields"}, {"plain", "fields"},  {"text", "fields"},
};

bool format_by_name(const char *name, const format **out, failure *why) {
    *out = NULL;
    if (same_name(span_of(name), span_of("auto"))) return true;
    for (size_t i = 0; i < sizeof other_spellings / sizeof *other_spellings; i++)
        if (same_name(span_of(name), span_of(other_spellings[i][0]))) name = other_spellings[i][1];
    for (size_t i = 0; format_at(i); i++)
        if (same_name(span_of(name), span_of(format_at(i)->name))) *out = format_at(i);
    if (*out) return true;
    failure_format(why, "--format '%s' is unknown; choose from", name);
    for (size_t i = 0; format_at(i); i++)
        failure_format(why, "%s%s %s", why->message, i ? "," : "", format_at(i)->name);
    return false;
}

const char *const usual_time_names[] = {
    "time",      "timestamp",    "@timestamp", "ts",    "datetime",
    "date_time", "time_iso8601", "time_local", "_time", "@t",
    "eventTime", "event_time",   "created_at", "date",  "__REALTIME_TIMESTAMP",
    NULL};

bool is_usual_time_name(lk_key name) {
    for (size_t i = 0; usual_time_names[i]; i++)
        if (same_name(name, span_of(usual_time_names[i]))) return true;
    return false;
}
