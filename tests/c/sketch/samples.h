/* Small files of every kind, in each of the forms that their encodings take. */
#ifndef LAKAR_TESTS_SAMPLES_H
#define LAKAR_TESTS_SAMPLES_H

#include "ledger.h"
#include "streams.h"

enum { SAMPLE_SIZES = 3, SAMPLE_KINDS = 8, SAMPLES = SAMPLE_SIZES * SAMPLE_KINDS };

static inline lk_buffer saved_contents(lk_contents contents) {
    if (contents.summary) return saved(contents.summary);
    lk_buffer file = {0};
    assert_ok(lk_timeline_save(contents.timeline, &file));
    return file;
}

/* The first events are a minute apart, and the rest crowd into three minutes. */
static inline lk_status try_feed_timeline(lk_timeline *timeline, const stream *events, size_t start,
                                          size_t end, size_t *added) {
    int64_t *times = array_of(end, sizeof *times);
    for (size_t i = start; i < end; i++) times[i] = 60 * (int64_t)(i < 6 ? i : i % 3) - 100;
    lk_weights weights = weights_from(events, start);
    lk_status status = lk_timeline_add_many(
        timeline, times + start, lk_byte_keys(events->keys + start, end - start), &weights, added);
    free(times);
    return status;
}

/* Each structure alone, all together, then a timeline; each empty, nearly so, and crowded. */
static inline lk_buffer sample_file(size_t index) {
    const size_t sizes[SAMPLE_SIZES] = {0, 3, 150}, kind = index / SAMPLE_SIZES;
    bool is_timeline = kind == SAMPLE_KINDS - 1, combined = kind >= SAMPLE_KINDS - 2;
    stream events = make_stream(sizes[index % SAMPLE_SIZES], 40,
                                combined ? SIGNED_DECIMALS : WHOLE_WEIGHTS, index);
    lk_config config = {.parts = combined ? LK_ALL_PARTS : 1U << kind,
                        .cms = {16, 2, combined ? 32 : 64},
                        .precision = 5,
                        .top = {.keep = 4, .capacity = 8},
                        .capacity = 40,
                        .fp_rate = 0.01};
    lk_contents contents = {NULL, NULL};
    if (is_timeline) {
        assert_ok(lk_timeline_new(&contents.timeline, 60, &config, NULL, NULL));
        assert_ok(try_feed_timeline(contents.timeline, &events, 0, events.count, NULL));
    } else {
        contents.summary = summarize(config, &events, 0, events.count);
    }
    if (combined) {
        lk_provenance *provenance = is_timeline ? lk_timeline_edit_provenance(contents.timeline)
                                                : lk_summary_edit_provenance(contents.summary);
        assert_ok(lk_provenance_set_subject(provenance, (lk_subject){"path", "bytes", NULL}));
        for (uint64_t id = 0; id < 2; id++)
            assert_ok(
                lk_provenance_add_shard(provenance, &(lk_shard){.id = id, .name = "a"}, false));
    }
    lk_buffer file = saved_contents(contents);
    lk_contents_free(&contents);
    free_stream(&events);
    return file;
}

#endif
