/* The number in a field, for --sum and --where. */
#ifndef LAKAR_INGEST_SELECT_NUMBER_H
#define LAKAR_INGEST_SELECT_NUMBER_H

#include "ingest/text.h"

#include <lakar/amount.h>

typedef enum {
    NUMBER_EXACT,
    NUMBER_ROUNDED, /* to six places */
    NUMBER_BLANK,   /* empty or "-", read as zero */
    NUMBER_NOT,
    NUMBER_TOO_LARGE,
    NUMBER_AMBIGUOUS /* "1,234" */
} number_result;

/* How to read "1.234" and "1,234". Unsaid, only the first is understood; doubtful, neither. */
typedef enum { MARK_UNSAID, MARK_POINT, MARK_COMMA, MARK_DOUBTFUL } decimal_mark;

/* The mark that a number proves, or doubtful if it reads differently with each. */
decimal_mark mark_shown_by(lk_key text);

/* The sign of a text's value less `rounded`, which read_number() made of it. */
int rounding_loss(lk_key text, lk_amount rounded);

number_result read_uncommon_number(lk_key text, decimal_mark mark, lk_amount *out);

static inline number_result read_number(lk_key text, decimal_mark mark, lk_amount *out) {
    enum { DIGITS_THAT_FIT = 19 };
    if (text.size == 0 || text.size > DIGITS_THAT_FIT) return read_uncommon_number(text, mark, out);
    uint64_t units = 0;
    for (const char *at = begin_of(text); at < end_of(text); at++) {
        if (!is_digit(*at)) return read_uncommon_number(text, mark, out);
        units = units * 10 + (uint64_t)(*at - '0');
    }
    *out = (lk_amount){units, 0, false};
    return NUMBER_EXACT;
}

#endif
