#include "pages/compare/experiments/streams.h"

#include <math.h>
#include <stdio.h>

enum { EXAMPLE_RECORDS = 200000, EXAMPLE_PAGES = 10000000 };

lk_status streams_open(streams *out, const lk_config *config, const lk_options *options,
                       lk_error *why) {
    *out = (streams){.config = *config, .options = *options};
    lk_config sized = *config;
    lk_status status = LK_OK;
    for (int from = 0; from < SOURCES && !status; from++) {
        sized.parts = LK_CMS | LK_HLL | (from == ONE_PASS ? LK_TOP : 0);
        status = lk_summary_new(&out->sketches[from], &sized, options, why);
    }
    sized.parts = LK_EXACT;
    for (int stream = 0; stream < STREAMS && !status; stream++)
        status = lk_summary_new(&out->exact[stream], &sized, options, why);
    return status;
}

void streams_close(streams *input) {
    for (int from = 0; from < SOURCES; from++) lk_summary_free(input->sketches[from]);
    for (int stream = 0; stream < STREAMS; stream++) lk_summary_free(input->exact[stream]);
}

lk_status streams_add(streams *input, stream_id stream, lk_keys keys, const lk_weights *weights) {
    uint64_t hashes[BATCH_KEYS];
    lk_hash_many(keys, input->options.seed, hashes);
    keys.hashes = hashes;
    input->records[stream] += keys.count;
    lk_status status = lk_summary_add_many(input->exact[stream], keys, weights, NULL);
    if (!status) status = lk_summary_add_many(input->sketches[stream], keys, weights, NULL);
    return status ? status : lk_summary_add_many(input->sketches[ONE_PASS], keys, weights, NULL);
}

/* A page's chance falls with about the first power of its number. */
static unsigned example_page(stream_id stream, uint64_t record) {
    return (unsigned)pow(EXAMPLE_PAGES, (double)lk_hash_int(record, stream) * 0x1p-64);
}

lk_status streams_add_examples(streams *input) {
    char texts[BATCH_KEYS][sizeof "/page/4294967295"];
    lk_key keys[BATCH_KEYS];
    lk_status status = LK_OK;
    for (stream_id stream = STREAM_A; stream <= STREAM_B; stream++) {
        for (uint64_t record = 0; record < EXAMPLE_RECORDS && !status;) {
            size_t count = 0;
            for (; count < BATCH_KEYS && record < EXAMPLE_RECORDS; count++, record++) {
                int size =
                    snprintf(texts[count], sizeof *texts, "/page/%u", example_page(stream, record));
                keys[count] = (lk_key){texts[count], (size_t)size};
            }
            status = streams_add(input, stream, lk_byte_keys(keys, count), NULL);
        }
    }
    return status;
}

static unsigned scale_of(const streams *input, stream_id from) {
    return lk_summary_describe(input->sketches[from]).scale;
}

void count_truly(const streams *input, lk_keys keys, uint64_t *out) {
    for (size_t i = 0; i < keys.count; i++) out[i] = 0;
    for (stream_id stream = STREAM_A; stream <= STREAM_B; stream++) {
        /* One stream's weights may have had fewer decimal places than the other's. */
        uint64_t counts[BATCH_KEYS], factor = 1;
        for (unsigned n = scale_of(input, ONE_PASS) - scale_of(input, stream); n; n--) factor *= 10;
        lk_exact_count_many(lk_summary_exact(input->exact[stream]), keys, counts);
        for (size_t i = 0; i < keys.count; i++) out[i] += counts[i] * factor;
    }
}

lk_amount amount_in(const streams *input, stream_id from, uint64_t units) {
    return (lk_amount){units, (uint8_t)scale_of(input, from), false};
}
