/* `info`: a sheet of facts for each measure of each input. */
#include "cli/options/request.h"
#include "cli/output/publish.h"
#include "cli/output/remarks.h"
#include "cli/verbs/verbs.h"

#include <inttypes.h>

enum { SHARDS_LISTED = 10 };

static figure hex(uint64_t value) {
    return figure_of("%016" PRIx64, value);
}

static void list_shards(document *doc, const lk_provenance *provenance, bool lists_all) {
    const lk_shard *shards;
    size_t count = lk_provenance_shards(provenance, &shards);
    doc_fact(doc, "skipped", as_count(lk_provenance_totals(provenance).skipped));
    doc_fact(doc, "shards", as_count(count));
    if (lists_all) {
        doc_open(doc, BLOCK_RECORDS, "shard_list", NULL);
        for (const lk_shard *shard = shards; shard && shard < shards + count; shard++)
            doc_row(doc, NULL,
                    FIELDS({"name", NULL, as_text(shard->name)},
                           {"id", NULL, as_words(hex(shard->id).text)},
                           {"records", NULL, as_count(shard->records)},
                           {"skipped", NULL, as_count(shard->skipped)}));
        doc_close(doc);
        return;
    }
    for (size_t i = 0; i < count && i < SHARDS_LISTED; i++)
        doc_fact(doc, "",
                 as_text(figure_of("%.56s, %s", shards[i].name,
                                   counted(shards[i].records, "record").text)
                             .text));
    if (count > SHARDS_LISTED)
        doc_fact(
            doc, "",
            as_words(figure_of("and %s more; --json lists all", grouped(count - SHARDS_LISTED).text)
                         .text));
}

static void describe_subject(document *doc, const lk_provenance *provenance) {
    lk_subject subject;
    if (!lk_provenance_subject(provenance, &subject)) return;
    doc_fact(doc, "key", as_text(subject.key[0] ? subject.key : "the whole line"));
    if (subject.weight[0]) doc_fact(doc, "sum", as_text(subject.weight));
    if (subject.filter[0]) doc_fact(doc, "where", as_text(subject.filter));
}

static void describe_buckets(document *doc, lk_measure_info held) {
    char text[TIME_TEXT];
    doc_fact(doc, "every", as_words(lk_duration_label(held.period).text));
    doc_facts(doc, FIELDS({"period", NULL, as_count((uint64_t)held.period)}));
    doc_fact(doc, "buckets", as_count(held.buckets));
    if (held.buckets == 0) return;
    doc_fact(doc, "since", as_words(time_format(held.held.since, text)));
    doc_fact(doc, "until", as_words(time_format(held.held.until, text)));
}

static void describe_part(document *doc, const lk_description *own, uint64_t digest) {
    doc_open(doc, BLOCK_SECTION, lk_part_name(own->part), own->title);
    for (const lk_fact *fact = own->facts; fact < own->facts + own->fact_count; fact++)
        if (!fact->is_inner) doc_fact(doc, fact->name, as_fact(*fact));
    doc_fact(doc, "memory", as_bytes(own->memory));
    doc_fact(doc, "digest", as_words(hex(digest).text));
    doc_close(doc);
}

static lk_status describe(const options *given, const char *path, const lk_measure *measure,
                          bool is_first) {
    lk_survey survey;
    uint64_t digests[LK_PART_COUNT] = {0};
    lk_status status = lk_measure_survey(measure, &survey);
    for (size_t i = 0; !status && i < survey.part_count; i++)
        status = lk_measure_digest(measure, survey.parts[i].part, &digests[i]);
    if (status) return status;

    printer out;
    document *doc = open_printer(&out, given);
    lk_measure_info held = lk_measure_describe(measure);
    if (!is_first && !given->json) putchar('\n');
    doc_open(doc, BLOCK_SHEET, NULL, NULL);
    doc_fact(doc, "file", as_text(source_name(path)));
    doc_facts(doc, FIELDS({"total", survey.sum.has_total ? "total" : NULL,
                           survey.sum.has_total ? as_amount(survey.sum.total) : no_datum()}));
    if (held.period) describe_buckets(doc, held);
    describe_subject(doc, lk_measure_provenance(measure));
    list_shards(doc, lk_measure_provenance(measure), given->json);
    doc_fact(doc, "seed", as_count(held.seed));
    doc_fact(doc, "memory", as_bytes(lk_measure_memory(measure)));
    if (survey.sum.has_negative) doc_fact(doc, "negative_weights", as_flag(true));
    if (survey.sum.assumes_removals) doc_fact(doc, "assumes_removals", as_flag(true));
    for (size_t i = 0; i < survey.part_count; i++) describe_part(doc, &survey.parts[i], digests[i]);
    doc_close(doc);
    return LK_OK;
}

exit_code run_info(const options *given, failure *why) {
    request asked;
    bool ok = request_init(&asked, given, FOR_FILE, LK_ASK_ANY, why);
    for (size_t i = 0; ok && i < asked.inputs.path_count; i++) {
        input_set one = {.paths = &asked.inputs.paths[i], .path_count = 1};
        ok = gather_and_remark(&asked.work, &one, 1, why);
        for (size_t n = 0; ok && n < lk_book_size(one.book); n++)
            ok = budget_allowed(
                &asked.budget,
                describe(given, *one.paths, lk_book_measure(one.book, n), i + n == 0), why);
        input_set_free(&one);
    }
    request_free(&asked);
    return exit_for(ok);
}
