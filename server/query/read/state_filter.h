/* Which states a search is after, and what the tiles of totals say about them. */
#pragma once

#include "server/query/read/state_cursor.h"
#include "server/query/read/tile_reader.h"

typedef struct {
    int64_t region;  /* the only one that matches, or ANY_REGION */
    bool *is_member; /* by region; NULL if all match */
    int64_t min_duration;
    int64_t max_duration; /* included; MAX_TIME_NS for any */
} StateFilter;

/* `region` is an id or ANY_REGION. */
StateFilter state_filter_of_region(const Query *query, int64_t region);

/* Reads `region`, `pattern`, `category`, `min_duration` and `max_duration`. All must hold. */
StateFilter parameter_state_filter(Query *query);

void state_filter_clear(StateFilter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StateFilter, state_filter_clear)

static inline bool state_filter_matches(const StateFilter *filter, const State *state) {
    return (!filter->is_member || filter->is_member[state->region]) &&
           state->end - state->start >= filter->min_duration &&
           state->end - state->start <= filter->max_duration;
}

typedef enum {
    BIN_OUTSIDE,
    BIN_PARTLY, /* a bound on the duration lies within it */
    BIN_INSIDE,
} BinFit;

BinFit state_filter_fit(const StateFilter *filter, uint32_t duration_bin);

/* Adds the states of the filter's regions that end in a tile, whatever their duration, to
 * DURATION_BINS `bins`. Returns false if the tile isn't stored. */
bool state_filter_read_bins(Query *query, const StateFilter *filter, Tile tile, int64_t *bins);

/* Reads a bound on the matches that end in a tile: 0 if the filter's regions are only open there,
 * and -1 if not even that. Leaves `longest` as it is if the tile isn't stored. Returns whether a
 * bound that reaches `min_duration` proves that a match touches the tile. */
bool state_filter_read_longest(Query *query, const StateFilter *filter, Tile tile,
                               int64_t *longest);

/* Reads the matches that start before `ends.to` and end at or after `ends.from`. */
StateCursor state_filter_open(Query *query, const StateFilter *filter, const Location *location,
                              Window ends);
bool state_filter_next(const StateFilter *filter, StateCursor *cursor, State *state);
