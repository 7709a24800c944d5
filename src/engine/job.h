/* What a verb wants made of its inputs. It is set up once, and nothing changes it. */
#ifndef LAKAR_ENGINE_JOB_H
#define LAKAR_ENGINE_JOB_H

#include "engine/memory/budget.h"
#include "engine/range.h"
#include "ingest/select/selection.h"

#include <lakar/file.h>

/* One measure that is wanted: how logs give it, and how it is found in a file. */
typedef struct {
    selection selection;
    lk_subject subject;   /* of what the selection gives */
    lk_question question; /* its subject is the part of that which the user named */
    unsigned kinds;       /* a bit for each kind of question that it is for */
    unsigned parts;       /* built from logs, unless a sketch file or `sizes` say otherwise */
    lk_config sizes;      /* as the user chose them; zero elsewhere */
} topic;

typedef enum {
    FOR_ANSWER, /* to one question, so files keep only the buckets that it asks for */
    FOR_PAGE,   /* which describes the inputs, and ranks their keys */
    FOR_FILE,   /* or to be described as one: with its ledger, and in the shapes that were chosen */
} job_purpose;

typedef struct {
    job_purpose purpose;
    const topic *topics;
    size_t topic_count;
    bool takes_all; /* files bring all their measures; the first topic's sizes hold for each */
    time_range range;

    uint64_t seed;
    bool has_seed;     /* the user chose it */
    const char *shard; /* optional: a name for all the logs together */
    unsigned flags;    /* for merges */

    unsigned threads;
    budget *budget;
    void (*progress)(uint64_t done, uint64_t total); /* optional */
} job;

static inline unsigned parts_built(const topic *wanted) {
    return wanted->sizes.parts ? wanted->sizes.parts : wanted->parts;
}

/* Whether the topic's buckets stay apart in the result. */
static inline bool keeps_buckets(const job *work, const topic *wanted) {
    return wanted->question.every || wanted->question.half_life > 0 || work->purpose != FOR_ANSWER;
}

/* The length of the buckets that its logs are put in, unless a file beside them has its own. */
int64_t period_for_logs(const job *work, const topic *wanted);

/* The parts that serve any of its questions; and whether `parts` can answer all of them. */
unsigned useful_parts(const topic *wanted);
bool can_answer(const topic *wanted, unsigned parts, lk_question_kind *unanswered);

/* The topic's measure in a book, or NULL. A book of one measure always gives that. */
lk_measure *measure_for(const topic *wanted, const lk_book *book);

#endif
