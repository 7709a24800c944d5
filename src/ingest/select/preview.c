/* Sample values and keys come from the very code that counts, so a preview cannot disagree with a
 * count. */
#include "ingest/select/preview.h"

#include "ingest/formats/layout.h"
#include "ingest/select/planning.h"
#include "ingest/streams/source.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Fields shown for lines that have no names. */
enum { NUMBERED_FIELDS = 20 };

static lk_key records_in(const layout *plan, const sample *start, bool whole) {
    lk_key text = span(begin_of(start->text) + plan->preamble, end_of(start->text));
    if (!whole) text.size = PICK_KERNEL(split)->whole_records(text, plan->dialect);
    return text;
}

static void note_value(preview *out, preview_field *shown, lk_key value) {
    if (!value.data || shown->value_count == PREVIEW_VALUES) return;
    for (size_t i = 0; i < shown->value_count; i++)
        if (same_text(shown->values[i], value)) return;
    shown->values[shown->value_count] = arena_copy(&out->memory, value);
    shown->value_count += !out->memory.exhausted;
}

/* As many fields, from `first` on, as one layout takes. */
static bool sample_fields(preview *out, size_t first, layout plan, const name_list *names,
                          lk_key text, rows *batch, failure *why) {
    bool by_number =
        names->count == 0 || (plan.format->numbers_are_columns && !plan.format->names_vary);
    plan.fields.count = 0;
    for (size_t i = first; i < out->field_count && plan.fields.count < FIELD_LIMIT; i++)
        plan.fields.items[plan.fields.count++] =
            (field){out->fields[i].name, by_number ? i + 1 : 0};
    if (!layout_bind(&plan, names, why)) return false;
    extract_first(&plan, text, batch);
    for (size_t row = 0; row < batch->count; row++)
        for (unsigned i = 0; i < plan.fields.count; i++)
            note_value(out, &out->fields[first + i], batch->values[i][row]);
    return true;
}

static bool name_fields(preview *out, const layout *plan, const name_list *names) {
    size_t count = names->count > 0 ? names->count : NUMBERED_FIELDS;
    if (plan->query->regex) count = plan->column_count;
    out->fields = calloc(count + 1, sizeof *out->fields);
    for (; out->fields && out->field_count < count; out->field_count++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", out->field_count + 1);
        out->fields[out->field_count].name = arena_copy(
            &out->memory, names->count > 0 ? names->items[out->field_count] : span_of(number));
    }
    return out->fields && !out->memory.exhausted;
}

static bool list_fields(preview *out, const query *wanted, const sample *start, bool whole,
                        failure *why) {
    layout plan = {.query = wanted, .fields = wanted->fields};
    name_list names = {0};
    rows *batch = rows_new(wanted);
    bool ok = detect_format(&plan, start, true, &names, why) &&
              ((batch && name_fields(out, &plan, &names)) || failed(why, "out of memory"));
    for (size_t first = 0; ok && first < out->field_count; first += FIELD_LIMIT)
        ok = sample_fields(out, first, plan, &names, records_in(&plan, start, whole), batch, why);
    while (names.count == 0 && out->field_count > 0 &&
           out->fields[out->field_count - 1].value_count == 0)
        out->field_count--;
    if (ok) {
        out->format = plan.format;
        out->delimiter = *(plan.dialect.delimiter ? &plan.dialect.delimiter : &wanted->delimiter);
    }
    rows_free(batch);
    names_free(&names);
    return ok;
}

static bool keep_keys(void *context, const record_batch *batch, failure *why) {
    preview *out = context;
    for (size_t i = 0; i < batch->count && out->key_count < PREVIEW_KEYS; i++) {
        preview_key *kept = &out->keys[out->key_count];
        kept->key = arena_copy(&out->memory, batch->keys[i]);
        if (!kept->key.data) return failed(why, "out of memory");
        const lk_weights *weights = batch->weights;
        if (weights)
            kept->weight = (lk_amount){weights->units[i], (uint8_t)weights->scale,
                                       weights->negative && weights->negative[i]};
        if (batch->times) kept->time = batch->times[i];
        out->key_count++;
    }
    return true;
}

static bool list_keys(preview *out, const query *wanted, const sample *start, bool whole,
                      failure *why) {
    layout plan;
    name_list names = {0};
    reader *parser = reader_new(wanted);
    bool ok =
        (parser || failed(why, "out of memory")) && layout_plan(&plan, wanted, start, &names, why);
    if (ok) {
        ok = reader_read(parser, &plan, records_in(&plan, start, whole), keep_keys, out,
                         &out->tally, why);
        uint64_t above = count_lines((lk_key){start->text.data, plan.preamble}, start->newline);
        out->tally.picks->missing.line += above;
        out->tally.picks->malformed.line += above;
        if (out->tally.failed_line)
            failure_format(why, "line %" PRIu64 ": %s", above + out->tally.failed_line,
                           why->message);
    }
    reader_free(parser);
    names_free(&names);
    return ok;
}

static bool preview_source(preview *out, const query *wanted, source *in, failure *why) {
    lk_key text;
    flow state;
    /* A live pipe is shown as soon as it has given two lines and pauses. */
    do state = source_sample(in, &text, why);
    while (state == FLOW_IDLE && count_lines(text, '\n') < 2);
    if (state == FLOW_FAILED) return false;
    if (in->is_sketch) return failed(why, "it is a sketch file, which `lakar info` describes");
    sample start;
    sample_take(&start, text, state == FLOW_END);
    return list_fields(out, wanted, &start, state == FLOW_END, why) &&
           list_keys(out, wanted, &start, state == FLOW_END, why);
}

bool preview_input(preview *out, const selection *options, const char *path, failure *why) {
    *out = (preview){0};
    query wanted;
    source in = {0};
    bool ok = query_compile(&wanted, options, 1, why);
    if (ok && !(source_open(&in, path, why) && preview_source(out, &wanted, &in, why)))
        ok = failed(why, "%s: %s", source_name(path), why->message);
    source_close(&in);
    query_free(&wanted);
    return ok;
}

void preview_free(preview *seen) {
    free(seen->fields);
    arena_free(&seen->memory);
}
