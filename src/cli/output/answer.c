/* A row is stated once, as fields: some have a name for JSON, some are columns for a pipe, and some
 * have a label for a terminal. A terminal's columns depend on all the rows, so it waits for them.
 */
#include "cli/output/answer.h"

#include "cli/output/terminal.h"

#include <math.h>
#include <string.h>

typedef struct {
    doc_field fields[24];
    size_t count;
} row_fields;

#define PUT(row, ...) ((row)->fields[(row)->count++] = (doc_field){__VA_ARGS__})

/* What a terminal's table needs to know of all its rows. */
typedef struct {
    double largest;
    bool with_range, with_share;
    const lk_table_row *previous;
} table_look;

static lk_amount whole(uint64_t count) {
    return (lk_amount){.units = count};
}

static bool is_of_sets(const answer_writer *out) {
    return out->kind == LK_ASK_DISTINCT || out->kind == LK_ASK_OVERLAP;
}

/* The one figure that stands for a row, and its bounds. */
typedef struct {
    lk_amount headline, lower, upper;
    bool is_exact;
} row_figures;

static row_figures figures_of(const answer_writer *out, const lk_table_row *row) {
    const lk_answer *count = &row->count;
    if (!is_of_sets(out))
        return (row_figures){out->kind == LK_ASK_DIFF ? lk_answer_middle(count) : count->upper,
                             count->lower, count->upper, lk_answer_is_exact(count)};
    whole_interval keys = in_whole_keys(row->estimate);
    return (row_figures){whole(keys.count), whole(keys.lower), whole(keys.upper),
                         row->estimate.exact};
}

static figure range_of(row_figures figures) {
    if (figures.is_exact) return figure_of("exact");
    return figure_of("%s to %s", grouped_amount(figures.lower).text,
                     grouped_amount(figures.upper).text);
}

static void put_figures(const answer_writer *out, row_figures figures, row_fields *fields) {
    PUT(fields, out->kind == LK_ASK_DIFF ? "change" : "count", NULL,
        as_column(as_amount(figures.headline), true));
    PUT(fields, "lower", NULL, as_column(as_amount(figures.lower), out->given->bounds));
    PUT(fields, "upper", NULL, as_column(as_amount(figures.upper), out->given->bounds));
}

static const char *const SET_LABELS[][2] = {{"a", "in A"},
                                            {"b", "in B"},
                                            {"both", "in both"},
                                            {"either", "in either"},
                                            {"jaccard", "Jaccard"}};
enum { BOTH = 2, JACCARD = 4 };

/* Texts that a row's fields borrow. */
typedef struct {
    char time[TIME_TEXT];
    figure shown, range, lower, upper;
} row_texts;

/* Four places, rounded outwards. */
static void put_jaccard(const answer_writer *out, lk_interval index, row_texts *texts,
                        row_fields *fields) {
    texts->shown = figure_of("%.4f", index.estimate);
    texts->lower = index.exact ? texts->shown : figure_of("%.4f", floor(index.lower * 1e4) / 1e4);
    texts->upper = index.exact ? texts->shown : figure_of("%.4f", ceil(index.upper * 1e4) / 1e4);
    texts->range = index.exact ? figure_of("exact")
                               : figure_of("%s to %s", texts->lower.text, texts->upper.text);
    PUT(fields, "value", NULL, as_factor(index.estimate));
    PUT(fields, "lower", NULL, as_factor(index.lower));
    PUT(fields, "upper", NULL, as_factor(index.upper));
    PUT(fields, NULL, "count", as_column(as_words(texts->shown.text), true));
    PUT(fields, NULL, "99% interval", as_figure(texts->range.text));
    PUT(fields, NULL, "", as_bar(0, 0));
    if (!out->given->bounds) return;
    PUT(fields, NULL, NULL, as_column(as_words(texts->lower.text), true));
    PUT(fields, NULL, NULL, as_column(as_words(texts->upper.text), true));
}

