#include "records.h"

FUZZ_SELECTIONS({.format = "alb", .fields = "ip,host,path,query,protocol", .sum = "bytes"},
                {.format = "alb", .fields = "agent,conn_trace_id"})
