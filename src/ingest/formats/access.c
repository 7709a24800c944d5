/* Apache's and nginx's common and combined logs:
 *
 *     [vhost] ip ident user [time] "request" status bytes ["referer" "agent" [extra]]
 *
 * Every line is checked as far as its status, which anchors the request whatever that holds. The
 * rest is looked at only for the fields that need it. */
#include "ingest/formats/escapes.h"
#include "ingest/formats/format.h"
#include "ingest/formats/request.h"

enum {
    VHOST,
    IP,
    USER,
    TIME,
    REQUEST,
    METHOD,
    URL,
    PATH,
    QUERY,
    PROTOCOL,
    STATUS,
    BYTES,
    REFERER,
    AGENT,
    EXTRA
};
static const char *const names[] = {"vhost",   "ip",    "user",  "time",     "request", "method",
                                    "url",     "path",  "query", "protocol", "status",  "bytes",
                                    "referer", "agent", "extra", NULL};

#define COLUMNS(first, last) (COLUMN((last) + 1) - COLUMN(first))

static const flaw no_request = {FLAW_MALFORMED,
                                "no [time] \"request\" status, as in an access log"};
static const flaw cut_short = {FLAW_MALFORMED, "the referer or agent lacks its closing quote"};

enum { USUAL_TIME_SIZE = sizeof "17/May/2015:10:05:03 +0000" - 1 };

/* The quote of `] "`. */
ALWAYS_INLINE const char *find_request(const char *begin, const char *end) {
    const char *quote = find_byte(begin, end, '"');
    while (quote < end && (quote - begin < 2 || memcmp(quote - 2, "] ", 2) != 0))
        quote = find_byte(quote + 1, end, '"');
    return quote;
}

ALWAYS_INLINE bool has_status(const char *quote, const char *end) {
    if (end - quote >= 5 && quote[1] == ' ' && is_digit(quote[2]) && is_digit(quote[3]) &&
        is_digit(quote[4]))
        return end - quote == 5 || quote[5] == ' ';
    return starts_with(span(quote, end), "\" - ");
}

/* Some servers leave quotes in a request unescaped, so the one that counts precedes a status. */
ALWAYS_INLINE const char *find_request_end(const char *quote, const char *end, bool *escaped) {
    do quote = find_closing_quote(quote + 1, end, escaped);
    while (quote < end && !has_status(quote, end));
    return quote;
}

static const char *word_start(const char *begin, const char *end) {
    const char *space = memrchr(begin, ' ', (size_t)(end - begin));
    return space ? space + 1 : begin;
}

/* The word before the client, unless it ends a prefix: "web |", "nginx[7]:" or "stdout F". */
static lk_key vhost_before(const char *begin, const char *ip) {
    if (ip - begin < 2 || ip[-2] == '|' || ip[-2] == ':') return ABSENT;
    lk_key word = span(word_start(begin, ip - 1), ip - 1);
    return same_text(word, span_of("F")) ? ABSENT : word;
}

/* Reads from the right, since a vhost, a list of proxies or a log shipper's prefix may lead. */
static bool parse_uncommon_client(lk_key head, lk_key *cells, arena *memory) {
    const char *begin = begin_of(head), *end = end_of(head);
    const char *user = word_start(begin, end);
    if (user == begin) return false;
    /* A user may have spaces in its name; the ident before it is all but always "-". */
    const char *dash = memmem(begin, (size_t)(user - begin), " - ", 3);
    const char *ident = dash ? dash + 1 : word_start(begin, user - 1);
    if (dash) user = dash + 3;
    if (ident == begin) return false;
    const char *ip_end = ident - 1, *ip = word_start(begin, ip_end);
    while (ip - begin > 2 && ip[-2] == ',') {
        ip_end = ip - 2;
        ip = word_start(begin, ip_end);
    }
    cells[VHOST] = vhost_before(begin, ip);
    cells[IP] = span(ip, ip_end);
    cells[USER] = decoded_if(find_byte(user, end, '\\') < end, span(user, end), memory);
    return true;
}

ALWAYS_INLINE bool parse_head(const char *begin, const char *quote, uint64_t needed, lk_key *cells,
                              arena *memory) {
    const char *time_end = quote - 2;
    const char *bracket =
        time_end - begin > USUAL_TIME_SIZE && time_end[-USUAL_TIME_SIZE - 1] == '['
            ? time_end - USUAL_TIME_SIZE - 1
            : memrchr(begin, '[', (size_t)(time_end - begin));
    if (!bracket || bracket == begin) return false;
    cells[TIME] = span(bracket + 1, time_end);
    if (!(needed & COLUMNS(VHOST, USER))) return true;
    const char *space = find_byte(begin, bracket, ' ');
    if (!same_text(span(space, bracket), span_of(" - - ")))
        return parse_uncommon_client(span(begin, bracket - 1), cells, memory);
    cells[VHOST] = ABSENT;
    cells[IP] = span(begin, space);
    cells[USER] = span(space + 3, space + 4);
    return true;
}

ALWAYS_INLINE void parse_request(lk_key request, lk_key *cells) {
    lk_key url = split_request(request, &cells[METHOD], &cells[PROTOCOL]);
    cells[REQUEST] = request;
    cells[URL] = url;
    split_url(url, &cells[PATH], &cells[QUERY]);
}

ALWAYS_INLINE const flaw *parse_tail(const char *at, const char *end, uint64_t needed,
                                     lk_key *cells, arena *memory) {
    cells[STATUS] = take_word(&at, end);
    cells[BYTES] = at < end ? take_word(&at, end) : ABSENT;
    cells[REFERER] = ABSENT;
    cells[AGENT] = ABSENT;
    for (int column = REFERER; column <= AGENT && needed >> column; column++) {
        if (at == end || *at != '"') break;
        bool escaped = false;
        const char *quote = at;
        do quote = find_closing_quote(quote + 1, end, &escaped);
        while (end - quote > 1 && quote[1] != ' ');
        if (quote == end) return &cut_short;
        cells[column] = decoded_if(escaped, span(at + 1, quote), memory);
        at = skip_blanks(quote + 1, end);
    }
    cells[EXTRA] = at < end ? span(at, end) : ABSENT;
    return NULL;
}

ALWAYS_INLINE const flaw *parse(lk_key record, uint64_t needed, lk_key *cells, arena *memory) {
    const char *begin = begin_of(record), *end = end_of(record);
    const char *open = find_request(begin, end);
    if (open == end) return &no_request;
    bool escaped = false;
    const char *close = find_request_end(open, end, &escaped);
    if (close == end || !parse_head(begin, open, needed, cells, memory)) return &no_request;
    if (needed & COLUMNS(REQUEST, PROTOCOL))
        parse_request(decoded_if(escaped, span(open + 1, close), memory), cells);
    return needed >> STATUS ? parse_tail(close + 2, end, needed, cells, memory) : NULL;
}

static bool recognises(lk_key line) {
    lk_key cells[EXTRA + 1];
    return !parse(line, 0, cells, NULL);
}

static void extract(layout *plan, rows *batch) {
    if (!extract_only(plan, batch, parse, PATH) && !extract_only(plan, batch, parse, IP) &&
        !extract_only(plan, batch, parse, URL))
        extract_cells(plan, batch, parse);
}

const format THIS_KERNEL(access) = {.name = "access",
                                    .title = "Apache or nginx access log",
                                    .names = names,
                                    .recognises = recognises,
                                    .extract = extract};
