/* Reads a record's decimal microseconds as nanoseconds. */
#pragma once

#include "ingest/readers/chrome/record.h"

typedef struct {
    int64_t ns;
    int ps; /* what rounding took away, from -500 to 499 */
} Microseconds;

/* False if the field is no number, or too large. */
bool record_microseconds(const Record *record, Field field, Microseconds *value);

/* The length that makes a slice's end its true end, rounded. Rounding start and length each by
 * itself would make neighbours overlap. */
int64_t rounded_duration(Microseconds start, Microseconds duration);
