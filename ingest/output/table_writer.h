/* Appends rows with ascending ids to a table's leaves, for one thread. No other writer of the table
 * may use an id between this one's first and last. */
#pragma once

#include "ingest/exchange/page_store.h"
#include "ingest/exchange/row_sorter.h"
#include "ingest/output/row.h"
#include "schema/varint.h"

typedef struct {
    PageStore *store;
    uint32_t root_page;
    RowSorter *leaves; /* Leaf, of all tables */
} PagedTable;

typedef struct {
    PagedTable *table;
    Cells cells;
    int64_t last_id;                       /* in `cells` */
    int64_t row_id;                        /* of the row being built */
    uint8_t id_bytes[2 * sizeof(int64_t)]; /* its id as a varint, but for the last byte */
    size_t id_length;
    GByteArray *long_record;
    GArray *leaves; /* Node; the last `buffered` are in `pages`, and have no slot yet */
    guint buffered;
    uint8_t pages[PAGES_OF_A_BLOCK][PAGE_BYTES];
} TableWriter;

TableWriter *table_writer_new(PagedTable *table);
void table_writer_close(TableWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableWriter, table_writer_close)

/* These four are for table_writer_begin and table_writer_end. */
void table_writer_spell_id(TableWriter *writer, int64_t id);
void table_writer_turn_page(TableWriter *writer, size_t cell_size);

/* Neighbouring ids differ only in their varint's last byte. */
ALWAYS_INLINE uint8_t *table_writer_put_id(TableWriter *writer, uint8_t *out, int64_t id) {
    if (G_UNLIKELY((uint64_t)(id ^ writer->row_id) >= VARINT_MORE)) {
        table_writer_spell_id(writer, id);
    }
    uint8_t *end = out + writer->id_length;
    memcpy(out, writer->id_bytes, sizeof writer->id_bytes);
    end[-1] = id & (VARINT_MORE - 1);
    return end;
}

/* Takes in the cell that was built after the others. */
ALWAYS_INLINE void table_writer_end_cell(TableWriter *writer, const uint8_t *end) {
    Cells *cells = &writer->cells;
    size_t size = (size_t)(end - (cells->bytes + cells->used));
    if (G_UNLIKELY(!cells_have_room(cells, LEAF_HEADER_BYTES, size))) {
        table_writer_turn_page(writer, size);
    }
    cells_add(cells, size);
    writer->last_id = writer->row_id;
}

/* Add `columns` values after the id, in at most ROW_MAX_BYTES, then end the row. */
ALWAYS_INLINE Row table_writer_begin(TableWriter *writer, int64_t id, int columns) {
    uint8_t *after_length = writer->cells.bytes + writer->cells.used + 1;
    Row row = row_begin(table_writer_put_id(writer, after_length, id), 1 + columns);
    row_null(&row); /* the id is stored only as the cell's key */
    writer->row_id = id;
    return row;
}

ALWAYS_INLINE void table_writer_end(TableWriter *writer, Row row) {
    ptrdiff_t size = row.value - row.record;
    g_assert(size <= ROW_MAX_BYTES && row.type == row.header_end);
    writer->cells.bytes[writer->cells.used] = (uint8_t)size;
    table_writer_end_cell(writer, row.value);
}

/* A column of any size. */
typedef struct {
    uint8_t type; /* SERIAL_BLOB, SERIAL_TEXT or SERIAL_NULL */
    const void *data;
    size_t size;
} LongColumn;

enum {
    MAX_LONG_COLUMNS = 8
};

/* `text` may be NULL. */
static inline LongColumn long_text(const char *text) {
    return text ? (LongColumn){SERIAL_TEXT, text, strlen(text)}
                : (LongColumn){SERIAL_NULL, NULL, 0};
}

/* Ends a row with further columns, which table_writer_begin was not told of. */
void table_writer_end_long(TableWriter *writer, Row row, const LongColumn *columns, size_t count);

static inline void table_writer_add_blob(TableWriter *writer, int64_t id, const uint8_t *data,
                                         size_t size) {
    table_writer_end_long(writer, table_writer_begin(writer, id, 0),
                          &(LongColumn){SERIAL_BLOB, data, size}, 1);
}

typedef struct {
    uint32_t leaf;   /* counted from the writer's first */
    uint32_t offset; /* among that leaf's cells */
} BlankPlace;

/* Ends a row that has adjacent row_blank columns, from `blank` on. */
BlankPlace table_writer_end_with_blanks(TableWriter *writer, Row row, const uint8_t *blank);

/* Sets those columns, at any time before the writer is closed. */
void table_writer_fill(TableWriter *writer, BlankPlace place, const int64_t *values, size_t count);
