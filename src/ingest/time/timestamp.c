/* Nearly every record of a log falls on a day that an earlier one did. So a text is taken apart
 * once per day; after that, only its HH:MM:SS is read and the rest is compared.
 *
 *     17/May/2015:  10:05:03  .250        +0000
 *     before        clock     passed over after
 */
#include "ingest/time/reading.h"

#include <string.h>
#include <strings.h>
#include <time.h>

enum { CLOCK_SIZE = 8, WORD = 8, QUOTED_MAX = 80 };

static inline uint64_t load_word(const char *text) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

/* Seconds into the day, or -1 unless this is HH:MM:SS from 00:00:00 to 23:59:59. */
static inline int clock_seconds(const char *text) {
    uint64_t digits = load_word(text) ^ load_word("00:00:00");
    /* Adding 127 less a byte's greatest value sets its top bit if it is greater. */
    if ((digits | (digits + UINT64_C(0x767a7f767a7f767d))) & UINT64_C(0x8080808080808080))
        return -1;
    uint64_t pairs = digits * 10 + (digits >> 8);
    int hour = (uint8_t)pairs, minute = (uint8_t)(pairs >> 24), second = (uint8_t)(pairs >> 48);
    return hour < 24 ? hour * HOUR + minute * MINUTE + second : -1;
}

/* The text around a clock at `at`; false if either side is longer than two words. */
static inline bool surroundings(const char *text, size_t size, size_t at, known_day *out) {
    size_t rest = at + CLOCK_SIZE;
    if (rest + 1 < size && (text[rest] == '.' || text[rest] == ',') && is_digit(text[rest + 1]))
        for (rest += 2; rest < size && is_digit(text[rest]);) rest++;
    size_t after = size - rest;
    if (at > 2 * WORD || after > 2 * WORD) return false;
    uint64_t first = load_word(text), last = load_word(text + size - WORD);
    out->before[0] = at < WORD ? first & ((UINT64_C(1) << 8 * at) - 1) : first;
    out->before[1] = at < WORD ? 0 : load_word(text + at - WORD);
    out->after[0] = after < WORD ? last >> 8 >> 8 * (WORD - 1 - after) : last;
    out->after[1] = after < WORD ? 0 : load_word(text + rest);
    size_t point = rest > at + CLOCK_SIZE ? (uint8_t)text[at + CLOCK_SIZE] : 0;
    out->sizes = (uint32_t)(1 | at << 8 | after << 16 | point << 24);
    return true;
}

static inline known_day *day_slot(time_parser *parser, const known_day *day) {
    uint64_t mixed = day->before[0] + (day->before[1] >> 13) + (day->after[0] >> 7);
    return &parser->days[mixed * UINT64_C(0x9e3779b97f4a7c15) >> (64 - KNOWN_DAY_BITS)];
}

__attribute__((always_inline)) static inline bool recall(time_parser *parser, const char *text,
                                                         size_t size, int64_t *out) {
    size_t at = parser->clock_at;
    if (at + CLOCK_SIZE > size) return false;
    int seconds = clock_seconds(text + at);
    known_day day;
    if (seconds < 0 || !surroundings(text, size, at, &day)) return false;
    const known_day *known = day_slot(parser, &day);
    *out = known->midnight + seconds;
    return !((known->before[0] ^ day.before[0]) | (known->before[1] ^ day.before[1]) |
             (known->after[0] ^ day.after[0]) | (known->after[1] ^ day.after[1]) |
             (known->sizes ^ day.sizes));
}

static void remember(time_parser *parser, time_cursor text, const char *clock, int64_t time) {
    int seconds = clock_seconds(clock);
    size_t at = (size_t)(clock - text.next);
    known_day day = {.midnight = time - seconds};
    if (seconds < 0 || !surroundings(text.next, (size_t)(text.end - text.next), at, &day)) return;
    parser->clock_at = at;
    *day_slot(parser, &day) = day;
}

/* Up to 19 digits, which always fit. */
static inline size_t take_digits(time_cursor *in, uint64_t *out) {
    const char *start = in->next;
    uint64_t value = 0;
    if (in->end - start >= WORD) {
        uint64_t digits = load_word(start) ^ load_word("00000000");
        if (!((digits | (digits + UINT64_C(0x7676767676767676))) & UINT64_C(0x8080808080808080))) {
            digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
            digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000ffff0000ffff);
            value = (uint32_t)(digits * 10000 + (digits >> 32));
            in->next += WORD;
        }
    }
    while (in->next < in->end && in->next - start < 19 && is_digit(*in->next))
        value = value * 10 + (uint64_t)(*in->next++ - '0');
    *out = value;
    return (size_t)(in->next - start);
}

