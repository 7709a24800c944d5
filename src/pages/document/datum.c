#include "pages/document/datum.h"

#include "base/escape.h"
#include "ingest/time/timestamp.h"

#include <math.h>
#include <string.h>

enum { LONGEST_TEXT = 160 };

datum no_datum(void) {
    return (datum){.kind = DATUM_NONE};
}

datum as_count(uint64_t count) {
    return (datum){DATUM_COUNT, .count = count};
}

datum as_amount(lk_amount amount) {
    return (datum){DATUM_AMOUNT, .amount = amount};
}

datum as_bytes(uint64_t bytes) {
    return (datum){DATUM_BYTES, .count = bytes};
}

datum as_share(double share) {
    return isfinite(share) ? (datum){DATUM_SHARE, .real = share} : no_datum();
}

datum as_tally(uint64_t hits, uint64_t tries) {
    return tries ? (datum){DATUM_TALLY, .tally = {hits, tries}} : no_datum();
}

datum as_factor(double factor) {
    return (datum){DATUM_FACTOR, .real = factor};
}

datum as_upper_bound(datum value) {
    if (value.kind != DATUM_NONE) value.certainty = AT_MOST;
    return value;
}

datum as_interval(lk_interval distinct) {
    return (datum){DATUM_INTERVAL, distinct.exact ? EXACTLY : ABOUT, .interval = distinct};
}

datum as_answer(lk_answer count) {
    return (datum){DATUM_ANSWER, lk_answer_is_exact(&count) ? EXACTLY : AT_MOST, .answer = count};
}

datum as_change(lk_answer change) {
    return (datum){DATUM_CHANGE, lk_answer_is_exact(&change) ? EXACTLY : ABOUT, .answer = change};
}

datum without_range(datum estimate) {
    estimate.hides_range = true;
    return estimate;
}

datum as_flag(bool flag) {
    return (datum){DATUM_FLAG, .flag = flag};
}

datum as_check(bool passed) {
    return (datum){DATUM_CHECK, .flag = passed};
}

datum as_words(const char *words) {
    return (datum){DATUM_WORDS, .text = {words, strlen(words)}};
}

datum as_figure(const char *words) {
    return (datum){DATUM_FIGURE, .text = {words, strlen(words)}};
}

datum as_text(const char *text) {
    return (datum){DATUM_TEXT, .text = {text, strlen(text)}};
}

datum as_key(lk_key key) {
    return (datum){DATUM_KEY, .text = key};
}

datum as_time(int64_t time) {
    return (datum){DATUM_TIME, .time = time};
}

datum as_list(const uint64_t *numbers, size_t count) {
    return (datum){DATUM_LIST, .size = count, .list = numbers};
}

datum as_bar(double lower, double upper) {
    /* These also turn the NaN of 0 / 0 into 0. */
    return (datum){DATUM_BAR, .bar = {fmin(fmax(lower, 0), 1), fmin(fmax(upper, 0), 1)}};
}

datum as_curve(const lk_answer *counts, size_t count) {
    return (datum){DATUM_CURVE, .size = count, .curve = counts};
}

bool is_numeric(datum value) {
    return value.kind <= DATUM_CHECK;
}

static lk_amount whole(uint64_t count) {
    return (lk_amount){.units = count};
}

/* An interval, answer or change. */
typedef struct {
    lk_amount headline, lower, upper;
} estimate;

static estimate estimate_of(datum value) {
    if (value.kind == DATUM_INTERVAL) {
        whole_interval keys = in_whole_keys(value.interval);
        return (estimate){whole(keys.count), whole(keys.lower), whole(keys.upper)};
    }
    lk_answer answer = value.answer;
    return (estimate){value.kind == DATUM_CHANGE ? lk_answer_middle(&answer) : answer.upper,
                      answer.lower, answer.upper};
}

static void estimate_to_json(json_writer *json, const char *name, datum value) {
    estimate figures = estimate_of(value);
    if (name) json_begin_object(json, name);
    json_amount(json, value.kind == DATUM_CHANGE ? "change" : "count", figures.headline);
    json_amount(json, "lower", figures.lower);
    json_amount(json, "upper", figures.upper);
    if (name) json_end_object(json);
}

static double share_in(datum value) {
    return (double)value.tally.hits / (double)value.tally.tries;
}

static void tally_to_json(json_writer *json, const char *name, datum value) {
    json_begin_object(json, name);
    json_real(json, "rate", share_in(value));
    json_uint(json, "hits", value.tally.hits);
    json_uint(json, "tries", value.tally.tries);
    json_end_object(json);
}

static void list_to_json(json_writer *json, const char *name, datum value) {
    json_begin_array(json, name);
    for (size_t i = 0; i < value.size; i++) json_uint(json, NULL, value.list[i]);
    json_end_array(json);
}

static void curve_to_json(json_writer *json, const char *name, datum value) {
    json_begin_array(json, name);
    for (size_t i = 0; i < value.size; i++) {
        json_begin_object(json, NULL);
        estimate_to_json(json, NULL, as_answer(value.curve[i]));
        json_end_object(json);
    }
    json_end_array(json);
}

