/* No format is forced, so the input chooses its own. */
#include "records.h"

static const char *const tests[] = {"1!=5xx", "2>0.5", "1~a+"};

FUZZ_SELECTIONS({0}, {.fields = "k"}, {.fields = "2,1"}, {.fields = "2", .delimiter = ";"},
                {.needs_time = true}, {.where = tests, .where_count = 3},
                {.regex = "(?<k>\\w+)( \\d+)?"})
