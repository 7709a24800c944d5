/* Ranking by multikey quicksort (Bentley and Sedgewick, 1997). A record sorts as a string of words:
 * first its count, inverted, then its key, seven bytes at a time. Each item carries its current
 * word, so partitioning never looks at the records. */
#include "core/keys/list.h"

enum { WORD_TEXT = 7, INSERTION_SORT_MAX = 12 };

int lk__compare_keys(lk_key a, lk_key b) {
    size_t common = a.size < b.size ? a.size : b.size;
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static bool outranks(const record *a, const record *b) {
    if (a->count != b->count) return a->count > b->count;
    return lk__compare_keys(record_key(a), record_key(b)) < 0;
}

/* The last byte tells a key that ends here from a longer one that goes on with zeros. */
static uint64_t key_word(const record *entry, size_t offset) {
    size_t left = entry->size - offset;
    uint64_t word = 0;
    if (left > WORD_TEXT)
        memcpy(&word, entry->key + offset, sizeof word);
    else
        memcpy(&word, entry->key + offset, left);
    return (__builtin_bswap64(word) & ~(uint64_t)0xff) | min_u64(left, WORD_TEXT + 1);
}

/* Moves the items whose word is at most `bound` to the front, and returns how many they are. */
static size_t partition(ranked *items, size_t count, uint64_t bound) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        ranked item = items[i];
        items[i] = items[front];
        items[front] = item;
        front += item.word <= bound;
    }
    return front;
}

static void insertion_sort(ranked *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        ranked item = items[i];
        size_t at = i;
        for (; at > 0; at--) {
            const ranked *other = &items[at - 1];
            if (item.word != other->word ? item.word > other->word
                                         : outranks(other->entry, item.entry))
                break;
            items[at] = *other;
        }
        items[at] = item;
    }
}

typedef struct {
    const ranked *first, *last; /* only the places from first to last need the right item */
    uint64_t random;            /* pivots that input cannot foresee */
} sort_job;

/* `offset` is where in the keys the next words start. */
static void sort_items(sort_job *job, ranked *items, size_t count, size_t offset) {
    while (count > 1 && items <= job->last && items + count > job->first) {
        if (count <= INSERTION_SORT_MAX) {
            insertion_sort(items, count);
            return;
        }
        uint64_t pivot = items[scale_to(mix64(job->random += GOLDEN_GAMMA), count)].word;
        size_t up_to = partition(items, count, pivot);
        size_t below = pivot ? partition(items, up_to, pivot - 1) : 0;
        sort_items(job, items, below, offset);
        sort_items(job, items + up_to, count - up_to, offset);
        items += below;
        count = up_to - below;
        if (count == 1) return;
        for (size_t i = 0; i < count; i++) {
            prefetch_ranked(items, i, count);
            items[i].word = key_word(items[i].entry, offset);
        }
        offset += WORD_TEXT;
    }
}

static void sort_places(ranked *items, size_t count, size_t first, size_t last) {
    for (size_t i = 0; i < count; i++) items[i].word = ~items[i].entry->count;
    sort_job job = {items + first, items + last, (uintptr_t)items};
    sort_items(&job, items, count, 0);
}

size_t lk__rank_records(const key_table *table, bool (*shows)(const record *entry), size_t limit,
                        ranked *items) {
    size_t room = ranking_room(table->keys, limit), count = 0;
    if (!room) return 0;
    const record *to_beat = NULL;
    for (record *entry = first_record(table); entry; entry = next_record(table, entry)) {
        if ((to_beat && !outranks(entry, to_beat)) || (shows && !shows(entry))) continue;
        if (count == room) {
            sort_places(items, count, limit - 1, limit - 1);
            to_beat = items[limit - 1].entry;
            count = limit;
        }
        items[count++].entry = entry;
    }
    size_t listed = count < limit ? count : limit;
    if (listed) sort_places(items, count, 0, listed - 1);
    return listed;
}

size_t lk__list_records(const key_table *table, bool (*shows)(const record *entry),
                        lk_bounds (*bounds)(const record *entry), lk_entry *out, size_t limit) {
    _Static_assert(sizeof(lk_entry) >= 2 * sizeof(ranked), "the list is the ranking's room");
    ranked *items = (ranked *)out;
    size_t count = lk__rank_records(table, shows, limit, items);
    for (size_t i = count; i-- > 0;) {
        const record *entry = items[i].entry;
        out[i] = (lk_entry){record_key(entry), bounds(entry)};
    }
    return count;
}
