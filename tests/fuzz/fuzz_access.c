#include "records.h"

FUZZ_SELECTIONS({.format = "access", .fields = "path"}, {.format = "access", .fields = "ip"},
                {.format = "access", .fields = "vhost,user,time,method,url,query,protocol"},
                {.format = "access", .fields = "status,referer,agent,extra", .sum = "bytes"})
