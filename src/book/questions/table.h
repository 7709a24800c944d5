/* Filling the table that answers a question. */
#ifndef LAKAR_BOOK_QUESTIONS_TABLE_H
#define LAKAR_BOOK_QUESTIONS_TABLE_H

#include <lakar/question.h>

#include "book/measure.h"

/* The table's remark of this kind, new if it had none. */
lk_remark *lk__remark(lk_table *table, lk_remark_kind kind);

/* Copies the row and its key, or passes it on, and notes in the remarks how exact it is. */
lk_status lk__table_add(lk_table *table, lk_question_kind kind, const lk_table_row *row,
                        const lk_allocator *allocator);

static inline lk_span span_asked(const lk_question *question) {
    return question->span ? *question->span : lk_all_time();
}

/* The total of which a key's count is a share; 0 if shares mean nothing. */
double lk__total_for_shares(const lk_summary *summary);

#endif
