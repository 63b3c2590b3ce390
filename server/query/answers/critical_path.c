/* The part of the critical path that lies in a window: segments to draw, and its exact time by
 * region and by location, on the chosen locations. Whole blocks of segments give their stored sums,
 * and only the segments at the window's edges are read. */
#include "schema/waits.h"
#include "server/query/answers/answers.h"
#include "server/query/read/tile_reader.h"
#include "server/query/read/window_totals.h"

static const char TABLE[] = "critical_path";

typedef struct {
    Query *query;
    const LocationSet *chosen;
    int64_t block_rows;
    RowRange rows;                   /* of the segments that overlap the window */
    Window window;                   /* cut to those */
    int64_t *ns[PATH_SUBJECT_COUNT]; /* by region, and by location */
    uint32_t id_count[PATH_SUBJECT_COUNT];
} PathReport;

typedef struct {
    uint32_t location;
    Window span;
} Segment;

/* Clipped to the window. Returns false after a failure. */
static bool read_segment(const PathReport *report, int64_t id, Segment *segment) {
    Query *query = report->query;
    sqlite3_stmt *row =
        query_row(query, "SELECT location, start_ns, duration_ns FROM critical_path WHERE id = ?1",
                  id, TABLE);
    if (!row) {
        return false;
    }
    RowRange span = query_column_range(query, row, 1, TABLE);
    segment->location = (uint32_t)sqlite3_column_int64(row, 0);
    segment->span = window_intersect(report->window, (Window){span.first, span.end});
    return query_check(query, segment->location < query->location_count, TABLE) && !query->error;
}

/* The first of `rows` that ends after `time`. */
static int64_t segment_at(Query *query, RowRange rows, int64_t time) {
    return query_bisect(query, "SELECT start_ns + duration_ns FROM critical_path WHERE id = ?1",
                        rows, time + 1, TABLE);
}

static void find_segments(PathReport *report) {
    Query *query = report->query;
    sqlite3_stmt *row = query_start(query, "SELECT 0, max(id) + 1 FROM critical_path", NULL, 0);
    RowRange all =
        query_step(query, row) ? query_column_range(query, row, 0, TABLE) : (RowRange){0};
    report->block_rows = path_block_rows(all.end);
    RowRange *rows = &report->rows;
    rows->first = segment_at(query, all, report->window.from);
    rows->end = query_bisect(query, "SELECT start_ns FROM critical_path WHERE id = ?1",
                             (RowRange){rows->first, all.end}, report->window.to, TABLE);
    Segment first;
    Segment last;
    if (rows->first < rows->end && read_segment(report, rows->first, &first) &&
        read_segment(report, rows->end - 1, &last)) {
        report->window = (Window){first.span.from, last.span.to};
    } else {
        report->window.to = report->window.from;
    }
}

static void add_time(const PathReport *report, PathSubject subject, int64_t id, int64_t ns) {
    bool is_sound = id >= 0 && id < report->id_count[subject] && ns >= 0 &&
                    ns <= MAX_TIME_NS - report->ns[subject][id];
    if (query_check(report->query, is_sound, TABLE)) {
        report->ns[subject][id] += ns;
    }
}

static void add_segments(const PathReport *report, RowRange rows) {
    Query *query = report->query;
    g_auto(WindowTotals) totals =
        window_totals_new(query, BY_REGION, query->region_count, report->window);
    Segment segment;
    for (int64_t id = rows.first; id < rows.end && read_segment(report, id, &segment); id++) {
        if (!location_set_has(report->chosen, segment.location)) {
            continue;
        }
        add_time(report, PATH_BY_LOCATION, segment.location, segment.span.to - segment.span.from);
        totals.window = window_for_tiles(query, segment.span);
        window_totals_of_one(&totals, segment.location);
        for (guint i = 0; i < totals.keys->len; i++) {
            uint32_t region = g_array_index(totals.keys, uint32_t, i);
            add_time(report, PATH_BY_REGION, region, totals.times[region].exclusive_ns);
        }
    }
}

/* Rows of an id and its time. */
static sqlite3_stmt *start_blocks(const PathReport *report, int64_t subject, RowRange blocks) {
    return QUERY_START(report->query,
                       "SELECT id, path_ns FROM critical_path_blocks "
                       "WHERE subject = ?1 AND block >= ?2 AND block < ?3",
                       subject, blocks.first, blocks.end);
}

static void add_block_regions(const PathReport *report, int64_t subject, RowRange blocks) {
    sqlite3_stmt *row = start_blocks(report, subject, blocks);
    while (query_step(report->query, row)) {
        add_time(report, PATH_BY_REGION, sqlite3_column_int64(row, 0),
                 sqlite3_column_int64(row, 1));
    }
}

static void add_blocks(const PathReport *report, RowRange blocks) {
    const LocationSet *chosen = report->chosen;
    sqlite3_stmt *row = start_blocks(report, PATH_BY_LOCATION, blocks);
    while (query_step(report->query, row)) {
        int64_t location = sqlite3_column_int64(row, 0);
        if (location_set_has(chosen, location)) {
            add_time(report, PATH_BY_LOCATION, location, sqlite3_column_int64(row, 1));
        }
    }
    if (chosen->count == chosen->location_count) {
        add_block_regions(report, PATH_BY_REGION, blocks);
        return;
    }
    for (uint32_t i = 0; i < chosen->count; i++) {
        if (report->ns[PATH_BY_LOCATION][chosen->ids[i]] > 0) {
            add_block_regions(report, path_subject_of_location(chosen->ids[i]), blocks);
        }
    }
}

