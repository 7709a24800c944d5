#include "ingest/select/filter.h"

/* Longer spellings come first. */
static const struct {
    const char *typed, *relation;
    int kind;
    bool if_less, if_equal, if_more;
} relations[] = {
    {"==", "=", FILTER_TEXT, false, true, false},
    {"!=", "!=", FILTER_TEXT, true, false, false},
    {"<=", "<=", FILTER_NUMBER, true, true, false},
    {">=", ">=", FILTER_NUMBER, false, true, true},
    {"!~", "!~", FILTER_PATTERN, true, false, false},
    {"=~", "~", FILTER_PATTERN, false, true, false},
    {"=", "=", FILTER_TEXT, false, true, false},
    {"<", "<", FILTER_NUMBER, true, false, false},
    {">", ">", FILTER_NUMBER, false, false, true},
    {"~", "~", FILTER_PATTERN, false, true, false},
};

static bool is_class(lk_key value) {
    const char *text = begin_of(value);
    return value.size == 3 && is_digit(text[0]) &&
           same_name(span(text + 1, text + 3), span_of("xx"));
}

static bool take_relation(filter *out, const char *text, const char *at) {
    for (size_t i = 0; i < sizeof relations / sizeof *relations; i++) {
        if (!starts_with(span_of(at), relations[i].typed)) continue;
        *out = (filter){.name = trimmed(span(text, at)),
                        .relation = relations[i].relation,
                        .value = span_of(at + strlen(relations[i].typed)),
                        .kind = relations[i].kind,
                        .if_less = relations[i].if_less,
                        .if_equal = relations[i].if_equal,
                        .if_more = relations[i].if_more};
        if (is_blank(at[-1])) out->value = trimmed(out->value); /* "status = 500" */
        return true;
    }
    return false;
}

bool filter_parse(filter *out, const char *text, failure *why) {
    *out = (filter){0};
    const char *at = text + (*text != '\0');
    while (*at && !take_relation(out, text, at)) at++;
    if (!*at || out->name.size == 0 || strchr("=!<>~", *text))
        return failed(why,
                      "--where '%s' is no condition; write F=V, F!=V, F<N, F>N or F~REGEX, in "
                      "quotes so that the shell leaves it alone",
                      text);
    if (out->kind == FILTER_TEXT && is_class(out->value)) out->kind = FILTER_CLASS;
    if (out->kind == FILTER_PATTERN) {
        out->regex = pattern_new("--where", out->value, why);
        return out->regex != NULL;
    }
    if (out->kind == FILTER_NUMBER &&
        read_number(out->value, MARK_UNSAID, &out->number) != NUMBER_EXACT)
        return failed(why, "--where '%s': %s needs a plain number of at most six decimal places",
                      text, out->relation);
    return true;
}

void filter_free(filter *test) {
    pattern_free(test->regex);
}

static bool is_in_class(lk_key value, lk_key class) {
    const char *text = begin_of(value);
    return value.size == 3 && text[0] == *begin_of(class) &&
           ((is_digit(text[1]) && is_digit(text[2])) || same_name(value, class));
}

static filter_result by_order(const filter *test, int order) {
    bool passes = order == 0 ? test->if_equal : order < 0 ? test->if_less : test->if_more;
    return passes ? FILTER_PASSES : FILTER_REJECTS;
}

static filter_result by_number(const filter *test, lk_key value, decimal_mark mark) {
    lk_amount number;
    switch (read_number(value, mark, &number)) {
    case NUMBER_EXACT: return by_order(test, lk_amount_compare(number, test->number));
    case NUMBER_ROUNDED: {
        int order = lk_amount_compare(number, test->number);
        return by_order(test, order != 0 ? order : rounding_loss(value, number));
    }
    case NUMBER_TOO_LARGE: return by_order(test, *begin_of(trimmed(value)) == '-' ? -1 : 1);
    case NUMBER_BLANK: return FILTER_REJECTS;
    default: return FILTER_NO_NUMBER;
    }
}

filter_result filter_apply(const filter *test, lk_key value, decimal_mark mark, matcher *state) {
    if (test->kind == FILTER_TEXT) return by_order(test, same_text(value, test->value) ? 0 : -1);
    if (test->kind == FILTER_CLASS) return by_order(test, is_in_class(value, test->value) ? 0 : -1);
    if (test->kind == FILTER_NUMBER) return by_number(test, value, mark);
    match_result result = pattern_match(test->regex, state, value);
    return result == MATCH_GAVE_UP ? FILTER_GAVE_UP : by_order(test, result == MATCH_YES ? 0 : -1);
}
