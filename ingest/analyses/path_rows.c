#include "ingest/analyses/path_rows.h"

#include "ingest/analyses/critical_path.h"
#include "ingest/analyses/walk_places.h"
#include "ingest/base/sums.h"

enum {
    SEGMENT_COLUMNS = 3,
};

/* A row of `critical_path_blocks`. */
typedef struct {
    int64_t subject;
    int64_t block;
    int64_t id;
    int64_t path_ns;
} BlockSum;

struct PathRows {
    const Waits *waits;
    CriticalPath path;
    RowSorter *sums; /* BlockSum */
    GMutex lock;
    Sums by_region; /* of all this rank's locations, by key_of_pair(block, region) */
};

PathRows *path_rows_new(const Waits *waits, Output *output) {
    PathRows *rows = g_new0(PathRows, 1);
    rows->waits = waits;
    rows->sums =
        output_keyed_table(output, "critical_path_blocks", RECORD_SHAPE(BlockSum, path_ns));
    return rows;
}

void path_rows_free(PathRows *rows) {
    critical_path_clear(&rows->path);
    sums_clear(&rows->by_region);
    g_free(rows);
}

static int64_t id_of(const PathRows *rows, const Segment *segment) {
    return rows->path.count - 1 - segment->number;
}

static uint32_t block_of(const PathRows *rows, const Segment *segment) {
    return (uint32_t)(id_of(rows, segment) / path_block_rows(rows->path.count));
}

/* Takes sums by key_of_pair(block, id). */
static void hand_over(PathRows *rows, int64_t subject, Sums *sums) {
    for (uint32_t i = 0; i < sums->count; i++) {
        const KeySums *item = &sums->items[i];
        BlockSum sum = {subject, key_high(item->key), key_low(item->key), item->sums[0]};
        row_sorter_add(rows->sums, &sum, 1);
    }
    sums_empty(sums);
}

static void add_sums(Sums *sums, const KeySums *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        *sums_of(sums, items[i].key) += items[i].sums[0];
    }
}

static void walk_and_write(const OutputJob *job) {
    PathRows *rows = job->context;
    rows->path = critical_path_walk(rows->waits);
    g_autoptr(TableWriter) writer = output_open_table(job->output, "critical_path");
    g_auto(SpoolReader) reader = {.spool = rows->waits->recording->spool, .run = rows->path.all};
    g_auto(Sums) sums = {0};
    for (const Segment *segment; (segment = spool_take_last(&reader, sizeof *segment));) {
        int64_t duration_ns = segment->end_ns - segment->start_ns;
        Row row = table_writer_begin(writer, id_of(rows, segment), SEGMENT_COLUMNS);
        row_integer(&row, segment->location);
        row_integer(&row, segment->start_ns);
        row_integer(&row, duration_ns);
        table_writer_end(writer, row);
        uint64_t key = key_of_pair(block_of(rows, segment), (uint32_t)segment->location);
        *sums_of(&sums, key) += duration_ns;
    }
    hand_over(rows, PATH_BY_LOCATION, &sums);
}

static int64_t rows_of_walk(const void *rows, size_t item G_GNUC_UNUSED) {
    return ((const PathRows *)rows)->waits->count;
}

void path_rows_plan_walk(PathRows *rows, Output *output) {
    output_plan(output, walk_and_write, rows, 1, rows_of_walk,
                walk_place(rows->waits->recording->workers->ranks, WALK_OF_PATH));
}

/* Adds up one location's time on the path. */
typedef struct {
    PathRows *rows;
    uint32_t location;
    SpoolReader segments;
    Segment segment; /* the first that is not over; after the last, it starts at INT64_MAX */
    int64_t now_ns;
    uint32_t region; /* of the innermost state, or NO_ID */
    Sums sums;       /* by key_of_pair(block, region) */
} Watch;

static void pass_segment(Watch *watch) {
    const Segment *next = spool_take_last(&watch->segments, sizeof *next);
    watch->segment = next ? *next : (Segment){.start_ns = INT64_MAX};
}

static void *begin_location(void *context, uint32_t location) {
    PathRows *rows = context;
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){
        rows,
        location,
        {.spool = rows->waits->recording->spool, .run = rows->path.by_location->pdata[location]},
        .region = NO_ID};
    pass_segment(watch);
    return watch;
}

static void add_turn(Watch *watch, int64_t to_ns) {
    for (const Segment *segment = &watch->segment; segment->start_ns < to_ns; pass_segment(watch)) {
        int64_t ns = MIN(segment->end_ns, to_ns) - MAX(segment->start_ns, watch->now_ns);
        if (ns > 0 && watch->region != NO_ID) {
            *sums_of(&watch->sums, key_of_pair(block_of(watch->rows, segment), watch->region)) +=
                ns;
        }
        if (segment->end_ns > to_ns) {
            break;
        }
    }
}

static void add_steps(void *context, StepBatch batch) {
    Watch *watch = context;
    bool is_off_path = batch.first < batch.end && batch.end[-1].time <= watch->segment.start_ns;
    for (const NestedStep *step = is_off_path ? batch.end - 1 : batch.first; step < batch.end;
         step++) {
        if (step->time > watch->segment.start_ns) {
            add_turn(watch, step->time);
        }
        watch->now_ns = step->time;
        watch->region = step->running.region;
    }
}

static void end_location(void *context) {
    g_autofree Watch *watch = context;
    PathRows *rows = watch->rows;
    g_mutex_lock(&rows->lock);
    add_sums(&rows->by_region, watch->sums.items, watch->sums.count);
    g_mutex_unlock(&rows->lock);
    hand_over(rows, path_subject_of_location(watch->location), &watch->sums);
    sums_clear(&watch->sums);
    spool_reader_clear(&watch->segments);
}

StepWatcher path_rows_watcher(PathRows *rows) {
    critical_path_gather(&rows->path, rows->waits->recording);
    return (StepWatcher){rows, begin_location, add_steps, end_location};
}

void path_rows_gather(PathRows *rows) {
    Ranks *ranks = rows->waits->recording->workers->ranks;
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(KeySums));
    g_array_append_vals(items, rows->by_region.items, rows->by_region.count);
    gather_items(ranks, items);
    if (ranks_is_first(ranks)) {
        g_auto(Sums) of_all = {0};
        add_sums(&of_all, (KeySums *)items->data, items->len);
        hand_over(rows, PATH_BY_REGION, &of_all);
    }
}
