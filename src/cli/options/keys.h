/* The keys named by -e and --keys, unescaped, a round at a time so that any number fit. */
#ifndef LAKAR_CLI_OPTIONS_KEYS_H
#define LAKAR_CLI_OPTIONS_KEYS_H

#include "cli/options/options.h"
#include "engine/memory/budget.h"

typedef struct key_source key_source;

/* Fails if no keys were named. */
bool key_source_open(key_source **out, const options *given, const budget *account, failure *why);
void key_source_close(key_source *source);

/* The next round, valid until the one after it. With `fill`, it waits for a full one. */
bool key_source_next(key_source *source, bool fill, lk_keys *out, failure *why);

bool key_source_is_done(const key_source *source);

#endif
