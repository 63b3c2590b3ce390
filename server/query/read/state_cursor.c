/* Reads states by id and by ranges of ids: the table has no index. */
#include "server/query/read/state_cursor.h"

#include "server/query/read/tile_reader.h"

/* Places in the table, as schema/trace.sql has them. */
enum {
    COLUMN_REGION = 2,
    COLUMN_DEPTH,
    COLUMN_START,
    COLUMN_DURATION,
    COLUMN_EXCLUSIVE,
    COLUMN_PATH,
    COLUMN_UNFINISHED,
};

Location location_read(Query *query, uint32_t id) {
    Location location = {.id = id, .max_depth = -1};
    sqlite3_stmt *row = query_row(query,
                                  "SELECT max_depth, first_state, states, first_collective, "
                                  "collectives FROM locations WHERE id = ?1",
                                  id, "locations");
    if (row) {
        location.max_depth = MAX(sqlite3_column_int64(row, 0), -1);
        location.states = query_column_range(query, row, 1, "locations");
        location.collectives = query_column_range(query, row, 3, "locations");
    }
    return location;
}

static bool take_state(Query *query, PageReader *rows, int64_t id, State *state) {
    PlainRow row;
    if (!page_reader_get(rows, id, &row)) {
        return false;
    }
    uint64_t region = (uint64_t)row.values[COLUMN_REGION];
    uint64_t depth = (uint64_t)row.values[COLUMN_DEPTH];
    uint64_t start = (uint64_t)row.values[COLUMN_START];
    uint64_t duration = (uint64_t)row.values[COLUMN_DURATION];
    uint64_t last_time = (uint64_t)query->duration_ns;
    if (region >= query->region_count || depth > INT32_MAX || start > last_time ||
        duration > last_time - start) {
        return query_check(query, false, "states");
    }
    *state = (State){
        .id = id,
        .region = (uint32_t)region,
        .path = (uint32_t)row.values[COLUMN_PATH],
        .depth = (uint32_t)depth,
        .start = (int64_t)start,
        .end = (int64_t)(start + duration),
        .is_unfinished = row.values[COLUMN_UNFINISHED],
    };
    return true;
}

bool state_read(Query *query, int64_t id, State *state) {
    sqlite3_stmt *row = QUERY_START(query, "SELECT 1 FROM states WHERE id = ?1", id);
    return query_step(query, row) && take_state(query, page_reader_of(query, "states"), id, state);
}

/* The nearest seek point on one side of a time, or else that end of the location's states. */
static SeekPoint seek(Query *query, const Location *location, int64_t time, SeekSide side) {
    RowRange states = location->states;
    SeekPoint point = {
        .next_state = side == SEEK_AT_OR_BEFORE ? states.first : states.end,
        .open = g_array_new(FALSE, FALSE, sizeof(int64_t)),
    };
    if (time <= 0) {
        point.next_state = states.first;
    } else if (time > query->duration_ns) {
        point.next_state = states.end;
    } else {
        seek_point_read(query, location->id, time, side, &point);
    }
    if (!query_check(query, point.next_state >= states.first && point.next_state <= states.end,
                     "summaries")) {
        point.next_state = states.end;
    }
    return point;
}

int64_t states_at_least(Query *query, const Location *location, Window window) {
    SeekPoint first = seek(query, location, window.from, SEEK_AT_OR_AFTER);
    SeekPoint last = seek(query, location, window.to, SEEK_AT_OR_BEFORE);
    g_array_unref(first.open);
    g_array_unref(last.open);
    return MAX(last.next_state - first.next_state, 0);
}

StateCursor state_cursor_open(Query *query, const Location *location, Window window,
                              int64_t region) {
    SeekPoint point = seek(query, location, window.from, SEEK_AT_OR_BEFORE);
    return (StateCursor){query,
                         window,
                         region,
                         .open_ids = point.open,
                         .ids = {point.next_state, location->states.end},
                         .rows = page_reader_of(query, "states")};
}

static bool next_candidate(StateCursor *cursor, State *state) {
    Query *query = cursor->query;
    if (cursor->next_open < cursor->open_ids->len) {
        int64_t id = g_array_index(cursor->open_ids, int64_t, cursor->next_open++);
        return take_state(query, cursor->rows, id, state);
    }
    if (cursor->ids.first < cursor->ids.end &&
        take_state(query, cursor->rows, cursor->ids.first++, state) &&
        state->start < cursor->window.to) {
        return true;
    }
    cursor->ids.end = cursor->ids.first;
    return false;
}

bool state_cursor_next(StateCursor *cursor, State *state) {
    while (next_candidate(cursor, state)) {
        if (state_overlaps(state, cursor->window) &&
            (cursor->region == ANY_REGION || cursor->region == state->region)) {
            return true;
        }
    }
    return false;
}

void state_cursor_clear(StateCursor *cursor) {
    g_array_unref(cursor->open_ids);
}
