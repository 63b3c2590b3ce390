/* Gives each instant of a window to the open state that was entered last. States may overlap
 * without nesting, and may have no length.
 *
 * Add a location's states in the order of their ids, then finish. The sink gets the slices of
 * exclusive time in order. The cost is constant for each state. */
#pragma once

#include "server/query/read/state_cursor.h"

typedef void (*SliceSink)(void *context, const State *state, Window slice);

typedef struct {
    Window rest; /* not yet given away */
    SliceSink sink;
    void *context;
    State *stack; /* in order of entry; those below the top may have ended */
    size_t height;
    size_t capacity;
} Sweep;

Sweep sweep_begin(Window window, SliceSink sink, void *context);
void sweep_add(Sweep *sweep, const State *state);

/* Gives away the rest of the window, and frees the sweep. */
void sweep_finish(Sweep *sweep);
