/* Writes numbers as text, fast enough for pixel arrays: printf would take most of a query's time.
 * Each function writes at most NUMBER_MAX_BYTES at `out`, and returns the byte after them. */
#pragma once

#include <stdint.h>

enum {
    NUMBER_MAX_BYTES = 40
};

char *number_put_integer(char *out, int64_t value);

/* `value` is finite. The text reads back as the same double. */
char *number_put_real(char *out, double value);

enum {
    NUMBER_MAX_DIGITS = 15
};

/* The same, rounded to `digits` significant digits, from 1 to NUMBER_MAX_DIGITS. */
char *number_put_rounded(char *out, double value, int digits);
