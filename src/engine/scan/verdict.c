/* The errors that show only when records have been tallied. */
#include "engine/scan/input.h"

#include <inttypes.h>

static bool has_readable_records(const scan_tally *tally) {
    return tally->records + tally->filtered + tally->missing > 0;
}

static bool none_readable(const scan_job *job, const scan_findings *found, const scan_tally *tally,
                          failure *why) {
    return failed(why, "%s: no record could be read as %s; line %" PRIu64 ": %s",
                  source_name(job->paths[found->example]), found->format->title,
                  tally->first_malformed_line, tally->first_malformed);
}

static bool no_record_has(const scan_job *job, const scan_findings *found, const scan_tally *tally,
                          const field *wanted, failure *why) {
    if (!has_readable_records(tally)) return none_readable(job, found, tally, why);
    const char *name = source_name(job->paths[found->example]);
    failure_format(why, "%s: no record has field '%.*s'", name, EXCERPT(wanted->name));
    if (wanted->number && !found->format->numbers_are_columns && !found->wanted->delimiter)
        failure_format(why, "%s between blanks; -d sets another delimiter", why->message);
    return names_suggest(&found->names, wanted->name, why);
}

static bool check_strict(const char *path, const scan_tally *tally, failure *why) {
    if (tally->missing + tally->malformed == 0) return true;
    bool malformed = tally->malformed > 0 && (tally->missing == 0 || tally->first_malformed_line <
                                                                         tally->first_missing_line);
    return failed(why, "%s, line %" PRIu64 ": %s; without --strict such records are skipped",
                  source_name(path),
                  malformed ? tally->first_malformed_line : tally->first_missing_line,
                  malformed ? tally->first_malformed : tally->first_missing);
}

bool scan_verdict(const scan_job *job, const scan_findings *found, const scan_tally *tallies,
                  bool complete, failure *why) {
    const field_set *fields = &found->wanted->fields;
    for (unsigned i = 0; complete && found->format && i < fields->count; i++)
        if (!(found->seen >> i & 1))
            return no_record_has(job, found, &tallies[found->example], &fields->items[i], why);
    for (size_t i = 0; job->selection->strict && i < job->path_count; i++)
        if (!check_strict(job->paths[i], &tallies[i], why)) return false;
    if (!complete || !found->format) return true;
    for (size_t i = 0; i < job->path_count; i++)
        if (has_readable_records(&tallies[i])) return true;
    return none_readable(job, found, &tallies[found->example], why);
}
