/* A batch goes through three loops: the kernel finds its records, the format their fields, and
 * this file judges each record and gathers those that count. When a key is one field and every
 * record has it, the format's column of values is the batch. */
#include "ingest/select/reader.h"

#include "ingest/formats/json_parser.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct reader {
    const query *query;
    rows *rows;
    time_parser clock;

    /* The block in hand. */
    const layout *plan;
    lk_key block;
    block_tally *tally;
    batch_sink *sink;
    void *context;
    failure *why;

    /* The batch being gathered. */
    size_t count;
    lk_key keys[RECORD_BATCH_MAX];
    int64_t times[RECORD_BATCH_MAX];
    uint64_t units[RECORD_BATCH_MAX];
    bool negative[RECORD_BATCH_MAX];
    bool any_negative;
    unsigned scale;
};

typedef enum { KEEP, DROP, FAIL } verdict;

rows *rows_new(const query *wanted) {
    rows *batch = calloc(1, sizeof *batch);
    if (!batch) return NULL;
    batch->kernel = PICK_KERNEL(split);
    if (!wanted->regex && wanted->filter_count == 0) return batch;
    batch->matcher = matcher_new();
    if (batch->matcher) return batch;
    free(batch);
    return NULL;
}

void rows_free(rows *batch) {
    if (!batch) return;
    arena_free(&batch->memory);
    matcher_free(batch->matcher);
    json_parser_free(batch->json);
    free(batch);
}

static void extract_fields(layout *plan, rows *batch) {
    arena_reset(&batch->memory);
    if (plan->own.count > 0) plan->format->extract(plan, batch);
    for (unsigned i = 0; i < plan->words.count; i++) {
        unsigned place = plan->words.items[i];
        batch->kernel->words(batch->records, batch->count, plan->fields.items[place].number,
                             plan->query->delimiter, batch->values[place]);
    }
}

void extract_first(layout *plan, lk_key text, rows *batch) {
    splitter split = splitter_for(text, plan->dialect);
    batch->count = batch->kernel->records(&split, batch->records);
    extract_fields(plan, batch);
}

reader *reader_new(const query *wanted) {
    reader *self = calloc(1, sizeof *self);
    if (self) self->rows = rows_new(wanted);
    if (!self || !self->rows) {
        free(self);
        return NULL;
    }
    self->query = wanted;
    self->clock = wanted->clock;
    return self;
}

void reader_free(reader *self) {
    if (self) rows_free(self->rows);
    free(self);
}

uint64_t count_lines(lk_key text, char newline) {
    uint64_t count = 0;
    for (size_t i = 0; i < text.size; i += STRIDE)
        count += (uint64_t)__builtin_popcountll(byte_mask(begin_of(text) + i, newline) &
                                                within(text.size - i));
    return count;
}

static uint64_t line_of(const reader *self, size_t row) {
    return 1 + count_lines(span(begin_of(self->block), begin_of(self->rows->records[row])),
                           self->plan->dialect.newline);
}

__attribute__((format(printf, 4, 5), cold)) static verdict
drop(reader *self, size_t row, trouble *kind, const char *message, ...) {
    if (trimmed(self->rows->records[row]).size == 0 || kind->count++ > 0) return DROP;
    kind->line = line_of(self, row);
    va_list arguments;
    va_start(arguments, message);
    vsnprintf(kind->text, sizeof kind->text, message, arguments);
    va_end(arguments);
    return DROP;
}

/* The message is already in `why`. */
static verdict fail_at(reader *self, size_t row) {
    self->tally->failed_line = line_of(self, row);
    return FAIL;
}

static verdict refuse(reader *self, size_t row, const char *message) {
    failure_format(self->why, "%s", message);
    return fail_at(self, row);
}

static lk_key name_of(const reader *self, unsigned place) {
    return self->plan->fields.items[place].name;
}

static verdict judge_number(reader *self, size_t row, unsigned place) {
    lk_key value = self->rows->values[place][row];
    lk_amount ignored;
    number_result result = read_number(value, self->plan->mark, &ignored);
    if (result != NUMBER_TOO_LARGE && result != NUMBER_AMBIGUOUS)
        return drop(self, row, &self->tally->malformed, "field '%.*s' is '%.*s', not a number",
                    EXCERPT(name_of(self, place)), EXCERPT(value));
    failure_format(self->why, "'%.*s' in field '%.*s' %s", EXCERPT(value),
                   EXCERPT(name_of(self, place)),
                   result == NUMBER_TOO_LARGE ? "does not fit 64 bits"
                                              : "could have decimals or grouped thousands; say "
                                                "which with --decimal . or --decimal ,");
    return fail_at(self, row);
}

