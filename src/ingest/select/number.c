/* Besides plain decimals, spreadsheets write "1,234.5", "1.234,5", "1 234" and "0,5". Those can be
 * read in one way only. "1,234" and "1.234" can be read in two, and the decimal mark decides. */
#include "ingest/select/number.h"

#include <stdlib.h>

enum { LONGEST_NUMBER = 64, GROUP = 3 };

static number_result read_plain(lk_key text, lk_amount *out) {
    bool rounded = false;
    lk_status status = lk_amount_parse(text.data, text.size, out, &rounded);
    if (status == LK_OK) return rounded ? NUMBER_ROUNDED : NUMBER_EXACT;
    return status == LK_EOVERFLOW ? NUMBER_TOO_LARGE : NUMBER_NOT;
}

static size_t digits_at(const char *at, const char *end) {
    size_t count = 0;
    while (at + count < end && is_digit(at[count])) count++;
    return count;
}

/* The size of what parts thousands at the start of `rest`, or 0. */
static size_t grouping_at(lk_key rest, char point) {
    const char *const marks[] = {point == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; !is_digit(*begin_of(rest)) && i < sizeof marks / sizeof *marks; i++)
        if (starts_with(rest, marks[i])) return strlen(marks[i]);
    return 0;
}

static number_result read_styled(lk_key text, char point, lk_amount *out) {
    char plain[LONGEST_NUMBER];
    if (text.size == 0 || text.size > sizeof plain) return NUMBER_NOT;
    const char *end = end_of(text), *at = begin_of(text);
    const char *first = at + (*at == '-' || *at == '+');
    size_t size = 0, lead = digits_at(first, end);
    for (bool whole = true; at < end;) {
        size_t grouping = grouping_at(span(at, end), point);
        at += grouping;
        if (grouping &&
            (!whole || lead == 0 || lead > GROUP || *first == '0' || digits_at(at, end) != GROUP))
            return NUMBER_NOT;
        whole &= *at != point;
        plain[size++] = *(*at == point ? "." : at);
        at++;
    }
    return read_plain((lk_key){plain, size}, out);
}

number_result read_uncommon_number(lk_key text, decimal_mark mark, lk_amount *out) {
    text = trimmed(text);
    *out = (lk_amount){0};
    if (text.size == 0 || same_text(text, span_of("-"))) return NUMBER_BLANK;
    number_result plain = read_plain(text, out);
    if (plain != NUMBER_NOT && (mark == MARK_UNSAID || mark == MARK_POINT)) return plain;
    lk_amount other = {0};
    number_result with_point = plain != NUMBER_NOT ? plain : read_styled(text, '.', out);
    number_result with_comma = read_styled(text, ',', &other);
    if (with_comma == NUMBER_NOT) return with_point;
    if (with_point != NUMBER_NOT && mark != MARK_COMMA)
        return mark == MARK_POINT || lk_amount_compare(*out, other) == 0 ? with_point
                                                                         : NUMBER_AMBIGUOUS;
    *out = other;
    return with_comma;
}

decimal_mark mark_shown_by(lk_key text) {
    lk_amount a, b;
    bool with_point = read_styled(trimmed(text), '.', &a) <= NUMBER_ROUNDED;
    bool with_comma = read_styled(trimmed(text), ',', &b) <= NUMBER_ROUNDED;
    if (with_point != with_comma) return with_point ? MARK_POINT : MARK_COMMA;
    return with_point && lk_amount_compare(a, b) != 0 ? MARK_DOUBTFUL : MARK_UNSAID;
}

int rounding_loss(lk_key text, lk_amount rounded) {
    char plain[2 * LONGEST_NUMBER], kept[LK_AMOUNT_TEXT];
    const char *end = end_of(text), *point = NULL;
    for (const char *at = begin_of(text); at < end; at++)
        if (*at == '.' || *at == ',') point = at;
    size_t size = 0;
    for (const char *at = begin_of(text); at < end && size + 1 < sizeof plain; at++)
        if (at == point || is_digit(*at) || *at == '-' || lower_case(*at) == 'e')
            plain[size++] = *(at == point ? "." : at);
    plain[size] = '\0';
    long double whole = strtold(plain, NULL), part = strtold(lk_amount_format(rounded, kept), NULL);
    return (whole > part) - (whole < part);
}
