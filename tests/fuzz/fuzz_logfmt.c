#include "records.h"

FUZZ_SELECTIONS({.format = "logfmt", .fields = "k,Msg"},
                {.format = "logfmt", .fields = "k", .sum = "n"})
