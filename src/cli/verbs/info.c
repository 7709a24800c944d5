#include "base/figure.h"
#include "cli/facts.h"
#include "cli/options/request.h"
#include "cli/verbs/verbs.h"
#include "engine/combine.h"
#include "ingest/time/timestamp.h"

#include <inttypes.h>

enum { SHARDS_LISTED = 10 };

static figure hex(uint64_t value) {
    return figure_of("%016" PRIx64, value);
}

static lk_amount in_units(const lk_summary *summary, uint64_t units) {
    return (lk_amount){units, (uint8_t)lk_summary_describe(summary).scale, false};
}

static void describe_cms(fact_sheet *sheet, const lk_summary *summary) {
    lk_cms_info cms = lk_cms_describe(lk_summary_cms(summary));
    fact_count(sheet, "width", cms.shape.width);
    fact_count(sheet, "depth", cms.shape.depth);
    fact_count(sheet, "counter_bits", cms.shape.counter_bits);
    fact_share(sheet, "epsilon", cms.epsilon);
    fact_share(sheet, "delta", cms.delta);
    fact_amount(sheet, "error_bound", in_units(summary, cms.error_bound));
    fact_amount(sheet, "likely_error", in_units(summary, lk_cms_noise(lk_summary_cms(summary))));
    fact_share(sheet, "fill", cms.fill);
    fact_count(sheet, "saturated", cms.saturated);
    fact_bytes(sheet, "memory", lk_cms_memory(lk_summary_cms(summary)));
}

static void describe_hll(fact_sheet *sheet, const lk_summary *summary) {
    lk_hll_info hll = lk_hll_describe(lk_summary_hll(summary));
    fact_count(sheet, "precision", hll.precision);
    fact_count(sheet, "distinct", in_whole_keys(lk_hll_count(lk_summary_hll(summary))).count);
    fact_flag(sheet, "exact", hll.exact);
    fact_share(sheet, "standard_error", hll.standard_error);
    fact_share(sheet, "fill", hll.fill);
    fact_bytes(sheet, "memory", lk_hll_memory(lk_summary_hll(summary)));
}

static void describe_top(fact_sheet *sheet, const lk_summary *summary) {
    lk_top_info top = lk_top_describe(lk_summary_top_keys(summary));
    fact_count(sheet, "keep", top.shape.keep);
    fact_count(sheet, "keys", top.keys);
    fact_flag(sheet, "exact", top.exact);
    fact_amount(sheet, "ceiling", in_units(summary, top.ceiling));
    fact_bytes(sheet, "memory", lk_top_memory(lk_summary_top_keys(summary)));
}

static void describe_bloom(fact_sheet *sheet, const lk_summary *summary) {
    lk_bloom_info bloom = lk_bloom_describe(lk_summary_bloom(summary));
    fact_count(sheet, "capacity", bloom.capacity);
    fact_share(sheet, "fp_rate", bloom.fp_rate);
    fact_share(sheet, "current_fp_rate", bloom.current_fp_rate);
    fact_flag(sheet, "over_capacity", bloom.over_capacity);
    fact_flag(sheet, "intersected", bloom.intersected);
    fact_count(sheet, "bits", bloom.bits);
    fact_count(sheet, "blocks_per_key", bloom.blocks_per_key);
    fact_share(sheet, "fill", (double)bloom.bits_set / (double)bloom.bits);
    fact_bytes(sheet, "memory", lk_bloom_memory(lk_summary_bloom(summary)));
}

static void describe_cuckoo(fact_sheet *sheet, const lk_summary *summary) {
    lk_cuckoo_info cuckoo = lk_cuckoo_describe(lk_summary_cuckoo(summary));
    fact_count(sheet, "capacity", cuckoo.capacity);
    fact_share(sheet, "fp_rate", cuckoo.fp_rate);
    fact_share(sheet, "current_fp_rate", cuckoo.current_fp_rate);
    fact_count(sheet, "entries", cuckoo.entries);
    fact_count(sheet, "saturated", cuckoo.saturated);
    fact_count(sheet, "fingerprint_bits", cuckoo.fingerprint_bits);
    fact_share(sheet, "fill", (double)cuckoo.entries / (double)cuckoo.slots);
    fact_bytes(sheet, "memory", lk_cuckoo_memory(lk_summary_cuckoo(summary)));
}

