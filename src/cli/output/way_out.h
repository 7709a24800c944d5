/* The options that would mend a failure. */
#ifndef LAKAR_CLI_OUTPUT_WAY_OUT_H
#define LAKAR_CLI_OUTPUT_WAY_OUT_H

#include "engine/cause.h"

/* A clause to follow its message, or "". */
failure way_out(const failure *why);

#endif
