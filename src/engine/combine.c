#include "engine/combine.h"

#include "engine/bucket_pool.h"
#include "engine/layout.h"
#include "ingest/time/timestamp.h"

#include <stdlib.h>
#include <string.h>

const lk_provenance *provenance_of(const lk_contents *contents) {
    if (contents->timeline) return lk_timeline_provenance(contents->timeline);
    return lk_summary_provenance(contents->summary);
}

lk_provenance *edit_provenance_of(lk_contents *contents) {
    if (contents->timeline) return lk_timeline_edit_provenance(contents->timeline);
    return lk_summary_edit_provenance(contents->summary);
}

lk_config config_of(const lk_contents *contents, uint64_t *seed) {
    if (contents->timeline) {
        lk_timeline_info shape = lk_timeline_describe(contents->timeline);
        if (seed) *seed = shape.seed;
        return shape.config;
    }
    lk_summary_info info = lk_summary_describe(contents->summary);
    if (seed) *seed = info.seed;
    return info.config;
}

static unsigned parts_of(const lk_contents *contents) {
    return config_of(contents, NULL).parts;
}

static bool check(const job *work, lk_status status, failure *why) {
    return budget_check(work->budget, status, NULL, 0, why);
}

static bool keep_only(const job *work, lk_contents *contents, unsigned parts, failure *why) {
    if (parts == parts_of(contents)) return true;
    return check(work,
                 contents->timeline ? lk_timeline_keep_only(contents->timeline, parts)
                                    : lk_summary_keep_only(contents->summary, parts),
                 why);
}

static bool reshape_top(const job *work, lk_contents *contents, size_t keep, failure *why) {
    if (!(parts_of(contents) & LK_TOP)) return true;
    if (contents->timeline)
        return keep == config_of(contents, NULL).top.keep ||
               check(work,
                     lk_timeline_reshape_top(contents->timeline, (lk_top_shape){.keep = keep}),
                     why);
    return check(work, lk_summary_reshape_top(contents->summary, merging_shape(work, keep)), why);
}

static bool choose_parts(const job *work, lk_contents *file, failure *why) {
    unsigned held = parts_of(file), typed = work->sizes.config.parts;
    unsigned lacking = typed ? typed & ~held : held & work->needed_parts ? 0 : work->needed_parts;
    if (lacking) {
        unsigned advised = typed ? lacking : lacking & -lacking;
        return failed(why, "it holds %s, and this needs %s; save it with --with %s%s",
                      list_parts(held, ", ").text,
                      list_parts(lacking, typed ? " and " : " or ").text,
                      list_parts(advised, ",").text,
                      advised & (LK_BLOOM | LK_CUCKOO) ? " --capacity KEYS" : "");
    }
    return keep_only(work, file, typed ? typed : held & work->useful_parts, why);
}

static bool agrees_on(const char *what, const char *typed, const char *saved, failure *why) {
    if (!typed || !typed[0] || strcmp(typed, saved) == 0) return true;
    static const char fixed[] = "what a file counts cannot be changed";
    if (!saved[0]) return failed(why, "no %s was given when it was saved; %s", what, fixed);
    return failed(why, "its %s is '%s', not '%s'; %s", what, saved, typed, fixed);
}

static bool agrees_with_subject(const job *work, const lk_contents *file, failure *why) {
    lk_subject saved;
    if (!work->subject_is_typed || work->force ||
        !lk_provenance_subject(provenance_of(file), &saved))
        return true;
    const selection *typed = &work->selection;
    return agrees_on("key", typed->fields || typed->regex ? work->subject.key : NULL, saved.key,
                     why) &&
           agrees_on("--sum", work->subject.weight, saved.weight, why) &&
           agrees_on("--where", work->subject.filter, saved.filter, why);
}

