#include "base/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void failure_format(failure *why, const char *format, ...) {
    /* Formatted aside, so that a caller may wrap the message that is already there. */
    failure fresh;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    memcpy(why->message, fresh.message, strlen(fresh.message) + 1);
}
