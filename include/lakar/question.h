/* Questions, and the table that answers each of them. */
#ifndef LAKAR_QUESTION_H
#define LAKAR_QUESTION_H

#include <lakar/measure.h>

LK_BEGIN

typedef enum {
    LK_ASK_ANY, /* for choosing a measure by its subject alone */
    LK_ASK_TOP,
    LK_ASK_COUNT,
    LK_ASK_DISTINCT,
    LK_ASK_SEEN,
    LK_ASK_DIFF,
    LK_ASK_OVERLAP
} lk_question_kind;

/* "top", "count" and so on; NULL for any other. */
const char *lk_question_name(lk_question_kind kind);

enum { LK_DEFAULT_ROWS = 10 };

/* Set `kind` and what it needs, and zero the rest. */
typedef struct {
    lk_question_kind kind;
    lk_subject subject; /* chooses among a book's measures */

    size_t limit;  /* top and diff: rows for each period and direction; 0 for the default */
    bool doubtful; /* top: also list rows that are mostly error */
    lk_keys keys;  /* count and seen */

    const lk_span *span; /* NULL for all time */
    int64_t every;       /* an answer for each period of this length that holds records */
    double half_life;    /* top and count: as lk_timeline_decayed_top(); `every` plays no part */

    /* Overlap and diff compare with this. With `every`, diff compares with the period before. */
    const lk_measure *before;
} lk_question;

/* The parts that serve a kind of question. */
typedef struct {
    unsigned answering; /* any one of these gives an answer */
    unsigned useful;    /* these can make it tighter */
    unsigned usual;     /* to build, in fixed memory, for asking it later */
} lk_question_parts;

lk_question_parts lk_parts_for(lk_question_kind kind);

typedef struct {
    int64_t time; /* with `every`: the start of the row's period */
    lk_key key;   /* for overlap: "a", "b", "both", "either" or "jaccard" */
    /* Top and count: the key's count. Diff: its change. Seen: 1 if it was and 0 if not, so that
     * bounds of 0 and 1 mean "probably". */
    lk_answer count;
    lk_interval estimate; /* distinct and overlap */
    double total;         /* of which the count is a share; 0 if shares mean nothing */
} lk_table_row;

typedef enum {
    LK_REMARK_INEXACT,   /* `rows` have bounds up to `size` apart, and likely up to `likely_size` */
    LK_REMARK_ESTIMATED, /* `rows` have 99% intervals that reach up to the share `size` above */
    LK_REMARK_PROBABLE,  /* `rows` are only probably seen, at false-positive rates up to `size` */
    LK_REMARK_LEFT_OUT,  /* top and diff: keys are left out, none with more than `ceiling` */
    LK_REMARK_DISPLACED, /* one of those, with up to `ceiling`, may belong in the table; `rows`
                            lists have fewer rows than were asked for */
    LK_REMARK_WIDENED,   /* the span cuts through buckets, so `span` is what was answered */
    LK_REMARK_KINDS
} lk_remark_kind;

typedef struct {
    lk_remark_kind kind;
    uint64_t rows;
    double size, likely_size;
    lk_amount ceiling;
    lk_span span;
} lk_remark;

/* Starts as zeros. Each question adds its rows and remarks. */
typedef struct {
    lk_table_row *rows; /* with their keys */
    size_t count;
    lk_remark remarks[LK_REMARK_KINDS];
    size_t remark_count;

    /* Optional. Is lent each row instead of `rows`; a status other than LK_OK ends the question. */
    lk_status (*receive)(void *context, const lk_table_row *row);
    void *context;

    const lk_allocator *allocator; /* optional; otherwise that of the first measure asked */

    /* Private. */
    lk_buffer row_memory;
    struct lk_key_page *key_memory;
} lk_table;

/* Releases the rows. The remarks stay, and go on adding up if the table is used again. */
void lk_table_free(lk_table *table);

/* NULL if the table has no such remark. */
const lk_remark *lk_table_remark(const lk_table *table, lk_remark_kind kind);

/* LK_ESUBJECT if diff or overlap would set different things against each other. Filters may differ,
 * since comparing two selections of one thing is a fair question, and so may weights for overlap.
 */
lk_status lk_measure_comparable(const lk_measure *a, const lk_measure *b, lk_question_kind kind,
                                lk_error *why);

/* LK_EMISSING if no part can answer; LK_EPERIOD if the buckets do not allow the question's times;
 * LK_ERANGE, LK_ESEED, LK_EFULL, LK_ENOMEM. After a failure the table may hold some rows. */
lk_status lk_measure_ask(const lk_measure *measure, const lk_question *question, lk_table *out,
                         lk_error *why);

LK_END

#endif
