#include "cli/facts.h"

#include "base/figure.h"

#include <string.h>

fact_sheet facts_begin(bool as_json) {
    fact_sheet sheet = {.as_json = as_json, .json = {.out = stdout}, .list = {.columns = "ll"}};
    if (as_json) json_begin_object(&sheet.json, NULL);
    return sheet;
}

void facts_end(fact_sheet *sheet) {
    while (sheet->json.depth) json_end_object(&sheet->json);
    table_print(&sheet->list, false);
}

void facts_section(fact_sheet *sheet, const char *name, const char *title) {
    if (sheet->as_json) {
        if (sheet->in_section) json_end_object(&sheet->json);
        json_begin_object(&sheet->json, name);
    } else {
        table_cell(&sheet->list, "%s", name);
        table_cell(&sheet->list, "%s", title);
    }
    sheet->in_section = true;
}

/* Whether the fact went into the list; if not, it is the caller's to write as JSON. */
static bool listed(fact_sheet *sheet, const char *name, const char *shown) {
    if (sheet->as_json) return false;
    figure label = figure_of("%s%s", sheet->in_section ? "  " : "", name);
    for (char *gap; (gap = strchr(label.text, '_'));) *gap = ' ';
    table_cell(&sheet->list, "%s", label.text);
    table_key(&sheet->list, (lk_key){shown, strlen(shown)});
    return true;
}

void fact_text(fact_sheet *sheet, const char *name, const char *value) {
    if (!listed(sheet, name, value)) json_text(&sheet->json, name, value);
}

void fact_flag(fact_sheet *sheet, const char *name, bool value) {
    if (!listed(sheet, name, value ? "yes" : "no")) json_bool(&sheet->json, name, value);
}

void fact_count(fact_sheet *sheet, const char *name, uint64_t value) {
    if (!listed(sheet, name, grouped(value).text)) json_uint(&sheet->json, name, value);
}

void fact_bytes(fact_sheet *sheet, const char *name, uint64_t value) {
    if (!listed(sheet, name, byte_size(value).text)) json_uint(&sheet->json, name, value);
}

void fact_share(fact_sheet *sheet, const char *name, double value) {
    if (!listed(sheet, name, percent(value).text)) json_real(&sheet->json, name, value);
}

void fact_amount(fact_sheet *sheet, const char *name, lk_amount value) {
    if (!listed(sheet, name, grouped_amount(value).text)) json_amount(&sheet->json, name, value);
}
