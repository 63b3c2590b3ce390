#include "ingest/command/report.h"

#include "schema/trace_file.h"

static const char REPORT_SQL[] =
    "SELECT printf('%s, %.9g s: %,d locations, %,d states, %,d messages, %,d counter samples',"
    "              format, duration_ns / 1e9, locations, states, messages, counter_samples)"
    "FROM trace UNION ALL "
    "SELECT printf('%s: %s (%,d): %s', severity, kind, count, message) FROM findings";

void report_line(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GRegex) controls = g_regex_new("\\p{Cc}", 0, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(controls, valid, -1, 0, " ", 0, NULL);
    fprintf(stream, "%s\n", plain);
}

bool report_trace(const char *path, GError **error) {
    g_autoptr(sqlite3) db = trace_file_open(path, error);
    if (!db) {
        return false;
    }
    g_autoptr(sqlite3_stmt) lines = NULL;
    if (sqlite3_prepare_v2(db, REPORT_SQL, -1, &lines, NULL) != SQLITE_OK) {
        return trace_file_fail(db, error);
    }
    report_line(stdout, "Wrote %s", path);
    while (sqlite3_step(lines) == SQLITE_ROW) {
        report_line(stdout, "%s", sqlite3_column_text(lines, 0));
    }
    return true;
}
