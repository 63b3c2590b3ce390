/* Activities one by one: a page of those in a window, those of a state, or a single one. Lists are
 * in order of id, which is by location and then end. */
#include "server/query/answers/answers.h"
#include "server/query/parameters.h"
#include "server/query/read/activity_blocks.h"

#include <inttypes.h>

static const char *const COLUMNS[] = {"id",         "location",   "lane",        "kind",  "name",
                                      "object",     "start_ns",   "duration_ns", "bytes", "peer",
                                      "unfinished", "attributes", NULL};

/* json() refuses text that would break the reply. */
#define SELECT_COLUMNS                                                                             \
    "SELECT id, location, lane, kind, name, object, start_ns, duration_ns, bytes, peer, "          \
    "unfinished, json(attributes) "

static void write_row(Reply *reply, sqlite3_stmt *row) {
    int unfinished_column = sqlite3_column_count(row) - 2;
    reply_columns(reply, row, 0, unfinished_column);
    reply_bool(reply, sqlite3_column_int(row, unfinished_column));
    reply_json(reply, (const char *)sqlite3_column_text(row, unfinished_column + 1));
}

typedef struct {
    const char *sql; /* of rows from ?1 to ?2, a window from ?3 to ?4, and perhaps a kind ?5 */
    Window window;
    int kind; /* or ANY_KIND */
    int64_t after;
    int64_t room;
    bool is_cut;
} Listing;

enum {
    ANY_KIND = -1
};

static void list_block(Query *query, Listing *listing, RowRange rows) {
    sqlite3_stmt *row = QUERY_START(query, listing->sql, MAX(rows.first, listing->after + 1),
                                    rows.end, listing->window.from, listing->window.to);
    if (row && listing->kind != ANY_KIND) {
        sqlite3_bind_text(row, 5, activity_kind_names()[listing->kind], -1, SQLITE_STATIC);
    }
    for (; query_step(query, row); listing->room--) {
        if (listing->room == 0) {
            listing->is_cut = true;
            return;
        }
        write_row(&query->reply, row);
        listing->after = sqlite3_column_int64(row, 0);
    }
}

static void list_location(Query *query, Listing *listing, uint32_t location) {
    int kinds = listing->kind == ANY_KIND ? ALL_ACTIVITY_KINDS : 1 << listing->kind;
    BlockCursor blocks = activity_blocks_find(
        query, (BlockSearch){location, listing->window, kinds, listing->after});
    for (ActivityBlock block; !listing->is_cut && activity_blocks_next(&blocks, &block);) {
        list_block(query, listing, block.rows);
    }
}

/* A page begins on the location where the one before ended. */
static uint32_t first_location(Query *query, int64_t after) {
    sqlite3_stmt *row = QUERY_START(
        query, "SELECT location FROM activities WHERE id <= ?1 ORDER BY id DESC LIMIT 1", after);
    return query_step(query, row) ? (uint32_t)sqlite3_column_int64(row, 0) : 0;
}

void answer_activities(Query *query) {
    g_auto(LocationSet) locations = parameter_locations(query);
    Listing listing = {
        .sql = SELECT_COLUMNS ACTIVITIES_IN_WINDOW "AND (?5 IS NULL OR kind = ?5) ORDER BY id",
        .window = parameter_window(query),
        .kind = parameter_text(query, "kind")
                    ? parameter_choice(query, "kind", activity_kind_names())
                    : ANY_KIND,
        .after = parameter_after(query),
        .room = parameter_limit(query),
    };
    reply_begin_table(&query->reply, "activities", COLUMNS);
    for (uint32_t id = first_location(query, listing.after);
         id < query->location_count && !listing.is_cut && !query->error; id++) {
        if (location_set_has(&locations, id)) {
            list_location(query, &listing, id);
        }
    }
    reply_end_table(&query->reply);
    query_end_page(query, listing.is_cut ? listing.after : NO_NEXT_PAGE);
}

bool write_state_activities(Query *query, uint32_t location, Window state, int64_t limit) {
    /* The state's end is ?4 - 1. A span that only touches the state belongs to its neighbour. */
    Listing listing = {
        .sql = SELECT_COLUMNS ACTIVITIES_IN_ROWS
        "AND (start_ns BETWEEN ?3 AND ?4 - 1 - (duration_ns > 0) OR "
        "start_ns + duration_ns BETWEEN ?3 + 1 AND ?4 - 1) ORDER BY id",
        .window = {state.from, state.to + 1},
        .kind = ANY_KIND,
        .after = -1,
        .room = limit,
    };
    reply_begin_table(&query->reply, "activities", COLUMNS);
    list_location(query, &listing, location);
    reply_end_table(&query->reply);
    return listing.is_cut;
}

void answer_activity(Query *query) {
    sqlite3_stmt *row =
        QUERY_START(query, SELECT_COLUMNS "FROM activities WHERE id = ?1", query->path_id);
    if (!query_step(query, row)) {
        query_fail(query, QUERY_ERROR_NOT_FOUND, "this trace has no activity %" PRId64,
                   query->path_id);
        return;
    }
    reply_begin_record(&query->reply, "activity", COLUMNS);
    write_row(&query->reply, row);
    reply_end_table(&query->reply);
}
