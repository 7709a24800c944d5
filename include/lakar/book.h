/* A book: what a .lk file holds. It has one or more measures, fed from the same records with one
 * seed, and three operations: add, merge and ask. */
#ifndef LAKAR_BOOK_H
#define LAKAR_BOOK_H

#include <lakar/question.h>

LK_BEGIN

typedef struct lk_book lk_book;

enum { LK_MAX_MEASURES = 32 };

/* LK_ERANGE unless there are 1 to LK_MAX_MEASURES, each with its own subject or bucket length;
 * LK_ENOMEM. Release with lk_book_free(). */
lk_status lk_book_new(lk_book **out, const lk_measure_spec *specs, size_t count,
                      const lk_options *options, lk_error *why);

/* The same from measures, which it takes over, also when it fails. LK_ESEED if they differ. */
lk_status lk_book_of(lk_book **out, lk_measure *const *measures, size_t count, lk_error *why);
lk_status lk_book_copy(lk_book **out, const lk_book *book);
void lk_book_free(lk_book *book);

/* Measures keep their order, also in a file. Each is borrowed for the book's life. */
size_t lk_book_size(const lk_book *book);
lk_measure *lk_book_measure(const lk_book *book, size_t index);
size_t lk_book_memory(const lk_book *book);

/* `records` has a batch for each measure. A record that lacks a measure's field is left out of
 * that batch alone, so they may differ in length. Fails as lk_measure_add(), and then stops at that
 * measure; `added` (optional) says for each how many records went in. */
lk_status lk_book_add(lk_book *book, const lk_records *records, size_t *added);

/* Merges every measure or none. Both must have the same subjects, in any order; LK_FORCE mixes only
 * books of one measure. LK_ESUBJECT, LK_ERANGE as lk_book_new(), and whatever lk_measure_merge()
 * gives. */
lk_status lk_book_merge(lk_book *into, const lk_book *from, unsigned flags, lk_error *why);

/* The same without copying, as lk_timeline_absorb(): `from` is freed, and after a failure `into` is
 * only fit to be freed. */
lk_status lk_book_absorb(lk_book *into, lk_book *from, unsigned flags, lk_error *why);

/* As lk_summary_subtract(), for every measure or none. LK_EPERIOD if any has time buckets. */
lk_status lk_book_subtract(lk_book *from, const lk_book *part, unsigned flags, lk_error *why);

/* The measure for a question: the one with just its subject or, if it names none, the only one that
 * can answer. For a book of one measure, part of the subject will do. Of several with one subject,
 * it is the one whose buckets suit best. LK_EMISSING if none can answer and LK_ESUBJECT if none
 * fits; the error lists what the book holds. */
lk_status lk_book_find(const lk_book *book, const lk_question *question, size_t *index,
                       lk_error *why);

/* lk_book_find(), then lk_measure_ask(). */
lk_status lk_book_ask(const lk_book *book, const lk_question *question, lk_table *out,
                      lk_error *why);

LK_END

#endif
