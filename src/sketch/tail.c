#include "sketch/tail.h"

void lk__tail_repack(tail_row *tail, uint64_t peak, uint64_t factor) {
    const tail_row old = *tail;
    tail->peak = peak;
    while (peak > tail_cell_max(tail)) tail->bits *= 2;
    if (!old.peak) return;
    /* From the end, so that a cell is written only where the old ones have been taken out. */
    for (size_t cell = old.cells; cell-- > 0;) {
        uint64_t height = tail_get(&old, cell);
        tail_add(&old, cell, 0 - height);
        tail_add(tail, cell, multiply_saturating(height, factor));
    }
}
