/* The activities of a window as marks to draw. A mark is one activity or, where they crowd, a group
 * of them, and every activity is in exactly one mark.
 *
 * Only so many blocks are read: those that the window cuts, then the longest, which hold the long
 * spans and the gaps. Each of the others is a group as it stands. */
#include "server/query/answers/answers.h"
#include "server/query/parameters.h"
#include "server/query/read/activity_blocks.h"
#include "server/query/read/grid.h"

enum {
    DEFAULT_WIDTH = 1000,
    MAX_WIDTH = 8192,
    LEAST_UNGROUPED = 64,
    BLOCKS_READ = 256, /* shared among the locations */
    EDGE_BLOCKS = 2,
    LONG_BUCKETS = 2,     /* an activity of this length is never grouped */
    ACTIVITY_COLUMNS = 4, /* the last ones, which a group leaves empty */
    NO_ID = -1,
};

typedef struct {
    int64_t start;
    int64_t end;
    int64_t count;
    int64_t id; /* NO_ID for a group */
    int lane;
    int kinds; /* a bit for each */
} Mark;

typedef struct {
    Query *query;
    Window window;
    int64_t bucket_ns;
    int64_t most_ungrouped;
    guint blocks_a_location;
    bool is_exact;
    GArray *marks; /* of one location */
} Drawing;

static bool is_within(const ActivityBlock *block, Window window) {
    return block->earliest >= window.from && block->latest < window.to;
}

static int64_t urgency_of(const ActivityBlock *block, Window window) {
    return is_within(block, window) ? block->latest - block->earliest : INT64_MAX;
}

static int compare_urgency(const void *first, const void *second, void *window) {
    int64_t a = urgency_of(first, *(const Window *)window);
    int64_t b = urgency_of(second, *(const Window *)window);
    return (a < b) - (a > b);
}

static int kind_bit(const char *name) {
    for (int kind = 0; kind < ACTIVITY_KIND_COUNT; kind++) {
        if (g_strcmp0(name, activity_kind_names()[kind]) == 0) {
            return 1 << kind;
        }
    }
    return 0;
}

static void add_activities(Drawing *drawing, const ActivityBlock *block) {
    Query *query = drawing->query;
    sqlite3_stmt *row = QUERY_START(
        query, "SELECT start_ns, start_ns + duration_ns, id, lane, kind " ACTIVITIES_IN_WINDOW,
        block->rows.first, block->rows.end, drawing->window.from, drawing->window.to);
    bool is_of_one_kind = __builtin_popcount((unsigned)block->kinds) == 1;
    while (query_step(query, row)) {
        Mark mark = {
            .start = sqlite3_column_int64(row, 0),
            .end = sqlite3_column_int64(row, 1),
            .count = 1,
            .id = sqlite3_column_int64(row, 2),
            .lane = sqlite3_column_int(row, 3),
            .kinds =
                is_of_one_kind ? block->kinds : kind_bit((const char *)sqlite3_column_text(row, 4)),
        };
        bool is_sound = mark.start >= 0 && mark.start <= mark.end && mark.end <= MAX_TIME_NS &&
                        mark.lane >= 0 && mark.lane <= ACTIVITY_LAST_LANE;
        if (query_check(query, is_sound, "activities")) {
            g_array_append_val(drawing->marks, mark);
        }
    }
}

static void add_unread_block(Drawing *drawing, const ActivityBlock *block) {
    Mark group = {block->earliest, block->latest, block->rows.end - block->rows.first, NO_ID,
                  .kinds = block->kinds};
    g_array_append_val(drawing->marks, group);
    drawing->is_exact &= is_within(block, drawing->window);
}

static int compare_starts(const void *first, const void *second) {
    int64_t a = ((const Mark *)first)->start;
    int64_t b = ((const Mark *)second)->start;
    return (a > b) - (a < b);
}

/* Any number of long ones can overlap in the last lane. */
static bool may_be_grouped(const Drawing *drawing, const Mark *mark) {
    return mark->id == NO_ID || mark->lane == ACTIVITY_LAST_LANE ||
           mark->end - mark->start < LONG_BUCKETS * drawing->bucket_ns;
}

