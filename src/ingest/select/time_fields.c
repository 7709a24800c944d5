/* A name alone does not make a field the time: `time` is often a duration, or the clock that goes
 * with `date`. So each likely field is tried on the first records. */
#include "ingest/select/time_fields.h"

#include "ingest/formats/layout.h"
#include "ingest/select/reader.h"

#include <stdio.h>

enum {
    MOST_WORDS = 6,          /* "Thu Mar 14 10:00:00 CET 2024" */
    FIRST_EPOCH = 100000000, /* 1973; a smaller number is more likely some other quantity */
    FIRST_SERIAL = 20000,    /* spreadsheets count days from 1900: 1954 to 2119 */
    LAST_SERIAL = 80000
};

typedef struct {
    lk_key names[MOST_WORDS];
    size_t count;
} choice;

/* How many of the first records have a choice's fields, and what those hold. */
typedef struct {
    size_t present, times, small_numbers, serials;
    size_t clocks; /* a colon in the last field */
} evidence;

typedef struct {
    const layout *plan;
    const sample *start;
    const name_list *names;
    rows *batch;
} trial;

static void weigh_record(evidence *seen, time_parser *clock, lk_key first, lk_key second) {
    char text[128];
    int size = snprintf(text, sizeof text, "%.*s %.*s", EXCERPT(first), EXCERPT(second));
    lk_key whole = trimmed((lk_key){text, (size_t)size}), last = second.size ? second : first;
    int64_t time = FIRST_EPOCH;
    failure ignored;
    seen->present++;
    seen->clocks += memchr(last.data, ':', last.size) != NULL;
    if (time_parse(clock, whole.data, whole.size, &time, &ignored) == TIME_UNREADABLE) return;
    lk_amount number;
    bool small = time < FIRST_EPOCH && read_number(whole, MARK_POINT, &number) <= NUMBER_ROUNDED;
    ++*(small ? &seen->small_numbers : &seen->times);
    seen->serials += small && time >= FIRST_SERIAL && time < LAST_SERIAL;
}

/* Of one field or two. A name that cannot be bound gives none; binding the plan will say why. */
static evidence weigh(const trial *on, choice tried) {
    layout plan = *on->plan;
    evidence seen = {0};
    failure ignored;
    plan.fields.count = plan.time.count = 0;
    for (size_t i = 0; i < tried.count; i++)
        field_add(&plan.fields, &plan.time, tried.names[i], &ignored);
    if (!layout_bind(&plan, on->names, &ignored)) return seen;
    lk_key text = on->start->text;
    extract_first(&plan, span(begin_of(text) + plan.preamble, end_of(text)), on->batch);
    time_parser clock = plan.query->clock;
    for (size_t row = 0; row < on->batch->count; row++) {
        lk_key first = on->batch->values[0][row];
        lk_key second = tried.count > 1 ? on->batch->values[1][row] : span_of("");
        if (first.data && first.size > 0 && second.data && (second.size > 0 || tried.count == 1))
            weigh_record(&seen, &clock, first, second);
    }
    return seen;
}

/* Adds the input's own spelling of a name, if it has it. */
static bool add_name(choice *to, const name_list *names, const char *name) {
    size_t place;
    if (!names_find(names, span_of(name), &place)) return false;
    to->names[to->count++] = names->items[place];
    return true;
}

/* `*fallback` gets a field that the sample neither proves nor rules out. */
static choice by_name(const trial *on, choice *fallback) {
    bool has_format = on->plan->query->options->time_format != NULL, date_is_part = false;
    choice pair = {0};
    if (add_name(&pair, on->names, "date") && add_name(&pair, on->names, "time")) {
        evidence seen = weigh(on, pair);
        if (seen.times > 0 && (seen.clocks > 0 || on->plan->query->clock.pattern)) return pair;
        if (seen.present == 0) *fallback = pair;
        /* "2027-01-31" and "12": an hour or a duration? */
        date_is_part = seen.times + seen.clocks > 0;
    }
    for (const char *const *name = usual_time_names; *name; name++) {
        choice one = {0};
        if (!add_name(&one, on->names, *name) || (date_is_part && strcmp(*name, "date") == 0))
            continue;
        evidence seen = weigh(on, one);
        if (seen.times > 0 || (has_format && seen.small_numbers > 0)) return one;
        if (fallback->count == 0 && !date_is_part && (seen.small_numbers > 0 || seen.present == 0))
            *fallback = one;
    }
    return (choice){0};
}

