#include "records.h"

FUZZ_SELECTIONS({.format = "json", .fields = "k"},
                {.format = "json", .fields = "a,a.b,a.b[1].c,A.b.0"},
                {.format = "json", .fields = "k", .sum = "n"})
