/* An endless bucket is a summary that watches the keys, and takes every batch as it is. With time,
 * such a summary for each bucket would be too large. So a table of the keys sifts each batch, and
 * what passes goes into exact tables: a timeline of them or, packed, one table of cells. A cell is
 * a bucket's start and a key's number, where 0 stands for all the keys that are not watched. */
#include "book/questions/watch.h"

#include "book/measure.h"
#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>

struct watch {
    int64_t period;
    lk_config config;
    lk_options options;
    bool picks_periods, packed;
    lk_keys keys;       /* from lk__watch_keys() */
    lk_buffer admitted; /* or else these, as lk_key */
    lk_exact *numbers;  /* with time: a key's count here is its number, from 1 */
    lk_exact *cells;    /* those admitted; NULL for all */
    uint64_t others;    /* bytes that are no watched key */
};

static lk_keys watched_keys(const watch *only) {
    if (!only->admitted.size) return only->keys;
    return lk_byte_keys((const lk_key *)only->admitted.data, only->admitted.size / sizeof(lk_key));
}

lk_status lk__watch_new(watch **out, int64_t period, const lk_config *whole,
                        const lk_options *options) {
    watch *only = allocate(options->allocator, sizeof *only);
    if (!only) return LK_ENOMEM;
    *only = (watch){period, whole ? *whole : (lk_config){.parts = lk_parts_with(LK_GROWS)},
                    *options, whole != NULL, .admitted = {.allocator = options->allocator}};
    *out = only;
    return period ? lk_exact_new(&only->numbers, 0, options) : LK_OK;
}

void lk__watch_free(watch *only) {
    if (!only) return;
    lk_buffer_free(&only->admitted);
    lk_exact_free(only->numbers);
    lk_exact_free(only->cells);
    release(only->options.allocator, only, sizeof *only);
}

/* A key that comes again keeps its first number. */
static lk_status number_key(watch *only, lk_key key, uint64_t *number) {
    uint64_t known = lk_exact_count(only->numbers, key.data, key.size);
    if (!known) return lk_exact_add(only->numbers, key.data, key.size, *number);
    *number = known;
    return LK_OK;
}

lk_status lk__watch_keys(watch *only, lk_keys keys, bool packed) {
    only->keys = keys;
    only->packed = packed && only->period;
    lk_status status = LK_OK;
    for (size_t i = 0; only->period && !status && i < keys.count; i++)
        status = number_key(only, ((const lk_key *)keys.items)[i], &(uint64_t){i + 1});
    while (only->period && lk_exact_count(only->numbers, &only->others, sizeof only->others))
        only->others++;
    return status;
}

lk_status lk__watch_admit(watch *only, int64_t start, const lk_key *key) {
    if (!only->period)
        return !key || lk__buffer_append(&only->admitted, key, sizeof *key) ? LK_OK : LK_ENOMEM;
    uint64_t number = key ? lk_exact_describe(only->numbers).keys + 1 : 0;
    lk_status status = only->cells ? LK_OK : lk_exact_new(&only->cells, 0, &only->options);
    if (!status && key) status = number_key(only, *key, &number);
    const int64_t cell[2] = {start, (int64_t)number};
    return status ? status : lk_exact_add(only->cells, cell, sizeof cell, 1);
}

uint64_t lk__watch_seed(const watch *only) {
    return only->options.seed;
}

int64_t lk__watch_period(const watch *only) {
    return only->packed ? 0 : only->period;
}

const lk_config *lk__watch_config(const watch *only) {
    return &only->config;
}

size_t lk__watch_memory(const watch *only) {
    lk_keys keys = watched_keys(only);
    if (only->period || only->picks_periods) return 0;
    size_t text = 0;
    for (size_t i = 0; i < keys.count; i++) text += ((const lk_key *)keys.items)[i].size;
    return lk_exact_memory_for(keys.count, keys.count ? text / keys.count + 1 : 0);
}

lk_status lk__watch_measure(const watch *only, const lk_config *config, lk_measure **out,
                            lk_error *why) {
    if (only->period || only->picks_periods)
        return lk_measure_new(out, &(lk_measure_spec){NULL, lk__watch_period(only), config},
                              &only->options, why);
    lk_summary *summary = NULL;
    lk_status status = lk_summary_new_watching(&summary, watched_keys(only), &only->options);
    return explained(why, status ? status : lk_measure_of_summary(out, summary));
}

lk_records lk__pick_records(lk_records all, const uint16_t *positions, size_t count,
                            record_room *room) {
    const lk_key *keys = all.keys.items;
    for (size_t i = 0; i < count; i++) {
        room->keys[i] = keys[positions[i]];
        room->hashes[i] = all.keys.hashes[positions[i]];
        room->times[i] = all.times[positions[i]];
    }
    lk_records picked = {{LK_KEYS_BYTES, room->keys, count, room->hashes}, NULL, room->times};
    if (!all.weights) return picked;
    const uint64_t *units = all.weights->units;
    const bool *negative = all.weights->negative;
    for (size_t i = 0; i < count; i++) {
        room->units[i] = units ? units[positions[i]] : 1;
        room->negative[i] = negative && negative[positions[i]];
    }
    room->weights = (lk_weights){room->units, negative ? room->negative : NULL, all.weights->scale};
    picked.weights = &room->weights;
    return picked;
}

/* Fills in each record's cell. */
static void find_cells(const watch *only, lk_records all, int64_t (*cells)[2]) {
    uint64_t numbers[ROOM_RECORDS];
    if (!only->picks_periods) lk_exact_count_many(only->numbers, all.keys, numbers);
    lk_span bucket = {0, 0};
    for (size_t i = 0; i < all.keys.count; i++) {
        if (all.times[i] < bucket.since || all.times[i] >= bucket.until)
            bucket = lk_span_at(all.times[i], only->period);
        cells[i][0] = bucket.since;
        cells[i][1] = only->picks_periods ? 0 : (int64_t)numbers[i];
    }
}

