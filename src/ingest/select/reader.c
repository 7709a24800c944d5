/* A batch goes through three loops: the kernel finds its records, the format their fields, and for
 * each selection this file judges the records and gathers those that count. When a key is one field
 * and every record has it, the format's column of values is the batch. */
#include "ingest/select/reader.h"

#include "ingest/formats/json_parser.h"
#include "ingest/formats/layout.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct reader {
    const query *query;
    rows *rows, *flawed;
    time_parser clock;

    /* The block in hand. */
    const layout *plan;
    lk_key block;
    block_tally *tally;
    batch_sink *sink;
    void *context;
    failure *why;

    /* The records in hand. */
    enum { TIMES_UNREAD, TIMES_READ, TIMES_UNEVEN } time_state;
    int64_t record_times[RECORD_BATCH_MAX];

    /* The selection in hand, and the batch being gathered for it. */
    const pick *pick;
    pick_tally *counts;
    decimal_mark mark;
    uint32_t places; /* of its fields, the time included */
    bool has_flaws;  /* if any of those comes from the format */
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
    if (!wanted->regex && !wanted->has_filters) return batch;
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

static void take_records(const layout *plan, splitter *split, rows *batch) {
    batch->index.is_usable = false;
    batch->count = plan->format->wants_index && plan->own.count && !plan->dialect.padded
                       ? batch->kernel->indexed_records(split, batch->records, &batch->index)
                       : batch->kernel->records(split, batch->records);
}

