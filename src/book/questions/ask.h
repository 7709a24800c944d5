/* Asking where the records can be gone through again, which makes the leading keys exact. */
#ifndef LAKAR_BOOK_QUESTIONS_ASK_H
#define LAKAR_BOOK_QUESTIONS_ASK_H

#include "book/questions/watch.h"

typedef struct {
    /* Counts the same records again, those of the question's `before` or else of the measure asked,
     * into a measure made by the watch. From the first call on, the measure asked is not used. */
    lk_status (*count)(void *context, bool is_before, const watch *only, lk_measure **out);
    void *context;
} second_pass;

/* lk_measure_ask(); `again` may be NULL. */
lk_status lk__ask(const lk_measure *measure, const lk_question *question, const second_pass *again,
                  lk_table *out, lk_error *why);

/* Top and diff, once the question has been checked. */
lk_status lk__ask_leaders(const lk_measure *measure, const lk_question *question,
                          const second_pass *again, lk_table *out);

#endif