/* The first and the last segment may be clipped, so their blocks are never whole. */
static void add_window(const PathReport *report) {
    RowRange rows = report->rows;
    RowRange blocks = {rows.first / report->block_rows + 1, (rows.end - 1) / report->block_rows};
    if (blocks.first >= blocks.end) {
        add_segments(report, rows);
        return;
    }
    add_segments(report, (RowRange){rows.first, blocks.first * report->block_rows});
    add_blocks(report, blocks);
    add_segments(report, (RowRange){blocks.end * report->block_rows, rows.end});
}

/* Where there are too many, those at evenly spread instants stand for them all. */
static void write_segments(const PathReport *report, int64_t limit) {
    static const char *const COLUMNS[] = {"id", "location", "start_ns", "duration_ns", NULL};
    Query *query = report->query;
    Reply *reply = &query->reply;
    RowRange rest = report->rows;
    bool is_sampled = rest.end - rest.first > limit;
    double step_ns = (double)(report->window.to - report->window.from) / (double)limit;
    int64_t written_ns = report->window.from;
    reply_begin_table(reply, "segments", COLUMNS);
    for (int64_t i = 0; i < limit && rest.first < rest.end; i++) {
        int64_t time = report->window.from + (int64_t)(step_ns * (double)(2 * i + 1) / 2);
        if (is_sampled && time < written_ns) {
            continue;
        }
        int64_t id = is_sampled ? segment_at(query, rest, time) : rest.first;
        Segment segment;
        if (id == rest.end || !read_segment(report, id, &segment)) {
            break;
        }
        reply_integer(reply, id);
        reply_integer(reply, segment.location);
        reply_integer(reply, segment.span.from);
        reply_integer(reply, segment.span.to - segment.span.from);
        written_ns = segment.span.to;
        rest.first = id + 1;
    }
    reply_end_table(reply);
    reply_bool(reply_key(reply, "sampled"), is_sampled);
    reply_integer(reply_key(reply, "segment_count"), report->rows.end - report->rows.first);
    if (is_sampled) {
        query->notice = g_strdup("The segments are a sample. For all of them, raise limit or ask "
                                 "for a shorter window. The times are exact.");
    }
}

static int compare_times(gconstpointer first, gconstpointer second, gpointer context) {
    const int64_t *ns = context;
    int64_t a = ns[*(const uint32_t *)first];
    int64_t b = ns[*(const uint32_t *)second];
    return (a < b) - (a > b);
}

static void write_times(const PathReport *report, PathSubject subject) {
    static const struct {
        const char *table;
        const char *const columns[5];
        const char *sql;
    } LISTS[] = {
        [PATH_BY_REGION] = {"regions",
                            {"id", "name", "category", "path_ns"},
                            "SELECT id, name, category FROM regions WHERE id = ?1"},
        [PATH_BY_LOCATION] = {"locations",
                              {"location", "process", "rank", "path_ns"},
                              "SELECT id, process, rank FROM locations WHERE id = ?1"},
    };
    int64_t *ns = report->ns[subject];
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t id = 0; id < report->id_count[subject]; id++) {
        if (ns[id] > 0) {
            g_array_append_val(ids, id);
        }
    }
    g_array_sort_with_data(ids, compare_times, ns); /* stable */
    Query *query = report->query;
    reply_begin_table(&query->reply, LISTS[subject].table, LISTS[subject].columns);
    for (guint i = 0; i < ids->len; i++) {
        uint32_t id = g_array_index(ids, uint32_t, i);
        query_write_row(query, LISTS[subject].sql, id, LISTS[subject].table);
        reply_integer(&query->reply, ns[id]);
    }
    reply_end_table(&query->reply);
}

/* The path follows only the waits that the trace shows. */
static void write_coverage(Query *query) {
    sqlite3_stmt *row = query_start(
        query,
        "SELECT iif(min(coverage) = max(coverage), min(coverage), iif(max(checked) > 0, "
        "'partial', 'unavailable')) FROM wait_patterns",
        NULL, 0);
    if (query_step(query, row)) {
        reply_columns(reply_key(&query->reply, "coverage"), row, 0, 1);
    }
}

void answer_critical_path(Query *query) {
    g_autofree int64_t *by_region = g_new0(int64_t, query->region_count);
    g_autofree int64_t *by_location = g_new0(int64_t, query->location_count);
    g_auto(LocationSet) chosen = parameter_locations(query);
    PathReport report = {
        .query = query,
        .chosen = &chosen,
        .window = parameter_window(query),
        .ns = {[PATH_BY_REGION] = by_region, [PATH_BY_LOCATION] = by_location},
        .id_count =
            {[PATH_BY_REGION] = query->region_count, [PATH_BY_LOCATION] = query->location_count},
    };
    int64_t limit = parameter_limit(query);
    find_segments(&report);
    add_window(&report);
    write_coverage(query);
    reply_integer(reply_key(&query->reply, "path_ns"), report.window.to - report.window.from);
    write_segments(&report, limit);
    write_times(&report, PATH_BY_REGION);
    write_times(&report, PATH_BY_LOCATION);
}
