/* Each format gets a vote from each line that it recognises. A line can fit two (JSON inside
 * syslog, name=value after an access log's agent), so among those with votes the best one that has
 * the wanted names wins. */
#include "ingest/formats/detect.h"

#include "ingest/formats/json.h"
#include "ingest/formats/table.h"

enum { CANDIDATE_LIMIT = 16 };

typedef struct {
    const format *format;
    size_t votes;
} candidate;

/* Old Mac exports end each row with CR, and may still have LF inside a quoted cell. */
static bool has_bare_returns(lk_key text) {
    bool found = false;
    for (const char *at = begin_of(text), *end = end_of(text);;) {
        const char *stop = find_either(at, end, '"', '\n');
        found |= find_byte(at, stop, '\r') < stop;
        if (stop == end || *stop == '\n') return found && stop == end;
        const char *closing = find_byte(stop + 1, end, '"');
        at = (closing < end ? closing : stop) + 1;
    }
}

void sample_take(sample *out, lk_key text, bool whole) {
    dialect lines = {.newline = has_bare_returns(text) ? '\r' : '\n'};
    const split_kernel *kernel = PICK_KERNEL(split);
    if (!whole) text.size = kernel->whole_records(text, lines);
    out->text = text;
    out->newline = lines.newline;
    out->count = 0;
    lk_key records[RECORD_BATCH_MAX];
    for (splitter split = splitter_for(text, lines);
         !splitter_is_done(&split) && out->count < SAMPLE_LINES;) {
        size_t count = kernel->records(&split, records);
        for (size_t i = 0; i < count && out->count < SAMPLE_LINES; i++)
            if (trimmed(records[i]).size > 0) out->lines[out->count++] = records[i];
    }
}

static bool open_as(const format *chosen, layout *plan, const sample *start, name_list *names,
                    failure *why) {
    names_free(names);
    *plan = (layout){.format = chosen,
                     .query = plan->query,
                     .fields = plan->fields,
                     .dialect = {.newline = start->newline}};
    for (size_t i = 0; chosen->names && chosen->names[i]; i++)
        names_append(names, span_of(chosen->names[i]));
    if (chosen->open && !chosen->open(plan, start, names, why)) return false;
    return !names->memory.exhausted || failed(why, "out of memory");
}

static size_t votes_for(const format *kind, const sample *start) {
    size_t votes = 0;
    for (size_t i = 0; i < start->count; i++) votes += kind->recognises(start->lines[i]);
    /* One header speaks for all the lines below it. */
    return kind->follow && votes > 0 ? start->count : votes;
}

/* Keeps the list in order of votes; on a tie the earlier stays ahead. */
static size_t enter(candidate *list, size_t count, candidate entrant) {
    if (entrant.votes == 0) return count;
    size_t place = count;
    for (; place > 0 && list[place - 1].votes < entrant.votes; place--)
        list[place] = list[place - 1];
    list[place] = entrant;
    return count + 1;
}

static const format *format_of(const table *found) {
    return found->dialect.delimiter == '\t' ? &tsv_format : &csv_format;
}

/* With -d and numbers, quotes are honoured wherever the text looks as if they were meant. */
static bool is_quoted_table(const table *found) {
    char delimiter = found->dialect.delimiter;
    if (found->misquoted || !found->dialect.quoted) return false;
    return delimiter == ',' || delimiter == ';' || (delimiter == '\t' && found->has_quotes);
}

/* Sets `*chosen` only if numbers mean columns of a table. */
static bool table_for_numbers(const query *wanted, const sample *start, const format **chosen,
                              failure *why) {
    table found = find_table(wanted, start);
    char delimiter = found.dialect.delimiter;
    bool headed = table_is_even(&found) && table_has_header(&found, wanted);
    if (wanted->delimiter) {
        if ((headed && strchr(",;\t|", delimiter)) || is_quoted_table(&found))
            *chosen = format_of(&found);
        return true;
    }
    if (headed && !found.misquoted) {
        *chosen = format_of(&found);
        return true;
    }
    bool doubtful = table_is_even(&found) && found.wordy && found.rows > 1 &&
                    found.even_rows == found.rows && found.header.data == start->lines[0].data &&
                    (delimiter == ',' || delimiter == ';') &&
                    !memchr(found.header.data, ' ', found.header.size);
    if (!doubtful) return true;
    return failed(why,
                  "it looks like CSV, but its first line '%.*s' could be a header or a record; "
                  "add --format csv for a header, or -d '%c' for none",
                  EXCERPT(found.header), delimiter);
}

/* Tries the formats with at least `least` votes. `*covered` tells whether one had the names. */
static bool try_candidates(const candidate *list, size_t count, size_t least, layout *plan,
                           const sample *start, name_list *names, bool *covered, failure *why) {
    for (size_t i = 0; i < count && list[i].votes >= least && !*covered; i++) {
        if (!open_as(list[i].format, plan, start, names, why)) return false;
        *covered = names_cover(names, &plan->fields);
    }
    return true;
}

/* A column of JSON or of log lines makes the rows look like that format, but not the header. */
static bool heads_table(const layout *plan, const sample *start) {
    if (!fields_have_names(&plan->fields) || plan->format->follow ||
        plan->format->recognises(start->lines[0]))
        return false;
    table found = find_table(plan->query, start);
    return found.has_names && table_is_even(&found);
}

static bool detect_by_votes(layout *plan, const sample *start, name_list *names, failure *why) {
    const query *wanted = plan->query;
    candidate list[CANDIDATE_LIMIT];
    size_t count = 0, majority = start->count / 2 + 1;
    const format *kind;
    for (size_t i = 0; (kind = format_at(i)); i++)
        if (kind->recognises) count = enter(list, count, (candidate){kind, votes_for(kind, start)});
    bool covered = false;
    if (!try_candidates(list, count, majority, plan, start, names, &covered, why)) return false;
    if (covered && !heads_table(plan, start)) return true;

    /* Commas are common in any text, so a table comes after a format that most lines have. */
    const format *likeliest = count > 0 ? list[0].format : &fields_format;
    if (!fields_have_names(&plan->fields))
        return table_for_numbers(wanted, start, &likeliest, why) &&
               open_as(likeliest, plan, start, names, why);
    table found = find_table(wanted, start);
    if (found.has_names) return open_as(format_of(&found), plan, start, names, why);
    if (!try_candidates(list, count, 1, plan, start, names, &covered, why)) return false;
    if (table_is_even(&found) && (count == 0 || list[0].votes < majority))
        likeliest = format_of(&found);
    return covered || open_as(likeliest, plan, start, names, why);
}

bool detect_format(layout *plan, const sample *start, bool thorough, name_list *names,
                   failure *why) {
    const query *wanted = plan->query;
    if (wanted->format) return open_as(wanted->format, plan, start, names, why);
    bool named = fields_have_names(&plan->fields);
    const format *chosen = &fields_format;
    if (start->count == 0 || (!thorough && plan->fields.count == 0))
        return open_as(chosen, plan, start, names, why);
    if (wanted->delimiter) {
        if (named) chosen = wanted->delimiter == '\t' ? &tsv_format : &csv_format;
        return (named || table_for_numbers(wanted, start, &chosen, why)) &&
               open_as(chosen, plan, start, names, why);
    }
    if ((named || thorough) && !check_json_shape(start, why)) return false;
    return detect_by_votes(plan, start, names, why);
}