/* A record that any filter rejects is not wanted, whatever else is wrong with it. */
static verdict judge_filters(reader *self, size_t row) {
    const filter *unreadable = NULL, *end = self->query->filters + self->query->filter_count;
    for (const filter *test = self->query->filters; test < end; test++) {
        lk_key value = self->rows->values[test->field][row];
        filter_result result =
            value.data ? filter_apply(test, value, self->plan->mark, self->rows->matcher)
                       : FILTER_PASSES;
        if (result == FILTER_REJECTS) {
            self->tally->filtered++;
            return DROP;
        }
        if (result == FILTER_GAVE_UP) return refuse(self, row, GAVE_UP_MESSAGE);
        if (result == FILTER_NO_NUMBER) unreadable = test;
    }
    return unreadable ? judge_number(self, row, unreadable->field) : KEEP;
}

static verdict judge(reader *self, size_t row) {
    const flaw *found = self->plan->own.count > 0 ? self->rows->flaws[row] : NULL;
    if (found) {
        if (found->kind == FLAW_FATAL) return refuse(self, row, found->text);
        return found->kind == FLAW_NO_RECORD
                   ? DROP
                   : drop(self, row, &self->tally->malformed, "%s", found->text);
    }
    uint32_t present = 0;
    unsigned count = self->plan->fields.count;
    for (unsigned place = 0; place < count; place++)
        present |= (uint32_t)(self->rows->values[place][row].data != NULL) << place;
    self->tally->seen |= present;
    verdict result = judge_filters(self, row);
    unsigned lacking = (unsigned)__builtin_ctzll(~(uint64_t)present);
    if (result != KEEP || lacking == count) return result;
    return drop(self, row, &self->tally->missing, "no field '%.*s'",
                EXCERPT(name_of(self, lacking)));
}

/* May write as far as the arena's padding. */
static char *append_escaped(char *out, lk_key value) {
    if (value.size <= STRIDE &&
        !((byte_mask(value.data, '\t') | byte_mask(value.data, '\\')) & within(value.size))) {
        /* A decoded value may lie just before `out`. */
        char stride[STRIDE];
        memcpy(out, memcpy(stride, value.data, STRIDE), STRIDE);
        return out + value.size;
    }
    for (const char *at = begin_of(value), *end = end_of(value);; at++) {
        const char *stop = find_either(at, end, '\t', '\\');
        out = mempcpy(out, at, (size_t)(stop - at));
        if (stop == end) return out;
        *out++ = '\\';
        *out++ = *stop == '\t' ? 't' : '\\';
        at = stop;
    }
}

/* Several fields as one text: by TAB and escaped for a key, by a space for a time. */
static lk_key joined(rows *batch, size_t row, const field_list *list, char separator) {
    if (list->count == 1) return batch->values[list->items[0]][row];
    size_t room = 0;
    for (unsigned i = 0; i < list->count; i++)
        room += 2 * batch->values[list->items[i]][row].size + 1;
    char *text = arena_take(&batch->memory, room), *out = text;
    if (!text) return span_of("");
    for (unsigned i = 0; i < list->count; i++) {
        if (i > 0) *out++ = separator;
        out = append_escaped(out, batch->values[list->items[i]][row]);
    }
    return span(text, out);
}

static verdict take_time(reader *self, size_t row, int64_t *time) {
    const field_list *parts = &self->plan->time;
    /* A date whose clock is left empty would pass for midnight. */
    if (parts->count > 1 && self->rows->values[parts->items[1]][row].size == 0)
        return drop(self, row, &self->tally->malformed, "no time in field '%.*s'",
                    EXCERPT(name_of(self, parts->items[1])));
    lk_key text = joined(self->rows, row, parts, ' ');
    time_result result = time_parse(&self->clock, text.data, text.size, time, self->why);
    if (result == TIME_OK) return KEEP;
    if (result == TIME_FATAL) return fail_at(self, row);
    return drop(self, row, &self->tally->malformed,
                "'%.*s' is not a time; see --time and --time-format", EXCERPT(text));
}

static void start_batch(reader *self) {
    self->count = self->scale = 0;
    self->any_negative = false;
}

static bool deliver(reader *self, const lk_key *keys, size_t count) {
    if (self->rows->memory.exhausted) return failed(self->why, "out of memory");
    lk_weights weights = {self->units, self->any_negative ? self->negative : NULL, self->scale};
    record_batch batch = {count, keys, self->query->weight.count ? &weights : NULL,
                          self->query->options->needs_time ? self->times : NULL};
    self->tally->records += count;
    start_batch(self);
    return count == 0 || self->sink(self->context, &batch, self->why);
}

