/* Numbers as people read them. Each is returned by value: printf("%s", grouped(n).text). */
#ifndef LAKAR_BASE_FIGURE_H
#define LAKAR_BASE_FIGURE_H

#include <lakar/amount.h>

typedef struct {
    char text[96];
} figure;

figure figure_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* "1,234,567" */
figure grouped(uint64_t value);

/* "-1,234.5", or "unknown" for an amount without bound. */
figure grouped_amount(lk_amount amount);

/* "1.5 MiB" */
figure byte_size(uint64_t bytes);

/* A share of 1 to two or three significant digits: "12.3%", "0.0041%". */
figure percent(double share);

/* "1 record", "2,000 records" */
figure counted(uint64_t count, const char *noun);

/* An interval in whole keys, rounded outwards. */
typedef struct {
    uint64_t count, lower, upper;
} whole_interval;

whole_interval in_whole_keys(lk_interval interval);

#endif
