/* Takes a written time apart, either by recognising its spelling or by a strptime pattern.
 * Each read_* function may leave the cursor anywhere when it fails; take* functions do not move. */
#include "ingest/time/reading.h"

#include <string.h>
#include <strings.h>
#include <time.h>

typedef struct {
    int value, digits;
} number;

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static char peek(const time_cursor *in, ptrdiff_t ahead) {
    if (in->end - in->next <= ahead) return '\0';
    return in->next[ahead];
}

static bool take(time_cursor *in, char c) {
    if (peek(in, 0) != c) return false;
    in->next++;
    return true;
}

static bool take_one_of(time_cursor *in, const char *set) {
    while (*set)
        if (take(in, *set++)) return true;
    return false;
}

/* In any letter case. */
static bool take_text(time_cursor *in, const char *text) {
    size_t size = strlen(text);
    if ((size_t)(in->end - in->next) < size || (*in->next | 0x20) != (*text | 0x20) ||
        strncasecmp(in->next, text, size) != 0)
        return false;
    in->next += size;
    return true;
}

/* Spreadsheets and Java put a narrow no-break space before AM and PM. */
static void skip_blanks(time_cursor *in) {
    while (take_one_of(in, " \t") || take_text(in, "\xe2\x80\xaf") || take_text(in, "\xc2\xa0")) {
    }
}

static number take_number(time_cursor *in, int most_digits) {
    number found = {0, 0};
    for (; found.digits < most_digits && is_digit(peek(in, 0)); found.digits++)
        found.value = found.value * 10 + (*in->next++ - '0');
    return found;
}

static void skip_digits(time_cursor *in) {
    while (is_digit(peek(in, 0))) in->next++;
}

/* The position, from 1, of the name that the next word is or abbreviates; 0 if there is none. */
static int take_name(time_cursor *in, const char *const *names) {
    ptrdiff_t size = 0;
    while (is_letter(peek(in, size))) size++;
    for (int i = 0; size >= 3 && names[i]; i++) {
        if ((*in->next | 0x20) != *names[i] || strncasecmp(in->next, names[i], (size_t)size) != 0)
            continue;
        in->next += size;
        take(in, '.');
        return i + 1;
    }
    return 0;
}

static int take_month(time_cursor *in) {
    static const char *const names[] = {"january",  "february", "march",  "april",     "may",
                                        "june",     "july",     "august", "september", "october",
                                        "november", "december", NULL};
    return take_name(in, names);
}

static void skip_weekday(time_cursor *in) {
    static const char *const names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday",    NULL};
    if (!take_name(in, names)) return;
    take(in, ',');
    skip_blanks(in);
}

static void skip_ordinal(time_cursor *in) {
    (void)(take_text(in, "st") || take_text(in, "nd") || take_text(in, "rd") ||
           take_text(in, "th"));
}

/* Two digits mean 1969 to 2068, as in POSIX. */
static bool make_date(number year, int month, number day, civil_date *out) {
    int century = year.digits == 4 ? 0 : year.value < 69 ? 2000 : 1900;
    *out = (civil_date){century + year.value, month, day.value};
    return (year.digits == 2 || year.digits == 4) && day.digits <= 2 && date_is_valid(*out);
}

/* Three numbers, in every order that is allowed and gives a date. */
static bool order_date(number a, number b, number c, unsigned orders, written_time *out) {
    if (b.digits > 2) return false;
    if (a.digits == 4) return make_date(a, b.value, c, &out->date);
    civil_date dates[3];
    int count = 0;
    if (orders & ORDER_DMY) count += make_date(c, b.value, a, &dates[count]);
    if (orders & ORDER_MDY) count += make_date(c, a.value, b, &dates[count]);
    if (orders & ORDER_YMD) count += make_date(a, b.value, c, &dates[count]);
    for (int i = 0; i < count; i++) {
        out->date = dates[i];
        out->ambiguous |= days_from_date(dates[i]) != days_from_date(dates[0]);
    }
    return count > 0;
}

static void skip_date_gap(time_cursor *in) {
    take_one_of(in, "-/.,");
    skip_blanks(in);
}

