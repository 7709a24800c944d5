#include "cli/options/request.h"

#include "base/figure.h"
#include "cli/options/time.h"
#include "cli/output/terminal.h"
#include "engine/combine.h"

#include <sched.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

selection selection_from(const options *given) {
    return (selection){
        .fields = given->fields,
        .delimiter = given->delimiter,
        .format = given->format,
        .regex = given->regex,
        .where = given->where.items,
        .where_count = given->where.count,
        .sum = given->sum,
        .decimal = given->decimal,
        .strict = given->strict,
        .needs_time = given->time || given->time_format || given->zone,
        .time = given->time,
        .time_format = given->time_format,
        .zone = given->zone,
        .now = time(NULL),
    };
}

static unsigned usable_cores(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

bool request_init(request *out, const options *given, verb_needs needs, failure *why) {
    static const char *const standard_input[] = {"-"};
    budget_init(&out->budget, given->memory);
    job *work = &out->work;
    *work = (job){
        .paths = given->inputs.count ? given->inputs.items : standard_input,
        .path_count = given->inputs.count ? given->inputs.count : 1,
        .selection = selection_from(given),
        .subject_is_typed = given->fields || given->regex || given->sum || given->where.count,
        .log_parts = needs.from_logs,
        .useful_parts = needs.useful,
        .needed_parts = needs.needed,
        .takes_logs = needs.from_logs != 0,
        .shard = given->shard,
        .force = given->force,
        .threads = given->threads ? (unsigned)given->threads : usable_cores(),
        .budget = &out->budget,
        .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
    };
    if (given->shard && !given->shard[0]) return failed(why, "--shard needs a name");
    if (!sizes_from(given, &work->sizes, why) ||
        !selection_describe(&work->selection, &out->subject, why))
        return false;
    work->subject = (lk_subject){out->subject.key, out->subject.weight, out->subject.filters};
    unsigned typed = work->sizes.config.parts;
    if (typed && !(typed & needs.needed))
        return failed(why, "%s cannot answer this; it needs --with %s", list_parts(typed, ",").text,
                      list_parts(needs.needed, " or ").text);
    return plan_time(given, work, why);
}

typedef struct {
    uint64_t count, line;
    const char *path, *cause;
} skipped_records;

static void note(skipped_records *skipped, uint64_t count, const char *path, uint64_t line,
                 const char *cause) {
    if (count && !skipped->count) *skipped = (skipped_records){0, line, input_name(path), cause};
    skipped->count += count;
}

static void remark_on_skipped(const skipped_records *skipped, const char *kind,
                              const char *detail) {
    if (!skipped->count) return;
    remark("skipped %s%s; the first is in %s, line %llu: %s", counted(skipped->count, kind).text,
           detail, skipped->path, (unsigned long long)skipped->line, skipped->cause);
}

static void remark_on_rounding(uint64_t rounded) {
    if (rounded)
        remark("%s had more than six decimal places, and went in rounded",
               counted(rounded, "value").text);
}

void remark_on_tallies(const char *const *paths, const scan_tally *tallies, size_t count) {
    skipped_records malformed = {0}, missing = {0};
    uint64_t rounded = 0;
    for (const scan_tally *tally = tallies; tally < tallies + count; tally++, paths++) {
        note(&malformed, tally->malformed, *paths, tally->first_malformed_line,
             tally->first_malformed);
        note(&missing, tally->missing, *paths, tally->first_missing_line, tally->first_missing);
        rounded += tally->rounded;
    }
    remark_on_skipped(&malformed, "malformed record", "");
    remark_on_skipped(&missing, "record", " with a missing field");
    remark_on_rounding(rounded);
}

static void remark_on_saved_rounding(const gathered *inputs) {
    const lk_shard *shards;
    uint64_t rounded = 0;
    for (size_t i = lk_provenance_shards(provenance_of(&inputs->contents), &shards); i-- > 0;)
        rounded += shards[i].rounded;
    remark_on_rounding(rounded);
}

static void remark_on_bloom(lk_bloom_info filter, const char *where) {
    if (filter.over_capacity)
        remark("the Bloom filter%s is past its capacity of %s: its false-positive rate is %s, not "
               "%s; raise --capacity",
               where, counted(filter.capacity, "key").text, percent(filter.current_fp_rate).text,
               percent(filter.fp_rate).text);
}

static void remark_on_summary(const lk_summary *summary) {
    if (lk_summary_describe(summary).assumes_removals)
        remark("keys were removed from this sketch on trust: its answers assume that each of them "
               "had been added");
    const lk_bloom *bloom = lk_summary_bloom(summary);
    if (bloom) remark_on_bloom(lk_bloom_describe(bloom), "");
}

static void remark_on_filters(const lk_timeline *timeline) {
    if (!(lk_timeline_describe(timeline).config.parts & LK_BLOOM)) return;
    lk_bloom_info worst = {0};
    for (size_t i = 0; i < lk_timeline_bucket_count(timeline); i++) {
        lk_bucket bucket = {0};
        if (lk_timeline_bucket(timeline, i, &bucket) != LK_OK) break;
        lk_bloom_info filter = lk_bloom_describe(lk_summary_bloom(bucket.summary));
        if (filter.current_fp_rate > worst.current_fp_rate) worst = filter;
        lk_bucket_free(&bucket);
    }
    remark_on_bloom(worst, " of the fullest bucket");
}

static bool gather_in_view(const job *work, gathered *out, failure *why) {
    if (work->path_count == 1 && strcmp(work->paths[0], "-") == 0 && isatty(STDIN_FILENO))
        remark("reading the terminal; name a file, or end with Ctrl-D");
    bool ok = gather(work, out, why);
    clear_progress();
    return ok;
}

static bool remark_on_inputs(const job *work, const gathered *inputs, failure *why) {
    remark_on_tallies(inputs->logs.paths, inputs->logs.tallies, inputs->logs.count);
    if (inputs->sketch_files) remark_on_saved_rounding(inputs);
    if (inputs->contents.timeline)
        remark_on_filters(inputs->contents.timeline);
    else
        remark_on_summary(inputs->contents.summary);
    return remark_on_span(work, inputs, why);
}

bool gather_and_remark(const job *work, gathered *out, failure *why) {
    return gather_in_view(work, out, why) && remark_on_inputs(work, out, why);
}

bool gather_one(const job *work, const char *const *path, gathered *out, failure *why) {
    job one = *work;
    one.paths = path;
    one.path_count = 1;
    return gather_and_remark(&one, out, why);
}

/* False for a sketch file that does not say. */
static bool subject_of(const job *work, const gathered *side, lk_subject *out) {
    *out = work->subject;
    return !side->sketch_files || lk_provenance_subject(provenance_of(&side->contents), out);
}

static bool counted_alike(const job *work, const gathered sides[2], failure *why) {
    lk_subject a, b;
    if (work->force || !subject_of(work, &sides[0], &a) || !subject_of(work, &sides[1], &b))
        return true;
    /* Filters may differ: comparing two selections of one thing is a fair question. */
    bool same_key = strcmp(a.key, b.key) == 0, same_weight = strcmp(a.weight, b.weight) == 0;
    if (same_key && (same_weight || (work->needed_parts & LK_HLL))) return true;
    bool has_log = !sides[0].sketch_files || !sides[1].sketch_files;
    return failed(why,
                  "%s and %s counted different things (%s '%s' and '%s'); %suse --force to compare "
                  "them all the same",
                  input_name(work->paths[0]), input_name(work->paths[1]),
                  same_key ? "--sum" : "key", same_key ? a.weight : a.key,
                  same_key ? b.weight : b.key, has_log ? READ_LOG_ALIKE ", or " : "");
}

/* Both sides must cover the same time, so one whose buckets widen the span widens it for the other.
 */
static bool gather_sides(const job *work, gathered sides[2], failure *why) {
    job one = *work;
    one.path_count = 1;
    int first = is_named_like_sketch_file(work->paths[1]);
    for (int turn = 0, settled = 0; settled < 2; turn++) {
        int side = (first + turn) % 2;
        one.paths = &work->paths[side];
        one.model = side != first && sides[first].sketch_files ? &sides[first].contents : NULL;
        if (turn >= 2 && !can_read_again(&one)) return refuse_uneven_cut(&sides[!side].time, why);
        gathered_free(&sides[side]);
        if (!gather_in_view(&one, &sides[side], why)) return false;
        bool widens = sides[side].time.cut_period && !work->time.slides;
        if (widens) one.time.span = sides[side].time.answered;
        settled = widens ? 1 : settled + 1;
    }
    return true;
}

bool gather_pair(const job *work, gathered sides[2], failure *why) {
    sides[0] = sides[1] = (gathered){0};
    if (work->path_count != 2) return failed(why, "name two inputs to compare");
    if (strcmp(work->paths[0], "-") == 0 && strcmp(work->paths[1], "-") == 0)
        return failed(why, "only one of the two inputs can be standard input");
    return gather_sides(work, sides, why) && counted_alike(work, sides, why) &&
           remark_on_inputs(work, &sides[0], why) && remark_on_inputs(work, &sides[1], why);
}
