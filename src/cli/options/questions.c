/* --ask: questions in the words that will later ask them. Each is a verb and its options, laid over
 * those outside. */
#include "cli/options/request.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_WORDS = 256, LONGEST_FILE = 1 << 20 };

/* Options that differ from one measure to the next, and those that only shape an answer. */
enum {
    WITHIN_A_QUESTION = TAKES_SUBJECT | TAKES_PARTS | TAKES_SIZES | TAKES_EVERY | TAKES_HALF_LIFE |
                        TAKES_ROWS | TAKES_KEYS | TAKES_ABSENT_ONLY | TAKES_JSON | TAKES_BOUNDS
};

/* Splits in place as a shell would, but expands nothing. `words` ends with NULL. */
static bool split_words(char *text, char *words[MOST_WORDS + 1], failure *why) {
    size_t count = 0;
    for (char *out = text; *(text += strspn(text, " \t\n")); *out++ = '\0') {
        if (count == MOST_WORDS) return failed(why, "it has more than %d words", MOST_WORDS);
        words[count++] = out;
        char quote = 0;
        for (; *text && (quote || !strchr(" \t\n", *text)); text++) {
            if (*text == quote || (!quote && strchr("'\"", *text))) {
                quote = (char)(quote ? 0 : *text);
                continue;
            }
            if (*text == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\$`", text[1]))))
                text++;
            *out++ = *text;
        }
        if (quote) return failed(why, "a quote is not closed");
        text += *text != '\0';
    }
    words[count] = NULL;
    return true;
}

static bool kind_named(const char *verb, lk_question_kind *out, failure *why) {
    for (*out = LK_ASK_TOP; lk_question_name(*out); ++*out)
        if (verb && strcmp(verb, lk_question_name(*out)) == 0) return true;
    return failed(why, "begin with top, count, distinct, seen, diff or overlap");
}

/* The options must outlive the parser's lists. */
static bool keep_conditions(request *out, options *own, failure *why) {
    size_t size = own->where.count * sizeof *own->where.items;
    char *room = arena_take(&out->memory, size + sizeof(char *));
    if (!room) return failed(why, "out of memory");
    room += -(uintptr_t)room % sizeof(char *);
    own->where.items = size ? memcpy(room, own->where.items, size) : NULL;
    return true;
}

static bool add_question(request *out, const options *outside, options own, lk_question_kind kind,
                         failure *why) {
    const char *fields;
    if (own.inputs.count)
        return failed(why, "'%s' is no option; name the inputs outside --ask", own.inputs.items[0]);
    if (own.seed.value != outside->seed.value)
        return failed(why, "a file has one --seed; give it outside --ask");
    if (own.half_life && !own.every)
        return failed(why, "--half-life needs time buckets; add --every");
    /* A file must keep as many keys as will be asked for. */
    size_t usual = (own.every ? lk_default_bucket_config() : lk_default_config()).top.keep;
    if (!own.keep && own.rows > usual && own.rows < UINT64_MAX) own.keep = own.rows;
    if (!only_fields(&own, &fields, why) || !keep_conditions(out, &own, why)) return false;
    if (fields || !outside->fields.count) return add_topic(out, &own, fields, kind, why);
    for (size_t i = 0; i < outside->fields.count; i++)
        if (!add_topic(out, &own, outside->fields.items[i], kind, why)) return false;
    return true;
}

static bool add_text(request *out, const options *outside, lk_key text, failure *why) {
    char *copy = (char *)arena_copy(&out->memory, text).data, *words[MOST_WORDS + 1],
         **verb = words;
    lk_question_kind kind;
    options own = {0};
    bool ok = (copy || failed(why, "out of memory")) && split_words(copy, words, why);
    if (ok && *verb && strcmp(*verb, "lakar") == 0) verb++;
    ok = ok && kind_named(*verb, &kind, why) &&
         parse_options_within(*verb, WITHIN_A_QUESTION, verb + 1, outside, &own, why) &&
         add_question(out, outside, own, kind, why);
    options_free(&own);
    return ok || failed(why, "'%.*s': %s", EXCERPT(text), why->message);
}

static bool add_lines(request *out, const options *outside, char *text, size_t size, failure *why) {
    if (size > LONGEST_FILE) return failed(why, "it is larger than the limit of 1 MiB");
    if (memchr(text, '\0', size)) return failed(why, "it is not text in UTF-8; save it as that");
    text[size] = '\0';
    if (starts_with(span_of(text), "\xef\xbb\xbf")) text += 3;
    size_t questions = 0;
    for (size_t number = 1; text; number++) {
        size_t length = strcspn(text, "\r\n");
        lk_key line = trimmed((lk_key){text, length});
        text =
            text[length] ? text + length + 1 + starts_with(span_of(text + length), "\r\n") : NULL;
        if (!line.size || *begin_of(line) == '#') continue;
        if (!add_text(out, outside, line, why))
            return failed(why, "line %zu, %s", number, why->message);
        questions++;
    }
    return questions || failed(why, "it holds no question");
}

static bool add_file(request *out, const options *outside, const char *path, failure *why) {
    FILE *file = fopen(path, "rb");
    char *text = file ? malloc(LONGEST_FILE + 1) : NULL;
    size_t size = text ? fread(text, 1, LONGEST_FILE + 1, file) : 0;
    bool ok = text && !ferror(file) ? add_lines(out, outside, text, size, why)
                                    : failed(why, "%s", strerror(errno));
    free(text);
    if (file) fclose(file);
    return ok || failed(why, "@%s: %s", path, why->message);
}

bool add_asked_topics(request *out, const options *given, failure *why) {
    for (size_t i = 0; i < given->questions.count; i++) {
        const char *text = given->questions.items[i];
        if (!(text[0] == '@' ? add_file(out, given, text + 1, why)
                             : add_text(out, given, span_of(text), why)))
            return failed(why, "--ask %s", why->message);
    }
    return true;
}
