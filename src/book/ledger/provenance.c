/* The subject and the list of shards. The list is sorted, so that its encoding does not depend on
 * the order of merging and a merge of a few shards into many costs a search and a memmove each. */
#include "book/ledger/provenance.h"

#include "core/arithmetic.h"
#include "core/memory.h"

const char *const lk__subject_fields[SUBJECT_TEXTS] = {"key", "weight", "filter"};

char *lk__copy_text(const lk_allocator *allocator, const void *text, size_t size) {
    char *copy = allocate(allocator, size + 1);
    if (copy && size) memcpy(copy, text, size);
    return copy;
}

static lk_key text_of(const char *text) {
    return (lk_key){text, text ? strlen(text) : 0};
}

static size_t string_memory(const char *text) {
    return text ? strlen(text) + 1 : 0;
}

static void release_subject(const lk_allocator *allocator, char *subject[SUBJECT_TEXTS]) {
    for (int i = 0; i < SUBJECT_TEXTS; i++)
        release(allocator, subject[i], string_memory(subject[i]));
}

lk_status lk_provenance_set_subject(lk_provenance *provenance, lk_subject subject) {
    const char *const texts[SUBJECT_TEXTS] = {subject.key, subject.weight, subject.filter};
    char *copies[SUBJECT_TEXTS];
    bool copied = true;
    for (int i = 0; i < SUBJECT_TEXTS; i++) {
        copies[i] = lk__copy_text(provenance->allocator, texts[i], text_of(texts[i]).size);
        copied &= copies[i] != NULL;
    }
    release_subject(provenance->allocator, copied ? provenance->subject : copies);
    if (copied) memcpy(provenance->subject, copies, sizeof copies);
    return copied ? LK_OK : LK_ENOMEM;
}

bool lk_provenance_subject(const lk_provenance *provenance, lk_subject *out) {
    char *const *texts = provenance->subject;
    *out = texts[0] ? (lk_subject){texts[0], texts[1], texts[2]} : (lk_subject){"", "", ""};
    return texts[0] != NULL;
}

/* A shard owns one block: room for its spans, then its name. */
static size_t shard_memory(const lk_shard *shard) {
    return (size_t)(shard->name - (const char *)shard->spans) + string_memory(shard->name);
}

lk_span *lk__shard_allocate(const lk_allocator *allocator, lk_shard *shard, lk_key name,
                            size_t spans) {
    lk_span *block = allocate(allocator, spans * sizeof *block + name.size + 1);
    if (!block) return NULL;
    if (name.size) memcpy(block + spans, name.data, name.size);
    shard->name = (const char *)(block + spans);
    shard->spans = block;
    shard->span_count = 0;
    return block;
}

void lk__shard_release(const lk_allocator *allocator, const lk_shard *shard) {
    release(allocator, (void *)shard->spans, shard_memory(shard));
}

void lk_provenance_clear_shards(lk_provenance *provenance) {
    while (provenance->count)
        lk__shard_release(provenance->allocator, &provenance->shards[--provenance->count]);
}

void lk_provenance_remove_shard(lk_provenance *provenance, uint64_t id) {
    size_t kept = 0;
    for (size_t i = 0; i < provenance->count; i++) {
        if (provenance->shards[i].id == id)
            lk__shard_release(provenance->allocator, &provenance->shards[i]);
        else
            provenance->shards[kept++] = provenance->shards[i];
    }
    provenance->count = kept;
}

void lk__provenance_clear(lk_provenance *provenance) {
    release_subject(provenance->allocator, provenance->subject);
    lk_provenance_clear_shards(provenance);
    release(provenance->allocator, provenance->shards, provenance->capacity * sizeof(lk_shard));
    *provenance = empty_provenance(provenance->allocator);
}

size_t lk__provenance_memory(const lk_provenance *provenance) {
    size_t bytes = provenance->capacity * sizeof(lk_shard);
    for (int i = 0; i < SUBJECT_TEXTS; i++) bytes += string_memory(provenance->subject[i]);
    for (size_t i = 0; i < provenance->count; i++) bytes += shard_memory(&provenance->shards[i]);
    return bytes;
}

size_t lk_provenance_shards(const lk_provenance *provenance, const lk_shard **out) {
    if (out) *out = provenance->shards;
    return provenance->count;
}