static void describe_exact(fact_sheet *sheet, const lk_summary *summary) {
    fact_count(sheet, "keys", lk_exact_describe(lk_summary_exact(summary)).keys);
    fact_bytes(sheet, "memory", lk_exact_memory(lk_summary_exact(summary)));
}

static const struct {
    lk_part part;
    const char *title;
    void (*describe)(fact_sheet *sheet, const lk_summary *summary);
} STRUCTURES[] = {
    {LK_CMS, "Count-Min", describe_cms},
    {LK_HLL, "HyperLogLog", describe_hll},
    {LK_TOP, "top keys", describe_top},
    {LK_BLOOM, "Bloom filter", describe_bloom},
    {LK_CUCKOO, "cuckoo filter", describe_cuckoo},
    {LK_EXACT, "exact table", describe_exact},
};

static void list_shards_as_json(json_writer *json, const lk_shard *shards, size_t count) {
    json_begin_array(json, "shard_list");
    for (size_t i = 0; i < count; i++) {
        const lk_shard *shard = &shards[i];
        json_begin_object(json, NULL);
        json_text(json, "name", shard->name);
        json_text(json, "id", hex(shard->id).text);
        json_uint(json, "records", shard->records);
        json_uint(json, "skipped", shard->skipped);
        json_end_object(json);
    }
    json_end_array(json);
}

static void list_shards(fact_sheet *sheet, const lk_shard *shards, size_t count) {
    for (size_t i = 0; i < count && i < SHARDS_LISTED; i++)
        fact_text(
            sheet, "",
            figure_of("%.56s, %s", shards[i].name, counted(shards[i].records, "record").text).text);
    if (count > SHARDS_LISTED)
        fact_text(
            sheet, "",
            figure_of("and %s more; --json lists all", grouped(count - SHARDS_LISTED).text).text);
}

static void describe_provenance(fact_sheet *sheet, const lk_provenance *provenance) {
    lk_subject subject;
    if (lk_provenance_subject(provenance, &subject)) {
        fact_text(sheet, "key", subject.key[0] ? subject.key : "the whole line");
        if (subject.weight[0]) fact_text(sheet, "sum", subject.weight);
        if (subject.filter[0]) fact_text(sheet, "where", subject.filter);
    }
    const lk_shard *shards;
    size_t count = lk_provenance_shards(provenance, &shards);
    uint64_t skipped = 0;
    for (size_t i = 0; i < count; i++) skipped += shards[i].skipped;
    fact_count(sheet, "skipped", skipped);
    fact_count(sheet, "shards", count);
    if (sheet->as_json)
        list_shards_as_json(&sheet->json, shards, count);
    else
        list_shards(sheet, shards, count);
}

static void describe_buckets(fact_sheet *sheet, const lk_timeline *timeline) {
    int64_t period = lk_timeline_describe(timeline).period;
    size_t count = lk_timeline_bucket_count(timeline);
    char text[TIME_TEXT];
    fact_text(sheet, "every", time_format_duration(period, text));
    if (sheet->as_json) fact_count(sheet, "period", (uint64_t)period);
    fact_count(sheet, "buckets", count);
    if (count == 0) return;
    fact_text(sheet, "since", time_format(lk_timeline_bucket_span(timeline, 0).since, text));
    fact_text(sheet, "until",
              time_format(lk_timeline_bucket_span(timeline, count - 1).until, text));
}

/* A timeline is described by the sum of its buckets. Cuckoo filters may have none, so for those the
 * fullest bucket stands in. */
typedef struct {
    const lk_summary *summary, *with_cuckoo;
} specimens;

