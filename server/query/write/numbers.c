/* Decimal text for integers and doubles. */
#include "server/query/write/numbers.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <string.h>

enum {
    BASE = 10
};

/* Scaling to 17 digits must err by much less than one of them. */
G_STATIC_ASSERT(LDBL_MANT_DIG >= 64);

/* All are exact in a long double. */
static const long double POWERS_OF_TEN[] = {
    1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
    1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
    1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L,
};
static const double SMALLEST_PLAIN_FRACTION = 1e-9;
static const double LARGEST_PLAIN_FRACTION = 1e14;
static const double LARGEST_PLAIN_INTEGER = 1e18;

static int count_digits(uint64_t value) {
    int digits = 1;
    for (uint64_t bound = BASE; value >= bound; bound *= BASE) {
        digits++;
    }
    return digits;
}

/* Writes the last `digits` digits of a value, and returns what is left of it. */
static uint64_t put_digits(char *out, uint64_t value, int digits) {
    while (digits > 0) {
        out[--digits] = (char)('0' + value % BASE);
        value /= BASE;
    }
    return value;
}

char *number_put_integer(char *out, int64_t value) {
    if ((uint64_t)value < BASE) { /* as most regions and shares of a timeline are */
        *out = (char)('0' + value);
        return out + 1;
    }
    uint64_t magnitude = (uint64_t)value;
    if (value < 0) {
        *out++ = '-';
        magnitude = -magnitude;
    }
    int digits = count_digits(magnitude);
    put_digits(out, magnitude, digits);
    return out + digits;
}

/* The decimals that give a value 17 or 18 significant digits, which tell any doubles apart. */
static int decimals_to_tell_apart(double magnitude) {
    int exponent = (int)floor(ilogb(magnitude) * (M_LN2 / M_LN10));
    return DBL_DECIMAL_DIG - 1 - exponent;
}

static char *put_fraction(char *out, double magnitude) {
    /* Fewer digits come first, so that 0.1 isn't written 0.10000000000000001. Dividing two exact
     * doubles rounds just as reading the text does. */
    const int exact_power = 22;
    int decimals = decimals_to_tell_apart(magnitude);
    int fewer = MIN(decimals - (DBL_DECIMAL_DIG - DBL_DIG), exact_power);
    uint64_t scaled = (uint64_t)llrintl(magnitude * POWERS_OF_TEN[fewer]);
    if ((double)scaled / (double)POWERS_OF_TEN[fewer] == magnitude) {
        decimals = fewer;
    } else {
        scaled = (uint64_t)llrintl(magnitude * POWERS_OF_TEN[decimals]);
    }
    for (; scaled % BASE == 0; scaled /= BASE) {
        decimals--;
    }
    int whole_digits = MAX(count_digits(scaled) - decimals, 1);
    uint64_t whole = put_digits(out + whole_digits + 1, scaled, decimals);
    out[whole_digits] = '.';
    put_digits(out, whole, whole_digits);
    return out + whole_digits + 1 + decimals;
}

char *number_put_real(char *out, double value) {
    double magnitude = fabs(value);
    if (magnitude < LARGEST_PLAIN_INTEGER && value == (double)(int64_t)value) {
        return number_put_integer(out, (int64_t)value);
    }
    if (magnitude < SMALLEST_PLAIN_FRACTION || magnitude >= LARGEST_PLAIN_FRACTION) {
        return out + strlen(g_ascii_dtostr(out, NUMBER_MAX_BYTES, value));
    }
    if (value < 0) {
        *out++ = '-';
    }
    return put_fraction(out, magnitude);
}

char *number_put_rounded(char *out, double value, int digits) {
    double magnitude = fabs(value);
    if (magnitude < SMALLEST_PLAIN_FRACTION || magnitude >= LARGEST_PLAIN_INTEGER) {
        return number_put_real(out, value);
    }
    int exponent = (int)floor(log10(magnitude)) + 1 - digits;
    double scale = (double)POWERS_OF_TEN[abs(exponent)];
    if (exponent <= 0) {
        return number_put_real(out, rint(value * scale) / scale);
    }
    out = number_put_integer(out, llrint(value / scale));
    *out++ = 'e';
    return number_put_integer(out, exponent);
}