lk_shard lk_provenance_totals(const lk_provenance *provenance) {
    lk_shard sum = {.name = ""};
    for (size_t i = 0; i < provenance->count; i++) {
        sum.fingerprint += provenance->shards[i].fingerprint;
        sum.records += provenance->shards[i].records;
        sum.skipped += provenance->shards[i].skipped;
        sum.rounded += provenance->shards[i].rounded;
    }
    return sum;
}

static int by_value(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int by_time(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

int lk__compare_times(const lk_shard *a, const lk_shard *b) {
    int order = by_value(a->span_count, b->span_count);
    for (size_t i = 0; !order && i < a->span_count; i++) {
        order = by_time(a->spans[i].since, b->spans[i].since);
        if (!order) order = by_time(a->spans[i].until, b->spans[i].until);
    }
    return order;
}

int lk__compare_shards(const lk_shard *a, const lk_shard *b) {
    int order = by_value(a->id, b->id);
    if (!order) order = by_value(a->fingerprint, b->fingerprint);
    if (!order) order = by_value(a->records, b->records);
    if (!order) order = by_value(a->skipped, b->skipped);
    if (!order) order = by_value(a->rounded, b->rounded);
    if (!order) order = strcmp(a->name, b->name);
    return order ? order : lk__compare_times(a, b);
}

static size_t count_before(const lk_shard *shards, size_t count, const lk_shard *shard) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (lk__compare_shards(&shards[middle], shard) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

size_t lk__first_shard(const lk_provenance *provenance, uint64_t id) {
    return count_before(provenance->shards, provenance->count, &(lk_shard){.id = id, .name = ""});
}

const lk_shard *lk_provenance_find(const lk_provenance *provenance, uint64_t id) {
    size_t at = lk__first_shard(provenance, id);
    return at < provenance->count && provenance->shards[at].id == id ? &provenance->shards[at]
                                                                     : NULL;
}

bool lk__provenance_reserve(lk_provenance *provenance, size_t more) {
    if (more <= provenance->capacity - provenance->count) return true;
    size_t capacity = max_u64(provenance->count + more, 2 * provenance->capacity);
    lk_shard *shards = allocate(provenance->allocator, capacity * sizeof *shards);
    if (!shards) return false;
    if (provenance->count) memcpy(shards, provenance->shards, provenance->count * sizeof *shards);
    release(provenance->allocator, provenance->shards, provenance->capacity * sizeof *shards);
    provenance->shards = shards;
    provenance->capacity = capacity;
    return true;
}

/* Back to front, so that none moves twice. */
void lk__provenance_splice(lk_provenance *into, const lk_shard *shards, size_t count) {
    size_t unmoved = into->count;
    into->count += count;
    for (; count; count--) {
        size_t at = count_before(into->shards, unmoved, &shards[count - 1]);
        memmove(into->shards + at + count, into->shards + at, (unmoved - at) * sizeof *shards);
        into->shards[at + count - 1] = shards[count - 1];
        unmoved = at;
    }
}

lk_status lk_provenance_add_shard(lk_provenance *provenance, const lk_shard *shard, bool force) {
    if (!force && lk_provenance_find(provenance, shard->id)) return LK_EDUPLICATE;
    lk_shard copy = *shard;
    if (!lk__provenance_reserve(provenance, 1)) return LK_ENOMEM;
    lk_span *spans = lk__shard_allocate(provenance->allocator, &copy, text_of(copy.name), 1);
    if (!spans) return LK_ENOMEM;
    spans[copy.span_count++] = lk_all_time();
    lk__provenance_splice(provenance, &copy, 1);
    provenance->is_narrowed = false;
    return LK_OK;
}

lk_status lk__provenance_copy(lk_provenance *out, const lk_provenance *provenance) {
    lk_status status = lk_provenance_merge(out, provenance, 0, 0, NULL);
    if (status) lk__provenance_clear(out);
    return status;
}

lk_status lk_provenance_copy(lk_provenance **out, const lk_provenance *provenance) {
    const lk_allocator *allocator = provenance ? provenance->allocator : lk_default_allocator();
    lk_provenance *copy = allocate(allocator, sizeof *copy);
    if (!copy) return LK_ENOMEM;
    *copy = empty_provenance(allocator);
    if (provenance && lk__provenance_copy(copy, provenance)) {
        lk_provenance_free(copy);
        return LK_ENOMEM;
    }
    *out = copy;
    return LK_OK;
}

void lk_provenance_free(lk_provenance *provenance) {
    if (!provenance) return;
    lk__provenance_clear(provenance);
    release(provenance->allocator, provenance, sizeof *provenance);
}
