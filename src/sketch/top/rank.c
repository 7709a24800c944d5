/* The ranking of a table of top keys that stands alone, by the same rules as a summary's. */
#include "core/keys/ranker.h"
#include "sketch/top/state.h"

lk_status lk_top_rank(const lk_top *top, size_t limit, bool drop_doubtful, lk_ranking *out) {
    ranker ranking = start_ranking(limit, top->table.allocator);
    if (top_ceiling(top)) lk__ranker_leave_out(&ranking, fixed_of_units(top_ceiling(top), 0));
    lk_entry entry;
    for (size_t cursor = 0; lk__top_next(top, &cursor, &entry);) {
        estimate figure = {.lower = fixed_of_units(entry.count.lower, 0),
                           .upper = fixed_of_units(entry.count.upper, 0)};
        if (drop_doubtful && is_doubtful(&figure))
            lk__ranker_leave_out(&ranking, figure.upper);
        else
            lk__ranker_offer(&ranking, &(candidate){figure.upper, entry.key, figure});
    }
    return lk__ranker_finish(&ranking, 0, out);
}
