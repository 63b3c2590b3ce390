#include "ingest/readers/chrome/times.h"

#include "ingest/readers/decimal.h"

enum {
    NS_POWER = 3,
    PS_POWER = 6,
    PS_PER_NS = 1000,
    HALF_NS = PS_PER_NS / 2,
};

/* 0, 1 or -1 nanoseconds. */
static int carry_of(int ps) {
    return (ps >= HALF_NS) - (ps < -HALF_NS);
}

bool record_microseconds(const Record *record, Field field, Microseconds *value) {
    const GString *text = record->fields[field];
    int64_t ps = 0;
    if (decimal_parse(text->str, text->len, PS_POWER, &ps) != DECIMAL_OK) {
        *value = (Microseconds){0};
        return decimal_parse(text->str, text->len, NS_POWER, &value->ns) == DECIMAL_OK;
    }
    int rest = (int)(ps % PS_PER_NS);
    *value = (Microseconds){ps / PS_PER_NS + carry_of(rest), rest - carry_of(rest) * PS_PER_NS};
    return true;
}

int64_t rounded_duration(Microseconds start, Microseconds duration) {
    return duration.ns < INT64_MAX ? duration.ns + carry_of(start.ps + duration.ps) : duration.ns;
}
