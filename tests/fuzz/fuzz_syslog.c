#include "records.h"

FUZZ_SELECTIONS({.format = "syslog", .fields = "time,host,app,pid,message"},
                {.format = "syslog", .fields = "facility,severity,msgid,data"})
