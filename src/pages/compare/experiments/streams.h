/* Two streams as the experiments need them: each counted exactly, and sketched on its way past. */
#ifndef LAKAR_PAGES_COMPARE_EXPERIMENTS_STREAMS_H
#define LAKAR_PAGES_COMPARE_EXPERIMENTS_STREAMS_H

#include <lakar/lakar.h>

/* What a structure was built from. ONE_PASS is A followed by B. */
typedef enum { STREAM_A, STREAM_B, ONE_PASS, SOURCES } stream_id;

enum { STREAMS = 2, BATCH_KEYS = 512 };

typedef struct {
    lk_config config;
    lk_options options;
    uint64_t records[STREAMS];
    lk_summary *exact[STREAMS];
    lk_summary *sketches[SOURCES]; /* Count-Min and HyperLogLog; one pass also has top keys */
} streams;

/* Release `out` with streams_close(), also after a failure. */
lk_status streams_open(streams *out, const lk_config *config, const lk_options *options,
                       lk_error *why);
void streams_close(streams *input);

/* At most BATCH_KEYS keys, none with a negative weight. All of A must come before B. */
lk_status streams_add(streams *input, stream_id stream, lk_keys keys, const lk_weights *weights);

/* Fills both with made-up page views: skewed, overlapping, and the same on every run. */
lk_status streams_add_examples(streams *input);

/* The true counts of at most BATCH_KEYS keys in both streams together, in the units of one pass. */
void count_truly(const streams *input, lk_keys keys, uint64_t *out);

/* `units` of a structure that was built from `from`. */
lk_amount amount_in(const streams *input, stream_id from, uint64_t units);

typedef enum {
    ONLY_IN_A = 1,
    IN_BOTH = 2,
    ONLY_IN_B = 4,
    IN_NEITHER = 8, /* made up, checked against both streams, and without end */
    IN_A = ONLY_IN_A | IN_BOTH,
    IN_B = ONLY_IN_B | IN_BOTH,
    IN_ONE = ONLY_IN_A | ONLY_IN_B,
    IN_EITHER = IN_A | IN_B,
    IN_ANY_OR_NONE = IN_EITHER | IN_NEITHER,
} key_set;

/* Gives each key of a set once, in the same order every time; made-up keys come last. */
typedef struct {
    const streams *input;
    unsigned wanted[STREAMS]; /* the part of the set that is taken from each exact table */
    bool makes_keys_up;
    unsigned stream;
    size_t cursor;
    uint64_t next_made_up;
    uint64_t left; /* keys still to give; may be raised to go on */
    lk_keys keys;  /* the present batch, with hashes */
    lk_key texts[BATCH_KEYS];
    uint64_t numbers[BATCH_KEYS], hashes[BATCH_KEYS];
} key_walk;

#define ALL_KEYS UINT64_MAX

key_walk walk_keys(const streams *input, key_set set, uint64_t limit);

/* The same for keys in neither stream, and unlike any that walk_keys() makes up. */
key_walk walk_strangers(const streams *input, uint64_t limit);

/* Sets `walk->keys`; false at the end. */
bool next_keys(key_walk *walk);

#endif
