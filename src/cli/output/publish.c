#include "cli/output/publish.h"

#include "cli/output/text_medium.h"
#include "engine/output/replace.h"

#include <string.h>

static bool page_is_printed(const options *given) {
    return given->output && strcmp(given->output, "-") == 0;
}

bool can_publish(const options *given, const job *work, failure *why) {
    if (given->json && page_is_printed(given))
        return failed(why, "-o - and --json would both write to standard output; name a file");
    return !given->output ||
           check_output(given->output, OUTPUT_PAGE, work->paths, work->path_count, why);
}

static bool fill_page(void *context, FILE *out, failure *why) {
    (void)why;
    const publication *what = context;
    document page = page_document(out);
    what->write(&page, what->content);
    return true;
}

bool publish(const options *given, publication what, failure *why) {
    if (given->output && !replace_file(given->output, fill_page, &what, why)) return false;
    json_writer json = {.out = stdout};
    text_state text = {0};
    document printed = given->json ? json_document(&json) : text_document(&text);
    if (given->json || (what.prints_text && !page_is_printed(given)))
        what.write(&printed, what.content);
    return true;
}

const char *public_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : input_name(path);
}
