/* Writes a synthetic web log to standard output, for the benchmark and the demo.
 *
 * A seed fixes the events, and every format prints the same ones. A path depends only on its rank,
 * so logs from different seeds are shards of one site. Needs only libc and libm:
 *
 *     cc -O2 bench/generate.c -lm -o generate && ./generate --lines 1e6 >access.log */
#include <getopt.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PICK(array, number) ((array)[(number) % COUNT_OF(array)])

static const char usage[] =
    "usage: generate [OPTION]... >FILE\n"
    "  --lines N        events to write (1e6)\n"
    "  --seed N         (1)\n"
    "  --format NAME    access, keys, csv, tsv, jsonl, logfmt, w3c, alb or syslog (access)\n"
    "  --paths N        how many paths there are (1e8)\n"
    "  --skew S         their Zipf exponent; 0 is uniform (1)\n"
    "  --key-length N   pad shorter paths to N bytes; they have 10 to 45\n"
    "  --order NAME     random, sorted (by rank, heaviest last) or bursty (random)\n"
    "  --start SECONDS  the first event's time since 1970 (2027-01-01T00:00:00Z)\n"
    "  --span SECONDS   the time that the log covers (86400)\n";

/* Layouts use the codes of put_field(). */
typedef struct {
    const char *name, *header, *layout;
} log_format;

static const log_format formats[] = {
    {"access", "", "%i - - [%C] \"%m %p%q HTTP/1.1\" %s %b \"%r\" \"%a\"\n"},
    {"keys", "", "%p\n"},
    {"csv", "time,ip,method,path,status,bytes,agent\n", "%DT%TZ,%i,%m,%p,%s,%b,\"%a\"\n"},
    {"tsv", "time\tip\tmethod\tpath\tstatus\tbytes\tagent\n", "%DT%TZ\t%i\t%m\t%p\t%s\t%b\t%a\n"},
    {"jsonl", "",
     "{\"time\":\"%DT%TZ\",\"ip\":\"%i\",\"method\":\"%m\",\"path\":\"%p\",\"status\":%s,"
     "\"bytes\":%b,\"referer\":\"%r\",\"agent\":\"%a\"}\n"},
    {"logfmt", "",
     "time=%DT%TZ level=info ip=%i method=%m path=%p status=%s bytes=%b agent=\"%a\"\n"},
    {"w3c",
     "#Software: Microsoft Internet Information Services 10.0\n#Version: 1.0\n"
     "#Fields: date time c-ip cs-method cs-uri-stem sc-status sc-bytes cs(User-Agent) "
     "cs(Referer)\n",
     "%D %T %i %m %p %s %b %A %r\n"},
    {"alb", "",
     "https %DT%T.000000Z app/site/0123456789abcdef %i:40522 10.0.0.7:80 0.001 0.012 0.000 %s %s "
     "312 %b \"%m https://example.com:443%p%q HTTP/1.1\" \"%a\" TLS_AES_128_GCM_SHA256 TLSv1.3 - "
     "\"-\" \"example.com\" \"-\" 0 %DT%T.000000Z \"forward\" \"-\" \"-\" \"10.0.0.7:80\" \"%s\" "
     "\"-\" \"-\"\n"},
    {"syslog", "", "%S web%h httpd[4107]: %i %m %p %s %b %a\n"},
};

typedef enum { RANDOM, SORTED, BURSTY, ORDERS } event_order;
static const char *const order_names[ORDERS] = {"random", "sorted", "bursty"};

enum { KEY_LENGTH_MAX = 1 << 16, LINE_MAX_SIZE = KEY_LENGTH_MAX + 1024, ADDRESSES = 1000000 };

typedef struct {
    double lines, seed, paths, skew, key_length, start, span;
    const log_format *format;
    event_order order;
} settings;

typedef struct {
    uint64_t path, client; /* ranks, from 0 */
    uint64_t dice;         /* decides the lesser fields */
    time_t time;
} event;