/* After a day and a month's name: a year, unless what follows is the hour. */
static bool read_optional_year(time_cursor *in, int month, number day, written_time *out) {
    time_cursor ahead = *in;
    skip_date_gap(&ahead);
    number year = take_number(&ahead, 4);
    if (year.digits == 4 || (year.digits == 2 && peek(&ahead, 0) != ':')) {
        *in = ahead;
        return make_date(year, month, day, &out->date);
    }
    out->date = (civil_date){NO_YEAR, month, day.value};
    return day.digits <= 2;
}

static bool read_date(time_cursor *in, unsigned orders, written_time *out) {
    int month = take_month(in);
    if (month) {
        skip_date_gap(in);
        number day = take_number(in, 2);
        skip_ordinal(in);
        return read_optional_year(in, month, day, out);
    }
    number first = take_number(in, 8);
    if (first.digits == 8)
        return make_date((number){first.value / 10000, 4}, first.value / 100 % 100,
                         (number){first.value % 100, 2}, &out->date);
    skip_ordinal(in);
    char gap = peek(in, 0);
    skip_date_gap(in);
    month = take_month(in);
    if (month && first.digits != 4) return read_optional_year(in, month, first, out);
    if (month) {
        skip_date_gap(in);
        return make_date(first, month, take_number(in, 2), &out->date);
    }
    number second = take_number(in, 2);
    if (!gap || !strchr("-/.", gap) || !take(in, gap)) return false;
    skip_blanks(in);
    return order_date(first, second, take_number(in, 4), orders, out);
}

/* H, H:MM, H:MM:SS or HHMMSS, without a fraction. */
static bool read_clock(time_cursor *in, written_time *out) {
    const char *start = in->next;
    number hour = take_number(in, 2);
    out->hour = hour.value;
    char gap = peek(in, 0);
    int *rest[] = {&out->minute, &out->second};
    for (int i = 0; i < 2; i++) {
        bool spaced = gap == ':' || gap == '.';
        if (!(spaced ? take(in, gap) : is_digit(peek(in, 0)))) break;
        number part = take_number(in, 2);
        if (part.digits != 2) return false;
        *rest[i] = part.value;
    }
    if (gap == ':' && in->next - start == 8) out->clock = start;
    return hour.digits > 0;
}

static bool take_half_day(time_cursor *in, written_time *out) {
    if (out->hour > 12) return false;
    bool morning = take_text(in, "am") || take_text(in, "a.m.");
    if (!morning && !take_text(in, "pm") && !take_text(in, "p.m.")) return false;
    out->hour = out->hour % 12 + (morning ? 0 : 12);
    out->clock = NULL;
    return true;
}

bool read_offset(time_cursor *in, int32_t *offset) {
    *offset = 0;
    if (take_one_of(in, "Zz")) return true;
    bool named = take_text(in, "utc") || take_text(in, "gmt");
    bool west = take(in, '-');
    if (!west && !take(in, '+')) return named;
    number hours = take_number(in, 2);
    bool colon = take(in, ':');
    number minutes = take_number(in, 2);
    *offset = (hours.value * HOUR + minutes.value * MINUTE) * (west ? -1 : 1);
    return hours.digits > 0 && minutes.digits == (colon || minutes.digits ? 2 : 0) &&
           hours.value < 24 && minutes.value < 60;
}

/* Abbreviations such as CET, PDT and MSK; not a level or a method that was caught with a time. */
static bool take_zone_name(time_cursor *in, char name[8]) {
    static const char *const words[] = {"GET", "PUT", "POST", "ALERT", "AUDIT", "START", NULL};
    ptrdiff_t size = 0;
    while (peek(in, size) >= 'A' && peek(in, size) <= 'Z') size++;
    if (size < 3 || size > 5 || !strchr("TCKB", in->next[size - 1])) return false;
    for (const char *const *word = words; *word; word++)
        if (strlen(*word) == (size_t)size && !memcmp(*word, in->next, (size_t)size)) return false;
    memcpy(name, in->next, (size_t)size);
    name[size] = '\0';
    in->next += size;
    return true;
}

