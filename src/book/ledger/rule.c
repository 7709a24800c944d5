/* The one rule about what may be merged or taken out; <lakar/provenance.h> states it. */
#include "book/ledger/provenance.h"

#include "core/memory.h"
#include "core/status.h"

#include <lakar/parts.h>

#include <inttypes.h>

unsigned lk__subjects_differ(const lk_provenance *a, const lk_provenance *b) {
    unsigned i = a->subject[0] && b->subject[0] ? 0 : SUBJECT_TEXTS;
    while (i < SUBJECT_TEXTS && strcmp(a->subject[i], b->subject[i]) == 0) i++;
    return i;
}

lk_status lk__check_subjects(const lk_provenance *a, const lk_provenance *b, unsigned flags,
                             lk_error *why) {
    unsigned i = lk__subjects_differ(a, b);
    if (flags & LK_FORCE || i == SUBJECT_TEXTS) return LK_OK;
    const char *first = a->subject[i], *second = b->subject[i];
    lk__explain(why,
                "they counted different things: the %s is %.400s in one and %.400s in the other",
                lk__subject_fields[i], *first ? first : "none", *second ? second : "none");
    return about_field(why, LK_ESUBJECT, lk__subject_fields[i]);
}

static lk_status about_shard(lk_error *why, lk_status status, const lk_shard *shard) {
    if (why) why->detail = shard->id;
    return status;
}

/* The times of a shard that its holder has buckets for. */
typedef struct {
    const lk_span *next, *end;
    lk_span held;
} cover;

static cover cover_of(const lk_shard *shard, lk_span held) {
    return (cover){shard->spans, shard->spans + shard->span_count, held};
}

/* False at the end. */
static bool peek(cover *times, lk_span *out) {
    for (; times->next != times->end; times->next++) {
        *out = span_common(*times->next, times->held);
        if (!span_is_empty(*out)) return true;
    }
    return false;
}

static bool overlap(cover a, cover b) {
    for (lk_span ours, theirs; peek(&a, &ours) && peek(&b, &theirs);) {
        if (!span_is_empty(span_common(ours, theirs))) return true;
        (ours.until < theirs.until ? &a : &b)->next++;
    }
    return false;
}

/* Writes the times of both, joining those that touch. `out` may be where `a` begins if `b` is
 * empty. */
static size_t unite(cover a, cover b, lk_span *out) {
    size_t count = 0;
    for (;;) {
        lk_span ours = {0}, theirs = {0};
        bool in_a = peek(&a, &ours), in_b = peek(&b, &theirs);
        if (!in_a && !in_b) return count;
        in_a &= !in_b || ours.since < theirs.since;
        (in_a ? &a : &b)->next++;
        lk_span next = in_a ? ours : theirs;
        if (!count || next.since > out[count - 1].until)
            out[count++] = next;
        else if (next.until > out[count - 1].until)
            out[count - 1].until = next.until;
    }
}

void lk__provenance_narrow(lk_provenance *provenance, lk_span held) {
    if (provenance->is_narrowed || same_span(held, lk_all_time())) return;
    for (size_t i = 0; i < provenance->count; i++) {
        lk_shard *shard = &provenance->shards[i];
        shard->span_count = unite(cover_of(shard, held), (cover){0}, (lk_span *)shard->spans);
        /* Repeats that differ only in their times may now be out of order. */
        lk_shard narrowed = *shard;
        for (; shard > provenance->shards && lk__compare_shards(shard - 1, &narrowed) > 0; shard--)
            *shard = shard[-1];
        *shard = narrowed;
    }
    provenance->is_narrowed = true;
}

static lk_status refuse_repeat(const lk_shard *ours, const lk_shard *theirs, lk_error *why) {
    if (strcmp(ours->name, theirs->name) == 0)
        lk__explain(why, "the shard '%.400s' is in both and would be counted twice", ours->name);
    else
        lk__explain(why, "'%.400s' and '%.400s' are one shard, which would be counted twice",
                    ours->name, theirs->name);
    return about_shard(why, LK_EDUPLICATE, ours);
}

