#include "base/figure.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

figure figure_of(const char *format, ...) {
    figure result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static figure group_digits(const char *plain) {
    figure result = {{0}};
    char *next = result.text;
    if (*plain == '-') *next++ = *plain++;
    for (size_t digits = strcspn(plain, "."); digits > 0; digits--) {
        *next++ = *plain++;
        if (digits > 1 && digits % 3 == 1) *next++ = ',';
    }
    memcpy(next, plain, strlen(plain) + 1);
    return result;
}

figure grouped(uint64_t value) {
    return group_digits(figure_of("%llu", (unsigned long long)value).text);
}

figure grouped_amount(lk_amount amount) {
    char plain[LK_AMOUNT_TEXT];
    if (amount.units == LK_UNBOUNDED) return figure_of("unknown");
    return group_digits(lk_amount_format(amount, plain));
}

figure byte_size(uint64_t bytes) {
    if (bytes < 1024) return counted(bytes, "byte");
    const char *prefix = "KMGTPE";
    double size = (double)bytes / 1024;
    for (; size >= 1024; prefix++) size /= 1024;
    return figure_of("%.*f %ciB", size < 10 && size != floor(size), size, *prefix);
}

figure percent(double share) {
    double value = share * 100;
    if (fabs(value) >= 1) return figure_of("%.1f%%", value);
    if (value == 0 || fabs(value) >= 1e-4) return figure_of("%.2g%%", value);
    return figure_of("%.*f%%", (int)fmin(1 - floor(log10(fabs(value))), 20), value);
}

figure counted(uint64_t count, const char *noun) {
    return figure_of("%s %s%s", grouped(count).text, noun, count == 1 ? "" : "s");
}

static uint64_t clamped(double value) {
    return value >= 0x1p64 ? UINT64_MAX : value > 0 ? (uint64_t)value : 0;
}

whole_interval in_whole_keys(lk_interval interval) {
    return (whole_interval){clamped(round(interval.estimate)), clamped(floor(interval.lower)),
                            clamped(ceil(interval.upper))};
}
