/* A file that a run keeps up to date, or adds to, and that no other run may write meanwhile. */
#ifndef LAKAR_ENGINE_OUTPUT_CHECKPOINT_H
#define LAKAR_ENGINE_OUTPUT_CHECKPOINT_H

#include "engine/inputs.h"

typedef struct {
    const char *path;
    int held;       /* the file as this run last knew it, locked; -1 while there is none */
    bool has_saved; /* it held something when the run's turn began */
    bool appends, is_endless;
    /* For each topic, the shard that stands for this run, without what it has counted. */
    lk_shard shards[LK_MAX_MEASURES];
    char name[96];
} checkpoint;

/* Waits while another run has its turn. Fails if that run is endless, as one on a pipe may be, or
 * if the file holds something and `append` is false. Close it also after a failure. */
bool checkpoint_open(checkpoint *out, const char *path, bool append, bool is_endless, failure *why);
void checkpoint_close(checkpoint *file);

/* If the set has an observer, all that the run has read so far is listed as one shard, the same one
 * each time. */
bool checkpoint_write(checkpoint *file, const job *work, input_set *so_far, failure *why);

#endif
