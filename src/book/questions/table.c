#include "book/questions/table.h"

#include "core/memory.h"

#include <math.h>

/* Rows point into these, so they never move. */
struct lk_key_page {
    struct lk_key_page *earlier;
    size_t size, used;
    char text[];
};

void lk_table_free(lk_table *table) {
    if (!table) return;
    for (struct lk_key_page *page; (page = table->key_memory);) {
        table->key_memory = page->earlier;
        release(table->row_memory.allocator, page, sizeof *page + page->size);
    }
    lk_buffer_free(&table->row_memory);
    table->rows = NULL;
    table->count = 0;
}

const lk_remark *lk_table_remark(const lk_table *table, lk_remark_kind kind) {
    for (size_t i = 0; i < table->remark_count; i++)
        if (table->remarks[i].kind == kind) return &table->remarks[i];
    return NULL;
}

lk_remark *lk__remark(lk_table *table, lk_remark_kind kind) {
    lk_remark *found = (lk_remark *)lk_table_remark(table, kind);
    if (found) return found;
    table->remarks[table->remark_count] = (lk_remark){.kind = kind};
    return &table->remarks[table->remark_count++];
}

static void note_exactness(lk_table *table, lk_question_kind kind, const lk_table_row *row) {
    const lk_answer *count = &row->count;
    if (kind == LK_ASK_DISTINCT || kind == LK_ASK_OVERLAP) {
        if (row->estimate.exact) return;
        lk_remark *remark = lk__remark(table, LK_REMARK_ESTIMATED);
        remark->rows++;
        remark->size = fmax(remark->size, row->estimate.upper / row->estimate.estimate - 1);
    } else if (kind != LK_ASK_SEEN && !lk_answer_is_exact(count)) {
        lk_remark *remark = lk__remark(table, LK_REMARK_INEXACT);
        double upper = lk_amount_value(count->upper);
        lk_amount likely = count->has_likely_lower ? count->likely_lower : count->lower;
        remark->rows++;
        remark->size = fmax(remark->size, upper - lk_amount_value(count->lower));
        remark->likely_size = fmax(remark->likely_size, upper - lk_amount_value(likely));
    }
}

static const char *keep_key(lk_table *table, lk_key key) {
    enum { FIRST_PAGE = 1024 };
    struct lk_key_page *page = table->key_memory;
    if (!page || key.size > page->size - page->used) {
        size_t size = key.size + (page ? 2 * page->used : FIRST_PAGE);
        if (!(page = allocate(table->row_memory.allocator, sizeof *page + size))) return NULL;
        page->earlier = table->key_memory;
        page->size = size;
        table->key_memory = page;
    }
    if (key.size) memcpy(page->text + page->used, key.data, key.size);
    page->used += key.size;
    return page->text + page->used - key.size;
}

lk_status lk__table_add(lk_table *table, lk_question_kind kind, const lk_table_row *row,
                        const lk_allocator *allocator) {
    note_exactness(table, kind, row);
    if (table->receive) return table->receive(table->context, row);
    if (!table->row_memory.allocator)
        table->row_memory.allocator = table->allocator ? table->allocator : allocator;
    lk_table_row own = *row;
    if (!(own.key.data = keep_key(table, row->key)) ||
        !lk__buffer_append(&table->row_memory, &own, sizeof own))
        return LK_ENOMEM;
    table->rows = (lk_table_row *)table->row_memory.data;
    table->count++;
    return LK_OK;
}

double lk__total_for_shares(const lk_summary *summary) {
    uint64_t units = lk__summary_total(summary, POSITIVE);
    /* Weights of both signs cancel. */
    if (has_twins(summary) || units == LK_UNBOUNDED) return 0;
    return lk_amount_value((lk_amount){units, (uint8_t)summary->scale, false});
}
