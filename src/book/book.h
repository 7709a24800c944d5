/* Inside a book, and the choice among its measures, which a file makes before it loads any. */
#ifndef LAKAR_BOOK_BOOK_H
#define LAKAR_BOOK_BOOK_H

#include <lakar/book.h>

#include "book/measure.h"

struct lk_book {
    const lk_allocator *allocator;
    size_t size;
    lk_measure *measures[LK_MAX_MEASURES];
};

/* What a choice needs to know of a measure. */
typedef struct {
    const lk_provenance *provenance;
    int64_t period;
    unsigned parts;
} heading;

typedef struct {
    heading items[LK_MAX_MEASURES];
    size_t count;
} heading_list;

heading_list lk__book_headings(const lk_book *book);

/* lk_book_find(); `flags` are those of lk_load_for(). */
lk_status lk__choose(const heading_list *held, const lk_question *question, unsigned flags,
                     size_t *index, lk_error *why);

/* For each of `ours`, the place in `theirs` of the one to merge with it. LK_ESUBJECT. */
lk_status lk__pair_up(const heading_list *ours, const heading_list *theirs, size_t *places,
                      lk_error *why);

/* LK_ERANGE if two have one subject and one bucket length. */
lk_status lk__check_distinct(const heading_list *held, lk_error *why);

#endif
