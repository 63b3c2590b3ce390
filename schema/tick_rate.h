/* The one rule for a tick rate, which both the command line and an upload take as text. */
#pragma once

#include <glib.h>
#include <math.h>

#define TICK_RATE_EXPECTED "the ticks in a second, such as 2400000000"

/* The ticks in a second, or 0 if the text is no positive number. */
static inline double tick_rate_parse(const char *text) {
    char *end = NULL;
    double rate = g_ascii_strtod(text, &end);
    return !*end && isfinite(rate) && rate > 0 ? rate : 0;
}
