#include "base/escape.h"
#include "cli/output/media.h"

#include <inttypes.h>

static void write_row(document *doc, const block *rows, const char *name, const doc_field *fields) {
    (void)doc, (void)rows, (void)name;
    for (bool is_first = true; is_field(fields); fields++) {
        const datum *value = &fields->value;
        char text[LK_AMOUNT_TEXT];
        if (!value->is_column) continue;
        if (!is_first) putchar_unlocked('\t');
        is_first = false;
        if (value->kind == DATUM_AMOUNT)
            fputs_unlocked(lk_amount_format(value->amount, text), stdout);
        else if (value->kind == DATUM_WORDS)
            fputs_unlocked(value->text.data, stdout);
        else
            write_escaped(stdout, value->text, ESCAPE_FOR_PIPE);
    }
    putchar_unlocked('\n');
}

document columns_document(void) {
    static const medium COLUMNS = {.row = write_row};
    return (document){.medium = &COLUMNS};
}
