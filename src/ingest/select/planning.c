#include "ingest/select/planning.h"

#include "ingest/formats/layout.h"
#include "ingest/formats/table.h"
#include "ingest/select/time_fields.h"

bool layout_plan(layout *plan, const query *wanted, const sample *start, name_list *names,
                 failure *why) {
    *plan =
        (layout){.format = &fields_format, .query = wanted, .dialect = {.newline = start->newline}};
    if (start->count == 0 && (wanted->fields.count > 0 || wanted->needs_time)) {
        plan->preamble = start->text.size; /* nothing but blank lines */
        return true;
    }
    bool own_time = wanted->needs_time && wanted->time.count == 0;
    plan->fields = wanted->fields;
    if (plan->fields.count == 0 && !own_time) return true;
    if (!detect_format(plan, start, own_time, names, why)) return false;
    if (wanted->needs_time && !choose_time_fields(plan, start, names, why)) return false;
    if (!layout_bind(plan, names, why)) return false;
    bool is_table = plan->format == &csv_format || plan->format == &tsv_format;
    plan->is_shared = wanted->pick_count > 1;
    for (size_t i = 0; i < wanted->pick_count; i++) {
        const pick *own = &wanted->picks[i];
        plan->marks[i] = wanted->mark == MARK_UNSAID && is_table
                             ? table_decimal_mark(plan, own, start)
                             : wanted->mark;
        if (own->key.count) plan->first_keys |= 1U << own->key.items[0];
    }
    return true;
}
