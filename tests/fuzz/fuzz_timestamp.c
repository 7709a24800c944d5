/* The first line is a --time-format (or empty), the others are times. A parser that has read the
 * lines before must agree with a fresh one, and a time that it prints must read back. */
#include "ingest/time/timestamp.h"

#include <stdlib.h>
#include <string.h>

enum { NOW = 1798866000 };

static void check_line(time_parser *used, time_parser fresh, const char *line, size_t size) {
    failure why;
    int64_t time = 0, expected = 0;
    time_result result = time_parse(used, line, size, &time, &why);
    if (result != time_parse(&fresh, line, size, &expected, &why)) abort();
    if (result != TIME_OK) return;
    if (time != expected) abort();

    char text[TIME_TEXT];
    bool four_digit_year = time_format(time, text)[4] == '-' && text[0] != '-';
    if (four_digit_year &&
        (!time_parse_instant("", text, NULL, NOW, &expected, &why) || time != expected))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = (const char *)data, *end = text + size, *line = memchr(text, '\n', size);
    if (!line) return 0;
    char *format = strndup(text, (size_t)(line - text));
    if (!format) return 0;
    failure why;
    int64_t seconds = 0;
    if (time_parse_duration("", format, &seconds, &why) && seconds < 1) abort();

    time_parser fresh;
    if (time_parser_init(&fresh, *format ? format : NULL, "America/New_York", NOW, &why)) {
        time_parser used = fresh;
        while (line) {
            const char *start = line + 1;
            line = memchr(start, '\n', (size_t)(end - start));
            check_line(&used, fresh, start, (size_t)((line ? line : end) - start));
        }
    }
    free(format);
    return 0;
}
