/* The golden files: NAME.lk, built from fixed inputs, and NAME.json, the answers read from it.
 *
 *     golden check FOLDER    every kernel must build those bytes and read those answers
 *     golden write FOLDER    adds the files that are missing; released ones never change
 *
 * It needs the library alone, so that it can check another compiler or CPU. */
#include <lakar/lakar.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { KEY_MAX = 300, ASKED = 16, HOUR = 3600, FIRST_HOUR = 1798761600 };

typedef enum { ONES, LARGE, SIGNED_DECIMALS } weighting;

typedef struct {
    const char *name;
    size_t events;
    uint64_t seed;
    unsigned parts;
    weighting weighting;
    unsigned counter_bits;
    bool timed;
} recipe;

static const recipe recipes[] = {
    {"empty", 0, 0, LK_ALL_PARTS, ONES, 64, false},
    {"sparse", 5, 0, LK_ALL_PARTS, ONES, 64, false},
    {"cms", 2000, 0, LK_CMS, ONES, 64, false},
    {"cms32", 60, 1, LK_CMS, LARGE, 32, false},
    {"hll", 2000, 0, LK_HLL, ONES, 64, false},
    {"top", 60, 0, LK_TOP, LARGE, 64, false},
    {"bloom", 2000, 0, LK_BLOOM, ONES, 64, false},
    {"cuckoo", 2000, 0, LK_CUCKOO, ONES, 64, false},
    {"exact", 60, 0, LK_EXACT, LARGE, 64, false},
    {"signed", 300, UINT64_MAX - 1, LK_DEFAULT_PARTS, SIGNED_DECIMALS, 64, false},
    {"signed_exact", 60, 2, LK_CMS | LK_EXACT, SIGNED_DECIMALS, 64, false},
    {"timeline", 150, 3, LK_DEFAULT_PARTS, SIGNED_DECIMALS, 64, true},
};

static void need(bool condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "golden: %s\n", what);
    exit(1);
}

static void must(lk_status status) {
    need(status == LK_OK, lk_status_text(status));
}

/* Keys on each path of the hash first, then integers and paths. */
static lk_key key_of(size_t id, char text[KEY_MAX]) {
    static const lk_key awkward[] = {{"/", 1},
                                     {"", 0},
                                     {"a\0b", 3},
                                     {"\xff", 1},
                                     {"42", 2},
                                     {"042", 3},
                                     {"-7", 2},
                                     {"18446744073709551615", 20},
                                     {"18446744073709551616", 20}};
    if (id < COUNT_OF(awkward)) return awkward[id];
    int digits = id == COUNT_OF(awkward) ? 250 : 1;
    return (lk_key){text, (size_t)snprintf(text, KEY_MAX, id % 2 ? "/%0*zu" : "%0*zu", digits, id)};
}

static uint32_t draw(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

static void add_event(lk_contents into, const recipe *plan, uint64_t *random) {
    char text[KEY_MAX];
    uint32_t reach = 400 >> draw(random) % 7;
    lk_key key = key_of(draw(random) % reach, text);
    uint64_t units = plan->weighting == ONES ? 1 : draw(random);
    units = plan->weighting == SIGNED_DECIMALS ? units % 5000 : units >> (units >> 1) % 4 * 8;
    bool negative = plan->weighting == SIGNED_DECIMALS && draw(random) % 4 == 0;
    lk_weights weights = {&units, &negative, plan->weighting == SIGNED_DECIMALS ? 2 : 0};
    uint32_t hour = draw(random) % 50;
    int64_t time = FIRST_HOUR + HOUR * (hour < 3 ? -(int64_t)hour * 5 : hour % 2);
    must(into.summary
             ? lk_summary_add_many(into.summary, lk_byte_keys(&key, 1), &weights, NULL)
             : lk_timeline_add_many(into.timeline, &time, lk_byte_keys(&key, 1), &weights, NULL));
}

static lk_provenance *provenance_of(lk_contents contents) {
    return contents.summary ? lk_summary_edit_provenance(contents.summary)
                            : lk_timeline_edit_provenance(contents.timeline);
}

static void sign(lk_provenance *provenance) {
    const char *names[] = {"web1/2027-01-01T05", "web2/2027-01-01T05"};
    must(lk_provenance_set_subject(provenance, (lk_subject){"path", "amount", NULL}));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        lk_shard shard = {lk_shard_id(names[i], strlen(names[i])), 77 + i, 150, i, 0, names[i]};
        must(lk_provenance_add_shard(provenance, &shard, false));
    }
}

/* The top keys have room for every key and drop some only on saving. How a full table evicts is no
 * part of the format, so it may improve without changing a file here. */
static lk_buffer build(const recipe *plan) {
    lk_config config = {.parts = plan->parts,
                        .cms = {48, 3, plan->counter_bits},
                        .precision = 7,
                        .top = {.keep = 8, .capacity = 400, .key_bytes = 8000},
                        .capacity = 300,
                        .fp_rate = 0.01};
    lk_options options = {.seed = plan->seed};
    lk_contents made = {NULL, NULL};
    must(plan->timed ? lk_timeline_new(&made.timeline, HOUR, &config, &options, NULL)
                     : lk_summary_new(&made.summary, &config, &options, NULL));
    uint64_t random = 1;
    for (size_t i = 0; i < plan->events; i++) add_event(made, plan, &random);
    if (plan->weighting == SIGNED_DECIMALS) sign(provenance_of(made));
    lk_buffer file;
    must(made.summary ? lk_summary_save(made.summary, &file)
                      : lk_timeline_save(made.timeline, &file));
    lk_contents_free(&made);
    return file;
}

static const char *comma(size_t index) {
    return index ? ", " : "";
}

