#include "cli/verbs/verbs.h"

enum {
    READS_FILES = TAKES_HELP | TAKES_PARTS | TAKES_MEMORY | TAKES_FORCE | TAKES_THREADS,
    READS_LOGS = READS_FILES | TAKES_SUBJECT | TAKES_FORMAT | TAKES_SIZES,
    READS_TIMES = TAKES_TIME_FIELD | TAKES_SPAN,
    ANSWERS = READS_LOGS | READS_TIMES | TAKES_JSON,
    ANSWERS_BY_TIME = ANSWERS | TAKES_EVERY,
};

/* clang-format off */
const verb VERB_TABLE[] = {
    {"top", run_top, ANSWERS_BY_TIME | TAKES_HALF_LIFE | TAKES_LIVE | TAKES_ROWS | TAKES_BOUNDS, "[-n N] [INPUT...]",
     "the heaviest keys",
     "Exact up to 100,000 distinct keys. Beyond that, log files are read a second time if one pass\n"
     "has not proven the counts. Any count that is not exact is an upper bound, and is reported so.",
     "lakar top -f path access.log"},
    {"count", run_count, ANSWERS_BY_TIME | TAKES_HALF_LIFE | TAKES_KEYS | TAKES_BOUNDS, "-e KEY... | --keys FILE [INPUT...]",
     "how often some keys occurred",
     "Exact from logs. From a .lk file, a count is never too low, and has certain bounds.",
     "lakar count -e /favicon.ico hour.lk"},
    {"distinct", run_distinct, ANSWERS_BY_TIME | TAKES_LIVE | TAKES_BOUNDS, "[INPUT...]",
     "how many different keys there were",
     "Exact up to 8,192 keys, and then an estimate with a 99% interval.",
     "lakar distinct -f ip access.log"},
    {"seen", run_seen, ANSWERS_BY_TIME | TAKES_KEYS | TAKES_ABSENT_ONLY, "-e KEY... | --keys FILE [INPUT...]",
     "whether some keys were there",
     "Answers yes or no from logs, and probably or no from a filter in a .lk file.\n"
     "Exits 0 if all keys were seen, and 1 if not.",
     "lakar seen -f ip -e 203.0.113.7 access.log"},
    {"save", run_save, TAKES_QUESTIONS | READS_LOGS | READS_TIMES | TAKES_EVERY | TAKES_CHECKPOINT | TAKES_OUTPUT | TAKES_SHARD, "-o OUT.lk [INPUT...]",
     "turn logs into a small sketch file",
     "One pass serves every -f, each with the default structures, and every question of --ask.\n"
     "Files saved with the same options merge into what one pass would have built.",
     "lakar save -f path -o web1.lk access.log"},
    {"merge", run_merge, TAKES_QUESTIONS | READS_FILES | TAKES_SPAN | TAKES_EVERY | TAKES_OUTPUT, "-o OUT.lk FILE.lk...",
     "combine sketch files",
     "Refuses a shard that would be counted twice, and files that counted different things.\n"
     "Files with different measures merge for the questions that --ask names.",
     "lakar merge -o hour.lk web1.lk web2.lk"},
    {"remove", run_remove, TAKES_QUESTIONS | READS_LOGS | TAKES_OUTPUT | TAKES_KEYS | TAKES_SHARD, "-o OUT.lk FROM.lk [INPUT...]",
     "take a shard, or keys, back out of a sketch file",
     "Only Count-Min, cuckoo filters and exact tables can forget; --with drops the other structures.\n"
     "Keys that are not a recorded shard are assumed to have been added, and the file says so.",
     "lakar remove --with cms -o rest.lk hour.lk web2.lk"},
    {"diff", run_diff, ANSWERS_BY_TIME | TAKES_ROWS | TAKES_BOUNDS, "BEFORE AFTER | --every TIME [INPUT...]",
     "the keys that rose and fell most",
     "Between two inputs or, with --every, between each time bucket and the one before.\n"
     "Exact from logs where top is. Otherwise a change is the middle of its certain bounds.",
     "lakar diff yesterday.lk today.lk"},
    {"overlap", run_overlap, ANSWERS | TAKES_BOUNDS, "A B",
     "distinct keys in each of two inputs, in both and in either",
     "Exact while both are small, and then estimates with 99% intervals.",
     "lakar overlap -f ip monday.log tuesday.log"},
    {"info", run_info, ANSWERS_BY_TIME, "FILE.lk...",
     "what a sketch file holds, and its present error",
     "Equal digests mean equal state.",
     "lakar info hour.lk"},
    {"plan", run_plan, TAKES_HELP | TAKES_PLAN | TAKES_MEMORY | TAKES_JSON, "QUESTION [--error X] [--memory SIZE]",
     "which structure and size suit a question and a budget",
     "QUESTION is frequency, membership, distinct or heaviest. --error gives the least memory for\n"
     "that error, and --memory the least error for a structure of that size.",
     "lakar plan frequency --events 2e9 --distinct 50e6 --error 10000"},
    {"report", run_report, TAKES_QUESTIONS | ANSWERS_BY_TIME | TAKES_OUTPUT | TAKES_ROWS, "-o OUT.html [INPUT...]",
     "a page about logs or sketch files",
     "One HTML file that needs no network: totals, the heaviest keys, the shards inside and each\n"
     "structure's present error. With time buckets, also curves and the biggest movers.",
     "lakar report -f path -o report.html access.log"},
    {"compare", run_compare, (ANSWERS & ~(TAKES_THREADS | TAKES_FORCE | READS_TIMES)) | TAKES_OUTPUT | TAKES_KEYS, "[A B] [-o OUT.html]",
     "every structure and its merge, beside the exact answer",
     "Runs eight experiments on two logs, or on two built-in streams, and prints what it measured.\n"
     "It keeps every key in an exact table. Without --capacity, the filters are sized from the data.",
     "lakar compare -f ip -o compare.html monday.log tuesday.log"},
    {"peek", run_peek, TAKES_HELP | TAKES_SUBJECT | TAKES_FORMAT | TAKES_TIME_FIELD | TAKES_JSON, "[INPUT...]",
     "a log's format, its fields, and the keys that would be counted",
     "Reads only the start of each input. Give it the options that you mean to count with.",
     "lakar peek -f method,path access.log"},
    {0},
};
/* clang-format on */
