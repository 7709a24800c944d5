/* --regex: the fields are its groups. Group 0, the whole match, is the column after the last. */
#include "ingest/formats/format.h"

static const flaw no_match = {FLAW_MALFORMED, "it does not match --regex"};
static const flaw gave_up = {FLAW_FATAL, GAVE_UP_MESSAGE};

static bool open(layout *plan, const sample *start, name_list *names, failure *why) {
    (void)start, (void)why;
    plan->column_count = pattern_group_count(plan->query->regex);
    for (size_t group = 1; group <= plan->column_count; group++)
        names_append(names, query_group_name(plan->query, group));
    names_append(names, span_of("0"));
    return true;
}

static void extract(layout *plan, rows *batch) {
    for (size_t row = 0; row < batch->count; row++) {
        match_result result =
            pattern_match(plan->query->regex, batch->matcher, batch->records[row]);
        for (unsigned i = 0; i < plan->own.count; i++) {
            unsigned place = plan->own.items[i];
            size_t column = plan->columns[place];
            batch->values[place][row] =
                matcher_group(batch->matcher, column < plan->column_count ? column + 1 : 0);
        }
        batch->flaws[row] = result == MATCH_YES ? NULL : result == MATCH_NO ? &no_match : &gave_up;
        if (result == MATCH_GAVE_UP) batch->count = row + 1; /* each further one could be as slow */
    }
}

const format regex_format = {.name = "regex",
                             .title = "--regex",
                             .numbers_are_columns = true,
                             .open = open,
                             .extract = extract};
