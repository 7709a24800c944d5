/* Filling in an lk_error. */
#ifndef LAKAR_CORE_STATUS_H
#define LAKAR_CORE_STATUS_H

#include <lakar/common.h>

void lk__explain(lk_error *why, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* `return refuse(why, LK_EWIDTH, ...)`. Clears the error's other fields. */
#define refuse(why, status, ...) (lk__explain((why), __VA_ARGS__), (status))

/* Passes on a status that has no particulars. */
static inline lk_status explained(lk_error *why, lk_status status) {
    return status ? refuse(why, status, "%s", lk_status_text(status)) : LK_OK;
}

/* After lk__explain(). */
static inline lk_status about_field(lk_error *why, lk_status status, const char *field) {
    if (why) why->field = field;
    return status;
}

/* LK_ESEED unless the two are equal. */
lk_status lk__check_seeds(uint64_t a, uint64_t b, lk_error *why);

#endif