static void print_hex(FILE *out, lk_key key) {
    fputc('"', out);
    for (size_t i = 0; i < key.size; i++) fprintf(out, "%02x", ((const uint8_t *)key.data)[i]);
    fputc('"', out);
}

static void print_key(FILE *out, const lk_summary *summary, lk_key key) {
    char lower[LK_AMOUNT_TEXT], upper[LK_AMOUNT_TEXT];
    lk_answer answer;
    bool seen;
    fputs("{\"key_hex\": ", out);
    print_hex(out, key);
    if (lk_summary_count(summary, key.data, key.size, &answer) == LK_OK)
        fprintf(out, ", \"lower\": \"%s\", \"upper\": \"%s\"",
                lk_amount_format(answer.lower, lower), lk_amount_format(answer.upper, upper));
    if (lk_summary_may_contain_many(summary, lk_byte_keys(&key, 1), &seen) == LK_OK)
        fprintf(out, ", \"seen\": %s", seen ? "true" : "false");
    fputc('}', out);
}

static void print_summary(FILE *out, const lk_summary *summary) {
    char text[KEY_MAX];
    lk_summary_info info = lk_summary_describe(summary);
    lk_interval distinct;
    lk_ranking top;
    if (info.has_total) fprintf(out, "\"total\": \"%s\", ", lk_amount_format(info.total, text));
    if (lk_summary_distinct(summary, &distinct) == LK_OK)
        fprintf(out, "\"distinct\": %.3f, ", distinct.estimate);
    if (lk_summary_top(summary, 4, false, &top) == LK_OK) {
        fputs("\"top\": [", out);
        for (size_t i = 0; i < top.count; i++) {
            fputs(comma(i), out);
            print_hex(out, top.rows[i].key);
        }
        fputs("], ", out);
        lk_ranking_free(&top);
    }
    fputs("\"keys\": [", out);
    for (size_t i = 0; i < ASKED; i++) {
        fputs(i ? ",\n   " : "\n   ", out);
        print_key(out, summary, key_of(i < 12 ? i : i * i * i / 6, text));
    }
    fputc(']', out);
}

static void print_buckets(FILE *out, const lk_timeline *timeline) {
    fputs("\"buckets\": [", out);
    for (size_t i = 0; i < lk_timeline_bucket_count(timeline); i++) {
        lk_span span = lk_timeline_bucket_span(timeline, i);
        lk_summary *bucket;
        must(lk_timeline_range(timeline, span, &bucket, NULL));
        fprintf(out, "%s\n  {\"start\": %" PRId64 ", ", i ? "," : "", span.since);
        print_summary(out, bucket);
        fputc('}', out);
        lk_summary_free(bucket);
    }
    fputc(']', out);
}

static void print_contents(FILE *out, lk_contents contents) {
    const lk_shard *shards;
    size_t count = lk_provenance_shards(provenance_of(contents), &shards), listed = 0;
    fputs("{\"shards\": [", out);
    for (size_t i = 0; i < count; i++) fprintf(out, "%s\"%s\"", comma(i), shards[i].name);
    fputs("],\n \"digests\": {", out);
    for (lk_part part = 1; part <= LK_EXACT; part *= 2) {
        uint64_t digest;
        if (LK_OK == (contents.summary ? lk_summary_digest(contents.summary, part, &digest)
                                       : lk_timeline_digest(contents.timeline, part, &digest)))
            fprintf(out, "%s\"%s\": \"%016" PRIx64 "\"", comma(listed++), lk_part_name(part),
                    digest);
    }
    fputs("},\n ", out);
    if (contents.summary)
        print_summary(out, contents.summary);
    else
        print_buckets(out, contents.timeline);
    fputs("}\n", out);
}

/* Demands these bytes of the file, which it first creates if that is allowed and needed. */
static void settle(const char *folder, const recipe *plan, const char *suffix, const void *data,
                   size_t size, bool may_write) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.%s", folder, plan->name, suffix);
    FILE *file = may_write ? fopen(path, "wbx") : NULL;
    if (file) need(fwrite(data, 1, size, file) == size && fclose(file) == 0, "cannot write a file");
    char *found = malloc(size + 1);
    file = fopen(path, "rb");
    bool same =
        file && found && fread(found, 1, size + 1, file) == size && !memcmp(found, data, size);
    if (file) fclose(file);
    free(found);
    if (!same) fprintf(stderr, "golden: %s, with the %s kernel:\n", path, lk_kernel());
    need(same, "the file is missing or differs");
}

static void run(const char *folder, const recipe *plan, bool may_write) {
    lk_buffer file = build(plan);
    settle(folder, plan, "lk", file.data, file.size, may_write);
    lk_contents loaded;
    must(lk_load(&loaded, file.data, file.size, NULL, NULL));
    char *answers;
    size_t size;
    FILE *out = open_memstream(&answers, &size);
    need(out, "out of memory");
    print_contents(out, loaded);
    need(fclose(out) == 0, "out of memory");
    settle(folder, plan, "json", answers, size, may_write);
    free(answers);
    lk_contents_free(&loaded);
    lk_buffer_free(&file);
}

int main(int argc, char **argv) {
    need(argc == 3 && (!strcmp(argv[1], "check") || !strcmp(argv[1], "write")),
         "usage: golden check|write FOLDER");
    for (size_t k = 0; lk_kernel_at(k); k++) {
        need(lk_use_kernel(lk_kernel_at(k)) == LK_OK, "a listed kernel was refused");
        for (size_t i = 0; i < COUNT_OF(recipes); i++) run(argv[2], &recipes[i], *argv[1] == 'w');
        printf("%zu golden files match with the %s kernel\n", COUNT_OF(recipes), lk_kernel());
    }
    return 0;
}
