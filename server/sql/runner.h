/* Runs a client's SQL in a child process, where it can be stopped and can't harm the server. */
#pragma once

#include "server/query/query.h"

/* Like query_answer. A statement that is wrong, forbidden or past a limit is a QUERY_ERROR.
 * G_IO_ERROR_BUSY, whose message is for the client, says that too many others are running. */
bool sql_run(const QueryRequest *request, const char *sql, int seconds, QueryAnswer *answer,
             GError **error);