static lk_records admitted_records(const watch *only, lk_records all, record_room *room) {
    uint16_t positions[ROOM_RECORDS] = {0};
    size_t named = 0, kept = 0;
    for (size_t i = 0; i < all.keys.count; i++) {
        positions[named] = (uint16_t)i;
        room->keys[named] = (lk_key){room->cells[i], sizeof room->cells[i]};
        named += only->picks_periods || room->cells[i][1];
    }
    bool passes[ROOM_RECORDS];
    lk_exact_contains_many(only->cells, lk_byte_keys(room->keys, named), passes);
    for (size_t i = 0; i < named; i++) {
        positions[kept] = positions[i];
        kept += passes[i];
    }
    return kept == all.keys.count ? all : lk__pick_records(all, positions, kept, room);
}

/* The keys that are not watched go in as one, and those that follow each other as one record. */
static lk_records with_others_as_one(const watch *only, lk_records all, record_room *room) {
    lk_weights given = all.weights ? *all.weights : (lk_weights){0};
    size_t count = 0, others = SIZE_MAX;
    for (size_t i = 0; i < all.keys.count; i++) {
        const int64_t *cell = room->cells[i];
        uint64_t units = given.units ? given.units[i] : 1;
        bool negative = given.negative && given.negative[i];
        if (!cell[1] && others < count && room->times[others] == cell[0] &&
            room->negative[others] == negative && units < LK_UNBOUNDED - room->units[others]) {
            room->units[others] += units;
            continue;
        }
        if (!cell[1]) others = count;
        room->keys[count] = only->packed ? (lk_key){cell, sizeof room->cells[i]}
                            : cell[1]    ? ((const lk_key *)all.keys.items)[i]
                                         : (lk_key){&only->others, sizeof only->others};
        room->times[count] = cell[0];
        room->units[count] = units;
        room->negative[count++] = negative;
    }
    lk_records kept = {lk_byte_keys(room->keys, count), &room->weights, room->times};
    room->weights = (lk_weights){room->units, given.negative ? room->negative : NULL, given.scale};
    lk_hash_many(kept.keys, only->options.seed, room->hashes);
    kept.keys.hashes = room->hashes;
    return kept;
}

lk_records lk__watch_sift(const watch *only, lk_records all, record_room *room) {
    if (!only->period) return all;
    find_cells(only, all, room->cells);
    return only->cells ? admitted_records(only, all, room) : with_others_as_one(only, all, room);
}

typedef struct {
    const record *entry;
    bool negative;
} signed_cell;

static int64_t cell_piece(const signed_cell *cell, size_t index) {
    int64_t piece;
    memcpy(&piece, cell->entry->key + index * sizeof piece, sizeof piece);
    return piece;
}

static int by_time(const void *a, const void *b) {
    return (cell_piece(a, 0) > cell_piece(b, 0)) - (cell_piece(a, 0) < cell_piece(b, 0));
}

/* Unpacks one bucket after another into a timeline, and asks that. */
static lk_status ask_cells(const watch *only, const signed_cell *cells, size_t count,
                           unsigned scale, const lk_question *question, lk_table *out,
                           lk_error *why) {
    enum { BUCKETS_AT_ONCE = 64 };
    lk_measure *buckets = NULL;
    lk_status status = lk_measure_new(
        &buckets, &(lk_measure_spec){NULL, only->period, &only->config}, &only->options, why);
    for (size_t i = 0, held = 0; !status && i < count; i++) {
        int64_t time = cell_piece(&cells[i], 0), number = cell_piece(&cells[i], 1);
        lk_key key = number ? ((const lk_key *)only->keys.items)[number - 1]
                            : (lk_key){&only->others, sizeof only->others};
        lk_weights weight = {&cells[i].entry->count, &cells[i].negative, scale};
        status = explained(
            why,
            lk_measure_add(buckets, (lk_records){lk_byte_keys(&key, 1), &weight, &time}, NULL));
        bool is_last = i + 1 == count;
        if (status ||
            !(is_last || (by_time(&cells[i], &cells[i + 1]) && ++held % BUCKETS_AT_ONCE == 0)))
            continue;
        status = lk_measure_ask(buckets, question, out, why);
        lk_measure_trim(buckets, (lk_span){0, 0});
    }
    lk_measure_free(buckets);
    return status;
}

lk_status lk__watch_ask(const watch *only, const lk_measure *measure, const lk_question *question,
                        lk_table *out, lk_error *why) {
    if (!only->packed) return lk_measure_ask(measure, question, out, why);
    const key_table *tables[SIGNS] = {lk__summary_table(measure->summary, POSITIVE),
                                      lk__summary_table(measure->summary, NEGATIVE)};
    size_t count = 0,
           size = (tables[POSITIVE]->keys + (tables[NEGATIVE] ? tables[NEGATIVE]->keys : 0)) *
                  sizeof(signed_cell);
    signed_cell *cells = allocate(only->options.allocator, size);
    if (!cells) return explained(why, LK_ENOMEM);
    for (unsigned sign = 0; sign < SIGNS && tables[sign]; sign++)
        for (size_t cursor = 0, left = tables[sign]->keys; left; left--)
            cells[count++] = (signed_cell){key_table_next(tables[sign], &cursor), sign == NEGATIVE};
    qsort(cells, count, sizeof *cells, by_time);
    lk_status status = ask_cells(only, cells, count, measure->summary->scale, question, out, why);
    release(only->options.allocator, cells, size);
    return status;
}
