/* How every front end names a measure. */
#include <lakar/measure.h>

#include <inttypes.h>
#include <stdio.h>

lk_label lk_duration_label(int64_t seconds) {
    static const int64_t lengths[] = {86400, 3600, 60, 1};
    size_t unit = 0;
    while (seconds % lengths[unit]) unit++;
    lk_label label;
    snprintf(label.text, sizeof label.text, "%" PRId64 "%c", seconds / lengths[unit], "dhms"[unit]);
    return label;
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

lk_label lk_label_of(const lk_subject *subject, int64_t period) {
    lk_subject said = subject ? *subject : (lk_subject){.key = "unnamed keys"};
    const char *weight = or_empty(said.weight), *filter = or_empty(said.filter);
    lk_label label;
    snprintf(label.text, sizeof label.text, "%.50s%s%.30s%s%.70s%s%.21s",
             *or_empty(said.key) ? said.key : "the whole line", *weight ? " summing " : "", weight,
             *filter ? " where " : "", filter, period ? " every " : "",
             period ? lk_duration_label(period).text : "");
    return label;
}

lk_label lk_measure_label(const lk_measure *measure) {
    lk_subject subject;
    bool is_said = lk_provenance_subject(lk_measure_provenance(measure), &subject);
    return lk_label_of(is_said ? &subject : NULL, lk_measure_describe(measure).period);
}