static bool describe(const options *given, const job *work, const char *path,
                     const lk_contents *contents, specimens shown, failure *why) {
    enum { COUNT = sizeof STRUCTURES / sizeof *STRUCTURES };
    const lk_timeline *timeline = contents->timeline;
    const lk_summary *summary = shown.summary;
    lk_summary_info info = lk_summary_describe(summary);
    info.config = config_of(contents, NULL);
    uint64_t digests[COUNT] = {0};
    for (size_t i = 0; i < COUNT; i++)
        if ((info.config.parts & STRUCTURES[i].part) &&
            !budget_check(work->budget,
                          timeline ? lk_timeline_digest(timeline, STRUCTURES[i].part, &digests[i])
                                   : lk_summary_digest(summary, STRUCTURES[i].part, &digests[i]),
                          NULL, 0, why))
            return false;

    fact_sheet sheet = facts_begin(given->json);
    fact_text(&sheet, "file", input_name(path));
    if (info.has_total || given->json)
        fact_amount(&sheet, "total",
                    info.has_total ? info.total : (lk_amount){.units = LK_UNBOUNDED});
    if (timeline) describe_buckets(&sheet, timeline);
    describe_provenance(&sheet, provenance_of(contents));
    fact_count(&sheet, "seed", info.seed);
    fact_bytes(&sheet, "memory",
               timeline ? lk_timeline_memory(timeline) : lk_summary_memory(summary));
    if (info.has_negative) fact_flag(&sheet, "negative_weights", true);
    if (info.assumes_removals) fact_flag(&sheet, "assumes_removals", true);
    for (size_t i = 0; i < COUNT; i++) {
        if (!(info.config.parts & STRUCTURES[i].part)) continue;
        facts_section(&sheet, lk_part_name(STRUCTURES[i].part), STRUCTURES[i].title);
        STRUCTURES[i].describe(&sheet,
                               STRUCTURES[i].part == LK_CUCKOO ? shown.with_cuckoo : summary);
        fact_text(&sheet, "digest", hex(digests[i]).text);
    }
    facts_end(&sheet);
    return true;
}

static lk_status sum_without_cuckoo(const lk_timeline *timeline, unsigned parts, lk_summary **out) {
    lk_timeline *rest = NULL;
    lk_status status = lk_timeline_copy(&rest, timeline);
    if (!status) status = lk_timeline_keep_only(rest, parts & ~(unsigned)LK_CUCKOO);
    if (!status) status = lk_timeline_range(rest, lk_all_time(), out, NULL);
    lk_timeline_free(rest);
    return status;
}

static bool describe_contents(const options *given, const job *work, const char *path,
                              const lk_contents *contents, failure *why) {
    const lk_timeline *timeline = contents->timeline;
    if (!timeline)
        return describe(given, work, path, contents,
                        (specimens){contents->summary, contents->summary}, why);
    unsigned parts = config_of(contents, NULL).parts;
    lk_summary *sum = NULL, *fullest = NULL;
    lk_status status = parts & LK_CUCKOO ? fullest_cuckoo(timeline, &fullest)
                                         : lk_timeline_range(timeline, lk_all_time(), &sum, NULL);
    if (fullest && parts != LK_CUCKOO) status = sum_without_cuckoo(timeline, parts, &sum);
    bool ok = budget_check(work->budget, status, NULL, 0, why) &&
              describe(given, work, path, contents, (specimens){sum ? sum : fullest, fullest}, why);
    lk_summary_free(sum);
    lk_summary_free(fullest);
    return ok;
}

exit_code run_info(const options *given, failure *why) {
    request asked;
    job *work = &asked.work;
    bool ok = request_init(&asked, given,
                           (verb_needs){LK_DEFAULT_PARTS, LK_ALL_PARTS, LK_ALL_PARTS}, why);
    work->records_shards = true;
    for (size_t i = 0; ok && i < work->path_count; i++) {
        if (i > 0 && !given->json) putchar('\n');
        gathered input;
        ok = gather_one(work, &work->paths[i], &input, why) &&
             describe_contents(given, work, work->paths[i], &input.contents, why);
        gathered_free(&input);
    }
    return exit_for(ok);
}