/* Pieces cut from a run as it went on each have its figures so far, so the latest speaks for all.
 */
static const lk_shard *later_of(const lk_shard *a, const lk_shard *b) {
    if (a->records != b->records) return a->records > b->records ? a : b;
    return lk__compare_shards(a, b) > 0 ? a : b;
}

static lk_status gain_shard(ledger_merge *merge, const lk_shard *theirs, cover times,
                            const lk_shard *extended) {
    lk_shard entry = *(extended ? later_of(extended, theirs) : theirs);
    lk_span *spans =
        lk__shard_allocate(merge->gain.allocator, &entry, (lk_key){entry.name, strlen(entry.name)},
                           theirs->span_count + (extended ? extended->span_count : 0));
    if (!spans) return LK_ENOMEM;
    entry.span_count = unite(times, extended ? cover_of(extended, merge->held) : (cover){0}, spans);
    lk__provenance_splice(&merge->gain, &entry, 1);
    if (extended)
        merge->replaced[merge->replaced_count++] = (size_t)(extended - merge->into->shards);
    return LK_OK;
}

static lk_status enter_shard(ledger_merge *merge, const lk_shard *theirs, cover times,
                             bool repeats_count, unsigned flags, lk_error *why) {
    const lk_provenance *into = merge->into;
    const lk_shard *extended = NULL;
    for (size_t at = lk__first_shard(into, theirs->id);
         at < into->count && into->shards[at].id == theirs->id; at++) {
        const lk_shard *ours = &into->shards[at];
        if (repeats_count && overlap(cover_of(ours, merge->held), times)) {
            if (!(flags & LK_FORCE)) return refuse_repeat(ours, theirs, why);
            extended = NULL;
            break;
        }
        bool is_free = !merge->replaced_count || at > merge->replaced[merge->replaced_count - 1];
        if (!extended && is_free && (repeats_count || ours->fingerprint == theirs->fingerprint))
            extended = ours;
    }
    return explained(why, gain_shard(merge, theirs, times, extended));
}

static bool make_room(ledger_merge *merge, const lk_provenance *from) {
    lk_subject subject;
    if (!merge->into->subject[0] && lk_provenance_subject(from, &subject) &&
        lk_provenance_set_subject(&merge->gain, subject))
        return false;
    if (!from->count) return true;
    merge->room = from->count * sizeof *merge->replaced;
    merge->replaced = allocate(merge->gain.allocator, merge->room);
    return merge->replaced && lk__provenance_reserve(&merge->gain, from->count) &&
           lk__provenance_reserve(merge->into, from->count);
}

lk_status lk__provenance_prepare_merge(ledger_merge *merge, lk_provenance *into, lk_span into_held,
                                       const lk_provenance *from, lk_span from_held, unsigned parts,
                                       unsigned flags, lk_error *why) {
    *merge = (ledger_merge){into, empty_provenance(into->allocator), .held = into_held};
    bool repeats_count = parts & ~lk_parts_with(LK_IDEMPOTENT);
    lk_status status = lk__check_subjects(into, from, flags, why);
    if (!status && !make_room(merge, from)) status = explained(why, LK_ENOMEM);
    for (size_t i = 0; !status && i < from->count; i++)
        status = enter_shard(merge, &from->shards[i], cover_of(&from->shards[i], from_held),
                             repeats_count, flags, why);
    if (status) lk__provenance_abandon_merge(merge);
    return status;
}

void lk__provenance_abandon_merge(ledger_merge *merge) {
    lk__provenance_clear(&merge->gain);
    release(merge->gain.allocator, merge->replaced, merge->room);
    *merge = (ledger_merge){0};
}

/* Takes out the shards at these places, which rise. */
static void strike_out(lk_provenance *provenance, const size_t *places, size_t count) {
    for (size_t i = 0; i < count; i++) {
        lk_shard *gone = &provenance->shards[places[i]];
        size_t end = i + 1 < count ? places[i + 1] : provenance->count;
        lk__shard_release(provenance->allocator, gone);
        memmove(gone - i, gone + 1, (end - places[i] - 1) * sizeof *gone);
    }
    provenance->count -= count;
}

