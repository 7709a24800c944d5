#include "base/escape.h"
#include "base/figure.h"
#include "base/json.h"
#include "cli/options/request.h"
#include "cli/output/grid.h"
#include "cli/verbs/verbs.h"
#include "ingest/select/preview.h"
#include "ingest/streams/source.h"

enum { SHOWN_VALUE_BYTES = 28, SHOWN_KEY_BYTES = 100 };

static const char cut_mark[] = "...", between_values[] = "  |  ";

/* Cuts between characters, and returns the end of the copy. */
static char *copy_shortened(char *out, lk_key text, size_t most) {
    if (text.size <= most) return mempcpy(out, text.data, text.size);
    most -= strlen(cut_mark);
    while (most > 0 && (begin_of(text)[most] & 0xc0) == 0x80) most--;
    return mempcpy(mempcpy(out, text.data, most), cut_mark, strlen(cut_mark));
}

static void print_fields(const preview *seen) {
    text_grid grid = {.columns = "ll"};
    grid_cell(&grid, "field");
    grid_cell(&grid, "values");
    for (const preview_field *shown = seen->fields; shown < seen->fields + seen->field_count;
         shown++) {
        char text[PREVIEW_VALUES * (SHOWN_VALUE_BYTES + sizeof between_values)], *end = text;
        size_t most = SHOWN_VALUE_BYTES * (shown->value_count == 1 ? PREVIEW_VALUES : 1);
        for (size_t i = 0; i < shown->value_count; i++) {
            if (i > 0) end = stpcpy(end, between_values);
            end = copy_shortened(end, shown->values[i].size ? shown->values[i] : span_of("\"\""),
                                 most);
        }
        grid_key(&grid, shown->name);
        grid_key(&grid, end > text ? span(text, end) : span_of("(none)"));
    }
    grid_print(&grid, true);
}

static void print_keys(const preview *seen, const selection *options) {
    bool timed = options->needs_time, weighed = options->sum != NULL;
    text_grid grid = {.columns = timed ? (weighed ? "lrl" : "ll") : (weighed ? "rl" : "l")};
    if (timed) grid_cell(&grid, "time");
    if (weighed) grid_cell(&grid, "weight");
    grid_cell(&grid, "key");
    for (const preview_key *shown = seen->keys; shown < seen->keys + seen->key_count; shown++) {
        char time[TIME_TEXT], key[SHOWN_KEY_BYTES];
        if (timed) grid_cell(&grid, "%s", time_format(shown->time, time));
        if (weighed) grid_cell(&grid, "%s", grouped_amount(shown->weight).text);
        grid_key(&grid, span(key, copy_shortened(key, shown->key, sizeof key)));
    }
    grid_print(&grid, true);
}

static void print_trouble(const trouble *found, const char *what) {
    if (found->count == 0) return;
    printf("%s %s; line %s: ", grouped(found->count).text, what, grouped(found->line).text);
    write_escaped(stdout, span_of(found->text), ESCAPE_FOR_MESSAGE);
    putchar('\n');
}

static void print_preview(const char *name, const preview *seen, const selection *options,
                          bool has_keys) {
    write_escaped(stdout, span_of(name), ESCAPE_FOR_MESSAGE);
    printf(": %s", seen->format->title);
    if (!options->regex) printf(" (--format %s)", seen->format->name);
    if (seen->delimiter) {
        fputs(", split at '", stdout);
        write_escaped(stdout, (lk_key){&seen->delimiter, 1}, ESCAPE_FOR_DISPLAY);
        putchar('\'');
    }
    fputs("\n\n", stdout);
    print_fields(seen);
    if (!has_keys) return;
    putchar('\n');
    print_keys(seen, options);
    const pick_tally *tally = seen->tally.picks;
    printf("\n%s of the first %s would be counted\n", grouped(tally->records).text,
           counted(tally->records + tally->filtered + tally->missing.count + tally->malformed.count,
                   "record")
               .text);
    print_trouble(&tally->missing, "with a missing field");
    print_trouble(&tally->malformed, "malformed");
}

static void json_fields(json_writer *json, const preview *seen) {
    json_begin_array(json, "fields");
    for (const preview_field *shown = seen->fields; shown < seen->fields + seen->field_count;
         shown++) {
        json_begin_object(json, NULL);
        json_bytes(json, "name", shown->name);
        json_begin_array(json, "values");
        for (size_t i = 0; i < shown->value_count; i++) json_bytes(json, NULL, shown->values[i]);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void json_preview(const char *name, const preview *seen, const selection *options) {
    json_writer json = {.out = stdout};
    json_begin_object(&json, NULL);
    json_text(&json, "input", name);
    json_text(&json, "format", seen->format->name);
    if (seen->delimiter) json_bytes(&json, "delimiter", (lk_key){&seen->delimiter, 1});
    json_fields(&json, seen);
    json_begin_array(&json, "keys");
    for (const preview_key *shown = seen->keys; shown < seen->keys + seen->key_count; shown++) {
        char time[TIME_TEXT];
        json_begin_object(&json, NULL);
        json_key(&json, shown->key);
        if (options->sum) json_amount(&json, "weight", shown->weight);
        if (options->needs_time) json_text(&json, "time", time_format(shown->time, time));
        json_end_object(&json);
    }
    json_end_array(&json);
    json_uint(&json, "records", seen->tally.picks->records);
    json_uint(&json, "filtered", seen->tally.picks->filtered);
    json_uint(&json, "missing", seen->tally.picks->missing.count);
    json_uint(&json, "malformed", seen->tally.picks->malformed.count);
    json_end_object(&json);
}

exit_code run_peek(const options *given, failure *why) {
    const char *fields;
    bool ok = only_fields(given, &fields, why);
    selection chosen = selection_from(given, fields);
    for (size_t i = 0; ok && (i == 0 || i < given->inputs.count); i++) {
        const char *path = given->inputs.count > 0 ? given->inputs.items[i] : "-";
        preview seen;
        ok = preview_input(&seen, &chosen, path, why);
        if (given->json) {
            if (ok) json_preview(source_name(path), &seen, &chosen);
        } else if (seen.format) {
            if (i > 0) putchar('\n');
            print_preview(source_name(path), &seen, &chosen, ok);
        }
        preview_free(&seen);
    }
    return exit_for(ok);
}