static void put_for_terminal(const answer_writer *out, const lk_table_row *row,
                             const table_look *look, row_texts *texts, row_fields *fields) {
    row_figures figures = figures_of(out, row);
    if (out->kind == LK_ASK_DISTINCT && !out->by_time) {
        texts->shown = figure_of("%s%s", figures.is_exact ? "" : "about ",
                                 counted(figures.headline.units, "distinct key").text);
        PUT(fields, NULL, "", as_words(texts->shown.text));
        return;
    }
    bool is_change = out->kind == LK_ASK_DIFF;
    double value = lk_amount_value(figures.headline);
    texts->shown = figure_of("%s%s", is_change && !figures.headline.negative ? "+" : "",
                             grouped_amount(figures.headline).text);
    texts->range = range_of(figures);
    PUT(fields, NULL,
        is_change                      ? "change"
        : out->kind == LK_ASK_DISTINCT ? "distinct"
                                       : "count",
        as_figure(texts->shown.text));
    if (look->with_range)
        PUT(fields, NULL, is_of_sets(out) ? "99% interval" : "range", as_figure(texts->range.text));
    if (look->with_share)
        PUT(fields, NULL, "share", as_share(row->total > 0 ? value / row->total : NAN));
    PUT(fields, NULL, "", as_bar(0, (is_change ? fabs(value) : value) / look->largest));
}

static void put_snapshot(const answer_writer *out, row_fields *fields) {
    if (!out->snapshot) return;
    PUT(fields, "snapshot", NULL, as_count(out->snapshot));
    PUT(fields, "at", NULL, as_words(out->at));
}

static void put_seen(const answer_writer *out, const lk_table_row *row, row_fields *fields) {
    bool is_seen = row->count.upper.units, is_certain = lk_answer_is_exact(&row->count);
    PUT(fields, "seen", NULL, as_flag(is_seen));
    PUT(fields, "certain", NULL, as_flag(is_certain));
    if (!out->given->absent_only)
        PUT(fields, NULL, "",
            as_column(as_words(!is_seen     ? "no"
                               : is_certain ? "yes"
                                            : "probably"),
                      true));
}

/* `look` is NULL unless it goes to a terminal. */
static void write_row(answer_writer *out, const lk_table_row *row, const table_look *look) {
    bool is_overlap = out->kind == LK_ASK_OVERLAP, is_seen = out->kind == LK_ASK_SEEN;
    size_t index = out->rows++;
    if (is_of_sets(out) && index == (is_overlap ? BOTH : 0)) out->headline = row->estimate;
    out->absent += is_seen && !row->count.upper.units;
    if (is_seen && out->given->absent_only && row->count.upper.units) return;

    row_fields fields;
    row_texts texts;
    fields.count = 0;
    put_snapshot(out, &fields);
    if (out->by_time) {
        PUT(&fields, "time", NULL, as_column(as_words(time_format(row->time, texts.time)), true));
        if (look)
            PUT(&fields, NULL, is_seen ? "" : "time",
                as_words(look->previous && look->previous->time == row->time ? "" : texts.time));
    }
    if (is_overlap) PUT(&fields, NULL, "keys", as_words(SET_LABELS[index][1]));
    if (out->given->json && !is_of_sets(out)) PUT(&fields, INLINE, NULL, as_key(row->key));
    if (is_seen) {
        put_seen(out, row, &fields);
    } else if (is_overlap && index == JACCARD) {
        put_jaccard(out, row->estimate, &texts, &fields);
    } else {
        put_figures(out, figures_of(out, row), &fields);
        if (out->given->json && row->count.has_likely_lower)
            PUT(&fields, "likely_lower", NULL, as_amount(row->count.likely_lower));
        if (look) put_for_terminal(out, row, look, &texts, &fields);
    }
    if (out->kind != LK_ASK_DISTINCT)
        PUT(&fields, NULL,
            is_overlap ? NULL
            : is_seen  ? ""
                       : "key",
            as_column(as_key(row->key), true));
    PUT(&fields, 0);
    doc_row(&out->doc, is_overlap ? SET_LABELS[index][0] : NULL, fields.fields);
}

static void open_rows(answer_writer *out) {
    if (!out->doc.depth)
        doc_open(&out->doc, out->kind == LK_ASK_OVERLAP ? BLOCK_SHEET : BLOCK_LINES, NULL, NULL);
}

static lk_status pass_on(void *context, const lk_table_row *row) {
    clear_progress();
    open_rows(context);
    write_row(context, row, NULL);
    return LK_OK;
}

void answer_begin(answer_writer *out, const options *given, const lk_question *question) {
    bool waits = !given->json && output_is_terminal();
    *out = (answer_writer){.table = {.allocator = lk_default_allocator(),
                                     .receive = waits ? NULL : pass_on,
                                     .context = out},
                           .given = given,
                           .kind = question->kind,
                           .by_time = question->every && !(question->half_life > 0),
                           .json = {.out = stdout}};
    out->doc = given->json ? json_document(&out->json)
               : waits     ? text_document(&out->text)
                           : columns_document();
}