/* The splitmix64 finaliser. */
static uint64_t scramble(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

static uint64_t next_random(uint64_t *state) {
    return scramble(*state += 0x9e3779b97f4a7c15U);
}

static double next_unit(uint64_t *state) {
    return (double)(next_random(state) >> 11) * 0x1p-53;
}

/* Inverts the density x^-skew on [1/2, count + 1/2], which is within a few percent of Zipf's law
 * from the second rank on. */
static uint64_t zipf_rank(double unit, double count, double skew) {
    double ratio = 2 * count + 1, power = 1 - skew;
    double x = fabs(power) < 1e-9 ? exp(unit * log(ratio))
                                  : pow(1 + unit * (pow(ratio, power) - 1), 1 / power);
    return (uint64_t)fmin(fmax(x - 1, 0) / 2, count - 1);
}

static void next_event(event *now, const settings *wanted, double done, uint64_t *random) {
    double unit = next_unit(random);
    now->dice = next_random(random);
    if (wanted->order != BURSTY || done == 0 || next_random(random) % 50 == 0)
        now->path =
            zipf_rank(wanted->order == SORTED ? 1 - done : unit, wanted->paths, wanted->skew);
    now->client = zipf_rank(next_unit(random), ADDRESSES, 0.9);
    /* A server logs a request when it ends, so times step back now and then. */
    double late = now->dice >> 60 == 0 ? 2 : 0;
    now->time = (time_t)(wanted->start + fmax(done * wanted->span - late, 0));
}

static char *put_text(char *out, const char *text) {
    size_t size = strlen(text);
    return (char *)memcpy(out, text, size + 1) + size;
}

static char *put_number(char *out, uint64_t value) {
    char digits[20];
    size_t count = 0;
    do digits[count++] = (char)('0' + value % 10);
    while (value /= 10);
    while (count) *out++ = digits[--count];
    return out;
}

static char *put_path(char *out, uint64_t rank, size_t length) {
    static const char *const favourites[] = {"/index.html",      "/favicon.ico",
                                             "/static/app.js",   "/api/v2/session",
                                             "/static/site.css", "/robots.txt"};
    static const char *const folders[] = {"/blog/",           "/api/v2/orders/", "/images/",
                                          "/products/",       "/docs/en/",       "/users/",
                                          "/shop/cart/items/"};
    static const char *const words[] = {
        "", "", "", "new-", "winter-sale-", "review-", "how-to-choose-"};
    static const char *const endings[] = {"", "", ".html", ".png", "/edit"};
    char *first = out;
    if (rank < COUNT_OF(favourites)) {
        out = put_text(out, favourites[rank]);
    } else {
        uint64_t dice = scramble(rank);
        out = put_text(put_text(out, PICK(folders, dice)), PICK(words, dice >> 16));
        out = put_text(put_number(out, rank + 1000), PICK(endings, dice >> 32));
    }
    while ((size_t)(out - first) < length) *out++ = '_';
    return out;
}

/* Within 10.0.0.0/8; an odd multiplier keeps the addresses distinct. */
static char *put_address(char *out, uint64_t client) {
    uint64_t bits = (client + 1) * 0x9e3779;
    out = put_text(out, "10");
    for (int shift = 16; shift >= 0; shift -= 8)
        out = put_number(put_text(out, "."), bits >> shift & 255);
    return out;
}

static char *put_agent(char *out, uint64_t client, char space) {
    static const char *const agents[] = {
        "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
        "Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0",
        "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) Mobile/15E148 Safari/604.1",
        "Mozilla/5.0 (compatible; ExampleBot/2.1; +https://example.org/bot)",
        "curl/8.5.0",
    };
    char *end = put_text(out, PICK(agents, scramble(client)));
    for (; space != ' ' && out < end; out++)
        if (*out == ' ') *out = space;
    return end;
}

typedef struct {
    time_t time;
    char common[32], date[16], clock[16], syslog[24];
} spelt_time;

static const spelt_time *spell_time(time_t time) {
    static spelt_time recent[4];
    spelt_time *spelt = &recent[time & 3];
    if (spelt->time == time && spelt->date[0]) return spelt;
    const struct tm *fields = gmtime(&time);
    spelt->time = time;
    strftime(spelt->common, sizeof spelt->common, "%d/%b/%Y:%H:%M:%S +0000", fields);
    strftime(spelt->date, sizeof spelt->date, "%Y-%m-%d", fields);
    strftime(spelt->clock, sizeof spelt->clock, "%H:%M:%S", fields);
    strftime(spelt->syslog, sizeof spelt->syslog, "%b %e %H:%M:%S", fields);
    return spelt;
}

static unsigned status_of(uint64_t dice) {
    static const unsigned others[] = {304, 304, 304, 301, 302, 404, 404, 403, 500, 503};
    return dice % 100 < 88 ? 200 : PICK(others, dice / 100);
}

static char *put_field(char *out, char code, const event *now, const settings *wanted) {
    static const char *const methods[] = {"GET", "GET", "GET", "GET", "GET", "GET", "POST", "HEAD"};
    static const char *const referers[] = {"-", "-", "https://example.com/",
                                           "https://example.org/search?q=sketch"};
    uint64_t dice = scramble(now->dice + (unsigned char)code);
    switch (code) {
    case 'p': return put_path(out, now->path, (size_t)wanted->key_length);
    case 'q': return dice % 8 ? out : put_number(put_text(out, "?page="), dice >> 58);
    case 'i': return put_address(out, now->client);
    case 'h': return put_number(out, 1 + dice % 20);
    case 'm': return put_text(out, PICK(methods, dice));
    case 's': return put_number(out, status_of(dice));
    case 'b': return put_number(out, 200 + (dice >> (46 + dice % 10)));
    case 'r': return put_text(out, PICK(referers, dice));
    case 'a': return put_agent(out, now->client, ' ');
    case 'A': return put_agent(out, now->client, '+');
    case 'C': return put_text(out, spell_time(now->time)->common);
    case 'D': return put_text(out, spell_time(now->time)->date);
    case 'T': return put_text(out, spell_time(now->time)->clock);
    case 'S': return put_text(out, spell_time(now->time)->syslog);
    default: abort();
    }
}

static bool write_log(const settings *wanted) {
    static char buffer[4 * LINE_MAX_SIZE];
    char *out = put_text(buffer, wanted->format->header);
    uint64_t random = scramble((uint64_t)wanted->seed);
    event now = {0};
    for (uint64_t line = 0; line < (uint64_t)wanted->lines; line++) {
        next_event(&now, wanted, (double)line / wanted->lines, &random);
        for (const char *next = wanted->format->layout; *next; next++) {
            if (*next == '%')
                out = put_field(out, *++next, &now, wanted);
            else
                *out++ = *next;
        }
        if (out + LINE_MAX_SIZE < buffer + sizeof buffer) continue;
        if (!fwrite(buffer, (size_t)(out - buffer), 1, stdout)) return false;
        out = buffer;
    }
    size_t left = (size_t)(out - buffer);
    return fwrite(buffer, 1, left, stdout) == left && fflush(stdout) == 0;
}

static bool parse_number(const char *text, double least, double most, double *out) {
    char *end = NULL;
    *out = strtod(text, &end);
    return end != text && !*end && *out >= least && *out <= most;
}

static bool parse_option(int code, const char *text, settings *wanted) {
    switch (code) {
    case 'n': return parse_number(text, 0, 1e15, &wanted->lines);
    case 's': return parse_number(text, 0, 1e15, &wanted->seed);
    case 'p': return parse_number(text, 1, 1e15, &wanted->paths);
    case 'z': return parse_number(text, 0, 10, &wanted->skew);
    case 'k': return parse_number(text, 0, KEY_LENGTH_MAX, &wanted->key_length);
    case 't': return parse_number(text, 0, 1e11, &wanted->start);
    case 'd': return parse_number(text, 0, 1e11, &wanted->span);
    case 'f':
        for (wanted->format = formats; wanted->format < formats + COUNT_OF(formats);
             wanted->format++)
            if (strcmp(text, wanted->format->name) == 0) return true;
        return false;
    case 'o':
        for (wanted->order = RANDOM; wanted->order < ORDERS; wanted->order++)
            if (strcmp(text, order_names[wanted->order]) == 0) return true;
        return false;
    default: return false;
    }
}

int main(int argc, char **argv) {
    static const struct option options[] = {
        {"lines", required_argument, NULL, 'n'},  {"seed", required_argument, NULL, 's'},
        {"format", required_argument, NULL, 'f'}, {"paths", required_argument, NULL, 'p'},
        {"skew", required_argument, NULL, 'z'},   {"key-length", required_argument, NULL, 'k'},
        {"order", required_argument, NULL, 'o'},  {"start", required_argument, NULL, 't'},
        {"span", required_argument, NULL, 'd'},   {0}};
    settings wanted = {.lines = 1e6,
                       .seed = 1,
                       .paths = 1e8,
                       .skew = 1,
                       .start = 1798761600,
                       .span = 86400,
                       .format = formats};
    bool valid = true;
    for (int code = 0; valid && (code = getopt_long(argc, argv, "", options, NULL)) != -1;)
        valid = parse_option(code, optarg, &wanted);
    if (!valid || optind < argc) {
        fputs(usage, stderr);
        return 2;
    }
    if (write_log(&wanted)) return 0;
    perror("generate");
    return 2;
}
