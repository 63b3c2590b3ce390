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
    rows->next = rows->buffer;
    return rows;
}

/* A rare row is that of an unfinished or open state. The others get a shorter copy of this. */
ALWAYS_INLINE void write_row(StateRows *rows, int64_t id, TableWriter *writer,
                             const StateRow *state, bool is_rare) {
    bool is_unfinished = is_rare && state->is_unfinished;
    Row row = table_writer_begin(writer, id, STATE_COLUMNS - !is_unfinished);
    row_id(&row, state->location);
    row_id(&row, state->region);
    row_id(&row, state->depth);
    row_integer(&row, state->start_ns);
    const uint8_t *blank = NULL;
    if (is_rare && state->duration_ns == STATE_IS_OPEN) {
        blank = row_blank(&row);
        row_blank(&row);
    } else {
        row_integer(&row, state->duration_ns);
        row_integer(&row, state->exclusive_ns);
    }
    row_id(&row, state->path);
    if (is_unfinished) { /* else it is left out, and SQLite supplies the default */
        row_integer(&row, 1);
    }
    if (blank) {
        BlankPlace place = table_writer_end_with_blanks(writer, row, blank);
        g_hash_table_insert(rows->blanks, GSIZE_TO_POINTER(id), g_memdup2(&place, sizeof place));
    } else {
        table_writer_end(writer, row);
    }
}

G_GNUC_NO_INLINE static void write_rare_row(StateRows *rows, int64_t id, const StateRow *state) {
    write_row(rows, id, rows->writer, state, true);
}

void state_rows_flush(StateRows *rows) {
    TableWriter *writer = rows->writer;
    int64_t id = rows->first_buffered;
    for (const StateRow *state = rows->buffer, *end = rows->next; state < end; state++, id++) {
        if (G_UNLIKELY(state->is_unfinished || state->duration_ns == STATE_IS_OPEN)) {
            write_rare_row(rows, id, state);
        } else {
            write_row(rows, id, writer, state, false);
        }
    }
    rows->first_buffered = id;
    rows->next = rows->buffer;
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
