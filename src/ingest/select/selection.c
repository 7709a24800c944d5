/* The canonical spelling of a selection. */
#include "ingest/select/query.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static void write_field(FILE *out, const query *wanted, unsigned place) {
    const field *item = &wanted->fields.items[place];
    if (item->number) fprintf(out, "%zu", item->number);
    for (size_t i = 0; !item->number && i < item->name.size; i++)
        fputc(lower_case(begin_of(item->name)[i]), out);
}

static void write_fields(FILE *out, const query *wanted, const field_list *list) {
    bool numbered = false;
    for (unsigned i = 0; i < list->count; i++) {
        if (i > 0) fputc(',', out);
        write_field(out, wanted, list->items[i]);
        numbered |= wanted->fields.items[list->items[i]].number > 0;
    }
    if (numbered && wanted->delimiter) fprintf(out, " split at '%c'", wanted->delimiter);
}

static void write_key(FILE *out, const query *wanted) {
    write_fields(out, wanted, &wanted->picks->key);
    if (wanted->regex) fprintf(out, " of /%s/", wanted->options->regex);
}

static void write_weight(FILE *out, const query *wanted) {
    write_fields(out, wanted, &wanted->picks->weight);
}

static int compare_bytes(lk_key a, lk_key b, bool any_case) {
    if (a.size != b.size) return a.size < b.size ? -1 : 1;
    return any_case ? strncasecmp(a.data, b.data, a.size) : memcmp(a.data, b.data, a.size);
}

static int compare_filters(const void *left, const void *right) {
    const filter *a = left, *b = right;
    int order = compare_bytes(a->name, b->name, true);
    if (order == 0) order = strcmp(a->relation, b->relation);
    if (order != 0) return order;
    if (a->kind == FILTER_NUMBER) return lk_amount_compare(a->number, b->number);
    return compare_bytes(a->value, b->value, a->kind == FILTER_CLASS && b->kind == FILTER_CLASS);
}

static void write_filters(FILE *out, const query *wanted) {
    for (size_t i = 0; i < wanted->picks->filter_count; i++) {
        const filter *test = &wanted->picks->filters[i];
        char number[LK_AMOUNT_TEXT];
        if (i > 0 && compare_filters(test - 1, test) == 0) continue;
        if (i > 0) fputs(" and ", out);
        write_field(out, wanted, test->field);
        fputs(test->relation, out);
        if (test->kind == FILTER_NUMBER)
            fputs(lk_amount_format(test->number, number), out);
        else if (test->kind == FILTER_CLASS)
            fprintf(out, "%cxx", *begin_of(test->value));
        else
            fwrite(test->value.data, 1, test->value.size, out);
    }
}

/* A text that does not fit ends in a hash of the whole, so that it still differs from others. */
static bool render(void (*write)(FILE *, const query *), const query *wanted, char *out,
                   size_t room) {
    enum { TAIL = sizeof "...0123456789abcdef" };
    char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    if (!memory) return false;
    write(memory, wanted);
    bool written = fclose(memory) == 0 && text;
    if (written) snprintf(out, room, "%s", text);
    if (written && size >= room)
        snprintf(out + room - TAIL, TAIL, "...%016" PRIx64, (uint64_t)XXH3_64bits(text, size));
    free(text);
    return written;
}

bool selection_describe(const selection *options, selection_text *out, failure *why) {
    query wanted;
    bool ok = query_compile(&wanted, options, 1, why);
    if (ok) {
        qsort(wanted.picks->filters, wanted.picks->filter_count, sizeof(filter), compare_filters);
        ok = (render(write_key, &wanted, out->key, sizeof out->key) &&
              render(write_weight, &wanted, out->weight, sizeof out->weight) &&
              render(write_filters, &wanted, out->filters, sizeof out->filters)) ||
             failed(why, "out of memory");
    }
    query_free(&wanted);
    return ok;
}
