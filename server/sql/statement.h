/* Answers one statement of a client's SQL. It may take any time, so only the child calls it. */
#pragma once

#include "server/query/context.h"

/* Begins and writes the reply of an open query. Returns whether rows were left out. */
bool sql_answer(Query *query, const char *sql);
