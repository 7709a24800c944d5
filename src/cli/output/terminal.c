#include "cli/output/terminal.h"

#include "base/escape.h"
#include "base/failure.h"
#include "base/figure.h"
#include "base/monotonic.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double QUIET_SECONDS = 0.5;

static struct {
    double started;
    uint64_t first_done;
    bool is_drawn;
} progress;

void remark(const char *format, ...) {
    char line[2 * sizeof(failure)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    clear_progress();
    fflush(stdout);
    char *safe = escaped((lk_key){line, strlen(line)}, ESCAPE_FOR_MESSAGE);
    fprintf(stderr, "lakar: %s\n", safe ? safe : "out of memory");
    free(safe);
}

static double seconds_now(void) {
    return (double)monotonic_microseconds() / 1e6;
}

void show_progress(uint64_t done, uint64_t total) {
    if (progress.started == 0 || done < progress.first_done) {
        progress.started = seconds_now();
        progress.first_done = done;
    }
    double elapsed = seconds_now() - progress.started;
    if (elapsed < QUIET_SECONDS || done == progress.first_done) return;
    double rate = (double)(done - progress.first_done) / elapsed;
    figure rest = {{0}};
    if (total >= done) {
        uint64_t left = (uint64_t)((double)(total - done) / rate) + 1;
        rest = figure_of(", %.0f%% of %s, %u:%02u left", 100.0 * (double)done / (double)total,
                         byte_size(total).text, (unsigned)(left / 60), (unsigned)(left % 60));
    }
    fprintf(stderr, "\r%s at %s/s%s\x1b[K", byte_size(done).text, byte_size((uint64_t)rate).text,
            rest.text);
    progress.is_drawn = true;
}

void clear_progress(void) {
    if (progress.is_drawn) fputs("\r\x1b[K", stderr);
    progress.is_drawn = false;
    progress.started = 0;
}

bool output_is_terminal(void) {
    static int known = -1;
    if (known < 0) known = isatty(STDOUT_FILENO);
    return known;
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

bool output_has_colour(void) {
    return output_is_terminal() && !setting("NO_COLOR")[0] && strcmp(setting("TERM"), "dumb") != 0;
}

bool output_has_unicode(void) {
    const char *locale = setting("LC_ALL");
    if (!locale[0]) locale = setting("LC_CTYPE");
    if (!locale[0]) locale = setting("LANG");
    return strcasestr(locale, "utf") != NULL;
}
