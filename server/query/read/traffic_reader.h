/* Sums up the messages that a location sends in a window, exactly, by receiver and size class. */
#pragma once

#include "server/query/location_set.h"
#include "server/query/read/grid.h"
#include "server/query/read/tally_reader.h"

/* Some messages of one sender, receiver and size class. The tally's values are their flights. */
typedef struct {
    uint32_t sender;
    uint32_t receiver;
    int size_class;
    int64_t send_ns; /* in the bucket in which they are all sent */
    Tally tally;
} Traffic;

typedef struct {
    Query *query;
    TileLayer layer; /* TILE_LAYER_MESSAGES or TILE_LAYER_UNMATCHED_SENDS */
    Window window;
    const LocationSet *locations; /* a message counts if either end is one of them */
    const Grid *grid;             /* NULL for one bucket. `take` may make it coarser */
    void (*take)(void *context, Traffic traffic);
    void *context;
} TrafficSearch;

void traffic_read(const TrafficSearch *search, uint32_t sender);

/* The layer that the parameter `sends` chooses. */
TileLayer parameter_sends(Query *query);

/* The last columns of a table of traffic, which traffic_write_times() fills. */
#define TRAFFIC_TIME_COLUMNS "time_ns", "mean_ns", "bytes_per_second", "longest_ns", "longest"

void traffic_write_times(const TrafficSearch *search, const Tally *tally);
