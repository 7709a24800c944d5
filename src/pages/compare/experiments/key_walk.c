/* Sets of keys, read from the two exact tables in batches, so that no set is ever stored. */
#include "pages/compare/experiments/streams.h"

/* Made-up keys are integers that count up from here. */
#define FIRST_STRANGER UINT64_C(1000000000000000000)
#define FIRST_FILLER UINT64_C(2000000000000000000)

key_walk walk_keys(const streams *input, key_set set, uint64_t limit) {
    /* Shared keys come from A's table, unless B's alone will do. */
    unsigned from_a = set == IN_B ? 0 : set & IN_A;
    return (key_walk){.input = input,
                      .wanted = {from_a, set & IN_B & ~from_a},
                      .makes_keys_up = set & IN_NEITHER,
                      .next_made_up = FIRST_FILLER,
                      .left = limit};
}

key_walk walk_strangers(const streams *input, uint64_t limit) {
    key_walk walk = walk_keys(input, IN_NEITHER, limit);
    walk.next_made_up = FIRST_STRANGER;
    return walk;
}

static const lk_exact *table_of(const key_walk *walk, unsigned stream) {
    return lk_summary_exact(walk->input->exact[stream]);
}

static void set_batch(key_walk *walk, lk_keys keys) {
    lk_hash_many(keys, walk->input->options.seed, walk->hashes);
    walk->keys = keys;
    walk->keys.hashes = walk->hashes;
}

/* Keeps the keys that are in `stream`, or else those that are not. */
static void sift(key_walk *walk, unsigned stream, bool keep_members) {
    bool is_member[BATCH_KEYS];
    lk_exact_contains_many(table_of(walk, stream), walk->keys, is_member);
    size_t kept = 0;
    for (size_t i = 0; i < walk->keys.count; i++) {
        walk->texts[kept] = walk->texts[i];
        walk->numbers[kept] = walk->numbers[i];
        walk->hashes[kept] = walk->hashes[i];
        kept += is_member[i] == keep_members;
    }
    walk->keys.count = kept;
}

static void read_table(key_walk *walk, size_t most) {
    unsigned stream = walk->stream, wanted = walk->wanted[stream];
    size_t count = 0;
    lk_entry entry;
    while (wanted && count < most && lk_exact_next(table_of(walk, stream), &walk->cursor, &entry))
        walk->texts[count++] = entry.key;
    set_batch(walk, lk_byte_keys(walk->texts, count));
    if (wanted != IN_A && wanted != IN_B) sift(walk, !stream, wanted == IN_BOTH);
    if (count == most) return;
    walk->stream++;
    walk->cursor = 0;
}

static void make_up(key_walk *walk, size_t count) {
    for (size_t i = 0; i < count; i++) walk->numbers[i] = walk->next_made_up++;
    set_batch(walk, lk_uint_keys(walk->numbers, count));
    sift(walk, STREAM_A, false);
    sift(walk, STREAM_B, false);
}

bool next_keys(key_walk *walk) {
    while (walk->left && (walk->stream < STREAMS || walk->makes_keys_up)) {
        size_t most = walk->left < BATCH_KEYS ? walk->left : BATCH_KEYS;
        if (walk->stream < STREAMS)
            read_table(walk, most);
        else
            make_up(walk, most);
        walk->left -= walk->keys.count;
        if (walk->keys.count) return true;
    }
    return false;
}
