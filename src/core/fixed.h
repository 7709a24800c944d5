/* Arithmetic on amounts. A `fixed` is a signed number of millionths, wide enough that sums and
 * differences of amounts are exact; rounding happens once, on the way back, and only outwards. */
#ifndef LAKAR_CORE_FIXED_H
#define LAKAR_CORE_FIXED_H

#include <lakar/amount.h>

__extension__ typedef __int128 fixed;

/* Far above any sum of finite amounts, which take 84 bits each. */
#define FIXED_INFINITY ((fixed)1 << 120)

static inline uint64_t power_of_ten(unsigned places) {
    static const uint64_t powers[LK_MAX_SCALE + 1] = {1, 10, 100, 1000, 10000, 100000, 1000000};
    return powers[places];
}

/* units / 10^places, as divisions by constants, which compile to multiplications. */
static inline uint64_t drop_places(uint64_t units, unsigned places) {
    if (places & 1) units /= 10;
    if (places & 2) units /= 100;
    return places & 4 ? units / 10000 : units;
}

/* Units of LK_UNBOUNDED give infinity. */
static inline fixed fixed_of_units(uint64_t units, unsigned scale) {
    if (units == LK_UNBOUNDED) return FIXED_INFINITY;
    return (fixed)units * power_of_ten(LK_MAX_SCALE - scale);
}

/* For a lower bound: a count that reached the limit is at least just below it. */
static inline fixed fixed_at_least(uint64_t units, unsigned scale) {
    return fixed_of_units(units - (units == LK_UNBOUNDED), scale);
}

static inline fixed fixed_of(lk_amount amount) {
    fixed size = fixed_of_units(amount.units, amount.scale);
    return amount.negative ? -size : size;
}

static inline bool fixed_is_infinite(fixed value) {
    return value >= FIXED_INFINITY || value <= -FIXED_INFINITY;
}

/* Infinity stays. Two bounds of the same side are never opposite infinities. */
static inline fixed fixed_add(fixed a, fixed b) {
    return fixed_is_infinite(a) ? a : fixed_is_infinite(b) ? b : a + b;
}

static inline fixed fixed_min(fixed a, fixed b) {
    return a < b ? a : b;
}

static inline fixed fixed_max(fixed a, fixed b) {
    return a > b ? a : b;
}

/* The nearest amount at or above `value`, with `scale` places, or fewer where it would not fit. */
lk_amount lk__amount_above(fixed value, unsigned scale);

/* The same, at or below. */
lk_amount lk__amount_below(fixed value, unsigned scale);

#endif
