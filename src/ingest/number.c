/* Besides plain decimals, spreadsheets write "1,234.5", "1.234,5" and "0,5". Those can be read in
 * one way only. "1,234" cannot, and is never guessed at. */
#include "ingest/number.h"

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

/* Reads with `grouping` between thousands and `point` before the fraction. */
static number_result read_styled(lk_key text, char grouping, char point, lk_amount *out) {
    char plain[LONGEST_NUMBER];
    const char *end = end_of(text), *at = begin_of(text);
    const char *first = at + (*at == '-' || *at == '+');
    size_t size = 0;
    for (bool whole = true; at < end; at++) {
        if (*at == grouping) {
            size_t lead = digits_at(first, end);
            if (!whole || lead == 0 || lead > GROUP || *first == '0' ||
                digits_at(at + 1, end) != GROUP)
                return NUMBER_NOT;
        } else if (*at == point) {
            plain[size++] = '.';
            whole = false;
        } else {
            plain[size++] = *at;
        }
    }
    return read_plain((lk_key){plain, size}, out);
}

number_result read_uncommon_number(lk_key text, lk_amount *out) {
    text = trimmed(text);
    *out = (lk_amount){0};
    if (text.size == 0 || same_text(text, span_of("-"))) return NUMBER_BLANK;
    number_result plain = read_plain(text, out);
    if (plain != NUMBER_NOT || text.size > LONGEST_NUMBER || !memchr(text.data, ',', text.size))
        return plain;
    lk_amount continental;
    number_result with_point = read_styled(text, ',', '.', out);
    number_result with_comma = read_styled(text, '.', ',', &continental);
    if (with_comma == NUMBER_NOT) return with_point;
    *out = continental;
    return with_point == NUMBER_NOT ? with_comma : NUMBER_AMBIGUOUS;
}
