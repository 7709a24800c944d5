#include "cli/counts.h"
#include "cli/request.h"
#include "cli/terminal.h"
#include "cli/verbs.h"
#include "run/rank.h"

enum { DEFAULT_ROWS = 10 };

static bool could_be_outranked(const lk_ranking *ranking, size_t asked) {
    if (ranking->complete) return false;
    if (ranking->count < asked) return true;
    for (size_t i = 0; i < ranking->count; i++)
        if (lk_amount_compare(ranking->ceiling, ranking->rows[i].answer.lower) > 0) return true;
    return false;
}

static const char *what_would_help(const gathered *inputs) {
    if (inputs->sketch_files) return "save with a larger --keep";
    return can_recount(inputs) ? "raise --memory or use --exact"
                               : "read from a file, raise --memory or use --exact";
}

static void remark_on_ranking(const gathered *inputs, const lk_ranking *ranking, size_t asked,
                              const inexactness *seen) {
    clause counts = describe_inexactness(seen);
    if (!could_be_outranked(ranking, asked)) {
        if (counts.text[0]) remark("%s", counts.text);
        return;
    }
    const char *others = ranking->count < asked ? "other keys are left out, as their counts are "
                                                  "unknown or mostly error, and may each have"
                                                : "a key not shown could outrank one shown, with";
    remark("%s%s%s up to %s; to see more, %s", counts.text, counts.text[0] ? "; " : "", others,
           grouped_amount(ranking->ceiling).text, what_would_help(inputs));
}

exit_code run_top(const options *given, failure *why) {
    request asked;
    if (!request_init(&asked, given,
                      (verb_needs){LK_TOP, LK_TOP | LK_CMS | LK_EXACT, LK_TOP | LK_EXACT}, why))
        return EXIT_ERROR;
    size_t limit = asked.work.rows = given->rows ? given->rows : DEFAULT_ROWS;
    gathered inputs;
    lk_ranking ranking = {0};
    bool ok = gather_and_remark(&asked.work, &inputs, why) &&
              rank_keys(&asked.work, &inputs, limit, &ranking, why);
    clear_progress();
    if (ok) {
        inexactness seen = {0};
        print_counts(given, inputs.contents.summary, ranking.rows, ranking.count, &seen);
        remark_on_ranking(&inputs, &ranking, limit, &seen);
    }
    lk_ranking_free(&ranking);
    gathered_free(&inputs);
    return exit_for(ok);
}
