#include "sketch/filter.h"

#include "core/status.h"

#include <inttypes.h>

const parameter lk__filter_parameters[] = {
    PARAMETER("capacity", capacity, LK_FACT_COUNT, FIXED),
    PARAMETER("fp_rate", fp_rate, LK_FACT_SHARE, FIXED),
    {0},
};

lk_status lk__filter_check(const char *name, filter_request request, lk_error *why) {
    if (request.capacity == 0) {
        lk__explain(why, "a %s filter needs a capacity of at least 1", name);
        return about_field(why, LK_ERANGE, "capacity");
    }
    if (!(request.fp_rate > 0 && request.fp_rate < 1))
        return refuse(why, LK_ERANGE, "the false-positive rate must lie between 0 and 1, not %g",
                      request.fp_rate);
    return LK_OK;
}

lk_status lk__filter_too_fine(const char *name, filter_request request, lk_error *why) {
    return refuse(why, LK_ERANGE,
                  "a %s filter of capacity %" PRIu64 " cannot reach a false-positive rate of %g "
                  "with a 64-bit hash; raise the rate or lower the capacity",
                  name, request.capacity, request.fp_rate);
}

lk_status lk__filter_too_large(const char *name, filter_request request, lk_error *why) {
    return refuse(why, LK_ERANGE, "a %s filter of capacity %" PRIu64 " is too large to address",
                  name, request.capacity);
}

lk_status lk__filter_check_match(const char *name, filter_request a, filter_request b,
                                 bool same_geometry, lk_error *why) {
    if (a.capacity != b.capacity)
        return refuse(why, LK_EGEOMETRY,
                      "the %s filter's capacity differs: %" PRIu64 " and %" PRIu64, name,
                      a.capacity, b.capacity);
    if (a.fp_rate != b.fp_rate)
        return refuse(why, LK_EGEOMETRY,
                      "the %s filter's false-positive rate differs: %.15g and %.15g", name,
                      a.fp_rate, b.fp_rate);
    if (!same_geometry)
        return refuse(why, LK_EGEOMETRY, "the %s filters' tables differ in size", name);
    return LK_OK;
}

void lk__filter_write_request(byte_writer *out, filter_request request) {
    write_varint(out, request.capacity);
    write_f64(out, request.fp_rate);
}

filter_request lk__filter_read_request(byte_reader *in) {
    filter_request request;
    request.capacity = read_varint(in);
    request.fp_rate = read_f64(in);
    if (lk__filter_check("", request, NULL)) reader_fail(in);
    return request;
}
