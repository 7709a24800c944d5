/* The request line of HTTP, as access logs and load balancers record it. */
#ifndef LAKAR_INGEST_FORMATS_REQUEST_H
#define LAKAR_INGEST_FORMATS_REQUEST_H

#include "ingest/text.h"

/* A URL may hold spaces and the protocol may be lacking. "-", or the noise of a TLS handshake sent
 * to the wrong port, has no parts. Returns the URL. */
ALWAYS_INLINE lk_key split_request(lk_key request, lk_key *method, lk_key *protocol) {
    *method = ABSENT;
    *protocol = ABSENT;
    if (!request.data) return ABSENT;
    const char *begin = begin_of(request), *end = end_of(request);
    const char *space = find_byte(begin, end, ' ');
    if (space == end || !is_letter(*begin)) return ABSENT;
    const char *last = end - space > 9 && end[-9] == ' '
                           ? end - 9
                           : memrchr(space + 1, ' ', (size_t)(end - space - 1));
    if (last && starts_with(span(last, end), " HTTP/")) {
        *protocol = span(last + 1, end);
        end = last;
    }
    *method = span(begin, space);
    return span(space + 1, end);
}

ALWAYS_INLINE void split_url(lk_key url, lk_key *path, lk_key *query) {
    *path = ABSENT;
    *query = ABSENT;
    if (!url.data) return;
    const char *end = end_of(url), *mark = find_byte(begin_of(url), end, '?');
    *path = span(begin_of(url), mark);
    *query = (lk_key){mark < end ? mark + 1 : NULL, (size_t)(end - mark) - (mark < end)};
}

#endif