static bool take_zone(time_cursor *in, written_time *out) {
    time_cursor ahead = *in;
    if (out->has_offset || !read_offset(&ahead, &out->offset))
        return take_zone_name(in, out->zone_name);
    *in = ahead;
    out->has_offset = true;
    return true;
}

/* What may follow a clock: "PM", "+0100 CET", "CET 2027", or Java's "[Europe/Paris]". */
static void take_trailers(time_cursor *in, written_time *out) {
    if (is_digit(peek(in, 1)) && take_one_of(in, ".,:")) skip_digits(in);
    skip_blanks(in);
    take_half_day(in, out);
    for (int i = 0; i < 2; i++) {
        skip_blanks(in);
        take_zone(in, out);
    }
    skip_blanks(in);
    if (out->date.year == NO_YEAR && in->end - in->next == 4) {
        out->date.year = take_number(in, 4).value;
    } else if (out->has_offset && take_one_of(in, "[(")) {
        in->next = in->end;
    }
}

static time_cursor unwrapped(time_cursor in) {
    while (take_one_of(&in, " \t[\"'")) {
    }
    while (in.end > in.next && in.end[-1] && strchr(" \t\r]\"',:", in.end[-1])) in.end--;
    return in;
}

bool read_any_spelling(time_cursor in, unsigned orders, written_time *out) {
    *out = (written_time){0};
    in = unwrapped(in);
    skip_weekday(&in);
    if (!read_date(&in, orders, out)) return false;
    if (in.next == in.end) return true;
    take_one_of(&in, "Tt:_,-");
    skip_blanks(&in);
    if (take_text(&in, "at") || take_one_of(&in, "@-")) skip_blanks(&in);
    if (!read_clock(&in, out)) return false;
    take_trailers(&in, out);
    return in.next == in.end;
}

/* The size of a directive that is read here: strptime lacks %f, skips over %Z, forgets %I between
 * calls and does not say where the clock was. 0 for any other. */
static size_t own_directive(const char *pattern) {
    if (!strncmp(pattern, "%H:%M:%S", 8)) return 8;
    return pattern[0] == '%' && pattern[1] && strchr("TfpzZ", pattern[1]) ? 2 : 0;
}

static bool read_own_directive(time_cursor *in, char directive, struct tm *parts,
                               written_time *out) {
    if (directive == 'z' || directive == 'Z') return take_zone(in, out);
    if (directive == 'f') {
        bool found = is_digit(peek(in, 0));
        skip_digits(in);
        return found;
    }
    out->hour = parts->tm_hour;
    bool found = directive == 'p' ? take_half_day(in, out) : read_clock(in, out);
    parts->tm_hour = out->hour;
    return found;
}

/* Hands strptime the pattern up to the next directive of our own. */
static bool read_with_strptime(time_cursor *in, const char **pattern, struct tm *parts) {
    char run[TIME_PATTERN_MAX + 1], text[2 * TIME_PATTERN_MAX];
    size_t size = 0, left = (size_t)(in->end - in->next);
    for (const char *p = *pattern; p[size] && !own_directive(p + size);)
        size += p[size] == '%' && p[size + 1] ? 2 : 1;
    if (left >= sizeof text) return false;
    *(char *)mempcpy(run, *pattern, size) = '\0';
    *(char *)mempcpy(text, in->next, left) = '\0';
    const char *end = strptime(text, run, parts);
    if (!end) return false;
    in->next += end - text;
    *pattern += size;
    return true;
}

bool read_by_pattern(time_cursor in, const char *pattern, written_time *out) {
    *out = (written_time){0};
    struct tm parts = {.tm_year = NO_YEAR - 1900, .tm_mday = 1};
    skip_blanks(&in);
    if (*pattern != '[') take(&in, '[');
    while (*pattern) {
        size_t own = own_directive(pattern);
        if (own ? !read_own_directive(&in, pattern[1], &parts, out)
                : !read_with_strptime(&in, &pattern, &parts))
            return false;
        pattern += own;
    }
    out->date = (civil_date){parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday};
    out->hour = parts.tm_hour;
    if (parts.tm_min) out->minute = parts.tm_min;
    if (parts.tm_sec) out->second = parts.tm_sec;
    in = unwrapped(in);
    return in.next == in.end;
}
