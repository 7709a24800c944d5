/* Writes the stream of the scale test: `events HOT DISTINCT` gives the key "x" HOT times, evenly
 * mixed with the numbers below DISTINCT, once each. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DIGITS = 20, BUFFER = 1 << 18 };

int main(int count, char **arguments) {
    if (count != 3) return EXIT_FAILURE;
    uint64_t hot = strtoull(arguments[1], NULL, 10), distinct = strtoull(arguments[2], NULL, 10);
    static char buffer[BUFFER];
    char number[] = "00000000000000000000\n", *first = number + DIGITS - 1;
    size_t used = 0;
    for (uint64_t i = 0, owed = 0; i < distinct; i++) {
        for (owed += hot; owed >= distinct && used < BUFFER - 2 * DIGITS; owed -= distinct) {
            buffer[used++] = 'x';
            buffer[used++] = '\n';
        }
        size_t size = (size_t)(number + DIGITS + 1 - first);
        memcpy(buffer + used, first, size);
        used += size;

        char *digit = number + DIGITS - 1;
        while (*digit == '9') *digit-- = '0';
        ++*digit;
        if (digit < first) first = digit;

        if (used > BUFFER / 2 || i + 1 == distinct) {
            if (fwrite(buffer, 1, used, stdout) != used) return EXIT_FAILURE;
            used = 0;
        }
    }
    return EXIT_SUCCESS;
}
