/* `save` with --checkpoint or --append. */
#ifndef LAKAR_CLI_VERBS_KEEP_SAVING_H
#define LAKAR_CLI_VERBS_KEEP_SAVING_H

#include "cli/options/request.h"

bool keep_saving(const options *given, job *work, failure *why);

#endif
