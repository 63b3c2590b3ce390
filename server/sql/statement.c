#include "server/sql/statement.h"

#include "schema/trace_file.h"
#include "server/query/parameters.h"
#include "server/sql/guard.h"

#define ONLY_READING "only a SELECT may run here"

static void explain_failure(Query *query) {
    const char *message = sqlite3_errmsg(query->db);
    switch (sqlite3_errcode(query->db)) {
    case SQLITE_AUTH:
        query_fail(query, QUERY_ERROR_BAD_PARAMETER, "%s: " ONLY_READING, message);
        break;
    case SQLITE_NOMEM:
        query_fail(query, QUERY_ERROR_BAD_PARAMETER,
                   "the query needs more than %d MiB of memory: sort or group fewer rows, or "
                   "download the database",
                   SQL_MAX_MEMORY_MIB);
        break;
    case SQLITE_TOOBIG:
        query_fail(query, QUERY_ERROR_BAD_PARAMETER, "%s: a value may have %d MiB", message,
                   SQL_MAX_VALUE_MIB);
        break;
    case SQLITE_CORRUPT:
    case SQLITE_IOERR:
        trace_file_fail(query->db, &query->error);
        break;
    default:
        query_fail(query, QUERY_ERROR_BAD_PARAMETER, "%.500s", message);
    }
}

static bool holds_statement(sqlite3 *db, const char *sql) {
    g_autoptr(sqlite3_stmt) statement = NULL;
    return sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK || statement;
}

static sqlite3_stmt *prepare(Query *query, const char *sql) {
    sqlite3_stmt *statement = NULL;
    const char *rest = NULL;
    if (!sql_guard(query->db) ||
        sqlite3_prepare_v2(query->db, sql, -1, &statement, &rest) != SQLITE_OK) {
        explain_failure(query);
    } else if (!statement) {
        query_fail(query, QUERY_ERROR_BAD_PARAMETER, "the SQL holds no statement");
    } else if (holds_statement(query->db, rest)) {
        query_fail(query, QUERY_ERROR_BAD_PARAMETER, "only one statement may run at a time");
    } else if (!sqlite3_stmt_readonly(statement) || sqlite3_column_count(statement) == 0) {
        /* The authorizer isn't asked about VACUUM. */
        query_fail(query, QUERY_ERROR_BAD_PARAMETER, ONLY_READING);
    }
    return statement;
}

static char *format_as_array(const LocationSet *locations) {
    GString *text = g_string_new("[");
    for (uint32_t i = 0; i < locations->count; i++) {
        g_string_append_printf(text, "%s%u", i > 0 ? "," : "", locations->ids[i]);
    }
    return g_string_free(g_string_append_c(text, ']'), FALSE);
}

static void bind_view(Query *query, sqlite3_stmt *statement) {
    Window window = parameter_window(query);
    g_auto(LocationSet) locations = parameter_locations(query);
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *name = sqlite3_bind_parameter_name(statement, i);
        if (g_strcmp0(name, ":from") == 0) {
            sqlite3_bind_int64(statement, i, window.from);
        } else if (g_strcmp0(name, ":to") == 0) {
            sqlite3_bind_int64(statement, i, window.to);
        } else if (g_strcmp0(name, ":locations") == 0) {
            sqlite3_bind_text(statement, i, format_as_array(&locations), -1, g_free);
        } else {
            query_fail(query, QUERY_ERROR_BAD_PARAMETER,
                       "unknown parameter %.100s: a query may use :from, :to and :locations",
                       name ? name : "?");
            return;
        }
    }
}

static void write_cell(Reply *reply, sqlite3_stmt *row, int column) {
    if (sqlite3_column_type(row, column) != SQLITE_BLOB) {
        reply_columns(reply, row, column, column + 1);
        return;
    }
    const uint8_t *bytes = sqlite3_column_blob(row, column);
    g_autoptr(GString) digits = g_string_new(NULL);
    for (int i = 0; i < sqlite3_column_bytes(row, column); i++) {
        g_string_append_printf(digits, "%02X", bytes[i]);
    }
    reply_text(reply, digits->str);
}

/* Returns whether there are more than `limit`. */
static bool write_rows(Query *query, sqlite3_stmt *row, int64_t limit) {
    Reply *reply = &query->reply;
    for (int64_t written = 0; query_may_go_on(query); written++) {
        int status = sqlite3_step(row);
        if (status != SQLITE_ROW && status != SQLITE_DONE) {
            explain_failure(query);
        }
        if (status != SQLITE_ROW || written == limit) {
            return status == SQLITE_ROW;
        }
        reply_begin_element_array(reply);
        for (int i = 0; i < sqlite3_column_count(row) && query_may_go_on(query); i++) {
            write_cell(reply, row, i);
        }
        reply_end_array(reply);
    }
    return false;
}

static bool write_result(Query *query, sqlite3_stmt *statement, int64_t limit) {
    Reply *reply = &query->reply;
    int count = sqlite3_column_count(statement);
    g_auto(GStrv) names = g_new0(char *, count + 1);
    reply_begin_array(reply, "columns");
    for (int i = 0; i < count; i++) {
        names[i] = g_strdup(sqlite3_column_name(statement, i));
        reply_text(reply, names[i]);
    }
    reply_end_array(reply);
    reply_begin_list(reply, "rows", (const char *const *)names);
    bool is_cut = write_rows(query, statement, limit);
    reply_end_table(reply);
    reply_bool(reply_key(reply, "truncated"), is_cut);
    return is_cut;
}

bool sql_answer(Query *query, const char *sql) {
    static const char *const FORMATS[] = {"json", "csv", NULL};
    reply_init(&query->reply, parameter_choice(query, "format", FORMATS) == 1, NULL);
    int64_t limit = parameter_limit(query);
    g_autoptr(sqlite3_stmt) statement = query->error ? NULL : prepare(query, sql);
    bind_view(query, statement);
    return !query->error && write_result(query, statement, limit);
}
