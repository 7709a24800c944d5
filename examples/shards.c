/* Two servers each count their own requests and save a file; a third merges them and asks.
 *
 *     cc shards.c $(pkg-config --cflags --libs lakar) */
#include <lakar/lakar.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(lk_status status) {
    if (status == LK_OK) return;
    fprintf(stderr, "%s\n", lk_status_text(status));
    exit(EXIT_FAILURE);
}

static lk_buffer count_requests(const char *const *paths) {
    lk_summary *summary;
    check(lk_summary_new(&summary, NULL, NULL, NULL));
    for (; *paths; paths++) check(lk_summary_add(summary, *paths, strlen(*paths), 1));
    lk_buffer file;
    check(lk_summary_save(summary, &file));
    lk_summary_free(summary);
    return file;
}

int main(void) {
    lk_buffer files[] = {
        count_requests((const char *[]){"/", "/cart", "/", NULL}),
        count_requests((const char *[]){"/", "/help", "/cart", NULL}),
    };

    lk_summary *all;
    check(lk_summary_new(&all, NULL, NULL, NULL));
    for (size_t i = 0; i < 2; i++) {
        lk_summary *shard;
        check(lk_summary_load(&shard, files[i].data, files[i].size, NULL, NULL));
        check(lk_summary_merge(all, shard, 0, NULL));
        lk_summary_free(shard);
        lk_buffer_free(&files[i]);
    }

    lk_ranking heaviest;
    check(lk_summary_top(all, 2, true, &heaviest));
    for (const lk_row *row = heaviest.rows; row < heaviest.rows + heaviest.count; row++) {
        char lower[LK_AMOUNT_TEXT], upper[LK_AMOUNT_TEXT];
        printf("%.*s: %s to %s\n", (int)row->key.size, (const char *)row->key.data,
               lk_amount_format(row->answer.lower, lower),
               lk_amount_format(row->answer.upper, upper));
    }
    lk_ranking_free(&heaviest);
    lk_summary_free(all);
    return EXIT_SUCCESS;
}
