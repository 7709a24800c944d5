/* The access log of an AWS Application Load Balancer: words and quoted strings in a fixed order,
 * to which AWS appends over the years. Fields that a web server also logs have its names and its
 * values, so `ip` has no port and `url` no host. */
#include "ingest/formats/escapes.h"
#include "ingest/formats/format.h"
#include "ingest/formats/request.h"

enum { TYPE, TIME, CLIENT = 3, REQUEST = 12, WRITTEN = 30 };
enum { IP = WRITTEN, METHOD, HOST, URL, PATH, QUERY, PROTOCOL };
static const char *const names[] = {
    "type", "time", "elb", "client", "target", "request_processing_time", "target_processing_time",
    "response_processing_time", "status", "target_status", "received_bytes", "bytes", "request",
    "agent", "ssl_cipher", "ssl_protocol", "target_group_arn", "trace_id", "domain_name",
    "chosen_cert_arn", "matched_rule_priority", "request_creation_time", "actions_executed",
    "redirect_url", "error_reason", "target_list", "target_status_list", "classification",
    "classification_reason", "conn_trace_id",
    /* Parts of the client and of the request. */
    "ip", "method", "host", "url", "path", "query", "protocol", NULL};

static const flaw not_alb = {FLAW_MALFORMED, "no \"request\" as 13th field, as in an ALB log"};
static const flaw cut_short = {FLAW_MALFORMED, "a field lacks its closing quote"};

static lk_key without_port(lk_key address) {
    const char *begin = begin_of(address), *colon = memrchr(begin, ':', address.size);
    if (!colon) return address;
    return *begin == '[' && colon[-1] == ']' ? span(begin + 1, colon - 1) : span(begin, colon);
}

static void parse_request(lk_key *cells) {
    lk_key url = split_request(cells[REQUEST], &cells[METHOD], &cells[PROTOCOL]);
    if (!cells[PROTOCOL].data && url.size > 2 && memcmp(end_of(url) - 2, " -", 2) == 0)
        url.size -= 2; /* an unknown protocol */
    const char *scheme = url.data ? find_byte(begin_of(url), end_of(url), ':') : NULL;
    cells[HOST] = ABSENT;
    if (scheme && starts_with(span(scheme, end_of(url)), "://")) {
        const char *end = end_of(url), *path = find_either(scheme + 3, end, '/', '?');
        cells[HOST] = without_port(span(scheme + 3, path));
        url = span(path, end);
    }
    cells[URL] = url;
    split_url(url, &cells[PATH], &cells[QUERY]);
}

/* The twelve words before the request; returns its quote. */
ALWAYS_INLINE const char *parse_words(lk_key record, lk_key *cells) {
    const char *start = begin_of(record), *end = end_of(record);
    int column = 0;
    for (const char *at = start; at < end; at += STRIDE) {
        for (uint64_t spaces = byte_mask(at, ' '); spaces; spaces &= spaces - 1) {
            const char *space = at + __builtin_ctzll(spaces);
            cells[column++] = span(start, space);
            start = space + 1;
            if (column == REQUEST) return start < end && *start == '"' ? start : NULL;
        }
    }
    return NULL;
}

ALWAYS_INLINE const flaw *parse(lk_key record, uint64_t needed, lk_key *cells, arena *memory) {
    const char *at = parse_words(record, cells), *end = end_of(record);
    if (!at) return &not_alb;
    uint64_t written = (needed & (COLUMN(WRITTEN) - 1)) | (needed >> METHOD ? COLUMN(REQUEST) : 0);
    for (int column = REQUEST; written >> column; column++) {
        if (at == end || *at != '"') {
            cells[column] = at < end ? take_word(&at, end) : ABSENT;
            continue;
        }
        bool escaped = false;
        const char *quote = find_closing_quote(at + 1, end, &escaped);
        if (quote == end) return &cut_short;
        cells[column] = decoded_if(escaped, span(at + 1, quote), memory);
        at = skip_blanks(quote + 1, end);
    }
    if (needed & COLUMN(IP)) cells[IP] = without_port(cells[CLIENT]);
    if (needed >> METHOD) parse_request(cells);
    return NULL;
}

static bool recognises(lk_key line) {
    lk_key cells[REQUEST] = {{0}};
    return parse_words(line, cells) && cells[TYPE].size <= strlen("grpcs") &&
           cells[TIME].size >= strlen("2018-07-02T22:23:00Z") && begin_of(cells[TIME])[10] == 'T';
}

static void extract(layout *plan, rows *batch) {
    extract_cells(plan, batch, parse);
}

const format THIS_KERNEL(alb) = {.name = "alb",
                                 .title = "AWS load balancer log",
                                 .names = names,
                                 .recognises = recognises,
                                 .extract = extract};