void extract_first(layout *plan, lk_key text, rows *batch) {
    splitter split = splitter_for(text, plan->dialect);
    take_records(plan, &split, batch);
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
    if (!self) return;
    rows_free(self->rows);
    rows_free(self->flawed);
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
    number_result result = read_number(value, self->mark, &ignored);
    if (result != NUMBER_TOO_LARGE && result != NUMBER_AMBIGUOUS)
        return drop(self, row, &self->counts->malformed, "field '%.*s' is '%.*s', not a number",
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
    const filter *unreadable = NULL, *end = self->pick->filters + self->pick->filter_count;
    for (const filter *test = self->pick->filters; test < end; test++) {
        lk_key value = self->rows->values[test->field][row];
        filter_result result =
            value.data ? filter_apply(test, value, self->mark, self->rows->matcher) : FILTER_PASSES;
        if (result == FILTER_REJECTS) {
            self->counts->filtered++;
            return DROP;
        }
        if (result == FILTER_GAVE_UP) return refuse(self, row, GAVE_UP_MESSAGE);
        if (result == FILTER_NO_NUMBER) unreadable = test;
    }
    return unreadable ? judge_number(self, row, unreadable->field) : KEEP;
}

static verdict judge(reader *self, size_t row) {
    const flaw *found = self->has_flaws ? self->rows->flaws[row] : NULL;
    if (found) {
        if (found->kind == FLAW_FATAL) return refuse(self, row, found->text);
        return found->kind == FLAW_NO_RECORD
                   ? DROP
                   : drop(self, row, &self->counts->malformed, "%s", found->text);
    }
    uint32_t present = 0;
    for (uint32_t left = self->places; left; left &= left - 1) {
        unsigned place = (unsigned)__builtin_ctz(left);
        present |= (uint32_t)(self->rows->values[place][row].data != NULL) << place;
    }
    self->tally->seen |= present;
    verdict result = judge_filters(self, row);
    if (result != KEEP || present == self->places) return result;
    unsigned lacking = (unsigned)__builtin_ctz(self->places & ~present);
    return drop(self, row, &self->counts->missing, "no field '%.*s'",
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
        return drop(self, row, &self->counts->malformed, "no time in field '%.*s'",
                    EXCERPT(name_of(self, parts->items[1])));
    lk_key text = joined(self->rows, row, parts, ' ');
    time_result result = time_parse(&self->clock, text.data, text.size, time, self->why);
    if (result == TIME_OK) return KEEP;
    if (result == TIME_FATAL) return fail_at(self, row);
    return drop(self, row, &self->counts->malformed,
                "'%.*s' is not a time; see --time and --time-format", EXCERPT(text));
}

static void start_batch(reader *self) {
    self->count = self->scale = 0;
    self->any_negative = false;
}

static bool deliver(reader *self, const lk_key *keys, const int64_t *times, size_t count) {
    if (self->rows->memory.exhausted) return failed(self->why, "out of memory");
    lk_weights weights = {self->units, self->any_negative ? self->negative : NULL, self->scale};
    record_batch batch = {(size_t)(self->pick - self->query->picks), count, keys,
                          self->pick->weight.count ? &weights : NULL,
                          self->pick->needs_time ? times : NULL};
    self->counts->records += count;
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
    unsigned place = self->pick->weight.items[0];
    lk_amount weight;
    number_result result = read_number(self->rows->values[place][row], self->mark, &weight);
    if (result > NUMBER_BLANK) return judge_number(self, row, place);
    self->counts->rounded += result == NUMBER_ROUNDED;
    if (weight.scale != self->scale && !align_scales(self, &weight)) {
        if (!deliver(self, self->keys, self->times, self->count)) return FAIL;
        self->scale = weight.scale;
    }
    self->units[self->count] = weight.units;
    self->negative[self->count] = weight.negative;
    self->any_negative |= weight.negative;
    return KEEP;
}

static bool gather(reader *self) {
    const pick *wanted = self->pick;
    bool has_times = self->time_state == TIMES_READ;
    for (size_t row = 0; row < self->rows->count; row++) {
        int64_t time = has_times ? self->record_times[row] : 0;
        verdict result = judge(self, row);
        if (result == KEEP && wanted->needs_time && !has_times)
            result = take_time(self, row, &time);
        if (result == KEEP && wanted->weight.count) result = take_weight(self, row);
        if (result == FAIL) return false;
        if (result == DROP) continue;
        self->times[self->count] = time;
        self->keys[self->count++] = wanted->key.count ? joined(self->rows, row, &wanted->key, '\t')
                                                      : self->rows->records[row];
    }
    return deliver(self, self->keys, self->times, self->count);
}

/* Reads the times once for all selections. False unless every record has one, in one field. */
static bool read_all_times(reader *self) {
    const field_list *time = &self->plan->time;
    if (self->time_state == TIMES_UNREAD) {
        bool is_even =
            time->count == 1 && time_parse_all(&self->clock, self->rows->values[time->items[0]],
                                               self->rows->count, self->record_times);
        self->time_state = is_even ? TIMES_READ : TIMES_UNEVEN;
    }
    return self->time_state == TIMES_READ;
}

static bool read_pick(reader *self) {
    const pick *wanted = self->pick;
    const rows *batch = self->rows;
    if (wanted->filter_count || (wanted->needs_time && !read_all_times(self)) ||
        wanted->weight.count || wanted->key.count > 1)
        return gather(self);
    const lk_key *values = wanted->key.count ? batch->values[wanted->key.items[0]] : batch->records;
    size_t kept = wanted->key.count ? 0 : batch->count;
    while (kept < batch->count && values[kept].data) kept++;
    if (kept > 0) self->tally->seen |= self->places;
    if (kept == batch->count) return deliver(self, values, self->record_times, kept);
    kept = 0;
    for (size_t row = 0; row < batch->count; row++) {
        self->keys[kept] = values[row];
        self->times[kept] = self->record_times[row];
        kept += values[row].data != NULL;
        if (!values[row].data && judge(self, row) == FAIL) return false;
    }
    if (kept > 0) self->tally->seen |= self->places;
    return deliver(self, self->keys, self->times, kept);
}

static void begin_pick(reader *self, size_t index) {
    self->pick = &self->query->picks[index];
    self->counts = &self->tally->picks[index];
    self->mark = self->plan->marks[index];
    self->places = self->pick->places | (self->pick->needs_time ? places_in(&self->plan->time) : 0);
    self->has_flaws = self->places & places_in(&self->plan->own);
}

/* A format looks only as far into a record as it must, so one that is flawed for the fields of all
 * selections may be sound for those of one. `before` is the layout as the batch began. */
static bool read_flawed_again(reader *self, const layout *before, const uint16_t *flawed,
                              size_t count) {
    rows *batch = self->rows,
         *again = self->flawed ? self->flawed : (self->flawed = rows_new(self->query));
    if (!again) return failed(self->why, "out of memory");
    layout own = layout_narrowed(before, self->places);
    own.is_shared = false;
    own.first_keys = self->pick->key.count ? 1U << self->pick->key.items[0] : 0;
    for (again->count = 0; again->count < count; again->count++)
        again->records[again->count] = batch->records[flawed[again->count]];
    extract_fields(&own, again);
    for (size_t i = 0; i < count; i++) {
        batch->flaws[flawed[i]] = again->flaws[i];
        for (unsigned n = 0; n < own.own.count; n++)
            batch->values[own.own.items[n]][flawed[i]] = again->values[own.own.items[n]][i];
    }
    if (self->pick->needs_time) self->time_state = TIMES_UNREAD;
    return !again->memory.exhausted || failed(self->why, "out of memory");
}

static bool read_batch(reader *self, layout *plan) {
    layout before;
    if (plan->is_shared) before = *plan;
    extract_fields(plan, self->rows);
    self->time_state = TIMES_UNREAD;
    uint16_t flawed[RECORD_BATCH_MAX];
    size_t count = 0;
    uintptr_t any = 0;
    for (size_t row = 0, rows_in = plan->is_shared && plan->own.count ? self->rows->count : 0;
         row < rows_in; row++)
        any |= (uintptr_t)self->rows->flaws[row];
    for (size_t row = 0; any && row < self->rows->count; row++)
        if (self->rows->flaws[row]) flawed[count++] = (uint16_t)row;
    for (size_t i = 0; i < self->query->pick_count; i++) {
        begin_pick(self, i);
        if (count && self->has_flaws && !read_flawed_again(self, &before, flawed, count))
            return false;
        if (!read_pick(self)) return false;
    }
    return true;
}

bool reader_read(reader *self, layout *plan, lk_key block, batch_sink *sink, void *context,
                 block_tally *tally, failure *why) {
    block_tally_clear(tally, self->query);
    self->plan = plan;
    self->block = block;
    self->tally = tally;
    self->sink = sink;
    self->context = context;
    self->why = why;
    start_batch(self); /* a block that failed may have left one half gathered */
    splitter split = splitter_for(block, plan->dialect);
    while (!splitter_is_done(&split)) {
        take_records(plan, &split, self->rows);
        if (!read_batch(self, plan)) return false;
    }
    tally->lines = split.lines;
    return true;
}
