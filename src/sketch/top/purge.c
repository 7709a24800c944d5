/* Making room in a full table of top keys.
 *
 * Why the ceiling stays low: let the level be the most that a key not kept may count, or reach
 * without entering. Each unit of weight adds at most one to the sum of what kept keys have above
 * the level. A purge that lifts the level by d leaves 7/16 of the capacity at or above it, and so
 * takes 7/16 * capacity * d off that sum. Purges thus lift the level to 16/7 * N/capacity at most;
 * headroom is given only below N/capacity; and a merge adds up levels and totals alike. */
#include "sketch/top/state.h"

/* Bins that are exact for small heights and a sixteenth of an octave wide for the others. */
enum { BIN_BITS = 4, BINS = (64 - BIN_BITS + 1) << BIN_BITS };

static unsigned bin_of(uint64_t height) {
    unsigned shift = 63 - BIN_BITS - (unsigned)__builtin_clzll(height | 1U << BIN_BITS);
    return (shift << BIN_BITS) + (unsigned)(height >> shift);
}

/* The lowest height in a bin; 0 past the last one. */
static uint64_t bin_start(unsigned bin) {
    unsigned shift = bin >> BIN_BITS > 1 ? (bin >> BIN_BITS) - 1 : 0;
    return (uint64_t)(bin - (shift << BIN_BITS)) << shift;
}

typedef struct {
    size_t keys, text;
} amount;

static bool take(amount *from, amount part) {
    if (part.keys > from->keys || part.text > from->text) return false;
    from->keys -= part.keys;
    from->text -= part.text;
    return true;
}

/* Counts above `high` stay and those below `low` go. Those between stay, oldest first, while there
 * is `room`. */
typedef struct {
    lk_top *top;
    size_t longest; /* longer keys go whatever their count */
    uint64_t low, high;
    amount room;
    uint64_t heaviest_dropped;
    struct {
        uint64_t hash, count;
    } dropped[64]; /* waiting for their cells to be fetched */
    size_t waiting;
} cut;

/* Narrows the cut to one bin of its range, and returns how many keys that holds. */
static size_t narrow(cut *line) {
    amount bins[BINS];
    unsigned bin = bin_of(line->high - line->low);
    memset(bins, 0, (bin + 1) * sizeof *bins);
    const key_table *table = &line->top->table;
    for (record *entry = first_record(table); entry; entry = next_record(table, entry)) {
        uint64_t height = entry->count - line->low;
        if (height > line->high - line->low || entry->size > line->longest) continue;
        bins[bin_of(height)].keys++;
        bins[bin_of(height)].text += entry->size;
    }
    while (bin > 0 && take(&line->room, bins[bin])) bin--;
    line->high = line->low + min_u64(line->high - line->low, bin_start(bin + 1) - 1);
    line->low += bin_start(bin);
    return bins[bin].keys;
}

static void forget_dropped(cut *line) {
    for (size_t i = 0; i < line->waiting; i++)
        top_forget(line->top, line->dropped[i].hash, line->dropped[i].count);
    line->waiting = 0;
}

static bool survives(void *context, const record *entry) {
    cut *line = context;
    if (entry->size <= line->longest) {
        if (entry->count > line->high) return true;
        if (entry->count >= line->low && take(&line->room, (amount){1, entry->size})) return true;
        line->heaviest_dropped = max_u64(line->heaviest_dropped, entry->count);
    }
    tail_prefetch(&line->top->tail, tail_cell_of(&line->top->tail, entry->hash));
    line->dropped[line->waiting].hash = entry->hash;
    line->dropped[line->waiting].count = entry->count;
    if (++line->waiting == sizeof line->dropped / sizeof *line->dropped) forget_dropped(line);
    return false;
}

/* Headroom above the keys dropped makes purges rare: their number grows with log N. */
static void raise_bar(lk_top *top, uint64_t heaviest_dropped) {
    uint64_t height = above_base(top, heaviest_dropped);
    uint64_t fair_share = top->total / top->shape.capacity;
    uint64_t headroom = min_u64(max_u64(height / 2, top->to_win != 0),
                                fair_share - min_u64(fair_share, heaviest_dropped));
    top->to_win = max_u64(top->to_win, max_u64(height + headroom, 1));
}

void lk__top_purge(lk_top *top, size_t incoming) {
    size_t key_bytes = top->shape.key_bytes;
    size_t text = key_bytes - max_u64(incoming, key_bytes / 4);
    cut line = {
        .top = top, .longest = text, .high = top->total, .room = {top->shape.capacity / 2, text}};
    while (narrow(&line) > top->table.keys / 16 && line.low < line.high) continue;
    lk__key_table_sift(&top->table, survives, &line);
    forget_dropped(&line);
    raise_bar(top, line.heaviest_dropped);
}
