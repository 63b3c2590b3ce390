/* Visits each node of an SLOG-2 file's tree once. Every drawable is stored whole in one node, which
 * may be an inner one. */
#pragma once

#include "ingest/readers/slog2/drawables.h"

enum {
    SLOG2_HEADER_BYTES = 108
};

/* Returns whether the tree is whole. */
bool tree_read(ByteWindow *window, Block directory, Drawables *drawables);
