/* The options that would mend a failure. */
#ifndef LAKAR_CLI_OUTPUT_WAY_OUT_H
#define LAKAR_CLI_OUTPUT_WAY_OUT_H

#include "base/figure.h"
#include "engine/cause.h"

/* A clause to follow its message, or "". */
failure way_out(const failure *why);

/* The options that set a size or a piece of a subject. */
figure options_for(const char *field);

#endif
