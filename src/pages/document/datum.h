/* One value of a document, which knows how people read it and how JSON holds it. */
#ifndef LAKAR_PAGES_DOCUMENT_DATUM_H
#define LAKAR_PAGES_DOCUMENT_DATUM_H

#include "base/figure.h"
#include "base/json.h"

typedef struct {
    double lower, upper;
} extent;

typedef enum {
    DATUM_NONE,
    DATUM_AMOUNT,
    DATUM_COUNT,
    DATUM_BYTES,
    DATUM_SHARE,
    DATUM_TALLY,
    DATUM_FACTOR,
    DATUM_INTERVAL,
    DATUM_ANSWER,
    DATUM_CHANGE,
    DATUM_FIGURE,
    DATUM_FLAG,
    DATUM_CHECK,
    DATUM_WORDS,
    DATUM_TEXT,
    DATUM_KEY,
    DATUM_TIME,
    DATUM_LIST,
    DATUM_BAR,
    DATUM_CURVE,
} datum_kind;

typedef enum { EXACTLY, ABOUT, AT_MOST } certainty;

/* Texts and arrays are borrowed. */
typedef struct {
    datum_kind kind;
    certainty certainty;
    bool hides_range; /* from people, who find it elsewhere in the document */
    bool is_column;   /* a pipe gets it */
    size_t size;      /* of a list or curve */
    union {
        uint64_t count;
        lk_amount amount;
        double real;
        lk_interval interval;
        lk_answer answer;
        bool flag;
        lk_key text;
        int64_t time;
        extent bar;
        struct {
            uint64_t hits, tries;
        } tally;
        const uint64_t *list;
        const lk_answer *curve;
    };
} datum;

datum no_datum(void);
datum as_count(uint64_t count);
datum as_amount(lk_amount amount);
datum as_bytes(uint64_t bytes);
datum as_share(double share);                  /* no datum unless it is finite */
datum as_tally(uint64_t hits, uint64_t tries); /* a share, and what it was counted from */
datum as_factor(double factor);
datum as_upper_bound(datum value);

/* These three are shown with their range unless they are exact. */
datum as_interval(lk_interval distinct);
datum as_answer(lk_answer count);
datum as_change(lk_answer change);
datum without_range(datum estimate);

datum as_flag(bool flag);
datum as_check(bool passed); /* a flag that catches the eye */
datum as_words(const char *words);
datum as_figure(const char *words); /* words that stand among numbers */

/* An amount, words or a key that a pipe gets, if it is `wanted` there. */
static inline datum as_column(datum value, bool wanted) {
    value.is_column = wanted;
    return value;
}

/* Text that is not lakar's own, or is read letter by letter. It is escaped, and cut if long. */
datum as_text(const char *text);
datum as_key(lk_key key);

datum as_time(int64_t time);
datum as_list(const uint64_t *numbers, size_t count);

/* Drawings: a bar, from 0 to 1, that is certain as far as `lower`; and counts over time. */
datum as_bar(double lower, double upper);
datum as_curve(const lk_answer *counts, size_t count);

/* Whether it belongs at the right of its column. */
bool is_numeric(datum value);

/* Without a name, a key, answer, change or interval puts its fields into the object that is open.
 */
void datum_to_json(json_writer *json, const char *name, datum value);

/* Plain text, free of control characters. Empty for a drawing. */
typedef struct {
    char text[2048];
    figure detail; /* the range of an estimate, or the counts of a tally */
} shown_datum;

shown_datum show_datum(datum value, bool may_use_unicode);

#endif
