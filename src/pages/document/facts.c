#include "pages/document/facts.h"

#include <string.h>

datum as_fact(lk_fact fact) {
    switch (fact.type) {
    case LK_FACT_COUNT: return as_count(fact.value.count);
    case LK_FACT_BYTES: return as_bytes(fact.value.count);
    case LK_FACT_SHARE: return as_share(fact.value.share);
    case LK_FACT_FLAG: return as_flag(fact.value.flag);
    default: return as_amount(fact.value.amount);
    }
}

figure option_for(const char *name) {
    figure option = figure_of("--%s", name);
    for (char *gap; (gap = strchr(option.text, '_'));) *gap = '-';
    return option;
}

static figure expand(char *name, const lk_description *about) {
    if (name[0] == '=') return option_for(name + 1);
    char *noun = name;
    strsep(&noun, " ");
    for (const lk_fact *fact = about->facts; fact < about->facts + about->fact_count; fact++)
        if (strcmp(fact->name, name) == 0)
            return noun ? counted(fact->value.count, noun)
                        : figure_of("%.90s", show_datum(as_fact(*fact), false).text);
    return figure_of("%s", name);
}

sentence fill_in(const char *pattern, const lk_description *about) {
    sentence out = {{0}};
    while (*pattern) {
        size_t used = strlen(out.text), plain = strcspn(pattern, "{"),
               whole = strcspn(pattern, "}");
        figure name = figure_of("%.*s", pattern[plain] ? (int)(whole - plain - 1) : 0,
                                pattern + plain + (pattern[plain] != 0));
        snprintf(out.text + used, sizeof out.text - used, "%.*s%s", (int)plain, pattern,
                 expand(name.text, about).text);
        pattern += whole + (pattern[whole] != 0);
    }
    return out;
}
