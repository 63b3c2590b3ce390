/* Writes `activities` and `state_attributes`. */
#include "ingest/base/json_object.h"
#include "ingest/record/details.h"
#include "ingest/summarize/transfer_layer.h"
#include "ingest/tables/large_tables.h"

enum {
    ACTIVITY_SHORT_COLUMNS = 8,
    MAX_ATTRIBUTE_BYTES = 1 << 20, /* a state with this much takes no further parts */
};

/* Activities come by their ends, so the short ones get the first lanes. */
static int take_lane(int64_t *lane_ends, int64_t start_ns, int64_t end_ns) {
    int lane = 0;
    while (lane < ACTIVITY_LAST_LANE && lane_ends[lane] > start_ns) {
        lane++;
    }
    lane_ends[lane] = end_ns;
    return lane;
}

static TransferKind direction_of(const char *operation) {
    if (operation && strcasestr(operation, "read")) {
        return TRANSFER_READ;
    }
    return operation && strcasestr(operation, "write") ? TRANSFER_WRITTEN : TRANSFER_OTHER_IO;
}

/* Each byte counts once. An unfinished operation moved none, or counts where it was completed. */
static bool counts_for_bandwidth(const ActivityEvent *activity) {
    return activity->kind == ACTIVITY_IO && activity->bytes > 0 && !activity->is_relayed &&
           !activity->is_unfinished;
}

/* `flows` has a layer for each kind of transfer. */
static void write_activity(Clock *clock, TableWriter *writer, const Event *event,
                           ActivityBlock *block, int64_t *lane_ends, TransferLayer *flows) {
    const ActivityEvent *activity = &event->activity;
    int64_t start_ns = clock_ns(clock, activity->start);
    int64_t end_ns = clock_ns(clock, event->time);
    int lane = take_lane(lane_ends, start_ns, end_ns);
    Row row = table_writer_begin(writer, block->first_row + block->rows++, ACTIVITY_SHORT_COLUMNS);
    row_integer(&row, block->location);
    row_integer(&row, start_ns);
    row_integer(&row, end_ns - start_ns);
    if (activity->bytes < 0) {
        row_null(&row);
    } else {
        row_integer(&row, activity->bytes);
    }
    row_optional_id(&row, activity->peer);
    row_integer(&row, lane);
    row_integer(&row, activity->is_unfinished);
    row_short_text(&row, activity_kind_names()[activity->kind]);
    const LongColumn texts[] = {long_text(activity->name ? activity->name : ""),
                                long_text(activity->object), long_text(event->attributes)};
    table_writer_end_long(writer, row, texts, G_N_ELEMENTS(texts));
    block->earliest_ns = MIN(block->earliest_ns, start_ns);
    block->latest_ns = end_ns;
    block->kinds |= 1 << activity->kind;
    block->lanes = MAX(block->lanes, lane + 1);
    if (counts_for_bandwidth(activity)) {
        transfer_layer_add(&flows[direction_of(activity->name)], (uint32_t)block->location,
                           start_ns, end_ns, activity->bytes);
    }
}

/* Takes all blocks of one location. */
static void add_blocks(Output *output, GArray *blocks) {
    int64_t onward_ns = INT64_MAX;
    for (guint i = blocks->len; i > 0; i--) {
        ActivityBlock *block = &g_array_index(blocks, ActivityBlock, i - 1);
        onward_ns = MIN(onward_ns, block->earliest_ns);
        block->onward_ns = onward_ns;
    }
    g_mutex_lock(&output->lock);
    g_array_append_vals(output->activity_blocks, blocks->data, blocks->len);
    g_mutex_unlock(&output->lock);
}

static void write_location(Output *output, TableWriter *writer, size_t location,
                           TransferLayer *flows) {
    const Recording *recording = output->recording;
    const RecordedLocation *recorded = &recording->locations[location];
    g_auto(SpoolReader) reader = {.spool = recording->spool, .run = recorded->activities};
    Clock clock = recorded->clock;
    int64_t lane_ends[ACTIVITY_LAST_LANE + 1] = {0};
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(ActivityBlock));
    for (int64_t id = recorded->first_activity; spool_has_record(&reader);
         id += ACTIVITY_BLOCK_ROWS) {
        ActivityBlock block = {(int64_t)location, id, .earliest_ns = INT64_MAX};
        for (Event event;
             block.rows < ACTIVITY_BLOCK_ROWS && details_read_activity(&reader, &event);) {
            write_activity(&clock, writer, &event, &block, lane_ends, flows);
        }
        g_array_append_val(blocks, block);
    }
    add_blocks(output, blocks);
}

void write_activities(const OutputJob *job) {
    g_autoptr(TableWriter) writer = table_writer_new(job->output->tables[TABLE_ACTIVITIES]);
    TransferLayer flows[TRANSFER_KIND_COUNT];
    for (TransferKind kind = 0; kind < TRANSFER_KIND_COUNT; kind++) {
        flows[kind] = (TransferLayer){job->store, .kind = kind};
    }
    for (size_t location = job->items.first; location < job->items.end; location++) {
        write_location(job->output, writer, location, flows);
    }
    for (TransferKind kind = 0; kind < TRANSFER_KIND_COUNT; kind++) {
        transfer_layer_finish(&flows[kind]);
    }
}

static int64_t state_of(const Recording *recording, const StateAttributes *part) {
    return recording->locations[part->location].first_state + part->state;
}

static void join_object(Recording *recording, GString *joined, const char *object) {
    if (joined->len < MAX_ATTRIBUTE_BYTES) {
        json_object_append(joined, object);
    } else {
        findings_add(&recording->findings, FINDING_IGNORED_RECORD, &(FindingTally){.count = 1},
                     "attributes of a state that has 1 MiB of them");
    }
}

static void write_partition(Recording *recording, TableWriter *writer, size_t partition) {
    g_autoptr(SortedRecords) sorted =
        shuffle_sort(recording->attributes, partition, SHUFFLE_SORT_BYTES);
    g_autoptr(RecordCursor) cursor = record_cursor_new(sorted);
    g_autoptr(GString) joined = g_string_new(NULL);
    const StateAttributes *part = record_cursor_next(cursor);
    while (part) {
        int64_t state = state_of(recording, part);
        size_t parts = 0;
        g_string_truncate(joined, 0);
        for (; part && state_of(recording, part) == state; part = record_cursor_next(cursor)) {
            join_object(recording, joined, (const char *)(part + 1));
            parts++;
        }
        if (parts > 1) {
            json_object_number_repeats(joined);
        }
        table_writer_end_long(writer, table_writer_begin(writer, state, 0),
                              &(LongColumn){SERIAL_TEXT, joined->str, joined->len}, 1);
    }
}

void write_attributes(const OutputJob *job) {
    g_autoptr(TableWriter) writer = table_writer_new(job->output->tables[TABLE_ATTRIBUTES]);
    for (size_t partition = job->items.first; partition < job->items.end; partition++) {
        write_partition(job->output->recording, writer, partition);
    }
}
