/* Writes messages into a reply, by the numbers that read/message_search.h finds. */
#pragma once

#include "server/query/context.h"

/* Writes the tables `messages` and `unmatched`. */
void messages_write(Query *query, const GArray *numbers);

/* Writes one matched message as the reply's fields. Returns false if there is none of that id. */
bool message_write(Query *query, int64_t id);