/* What an earlier run saved is added to, never cut down. */
static bool keeps_all_of_base(const job *work, const lk_contents *base, const lk_config *saved,
                              failure *why) {
    const lk_config *typed = &work->sizes.config;
    if (!work->base) return true;
    int64_t period = base->timeline ? lk_timeline_describe(base->timeline).period : 0;
    char text[TIME_TEXT];
    if (period && work->time.every && work->time.every != period)
        return failed(why, "its buckets last %s; to add to it, leave out --every",
                      time_format_duration(period, text));
    if (typed->parts && typed->parts != saved->parts)
        return failed(why, "it holds %s; to add to it, leave out --with and --exact",
                      list_parts(saved->parts, ",").text);
    if (typed->top.keep && typed->top.keep < saved->top.keep)
        return failed(why, "it keeps %zu top keys; to add to it, do not lower --keep",
                      saved->top.keep);
    return true;
}

static bool load_file(combination *all, const void *data, size_t size, lk_contents *out,
                      lk_span *span, failure *why) {
    const job *work = all->work;
    const budget *account = work->budget;
    lk_options options = {.allocator = &account->allocator,
                          .load_limit = account->is_explicit ? account->cap : 0};
    lk_error error = {0};
    if (!budget_check(account, lk_load(out, data, size, &options, &error), &error, 0, why))
        return false;
    uint64_t seed;
    lk_config config = config_of(out, &seed);
    size_t keep = work->sizes.config.top.keep;
    return agrees_with_typed_sizes(&config, seed, &work->sizes, why) &&
           agrees_with_subject(work, out, why) &&
           (all->pieces > 0 || keeps_all_of_base(work, out, &config, why)) &&
           choose_parts(work, out, why) && fit_to_time_plan(work, out, &all->found, span, why) &&
           (!keep || reshape_top(work, out, keep, why));
}

/* Two files may list one shard and yet hold different times of it, as hours cut from a run do. */
static void forget_repeats_at_other_times(const shard_source *sources, size_t count,
                                          lk_contents *piece, lk_span span) {
    lk_provenance *provenance = edit_provenance_of(piece);
    for (size_t i = 0; i < count; i++)
        if (sources[i].span.since < span.until && span.since < sources[i].span.until &&
            lk_provenance_find(provenance, sources[i].shard))
            return;
    for (size_t i = 0; i < count; i++)
        if (lk_provenance_find(provenance, sources[i].shard))
            lk_provenance_remove_shard(provenance, sources[i].shard);
}

static bool remember_sources(combination *all, const char *name, const lk_contents *piece,
                             lk_span span, failure *why) {
    const lk_shard *shards;
    size_t count = lk_provenance_shards(provenance_of(piece), &shards);
    if (all->source_count + count > all->source_room) {
        size_t room = 2 * (all->source_count + count);
        shard_source *grown = realloc(all->sources, room * sizeof *grown);
        if (!grown) return failed(why, "out of memory");
        all->sources = grown;
        all->source_room = room;
    }
    for (size_t i = 0; i < count; i++)
        all->sources[all->source_count++] = (shard_source){shards[i].id, name, span};
    return true;
}

static const char *source_of(const combination *all, uint64_t shard) {
    for (size_t i = 0; i < all->source_count; i++)
        if (all->sources[i].shard == shard) return all->sources[i].file;
    return all->first;
}

static const char *way_out(const combination *all, unsigned shared_parts, lk_status status) {
    switch (status) {
    case LK_EDUPLICATE: return "; leave one out, or use --force to count it twice";
    case LK_ESUBJECT:
        return all->has_logs ? "; " READ_LOG_ALIKE ", or use --force to mix them all the same"
                             : "; use --force to mix them all the same";
    case LK_EPARTS:
        return shared_parts & all->work->needed_parts
                   ? "; name those to keep with --with"
                   : "; save every shard with the same --with or --exact";
    case LK_EPERIOD: return "; give --every a multiple of both";
    case LK_EWIDTH:
        return "; save every shard with the same size options (--every changes their defaults)";
    case LK_ESEED:
    case LK_EDEPTH:
    case LK_EBITS:
    case LK_EGEOMETRY: return "; save every shard with the same size options";
    default: return "";
    }
}