/* Joins the marks of a lane that are less than a bucket apart. They are in order of start. */
static void group_marks(const Drawing *drawing) {
    GArray *marks = drawing->marks;
    Mark *growing[ACTIVITY_LAST_LANE + 1] = {0};
    guint kept = 0;
    for (guint i = 0; i < marks->len; i++) {
        Mark mark = g_array_index(marks, Mark, i);
        Mark *group = growing[mark.lane];
        bool is_joinable = may_be_grouped(drawing, &mark);
        if (is_joinable && group && mark.start - group->end < drawing->bucket_ns) {
            group->end = MAX(group->end, mark.end);
            group->count += mark.count;
            group->kinds |= mark.kinds;
            group->id = NO_ID;
        } else {
            Mark *place = &g_array_index(marks, Mark, kept++);
            *place = mark;
            growing[mark.lane] = is_joinable ? place : NULL;
        }
    }
    g_array_set_size(marks, kept);
}

static void find_marks(Drawing *drawing, uint32_t location) {
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(ActivityBlock));
    BlockCursor cursor = activity_blocks_find(
        drawing->query, (BlockSearch){location, drawing->window, ALL_ACTIVITY_KINDS, .after = -1});
    for (ActivityBlock block; activity_blocks_next(&cursor, &block);) {
        g_array_append_val(blocks, block);
    }
    g_array_sort_with_data(blocks, compare_urgency, &drawing->window);
    g_array_set_size(drawing->marks, 0);
    for (guint i = 0; i < blocks->len; i++) {
        const ActivityBlock *block = &g_array_index(blocks, ActivityBlock, i);
        if (i < drawing->blocks_a_location) {
            add_activities(drawing, block);
        } else {
            add_unread_block(drawing, block);
        }
    }
    g_array_sort(drawing->marks, compare_starts);
    if (drawing->marks->len > drawing->most_ungrouped) {
        group_marks(drawing);
    }
}

/* NULL unless there is just one. */
static const char *only_kind(int kinds) {
    for (int kind = 0; kind < ACTIVITY_KIND_COUNT; kind++) {
        if (kinds == 1 << kind) {
            return activity_kind_names()[kind];
        }
    }
    return NULL;
}

static void write_mark(Query *query, uint32_t location, const Mark *mark) {
    Reply *reply = &query->reply;
    reply_integer(reply, location);
    reply_integer(reply, mark->lane);
    reply_integer(reply, mark->start);
    reply_integer(reply, mark->end - mark->start);
    reply_integer(reply, mark->count);
    reply_text(reply, only_kind(mark->kinds));
    if (mark->id != NO_ID) {
        query_write_row(query, "SELECT id, name, object, bytes FROM activities WHERE id = ?1",
                        mark->id, "activities");
        return;
    }
    for (int column = 0; column < ACTIVITY_COLUMNS; column++) {
        reply_null(reply);
    }
}

void answer_activity_timeline(Query *query) {
    static const char *const COLUMNS[] = {"location", "lane",  "start_ns", "duration_ns",
                                          "count",    "kind",  "id",       "name",
                                          "object",   "bytes", NULL};
    Window window = parameter_window(query);
    int64_t width = parameter_integer(query, "width", (IntegerRule){1, MAX_WIDTH, DEFAULT_WIDTH});
    g_auto(LocationSet) locations = parameter_locations(query);
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    int64_t most_ungrouped = MAX(width / 2, LEAST_UNGROUPED);
    int64_t least_blocks = most_ungrouped / ACTIVITY_BLOCK_ROWS + EDGE_BLOCKS;
    Drawing drawing = {
        .query = query,
        .window = window,
        .bucket_ns = (int64_t)1 << grid_cover(window, width).bucket_bits,
        .most_ungrouped = most_ungrouped,
        .blocks_a_location = (guint)MAX(BLOCKS_READ / MAX(locations.count, 1), least_blocks),
        .is_exact = true,
        .marks = marks,
    };
    reply_begin_table(&query->reply, "marks", COLUMNS);
    for (uint32_t i = 0; i < locations.count && !query->error; i++) {
        find_marks(&drawing, locations.ids[i]);
        for (guint j = 0; j < marks->len; j++) {
            write_mark(query, locations.ids[i], &g_array_index(marks, Mark, j));
        }
    }
    reply_end_table(&query->reply);
    reply_bool(reply_key(&query->reply, "exact"), drawing.is_exact);
    if (!drawing.is_exact) {
        query->notice = g_strdup("Some groups also count activities outside the window. Ask for "
                                 "fewer locations, or page through the activities query.");
    }
}
