/* Fills the tables that are small enough for INSERT, once the large ones are written. */
#pragma once

#include "ingest/tables/output.h"
#include "schema/trace_file.h"

bool small_tables_write(sqlite3 *db, const Output *output, GError **error);
