/* What the Bloom and the cuckoo filter share: the capacity and the rate that were asked for. A
 * filter's geometry is derived from them once, and stored beside them. */
#ifndef LAKAR_SKETCH_FILTER_H
#define LAKAR_SKETCH_FILTER_H

#include "sketch/structure.h"

/* The largest table: 256 TiB, the whole of a 48-bit address space. */
#define FILTER_MAX_BYTES (SIZE_MAX >> 16)

typedef struct {
    uint64_t capacity;
    double fp_rate;
} filter_request;

extern const parameter lk__filter_parameters[];

/* LK_ERANGE unless capacity >= 1 and 0 < fp_rate < 1. `name` is for the message. */
lk_status lk__filter_check(const char *name, filter_request request, lk_error *why);

/* LK_ERANGE, for a request that is valid but cannot be met. */
lk_status lk__filter_too_fine(const char *name, filter_request request, lk_error *why);
lk_status lk__filter_too_large(const char *name, filter_request request, lk_error *why);

/* LK_EGEOMETRY unless both requests, and the geometries that came of them, are equal. */
lk_status lk__filter_check_match(const char *name, filter_request a, filter_request b,
                                 bool same_geometry, lk_error *why);

void lk__filter_write_request(byte_writer *out, filter_request request);

/* Fails the reader if the request is not valid. */
filter_request lk__filter_read_request(byte_reader *in);

#endif
