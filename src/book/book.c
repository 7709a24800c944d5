/* A book's life, and its three operations. */
#include "book/book.h"

#include "core/memory.h"
#include "core/status.h"

heading_list lk__book_headings(const lk_book *book) {
    heading_list list = {.count = book->size};
    for (size_t i = 0; i < book->size; i++) {
        lk_measure_info info = lk_measure_describe(book->measures[i]);
        list.items[i] =
            (heading){lk_measure_provenance(book->measures[i]), info.period, info.config.parts};
    }
    return list;
}

static lk_status check_size(size_t count, lk_error *why) {
    if (count >= 1 && count <= LK_MAX_MEASURES) return LK_OK;
    return refuse(why, LK_ERANGE, "a book has 1 to %d measures, not %zu", LK_MAX_MEASURES, count);
}

/* Ends a constructor: makes a book of the measures, or frees them. */
static lk_status deliver(lk_book **out, lk_measure *const *measures, size_t count, lk_status status,
                         lk_error *why) {
    if (!status) status = check_size(count, why);
    lk_book draft = {.size = count};
    for (size_t i = 0; !status && i < count; i++) {
        draft.measures[i] = measures[i];
        draft.allocator = lk__measure_options(measures[0])->allocator;
        status = lk__check_seeds(lk__measure_options(measures[0])->seed,
                                 lk__measure_options(measures[i])->seed, why);
    }
    if (!status && count > 1) {
        heading_list held = lk__book_headings(&draft);
        status = lk__check_distinct(&held, why);
    }
    lk_book *book = status ? NULL : allocate(draft.allocator, sizeof *book);
    if (!book) {
        for (size_t i = 0; i < count; i++) lk_measure_free(measures[i]);
        return status ? status : explained(why, LK_ENOMEM);
    }
    *book = draft;
    *out = book;
    return LK_OK;
}

lk_status lk_book_of(lk_book **out, lk_measure *const *measures, size_t count, lk_error *why) {
    return deliver(out, measures, count, LK_OK, why);
}

lk_status lk_book_new(lk_book **out, const lk_measure_spec *specs, size_t count,
                      const lk_options *options, lk_error *why) {
    lk_measure *measures[LK_MAX_MEASURES] = {0};
    lk_status status = check_size(count, why);
    if (status) return status;
    for (size_t i = 0; !status && i < count; i++)
        status = lk_measure_new(&measures[i], &specs[i], options, why);
    return deliver(out, measures, count, status, why);
}

lk_status lk_book_copy(lk_book **out, const lk_book *book) {
    lk_measure *measures[LK_MAX_MEASURES] = {0};
    lk_status status = LK_OK;
    for (size_t i = 0; !status && i < book->size; i++)
        status = lk_measure_copy(&measures[i], book->measures[i]);
    return deliver(out, measures, book->size, status, NULL);
}

void lk_book_free(lk_book *book) {
    if (!book) return;
    for (size_t i = 0; i < book->size; i++) lk_measure_free(book->measures[i]);
    release(book->allocator, book, sizeof *book);
}

size_t lk_book_size(const lk_book *book) {
    return book->size;
}

lk_measure *lk_book_measure(const lk_book *book, size_t index) {
    return index < book->size ? book->measures[index] : NULL;
}

size_t lk_book_memory(const lk_book *book) {
    size_t bytes = sizeof *book + book->size * sizeof(lk_measure);
    for (size_t i = 0; i < book->size; i++) bytes += lk_measure_memory(book->measures[i]);
    return bytes;
}

lk_status lk_book_add(lk_book *book, const lk_records *records, size_t *added) {
    if (added) memset(added, 0, book->size * sizeof *added);
    lk_status status = LK_OK;
    for (size_t i = 0; !status && i < book->size; i++)
        status = lk_measure_add(book->measures[i], records[i], added ? &added[i] : NULL);
    return status;
}

static lk_status pair_up(const lk_book *into, const lk_book *from, size_t *places, lk_error *why) {
    heading_list ours = lk__book_headings(into), theirs = lk__book_headings(from);
    /* A measure may have been given other buckets or another subject since its book was made. */
    lk_status status = lk__check_distinct(&ours, why);
    if (!status) status = lk__check_distinct(&theirs, why);
    return status ? status : lk__pair_up(&ours, &theirs, places, why);
}

lk_status lk_book_merge(lk_book *into, const lk_book *from, unsigned flags, lk_error *why) {
    size_t places[LK_MAX_MEASURES], prepared = 0;
    measure_merge merges[LK_MAX_MEASURES];
    lk_status status = pair_up(into, from, places, why);
    while (!status && prepared < into->size) {
        status = lk__measure_prepare_merge(&merges[prepared], into->measures[prepared],
                                           from->measures[places[prepared]], flags, why);
        prepared += !status;
    }
    for (size_t i = 0; i < prepared; i++) lk__measure_end_merge(&merges[i], !status);
    return status;
}

lk_status lk_book_absorb(lk_book *into, lk_book *from, unsigned flags, lk_error *why) {
    size_t places[LK_MAX_MEASURES];
    lk_status status = pair_up(into, from, places, why);
    for (size_t i = 0; !status && i < into->size; i++) {
        status = lk_measure_absorb(into->measures[i], from->measures[places[i]], flags, why);
        from->measures[places[i]] = NULL;
    }
    lk_book_free(from);
    return status;
}

lk_status lk_book_subtract(lk_book *from, const lk_book *part, unsigned flags, lk_error *why) {
    size_t places[LK_MAX_MEASURES];
    lk_summary *rests[LK_MAX_MEASURES] = {0};
    lk_status status = pair_up(from, part, places, why);
    for (size_t i = 0; !status && i < from->size; i++) {
        const lk_summary *whole = from->measures[i]->summary,
                         *leaving = part->measures[places[i]]->summary;
        status = whole && leaving ? lk__summary_without(&rests[i], whole, leaving, flags, why)
                                  : refuse(why, LK_EPERIOD, "time buckets cannot be taken apart");
    }
    for (size_t i = 0; i < from->size; i++) {
        if (!status) lk__summary_swap(from->measures[i]->summary, rests[i]);
        lk_summary_free(rests[i]);
    }
    return status;
}

lk_status lk_book_find(const lk_book *book, const lk_question *question, size_t *index,
                       lk_error *why) {
    heading_list held = lk__book_headings(book);
    return lk__choose(&held, question, 0, index, why);
}

lk_status lk_book_ask(const lk_book *book, const lk_question *question, lk_table *out,
                      lk_error *why) {
    size_t index = 0;
    lk_status status = lk_book_find(book, question, &index, why);
    return status ? status : lk_measure_ask(book->measures[index], question, out, why);
}
