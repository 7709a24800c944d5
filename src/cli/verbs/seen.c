#include "base/escape.h"
#include "base/figure.h"
#include "cli/ask.h"
#include "cli/output/live.h"
#include "cli/output/terminal.h"
#include "cli/verbs/verbs.h"

typedef struct {
    const options *given;
    double fp_rate;       /* of the summary at hand; negative until known */
    double worst_fp_rate; /* of those that had a key */
    uint64_t present, absent;
} looking;

static void print_answer(const looking *state, const int64_t *time, lk_key key, bool present) {
    bool certain = !present || state->fp_rate == 0;
    if (state->given->json) {
        json_writer json = begin_json_row(time);
        json_key(&json, key);
        json_bool(&json, "seen", present);
        json_bool(&json, "certain", certain);
        json_end_object(&json);
        return;
    }
    bool terminal = output_is_terminal();
    begin_text_row(time, terminal ? "  " : "\t");
    if (!state->given->absent_only)
        printf(terminal ? "%-10s" : "%s\t", !present ? "no" : certain ? "yes" : "probably");
    write_escaped(stdout, key, terminal ? ESCAPE_FOR_DISPLAY : ESCAPE_FOR_PIPE);
    putchar('\n');
}

static lk_status look_up_keys(void *context, const respondent *asked, lk_keys keys) {
    const lk_summary *summary = asked->summary;
    looking *state = context;
    bool present[ASKED_AT_ONCE];
    lk_status status = lk_summary_may_contain_many(summary, keys, present);
    if (status) return status;
    if (state->fp_rate < 0 || asked->time) state->fp_rate = lk_summary_fp_rate(summary);
    for (size_t i = 0; i < keys.count; i++) {
        state->present += present[i];
        state->absent += !present[i];
        if (present[i] && state->fp_rate > state->worst_fp_rate)
            state->worst_fp_rate = state->fp_rate;
        if (!present[i] || !state->given->absent_only)
            print_answer(state, asked->time, ((const lk_key *)keys.items)[i], present[i]);
    }
    return LK_OK;
}

exit_code run_seen(const options *given, failure *why) {
    const unsigned sets = LK_BLOOM | LK_CUCKOO | LK_EXACT;
    looking state = {.given = given, .fp_rate = -1};
    if (!ask_keys(given, (verb_needs){LK_EXACT, sets, sets},
                  (key_answers){&state, look_up_keys, NULL}, why))
        return EXIT_ERROR;
    if (state.worst_fp_rate > 0 && given->every)
        remark("%s only probable: the buckets' false-positive rates are up to %s",
               counted(state.present, "answer").text, percent(state.worst_fp_rate).text);
    else if (state.worst_fp_rate > 0)
        remark("%s probably seen: the filter's false-positive rate is %s",
               counted(state.present, "key").text, percent(state.worst_fp_rate).text);
    return state.absent || (given->every && !state.present) ? EXIT_NO : EXIT_YES;
}
