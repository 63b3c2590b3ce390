/* Reads the states of one location that overlap a window, in the order in which they were
 * entered. It starts from a seek point, so it passes over about SEEK_ROWS others at most. */
#pragma once

#include "server/query/parameters.h"
#include "server/query/read/page_reader.h"

typedef struct {
    uint32_t id;
    int64_t max_depth;
    RowRange states;
    RowRange collectives;
} Location;

Location location_read(Query *query, uint32_t id);

typedef struct {
    int64_t id;
    uint32_t region;
    uint32_t path; /* as the file has it: check it before use as an index */
    uint32_t depth;
    int64_t start;
    int64_t end;
    bool is_unfinished;
} State;

/* A state of no length lies where it starts. */
static inline bool state_overlaps(const State *state, Window window) {
    return state->start < window.to && (state->end > window.from || state->start >= window.from);
}

/* Returns false if there is no such state. */
bool state_read(Query *query, int64_t id, State *state);

/* How many states start in the window for certain, found without reading any. */
int64_t states_at_least(Query *query, const Location *location, Window window);

typedef struct {
    Query *query;
    Window window;
    int64_t region;
    GArray *open_ids; /* states from before the seek point */
    guint next_open;
    RowRange ids; /* those from it on that are yet to be read */
    PageReader *rows;
} StateCursor;

/* `region` may be ANY_REGION. */
StateCursor state_cursor_open(Query *query, const Location *location, Window window,
                              int64_t region);
bool state_cursor_next(StateCursor *cursor, State *state);
void state_cursor_clear(StateCursor *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StateCursor, state_cursor_clear)
