/* Reads the two files of an OTF2 location, as far as they are there. */
#pragma once

#include "ingest/readers/otf2/trace.h"

/* A LocationReader, whose context is the Otf2Trace. */
bool otf2_read_location(void *context, uint32_t id, Track *track, GError **error);

/* Whether any location's "def" or "evt" file holds records. */
bool otf2_any_file_has_records(const Otf2Trace *trace, const char *extension);

/* Defines a location for each event file that has none. */
void otf2_define_stray_locations(Otf2Trace *trace);
