/* The subject and the list of shards. The list is sorted, so that its encoding does not depend on
 * the order of merging and a merge of a few shards into many costs a search and a memmove each. */
#include "book/ledger/provenance.h"

#include "core/arithmetic.h"
#include "core/memory.h"
#include "core/status.h"

#include <lakar/summary.h>

#include <inttypes.h>
#include <string.h>

char *lk__copy_text(const lk_allocator *allocator, const void *text, size_t size) {
    char *copy = allocate(allocator, size + 1);
    if (copy && size) memcpy(copy, text, size);
    return copy;
}

static char *copy_string(const lk_allocator *allocator, const char *text) {
    return lk__copy_text(allocator, text, text ? strlen(text) : 0);
}

static size_t string_memory(const char *text) {
    return text ? strlen(text) + 1 : 0;
}

static void release_string(const lk_allocator *allocator, const char *text) {
    release(allocator, (char *)text, string_memory(text));
}

static void release_subject(const lk_allocator *allocator, char *subject[SUBJECT_TEXTS]) {
    for (int i = 0; i < SUBJECT_TEXTS; i++) release_string(allocator, subject[i]);
}

static void release_list(lk_provenance *provenance) {
    release(provenance->allocator, provenance->shards, provenance->capacity * sizeof(lk_shard));
}

void lk_provenance_clear_shards(lk_provenance *provenance) {
    for (size_t i = 0; i < provenance->count; i++)
        release_string(provenance->allocator, provenance->shards[i].name);
    provenance->count = 0;
}

void lk_provenance_remove_shard(lk_provenance *provenance, uint64_t id) {
    size_t kept = 0;
    for (size_t i = 0; i < provenance->count; i++) {
        if (provenance->shards[i].id == id)
            release_string(provenance->allocator, provenance->shards[i].name);
        else
            provenance->shards[kept++] = provenance->shards[i];
    }
    provenance->count = kept;
}

void lk__provenance_clear(lk_provenance *provenance) {
    release_subject(provenance->allocator, provenance->subject);
    lk_provenance_clear_shards(provenance);
    release_list(provenance);
    *provenance = empty_provenance(provenance->allocator);
}

size_t lk__provenance_memory(const lk_provenance *provenance) {
    size_t bytes = provenance->capacity * sizeof(lk_shard);
    for (int i = 0; i < SUBJECT_TEXTS; i++) bytes += string_memory(provenance->subject[i]);
    for (size_t i = 0; i < provenance->count; i++)
        bytes += string_memory(provenance->shards[i].name);
    return bytes;
}

lk_status lk_provenance_set_subject(lk_provenance *provenance, lk_subject subject) {
    const lk_allocator *allocator = provenance->allocator;
    char *copies[SUBJECT_TEXTS] = {copy_string(allocator, subject.key),
                                   copy_string(allocator, subject.weight),
                                   copy_string(allocator, subject.filter)};
    bool copied = copies[0] && copies[1] && copies[2];
    release_subject(allocator, copied ? provenance->subject : copies);
    if (copied) memcpy(provenance->subject, copies, sizeof copies);
    return copied ? LK_OK : LK_ENOMEM;
}

bool lk_provenance_subject(const lk_provenance *provenance, lk_subject *out) {
    char *const *texts = provenance->subject;
    *out = texts[0] ? (lk_subject){texts[0], texts[1], texts[2]} : (lk_subject){"", "", ""};
    return texts[0] != NULL;
}

size_t lk_provenance_shards(const lk_provenance *provenance, const lk_shard **out) {
    if (out) *out = provenance->shards;
    return provenance->count;
}

typedef int (*shard_order)(const lk_shard *a, const lk_shard *b);

