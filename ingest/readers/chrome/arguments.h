/* Looks into the arguments of counters and metadata. */
#pragma once

#include "ingest/readers/chrome/record.h"

/* Visits those members of a record's arguments that are numbers or strings. */
typedef void (*ArgumentVisitor)(void *context, const char *key, const char *value);

void arguments_visit(const Record *record, ArgumentVisitor visit, void *context);
