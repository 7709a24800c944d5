/* The decimal mark of a table. One number that can be read in one way only settles it. Failing
 * that, "1.234" is in doubt where a spreadsheet that groups with points may have written it:
 * between semicolons, or between tabs in a column that also has whole numbers. */
#include "ingest/formats/cells.h"
#include "ingest/formats/table.h"

static void count_marks(const layout *plan, lk_key text, size_t column, size_t *shown) {
    const split_kernel *kernel = PICK_KERNEL(split);
    lk_key records[RECORD_BATCH_MAX];
    uint32_t ends[COLUMN_LIMIT + STRIDE];
    arena memory = {0};
    splitter split = splitter_for(text, plan->dialect);
    for (size_t row = 0, count = kernel->records(&split, records); row < count; row++) {
        if (kernel->cells(records[row], plan->dialect, ends, column + 1).count <= column) continue;
        lk_key value = cell_value(raw_cell(records[row], ends, column), plan->dialect, &memory);
        if (value.size > 0) shown[mark_shown_by(value)]++;
    }
    arena_free(&memory);
}

decimal_mark table_decimal_mark(const layout *plan, const pick *wanted, const sample *start) {
    lk_key text = span(begin_of(start->text) + plan->preamble, end_of(start->text));
    size_t shown[MARK_DOUBTFUL + 1] = {0};
    if (wanted->weight.count > 0)
        count_marks(plan, text, plan->columns[wanted->weight.items[0]], shown);
    for (size_t i = 0; i < wanted->filter_count; i++)
        if (wanted->filters[i].kind == FILTER_NUMBER)
            count_marks(plan, text, plan->columns[wanted->filters[i].field], shown);
    if (shown[MARK_POINT] > 0) return shown[MARK_COMMA] > 0 ? MARK_DOUBTFUL : MARK_POINT;
    if (shown[MARK_COMMA] > 0) return MARK_COMMA;
    char delimiter = plan->dialect.delimiter;
    bool mixed = shown[MARK_DOUBTFUL] > 0 && shown[MARK_UNSAID] > 0;
    return delimiter == ';' || (delimiter == '\t' && mixed) ? MARK_DOUBTFUL : MARK_UNSAID;
}
