#include "cli/intervals.h"
#include "cli/request.h"
#include "cli/terminal.h"
#include "cli/verbs.h"

static void print_distinct(const options *given, lk_interval keys) {
    if (given->json) {
        json_writer json = {.out = stdout};
        json_begin_object(&json, NULL);
        json_interval(&json, keys);
        json_end_object(&json);
    } else if (output_is_terminal()) {
        printf("%s%s\n", keys.exact ? "" : "about ",
               counted(in_whole_keys(keys).count, "distinct key").text);
    } else {
        puts(interval_columns(keys, given->bounds).text);
    }
    if (!keys.exact)
        remark("this is an estimate; its 99%% interval is %s", interval_range(keys).text);
}

exit_code run_distinct(const options *given, failure *why) {
    request asked;
    if (!request_init(&asked, given, (verb_needs){LK_HLL, LK_HLL | LK_EXACT, LK_HLL | LK_EXACT},
                      why))
        return EXIT_ERROR;
    gathered inputs;
    lk_interval keys;
    bool ok = gather_and_remark(&asked.work, &inputs, why) &&
              budget_check(&asked.budget, lk_summary_distinct(inputs.contents.summary, &keys), NULL,
                           0, why);
    if (ok) print_distinct(given, keys);
    gathered_free(&inputs);
    return exit_for(ok);
}
