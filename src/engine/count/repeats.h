/* A short cut for fields with few values, such as a status: one thread's list of the keys that it
 * has met. A batch of those needs no hashing, and can go in as one weighted record for each key.
 * The first batch that does not suit the list ends its use for good. */
#ifndef LAKAR_ENGINE_COUNT_REPEATS_H
#define LAKAR_ENGINE_COUNT_REPEATS_H

#include "book/questions/watch.h"
#include "ingest/text.h"
#include "simd/dispatch.h"

enum { MOST_REPEATS = 255, LONGEST_REPEAT = 2 * STRIDE, REPEAT_SLOT_BITS = 12 };

/* Starts as zeros. Keys are numbered from 1. */
typedef struct {
    bool is_given_up;
    size_t count, longest;
    uint8_t slots[1 << REPEAT_SLOT_BITS]; /* by a key's size and ends: its likely number */
    uint32_t sizes[MOST_REPEATS + 1];     /* plus 1 */
    uint32_t times_met[MOST_REPEATS + 1]; /* in the last batch */
    uint64_t hashes[MOST_REPEATS + 1];
    char texts[MOST_REPEATS + 1][LONGEST_REPEAT];
} repeats;

typedef struct {
    /* Hashes a batch of keys, each followed by TEXT_PADDING. False if the list is given up, as when
     * it would hold more than `most`. */
    bool (*hash)(repeats *known, const lk_key *keys, size_t count, size_t most, uint64_t seed,
                 uint64_t *out);
} repeats_kernel;

DECLARE_KERNELS(repeats_kernel, repeats);

/* The last batch with each key once, all at `time`. */
static inline lk_records repeats_folded(const repeats *known, int64_t time, record_room *room) {
    size_t count = 0;
    for (size_t number = 1; number <= known->count; number++) {
        room->keys[count] = (lk_key){known->texts[number], known->sizes[number] - 1};
        room->hashes[count] = known->hashes[number];
        room->units[count] = known->times_met[number];
        room->times[count] = time;
        count += known->times_met[number] > 0;
    }
    room->weights = (lk_weights){.units = room->units};
    return (lk_records){
        {LK_KEYS_BYTES, room->keys, count, room->hashes}, &room->weights, room->times};
}

#endif
