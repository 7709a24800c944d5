/* Which measure answers a question, and which two belong together in a merge. */
#include "book/book.h"

#include "core/status.h"

#include <stdio.h>

typedef struct {
    char text[400];
} listing;

#define append(list, ...)                                                                          \
    snprintf((list).text + strlen((list).text), sizeof(list).text - strlen((list).text),           \
             __VA_ARGS__)

/* Such as "path (cms,top); ip summing bytes every 1h (hll)". */
static listing list_of(const heading_list *held) {
    listing list = {{0}};
    for (const heading *each = held->items; each < held->items + held->count; each++) {
        lk_subject subject;
        bool is_said = lk_provenance_subject(each->provenance, &subject);
        append(list, "%s%s (%s)", list.text[0] ? "; " : "",
               lk_label_of(is_said ? &subject : NULL, each->period).text,
               lk_name_parts(each->parts, ",").text);
    }
    if (strlen(list.text) == sizeof list.text - 1)
        memcpy(list.text + sizeof list.text - 4, "...", 4);
    return list;
}

static bool same_subject(const heading *a, const heading *b) {
    return !a->provenance->subject[0] == !b->provenance->subject[0] &&
           lk__subjects_differ(a->provenance, b->provenance) == SUBJECT_TEXTS;
}

lk_status lk__check_distinct(const heading_list *held, lk_error *why) {
    for (const heading *a = held->items; a < held->items + held->count; a++)
        for (const heading *b = held->items; b < a; b++)
            if (same_subject(a, b) && a->period == b->period) {
                lk__explain(why, "two measures have one subject and one bucket length: %s",
                            list_of(&(heading_list){{*b, *a}, 2}).text);
                return about_field(why, LK_ERANGE, "measures");
            }
    return LK_OK;
}

/* How many with its subject have shorter buckets. */
static size_t rank_of(const heading_list *held, const heading *one) {
    size_t rank = 0;
    for (size_t i = 0; i < held->count; i++)
        rank += same_subject(&held->items[i], one) && held->items[i].period < one->period;
    return rank;
}

lk_status lk__pair_up(const heading_list *ours, const heading_list *theirs, size_t *places,
                      lk_error *why) {
    /* Where each has one, the ledger's rule judges their subjects. */
    places[0] = 0;
    bool paired = ours->count == theirs->count;
    for (size_t i = 0; paired && ours->count > 1 && i < ours->count; i++) {
        const heading *one = &ours->items[i], *other = theirs->items, *end = other + theirs->count;
        while (other < end &&
               !(same_subject(one, other) && rank_of(ours, one) == rank_of(theirs, other)))
            other++;
        places[i] = (size_t)(other - theirs->items);
        paired = other < end;
    }
    if (paired) return LK_OK;
    lk__explain(why, "they have different measures: one has %s, and the other %s",
                list_of(ours).text, list_of(theirs).text);
    return about_field(why, LK_ESUBJECT, "measures");
}

/* The first piece of the subject in which the question differs, or SUBJECT_TEXTS. Unless
 * `strictly`, what either leaves unsaid agrees. */
static unsigned difference(const heading *measure, const char *const *asked, bool strictly) {
    char *const *held = measure->provenance->subject;
    for (unsigned i = 0; i < SUBJECT_TEXTS; i++) {
        const char *wanted = asked[i] ? asked[i] : "";
        if (!strictly && (!*wanted || !held[i])) continue;
        if (strcmp(wanted, held[i] ? held[i] : "") != 0) return i;
    }
    return SUBJECT_TEXTS;
}

/* Among measures of one subject, lower is better: the very length asked for, then the shortest
 * buckets that make it up. */
static uint64_t misfit(const heading *measure, const lk_question *question) {
    bool needs_buckets = question->every || question->span || question->half_life > 0;
    if (!measure->period) return needs_buckets ? UINT64_MAX : 0;
    int64_t every = question->half_life > 0 ? 0 : question->every;
    if (measure->period == every) return 0;
    return every % measure->period ? UINT64_MAX - 1 : (uint64_t)measure->period;
}

static bool is_unsaid(const char *const *asked) {
    unsigned i = 0;
    while (i < SUBJECT_TEXTS && !(asked[i] && *asked[i])) i++;
    return i == SUBJECT_TEXTS;
}

static lk_status refuse_subject(const heading_list *held, const char *const *asked, lk_error *why) {
    unsigned i = difference(held->items, asked, false);
    if (held->count > 1 || i == SUBJECT_TEXTS) {
        lk__explain(why, "%s; it holds %s",
                    is_unsaid(asked) ? "several measures could answer" : "it has no such measure",
                    list_of(held).text);
        return about_field(why, LK_ESUBJECT, "choice");
    }
    const char *name = lk__subject_fields[i], *saved = held->items[0].provenance->subject[i];
    if (*saved)
        lk__explain(why, "its %s is '%.400s', not '%.400s'", name, saved, asked[i]);
    else
        lk__explain(why, "no %s was given when it was saved", name);
    return about_field(why, LK_ESUBJECT, name);
}

lk_status lk__choose(const heading_list *held, const lk_question *question, unsigned flags,
                     size_t *index, lk_error *why) {
    const char *const asked[SUBJECT_TEXTS] = {question->subject.key, question->subject.weight,
                                              question->subject.filter};
    unsigned needed = lk_parts_for(question->kind).answering;
    const heading *named = NULL, *same = NULL, *able = NULL;
    bool one_subject = true;
    for (const heading *each = held->items; each < held->items + held->count; each++) {
        bool is_same = difference(each, asked, true) == SUBJECT_TEXTS;
        if (is_same) named = each;
        if (!(each->parts & needed)) continue;
        if (is_same && (!same || misfit(each, question) < misfit(same, question))) same = each;
        one_subject &= !able || same_subject(able, each);
        if (!able || misfit(each, question) < misfit(able, question)) able = each;
    }
    /* A measure that is named and cannot answer is not replaced by another that can. */
    if (named && !same && held->count > 1)
        return refuse(why, LK_EMISSING, "its measure is %s, and this needs %s; it holds %s",
                      list_of(&(heading_list){{*named}, 1}).text,
                      lk_name_parts(needed, " or ").text, list_of(held).text);
    if (!able)
        return refuse(why, LK_EMISSING, "it holds %s, and this needs %s",
                      held->count > 1 ? list_of(held).text
                                      : lk_name_parts(held->items[0].parts, ", ").text,
                      lk_name_parts(needed, " or ").text);
    /* Among several, half a subject would pass a filtered or weighted count off as a plain one. */
    bool fits =
        held->count > 1 ? is_unsaid(asked) : difference(able, asked, false) == SUBJECT_TEXTS;
    if (!same && !(one_subject && (flags & LK_FORCE || fits)))
        return refuse_subject(held, asked, why);
    *index = (size_t)((same ? same : able) - held->items);
    return LK_OK;
}
