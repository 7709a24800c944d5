#include "cli/output/publish.h"

#include "engine/output/replace.h"

#include <string.h>

static bool page_is_printed(const options *given) {
    return given->output && strcmp(given->output, "-") == 0;
}

bool can_publish(const options *given, const input_set *inputs, failure *why) {
    if (given->json && page_is_printed(given))
        return failed(why, "-o - and --json would both write to standard output; name a file");
    return !given->output ||
           check_output(given->output, OUTPUT_PAGE, inputs->paths, inputs->path_count, why);
}

static bool fill_page(void *context, FILE *out, failure *why) {
    (void)why;
    const publication *what = context;
    document page = page_document(out);
    what->write(&page, what->content);
    return true;
}

document *open_printer(printer *out, const options *given) {
    *out = (printer){.json = {.out = stdout}};
    out->doc = given->json ? json_document(&out->json) : text_document(&out->text);
    return &out->doc;
}

bool publish(const options *given, publication what, failure *why) {
    text_list inputs = inputs_of(given);
    output page = {given->output, inputs.items, .input_count = inputs.count};
    if (given->output && !replace_file(&page, fill_page, &what, why)) return false;
    printer out;
    if (given->json || (what.prints_text && !page_is_printed(given)))
        what.write(open_printer(&out, given), what.content);
    return true;
}
