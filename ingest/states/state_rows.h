/* Writes the rows of `states`. They go in order of entry, but a length is known only at the leave,
 * so rows wait in a buffer. The few that are still open when it fills are written with blanks. */
#pragma once

#include "ingest/output/page_writer.h"

enum {
    BUFFERED_STATES = 2048,
    STATE_IS_OPEN = -1, /* as a duration */
};

typedef struct {
    int64_t start_ns;
    int64_t duration_ns;
    int64_t exclusive_ns;
    uint32_t location;
    uint32_t region;
    uint32_t depth;
    uint32_t path;
    bool is_unfinished;
} StateRow;

typedef struct {
    TableWriter *writer;
    GHashTable *blanks; /* by id: a BlankPlace */
    int64_t first_buffered;
    StateRow *next;
    StateRow buffer[BUFFERED_STATES];
} StateRows;

/* Takes over `writer`. */
StateRows *state_rows_new(TableWriter *writer, int64_t first_id);

/* All states must have ended. */
void state_rows_close(StateRows *rows);

void state_rows_flush(StateRows *rows);
void state_rows_fill(StateRows *rows, int64_t id, int64_t duration_ns, int64_t exclusive_ns);

/* Returns the row of the next id, to be set with the duration STATE_IS_OPEN. */
static inline StateRow *state_rows_add(StateRows *rows) {
    if (G_UNLIKELY(rows->next == rows->buffer + BUFFERED_STATES)) {
        state_rows_flush(rows);
    }
    return rows->next++;
}

static inline void state_rows_end(StateRows *rows, int64_t id, int64_t duration_ns,
                                  int64_t exclusive_ns) {
    if (G_LIKELY(id >= rows->first_buffered)) {
        StateRow *row = &rows->buffer[id - rows->first_buffered];
        row->duration_ns = duration_ns;
        row->exclusive_ns = exclusive_ns;
    } else {
        state_rows_fill(rows, id, duration_ns, exclusive_ns);
    }
}
