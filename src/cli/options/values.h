/* Option values as people type them. Each returns false if the text is not such a value. */
#ifndef LAKAR_CLI_OPTIONS_VALUES_H
#define LAKAR_CLI_OPTIONS_VALUES_H

#include <stdbool.h>
#include <stdint.h>

/* 1500000, 1,500,000, 1_500_000, 1.5e6, 1.5M or 0x16e360 */
bool parse_count(const char *text, uint64_t *out);

/* 65536, 64k, 64KB or 64KiB: all in powers of 1,024 */
bool parse_bytes(const char *text, uint64_t *out);

/* 0.01, 1e-2 or 1%, strictly between 0 and 1 */
bool parse_fraction(const char *text, double *out);

#endif