/* 20270101, 202701010500 or 20270101050000, which as epochs would be in 1970, 1976 and 2612. */
static bool is_packed_date(uint64_t value, size_t digits) {
    if (digits != 8 && digits != 12 && digits != 14) return false;
    int packed = (int)(value / (digits == 8 ? 1 : digits == 12 ? 10000 : 1000000));
    civil_date date = {packed / 10000, packed / 100 % 100, packed % 100};
    return date.year >= 1900 && date.year < 2100 && date_is_valid(date);
}

/* The size tells the unit: 11 digits of seconds reach the year 5138, and 12 of milliseconds begin
 * in 1973. */
static inline bool read_epoch(time_cursor in, bool only_seconds, int64_t *out) {
    while (in.next < in.end && (*in.next == ' ' || *in.next == '[')) in.next++;
    bool negative = in.next < in.end && *in.next == '-', inexact = false;
    in.next += negative;
    uint64_t value;
    size_t digits = take_digits(&in, &value);
    if (in.next < in.end && (*in.next == '.' || *in.next == ','))
        for (in.next++; in.next < in.end && is_digit(*in.next); in.next++)
            inexact |= *in.next != '0';
    while (in.next < in.end && (*in.next == ' ' || *in.next == ']')) in.next++;
    if (!digits || in.next != in.end) return false;
    if (only_seconds ? digits > 11 : !negative && is_packed_date(value, digits)) return false;

    uint64_t seconds = value, unit = 1;
    for (; seconds >= UINT64_C(100000000000); seconds /= 1000) unit *= 1000;
    *out = negative ? -(int64_t)seconds - (inexact || seconds * unit != value) : (int64_t)seconds;
    return true;
}

/* The latest year in which this date is not in the future, give or take zones and slow clocks. */
static int latest_year(const time_parser *parser, civil_date date) {
    int64_t limit = floor_divide(time(NULL) + parser->clock_shift, DAY) + 2;
    int newest = date_from_days(limit).year;
    for (date.year = newest; date.year > newest - 8; date.year--)
        if (date_is_valid(date) && days_from_date(date) <= limit) break;
    return date.year;
}

static bool clock_is_valid(const written_time *written) {
    if (written->hour == 24) return written->minute == 0 && written->second == 0;
    return written->hour < 24 && written->minute < 60 && written->second <= 60;
}

static time_result take_apart(time_parser *parser, time_cursor text, int64_t *out, failure *why) {
    written_time written;
    if (parser->pattern ? !read_by_pattern(text, parser->pattern, &written)
                        : !read_any_spelling(text, parser->orders, &written))
        return TIME_UNREADABLE;
    if (written.date.year == NO_YEAR) written.date.year = latest_year(parser, written.date);
    if (!date_is_valid(written.date) || !clock_is_valid(&written)) return TIME_UNREADABLE;

    int quoted = text.end - text.next < QUOTED_MAX ? (int)(text.end - text.next) : QUOTED_MAX;
    if (written.ambiguous) {
        failure_format(why,
                       "the date in '%.*s' is ambiguous: which is the day and which the month? "
                       "Give the order with --time-format dmy, mdy or ymd",
                       quoted, text.next);
        return TIME_FATAL;
    }
    /* A leap second stays in its own minute. */
    int64_t local = days_from_date(written.date) * DAY + written.hour * HOUR +
                    written.minute * MINUTE + written.second - (written.second == 60);
    bool steady = true;
    if (!written.has_offset &&
        !time_zone_offset(parser->zone, local, written.zone_name, &written.offset, &steady)) {
        failure_format(why,
                       "the time '%.*s' is in zone %s, and such abbreviations are ambiguous; say "
                       "where that is with --tz, as in --tz America/Chicago or --tz +05:30",
                       quoted, text.next, written.zone_name);
        return TIME_FATAL;
    }
    *out = local - written.offset;
    if (written.clock && steady && !parser->odd_clock) remember(parser, text, written.clock, *out);
    return TIME_OK;
}

static inline time_result parse_afresh(time_parser *parser, const char *text, size_t size,
                                       int64_t *out, failure *why) {
    if (size == 0) return TIME_UNREADABLE;
    time_cursor whole = {text, text + size};
    if (!parser->pattern && read_epoch(whole, parser->only_seconds, out)) return TIME_OK;
    return parser->only_seconds ? TIME_UNREADABLE : take_apart(parser, whole, out, why);
}

