/* Small traces written out event by event, and what the real ingest makes of them. */
#pragma once

#include "schema/trace_file.h"

/* A script is events between semicolons, with times in nanoseconds:
 *
 *   at LOCATION                      the following events are that location's; at first, 0's
 *   TIME enter NAME                  TIME leave NAME               TIME other
 *   TIME send PEER BYTES [REQUEST]   TIME receive PEER BYTES [REQUEST]
 *   TIME post REQUEST                TIME complete REQUEST         TIME cancel REQUEST
 *   TIME sample NAME VALUE [TARGET]  TIME state NAME DURATION      TIME instant NAME
 *   TIME barrier START
 *   thread=LOCATION                  it belongs to the process of the location before it
 *   floats=LOCATION                  its clock has an origin of its own
 *   corrected                        the clocks are corrected
 *   unsorted                         the events go through the sort, as a mixed stream's do
 *
 * A last word in braces is the event's attributes. Each location is a process, unless said
 * otherwise. Returns NULL, with `error` set, if the trace is refused. */
sqlite3 *scripted_trace_try(const char *script, GError **error);
sqlite3 *scripted_trace(const char *script);

/* A statement's rows between commas, and their columns between spaces. */
char *rows_as_text(sqlite3 *db, const char *sql);

#define assert_selects(db, sql, expected)                                                          \
    G_STMT_START {                                                                                 \
        g_autofree char *selected = rows_as_text(db, sql);                                         \
        g_assert_cmpstr(selected, ==, expected);                                                   \
    }                                                                                              \
    G_STMT_END

#define FINDINGS "SELECT kind, count FROM findings"
