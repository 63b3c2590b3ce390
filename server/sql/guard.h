/* Confines a connection to reading its own tables. What isn't listed as allowed is refused, so a
 * newer SQLite, or one built with more extensions, opens nothing new. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>

enum {
    SQL_MAX_MEMORY_MIB = 512,
    SQL_MAX_VALUE_MIB = 16,
};

/* The limit on memory holds for the whole process. On failure, the connection has the cause. */
bool sql_guard(sqlite3 *db);
