#include "cli/output/way_out.h"

#include "pages/document/facts.h"

#include <string.h>

#define READ_LOG_ALIKE "give the log the -f, --sum and --where that 'lakar info' shows for the file"

static const char *const WAYS_OUT[CAUSES] = {
    [CAUSE_MEMORY] = "raise --memory",
    [CAUSE_MEMORY_FOR_KEYS] = "raise --memory, or leave out --exact to count in fixed memory",
    [CAUSE_MEMORY_FOR_BUCKETS] =
        "use a longer --every, a shorter range with --last, --since or --until, or raise --memory",
    [CAUSE_MEMORY_FOR_SIZES] = "raise --memory or choose smaller sizes",
    [CAUSE_MEMORY_FOR_KEEP] = "raise --memory or lower --keep",
    [CAUSE_LOAD_LIMIT] = "if you trust the file, raise --memory",
    [CAUSE_NEEDS_CAPACITY] =
        "give --capacity: how many distinct keys it is to hold, in all shards together",
    [CAUSE_FULL] = "raise --capacity",
    [CAUSE_FULL_OVER_TIME] = "ask with --every, or save with a larger --capacity",
    [CAUSE_OVERFLOW] = "give --sum fewer decimal places, or larger units",
    [CAUSE_STRICT] = "without --strict such records are skipped",
    [CAUSE_NO_SUCH_WORD] = "-d sets another delimiter",
    [CAUSE_NOT_A_SKETCH] = "make one from a log with 'lakar save'",
    [CAUSE_WHICH_MEASURE] = "name one with the -f, --sum and --where that it was saved with",
    [CAUSE_LACKS_BUCKETS] = ("--every, --since, --until, --last and --half-life need them, so save "
                             "it with --every, as in --every 5m"),
    [CAUSE_NO_MULTIPLE] = "give --every a multiple",
    [CAUSE_REPEAT] = "leave one out, or use --force to count it twice",
    [CAUSE_SUBJECTS] = "use --force to go on all the same",
    [CAUSE_LOG_SUBJECT] = (READ_LOG_ALIKE ", or use --force to go on all the same"),
    [CAUSE_MEASURES] = "name the questions to keep with --ask",
    [CAUSE_LOG_MEASURES] = "give the log the -f and --ask that the file was saved with",
    [CAUSE_PARTS] = "name those to keep with --with",
    [CAUSE_NO_COMMON_PARTS] = "save every shard with the same --with or --exact",
    [CAUSE_PERIODS] = "give --every a multiple of both",
    [CAUSE_ONE_HAS_BUCKETS] = "save both with --every, or neither",
    [CAUSE_SIZES] = "save every shard with the same size options (--every changes their defaults)",
    [CAUSE_SATURATED] = "merge the other shards again",
    [CAUSE_LOG_ABSENT] =
        (READ_LOG_ALIKE
         ", or if the log has changed since, remove the .lk file that was saved from it"),
    [CAUSE_HOLDS_EARLIER_RUN] = "carry on from it with --append, or move it away",
    [CAUSE_EMPTIES] = "use --force if that is meant",
    [CAUSE_TAKEN] = "something else made it during this run, and it is left as it is",
};

figure options_for(const char *field) {
    static const char *const OTHERS[][2] = {{"key", "-f"},
                                            {"weight", "--sum"},
                                            {"filter", "--where"},
                                            {"width", "--epsilon or --width"},
                                            {"depth", "--delta or --depth"},
                                            {"with", "--with and --exact"}};
    for (size_t i = 0; i < sizeof OTHERS / sizeof *OTHERS; i++)
        if (strcmp(field, OTHERS[i][0]) == 0) return figure_of("%s", OTHERS[i][1]);
    return option_for(field);
}

failure way_out(const failure *why) {
    failure clause = {.message = ""};
    unsigned filters = lk_parts_with(LK_RECOGNISES) & ~lk_parts_with(LK_GROWS);
    if (why->cause == CAUSE_SAVED_SUBJECT || why->cause == CAUSE_SAVED_SIZE)
        failure_format(&clause, "; %s is fixed when a file is saved", options_for(why->field).text);
    else if (why->cause == CAUSE_CUTS_BASE)
        failure_format(&clause, "; to add to it, leave out %s", options_for(why->field).text);
    else if (why->cause == CAUSE_LACKS_PARTS)
        failure_format(&clause, "; save it with --with %s%s", lk_name_parts(why->parts, ",").text,
                       why->parts & filters ? " --capacity KEYS" : "");
    else if (WAYS_OUT[why->cause])
        failure_format(&clause, "; %s", WAYS_OUT[why->cause]);
    return clause;
}
