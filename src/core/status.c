#include "core/status.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

const char *lk_version(void) {
    return LAKAR_VERSION;
}

const char *lk_status_text(lk_status status) {
    switch (status) {
    case LK_OK: return "no error";
    case LK_ENOMEM: return "out of memory";
    case LK_ERANGE: return "an argument is out of range";
    case LK_EFULL: return "the structure is full";
    case LK_EOVERFLOW: return "an exact figure does not fit 64 bits";
    case LK_EMISSING: return "the structure that this needs is not there";
    case LK_EWRITE: return "the write failed";
    case LK_ENOTLK: return "not a .lk file";
    case LK_EVERSION: return "the file was written by a later release of lakar";
    case LK_ECORRUPT: return "the file is truncated or damaged";
    case LK_ELIMIT: return "the file needs more memory than the load limit allows";
    case LK_ESEED: return "the seed differs";
    case LK_EWIDTH: return "the Count-Min width differs";
    case LK_EDEPTH: return "the Count-Min depth differs";
    case LK_EBITS: return "the Count-Min counter bits differ";
    case LK_EGEOMETRY: return "the filters differ in size";
    case LK_EPARTS: return "they hold different structures";
    case LK_EPERIOD: return "their time buckets do not line up";
    case LK_ESUBJECT: return "they counted different things";
    case LK_EDUPLICATE: return "a shard would be counted twice";
    case LK_EABSENT: return "what is to be removed did not go in";
    case LK_ESATURATED: return "a saturated counter cannot be lowered";
    case LK_EFORGET: return "the structure cannot forget keys";
    case LK_EUNKNOWN: return "the structure cannot give this figure";
    }
    return "unknown status";
}

void lk__explain(lk_error *why, const char *format, ...) {
    if (!why) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why->message, sizeof why->message, format, arguments);
    va_end(arguments);
    why->detail = 0;
    why->field = NULL;
}

lk_status lk__check_seeds(uint64_t a, uint64_t b, lk_error *why) {
    if (a == b) return LK_OK;
    return refuse(why, LK_ESEED, "the seed differs: %" PRIu64 " and %" PRIu64, a, b);
}
