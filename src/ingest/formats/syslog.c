/* Syslog. Files usually lack the priority, and rsyslog writes RFC 3164 with an ISO time.
 *
 *     RFC 3164   [<priority>]time host app[pid]: message
 *     RFC 5424   <priority>1 time host app pid msgid [data]... message */
#include "ingest/formats/format.h"

enum { TIME, HOST, APP, PID, MSGID, DATA, MESSAGE, FACILITY, SEVERITY };
static const char *const names[] = {"time", "host",    "app",      "pid",      "msgid",
                                    "data", "message", "facility", "severity", NULL};

enum { FACILITIES = 24, SEVERITIES = 8, LONGEST_WORD = 16 };

/* The last of each is the padding that follows any text. */
static const char facilities[FACILITIES + TEXT_PADDING / LONGEST_WORD][LONGEST_WORD] = {
    "kern",   "user",   "mail",     "daemon", "auth",   "syslog", "lpr",    "news",
    "uucp",   "cron",   "authpriv", "ftp",    "ntp",    "audit",  "alert",  "clock",
    "local0", "local1", "local2",   "local3", "local4", "local5", "local6", "local7"};
static const char severities[SEVERITIES + TEXT_PADDING / LONGEST_WORD][LONGEST_WORD] = {
    "emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"};

static const flaw not_syslog = {FLAW_MALFORMED, "no time and host at the start, as in syslog"};
static const flaw open_data = {FLAW_MALFORMED, "the structured data lacks its closing bracket"};

static const char *parse_priority(const char *at, const char *end, lk_key *cells) {
    cells[FACILITY] = ABSENT;
    cells[SEVERITY] = ABSENT;
    if (*at != '<') return at;
    const char *digit = at + 1;
    unsigned priority = 0;
    while (digit < end && digit - at <= 3 && is_digit(*digit))
        priority = priority * 10 + (unsigned)(*digit++ - '0');
    if (digit == at + 1 || digit == end || *digit != '>' || priority >= FACILITIES * SEVERITIES)
        return at;
    cells[FACILITY] = span_of(facilities[priority / SEVERITIES]);
    cells[SEVERITY] = span_of(severities[priority % SEVERITIES]);
    return digit + 1;
}

static bool is_iso_time(lk_key word) {
    const char *at = begin_of(word);
    return word.size >= 19 && is_digit(at[0]) && at[4] == '-' && at[10] == 'T' && at[13] == ':';
}

static lk_key unless_nil(lk_key word) {
    return word.size == 0 || (word.size == 1 && *begin_of(word) == '-') ? ABSENT : word;
}

static const flaw *parse_5424(const char *at, const char *end, lk_key *cells) {
    for (int column = TIME; column <= MSGID; column++)
        cells[column] = unless_nil(take_word(&at, end));
    if (at == end || (cells[TIME].data && !is_iso_time(cells[TIME]))) return &not_syslog;
    const char *data = at;
    while (at < end && *at == '[') {
        bool escaped;
        while ((at = find_either(at, end, ']', '"')) < end && *at == '"') {
            at = find_closing_quote(at + 1, end, &escaped);
            at += at < end;
        }
        if (at++ == end) return &open_data;
    }
    cells[DATA] = unless_nil(span(data, at));
    if (at == data && *at++ != '-') return &not_syslog;
    at += at < end;
    if (starts_with(span(at, end), "\xef\xbb\xbf")) at += 3;
    cells[MESSAGE] = at < end ? span(at, end) : ABSENT;
    return NULL;
}

/* Past "Jan  2 15:04:05", with or without its padding or a fraction, or past an ISO time. */
static const char *end_of_time(const char *at, const char *end) {
    if (end - at < 15) return NULL;
    if (is_digit(*at)) {
        const char *space = find_byte(at, end, ' ');
        return is_iso_time(span(at, space)) ? space : NULL;
    }
    const char *clock = at + (at[6] == ' ' ? 7 : 6);
    bool fits =
        is_letter(*at) && at[3] == ' ' && is_digit(clock[-2]) && clock[2] == ':' && clock[5] == ':';
    return fits ? find_byte(clock, end, ' ') : NULL;
}

static const flaw *parse_3164(const char *at, const char *end, lk_key *cells) {
    const char *stop = end_of_time(at, end);
    if (!stop || end - stop < 2) return &not_syslog;
    cells[TIME] = span(at, stop);
    const char *tag = at = stop + 1;
    lk_key word = take_word(&at, end);
    cells[HOST] = ABSENT;
    cells[APP] = ABSENT;
    cells[PID] = ABSENT;
    cells[MSGID] = ABSENT;
    cells[DATA] = ABSENT;
    if (end_of(word)[-1] != ':') { /* a local sender leaves the host out */
        cells[HOST] = word;
        tag = at;
        word = take_word(&at, end);
    }
    if (word.size < 2 || end_of(word)[-1] != ':') {
        cells[MESSAGE] = span(tag, end);
        return NULL;
    }
    const char *colon = end_of(word) - 1, *bracket = find_byte(tag, colon, '[');
    bool has_pid = colon - bracket >= 2 && colon[-1] == ']';
    cells[APP] = span(tag, has_pid ? bracket : colon);
    if (has_pid) cells[PID] = span(bracket + 1, colon - 1);
    cells[MESSAGE] = span(at, end);
    return NULL;
}

static const flaw *parse(lk_key record, uint64_t needed, lk_key *cells, arena *memory) {
    (void)needed, (void)memory;
    const char *end = end_of(record), *at = parse_priority(begin_of(record), end, cells);
    return starts_with(span(at, end), "1 ") ? parse_5424(at + 2, end, cells)
                                            : parse_3164(at, end, cells);
}

/* Many logs start with a time and a word; the priority or the app's colon marks syslog. */
static bool recognises(lk_key line) {
    lk_key cells[SEVERITY + 1] = {{0}};
    return !parse(line, 0, cells, NULL) &&
           (cells[SEVERITY].data || (cells[APP].data && cells[HOST].data && cells[TIME].data));
}

static void extract(layout *plan, rows *batch) {
    extract_cells(plan, batch, parse);
}

const format THIS_KERNEL(syslog) = {.name = "syslog",
                                    .title = "syslog",
                                    .names = names,
                                    .recognises = recognises,
                                    .extract = extract};