/* A question can be put to the structures that all files share; a saved merge must lose none. */
static bool drop_unshared_parts(combination *all, lk_contents *piece, failure *why) {
    const job *work = all->work;
    unsigned shared = parts_of(&all->sum) & parts_of(piece);
    if (work->useful_parts == LK_ALL_PARTS || !(shared & work->needed_parts)) return true;
    return keep_only(work, &all->sum, shared, why) && keep_only(work, piece, shared, why);
}

static bool merge_contents(const job *work, lk_contents *sum, lk_contents *piece, lk_status *status,
                           lk_error *error, failure *why) {
    unsigned flags = work->force ? LK_FORCE : 0, parts = parts_of(piece);
    if (!sum->timeline != !piece->timeline)
        return failed(why, "only one of them has time buckets; save both with --every, or neither");
    if (!sum->timeline) {
        *status = lk_summary_merge(sum->summary, piece->summary, flags, error);
        return budget_check(work->budget, *status, error, parts, why);
    }
    *status = lk_timeline_absorb(sum->timeline, piece->timeline, flags, error);
    piece->timeline = NULL;
    if (!*status && memory_is_short(work->budget)) lk_timeline_compact(sum->timeline);
    return check_buckets(work->budget, *status, error, parts, why);
}

static bool merge_piece(combination *all, const char *name, lk_contents *piece, failure *why) {
    const job *work = all->work;
    if (!drop_unshared_parts(all, piece, why)) return false;
    if (all->pieces == 1 && !reshape_top(work, &all->sum, config_of(&all->sum, NULL).top.keep, why))
        return false;
    unsigned shared = parts_of(&all->sum) & parts_of(piece);
    lk_error error = {0};
    lk_status status = LK_OK;
    if (merge_contents(work, &all->sum, piece, &status, &error, why)) return true;
    const char *other = status == LK_EDUPLICATE ? source_of(all, error.detail) : all->first;
    return failed(why, "cannot merge %s and %s: %s%s", other, name, why->message,
                  way_out(all, shared, status));
}

static bool add_piece(combination *all, const char *name, lk_contents piece, lk_span span,
                      failure *why) {
    size_t earlier = all->source_count;
    bool ok = remember_sources(all, name, &piece, span, why);
    forget_repeats_at_other_times(all->sources, earlier, &piece, span);
    if (ok && all->pieces == 0) {
        all->sum = piece;
        all->first = name;
    } else {
        ok = ok && merge_piece(all, name, &piece, why);
        lk_contents_free(&piece);
    }
    all->pieces += ok;
    return ok;
}

bool combine_piece(combination *all, const char *name, lk_contents piece, failure *why) {
    all->has_logs = true;
    return add_piece(all, name, piece, lk_all_time(), why);
}

static bool add_file(combination *all, const char *name, const void *data, size_t size,
                     failure *why) {
    lk_contents file = {0};
    lk_span span = lk_all_time();
    all->files++;
    if (load_file(all, data, size, &file, &span, why)) return add_piece(all, name, file, span, why);
    lk_contents_free(&file);
    return failed(why, "%s: %s", name, why->message);
}

/* The file's bytes are in memory beside what they load, and so count against --memory. */
bool combine_file(combination *all, const char *name, const void *data, size_t size, failure *why) {
    budget *account = all->work->budget;
    size_t held = account->is_explicit ? size : 0;
    if (!budget_claim(account, held))
        return check(all->work, LK_ENOMEM, why) || failed(why, "%s: %s", name, why->message);
    bool ok = add_file(all, name, data, size, why);
    budget_return(account, held);
    return ok;
}

void combination_free(combination *all) {
    lk_contents_free(&all->sum);
    free(all->sources);
}
