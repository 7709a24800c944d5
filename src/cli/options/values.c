#include "cli/options/values.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 64 };

/* Drops separators of thousands. A comma anywhere else may be a decimal one, and is left to fail.
 */
static bool ungroup(const char *text, char out[LONGEST_NUMBER]) {
    if (!isdigit((unsigned char)*text) || strlen(text) >= LONGEST_NUMBER) return false;
    for (; *text; text++)
        if (!strchr(",_", *text) || strspn(text + 1, "0123456789") != 3) *out++ = *text;
    *out = 0;
    return true;
}

/* A number times the power of `step` that its suffix names; `rest` is what follows. */
static double scaled(const char *text, double step, char **rest) {
    static const char suffixes[] = "kmgt";
    double value = strtod(text, rest);
    const char *suffix = **rest ? strchr(suffixes, tolower((unsigned char)**rest)) : NULL;
    if (!suffix) return value;
    ++*rest;
    return value * pow(step, (double)(suffix - suffixes + 1));
}

bool parse_count(const char *text, uint64_t *out) {
    char plain[LONGEST_NUMBER], *rest;
    if (!ungroup(text, plain)) return false;
    errno = 0;
    *out = strtoull(plain, &rest, strncasecmp(plain, "0x", 2) == 0 ? 16 : 10);
    if (!*rest) return errno == 0;
    /* "1.000" is a thousand to some and one to others. */
    if (*rest == '.' && !strpbrk(rest, "eEkKmMgGtT")) return false;
    double value = scaled(plain, 1000, &rest), whole = round(value);
    if (*rest || whole >= 0x1p64 || fabs(value - whole) > 1e-9 * whole) return false;
    *out = (uint64_t)whole;
    return true;
}

bool parse_bytes(const char *text, uint64_t *out) {
    char plain[LONGEST_NUMBER], *rest;
    if (!ungroup(text, plain)) return false;
    double value = scaled(plain, 1024, &rest);
    if (*rest && strcasecmp(rest, "b") != 0 && strcasecmp(rest, "ib") != 0) return false;
    if (value < 1 || value >= 0x1p62) return false;
    *out = (uint64_t)value;
    return true;
}

bool parse_fraction(const char *text, double *out) {
    char *rest;
    *out = strtod(text, &rest);
    if (*rest == '%') {
        *out /= 100;
        rest++;
    }
    return !*rest && *out > 0 && *out < 1;
}
