/* Translates the states, arrows and events in a node of an SLOG-2 file's tree. */
#pragma once

#include "ingest/readers/slog2/categories.h"
#include "ingest/readers/slog2/lines.h"

typedef struct {
    Import *import;
    Lines *lines;
    Categories categories;
    Attributes *attributes;
    GByteArray *values; /* of the drawable being read */
    int64_t count;
    int64_t malformed;
} Drawables;

void drawables_clear(Drawables *drawables);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Drawables, drawables_clear)

/* Reads a node's two lists at the window, and leaves its previews. Returns false if it is cut
 * short or damaged; what lies before that is kept. */
bool drawables_read_node(Drawables *drawables, ByteWindow *window);

bool drawables_exceed_limits(const Drawables *drawables);
