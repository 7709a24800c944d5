/* The errors that show only when records have been tallied. */
#include "engine/cause.h"
#include "engine/scan/input.h"

#include <inttypes.h>

static bool has_readable_records(const pick_tally *tally) {
    return tally->records + tally->filtered + tally->missing.count > 0;
}

static bool none_readable(const log_input *log, const pick_tally *tally, const scan_findings *found,
                          failure *why) {
    return failed(why, "%s: no record could be read as %s; line %" PRIu64 ": %s",
                  source_name(log->path), found->format->title, tally->malformed.line,
                  tally->malformed.text);
}

static bool no_record_has(const log_input *log, const scan_findings *found, unsigned place,
                          failure *why) {
    const query *wanted = found->wanted;
    const field *absent = &wanted->fields.items[place];
    size_t index = wanted->pick_count - 1;
    while (index > 0 && !(wanted->picks[index].places >> place & 1)) index--;
    if (!has_readable_records(&log->picks[index]))
        return none_readable(log, &log->picks[index], found, why);
    failure_format(why, "%s: no record has field '%.*s'", source_name(log->path),
                   EXCERPT(absent->name));
    if (absent->number && !found->format->numbers_are_columns && !wanted->delimiter)
        return failed_for(CAUSE_NO_SUCH_WORD, why, "%s between blanks", why->message);
    return names_suggest(&found->names, absent->name, why);
}

static bool check_strict(const char *path, const pick_tally *tally, failure *why) {
    const trouble *missing = &tally->missing, *malformed = &tally->malformed;
    const trouble *first = malformed->count && (!missing->count || malformed->line < missing->line)
                               ? malformed
                               : missing;
    return !first->count || failed_for(CAUSE_STRICT, why, "%s, line %" PRIu64 ": %s",
                                       source_name(path), first->line, first->text);
}

bool scan_verdict(const scan_job *job, const scan_findings *found, bool complete, failure *why) {
    const log_input *example = &job->logs[found->example], *end = job->logs + job->log_count;
    for (unsigned i = 0; complete && found->format && i < found->wanted->fields.count; i++)
        if (!(found->seen >> i & 1)) return no_record_has(example, found, i, why);
    for (size_t i = 0; i < job->selection_count; i++) {
        bool is_readable = false;
        for (const log_input *log = job->logs; log < end; log++) {
            if (job->selections->strict && !check_strict(log->path, &log->picks[i], why))
                return false;
            is_readable |= has_readable_records(&log->picks[i]);
        }
        if (complete && found->format && !is_readable && example->picks[i].malformed.count)
            return none_readable(example, &example->picks[i], found, why);
    }
    return true;
}
