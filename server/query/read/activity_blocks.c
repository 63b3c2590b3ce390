#include "server/query/read/activity_blocks.h"

enum {
    COLUMN_ONWARD = 5
};

static bool is_sound(const ActivityBlock *block) {
    return block->rows.end - block->rows.first <= ACTIVITY_BLOCK_ROWS && block->earliest >= 0 &&
           block->earliest <= block->latest && block->latest <= MAX_TIME_NS;
}

/* The table's key finds the first block. Blocks are in order of their ends, so `onward_ns` says
 * where to stop. */
BlockCursor activity_blocks_find(Query *query, BlockSearch search) {
    sqlite3_stmt *row = QUERY_START(
        query,
        "SELECT first_row, rows, earliest_ns, latest_ns, kinds, onward_ns FROM activity_blocks "
        "WHERE location = ?1 AND latest_ns >= max(?2, ifnull((SELECT iif(location = ?1, "
        "start_ns + duration_ns, 0) FROM activities WHERE id = ?5), 0)) AND first_row + rows - 1 > "
        "?5 "
        "AND (earliest_ns < ?3 AND kinds & ?4 OR onward_ns >= ?3) ORDER BY latest_ns, first_row",
        search.location, search.window.from, search.window.to, search.kinds, search.after);
    return (BlockCursor){query, row, search.window.to};
}

bool activity_blocks_next(BlockCursor *cursor, ActivityBlock *block) {
    Query *query = cursor->query;
    sqlite3_stmt *row = cursor->row;
    if (!query_step(query, row) || sqlite3_column_int64(row, COLUMN_ONWARD) >= cursor->to) {
        return false;
    }
    *block = (ActivityBlock){
        .rows = query_column_range(query, row, 0, "activity_blocks"),
        .earliest = sqlite3_column_int64(row, 2),
        .latest = sqlite3_column_int64(row, 3),
        .kinds = sqlite3_column_int(row, 4),
    };
    return query_check(query, is_sound(block), "activity_blocks");
}