void lk__provenance_commit_merge(ledger_merge *merge) {
    lk_provenance *into = merge->into, *gain = &merge->gain;
    for (int i = 0; i < SUBJECT_TEXTS; i++) {
        if (gain->subject[i]) into->subject[i] = gain->subject[i];
        gain->subject[i] = NULL;
    }
    strike_out(into, merge->replaced, merge->replaced_count);
    lk__provenance_narrow(into, merge->held);
    lk__provenance_splice(into, gain->shards, gain->count);
    gain->count = 0;
    lk__provenance_abandon_merge(merge);
}

lk_status lk_provenance_merge(lk_provenance *into, const lk_provenance *from, unsigned parts,
                              unsigned flags, lk_error *why) {
    ledger_merge merge;
    lk_status status = lk__provenance_prepare_merge(&merge, into, lk_all_time(), from,
                                                    lk_all_time(), parts, flags, why);
    if (status) return status;
    lk__provenance_commit_merge(&merge);
    into->is_narrowed = false;
    return LK_OK;
}

/* Pieces cut from one run share its fingerprint, and differ in their times alone. */
static bool same_content(const lk_shard *a, const lk_shard *b) {
    return a->id == b->id && a->fingerprint == b->fingerprint && lk__compare_times(a, b) == 0;
}

static size_t times_listed(const lk_provenance *provenance, const lk_shard *shard) {
    size_t times = 0;
    for (size_t at = lk__first_shard(provenance, shard->id);
         at < provenance->count && provenance->shards[at].id == shard->id; at++)
        times += same_content(&provenance->shards[at], shard);
    return times;
}

lk_status lk__provenance_check_subtract(const lk_provenance *from, const lk_provenance *part,
                                        unsigned flags, lk_error *why) {
    lk_status status = lk__check_subjects(from, part, flags, why);
    for (size_t i = 0; !status && i < part->count; i++) {
        const lk_shard *shard = &part->shards[i], *there = lk_provenance_find(from, shard->id);
        if (i && same_content(shard - 1, shard)) continue;
        size_t listed = times_listed(from, shard);
        if (listed >= times_listed(part, shard)) continue;
        if (!there || listed)
            lk__explain(why, "the shard '%.400s' did not go in%s", shard->name,
                        there ? " that many times" : ", or was removed already");
        else if (there->fingerprint == shard->fingerprint)
            lk__explain(why, "the shard '%.400s' is not as it went in: it holds other times",
                        shard->name);
        else
            lk__explain(why,
                        "the shard '%.400s' is not as it went in: its records differ (%" PRIu64
                        " then, %" PRIu64 " now)",
                        shard->name, there->records, shard->records);
        status = about_shard(why, LK_EABSENT, shard);
    }
    return status;
}

/* Those that leave are marked first, since `part` may be `from`. */
void lk__provenance_subtract(lk_provenance *from, const lk_provenance *part) {
    const size_t leaving = SIZE_MAX; /* as a span count, it matches no other shard */
    for (size_t i = 0; i < part->count; i++) {
        size_t at = lk__first_shard(from, part->shards[i].id);
        while (!same_content(&from->shards[at], &part->shards[i])) at++;
        from->shards[at].span_count = leaving;
    }
    size_t kept = 0;
    for (size_t i = 0; i < from->count; i++) {
        if (from->shards[i].span_count == leaving)
            lk__shard_release(from->allocator, &from->shards[i]);
        else
            from->shards[kept++] = from->shards[i];
    }
    from->count = kept;
}

lk_status lk_provenance_subtract(lk_provenance *from, const lk_provenance *part, unsigned flags,
                                 lk_error *why) {
    lk_status status = lk__provenance_check_subtract(from, part, flags, why);
    if (!status) lk__provenance_subtract(from, part);
    return status;
}
