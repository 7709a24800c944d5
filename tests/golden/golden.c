/* The golden files: NAME.lk, built from fixed inputs, and NAME.json, the answers read from it.
 * Those of format version 1 are in FOLDER, and those of version 2 in FOLDER/v2.
 *
 *     golden check FOLDER    every kernel must build those states and read those answers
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

typedef enum { SUMMARY, TIMELINE, TIMELINE_WITH_GAP, BOOK } layout;

typedef struct {
    const char *name;
    size_t events;
    uint64_t seed;
    unsigned parts;
    weighting weighting;
    unsigned counter_bits;
    layout layout;
} recipe;

static const recipe version_1[] = {
    {"empty", 0, 0, LK_ALL_PARTS, ONES, 64, SUMMARY},
    {"sparse", 5, 0, LK_ALL_PARTS, ONES, 64, SUMMARY},
    {"cms", 2000, 0, LK_CMS, ONES, 64, SUMMARY},
    {"cms32", 60, 1, LK_CMS, LARGE, 32, SUMMARY},
    {"hll", 2000, 0, LK_HLL, ONES, 64, SUMMARY},
    {"top", 60, 0, LK_TOP, LARGE, 64, SUMMARY},
    {"bloom", 2000, 0, LK_BLOOM, ONES, 64, SUMMARY},
    {"cuckoo", 2000, 0, LK_CUCKOO, ONES, 64, SUMMARY},
    {"exact", 60, 0, LK_EXACT, LARGE, 64, SUMMARY},
    {"signed", 300, UINT64_MAX - 1, LK_DEFAULT_PARTS, SIGNED_DECIMALS, 64, SUMMARY},
    {"signed_exact", 60, 2, LK_CMS | LK_EXACT, SIGNED_DECIMALS, 64, SUMMARY},
    {"timeline", 150, 3, LK_DEFAULT_PARTS, SIGNED_DECIMALS, 64, TIMELINE},
};

static const recipe version_2[] = {
    {"v2/hll", 2000, 0, LK_HLL, ONES, 64, SUMMARY},
    {"v2/shards", 300, UINT64_MAX - 1, LK_DEFAULT_PARTS, SIGNED_DECIMALS, 64, SUMMARY},
    {"v2/gap", 150, 3, LK_DEFAULT_PARTS, SIGNED_DECIMALS, 64, TIMELINE_WITH_GAP},
    {"v2/book", 60, 4, LK_DEFAULT_PARTS, SIGNED_DECIMALS, 64, BOOK},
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

static void add_event(lk_measure *into, const recipe *plan, uint64_t *random) {
    char text[KEY_MAX];
    uint32_t reach = 400 >> draw(random) % 7;
    lk_key key = key_of(draw(random) % reach, text);
    uint64_t units = plan->weighting == ONES ? 1 : draw(random);
    units = plan->weighting == SIGNED_DECIMALS ? units % 5000 : units >> (units >> 1) % 4 * 8;
    bool negative = plan->weighting == SIGNED_DECIMALS && draw(random) % 4 == 0;
    lk_weights weights = {&units, &negative, plan->weighting == SIGNED_DECIMALS ? 2 : 0};
    uint32_t hour = draw(random) % 50;
    int64_t time = FIRST_HOUR + HOUR * (hour < 3 ? -(int64_t)hour * 5 : hour % 2);
    must(lk_measure_add(into, (lk_records){lk_byte_keys(&key, 1), &weights, &time}, NULL));
}

static void sign(lk_provenance *provenance) {
    const char *names[] = {"web1/2027-01-01T05", "web2/2027-01-01T05"};
    must(lk_provenance_set_subject(provenance, (lk_subject){"path", "amount", NULL}));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        lk_shard shard = {.id = lk_shard_id(names[i], strlen(names[i])),
                          .fingerprint = 77 + i,
                          .records = 150,
                          .skipped = i,
                          .name = names[i]};
        must(lk_provenance_add_shard(provenance, &shard, false));
    }
}

/* The top keys have room for every key and drop some only on saving. How a full table evicts is no
 * part of the format, so it may improve without changing a file here. */