/* What may follow a clock: "PM", a zone, a year or an offset, but no process id or small count. */
static bool may_end_time(lk_key word) {
    char first = *begin_of(word);
    return is_letter(first) || starts_with(word, "19") || starts_with(word, "20") ||
           ((first == '+' || first == '-') && word.size > 2);
}

/* Most plain logs start each line with the time. It has as many words as suit most of them:
 * an offset left out would shift every time, while a word too many is reported. */
static choice by_place(const trial *on) {
    static const char *const numbers[MOST_WORDS] = {"1", "2", "3", "4", "5", "6"};
    time_parser clock = on->plan->query->clock;
    size_t votes[MOST_WORDS + 1] = {0};
    for (size_t line = 0; line < on->start->count; line++) {
        lk_key text = trimmed(on->start->lines[line]);
        const char *begin = begin_of(text), *end = end_of(text), *at = begin;
        bool has_clock = false;
        for (size_t words = 1; words <= MOST_WORDS && at < end; words++) {
            const char *word = skip_blanks(at, end);
            at = find_either(word, end, ' ', '\t');
            if (has_clock && !may_end_time(span(word, at))) break;
            has_clock |= find_byte(word, at, ':') < at;
            int64_t time;
            failure ignored;
            votes[words] += has_clock && time_parse(&clock, begin, (size_t)(at - begin), &time,
                                                    &ignored) != TIME_UNREADABLE;
        }
    }
    choice best = {0};
    for (size_t words = 1, most = 0; words <= MOST_WORDS; words++) {
        best.names[words - 1] = span_of(numbers[words - 1]);
        if (votes[words] > most) most = votes[words];
        if (votes[words] > 0 && 4 * votes[words] >= 3 * most) best.count = words;
    }
    return best;
}

static bool add_own_time(layout *plan, const trial *on, failure *why) {
    choice fallback = {0}, found = by_name(on, &fallback);
    if (found.count == 0 && plan->format->names) add_name(&found, on->names, "time");
    if (found.count == 0 && !plan->format->numbers_are_columns && !plan->query->delimiter)
        found = by_place(on);
    if (found.count == 0) found = fallback;
    for (size_t i = 0; i < found.count; i++)
        if (!field_add(&plan->fields, &plan->time, found.names[i], why)) return false;
    if (found.count > 0) return true;
    failure_format(why,
                   "read as %s, it has no field known to be the time; give its name or number "
                   "with --time, and an unusual spelling with --time-format",
                   plan->format->title);
    return names_suggest(on->names, span_of("time"), why);
}

static bool check_serials(const trial *on, failure *why) {
    const layout *plan = on->plan;
    if (plan->time.count > 1 || !plan->format->numbers_are_columns ||
        plan->query->options->time_format)
        return true;
    lk_key name = plan->fields.items[plan->time.items[0]].name;
    evidence seen = weigh(on, (choice){{name}, 1});
    if (seen.serials == 0 || seen.serials < seen.small_numbers + seen.times) return true;
    return failed(why,
                  "the times in field '%.*s' could be a spreadsheet's day numbers or seconds since "
                  "1970; save that column as dates, or add --time-format %%s for seconds",
                  EXCERPT(name));
}

bool choose_time_fields(layout *plan, const sample *start, const name_list *names, failure *why) {
    trial on = {plan, start, names, rows_new(plan->query)};
    if (!on.batch) return failed(why, "out of memory");
    plan->time = plan->query->time;
    bool ok = (plan->time.count > 0 || add_own_time(plan, &on, why)) && check_serials(&on, why);
    rows_free(on.batch);
    return ok;
}
