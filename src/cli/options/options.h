/* The one table of options, from which come the parser, the help, the man page and completions. */
#ifndef LAKAR_CLI_OPTIONS_OPTIONS_H
#define LAKAR_CLI_OPTIONS_OPTIONS_H

#include "base/failure.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char **items;
    size_t count;
} text_list;

typedef struct {
    uint64_t value;
    bool given;
} optional_count;

/* What was typed. Anything not given is NULL, false or zero. */
typedef struct {
    text_list inputs;

    uint64_t rows;
    text_list keys;
    const char *keys_file, *output;

    const char *delimiter, *format, *regex, *sum, *decimal;
    text_list fields, where, questions;

    const char *with;
    double epsilon, delta, fp_rate;
    uint64_t width, depth, counter_bits, precision, keep, capacity;
    optional_count seed;

    uint64_t events, distinct, key_size;
    const char *error;

    const char *time, *time_format, *zone, *every, *since, *until, *last, *half_life, *checkpoint;

    uint64_t memory, threads;
    const char *shard;

    bool absent_only, strict, exact, removable, live, append, json, bounds, force, help;
} options;

/* A verb takes an option if it lists the option's group. */
typedef enum {
    TAKES_ROWS = 1 << 0,
    TAKES_KEYS = 1 << 1,
    TAKES_ABSENT_ONLY = 1 << 2,
    TAKES_OUTPUT = 1 << 3,
    TAKES_FORMAT = 1 << 4,
    TAKES_PARTS = 1 << 5,
    TAKES_SIZES = 1 << 6,
    TAKES_MEMORY = 1 << 7,
    TAKES_THREADS = 1 << 8,
    TAKES_SHARD = 1 << 9,
    TAKES_FORCE = 1 << 10,
    TAKES_JSON = 1 << 11,
    TAKES_BOUNDS = 1 << 12,
    TAKES_HELP = 1 << 13,
    TAKES_PLAN = 1 << 14,
    TAKES_TIME_FIELD = 1 << 15,
    TAKES_SPAN = 1 << 16,
    TAKES_EVERY = 1 << 17,
    TAKES_HALF_LIFE = 1 << 18,
    TAKES_LIVE = 1 << 19,
    TAKES_CHECKPOINT = 1 << 20,
    TAKES_SUBJECT = 1 << 21,
    TAKES_QUESTIONS = 1 << 22,
} option_group;

typedef enum {
    VALUE_FLAG,
    VALUE_TEXT,
    VALUE_TEXTS,          /* may be repeated */
    VALUE_COUNT,          /* 1000, 1e3, 1,000 or 1k, from `least` to `most` */
    VALUE_OPTIONAL_COUNT, /* may be zero */
    VALUE_BYTES,          /* 64M */
    VALUE_FRACTION,       /* 0.01 or 1%, strictly between 0 and 1 */
} value_type;

typedef struct {
    const char *heading; /* starts a section of the help; set on its first option */
    char letter;
    const char *name;
    const char *value_name;
    option_group group;
    value_type type;
    size_t offset;
    uint64_t least, most;
    const char *choices; /* offered by completions, separated by spaces */
    const char *help;
} option_spec;

/* Ends with an entry that has no name. */
extern const option_spec OPTION_TABLE[];

/* Reads the arguments after the verb. Release `out` with options_free(), also after a failure. */
bool parse_options(const char *verb_name, unsigned groups, char **arguments, options *out,
                   failure *why);

/* The same for a question of --ask, which starts from the options `outside` it, but for their
 * inputs and -f. */
bool parse_options_within(const char *verb_name, unsigned groups, char **arguments,
                          const options *outside, options *out, failure *why);
void options_free(options *given);

/* Whether they say what to count, in place of whatever a file has counted. */
static inline bool names_a_subject(const options *given) {
    return given->fields.count || given->regex || given->sum || given->where.count ||
           given->questions.count;
}

/* Those that were named, or else standard input. */
static inline text_list inputs_of(const options *given) {
    static const char *standard_input = "-";
    return given->inputs.count ? given->inputs : (text_list){&standard_input, 1};
}

#endif
