#include "ingest/readers/csv/table.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_TITLE_LINES = 200,
    PARSER_BLOCK_BYTES = 16 * 1024,
};

static void take_cell(void *text, size_t length, void *context) {
    Table *table = context;
    *VECTOR_PUSH(table->starts) = table->text->len;
    g_string_append_len(table->text, text, (gssize)length + 1);
}

static void end_row(int ending G_GNUC_UNUSED, void *context) {
    ((Table *)context)->is_row_whole = true;
}

static void begin_row(Table *table) {
    g_string_truncate(table->text, 0);
    table->starts.count = 0;
    table->cells.count = 0;
    table->is_row_whole = false;
}

static void feed(Table *table, const TextLine *line) {
    csv_parse(&table->parser, line->text, line->length, take_cell, end_row, table);
    csv_parse(&table->parser, "\n", 1, take_cell, end_row, table);
    table->is_ended = line->is_ended;
}

/* libcsv has trimmed the cells that had no quotes. Returns how many there are up to the last that
 * isn't empty. */
static size_t list_cells(Table *table) {
    size_t filled = 0;
    for (size_t i = 0; i < table->starts.count; i++) {
        char *cell = table->text->str + table->starts.items[i];
        size_t end = i + 1 < table->starts.count ? table->starts.items[i + 1] : table->text->len;
        if (*cell && (*cell == ' ' || table->text->str[end - 2] == ' ')) {
            g_strstrip(cell);
        }
        *VECTOR_PUSH(table->cells) = cell;
        filled = *cell ? i + 1 : filled;
    }
    return filled;
}

static void try_header(Table *table, const TextLine *line, char separator) {
    begin_row(table);
    csv_set_delim(&table->parser, separator);
    feed(table, line);
    csv_fini(&table->parser, NULL, NULL, NULL); /* a title may leave a quote open */
    size_t count = list_cells(table);
    Columns columns = columns_of_header(table->cells.items, count);
    if (columns_count_needed(&columns) > columns_count_needed(&table->columns)) {
        table->separator = separator;
        table->columns = columns;
        table->line = line->number;
        g_ptr_array_set_size(table->headings, 0);
        for (size_t i = 0; i < count; i++) {
            g_ptr_array_add(table->headings, g_strdup(table->cells.items[i]));
        }
    }
}

static void find_header(Table *table) {
    char separators[] = ",;\t|";
    TextLine line = {0};
    while (columns_count_needed(&table->columns) < NEEDED_COLUMNS &&
           line.number < MAX_TITLE_LINES && line_reader_next(table->lines, &line)) {
        if (g_str_has_prefix(line.text, "sep=") && line.text[strlen("sep=")]) {
            separators[0] = line.text[strlen("sep=")];
        }
        for (const char *separator = separators; *separator; separator++) {
            if (strchr(line.text, *separator)) {
                try_header(table, &line, *separator);
            }
        }
    }
    csv_set_delim(&table->parser, table->separator);
}

Table *table_new(LineReader *lines) {
    Table *table = g_new(Table, 1);
    *table = (Table){
        .lines = lines,
        .columns = columns_of_header(NULL, 0),
        .headings = g_ptr_array_new_with_free_func(g_free),
        .text = g_string_new(NULL),
    };
    csv_init(&table->parser, CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_blk_size(&table->parser, PARSER_BLOCK_BYTES);
    find_header(table);
    return table;
}

void table_free(Table *table) {
    line_reader_free(table->lines);
    csv_free(&table->parser);
    g_ptr_array_unref(table->headings);
    g_string_free(table->text, TRUE);
    g_free(table->cells.items);
    g_free(table->starts.items);
    g_free(table);
}

bool table_refuse(const Table *table, GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = printable_name(sentence);
    return ingest_refuse(error, "Line %" PRId64 " %s", table->line, printable);
}

static bool refuse_open_quote(const Table *table, GError **error) {
    return table_refuse(table, error,
                        "opens a quote and does not close it. Write a quote inside a cell twice, "
                        "and put the whole cell in quotes.");
}

/* A cell may hold line breaks, but one that also holds a row's worth of separators is the work of
 * a stray quote that a later one happened to close. */
static bool has_swallowed_rows(const Table *table) {
    size_t separators = 0;
    for (size_t i = 0; i < table->text->len; i++) {
        separators += table->text->str[i] == table->separator;
    }
    return separators + 1 >= table->headings->len;
}

/* Reads on until the quote that the row's first line left open is closed. */
static bool finish_row(Table *table, GError **error) {
    size_t bytes = 0;
    for (TextLine line; !table->is_row_whole; bytes += line.length + 1) {
        if (bytes > MAX_LINE_BYTES || !line_reader_next(table->lines, &line)) {
            if (bytes == 0) {
                line_reader_note_cut(table->lines);
                return false;
            }
            return refuse_open_quote(table, error);
        }
        feed(table, &line);
    }
    return !has_swallowed_rows(table) || refuse_open_quote(table, error);
}

/* A first cell such as "#3" is a name, unless that column holds times. */
static bool is_comment(const Table *table, const TextLine *line) {
    return *line->text == '#' &&
           (table->columns.places[COLUMN_TIME] == 0 || !strchr(line->text, table->separator));
}

bool table_next(Table *table, GError **error) {
    for (TextLine line; line_reader_next(table->lines, &line);) {
        if (is_comment(table, &line)) {
            continue;
        }
        begin_row(table);
        table->line = line.number;
        feed(table, &line);
        if (!table->is_row_whole && !finish_row(table, error)) {
            return false;
        }
        if (list_cells(table) > 0) {
            return true;
        }
    }
    return false;
}