static int by_value(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int by_id(const lk_shard *a, const lk_shard *b) {
    return by_value(a->id, b->id);
}

static int by_content(const lk_shard *a, const lk_shard *b) {
    return a->id != b->id ? by_id(a, b) : by_value(a->fingerprint, b->fingerprint);
}

int lk__compare_shards(const lk_shard *a, const lk_shard *b) {
    int order = by_content(a, b);
    if (!order) order = by_value(a->records, b->records);
    if (!order) order = by_value(a->skipped, b->skipped);
    if (!order) order = by_value(a->rounded, b->rounded);
    return order ? order : strcmp(a->name, b->name);
}

static size_t count_before(const lk_shard *shards, size_t count, const lk_shard *shard,
                           shard_order order) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (order(&shards[middle], shard) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* The one after `repeats` others that equal `shard`, or NULL. */
static const lk_shard *find(const lk_provenance *provenance, const lk_shard *shard,
                            shard_order order, size_t repeats) {
    size_t at = count_before(provenance->shards, provenance->count, shard, order) + repeats;
    bool found = at < provenance->count && order(&provenance->shards[at], shard) == 0;
    return found ? &provenance->shards[at] : NULL;
}

const lk_shard *lk_provenance_find(const lk_provenance *provenance, uint64_t id) {
    return find(provenance, &(lk_shard){.id = id}, by_id, 0);
}

/* Pairs the shards of two lists that have the same content, a forced repeat with a repeat. */
static const lk_shard *counterpart(const lk_provenance *in, const lk_provenance *of, size_t index) {
    const lk_shard *shard = &of->shards[index];
    return find(in, shard, by_content, index - count_before(of->shards, index, shard, by_content));
}

bool lk__provenance_reserve(lk_provenance *provenance, size_t more) {
    if (more <= provenance->capacity - provenance->count) return true;
    size_t capacity = max_u64(provenance->count + more, 2 * provenance->capacity);
    lk_shard *shards = allocate(provenance->allocator, capacity * sizeof *shards);
    if (!shards) return false;
    if (provenance->count) memcpy(shards, provenance->shards, provenance->count * sizeof *shards);
    release_list(provenance);
    provenance->shards = shards;
    provenance->capacity = capacity;
    return true;
}

/* Takes over sorted shards for which there is room. Back to front, so that none moves twice. */
static void splice(lk_provenance *into, const lk_shard *shards, size_t count) {
    size_t unmoved = into->count;
    into->count += count;
    for (; count; count--) {
        size_t at = count_before(into->shards, unmoved, &shards[count - 1], lk__compare_shards);
        memmove(into->shards + at + count, into->shards + at, (unmoved - at) * sizeof *shards);
        into->shards[at + count - 1] = shards[count - 1];
        unmoved = at;
    }
}

static bool append(lk_provenance *provenance, lk_shard shard) {
    shard.name = copy_string(provenance->allocator, shard.name);
    if (shard.name) provenance->shards[provenance->count++] = shard;
    return shard.name != NULL;
}

lk_status lk_provenance_add_shard(lk_provenance *provenance, const lk_shard *shard, bool force) {
    if (!force && lk_provenance_find(provenance, shard->id)) return LK_EDUPLICATE;
    lk_shard copy = *shard;
    if (!lk__provenance_reserve(provenance, 1)) return LK_ENOMEM;
    copy.name = copy_string(provenance->allocator, copy.name);
    if (!copy.name) return LK_ENOMEM;
    splice(provenance, &copy, 1);
    return LK_OK;
}

/* Copies what `into` lacks of `from`, with or without the shards that it has already. */
static lk_status collect_gain(lk_provenance *gain, const lk_provenance *into,
                              const lk_provenance *from, bool with_repeats) {
    lk_subject subject;
    bool ok = lk__provenance_reserve(gain, from->count);
    if (ok && !into->subject[0] && lk_provenance_subject(from, &subject))
        ok = lk_provenance_set_subject(gain, subject) == LK_OK;
    for (size_t i = 0; ok && i < from->count; i++)
        if (with_repeats || !counterpart(into, from, i)) ok = append(gain, from->shards[i]);
    if (!ok) lk__provenance_clear(gain);
    return ok ? LK_OK : LK_ENOMEM;
}

lk_status lk__provenance_copy(lk_provenance *out, const lk_provenance *provenance) {
    return collect_gain(out, out, provenance, true);
}

static lk_status check_subjects(const lk_provenance *a, const lk_provenance *b, unsigned flags,
                                lk_error *why) {
    static const char *const names[SUBJECT_TEXTS] = {"key", "weight", "filter"};
    if (flags & LK_FORCE || !a->subject[0] || !b->subject[0]) return LK_OK;
    for (int i = 0; i < SUBJECT_TEXTS; i++) {
        const char *first = a->subject[i], *second = b->subject[i];
        if (strcmp(first, second) != 0)
            return refuse(why, LK_ESUBJECT,
                          "they counted different things: the %s is %.90s in one and %.90s in the "
                          "other",
                          names[i], *first ? first : "none", *second ? second : "none");
    }
    return LK_OK;
}

static lk_status about_shard(lk_error *why, lk_status status, const lk_shard *shard) {
    if (why) why->detail = shard->id;
    return status;
}

static lk_status check_repeats(const lk_provenance *into, const lk_provenance *from,
                               lk_error *why) {
    for (size_t i = 0; i < from->count; i++) {
        const lk_shard *shard = &from->shards[i], *there = lk_provenance_find(into, shard->id);
        if (!there) continue;
        if (strcmp(shard->name, there->name) == 0)
            lk__explain(why, "the shard '%.180s' is in both and would be counted twice",
                        shard->name);
        else
            lk__explain(why, "'%.95s' and '%.95s' are one shard, which would be counted twice",
                        there->name, shard->name);
        return about_shard(why, LK_EDUPLICATE, shard);
    }
    return LK_OK;
}

lk_status lk__provenance_prepare_merge(lk_provenance *gain, lk_provenance *into,
                                       const lk_provenance *from, unsigned parts, unsigned flags,
                                       lk_error *why) {
    bool counts_repeats = parts & ~(unsigned)(LK_HLL | LK_BLOOM);
    *gain = empty_provenance(into->allocator);
    lk_status status = check_subjects(into, from, flags, why);
    if (!status && counts_repeats && !(flags & LK_FORCE)) status = check_repeats(into, from, why);
    if (status) return status;
    if (!lk__provenance_reserve(into, from->count)) return explained(why, LK_ENOMEM);
    return explained(why, collect_gain(gain, into, from, counts_repeats));
}

void lk__provenance_merge(lk_provenance *into, lk_provenance *gain) {
    if (gain->subject[0]) memcpy(into->subject, gain->subject, sizeof gain->subject);
    splice(into, gain->shards, gain->count);
    release_list(gain);
    *gain = empty_provenance(gain->allocator);
}

lk_status lk__provenance_check_subtract(const lk_provenance *from, const lk_provenance *part,
                                        unsigned flags, lk_error *why) {
    lk_status status = check_subjects(from, part, flags, why);
    for (size_t i = 0; !status && i < part->count; i++) {
        if (counterpart(from, part, i)) continue;
        const lk_shard *shard = &part->shards[i], *there = lk_provenance_find(from, shard->id);
        if (there && !find(from, shard, by_content, 0))
            lk__explain(why,
                        "the shard '%.120s' is not as it went in: its records differ (%" PRIu64
                        " then, %" PRIu64 " now)",
                        shard->name, there->records, shard->records);
        else
            lk__explain(why, "the shard '%.180s' did not go in%s", shard->name,
                        there ? " that many times" : ", or was removed already");
        status = about_shard(why, LK_EABSENT, shard);
    }
    return status;
}

void lk__provenance_subtract(lk_provenance *from, const lk_provenance *part) {
    size_t kept = 0, next = 0, leaving = part->count;
    for (size_t i = 0; i < from->count; i++) {
        if (next < leaving && by_content(&from->shards[i], &part->shards[next]) == 0) {
            release_string(from->allocator, from->shards[i].name);
            next++;
        } else {
            from->shards[kept++] = from->shards[i];
        }
    }
    from->count = kept;
}
