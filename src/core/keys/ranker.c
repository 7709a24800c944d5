/* Candidates gather in a list that is sorted and cut back whenever it is twice as long as the
 * ranking. One row more than was asked for stays, so that the ceiling is the same whatever the
 * order of the offers. A finished ranking is one block: its header, its rows, then their keys. */
#include "core/keys/ranker.h"

#include "core/arithmetic.h"
#include "core/keys/list.h"
#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const lk_allocator *allocator;
    size_t size;
    char *free_text;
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
    return lk__compare_keys(key, other->key);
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

static ranking_block *block_of(const lk_ranking *ranking) {
    return (ranking_block *)((char *)ranking->rows - offsetof(ranking_block, rows));
}

lk_status lk__ranking_new(lk_ranking *out, const lk_allocator *allocator, size_t rows,
                          size_t text) {
    size_t size = sizeof(ranking_block) + rows * sizeof(lk_row) + text;
    ranking_block *block = allocate(allocator, size);
    if (!block) return LK_ENOMEM;
    *block = (ranking_block){allocator, size, (char *)(block->rows + rows)};
    *out = (lk_ranking){.rows = block->rows, .complete = true};
    return LK_OK;
}

void lk__ranking_append(lk_ranking *ranking, lk_key key, lk_answer answer) {
    ranking_block *block = block_of(ranking);
    if (key.size) memcpy(block->free_text, key.data, key.size);
    ranking->rows[ranking->count++] = (lk_row){{block->free_text, key.size}, answer};
    block->free_text += key.size;
}

static lk_status copy_rows(const ranker *ranking, unsigned scale, lk_ranking *out) {
    const candidate *rows = ranking->rows;
    size_t text = 0;
    for (size_t i = 0; i < ranking->count; i++) text += rows[i].key.size;
    if (lk__ranking_new(out, ranking->allocator, ranking->count, text)) return LK_ENOMEM;
    for (size_t i = 0; i < ranking->count; i++)
        lk__ranking_append(out, rows[i].key, lk__answer_of(&rows[i].figure, scale));
    out->complete = !ranking->leaves_out;
    out->ceiling = lk__amount_above(ranking->ceiling, scale);
    return LK_OK;
}

lk_status lk__ranker_finish(ranker *ranking, unsigned scale, lk_ranking *out) {
    keep_best(ranking, ranking->limit);
    lk_status status = ranking->failed ? LK_ENOMEM : copy_rows(ranking, scale, out);
    release_candidates(ranking);
    return status;
}

void lk_ranking_free(lk_ranking *ranking) {
    if (!ranking) return;
    if (ranking->rows) {
        ranking_block *block = block_of(ranking);
        release(block->allocator, block, block->size);
    }
    *ranking = (lk_ranking){0};
}
