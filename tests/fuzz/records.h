/* What the fuzzers of record formats share. An input is read whole with the portable kernel, and
 * then in two blocks with the CPU's own: both must give the same keys and tallies. */
#ifndef LAKAR_TESTS_FUZZ_RECORDS_H
#define LAKAR_TESTS_FUZZ_RECORDS_H

#include "ingest/select/planning.h"
#include "ingest/select/reader.h"

#include <lakar/hash.h>

#include <stdlib.h>

typedef struct {
    uint64_t keys, lines, records, skipped;
} reading;

static bool add_keys(void *context, const record_batch *batch, failure *why) {
    (void)why;
    reading *total = context;
    for (size_t i = 0; i < batch->count; i++)
        total->keys += lk_hash(batch->keys[i].data, batch->keys[i].size, 0);
    return true;
}

/* The first block is the whole records within `cut` bytes. False if the text is refused. */
static bool read_text(const query *wanted, reader *parser, lk_key text, size_t cut,
                      reading *total) {
    sample start;
    layout plan;
    name_list names = {0};
    failure why;

    sample_take(&start, text, true);
    bool ok = layout_plan(&plan, wanted, &start, &names, &why);
    if (ok) text = span(begin_of(text) + plan.preamble, end_of(text));
    for (int part = 0; ok && part < 2; part++) {
        lk_key block = text;
        if (part == 0)
            block.size = PICK_KERNEL(split)->whole_records(
                (lk_key){text.data, cut % (text.size + 1)}, plan.dialect);
        layout copy = plan;
        if (plan.format->follow) plan.format->follow(&plan, block);
        block_tally tally;
        ok = reader_read(parser, &copy, block, add_keys, total, &tally, &why);
        total->lines += tally.lines;
        total->records += tally.picks->records;
        total->skipped +=
            tally.picks->filtered + tally.picks->missing.count + tally.picks->malformed.count;
        text = span(end_of(block), end_of(text));
    }
    names_free(&names);

    return ok;
}

/* Kept from one input to the next: making a reader takes longer than a short input does. */
typedef struct {
    query wanted;
    reader *portable, *native;
} prepared;

static void read_both_ways(prepared *with, const selection *options, lk_key text, size_t cut) {
    failure why;
    if (!with->portable && !query_compile(&with->wanted, options, 1, &why)) abort();
    reading whole = {0}, parts = {0};
    lk_use_kernel(lk_kernel_at(0));
    if (!with->portable) with->portable = reader_new(&with->wanted);
    bool accepted = read_text(&with->wanted, with->portable, text, 0, &whole);
    for (size_t k = 1; lk_kernel_at(k); k++) lk_use_kernel(lk_kernel_at(k)); /* to the fastest */
    if (!with->native) with->native = reader_new(&with->wanted);
    if (read_text(&with->wanted, with->native, text, cut, &parts) != accepted) abort();
    if (accepted && memcmp(&whole, &parts, sizeof whole) != 0) abort();
}

static int fuzz_records(prepared *with, const selection *choices, size_t count, const uint8_t *data,
                        size_t size) {
    char *text = malloc(size + TEXT_PADDING);
    if (!text) return 0;
    memcpy(text, data, size);
    /* Real padding is whatever follows in the file, so nothing may depend on it. */
    for (size_t i = 0; i < TEXT_PADDING; i++) text[size + i] = "\" ,\n\\]}:"[(size + i) % 8];
    for (size_t i = 0; i < count; i++)
        read_both_ways(&with[i], &choices[i], (lk_key){text, size}, (size_t)lk_hash(data, size, i));
    free(text);
    return 0;
}

/* Defines a fuzzer that reads each input with each of these selections. */
#define FUZZ_SELECTIONS(...)                                                                       \
    int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {                                 \
        static const selection choices[] = {__VA_ARGS__};                                          \
        static prepared with[sizeof choices / sizeof *choices];                                    \
        return fuzz_records(with, choices, sizeof choices / sizeof *choices, data, size);          \
    }

#endif
