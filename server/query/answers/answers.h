/* The queries. Each reads its parameters and writes its reply; query.c gives it its name. */
#pragma once

#include "server/query/context.h"

void answer_locations(Query *query);
void answer_regions(Query *query);
void answer_counters(Query *query);
void answer_timeline(Query *query);
void answer_series(Query *query);
void answer_profile(Query *query);
void answer_states(Query *query);
void answer_state(Query *query);
void answer_state_at(Query *query);
void answer_messages(Query *query);

/* The reply of the queries that pick one state. */
void write_state_details(Query *query, int64_t id);
