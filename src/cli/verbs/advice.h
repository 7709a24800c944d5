/* Chooses a structure and its size for a question, a stream and a budget. */
#ifndef LAKAR_CLI_VERBS_ADVICE_H
#define LAKAR_CLI_VERBS_ADVICE_H

#include "base/failure.h"
#include "base/figure.h"

#include <lakar/summary.h>

typedef enum { FREQUENCY, MEMBERSHIP, DISTINCT, HEAVIEST, QUESTIONS } question;

/* Zero where the user did not say. */
typedef struct {
    question asked;
    uint64_t events, keys, key_size;
    double error; /* a share: of the events, of the keys, or of the look-ups for absent keys */
    bool wants_exact, removes;
    uint64_t memory;
} requirements;

typedef struct {
    lk_part part;
    size_t memory;        /* 0 if unknown, or if the sketch cannot be built */
    double error;         /* as in `requirements` */
    uint64_t exact_up_to; /* keys, for HyperLogLog */
    uint64_t max_count;   /* of a key that can still be removed from a cuckoo filter */
    figure options;
} choice;

typedef struct {
    choice chosen;
    const char *reason;
    size_t exact_memory; /* 0 if the number of keys is unknown */
    bool exact_is_required, exact_is_smaller;
} advice;

/* The largest share of two significant digits that is at most `share`. */
double round_share_down(double share);

/* Fails if nothing meets the error within the memory. Membership needs `keys`. */
bool advise(const requirements *wanted, advice *out, failure *why);

#endif
