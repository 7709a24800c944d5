/* A .lk file, with its length and checksum put right. Whatever loads must save as the same bytes,
 * answer with bounds in order, and after adds, merges and subtractions still make a valid file. */
#include <lakar/lakar.h>

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { KEYS = 40, TRAILER = 16, LOAD_LIMIT = 1 << 20 };

static const uint64_t integers[KEYS] = {1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 610};
static const uint64_t units[KEYS] = {100, 0, 250, 7, UINT64_MAX / 1000, 300, 1, 2, 3};
static const bool negative[KEYS] = {false, false, true, false, false, true};
static const int64_t times[KEYS] = {-1, 60, 3600, 86400};

static void require(bool condition) {
    if (!condition) abort();
}

static lk_buffer save(lk_contents contents) {
    lk_buffer file;
    require(!(contents.summary ? lk_summary_save(contents.summary, &file)
                               : lk_timeline_save(contents.timeline, &file)));
    return file;
}

static void require_bytes(lk_contents contents, const uint8_t *data, size_t size) {
    lk_buffer file = save(contents);
    require(file.size == size && memcmp(file.data, data, size) == 0);
    lk_buffer_free(&file);
}

static void require_valid(lk_contents contents) {
    lk_buffer file = save(contents);
    lk_contents again;
    require(!lk_load(&again, file.data, file.size, NULL, NULL));
    require_bytes(again, file.data, file.size);
    lk_contents_free(&again);
    lk_buffer_free(&file);
}

static void check_answer(const lk_answer *answer) {
    char text[LK_AMOUNT_TEXT];
    lk_amount_format(lk_answer_middle(answer), text);
    require(lk_amount_compare(answer->lower, answer->likely_lower) <= 0);
    require(lk_amount_compare(answer->likely_lower, answer->upper) <= 0);
}

static void check_and_free(lk_ranking *ranking) {
    for (size_t i = 0; i < ranking->count; i++) check_answer(&ranking->rows[i].answer);
    lk_ranking_free(ranking);
}

static void query(const lk_summary *summary, const lk_summary *other) {
    lk_keys keys = lk_uint_keys(integers, KEYS);
    lk_answer answers[KEYS];
    bool seen[KEYS];
    lk_ranking rose, fell;
    lk_overlap overlap;
    if (!lk_summary_count_many(summary, keys, answers))
        for (size_t i = 0; i < KEYS; i++) check_answer(&answers[i]);
    if (!lk_summary_top(summary, 5, false, &rose)) check_and_free(&rose);
    if (!lk_summary_diff(summary, other, 5, &rose, &fell)) {
        check_and_free(&rose);
        check_and_free(&fell);
    }
    if (!lk_summary_overlap(summary, other, &overlap))
        require(overlap.a.lower <= overlap.a.estimate && overlap.a.estimate <= overlap.a.upper);
    lk_summary_may_contain_many(summary, keys, seen);
    require(lk_summary_fp_rate(summary) >= 0 && lk_summary_fp_rate(summary) <= 1);
    require(lk_summary_describe(summary).scale <= LK_MAX_SCALE);
}

/* Top keys grow to the shape that the file names, which the load limit does not cover. */
static bool is_small(lk_config config) {
    return lk_summary_memory_for(&config) < 64 * LOAD_LIMIT;
}

static void use_summary(const lk_summary *summary) {
    lk_contents copy = {NULL, NULL};
    require(!lk_summary_copy(&copy.summary, summary));
    if (is_small(lk_summary_describe(summary).config)) {
        lk_keys keys = lk_uint_keys(integers, KEYS);
        lk_summary_add_many(copy.summary, keys, NULL, NULL);
        lk_summary_add_many(copy.summary, keys, &(lk_weights){units, negative, 2}, NULL);
        lk_summary_merge(copy.summary, summary, LK_FORCE, NULL);
        require_valid(copy);
    }
    query(summary, copy.summary);
    if (!lk_summary_subtract(copy.summary, summary, 0, NULL)) require_valid(copy);
    lk_contents_free(&copy);
}

static void use_timeline(const lk_timeline *timeline) {
    if (!is_small(lk_timeline_describe(timeline).config)) return;
    lk_summary *all;
    if (!lk_timeline_range(timeline, lk_all_time(), &all, NULL)) {
        query(all, all);
        lk_summary_free(all);
    }
    lk_ranking ranking;
    if (!lk_timeline_decayed_top(timeline, lk_all_time(), 600, 5, false, &ranking))
        check_and_free(&ranking);
    lk_contents copy = {NULL, NULL};
    require(!lk_timeline_copy(&copy.timeline, timeline));
    lk_timeline_add_many(copy.timeline, times, lk_uint_keys(integers, KEYS),
                         &(lk_weights){units, negative, 2}, NULL);
    lk_timeline_merge(copy.timeline, timeline, LK_FORCE, NULL);
    require_valid(copy);
    lk_contents_free(&copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *file = size >= TRAILER ? malloc(size) : NULL;
    if (!file) return 0;
    uint64_t length = size;
    memcpy(file, data, size);
    memcpy(file + size - TRAILER, &length, sizeof length);
    uint64_t checksum = XXH3_64bits(file, size - sizeof checksum);
    memcpy(file + size - sizeof checksum, &checksum, sizeof checksum);

    lk_contents contents;
    lk_error why;
    if (lk_load(&contents, file, size, &(lk_options){.load_limit = LOAD_LIMIT}, &why) == LK_OK) {
        require_bytes(contents, file, size);
        if (contents.summary)
            use_summary(contents.summary);
        else
            use_timeline(contents.timeline);
        lk_contents_free(&contents);
    }
    free(file);
    return 0;
}
