#include "cli/options/keys.h"

#include "base/escape.h"
#include "ingest/streams/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_LINE = 16 << 20,
    READ_SIZE = 64 << 10,
    /* Shares of the memory for one round. Only what is filled becomes resident. */
    ROOM_PER_KEY = 256,
    ROOM_PER_BYTE = 8,
};

struct key_source {
    text_list typed;
    const char *name;
    int descriptor; /* -1 once the file has ended */
    bool has_begun;
    char *text; /* lines from `start` to `end` are yet to be handed out */
    size_t start, end, round_bytes;
    lk_key *keys;
    size_t count, round_keys;
};

static bool open_file(key_source *source, const char *path, failure *why) {
    source->name = source_name(path);
    source->descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    return source->descriptor >= 0 || failed(why, "--keys %s: %s", path, strerror(errno));
}

bool key_source_open(key_source **out, const options *given, const budget *account, failure *why) {
    if (!given->keys.count && !given->keys_file)
        return failed(why, "name the keys with -e KEY or --keys FILE");
    key_source *source = *out = calloc(1, sizeof *source);
    if (!source) return failed(why, "out of memory");
    source->typed = given->keys;
    source->descriptor = -1;
    source->round_keys = given->keys.count + 1 + account->room / ROOM_PER_KEY;
    source->round_bytes = 1 + account->room / ROOM_PER_BYTE;
    if (given->keys_file && !open_file(source, given->keys_file, why)) return false;
    source->keys = malloc(source->round_keys * sizeof *source->keys);
    source->text = malloc(source->round_bytes + LONGEST_LINE + READ_SIZE);
    return (source->keys && source->text) || failed(why, "out of memory");
}

void key_source_close(key_source *source) {
    if (!source) return;
    if (source->descriptor >= 0) close(source->descriptor);
    free(source->keys);
    free(source->text);
    free(source);
}

static void add_key(key_source *source, char *text, size_t size) {
    source->keys[source->count++] = (lk_key){text, unescape(text, size, text)};
}

static bool add_line(key_source *source, char *line, size_t size, failure *why) {
    if (!source->has_begun) {
        source->has_begun = true;
        if (size >= 2 && (memcmp(line, "\xff\xfe", 2) == 0 || memcmp(line, "\xfe\xff", 2) == 0))
            return failed(why, "--keys %s is UTF-16; save it as UTF-8", source->name);
        if (size >= 3 && memcmp(line, "\xef\xbb\xbf", 3) == 0) line += 3, size -= 3;
    }
    if (size && line[size - 1] == '\r') size--;
    if (size) add_key(source, line, size);
    return true;
}

static bool read_more(key_source *source, failure *why) {
    if (source->end - source->start > LONGEST_LINE)
        return failed(why, "--keys %s has a line longer than the limit of 16 MiB", source->name);
    ssize_t size = read(source->descriptor, source->text + source->end, READ_SIZE);
    if (size < 0)
        return errno == EINTR || failed(why, "--keys %s: %s", source->name, strerror(errno));
    source->end += (size_t)size;
    if (size > 0) return true;
    close(source->descriptor);
    source->descriptor = -1;
    if (source->end > source->start) source->text[source->end++] = '\n';
    return true;
}

bool key_source_next(key_source *source, bool fill, lk_keys *out, failure *why) {
    source->count = 0;
    /* The arguments are the process's own to write to. */
    for (; source->typed.count; source->typed.count--, source->typed.items++)
        add_key(source, (char *)source->typed.items[0], strlen(source->typed.items[0]));
    source->end -= source->start;
    memmove(source->text, source->text + source->start, source->end);
    source->start = 0;

    size_t searched = 0;
    while (source->count < source->round_keys && source->start < source->round_bytes) {
        char *line = source->text + source->start,
             *newline = memchr(source->text + searched, '\n', source->end - searched);
        if (newline) {
            if (!add_line(source, line, (size_t)(newline - line), why)) return false;
            searched = source->start = (size_t)(newline + 1 - source->text);
            continue;
        }
        if (source->descriptor < 0 || (source->count && !fill)) break;
        searched = source->end;
        if (!read_more(source, why)) return false;
    }
    *out = lk_byte_keys(source->keys, source->count);
    return true;
}

bool key_source_is_done(const key_source *source) {
    return source->descriptor < 0 && source->start == source->end && !source->typed.count;
}
