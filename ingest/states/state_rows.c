#include "ingest/states/state_rows.h"

#include "ingest/base/keys.h"

enum {
    STATE_COLUMNS = 8
};

StateRows *state_rows_new(TableWriter *writer, int64_t first_id) {
    StateRows *rows = g_new(StateRows, 1);
    rows->writer = writer;
    rows->blanks = key_table_new(g_free);
    rows->first_buffered = first_id;
    rows->next_id = first_id;
    return rows;
}

ALWAYS_INLINE void write_row(StateRows *rows, int64_t id, TableWriter *writer, StateRow state) {
    Row row = table_writer_begin(writer, id, STATE_COLUMNS - !state.is_unfinished);
    row_id(&row, state.location);
    row_id(&row, state.region);
    row_id(&row, state.depth);
    row_integer(&row, state.start_ns);
    const uint8_t *blank = NULL;
    if (G_UNLIKELY(state.duration_ns == STATE_IS_OPEN)) {
        blank = row_blank(&row);
        row_blank(&row);
    } else {
        row_integer(&row, state.duration_ns);
        row_integer(&row, state.exclusive_ns);
    }
    row_id(&row, state.path);
    if (state.is_unfinished) { /* else it is left out, and SQLite supplies the default */
        row_integer(&row, 1);
    }
    if (G_UNLIKELY(blank)) {
        BlankPlace place = table_writer_end_with_blanks(writer, row, blank);
        g_hash_table_insert(rows->blanks, GSIZE_TO_POINTER(id), g_memdup2(&place, sizeof place));
    } else {
        table_writer_end(writer, row);
    }
}

void state_rows_flush(StateRows *rows) {
    TableWriter *writer = rows->writer;
    const StateRow *next = rows->buffer;
    for (int64_t id = rows->first_buffered, end = rows->next_id; id < end; id++) {
        write_row(rows, id, writer, *next++);
    }
    rows->first_buffered = rows->next_id;
}

void state_rows_fill(StateRows *rows, int64_t id, int64_t duration_ns, int64_t exclusive_ns) {
    const BlankPlace *place = g_hash_table_lookup(rows->blanks, GSIZE_TO_POINTER(id));
    const int64_t values[] = {duration_ns, exclusive_ns};
    table_writer_fill(rows->writer, *place, values, G_N_ELEMENTS(values));
    g_hash_table_remove(rows->blanks, GSIZE_TO_POINTER(id));
}

void state_rows_close(StateRows *rows) {
    state_rows_flush(rows);
    table_writer_close(rows->writer);
    g_hash_table_unref(rows->blanks);
    g_free(rows);
}