static lk_measure *build_measure(const recipe *plan, int64_t period) {
    lk_config config = {.parts = plan->parts,
                        .cms = {48, 3, plan->counter_bits},
                        .precision = 7,
                        .top = {.keep = 8, .capacity = 400, .key_bytes = 8000},
                        .capacity = 300,
                        .fp_rate = 0.01};
    lk_options options = {.seed = plan->seed};
    lk_measure *made = NULL;
    must(lk_measure_new(&made, &(lk_measure_spec){NULL, period, &config}, &options, NULL));
    uint64_t random = 1;
    for (size_t i = 0; i < plan->events; i++) add_event(made, plan, &random);
    if (plan->weighting == SIGNED_DECIMALS) sign(lk_measure_provenance(made));
    return made;
}

/* The earliest and the latest hours of one run, without those between. */
static lk_measure *build_with_gap(const recipe *plan) {
    lk_measure *early = build_measure(plan, HOUR), *late = build_measure(plan, HOUR);
    lk_measure_trim(early, (lk_span){INT64_MIN, FIRST_HOUR - 4 * HOUR});
    lk_measure_trim(late, (lk_span){FIRST_HOUR + HOUR, INT64_MAX});
    must(lk_measure_absorb(early, late, 0, NULL));
    return early;
}

/* The last measure lacks the others' shards, and has one of its own. */
static lk_book *build_book(const recipe *plan) {
    recipe clients = {NULL, plan->events, plan->seed, LK_HLL | LK_BLOOM, ONES, 64, SUMMARY};
    lk_measure *measures[] = {build_measure(plan, 0), build_with_gap(plan),
                              build_measure(&clients, 0)};
    must(lk_provenance_set_subject(lk_measure_provenance(measures[1]),
                                   (lk_subject){"path", "amount", "status=5xx"}));
    must(lk_provenance_set_subject(lk_measure_provenance(measures[2]),
                                   (lk_subject){"ip", NULL, "method=GET"}));
    lk_shard own = {.id = 5, .fingerprint = 6, .records = 300, .rounded = 1, .name = "edge"};
    must(lk_measure_add_shard(measures[2], &own, 0, NULL));
    lk_book *book = NULL;
    must(lk_book_of(&book, measures, COUNT_OF(measures), NULL));
    return book;
}

static lk_buffer save_and_free(lk_book *book) {
    lk_buffer file;
    must(lk_book_save(book, &file));
    lk_book_free(book);
    return file;
}

