#include "base/spelling.h"
#include "cli/options/manual.h"
#include "cli/output/terminal.h"
#include "cli/output/way_out.h"
#include "cli/verbs/verbs.h"

#include <lakar/common.h>

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const verb *find_verb(const char *name, failure *why) {
    suggestion search = {.typed = name};
    for (const verb *entry = VERB_TABLE; entry->name; entry++) {
        if (strcmp(entry->name, name) == 0) return entry;
        suggestion_offer(&search, entry->name);
    }
    if (search.best)
        failure_format(why, "unknown verb '%s'; did you mean '%s'?", name, search.best);
    else
        failure_format(
            why,
            "'%s' is not a verb; begin with one, as in 'lakar top FILE', or see 'lakar --help'",
            name);
    return NULL;
}

static exit_code run_verb(const char *name, char **arguments, failure *why) {
    const verb *chosen = find_verb(name, why);
    if (!chosen) return EXIT_ERROR;
    options given;
    exit_code code = exit_for(parse_options(name, chosen->groups, arguments, &given, why));
    if (code == EXIT_YES && given.help)
        print_verb_help(chosen);
    else if (code == EXIT_YES)
        code = chosen->run(&given, why);
    options_free(&given);
    return code;
}

static bool is_one_of(const char *argument, const char *word, const char *option,
                      const char *letter) {
    return strcmp(argument, word) == 0 || strcmp(argument, option) == 0 ||
           strcmp(argument, letter) == 0;
}

static exit_code dispatch(char **arguments, failure *why) {
    const char *first = arguments[0];
    if (!first) {
        print_overview(stderr);
        return exit_for(failed(why, "name a verb"));
    }
    if (is_one_of(first, "help", "--help", "-h")) {
        if (arguments[1]) return run_verb(arguments[1], (char *[]){"--help", NULL}, why);
        print_overview(stdout);
        return EXIT_YES;
    }
    if (is_one_of(first, "version", "--version", "-V")) {
        printf("lakar %s (%s)\n", lk_version(), lk_kernel());
        return EXIT_YES;
    }
    if (strcmp(first, "--generate") == 0) return exit_for(generate_support_file(arguments[1], why));
    return run_verb(first, arguments + 1, why);
}

static bool choose_kernel(failure *why) {
    const char *name = getenv("LAKAR_KERNEL");
    return !name || !name[0] || lk_use_kernel(name) == LK_OK ||
           failed(why, "LAKAR_KERNEL is '%s'; this machine runs 'portable' or '%s'", name,
                  lk_kernel());
}

int main(int count, char **arguments) {
    /* A closed pipe ends us in silence, whatever the parent set; a file size limit is an error. */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
    failure why = {.message = ""};
    exit_code code = choose_kernel(&why) ? dispatch(arguments + (count > 0), &why) : EXIT_ERROR;
    if (code != EXIT_ERROR && (fflush(stdout) != 0 || ferror(stdout)))
        code = exit_for(failed(&why, "cannot write standard output: %s", strerror(errno)));
    if (code == EXIT_ERROR) remark("%s%s", why.message, way_out(&why).message);
    return (int)code;
}
