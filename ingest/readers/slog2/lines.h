/* The lines that an SLOG-2 file's drawables lie on. A thread has one for each communicator that it
 * used, and the file's maps say which. */
#pragma once

#include "ingest/readers/slog2/fields.h"

typedef struct Lines Lines;

Lines *lines_new(Import *import);
void lines_free(Lines *lines);

/* Reads the maps at the window. Keeps the whole rows of one that is cut short. */
void lines_read_maps(Lines *lines, ByteWindow *window);

bool lines_have_ranks(const Lines *lines);

/* A line that no map gives a rank is a process of its own. */
uint32_t lines_location(Lines *lines, int32_t id);

/* That of a message between two lines, or NO_ID. */
uint32_t lines_communicator(Lines *lines, int32_t from, int32_t to);

bool lines_are_too_many(const Lines *lines);
