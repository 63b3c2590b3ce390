/* Reads times by moving the decimal point through their digits. */
#include "server/query/time_text.h"

#include "server/query/context.h"

#include <string.h>

enum {
    BASE = 10,
    MAX_EXPONENT = 999,
};

static const char DIGITS[] = "0123456789";

static const struct {
    const char *name;
    int exponent;
} UNITS[] = {{"", 0}, {"ns", 0}, {"us", 3}, {"µs", 3}, {"μs", 3}, {"ms", 6}, {"s", 9}};

typedef struct {
    GString *digits;
    int64_t whole_digits; /* how many stand before the point; it may lie outside them */
    bool has_unit;
} Decimal;

static const char *take_digits(const char *text, GString *digits) {
    size_t count = strspn(text, DIGITS);
    g_string_append_len(digits, text, (gssize)count);
    return text + count;
}

static bool read_decimal(const char *text, Decimal *decimal) {
    text = take_digits(text, decimal->digits);
    decimal->whole_digits = (int64_t)decimal->digits->len;
    if (*text == '.') {
        text = take_digits(text + 1, decimal->digits);
    }
    if (g_ascii_tolower(*text) == 'e') {
        char *end = NULL;
        int64_t exponent = g_ascii_strtoll(text + 1, &end, BASE);
        if (end == text + 1) {
            return false;
        }
        decimal->whole_digits += CLAMP(exponent, -MAX_EXPONENT, MAX_EXPONENT);
        text = end;
    }
    text += strspn(text, " ");
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++) {
        if (g_str_equal(text, UNITS[i].name)) {
            decimal->whole_digits += UNITS[i].exponent;
            decimal->has_unit = *text != '\0';
            return decimal->digits->len > 0;
        }
    }
    return false;
}

static int digit_at(const Decimal *decimal, int64_t index) {
    bool is_written = index >= 0 && index < (int64_t)decimal->digits->len;
    return is_written ? decimal->digits->str[index] - '0' : 0;
}

static bool has_fraction(const Decimal *decimal) {
    int64_t first = CLAMP(decimal->whole_digits, 0, (int64_t)decimal->digits->len);
    return strpbrk(decimal->digits->str + first, "123456789") != NULL;
}

const char *time_text_parse(const char *text, int64_t *ns) {
    g_autoptr(GString) digits = g_string_new(NULL);
    Decimal decimal = {.digits = digits};
    bool is_negative = *text == '-';
    if (!read_decimal(is_negative ? text + 1 : text, &decimal)) {
        return "is not a time: give nanoseconds, or a number with s, ms, us or ns, such as 1.5s";
    }
    if (!decimal.has_unit && has_fraction(&decimal)) {
        return "is not a whole number of nanoseconds: add a unit, as in 1.5s or 20ms";
    }
    int64_t value = 0;
    for (int64_t i = 0; i < decimal.whole_digits && value <= MAX_TIME_NS; i++) {
        value = value * BASE + digit_at(&decimal, i);
    }
    value += digit_at(&decimal, decimal.whole_digits) >= BASE / 2;
    if (value > MAX_TIME_NS) {
        return "is out of range: times reach 2^53 ns (104 days) either side of the trace's start";
    }
    *ns = is_negative ? -value : value;
    return NULL;
}
