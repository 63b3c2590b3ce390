/* The queries. Each reads its parameters and writes its reply; query.c gives it its name. */
#pragma once

#include "server/query/context.h"

void answer_locations(Query *query);
void answer_regions(Query *query);
void answer_counters(Query *query);
