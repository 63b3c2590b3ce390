#include "server/query/read/activity_blocks.h"

static bool is_sound(const ActivityBlock *block) {
    return block->rows.end - block->rows.first <= ACTIVITY_BLOCK_ROWS && block->earliest >= 0 &&
           block->earliest <= block->latest && block->latest <= MAX_TIME_NS;
}

GArray *activity_blocks_read(Query *query, uint32_t location, Window window, int kinds) {
    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(ActivityBlock));
    sqlite3_stmt *row = QUERY_START(
        query,
        "SELECT first_row, rows, earliest_ns, latest_ns, kinds FROM activity_blocks WHERE "
        "location = ?1 AND latest_ns >= ?2 AND earliest_ns < ?3 AND kinds & ?4 ORDER BY first_row",
        location, window.from, window.to, kinds);
    while (query_step(query, row)) {
        ActivityBlock block = {
            .rows = query_column_range(query, row, 0, "activity_blocks"),
            .earliest = sqlite3_column_int64(row, 2),
            .latest = sqlite3_column_int64(row, 3),
            .kinds = sqlite3_column_int(row, 4),
        };
        if (query_check(query, is_sound(&block), "activity_blocks")) {
            g_array_append_val(blocks, block);
        }
    }
    return blocks;
}
