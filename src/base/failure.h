/* How the command's layers report an error: return false and leave a sentence for the user. */
#ifndef LAKAR_BASE_FAILURE_H
#define LAKAR_BASE_FAILURE_H

#include <stdbool.h>

/* The message names the file or line at fault. It may quote input as it is: control bytes are
 * escaped when it is printed. Wrapping it in another leaves the other fields as they are. */
typedef struct {
    char message[2048];
    unsigned cause;    /* one of engine/cause.h, for which the front end words the way out; or 0 */
    const char *field; /* the size or the piece of a subject at fault, or NULL */
    unsigned parts;    /* the structures that would help */
} failure;

void failure_format(failure *why, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* `return failed(why, ...)`. A macro, so that analysers see that it is false. */
#define failed(why, ...) (failure_format((why), __VA_ARGS__), false)

#endif
