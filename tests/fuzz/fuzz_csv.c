#include "records.h"

FUZZ_SELECTIONS({.format = "csv", .fields = "k,name"}, {.format = "csv", .fields = "2", .sum = "3"})
