/* The one way to count only some keys, exactly, in memory that follows those keys.
 *
 * Name the keys, make measures with lk__watch_measure(), and add to them what lk__watch_sift()
 * leaves of each batch. Once its keys are named, any number of threads may use a watch. */
#ifndef LAKAR_BOOK_QUESTIONS_WATCH_H
#define LAKAR_BOOK_QUESTIONS_WATCH_H

#include <lakar/question.h>

typedef struct watch watch;

/* With buckets of `period` seconds, or one endless bucket. With `whole`, it picks periods instead
 * of keys, and its measures have that config. */
lk_status lk__watch_new(watch **out, int64_t period, const lk_config *whole,
                        const lk_options *options);
void lk__watch_free(watch *only);

/* Watches these keys at all times. Every bucket then also keeps its total. If the buckets are only
 * to be asked one by one and are never dropped, `packed` keeps them in a few dozen bytes each. */
lk_status lk__watch_keys(watch *only, lk_keys keys, bool packed);

/* Instead: watches one key, or with NULL all, in the period that begins at `start`. */
lk_status lk__watch_admit(watch *only, int64_t start, const lk_key *key);

/* The seed, the bucket length and the parts of its measures. */
uint64_t lk__watch_seed(const watch *only);
int64_t lk__watch_period(const watch *only);
const lk_config *lk__watch_config(const watch *only);

/* What each of its measures takes from the start, beyond its config. */
size_t lk__watch_memory(const watch *only);

/* `config` is lk__watch_config() in the shape that memory allows. */
lk_status lk__watch_measure(const watch *only, const lk_config *config, lk_measure **out,
                            lk_error *why);

enum { ROOM_RECORDS = 512 };

/* Room for some of the records of a batch, which has byte keys and their hashes. */
typedef struct {
    lk_key keys[ROOM_RECORDS];
    uint64_t hashes[ROOM_RECORDS], units[ROOM_RECORDS];
    int64_t times[ROOM_RECORDS];
    bool negative[ROOM_RECORDS];
    lk_weights weights;
    int64_t cells[ROOM_RECORDS][2];
} record_room;

/* The records at these positions, in that order. */
lk_records lk__pick_records(lk_records all, const uint16_t *positions, size_t count,
                            record_room *room);

lk_records lk__watch_sift(const watch *only, lk_records all, record_room *room);

/* lk_measure_ask() of count or seen, for a measure of lk__watch_keys() and those very keys. */
lk_status lk__watch_ask(const watch *only, const lk_measure *measure, const lk_question *question,
                        lk_table *out, lk_error *why);

#endif
