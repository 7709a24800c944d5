#include "engine/scan/input.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { HEAD_SIZE = 4096, LINES_TO_GIVE_UP_AT = 10 };

#define CHANGED_MESSAGE "it was rotated or rewritten between two passes; run again, or count a copy"

static bool open_source(scan_input *in, failure *why) {
    if (in->repeat && !in->repeat->is_file) return failed(why, "a pipe cannot be read twice");
    if (!source_open(&in->source, in->log->path, why)) return false;
    file_stream *file = in->source.file;
    if (!in->repeat) return true;
    if (file->device != in->repeat->device || file->inode != in->repeat->inode ||
        file->last - file->first < in->repeat->size)
        return failed(why, CHANGED_MESSAGE);
    file->last = file->first + in->repeat->size;
    return true;
}

/* As in `(head -1 a.csv; grep x a.csv) | lakar top -f 2`: only the rows will tell. */
static bool may_be_lone_header(const query *wanted, const sample *start) {
    if (start->count != 1 || wanted->fields.count == 0 || wanted->format) return false;
    const char *begin = begin_of(start->lines[0]), *end = end_of(start->lines[0]);
    return !fields_have_names(&wanted->fields) && is_letter(begin[*begin == '"']) &&
           (find_either(begin, end, ',', ';') < end || find_byte(begin, end, '\t') < end);
}

static void skip_preamble(scan_input *in, lk_key text) {
    in->preamble_lines +=
        count_lines((lk_key){text.data, in->plan.preamble}, in->plan.dialect.newline);
    source_skip(&in->source, in->plan.preamble);
}

static flow make_plan(scan_input *in, const query *wanted, bool eager, failure *why) {
    lk_key text;
    flow state = source_sample(&in->source, &text, why);
    if (state == FLOW_FAILED) return state;
    if (in->source.is_sketch)
        return flow_failed(why, "it is a sketch file, and a log is needed here");
    bool early = state == FLOW_IDLE;
    if (early && !(eager && memchr(text.data, '\n', text.size))) return state;
    sample start;
    sample_take(&start, text, state == FLOW_END);
    if (early && (start.count == 0 || may_be_lone_header(wanted, &start))) return state;
    if (!layout_plan(&in->plan, wanted, &start, &in->names, why))
        return early && start.count < LINES_TO_GIVE_UP_AT ? state : FLOW_FAILED;

    if (start.count == 0 && in->plan.preamble > 0 && state == FLOW_OK) {
        skip_preamble(in, text);
        return FLOW_IDLE; /* blank so far: sample again */
    }
    lk_key records = span(begin_of(text) + in->plan.preamble, end_of(text));
    in->log->head_hash =
        XXH3_64bits(records.data, records.size < HEAD_SIZE ? records.size : HEAD_SIZE);
    if (in->repeat && in->log->head_hash != in->repeat->head_hash)
        return flow_failed(why, CHANGED_MESSAGE);
    skip_preamble(in, text);
    in->planned = true;
    return FLOW_OK;
}

flow scan_input_next(scan_input *in, const query *wanted, bool eager, window *view, lk_key *block,
                     layout *plan, failure *why) {
    *block = span_of("");
    if (in->repeat && in->repeat->bytes == 0) return FLOW_END;
    if (!in->source.file && !open_source(in, why)) return FLOW_FAILED;
    flow state = in->planned ? FLOW_OK : make_plan(in, wanted, eager, why);
    if (state != FLOW_OK) return state;
    state = source_next(&in->source, in->plan.dialect, view, block, why);
    if (state == FLOW_FAILED) {
        if (in->source.overlong && in->plan.dialect.quoted)
            failure_format(why, "%s; is a quote left open?", why->message);
        *block = span_of("");
        return state;
    }
    *plan = in->plan;
    if (!plan->format->follow) return state;
    if (!window_load(view, why)) return FLOW_FAILED;
    plan->format->follow(&in->plan, *block);
    return state;
}

bool scan_input_finish(scan_input *in, failure *why) {
    const file_stream *file = in->source.file;
    if (!file) return true;
    in->log->is_file = file->is_regular || in->log->bytes == 0;
    in->log->size = file->last - file->first;
    in->log->device = file->device;
    in->log->inode = file->inode;
    return file_stream_check(file, &in->log->end_hash, why) &&
           (!in->repeat || in->log->end_hash == in->repeat->end_hash ||
            failed(why, CHANGED_MESSAGE));
}

void scan_input_free(scan_input *in) {
    source_close(&in->source);
    names_free(&in->names);
    free(in);
}
