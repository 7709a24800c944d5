/* Named facts in sections, stated once and printed as a list or as one JSON object. */
#ifndef LAKAR_CLI_FACTS_H
#define LAKAR_CLI_FACTS_H

#include "base/json.h"
#include "cli/output/grid.h"

typedef struct {
    bool as_json, in_section;
    json_writer json;
    table list;
} fact_sheet;

fact_sheet facts_begin(bool as_json);
void facts_end(fact_sheet *sheet);

/* Lasts until the next one. */
void facts_section(fact_sheet *sheet, const char *name, const char *title);

/* `name` is the JSON field; the list shows it with spaces for underscores. */
void fact_text(fact_sheet *sheet, const char *name, const char *value);
void fact_flag(fact_sheet *sheet, const char *name, bool value);
void fact_count(fact_sheet *sheet, const char *name, uint64_t value);
void fact_bytes(fact_sheet *sheet, const char *name, uint64_t value);
void fact_share(fact_sheet *sheet, const char *name, double value);
void fact_amount(fact_sheet *sheet, const char *name, lk_amount value);

#endif
