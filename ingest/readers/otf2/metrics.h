/* The metrics of an OTF2 trace, and the way from their values to samples. */
#pragma once

#include "ingest/readers/otf2/trace.h"

/* Call it after the locations are imported. */
void otf2_import_metrics(Otf2Trace *trace);

/* Adds a sample for each value of a metric record. */
void otf2_add_samples(Otf2Trace *trace, Track *track, int64_t time, OTF2_MetricRef ref,
                      uint8_t count, const OTF2_Type *types, const OTF2_MetricValue *values);