time_result time_parse(time_parser *parser, const char *text, size_t size, int64_t *out,
                       failure *why) {
    return recall(parser, text, size, out) ? TIME_OK : parse_afresh(parser, text, size, out, why);
}

/* For texts of one to four words; any other is not worth comparing. */
static inline bool is_repeat(lk_key text, lk_key before) {
    if (text.size != before.size || text.size - WORD > 3 * WORD) return false;
    const char *a = text.data, *b = before.data;
    size_t last = text.size - WORD, second = last < WORD ? last : WORD, third = last - second;
    return !((load_word(a) ^ load_word(b)) | (load_word(a + second) ^ load_word(b + second)) |
             (load_word(a + third) ^ load_word(b + third)) |
             (load_word(a + last) ^ load_word(b + last)));
}

bool time_parse_all(time_parser *parser, const lk_key *texts, size_t count, int64_t *out) {
    failure unused;
    lk_key before = {NULL, 0};
    int64_t time = 0;
    for (size_t i = 0; i < count; i++) {
        lk_key text = texts[i];
        if (!text.data) return false;
        /* In a busy log most records fall in the same second as the one before. */
        if (!is_repeat(text, before) && !recall(parser, text.data, text.size, &time) &&
            parse_afresh(parser, text.data, text.size, &time, &unused) != TIME_OK)
            return false;
        out[i] = time;
        before = text;
    }
    return true;
}

static int count_directives(const char *pattern, const char *directives) {
    int count = 0;
    for (const char *next = pattern; (next = strchr(next, '%')); next++) {
        next += 1 + strspn(next + 1, "-_^#EO0123456789");
        if (!*next) break;
        count += strchr(directives, *next) != NULL;
    }
    return count;
}

/* Whether the time of day is one HH:MM:SS, and any digits after its point are a fraction. */
static bool has_plain_clock(const char *pattern) {
    const char *brief = strstr(pattern, "%T"), *full = strstr(pattern, "%H:%M:%S");
    if (!brief && !full) return false;
    const char *after = brief ? brief + 2 : full + 8;
    return count_directives(pattern, "HMSTIklpRrXc") == (brief ? 1 : 3) &&
           ((*after != '.' && *after != ',') || !strncmp(after + 1, "%f", 2));
}

static bool set_format(time_parser *parser, const char *format, failure *why) {
    static const char *const orders[] = {"dmy", "mdy", "ymd"};
    for (unsigned i = 0; i < 3; i++) {
        if (strcasecmp(format, orders[i]) != 0) continue;
        parser->orders = 1U << i;
        return true;
    }
    parser->only_seconds = !strcmp(format, "%s") || !strcmp(format, "%s.%f");
    if (parser->only_seconds) return true;
    if (strlen(format) > TIME_PATTERN_MAX)
        return failed(why, "--time-format is longer than %d bytes", TIME_PATTERN_MAX);
    if (count_directives(format, "s"))
        return failed(why, "--time-format: %%s must stand alone; epochs in ms, us and ns need no "
                           "--time-format");
    if (!count_directives(format, "mbBhjDFcx"))
        return failed(why,
                      "--time-format '%s' has no month; give dmy, mdy, ymd or a strptime pattern "
                      "such as '%%d/%%m/%%Y %%H:%%M:%%S'",
                      format);
    parser->pattern = format;
    parser->odd_clock = !has_plain_clock(format);
    return true;
}

bool time_parser_init(time_parser *parser, const char *format, const char *zone, int64_t now,
                      failure *why) {
    *parser = (time_parser){.orders = ORDER_ANY, .clock_shift = now - time(NULL)};
    return (!format || set_format(parser, format, why)) && time_zone_open(&parser->zone, zone, why);
}

bool time_parse_instant(const char *option, const char *text, const char *zone, int64_t now,
                        int64_t *out, failure *why) {
    time_parser parser;
    if (!time_parser_init(&parser, NULL, zone, now, why)) return false;
    *out = now;
    if (!strcasecmp(text, "now")) return true;
    size_t size = strlen(text);
    bool looks_like_year = size == 4 && strspn(text, "0123456789") == 4;
    time_result result =
        looks_like_year ? TIME_UNREADABLE : time_parse(&parser, text, size, out, why);
    if (result == TIME_OK) return true;
    return failed(why,
                  "%s: '%s' is %s; write it like 2027-01-31, 2027-01-31T14:00 or "
                  "2027-01-31T14:00:00+02:00",
                  option, text, result == TIME_FATAL ? "ambiguous" : "not a date and time");
}