void datum_to_json(json_writer *json, const char *name, datum value) {
    char time[TIME_TEXT];
    switch (value.kind) {
    case DATUM_NONE: json_real(json, name, NAN); break;
    case DATUM_AMOUNT: json_amount(json, name, value.amount); break;
    case DATUM_COUNT:
    case DATUM_BYTES: json_uint(json, name, value.count); break;
    case DATUM_SHARE:
    case DATUM_FACTOR: json_real(json, name, value.real); break;
    case DATUM_TALLY: tally_to_json(json, name, value); break;
    case DATUM_INTERVAL:
    case DATUM_ANSWER:
    case DATUM_CHANGE: estimate_to_json(json, name, value); break;
    case DATUM_FLAG:
    case DATUM_CHECK: json_bool(json, name, value.flag); break;
    case DATUM_FIGURE:
    case DATUM_WORDS:
    case DATUM_TEXT: json_bytes(json, name, value.text); break;
    case DATUM_KEY: json_key(json, value.text); break;
    case DATUM_TIME: json_text(json, name, time_format(value.time, time)); break;
    case DATUM_LIST: list_to_json(json, name, value); break;
    case DATUM_CURVE: curve_to_json(json, name, value); break;
    case DATUM_BAR: break;
    }
}

static void show_text(FILE *out, lk_key text) {
    lk_key start = text;
    if (text.size > LONGEST_TEXT) {
        /* Cut between characters, of which the longest has three trailing bytes. */
        const unsigned char *bytes = text.data;
        start.size = LONGEST_TEXT;
        while (start.size > LONGEST_TEXT - 3 && (bytes[start.size] & 0xc0) == 0x80) start.size--;
    }
    write_escaped(out, start, ESCAPE_FOR_DISPLAY);
    if (text.size == 0) fputs("\"\"", out);
    if (start.size < text.size) fprintf(out, "... (%s)", counted(text.size, "byte").text);
}

/* "2027-01-01 05:00", with seconds only if there are any. */
static void show_time(FILE *out, int64_t time) {
    char text[TIME_TEXT], *clock = strchr(time_format(time, text), 'T');
    if (clock) {
        clock[0] = ' ';
        clock[strlen(time % 60 ? " 05:00:00" : " 05:00")] = '\0';
    }
    fputs(text, out);
}

static figure show_estimate(FILE *out, datum value) {
    estimate figures = estimate_of(value);
    bool is_rise = value.kind == DATUM_CHANGE && !figures.headline.negative;
    fprintf(out, "%s%s", is_rise ? "+" : "", grouped_amount(figures.headline).text);
    if (value.certainty == EXACTLY || value.hides_range) return (figure){{0}};
    return figure_of("%s%s to %s", value.kind == DATUM_INTERVAL ? "99%: " : "",
                     grouped_amount(figures.lower).text, grouped_amount(figures.upper).text);
}

/* Returns the detail, if there is one. */
static figure show_value(FILE *out, datum value) {
    switch (value.kind) {
    case DATUM_NONE: fputs("-", out); break;
    case DATUM_AMOUNT: fputs(grouped_amount(value.amount).text, out); break;
    case DATUM_COUNT: fputs(grouped(value.count).text, out); break;
    case DATUM_BYTES: fputs(byte_size(value.count).text, out); break;
    case DATUM_SHARE: fputs(percent(value.real).text, out); break;
    case DATUM_TALLY:
        fputs(percent(share_in(value)).text, out);
        return figure_of("%s of %s", grouped(value.tally.hits).text,
                         grouped(value.tally.tries).text);
    case DATUM_FACTOR: fprintf(out, "%.3gx", value.real); break;
    case DATUM_INTERVAL:
    case DATUM_ANSWER:
    case DATUM_CHANGE: return show_estimate(out, value);
    case DATUM_FLAG:
    case DATUM_CHECK: fputs(value.flag ? "yes" : "no", out); break;
    case DATUM_FIGURE:
    case DATUM_WORDS: fputs(value.text.data, out); break;
    case DATUM_TEXT:
    case DATUM_KEY: show_text(out, value.text); break;
    case DATUM_TIME: show_time(out, value.time); break;
    case DATUM_LIST:
        for (size_t i = 0; i < value.size; i++)
            fprintf(out, "%s%llu", i ? " " : "", (unsigned long long)value.list[i]);
        break;
    case DATUM_BAR:
    case DATUM_CURVE: break;
    }
    return (figure){{0}};
}

shown_datum show_datum(datum value, bool may_use_unicode) {
    static const char *const SIGNS[][2] = {
        [EXACTLY] = {"", ""}, [ABOUT] = {"~", "≈ "}, [AT_MOST] = {"<=", "≤ "}};
    shown_datum shown = {0};
    FILE *out = fmemopen(shown.text, sizeof shown.text, "w");
    if (!out) return (shown_datum){.text = "(out of memory)"};
    fputs(SIGNS[value.certainty][may_use_unicode], out);
    shown.detail = show_value(out, value);
    fclose(out);
    return shown;
}
