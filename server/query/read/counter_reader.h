/* Reads a counter into buckets: from tiles where they are stored, and from samples elsewhere. */
#pragma once

#include "schema/curve.h"
#include "server/query/read/grid.h"

typedef struct {
    int64_t id;
    CounterMode mode;
    bool counts_cpu_events;
    char *unit;
} Counter;

/* Fails the query if there is no counter of that name. */
Counter counter_find(Query *query, const char *name);
void counter_clear(Counter *counter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Counter, counter_clear)

/* One counter's samples on one location. */
typedef struct {
    int64_t id;
    uint32_t location;
    Curve curve; /* before any sample */
    RowRange samples;
} Series;

/* Returns false if the location has no samples of the counter. */
bool series_find(Query *query, const Counter *counter, uint32_t location, Series *series);

/* Fills a CurveBucket for each bucket of the grid. */
void series_read(Query *query, const Series *series, const Grid *grid, CurveBucket *buckets);
