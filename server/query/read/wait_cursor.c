/* The waits come from their pages, and one statement steps through their further causes. */
#include "server/query/read/wait_cursor.h"

#include <string.h>

/* Places in the table, as schema/trace.sql has them. */
enum {
    COLUMN_LOCATION = 1,
    COLUMN_START,
    COLUMN_DURATION,
    COLUMN_KIND,
    COLUMN_PARTNER,
    COLUMN_CAUSE,
    COLUMN_STATE,
    COLUMN_PATH,
    COLUMN_CAUSE_PATH,
    COLUMN_CAUSE_NS,
};

static int64_t id_or_none(const PlainRow *row, int column) {
    return row->types[column] == SERIAL_NULL ? -1 : row->values[column];
}

static bool has_kind(const PlainRow *row, WaitKind kind) {
    size_t length = strlen(WAIT_KIND_NAMES[kind]);
    return row->types[COLUMN_KIND] >= SERIAL_TEXT && row->values[COLUMN_KIND] == (int64_t)length &&
           memcmp(row->text, WAIT_KIND_NAMES[kind], length) == 0;
}

static bool find_kind(WaitCursor *cursor, const PlainRow *row) {
    for (int tried = 0; tried < WAIT_KIND_COUNT; tried++) {
        if (has_kind(row, cursor->kind)) {
            return true;
        }
        cursor->kind = (cursor->kind + 1) % WAIT_KIND_COUNT;
    }
    return false;
}

static bool add_share(Query *query, CauseShare share, WaitRow *wait, int64_t *rest_ns) {
    bool is_sound = share.location < query->location_count && share.ns > 0 && share.ns <= *rest_ns;
    if (query_check(query, is_sound, "waits")) {
        wait->causes.shares[wait->causes.count++] = share;
        *rest_ns -= share.ns;
    }
    return is_sound;
}

static bool add_further_causes(WaitCursor *cursor, WaitRow *wait, int64_t rest_ns) {
    Query *query = cursor->query;
    if (!query_check(query, wait->id < INT64_MAX / MAX_CAUSE_SHARES, "waits")) {
        return false;
    }
    int64_t first = wait->id * MAX_CAUSE_SHARES;
    if (!cursor->causes) {
        cursor->causes = QUERY_START(query,
                                     "SELECT id, cause, ifnull(cause_path, -1), cause_ns "
                                     "FROM further_causes WHERE id > ?1",
                                     first);
    }
    sqlite3_stmt *row = cursor->causes;
    while (rest_ns > 0 && wait->causes.count < MAX_CAUSE_SHARES && query_step(query, row)) {
        int64_t id = sqlite3_column_int64(row, 0);
        if (id >= first + MAX_CAUSE_SHARES) {
            break;
        }
        if (id > first) {
            CauseShare share = {(uint32_t)sqlite3_column_int64(row, 1),
                                (uint32_t)sqlite3_column_int64(row, 2),
                                sqlite3_column_int64(row, 3)};
            add_share(query, share, wait, &rest_ns);
        }
    }
    return query_check(query, rest_ns == 0, "further_causes");
}

static bool take_span(Query *query, const PlainRow *row, Window *span) {
    int64_t start = row->values[COLUMN_START];
    int64_t duration = row->values[COLUMN_DURATION];
    bool is_sound = start >= 0 && start <= MAX_TIME_NS && duration >= 0 && duration <= MAX_TIME_NS;
    *span = is_sound ? (Window){start, start + duration} : (Window){0};
    return query_check(query, is_sound, "waits");
}

/* The wait has its id and its span. */
static bool take_rest(WaitCursor *cursor, const PlainRow *row, WaitRow *wait) {
    Query *query = cursor->query;
    wait->location = (uint32_t)row->values[COLUMN_LOCATION];
    wait->partner = (uint32_t)row->values[COLUMN_PARTNER];
    wait->state = id_or_none(row, COLUMN_STATE);
    wait->call_path = (uint32_t)id_or_none(row, COLUMN_PATH);
    wait->causes.count = 0;
    bool is_sound = find_kind(cursor, row) && wait->location < query->location_count &&
                    wait->partner < query->location_count;
    wait->kind = cursor->kind;
    CauseShare share = {(uint32_t)row->values[COLUMN_CAUSE],
                        (uint32_t)id_or_none(row, COLUMN_CAUSE_PATH), row->values[COLUMN_CAUSE_NS]};
    int64_t rest_ns = wait->span.to - wait->span.from;
    return query_check(query, is_sound, "waits") && add_share(query, share, wait, &rest_ns) &&
           (rest_ns == 0 || add_further_causes(cursor, wait, rest_ns));
}

WaitCursor wait_cursor_open(Query *query, RowRange ids, Window window) {
    return (WaitCursor){query, page_reader_of(query, "waits"), ids, window, .causes = NULL};
}

bool wait_cursor_next(WaitCursor *cursor, WaitRow *wait) {
    PlainRow row;
    while (cursor->ids.first < cursor->ids.end) {
        wait->id = cursor->ids.first++;
        if (!page_reader_get(cursor->rows, wait->id, &row) ||
            !take_span(cursor->query, &row, &wait->span)) {
            return false;
        }
        if (wait->span.from < cursor->window.to && wait->span.to > cursor->window.from) {
            return take_rest(cursor, &row, wait);
        }
    }
    return false;
}

bool wait_read(Query *query, int64_t id, WaitRow *wait) {
    if (!query_step(query, QUERY_START(query, "SELECT 1 FROM waits WHERE id = ?1", id))) {
        return false;
    }
    WaitCursor cursor = wait_cursor_open(query, (RowRange){id, id + 1}, (Window){-1, INT64_MAX});
    return wait_cursor_next(&cursor, wait);
}
