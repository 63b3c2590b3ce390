/* Turns the columns of a CSV trace that mean nothing to an event into its attributes. */
#pragma once

#include "ingest/readers/csv/table.h"

typedef struct Extras Extras;

Extras *extras_new(const Table *table);
void extras_free(Extras *extras);

/* Event.attributes for the current row. They last until the next call. */
const char *extras_read(Extras *extras, EventKind kind);
