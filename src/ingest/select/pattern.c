#include "ingest/select/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

struct pattern {
    pcre2_code *code;
    bool compiled; /* to machine code, which a hardened system may forbid */
};

struct matcher {
    pcre2_match_data *match;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    const char *text;
    size_t groups; /* one more than the highest that took part */
};

static uint32_t number_about(const pattern *regex, uint32_t what) {
    uint32_t number = 0;
    pcre2_pattern_info(regex->code, what, &number);
    return number;
}

static bool compile(pattern *regex, const char *option, lk_key text, failure *why) {
    int error;
    PCRE2_SIZE offset;
    regex->code = pcre2_compile(text.data, text.size, 0, &error, &offset, NULL);
    if (!regex->code) {
        PCRE2_UCHAR reason[160];
        pcre2_get_error_message(error, reason, sizeof reason);
        return failed(why, "%s: %s, at character %zu of '%.*s'", option, (const char *)reason,
                      (size_t)offset, EXCERPT(text));
    }
    /* The direct call to machine code would trust a record to be valid UTF-8. */
    regex->compiled = pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE) == 0 &&
                      !(number_about(regex, PCRE2_INFO_ALLOPTIONS) & PCRE2_UTF);
    return pattern_group_count(regex) <= GROUP_LIMIT ||
           failed(why, "%s has more than %d groups", option, GROUP_LIMIT);
}

pattern *pattern_new(const char *option, lk_key text, failure *why) {
    pattern *regex = calloc(1, sizeof *regex);
    if (regex ? compile(regex, option, text, why) : failed(why, "out of memory")) return regex;
    pattern_free(regex);
    return NULL;
}

void pattern_free(pattern *regex) {
    if (regex) pcre2_code_free(regex->code);
    free(regex);
}

size_t pattern_group_count(const pattern *regex) {
    return number_about(regex, PCRE2_INFO_CAPTURECOUNT);
}

const char *pattern_group_name(const pattern *regex, size_t group) {
    PCRE2_SPTR entry;
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMETABLE, &entry);
    for (uint32_t left = number_about(regex, PCRE2_INFO_NAMECOUNT); left > 0; left--) {
        if (((size_t)entry[0] << 8 | entry[1]) == group) return (const char *)entry + 2;
        entry += number_about(regex, PCRE2_INFO_NAMEENTRYSIZE);
    }
    return NULL;
}

matcher *matcher_new(void) {
    matcher *state = calloc(1, sizeof *state);
    if (!state) return NULL;
    state->match = pcre2_match_data_create(GROUP_LIMIT + 1, NULL);
    state->context = pcre2_match_context_create(NULL);
    if (!state->match || !state->context) {
        matcher_free(state);
        return NULL;
    }
    state->stack = pcre2_jit_stack_create(32 << 10, 8 << 20, NULL);
    pcre2_jit_stack_assign(state->context, NULL, state->stack);
    return state;
}

void matcher_free(matcher *state) {
    if (!state) return;
    pcre2_match_data_free(state->match);
    pcre2_match_context_free(state->context);
    pcre2_jit_stack_free(state->stack);
    free(state);
}

match_result pattern_match(const pattern *regex, matcher *state, lk_key text) {
    int groups = (regex->compiled ? pcre2_jit_match : pcre2_match)(
        regex->code, text.data, text.size, 0, 0, state->match, state->context);
    state->text = text.data;
    state->groups = groups > 0 ? (size_t)groups : 0;
    if (groups > 0) return MATCH_YES;
    bool not_utf8 = groups <= PCRE2_ERROR_UTF8_ERR1 && groups >= PCRE2_ERROR_UTF8_ERR21;
    return groups == PCRE2_ERROR_NOMATCH || not_utf8 ? MATCH_NO : MATCH_GAVE_UP;
}

lk_key matcher_group(const matcher *state, size_t group) {
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(state->match) + 2 * group;
    if (group >= state->groups || ends[0] == PCRE2_UNSET || ends[0] > ends[1]) return ABSENT;
    return span(state->text + ends[0], state->text + ends[1]);
}
