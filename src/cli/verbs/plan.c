/* `plan`: reads the user's figures, and words the advice in them. */
#include "cli/options/values.h"
#include "cli/output/publish.h"
#include "cli/verbs/advice.h"
#include "cli/verbs/verbs.h"

#include <math.h>
#include <string.h>

enum { USUAL_KEY_SIZE = 32 };

static const struct {
    const char *name, *verb, *arguments;
} QUESTION_TABLE[QUESTIONS] = {
    [FREQUENCY] = {"frequency", "count", "-e KEY "},
    [MEMBERSHIP] = {"membership", "seen", "-e KEY "},
    [DISTINCT] = {"distinct", "distinct", ""},
    [HEAVIEST] = {"heaviest", "top", ""},
};

static bool question_from(const options *given, question *out, failure *why) {
    const char *const choices = "frequency, membership, distinct or heaviest";
    if (given->inputs.count != 1) return failed(why, "name one question: %s", choices);
    const char *typed = given->inputs.items[0];
    for (*out = 0; *out < QUESTIONS; ++*out)
        if (strcasecmp(typed, QUESTION_TABLE[*out].name) == 0 ||
            strcasecmp(typed, QUESTION_TABLE[*out].verb) == 0)
            return true;
    return failed(why, "'%s' is not a question; choose %s", typed, choices);
}

/* What the error is a share of; 0 if that is not known. */
static uint64_t error_base(const options *given, question asked) {
    if (asked == MEMBERSHIP) return 0;
    return asked == DISTINCT ? given->distinct : given->events;
}

static bool error_from(const options *given, requirements *out, failure *why) {
    const char *typed = given->error;
    if (!typed || parse_fraction(typed, &out->error)) return true;
    uint64_t count = 0, base = error_base(given, out->asked);
    bool is_count = parse_count(typed, &count);
    out->error = 0;
    out->wants_exact = is_count ? count == 0 : strcmp(typed, "0%") == 0;
    if (out->wants_exact) return true;
    if (out->asked == MEMBERSHIP)
        return failed(why, "--error needs a false-positive rate such as 1%% or 1e-6, not '%s'",
                      typed);
    if (!is_count)
        return failed(why, "--error needs a share such as 0.1%%, or a whole number, not '%s'",
                      typed);
    if (count >= base)
        return failed(why,
                      "--error %s is a count, and needs a larger %s to compare it with; or give a "
                      "share, such as 1%%",
                      typed, out->asked == DISTINCT ? "--distinct" : "--events");
    out->error = round_share_down((double)count / (double)base);
    return true;
}

static bool requirements_from(const options *given, requirements *out, failure *why) {
    *out = (requirements){.events = given->events,
                          /* There cannot be more keys than events. */
                          .keys = given->distinct ? given->distinct : given->events,
                          .key_size = given->key_size ? given->key_size : USUAL_KEY_SIZE,
                          .removes = given->removable,
                          .memory = given->memory};
    if (!question_from(given, &out->asked, why)) return false;
    if (given->events && given->distinct > given->events)
        return failed(why, "--distinct cannot be more than --events");
    if (out->asked == MEMBERSHIP && !out->keys)
        return failed(why, "a filter is sized for its keys; give their number with --distinct");
    return error_from(given, out, why);
}

#define write_sentence(out, ...) snprintf((out).text, sizeof(out).text, __VA_ARGS__)

/* A share such as 0.07 is off in its last bit, which must not carry a figure past a whole number.
 */
#define LAST_BIT_UP (1 + 0x1p-50)

static uint64_t error_count(const choice *chosen, uint64_t base) {
    return (uint64_t)ceil(chosen->error * (double)base / LAST_BIT_UP);
}

static sentence promise_of(const choice *chosen, const requirements *wanted, uint64_t base) {
    sentence said;
    figure amount = base ? grouped(error_count(chosen, base))
                         : figure_of("%s%s", percent(chosen->error).text,
                                     chosen->part == LK_HLL ? "" : " of the events");
    switch (chosen->part) {
    case LK_CMS:
        write_sentence(said, "a count is never too low, and for 99%% of keys at most %s too high",
                       amount.text);
        break;
    case LK_HLL:
        write_sentence(said, "exact up to %s; then off by at most %s, 99 times in 100",
                       counted(chosen->exact_up_to, "key").text, amount.text);
        break;
    case LK_TOP:
        write_sentence(
            said,
            "every key above about %s is kept, with certain bounds at most about that far apart",
            amount.text);
        break;
    case LK_EXACT: write_sentence(said, "every answer is exact; memory grows with the keys"); break;
    default:
        write_sentence(said,
                       "no key is missed; up to %s, at most 1 in %s absent keys is taken for seen",
                       counted(wanted->keys, "key").text,
                       grouped((uint64_t)(LAST_BIT_UP / chosen->error)).text);
    }
    return said;
}

static void state_removal(document *doc, const choice *chosen) {
    sentence said = {"any key or shard that was added"};
    if (chosen->part == LK_CUCKOO)
        write_sentence(
            said,
            "keys that were added at most %s; a more frequent key stays, and so does its shard",
            counted(chosen->max_count, "time").text);
    doc_fact(doc, "removal", as_words(said.text));
}

static void print_plan(const options *given, const requirements *wanted, const advice *found) {
    const choice *chosen = &found->chosen;
    uint64_t base = error_base(given, wanted->asked);
    printer out;
    document *doc = open_printer(&out, given);
    doc_open(doc, BLOCK_SHEET, NULL, NULL);
    doc_fact(doc, "question", as_words(QUESTION_TABLE[wanted->asked].name));
    doc_fact(doc, "structure", as_words(lk_part_name(chosen->part)));
    doc_fact(doc, "reason", as_words(found->reason));
    if (chosen->memory) doc_fact(doc, "memory", as_bytes(chosen->memory));
    doc_fact(doc, "error", as_share(chosen->error));
    doc_fact(doc, "promise", as_words(promise_of(chosen, wanted, base).text));
    if (wanted->removes) state_removal(doc, chosen);
    if (found->exact_memory) {
        if (given->json || chosen->part != LK_EXACT)
            doc_fact(doc, "exact_memory", as_bytes(found->exact_memory));
        doc_fact(doc, "assuming",
                 as_words(figure_of("%s of %s", counted(wanted->keys, "key").text,
                                    counted(wanted->key_size, "byte").text)
                              .text));
    }
    if (given->json) {
        if (base) doc_fact(doc, "error_count", as_count(error_count(chosen, base)));
        doc_fact(doc, "exact_is_required", as_flag(found->exact_is_required));
        doc_fact(doc, "exact_is_smaller", as_flag(found->exact_is_smaller));
        doc_fact(doc, "options", as_words(chosen->options.text));
    }
    sentence command;
    write_sentence(command, "lakar save %s -o OUT.lk LOG", chosen->options.text);
    doc_fact(doc, "save", as_words(command.text));
    write_sentence(command, "lakar %s %sOUT.lk", QUESTION_TABLE[wanted->asked].verb,
                   QUESTION_TABLE[wanted->asked].arguments);
    doc_fact(doc, "ask", as_words(command.text));
    doc_close(doc);
}

exit_code run_plan(const options *given, failure *why) {
    requirements wanted;
    advice found;
    if (!requirements_from(given, &wanted, why) || !advise(&wanted, &found, why)) return EXIT_ERROR;
    print_plan(given, &wanted, &found);
    return EXIT_YES;
}
