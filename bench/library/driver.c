/* Feeds keys to a contender and times it. Keys are made from 32-bit ids, a chunk at a time and off
 * the clock, so every library meets them in the cache, as it would after a parser. */
#include "contender.h"

#include <string.h>
#include <time.h>

enum { CHUNK = 4096, TEXT_MAX = 48 };

typedef enum { URLS, ADDRESSES, DIGITS, INTEGERS } key_style;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* One to one, and random enough that a peer's quick hash is not caught out by a pattern. */
static uint32_t scramble(uint32_t id) {
    id = (id ^ (id >> 16)) * 0x7feb352dU;
    id = (id ^ (id >> 15)) * 0x846ca68bU;
    return id ^ (id >> 16);
}

/* 10 to 45 bytes. */
static char *write_url(char *out, uint32_t id) {
    static const char pattern[TEXT_MAX] = "/p........-item/reviews/latest/index.html?p=1";
    uint32_t bits = scramble(id);
    uint64_t letters = ((uint64_t)bits << 28 | bits) & 0x0f0f0f0f0f0f0f0fU;
    letters += 0x6161616161616161U;
    memcpy(out, pattern, TEXT_MAX);
    memcpy(out + 2, &letters, sizeof letters);
    return out + 10 + bits % 36;
}

static char *write_decimal(char *out, uint32_t value) {
    char *end = out + 1;
    for (uint32_t rest = value / 10; rest; rest /= 10) end++;
    for (char *digit = end; digit > out; value /= 10) *--digit = (char)('0' + value % 10);
    return end;
}

static char *write_address(char *out, uint32_t id) {
    uint32_t bits = scramble(id);
    for (int shift = 0; shift < 32; shift += 8) {
        out = write_decimal(out, bits >> shift & 255);
        *out++ = '.';
    }
    return out - 1;
}

static key_chunk make_keys(key_style style, const uint32_t *ids, size_t count) {
    static uint64_t integers[CHUNK];
    static lk_key texts[CHUNK];
    static char bytes[CHUNK * TEXT_MAX];
    if (style == INTEGERS) {
        for (size_t i = 0; i < count; i++)
            integers[i] = (uint64_t)scramble(~ids[i]) << 32 | scramble(ids[i]);
        return (key_chunk){NULL, integers, count};
    }
    char *next = bytes;
    for (size_t i = 0; i < count; i++) {
        char *end = style == URLS        ? write_url(next, ids[i])
                    : style == ADDRESSES ? write_address(next, ids[i])
                                         : write_decimal(next, ids[i]);
        texts[i] = (lk_key){next, (size_t)(end - next)};
        next = end;
    }
    return (key_chunk){texts, NULL, count};
}

LK_BEGIN

/* Adds the keys or, given room for answers, asks about them. Returns the seconds taken. */
double time_keys(const contender *who, void *state, key_style style, const uint32_t *ids,
                 size_t count, char *answers, size_t answer_size) {
    static uint64_t chunk_answers[CHUNK];
    double seconds = 0;
    for (size_t start = 0; start < count; start += CHUNK) {
        size_t size = count - start < CHUNK ? count - start : CHUNK;
        key_chunk keys = make_keys(style, ids + start, size);
        double before = now();
        if (answers)
            who->query(state, &keys, chunk_answers);
        else
            who->add(state, &keys);
        seconds += now() - before;
        if (answers) memcpy(answers + start * answer_size, chunk_answers, size * answer_size);
    }
    return seconds;
}

double time_merges(const contender *who, void *into, const void *from, size_t repeats) {
    double before = now();
    for (size_t i = 0; i < repeats; i++) who->merge(into, from);
    return now() - before;
}

double time_copies(void *into, const void *from, size_t size, size_t repeats) {
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    double before = now();
    for (size_t i = 0; i < repeats; i++) copy(into, from, size);
    return now() - before;
}

LK_END
