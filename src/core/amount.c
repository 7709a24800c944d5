/* Signed decimal figures: reading, writing, comparing and rounding them, never through a double. */
#include "core/arithmetic.h"
#include "core/fixed.h"

#include <math.h>
#include <string.h>

char *lk_amount_format(lk_amount amount, char text[LK_AMOUNT_TEXT]) {
    char *next = text;
    if (amount.negative) *next++ = '-';
    if (amount.units == LK_UNBOUNDED) {
        memcpy(next, "inf", sizeof "inf");
        return text;
    }
    uint64_t rest = amount.units;
    unsigned places = amount.scale, count = 0;
    for (; places && rest % 10 == 0; places--) rest /= 10;
    char reversed[LK_AMOUNT_TEXT];
    for (; rest || count <= places; rest /= 10) reversed[count++] = (char)('0' + rest % 10);
    while (count) {
        if (count == places) *next++ = '.';
        *next++ = reversed[--count];
    }
    *next = '\0';
    return text;
}

/* A number's text, taken apart. */
typedef struct {
    bool negative;
    const char *digits, *end; /* with the decimal point, if any, among them */
    int64_t whole_digits;     /* how many come before the point, once the exponent has moved it */
} numeral;

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *skip_digits(const char *next, const char *end) {
    while (next < end && is_digit(*next)) next++;
    return next;
}

static const char *skip_sign(const char *next, const char *end, bool *negative) {
    *negative = next < end && *next == '-';
    return next + (*negative || (next < end && *next == '+'));
}

static bool read_exponent(const char *next, const char *end, int64_t *out) {
    const int64_t beyond_any_text = (int64_t)1 << 56;
    bool negative;
    next = skip_sign(next, end, &negative);
    if (next == end || skip_digits(next, end) != end) return false;
    int64_t exponent = 0;
    for (; next < end && exponent < beyond_any_text; next++) exponent = exponent * 10 + *next - '0';
    *out = negative ? -exponent : exponent;
    return true;
}

static bool read_numeral(const char *next, const char *end, numeral *out) {
    out->digits = skip_sign(next, end, &out->negative);
    next = skip_digits(out->digits, end);
    out->whole_digits = next - out->digits;
    bool has_point = next < end && *next == '.';
    out->end = has_point ? skip_digits(next + 1, end) : next;
    if (out->end - out->digits == has_point) return false;
    if (out->end == end) return true;
    int64_t exponent;
    if ((*out->end | 0x20) != 'e' || !read_exponent(out->end + 1, end, &exponent)) return false;
    out->whole_digits += exponent;
    return true;
}

static bool append_digit(uint64_t *units, unsigned digit) {
    return !__builtin_mul_overflow(*units, 10, units) &&
           !__builtin_add_overflow(*units, digit, units);
}

/* Halves round away from zero. */
static lk_status evaluate(const numeral *number, lk_amount *out, bool *rounded) {
    uint64_t whole = 0, millionths = 0;
    int64_t place = -number->whole_digits; /* of the last digit read; 1 is tenths */
    for (const char *next = number->digits; next < number->end; next++) {
        if (*next == '.') continue;
        unsigned digit = (unsigned)(*next - '0');
        if (++place <= 0) {
            if (!append_digit(&whole, digit)) return LK_EOVERFLOW;
        } else if (place <= LK_MAX_SCALE) {
            millionths += digit * power_of_ten(LK_MAX_SCALE - (unsigned)place);
        } else {
            millionths += place == LK_MAX_SCALE + 1 && digit >= 5;
            *rounded |= digit != 0;
        }
    }
    for (; place < 0 && whole; place++)
        if (!append_digit(&whole, 0)) return LK_EOVERFLOW;
    unsigned scale = millionths ? LK_MAX_SCALE : 0;
    for (; scale && millionths % 10 == 0; scale--) millionths /= 10;
    uint128 units = (uint128)whole * power_of_ten(scale) + millionths;
    if (units >= LK_UNBOUNDED) return LK_EOVERFLOW;
    *out = (lk_amount){(uint64_t)units, (uint8_t)scale, number->negative && units};
    return LK_OK;
}

/* Out of line, so that a plain integer does not pay for its registers. */
__attribute__((noinline)) static lk_status parse_decimal(const char *text, size_t size,
                                                         lk_amount *out, bool *rounded) {
    numeral number;
    if (!size || !read_numeral(text, text + size, &number)) return LK_ERANGE;
    bool lost_digits = false;
    lk_status status = evaluate(&number, out, &lost_digits);
    if (rounded && !status) *rounded = lost_digits;
    return status;
}

lk_status lk_amount_parse(const char *text, size_t size, lk_amount *out, bool *rounded) {
    enum { DIGITS_THAT_ALWAYS_FIT = 19 };
    if (size == 0 || size > DIGITS_THAT_ALWAYS_FIT) return parse_decimal(text, size, out, rounded);
    uint64_t units = 0;
    for (size_t i = 0; i < size; i++) {
        if (!is_digit(text[i])) return parse_decimal(text, size, out, rounded);
        units = units * 10 + (unsigned)(text[i] - '0');
    }
    *out = (lk_amount){units, 0, false};
    if (rounded) *rounded = false;
    return LK_OK;
}

double lk_amount_value(lk_amount amount) {
    double size = amount.units == LK_UNBOUNDED
                      ? INFINITY
                      : (double)amount.units / (double)power_of_ten(amount.scale);
    return amount.negative ? -size : size;
}

int lk_amount_compare(lk_amount a, lk_amount b) {
    fixed first = fixed_of(a), second = fixed_of(b);
    return (first > second) - (first < second);
}

static lk_amount round_size(uint128 size, bool negative, bool grow, unsigned scale) {
    for (;; scale--) {
        uint64_t step = power_of_ten(LK_MAX_SCALE - scale);
        uint128 padded = size + (grow ? step - 1 : 0);
        uint128 units =
            padded >> 64 ? padded / step : drop_places((uint64_t)padded, LK_MAX_SCALE - scale);
        if (units < LK_UNBOUNDED)
            return (lk_amount){(uint64_t)units, (uint8_t)scale, negative && units};
        if (scale == 0) return (lk_amount){grow ? LK_UNBOUNDED : LK_UNBOUNDED - 1, 0, negative};
    }
}

lk_amount lk__amount_above(fixed value, unsigned scale) {
    return round_size((uint128)(value < 0 ? -value : value), value < 0, value >= 0, scale);
}

lk_amount lk__amount_below(fixed value, unsigned scale) {
    return round_size((uint128)(value < 0 ? -value : value), value < 0, value < 0, scale);
}

bool lk_answer_is_exact(const lk_answer *answer) {
    return lk_amount_compare(answer->lower, answer->upper) == 0;
}

lk_amount lk_answer_middle(const lk_answer *answer) {
    fixed lower = fixed_of(answer->lower), upper = fixed_of(answer->upper);
    unsigned scale = (unsigned)max_u64(answer->lower.scale, answer->upper.scale);
    if (fixed_is_infinite(lower) != fixed_is_infinite(upper))
        return fixed_is_infinite(lower) ? answer->upper : answer->lower;
    /* Away from zero, so that swapping before and after only changes the sign. */
    fixed sum = lower + upper;
    return sum < 0 ? lk__amount_below((sum - 1) / 2, scale)
                   : lk__amount_above((sum + 1) / 2, scale);
}