static table_look look_over(const answer_writer *out) {
    table_look look = {.with_range = out->given->bounds || out->kind == LK_ASK_OVERLAP};
    for (size_t i = 0; i < out->table.count; i++) {
        row_figures figures = figures_of(out, &out->table.rows[i]);
        look.largest = fmax(look.largest, fabs(lk_amount_value(figures.headline)));
        look.with_range |= !figures.is_exact;
        look.with_share |= out->table.rows[i].total > 0;
    }
    return look;
}

void answer_flush(answer_writer *out) {
    clear_progress();
    table_look look = look_over(out);
    for (size_t i = 0; i < out->table.count; i++) {
        open_rows(out);
        write_row(out, &out->table.rows[i], &look);
        look.previous = &out->table.rows[i];
    }
    /* So that a reader learns of it when the window has emptied. */
    if (out->snapshot && out->given->json && !out->rows) {
        row_fields fields = {0};
        put_snapshot(out, &fields);
        open_rows(out);
        doc_row(&out->doc, NULL, fields.fields);
    }
    if (out->doc.depth) doc_close(&out->doc);
    lk_table_free(&out->table);
}

static figure gap(double size) {
    if (size < 1) return figure_of("%.6f", size);
    return size < 0x1p64 ? grouped((uint64_t)ceil(size)) : figure_of("an unknown amount");
}

static sentence inexactness(const answer_writer *out, const lk_remark *found) {
    sentence said = {{0}};
    if (!found) return said;
    if (out->kind == LK_ASK_DIFF) {
        snprintf(said.text, sizeof said.text, "%s of %s %s not exact, and may be off by up to %s",
                 grouped(found->rows).text, counted(out->rows, "change").text,
                 found->rows == 1 ? "is" : "are", gap(found->size / 2).text);
        return said;
    }
    figure which = out->rows == 1 ? figure_of("the count is not exact but an upper bound")
                                  : figure_of("%s of %s counts %s", grouped(found->rows).text,
                                              grouped(out->rows).text,
                                              found->rows == 1 ? "is not exact but an upper bound"
                                                               : "are not exact but upper bounds");
    figure likely = {{0}};
    if (found->likely_size < found->size)
        likely = figure_of(" (likely at most %s)", gap(found->likely_size).text);
    snprintf(said.text, sizeof said.text, "%s, too high by up to %s%s", which.text,
             gap(found->size).text, likely.text);
    return said;
}

static void remark_on_counts(const answer_writer *out, const char *advice) {
    sentence counts = inexactness(out, lk_table_remark(&out->table, LK_REMARK_INEXACT));
    const lk_remark *doubt = lk_table_remark(&out->table, LK_REMARK_DISPLACED);
    const char *and = counts.text[0] ? "; " : "";
    if (!doubt) {
        if (counts.text[0]) remark("%s", counts.text);
    } else if (doubt->ceiling.units == LK_UNBOUNDED) {
        remark("%s%sa key not shown may outrank all of these, as a sum outgrew 64 bits; sum a "
               "field with a larger unit",
               counts.text, and);
    } else {
        const char *others = out->kind == LK_ASK_DIFF ? "a key not shown may have changed by"
                             : doubt->rows ? "other keys are left out, as their counts are unknown "
                                             "or mostly error, and may each have"
                                           : "a key not shown could outrank one shown, with";
        remark("%s%s%s up to %s; to see more, %s", counts.text, and, others,
               grouped_amount(doubt->ceiling).text, advice);
    }
}

void answer_remarks(const answer_writer *out, const char *advice) {
    remark_on_counts(out, advice);
    const lk_remark *found = lk_table_remark(&out->table, LK_REMARK_PROBABLE);
    if (found && out->by_time)
        remark("%s only probable: the buckets' false-positive rates are up to %s",
               counted(found->rows, "answer").text, percent(found->size).text);
    else if (found)
        remark("%s probably seen: the filter's false-positive rate is %s",
               counted(found->rows, "key").text, percent(found->size).text);

    if (!(found = lk_table_remark(&out->table, LK_REMARK_ESTIMATED))) return;
    figure range = range_of(figures_of(out, &(lk_table_row){.estimate = out->headline}));
    if (out->by_time)
        remark("%s of %s %s, each with a 99%% interval within %s of it", grouped(found->rows).text,
               counted(out->rows, "count").text,
               found->rows == 1 ? "is an estimate" : "are estimates", percent(found->size).text);
    else if (out->kind == LK_ASK_OVERLAP)
        remark("these are estimates; the 99%% interval of the keys in both is %s", range.text);
    else
        remark("this is an estimate; its 99%% interval is %s", range.text);
}
