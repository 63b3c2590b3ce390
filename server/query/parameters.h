/* Reads a request's parameters. A bad one fails the query, and reads as if it were absent. */
#pragma once

#include "server/query/context.h"
#include "server/query/location_set.h"

enum {
    ANY_REGION = -1
};

/* NULL if absent. */
const char *parameter_text(const Query *query, const char *name);

/* Fails, saying what the parameter is for, if it is absent. */
bool parameter_require(Query *query, const char *name, const char *purpose);

typedef struct {
    int64_t least;
    int64_t most;
    int64_t absent;
} IntegerRule;

int64_t parameter_integer(Query *query, const char *name, IntegerRule rule);

/* The index among `choices`, which end in NULL; 0 if absent. */
int parameter_choice(Query *query, const char *name, const char *const *choices);
bool parameter_flag(Query *query, const char *name);

int64_t parameter_time(Query *query, const char *name, int64_t absent);

/* A time that isn't negative; 0 if absent. */
int64_t parameter_duration(Query *query, const char *name);

/* `from` and `to`. The window isn't empty, and may reach beyond the trace. */
Window parameter_window(Query *query);

/* `limit`: the most rows that a list may have. */
int64_t parameter_limit(Query *query);

/* `after`: the `next` of the page before; -1 if absent. */
int64_t parameter_after(Query *query);

/* The id of the region that `region` names, or ANY_REGION. */
int64_t parameter_region(Query *query);

/* `locations`; all of them if absent. */
LocationSet parameter_locations(Query *query);

/* Any list of locations; none if absent. */
LocationSet parameter_location_list(Query *query, const char *name);
