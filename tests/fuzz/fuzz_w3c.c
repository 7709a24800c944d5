#include "records.h"

FUZZ_SELECTIONS({.format = "w3c", .fields = "ip,url,3"},
                {.format = "w3c", .fields = "status", .needs_time = true})