static lk_buffer build(const recipe *plan) {
    if (plan->layout == BOOK) return save_and_free(build_book(plan));
    lk_measure *only = plan->layout == TIMELINE_WITH_GAP
                           ? build_with_gap(plan)
                           : build_measure(plan, plan->layout == TIMELINE ? HOUR : 0);
    lk_book *book = NULL;
    must(lk_book_of(&book, &only, 1, NULL));
    return save_and_free(book);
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

static void print_measure(FILE *out, const lk_measure *measure) {
    const lk_shard *shards;
    size_t count = lk_provenance_shards(lk_measure_provenance(measure), &shards), listed = 0;
    fputs("\"shards\": [", out);
    for (size_t i = 0; i < count; i++) fprintf(out, "%s\"%s\"", comma(i), shards[i].name);
    fputs("],\n \"digests\": {", out);
    for (lk_part part = 1; part <= LK_EXACT; part *= 2) {
        uint64_t digest;
        if (lk_measure_digest(measure, part, &digest) == LK_OK)
            fprintf(out, "%s\"%s\": \"%016" PRIx64 "\"", comma(listed++), lk_part_name(part),
                    digest);
    }
    fputs("},\n ", out);
    if (lk_measure_summary(measure))
        print_summary(out, lk_measure_summary(measure));
    else
        print_buckets(out, lk_measure_timeline(measure));
}

static void print_provenance(FILE *out, const lk_provenance *provenance) {
    lk_subject subject;
    if (lk_provenance_subject(provenance, &subject))
        fprintf(out, "\"subject\": [\"%s\", \"%s\", \"%s\"],\n ", subject.key, subject.weight,
                subject.filter);
    const lk_shard *shards;
    size_t count = lk_provenance_shards(provenance, &shards);
    fputs("\"ledger\": [", out);
    for (size_t i = 0; i < count; i++) {
        const lk_shard *shard = &shards[i];
        fprintf(out,
                "%s\n  {\"id\": \"%016" PRIx64 "\", \"fingerprint\": \"%016" PRIx64
                "\", \"records\": %" PRIu64 ", \"skipped\": %" PRIu64 ", \"rounded\": %" PRIu64
                ", \"spans\": [",
                i ? "," : "", shard->id, shard->fingerprint, shard->records, shard->skipped,
                shard->rounded);
        for (size_t k = 0; k < shard->span_count; k++)
            fprintf(out, "%s[%" PRId64 ", %" PRId64 "]", comma(k), shard->spans[k].since,
                    shard->spans[k].until);
        fputs("]}", out);
    }
    fputs("],\n ", out);
}

static void print_version_1(FILE *out, const lk_book *book) {
    fputc('{', out);
    print_measure(out, lk_book_measure(book, 0));
    fputs("}\n", out);
}

static void print_version_2(FILE *out, const lk_book *book) {
    fputs("{\"measures\": [", out);
    for (size_t i = 0; i < lk_book_size(book); i++) {
        fputs(i ? ",\n{" : "\n{", out);
        print_provenance(out, lk_measure_provenance(lk_book_measure(book, i)));
        print_measure(out, lk_book_measure(book, i));
        fputc('}', out);
    }
    fputs("]}\n", out);
}

typedef struct {
    char path[4096];
    size_t size;
    char data[1 << 16];
} stored_file;

/* Reads a file, which it first creates from `data` if that is given and the file is missing. */
static void fetch(stored_file *out, const char *folder, const recipe *plan, const char *suffix,
                  const void *data, size_t size) {
    snprintf(out->path, sizeof out->path, "%s/%s.%s", folder, plan->name, suffix);
    FILE *file = data ? fopen(out->path, "wbx") : NULL;
    if (file) need(fwrite(data, 1, size, file) == size && fclose(file) == 0, "cannot write a file");
    file = fopen(out->path, "rb");
    out->size = file ? fread(out->data, 1, sizeof out->data, file) : 0;
    if (file) fclose(file);
    if (!out->size) fprintf(stderr, "golden: %s:\n", out->path);
    need(out->size, "the file is missing");
}

static void need_same(const stored_file *file, const void *a, size_t a_size, const void *b,
                      size_t b_size) {
    bool same = a_size == b_size && !memcmp(a, b, a_size);
    if (!same) fprintf(stderr, "golden: %s, with the %s kernel:\n", file->path, lk_kernel());
    need(same, "the file differs");
}

/* A state has one encoding. So a file of version 1 holds the recipe's state, subject and shards if
 * it is saved anew as the bytes that the recipe builds. */
static void run(const char *folder, const recipe *plan, int version, bool may_write) {
    static stored_file file;
    lk_buffer built = build(plan);
    fetch(&file, folder, plan, "lk", may_write ? built.data : NULL, built.size);
    need(file.data[LK_MAGIC_SIZE] == version, "a file has another version");
    if (version == 2) need_same(&file, file.data, file.size, built.data, built.size);
    lk_book *loaded = NULL;
    must(lk_load(&loaded, file.data, file.size, NULL, NULL));
    char *answers;
    size_t size;
    FILE *out = open_memstream(&answers, &size);
    need(out, "out of memory");
    (version == 1 ? print_version_1 : print_version_2)(out, loaded);
    need(fclose(out) == 0, "out of memory");
    lk_buffer again = save_and_free(loaded);
    need_same(&file, again.data, again.size, built.data, built.size);
    fetch(&file, folder, plan, "json", may_write ? answers : NULL, size);
    need_same(&file, file.data, file.size, answers, size);
    free(answers);
    lk_buffer_free(&again);
    lk_buffer_free(&built);
}

int main(int argc, char **argv) {
    need(argc == 3 && (!strcmp(argv[1], "check") || !strcmp(argv[1], "write")),
         "usage: golden check|write FOLDER");
    for (size_t k = 0; lk_kernel_at(k); k++) {
        need(lk_use_kernel(lk_kernel_at(k)) == LK_OK, "a listed kernel was refused");
        for (size_t i = 0; i < COUNT_OF(version_1); i++) run(argv[2], &version_1[i], 1, false);
        for (size_t i = 0; i < COUNT_OF(version_2); i++)
            run(argv[2], &version_2[i], 2, *argv[1] == 'w');
        printf("%zu golden files match with the %s kernel\n",
               COUNT_OF(version_1) + COUNT_OF(version_2), lk_kernel());
    }
    return 0;
}
