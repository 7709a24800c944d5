/* Part 6 of a comparison: one key's hash, and the cells that it selects. */
#include "pages/document/chart.h"
#include "pages/sections.h"

#include <inttypes.h>

enum { BLOOM_BLOCK_BITS = 256 };

typedef struct {
    lk_part part;
    const char *noun;
    const positions *cells;
    figure effect;
} selected_cells;

static void draw_selection(FILE *canvas, const selected_cells *chosen) {
    const positions *cells = chosen->cells;
    bool is_bloom = chosen->part == LK_BLOOM, is_cms = chosen->part == LK_CMS;
    figure title =
        figure_of("%s: %u of %s%s", (const char *)structure_cell(chosen->part).value.text.data,
                  is_cms ? 1 : cells->count, counted(cells->range, chosen->noun).text,
                  is_bloom ? ", and one block enlarged"
                  : is_cms ? " in each row"
                           : "");
    draw_cells(canvas, &(cell_map){title.text, cells->at, cells->count, cells->range, is_cms,
                                   is_bloom ? BLOOM_BLOCK_BITS : 0});
}

static figure hex(uint64_t value) {
    return figure_of("%016" PRIx64, value);
}

static const char *verdict(bool may_contain) {
    return may_contain ? "probably seen" : "not seen";
}

void write_one_key(document *doc, const findings *results) {
    const key_result *found = &results->key;
    lk_amount estimate = results->merge.of[ONE_PASS].cms_estimate;
    const selected_cells rows[] = {
        {LK_BLOOM, "bit", &found->bloom_bits, figure_of("says %s", verdict(found->in_bloom))},
        {LK_CMS, "column", &found->cms_columns,
         figure_of("the least counter is %s", grouped_amount(estimate).text)},
        {LK_HLL, "register", &found->hll_register, figure_of("offered rank %u", found->hll_rank)},
        {LK_CUCKOO, "bucket", &found->cuckoo_buckets,
         figure_of("fingerprint %" PRIu64 "; says %s", found->cuckoo_fingerprint,
                   verdict(found->in_cuckoo))},
    };
    enum { ROWS = sizeof rows / sizeof *rows };
    doc_say(doc, "A key is hashed once, to h1, and h2 is a remix of that. Each structure takes its "
                 "positions from the hash alone, so every server touches the same cells for this "
                 "key. Choose another with -e KEY.");
    doc_facts(doc, FIELDS({INLINE, "Key", as_key(found->key)},
                          {"h1", "h1", as_text(hex(found->hash.h1).text)},
                          {"h2", "h2", as_text(hex(found->hash.h2).text)},
                          {"count", "True count", as_amount(found->true_count)},
                          {"hll_rank", NULL, as_count(found->hll_rank)},
                          {"cuckoo_fingerprint", NULL, as_count(found->cuckoo_fingerprint)},
                          {"in_bloom", NULL, as_flag(found->in_bloom)},
                          {"in_cuckoo", NULL, as_flag(found->in_cuckoo)}));
    for (size_t i = 0; doc->canvas && i < ROWS; i++) draw_selection(doc->canvas, &rows[i]);
    doc_open(doc, BLOCK_TABLE, NULL, NULL);
    for (const selected_cells *row = rows; row < rows + ROWS; row++)
        doc_row(doc, lk_part_name(row->part),
                FIELDS(structure_cell(row->part),
                       {NULL, "What happens there", as_words(row->effect.text)},
                       {"cells", NULL, as_count(row->cells->range)},
                       {"selected", "Cells selected", as_list(row->cells->at, row->cells->count)}));
    doc_close(doc);
}
