#include "base/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static uint8_t least(int a, int b) {
    return (uint8_t)(a < b ? a : b);
}

/* Insertions, deletions, substitutions and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= a_size; i++) cost[i][0] = (uint8_t)i;
    for (size_t j = 0; j <= b_size; j++) cost[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= a_size; i++) {
        for (size_t j = 1; j <= b_size; j++) {
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_size][b_size];
}

void suggestion_offer(suggestion *search, const char *name) {
    size_t typed_size = strlen(search->typed), name_size = strlen(name);
    if (typed_size > LONGEST_NAME || name_size > LONGEST_NAME) return;
    size_t distance = edit_distance(search->typed, typed_size, name, name_size);
    bool close =
        distance <= 1 + typed_size / 4 || (typed_size > 2 && strcasestr(name, search->typed));
    if (close && (!search->best || distance < search->distance)) {
        search->best = name;
        search->distance = distance;
    }
}
