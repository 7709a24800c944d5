#include "cli/intervals.h"
#include "cli/options/request.h"
#include "cli/output/grid.h"
#include "cli/output/terminal.h"
#include "cli/verbs/verbs.h"

#include <math.h>

enum { SETS = 4 };
static const char *const NAMES[SETS] = {"a", "b", "both", "either"};
static const char *const LABELS[SETS] = {"in A", "in B", "in both", "in either"};

/* Four places, rounded outwards. */
static figure jaccard_range(lk_interval jaccard, const char *separator) {
    if (jaccard.exact)
        return figure_of("%.4f%s%.4f", jaccard.estimate, separator, jaccard.estimate);
    return figure_of("%.4f%s%.4f", floor(jaccard.lower * 1e4) / 1e4, separator,
                     ceil(jaccard.upper * 1e4) / 1e4);
}

static void print_json(const lk_interval sets[SETS], lk_interval jaccard) {
    json_writer json = {.out = stdout};
    json_begin_object(&json, NULL);
    for (int i = 0; i < SETS; i++) {
        json_begin_object(&json, NAMES[i]);
        json_interval(&json, sets[i]);
        json_end_object(&json);
    }
    json_begin_object(&json, "jaccard");
    json_real(&json, "value", jaccard.estimate);
    json_real(&json, "lower", jaccard.lower);
    json_real(&json, "upper", jaccard.upper);
    json_end_object(&json);
    json_end_object(&json);
}

static void print_table(const lk_interval sets[SETS], lk_interval jaccard) {
    table grid = {.columns = "lrrb"};
    const char *const headings[] = {"keys", "count", "99% interval", ""};
    for (int i = 0; i < 4; i++) table_cell(&grid, "%s", headings[i]);
    for (int i = 0; i < SETS; i++) {
        table_cell(&grid, "%s", LABELS[i]);
        table_cell(&grid, "%s", grouped(in_whole_keys(sets[i]).count).text);
        table_cell(&grid, "%s", interval_range(sets[i]).text);
        table_bar(&grid, sets[i].estimate / sets[SETS - 1].estimate);
    }
    table_cell(&grid, "Jaccard");
    table_cell(&grid, "%.4f", jaccard.estimate);
    table_cell(&grid, "%s", jaccard.exact ? "exact" : jaccard_range(jaccard, " to ").text);
    table_bar(&grid, 0);
    table_print(&grid, true);
}

static void print_overlap(const options *given, const lk_overlap *found) {
    const lk_interval sets[SETS] = {found->a, found->b, found->both, found->either};
    if (given->json) {
        print_json(sets, found->jaccard);
    } else if (output_is_terminal()) {
        print_table(sets, found->jaccard);
    } else {
        for (int i = 0; i < SETS; i++)
            printf("%s\t%s\n", interval_columns(sets[i], given->bounds).text, NAMES[i]);
        printf("%.4f\t", found->jaccard.estimate);
        if (given->bounds) printf("%s\t", jaccard_range(found->jaccard, "\t").text);
        puts("jaccard");
    }
    if (!found->both.exact || !found->either.exact)
        remark("these are estimates; the 99%% interval of the keys in both is %s",
               interval_range(found->both).text);
}

exit_code run_overlap(const options *given, failure *why) {
    request asked;
    if (!request_init(&asked, given, (verb_needs){LK_HLL, LK_HLL | LK_EXACT, LK_HLL | LK_EXACT},
                      why))
        return EXIT_ERROR;
    gathered sides[2];
    lk_overlap found;
    bool ok = gather_pair(&asked.work, sides, why);
    if (ok && !budget_check(
                  &asked.budget,
                  lk_summary_overlap(sides[0].contents.summary, sides[1].contents.summary, &found),
                  NULL, 0, why))
        ok = failed(why, "cannot compare %s and %s: %s; save both with the same options",
                    input_name(asked.work.paths[0]), input_name(asked.work.paths[1]), why->message);
    if (ok) print_overlap(given, &found);
    gathered_free(&sides[0]);
    gathered_free(&sides[1]);
    return exit_for(ok);
}
