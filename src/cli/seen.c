#include "base/escape.h"
#include "base/figure.h"
#include "base/json.h"
#include "cli/ask.h"
#include "cli/terminal.h"
#include "cli/verbs.h"

typedef struct {
    const options *given;
    double fp_rate; /* negative until known */
    uint64_t present, absent;
} looking;

static void print_answer(const looking *state, lk_key key, bool present) {
    bool certain = !present || state->fp_rate == 0;
    if (state->given->json) {
        json_writer json = {.out = stdout};
        json_begin_object(&json, NULL);
        json_key(&json, key);
        json_bool(&json, "seen", present);
        json_bool(&json, "certain", certain);
        json_end_object(&json);
        return;
    }
    bool terminal = output_is_terminal();
    if (!state->given->absent_only)
        printf(terminal ? "%-10s" : "%s\t", !present ? "no" : certain ? "yes" : "probably");
    write_escaped(stdout, key, terminal ? ESCAPE_FOR_DISPLAY : ESCAPE_FOR_PIPE);
    putchar('\n');
}

static lk_status look_up_keys(void *context, const lk_summary *summary, lk_keys keys) {
    looking *state = context;
    bool present[ASKED_AT_ONCE];
    lk_status status = lk_summary_may_contain_many(summary, keys, present);
    if (status) return status;
    if (state->fp_rate < 0) state->fp_rate = lk_summary_fp_rate(summary);
    for (size_t i = 0; i < keys.count; i++) {
        state->present += present[i];
        state->absent += !present[i];
        if (!present[i] || !state->given->absent_only)
            print_answer(state, ((const lk_key *)keys.items)[i], present[i]);
    }
    return LK_OK;
}

exit_code run_seen(const options *given, failure *why) {
    const unsigned sets = LK_BLOOM | LK_CUCKOO | LK_EXACT;
    looking state = {.given = given, .fp_rate = -1};
    if (!ask_keys(given, (verb_needs){LK_EXACT, sets, sets}, look_up_keys, &state, why))
        return EXIT_ERROR;
    if (state.present && state.fp_rate > 0)
        remark("%s probably seen: the filter's false-positive rate is %s",
               counted(state.present, "key").text, percent(state.fp_rate).text);
    return state.absent ? EXIT_NO : EXIT_YES;
}
