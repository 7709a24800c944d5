/* How the command's layers report an error: return false and leave a sentence for the user. */
#ifndef LAKAR_BASE_FAILURE_H
#define LAKAR_BASE_FAILURE_H

#include <stdbool.h>

/* The message names the file, line or option, and the way out. It may quote input as it is:
 * control bytes are escaped when it is printed. */
typedef struct {
    char message[2048];
} failure;

void failure_format(failure *why, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* `return failed(why, ...)`. A macro, so that analysers see that it is false. */
#define failed(why, ...) (failure_format((why), __VA_ARGS__), false)

#endif
