/* Finds the header of a CSV trace, below any title, and splits the rows under it. */
#pragma once

#include "ingest/base/vector.h"
#include "ingest/readers/csv/columns.h"
#include "ingest/readers/line_reader.h"

#include <csv.h>

typedef struct {
    LineReader *lines;
    char separator;
    Columns columns;
    GPtrArray *headings; /* without the empty ones at the end */

    /* The current row. Cells have no spaces around them. */
    VECTOR(char *) cells;
    int64_t line;
    bool is_ended; /* by a newline */

    struct csv_parser parser;
    GString *text; /* of the cells, each with its zero */
    VECTOR(size_t) starts;
    bool is_row_whole;
} Table;

/* Takes over the file. If no line has all the needed columns, the best one is the header. */
Table *table_new(LineReader *lines);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Moves to the next row that is neither empty nor a comment. Returns false after the last, and
 * also with an error. */
bool table_next(Table *table, GError **error);

/* "" where the table or the row has no such column. */
static inline const char *table_cell(const Table *table, ColumnRole role) {
    size_t place = (size_t)table->columns.places[role];
    return place < table->cells.count ? table->cells.items[place] : "";
}

/* Refuses the file with a sentence that goes on from "Line N ". */
bool table_refuse(const Table *table, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
