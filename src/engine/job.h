/* What a verb wants made of its inputs. */
#ifndef LAKAR_ENGINE_JOB_H
#define LAKAR_ENGINE_JOB_H

#include "engine/memory/budget.h"
#include "engine/time_plan.h"
#include "ingest/select/selection.h"

#include <lakar/file.h>

/* The sizes that the user typed; zero where they did not. */
typedef struct {
    lk_config config;
    uint64_t seed;
    bool has_seed;
} typed_sizes;

struct gathered;

/* Looks at the result while the inputs are still being read. */
typedef struct {
    void *context;
    /* Asked about ten times a second. `done` grows with the input; `*finish` ends the reading. */
    bool (*is_due)(void *context, uint64_t done, bool *finish);
    bool (*look)(void *context, struct gathered *so_far, failure *why);
    void (*end)(void *context); /* optional: the reading is over */
} observer;

typedef struct {
    const char *const *paths;
    size_t path_count;

    selection selection;
    lk_subject subject;
    bool subject_is_typed; /* then sketch files must have counted the same */

    typed_sizes sizes;
    unsigned log_parts;       /* built from logs, unless sizes or a sketch file say otherwise */
    unsigned useful_parts;    /* taken from sketch files; LK_ALL_PARTS if none may be dropped */
    unsigned needed_parts;    /* any one of these answers the question */
    const lk_contents *model; /* if set, logs are counted with its sizes */
    size_t rows;              /* of top keys that will be asked for */
    const lk_keys *watch;     /* if set, and all inputs are logs: count just these keys, exactly */

    time_plan time;
    const char *base;         /* if set, a sketch file to which the inputs are added */
    const observer *observer; /* optional; then the logs are not recorded as shards */

    bool takes_logs;
    bool records_shards;
    const char *shard; /* --shard */
    bool force;

    unsigned threads;
    budget *budget;
    void (*progress)(uint64_t done, uint64_t total); /* optional */
} job;

/* `config` with what was typed laid over it. */
lk_config with_typed_sizes(lk_config config, const typed_sizes *sizes);

/* Fails, naming the option, if a sketch file was built with other sizes than those typed. */
bool agrees_with_typed_sizes(const lk_config *config, uint64_t seed, const typed_sizes *sizes,
                             failure *why);

/* Such as "cms,hll,top". */
typedef struct {
    char text[64];
} part_list;

part_list list_parts(unsigned parts, const char *separator);

/* Whether no input is a pipe or the like. */
bool can_read_again(const job *work);

/* A path as messages show it. */
const char *input_name(const char *path);

#endif
