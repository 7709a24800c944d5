#include "cli/ask.h"
#include "cli/counts.h"
#include "cli/terminal.h"
#include "cli/verbs.h"

typedef struct {
    const options *given;
    inexactness seen;
} counting;

static lk_status count_keys(void *context, const lk_summary *summary, lk_keys keys) {
    counting *state = context;
    lk_answer answers[ASKED_AT_ONCE];
    lk_row rows[ASKED_AT_ONCE];
    lk_status status = lk_summary_count_many(summary, keys, answers);
    if (status) return status;
    for (size_t i = 0; i < keys.count; i++)
        rows[i] = (lk_row){((const lk_key *)keys.items)[i], answers[i]};
    print_counts(state->given, summary, rows, keys.count, &state->seen);
    return LK_OK;
}

exit_code run_count(const options *given, failure *why) {
    const unsigned counters = LK_CMS | LK_TOP | LK_EXACT;
    counting state = {.given = given};
    if (!ask_keys(given, (verb_needs){LK_CMS | LK_TOP, counters, counters}, count_keys, &state,
                  why))
        return EXIT_ERROR;
    if (state.seen.inexact) remark("%s", describe_inexactness(&state.seen).text);
    return EXIT_YES;
}
