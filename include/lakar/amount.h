/* Signed decimal figures, the answers made of them, and lists of keys with answers. */
#ifndef LAKAR_AMOUNT_H
#define LAKAR_AMOUNT_H

#include <lakar/common.h>

LK_BEGIN

/* units / 10^scale. Units of LK_UNBOUNDED stand for infinity, of either sign. */
typedef struct {
    uint64_t units;
    uint8_t scale;
    bool negative; /* never with zero units */
} lk_amount;

enum { LK_AMOUNT_TEXT = 32 };

/* Plain decimal without trailing zeros, or "inf" or "-inf". Returns `text`. */
char *lk_amount_format(lk_amount amount, char text[LK_AMOUNT_TEXT]);

/* Reads "12", "-0.25" or "1e3", rounded to LK_MAX_SCALE places (`rounded`, optional, says whether)
 * and at the least scale that holds it. LK_ERANGE if it is no number; LK_EOVERFLOW. */
lk_status lk_amount_parse(const char *text, size_t size, lk_amount *out, bool *rounded);

double lk_amount_value(lk_amount amount);

/* Below, at or above zero as a is less than, equal to or more than b, whatever their scales. */
int lk_amount_compare(lk_amount a, lk_amount b);

typedef struct {
    lk_amount lower, upper; /* certain; equal if the figure is exact */
    lk_amount likely_lower; /* from Count-Min, between the two; wrong for about delta of keys */
    bool has_likely_lower;
} lk_answer;

bool lk_answer_is_exact(const lk_answer *answer);

/* The middle of the bounds, or the finite one of them: the one figure to show for a change. */
lk_amount lk_answer_middle(const lk_answer *answer);

typedef struct {
    lk_key key;
    lk_answer answer;
} lk_row;

/* Owns its rows and their keys. Release with lk_ranking_free(). What it says of keys left out need
 * not cover those whose figure is 0. */
typedef struct {
    lk_row *rows;
    size_t count;
    bool complete;     /* no key is left out */
    lk_amount ceiling; /* otherwise, no key left out has a higher figure */
} lk_ranking;

void lk_ranking_free(lk_ranking *ranking);

LK_END

#endif
