/* Candidates gather in a list that is sorted and cut back whenever it is twice as long as the
 * ranking. One row more than was asked for stays, so that the ceiling is the same whatever the
 * order of the offers. A finished ranking is one block: its header, its rows, then their keys. */
#include "sketch/ranker.h"

#include "sketch/arithmetic.h"
#include "sketch/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const lk_allocator *allocator;
    size_t size;
    lk_row rows[];
} ranking_block;

lk_answer lk__answer_of(const estimate *figure, unsigned scale) {
    lk_answer answer = {.lower = lk__amount_below(figure->lower, scale),
                        .upper = lk__amount_above(figure->upper, scale),
                        .has_likely_lower = figure->has_likely_lower};
    bool tighter = figure->has_likely_lower && figure->likely_lower > figure->lower;
    answer.likely_lower = tighter ? lk__amount_below(figure->likely_lower, scale) : answer.lower;
    return answer;
}

static int order_of(fixed rank, lk_key key, const candidate *other) {
    if (rank != other->rank) return rank > other->rank ? -1 : 1;
    size_t shared = min_u64(key.size, other->key.size);
    int order = shared ? memcmp(key.data, other->key.data, shared) : 0;
    return order ? order : (key.size > other->key.size) - (key.size < other->key.size);
}

static int best_first(const void *a, const void *b) {
    const candidate *first = a;
    return order_of(first->rank, first->key, b);
}

bool lk__ranker_wants(const ranker *ranking, fixed upper, lk_key key) {
    return !ranking->pruned || order_of(upper, key, &ranking->rows[ranking->limit]) < 0;
}

void lk__ranker_leave_out(ranker *ranking, fixed upper) {
    ranking->ceiling = ranking->leaves_out ? fixed_max(ranking->ceiling, upper) : upper;
    ranking->leaves_out = true;
}

static void keep_best(ranker *ranking, size_t count) {
    if (ranking->count) qsort(ranking->rows, ranking->count, sizeof(candidate), best_first);
    while (ranking->count > count)
        lk__ranker_leave_out(ranking, ranking->rows[--ranking->count].figure.upper);
}

static void release_candidates(ranker *ranking) {
    release(ranking->allocator, ranking->rows, ranking->capacity * sizeof(candidate));
}

static bool make_room(ranker *ranking) {
    if (ranking->count / 2 > ranking->limit) {
        keep_best(ranking, ranking->limit + 1);
        ranking->pruned = true;
        return true;
    }
    size_t capacity = max_u64(32, 2 * ranking->capacity);
    if (capacity / 2 > ranking->limit) capacity = 2 * ranking->limit + 2;
    candidate *rows = allocate(ranking->allocator, capacity * sizeof *rows);
    if (!rows) return false;
    if (ranking->count) memcpy(rows, ranking->rows, ranking->count * sizeof *rows);
    release_candidates(ranking);
    ranking->rows = rows;
    ranking->capacity = capacity;
    return true;
}

void lk__ranker_offer(ranker *ranking, const candidate *row) {
    if (!lk__ranker_wants(ranking, row->rank, row->key))
        lk__ranker_leave_out(ranking, row->figure.upper);
    else if (ranking->failed || (ranking->count == ranking->capacity && !make_room(ranking)))
        ranking->failed = true;
    else
        ranking->rows[ranking->count++] = *row;
}

static lk_row *copy_rows(const ranker *ranking, unsigned scale) {
    size_t size = sizeof(ranking_block) + ranking->count * sizeof(lk_row);
    for (size_t i = 0; i < ranking->count; i++) size += ranking->rows[i].key.size;
    ranking_block *block = allocate(ranking->allocator, size);
    if (!block) return NULL;
    block->allocator = ranking->allocator;
    block->size = size;
    char *text = (char *)(block->rows + ranking->count);
    for (size_t i = 0; i < ranking->count; i++) {
        const candidate *row = &ranking->rows[i];
        if (row->key.size) memcpy(text, row->key.data, row->key.size);
        block->rows[i] = (lk_row){{text, row->key.size}, lk__answer_of(&row->figure, scale)};
        text += row->key.size;
    }
    return block->rows;
}

lk_status lk__ranker_finish(ranker *ranking, unsigned scale, lk_ranking *out) {
    keep_best(ranking, ranking->limit);
    lk_row *rows = ranking->failed ? NULL : copy_rows(ranking, scale);
    release_candidates(ranking);
    if (!rows) return LK_ENOMEM;
    *out = (lk_ranking){rows, ranking->count, !ranking->leaves_out,
                        lk__amount_above(ranking->ceiling, scale)};
    return LK_OK;
}

void lk_ranking_free(lk_ranking *ranking) {
    if (!ranking) return;
    if (ranking->rows) {
        ranking_block *block = (void *)((char *)ranking->rows - offsetof(ranking_block, rows));
        release(block->allocator, block, block->size);
    }
    *ranking = (lk_ranking){0};
}
