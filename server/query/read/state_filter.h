/* Which states a search is after, and what the tiles of totals say about them. */
#pragma once

#include "server/query/read/state_cursor.h"
#include "server/query/read/tile_reader.h"

typedef struct {
    int64_t region;  /* the only one that matches, or ANY_REGION */
    bool *is_member; /* by region; NULL if all match */
    int64_t min_duration;
} StateFilter;

/* `region` is an id or ANY_REGION. */
StateFilter state_filter_of_region(const Query *query, int64_t region);

/* Reads `region`, `pattern`, `category` and `min_duration`, all of which must hold. */
StateFilter parameter_state_filter(Query *query);

void state_filter_clear(StateFilter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StateFilter, state_filter_clear)

static inline bool state_filter_matches(const StateFilter *filter, const State *state) {
    return (!filter->is_member || filter->is_member[state->region]) &&
           state->end - state->start >= filter->min_duration;
}

/* Reads the duration of the longest state of the filter's regions that ends in a tile: 0 if they
 * are only open there, and -1 if not even that. Leaves `longest` as it is, and returns false, if
 * the tile isn't stored. */
bool state_filter_read_longest(Query *query, const StateFilter *filter, Tile tile,
                               int64_t *longest);

/* Reads the matches that start before `ends.to` and end at or after `ends.from`. */
StateCursor state_filter_open(Query *query, const StateFilter *filter, const Location *location,
                              Window ends);
bool state_filter_next(const StateFilter *filter, StateCursor *cursor, State *state);
