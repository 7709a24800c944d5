/* What goes to standard error, and what the terminal can show. */
#ifndef LAKAR_CLI_OUTPUT_TERMINAL_H
#define LAKAR_CLI_OUTPUT_TERMINAL_H

#include <stdbool.h>
#include <stdint.h>

/* One line on standard error, after whatever standard output holds. Control bytes are escaped. */
void remark(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Draws progress on standard error, once work has gone on long enough to be worth it. */
void show_progress(uint64_t done, uint64_t total);
void clear_progress(void);

bool output_is_terminal(void);
bool output_has_colour(void);
bool output_has_unicode(void);

#endif
