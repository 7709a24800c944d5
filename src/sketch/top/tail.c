#include "sketch/top/tail.h"

void lk__tail_repack(tail_row *tail, uint64_t peak, uint64_t factor) {
    const tail_row old = *tail;
    tail->peak = peak;
    while (peak > tail_cell_max(tail)) tail->width *= 2;
    /* From the end, so that no cell is overwritten before it has been read. */
    for (size_t cell = old.peak ? old.cells : 0; cell-- > 0;)
        tail_set(tail, cell, multiply_saturating(tail_get(&old, cell), factor));
}