/* A batch has one scale: the finest among its weights. False if 64 bits do not allow that. */
static bool align_scales(reader *self, lk_amount *weight) {
    for (; self->scale < weight->scale; self->scale++) {
        for (size_t i = 0; i < self->count; i++)
            if (self->units[i] >= UINT64_MAX / 10) return false;
        for (size_t i = 0; i < self->count; i++) self->units[i] *= 10;
    }
    lk_amount scaled = *weight;
    for (; scaled.scale < self->scale; scaled.scale++, scaled.units *= 10)
        if (scaled.units >= UINT64_MAX / 10) return false;
    *weight = scaled;
    return true;
}

static verdict take_weight(reader *self, size_t row) {
    unsigned place = self->query->weight.items[0];
    lk_amount weight;
    number_result result = read_number(self->rows->values[place][row], self->plan->mark, &weight);
    if (result > NUMBER_BLANK) return judge_number(self, row, place);
    self->tally->rounded += result == NUMBER_ROUNDED;
    if (weight.scale != self->scale && !align_scales(self, &weight)) {
        if (!deliver(self, self->keys, self->count)) return FAIL;
        self->scale = weight.scale;
    }
    self->units[self->count] = weight.units;
    self->negative[self->count] = weight.negative;
    self->any_negative |= weight.negative;
    return KEEP;
}

static bool gather(reader *self) {
    const query *wanted = self->query;
    for (size_t row = 0; row < self->rows->count; row++) {
        int64_t time = 0;
        verdict result = judge(self, row);
        if (result == KEEP && wanted->options->needs_time) result = take_time(self, row, &time);
        if (result == KEEP && wanted->weight.count) result = take_weight(self, row);
        if (result == FAIL) return false;
        if (result == DROP) continue;
        self->times[self->count] = time;
        self->keys[self->count++] = wanted->key.count ? joined(self->rows, row, &wanted->key, '\t')
                                                      : self->rows->records[row];
    }
    return deliver(self, self->keys, self->count);
}

static bool only_wants_one_key(const query *wanted) {
    return wanted->key.count <= 1 && wanted->weight.count == 0 && wanted->filter_count == 0 &&
           !wanted->options->needs_time;
}

/* The keys, if just one field and a time are wanted and every record has both; otherwise NULL. */
static const lk_key *timed_keys(reader *self) {
    const query *wanted = self->query;
    const rows *batch = self->rows;
    if (!wanted->options->needs_time || self->plan->time.count != 1 || wanted->key.count != 1 ||
        wanted->weight.count > 0 || wanted->filter_count > 0)
        return NULL;
    unsigned time_place = self->plan->time.items[0];
    for (size_t row = 0; row < batch->count; row++)
        if (!batch->values[0][row].data) return NULL;
    if (!time_parse_all(&self->clock, batch->values[time_place], batch->count, self->times))
        return NULL;
    if (batch->count > 0) self->tally->seen |= 1U | 1U << time_place;
    return batch->values[0];
}

static bool read_batch(reader *self) {
    const rows *batch = self->rows;
    const lk_key *keys = timed_keys(self);
    if (keys) return deliver(self, keys, batch->count);
    if (!only_wants_one_key(self->query)) return gather(self);
    if (self->query->key.count == 0) return deliver(self, batch->records, batch->count);
    const lk_key *values = batch->values[0];
    size_t kept = 0;
    while (kept < batch->count && values[kept].data) kept++;
    self->tally->seen |= kept > 0;
    if (kept == batch->count) return deliver(self, values, kept);
    memcpy(self->keys, values, kept * sizeof *values);
    for (size_t row = kept; row < batch->count; row++) {
        if (values[row].data)
            self->keys[kept++] = values[row];
        else if (judge(self, row) == FAIL)
            return false;
    }
    self->tally->seen |= kept > 0;
    return deliver(self, self->keys, kept);
}

bool reader_read(reader *self, layout *plan, lk_key block, batch_sink *sink, void *context,
                 block_tally *tally, failure *why) {
    *tally = (block_tally){0};
    self->plan = plan;
    self->block = block;
    self->tally = tally;
    self->sink = sink;
    self->context = context;
    self->why = why;
    start_batch(self); /* a block that failed may have left one half gathered */
    splitter split = splitter_for(block, plan->dialect);
    while (!splitter_is_done(&split)) {
        self->rows->count = self->rows->kernel->records(&split, self->rows->records);
        extract_fields(plan, self->rows);
        if (!read_batch(self)) return false;
    }
    tally->lines = split.lines;
    return true;
}
