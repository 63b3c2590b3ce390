/* A stack of entered states, from which the ended ones are dropped as they come to the top. */
#include "server/query/read/sweep.h"

enum {
    FIRST_CAPACITY = 64
};

Sweep sweep_begin(Window window, SliceSink sink, void *context) {
    return (Sweep){window, sink, context, g_new(State, FIRST_CAPACITY), 0, FIRST_CAPACITY};
}

static void advance(Sweep *sweep, int64_t time) {
    time = CLAMP(time, sweep->rest.from, sweep->rest.to);
    for (; sweep->height > 0; sweep->height--) {
        const State *top = &sweep->stack[sweep->height - 1];
        Window slice = {sweep->rest.from, MIN(top->end, time)};
        if (!window_is_empty(slice)) {
            sweep->sink(sweep->context, top, slice);
            sweep->rest.from = slice.to;
        }
        if (top->end > time) {
            break;
        }
    }
    sweep->rest.from = time;
}

/* In a chain of overlaps no ended state ever comes to the top. */
static void make_room(Sweep *sweep) {
    size_t kept = 0;
    for (size_t i = 0; i < sweep->height; i++) {
        if (sweep->stack[i].end > sweep->rest.from) {
            sweep->stack[kept++] = sweep->stack[i];
        }
    }
    sweep->height = kept;
    if (kept > sweep->capacity / 2) {
        sweep->capacity *= 2;
        sweep->stack = g_renew(State, sweep->stack, sweep->capacity);
    }
}

void sweep_add(Sweep *sweep, const State *state) {
    advance(sweep, state->start);
    if (sweep->height == sweep->capacity) {
        make_room(sweep);
    }
    sweep->stack[sweep->height++] = *state;
}

void sweep_finish(Sweep *sweep) {
    advance(sweep, sweep->rest.to);
    g_free(sweep->stack);
}
