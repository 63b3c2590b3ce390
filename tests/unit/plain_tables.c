/* Reads whole tables, and prefers the obvious method to the fast one. */
#include "tests/unit/plain_tables.h"

static sqlite3_stmt *prepare(sqlite3 *db, const char *sql) {
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK) {
        g_error("%s: %s", sql, sqlite3_errmsg(db));
    }
    return statement;
}

static json_t *cell_json(sqlite3_stmt *row, int column) {
    switch (sqlite3_column_type(row, column)) {
    case SQLITE_NULL:
        return json_null();
    case SQLITE_INTEGER:
        return json_integer(sqlite3_column_int64(row, column));
    case SQLITE_FLOAT:
        return json_real(sqlite3_column_double(row, column));
    default:
        return json_string((const char *)sqlite3_column_text(row, column));
    }
}

json_t *plain_select(sqlite3 *db, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sql = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(sqlite3_stmt) row = prepare(db, sql);
    json_t *rows = json_array();
    while (sqlite3_step(row) == SQLITE_ROW) {
        json_t *fields = json_object();
        for (int i = 0; i < sqlite3_column_count(row); i++) {
            json_object_set_new(fields, sqlite3_column_name(row, i), cell_json(row, i));
        }
        json_array_append_new(rows, fields);
    }
    g_assert_cmpint(sqlite3_reset(row), ==, SQLITE_OK);
    return rows;
}

void assert_rows(const json_t *rows, const json_t *expected) {
    g_assert_cmpuint(json_array_size(rows), ==, json_array_size(expected));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        json_t *wanted = json_array_get(expected, i);
        const char *key = NULL;
        json_t *value = NULL;
        json_object_foreach(wanted, key, value) {
            if (!json_equal(json_object_get(row, key), value)) {
                g_error("row %zu is %s, not %s", i, json_dumps(row, 0), json_dumps(wanted, 0));
            }
        }
    }
}

GArray *plain_keyed_states(sqlite3 *db, const char *key, const char *condition) {
    g_autofree char *sql = g_strdup_printf(
        "SELECT start_ns, start_ns + duration_ns, %s FROM states WHERE %s ORDER BY id", key,
        condition);
    g_autoptr(sqlite3_stmt) row = prepare(db, sql);
    GArray *states = g_array_new(FALSE, FALSE, sizeof(Slice));
    while (sqlite3_step(row) == SQLITE_ROW) {
        Slice state = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                       sqlite3_column_int64(row, 2)};
        g_array_append_val(states, state);
    }
    return states;
}

GArray *plain_states(sqlite3 *db, int64_t location, int64_t depth) {
    g_autoptr(GString) condition = g_string_new(NULL);
    g_string_printf(condition, "location = %" G_GINT64_FORMAT, location);
    if (depth != ALL_DEPTHS) {
        g_string_append_printf(condition, " AND depth = %" G_GINT64_FORMAT, depth);
    }
    return plain_keyed_states(db, "region", condition->str);
}

static int compare_starts(const void *first, const void *second) {
    int64_t a = ((const Slice *)first)->from;
    int64_t b = ((const Slice *)second)->from;
    return (a > b) - (a < b);
}

/* A slice, of no region yet, from each start or end of a state to the next. */
static GArray *cut_at_every_edge(const GArray *states) {
    GArray *slices = g_array_new(FALSE, FALSE, sizeof(Slice));
    for (guint i = 0; i < states->len; i++) {
        const Slice *state = &g_array_index(states, Slice, i);
        const Slice edges[] = {{state->from, state->from, -1}, {state->to, state->to, -1}};
        g_array_append_vals(slices, edges, G_N_ELEMENTS(edges));
    }
    g_array_sort(slices, compare_starts);
    for (guint i = 1; i < slices->len; i++) {
        g_array_index(slices, Slice, i - 1).to = g_array_index(slices, Slice, i).from;
    }
    return slices;
}

/* Paints the states over each other, in the order in which they were entered. */
GArray *plain_exclusive_slices(const GArray *states) {
    g_autoptr(GArray) cut = cut_at_every_edge(states);
    Slice *slices = (Slice *)cut->data;
    guint first = 0;
    for (guint i = 0; i < states->len; i++) {
        const Slice *state = &g_array_index(states, Slice, i);
        while (slices[first].from < state->from) {
            first++;
        }
        for (guint covered = first; slices[covered].from < state->to; covered++) {
            slices[covered].region = state->region;
        }
    }
    GArray *painted = g_array_new(FALSE, FALSE, sizeof(Slice));
    for (guint i = 0; i < cut->len; i++) {
        if (slices[i].region >= 0 && slices[i].from < slices[i].to) {
            g_array_append_val(painted, slices[i]);
        }
    }
    return painted;
}
