#include "ingest/tables/tables.h"

#include "ingest/model/categories.h"
#include "ingest/nest/nest.h"
#include "ingest/tables/large_tables.h"
#include "ingest/tables/small_tables.h"
#include "ingest/waits/path_rows.h"
#include "ingest/waits/wait_rows.h"

#include <sys/stat.h>

static const char *const PAGED_TABLE_NAMES[PAGED_TABLE_COUNT] = {
    [TABLE_STATES] = "states",
    [TABLE_SAMPLES] = "counter_samples",
    [TABLE_MESSAGES] = "messages",
    [TABLE_UNMATCHED] = "unmatched_messages",
    [TABLE_COLLECTIVES] = "collectives",
    [TABLE_SUMMARIES] = "summaries",
    [TABLE_ACTIVITIES] = "activities",
    [TABLE_ATTRIBUTES] = "state_attributes",
    [TABLE_WAITS] = "waits",
    [TABLE_CRITICAL_PATH] = "critical_path",
};

typedef int64_t (*RowCounter)(const void *output, size_t item);

typedef struct {
    void (*write)(const OutputJob *job);
    Batch items;
    int64_t rows;
} PlannedJob;

typedef struct {
    Output *output;
    GArray *jobs;
    int64_t rows;
} Plan;

static int64_t states_of(const void *output, size_t location) {
    return ((const Output *)output)->recording->locations[location].states;
}

static int64_t collectives_of(const void *output, size_t location) {
    return ((const Output *)output)->recording->locations[location].collective_count;
}

static int64_t samples_of(const void *output, size_t series) {
    return g_array_index(((const Output *)output)->series, Series, series).samples;
}

static int64_t activities_of(const void *output, size_t location) {
    return ((const Output *)output)->recording->locations[location].activity_count;
}

static int64_t records_in(const Shuffle *shuffle, size_t partition) {
    return shuffle_count_before(shuffle, partition + 1) - shuffle_count_before(shuffle, partition);
}

static int64_t links_of(const void *output, size_t partition) {
    const Matches *matches = ((const Output *)output)->matches;
    return records_in(matches->pairs, partition) + records_in(matches->unmatched, partition);
}

static int64_t attributes_of(const void *output, size_t partition) {
    return records_in(((const Output *)output)->recording->attributes, partition);
}

static int64_t waits_of(const void *output, size_t partition) {
    return records_in(((const Output *)output)->waits->by_location, partition);
}

static int64_t segments_of(const void *output, size_t item G_GNUC_UNUSED) {
    return ((const Output *)output)->waits->path.count;
}

static void plan_jobs(Plan *plan, void (*write)(const OutputJob *), size_t items,
                      RowCounter rows_of) {
    g_autoptr(GArray) batches = batches_new(items, rows_of, plan->output);
    for (guint i = 0; i < batches->len; i++) {
        PlannedJob job = {write, g_array_index(batches, Batch, i), 0};
        for (size_t item = job.items.first; item < job.items.end; item++) {
            job.rows += rows_of(plan->output, item);
        }
        plan->rows += job.rows;
        g_array_append_val(plan->jobs, job);
    }
}

static int compare_longest_first(gconstpointer a, gconstpointer b) {
    return order_of(((const PlannedJob *)b)->rows, ((const PlannedJob *)a)->rows);
}

static void run_job(void *context, int worker G_GNUC_UNUSED, size_t index) {
    const Plan *plan = context;
    Output *output = plan->output;
    const PlannedJob *job = &g_array_index(plan->jobs, PlannedJob, index);
    g_autoptr(GArray) tiles = g_array_new(FALSE, FALSE, sizeof(TileEntry));
    g_auto(TileStore) store = tile_store_open(output->tables[TABLE_SUMMARIES], index, tiles);
    job->write(&(OutputJob){output, &store, job->items});
    g_mutex_lock(&output->lock);
    g_array_append_vals(output->tiles, tiles->data, tiles->len);
    g_mutex_unlock(&output->lock);
    workers_advance(output->recording->workers, job->rows);
}

static void run_jobs(Output *output) {
    uint32_t locations = recording_location_count(output->recording);
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(PlannedJob));
    Plan plan = {output, jobs, 0};
    plan_jobs(&plan, nest_locations, locations, states_of);
    plan_jobs(&plan, write_samples, output->series->len, samples_of);
    plan_jobs(&plan, write_messages, SHUFFLE_PARTITIONS, links_of);
    plan_jobs(&plan, write_collectives, locations, collectives_of);
    plan_jobs(&plan, write_activities, locations, activities_of);
    plan_jobs(&plan, write_attributes, SHUFFLE_PARTITIONS, attributes_of);
    plan_jobs(&plan, write_waits, SHUFFLE_PARTITIONS, waits_of);
    plan_jobs(&plan, write_critical_path, 1, segments_of);
    g_array_sort(jobs, compare_longest_first); /* so that the workers end together */
    workers_begin_stage(output->recording->workers, STAGE_WRITING, plan.rows);
    workers_run(output->recording->workers, jobs->len, run_job, &plan);
}

static void lay_out_locations(Output *output) {
    int64_t collectives = 0;
    for (uint32_t id = 0; id < recording_location_count(output->recording); id++) {
        RecordedLocation *location = &output->recording->locations[id];
        location->first_state = output->states;
        location->first_collective = collectives;
        location->first_activity = output->activities;
        output->activities += location->activity_count;
        output->states += location->states;
        collectives += location->collective_count;
    }
}

static bool create_file(const char *path, uint32_t *root_pages, GError **error) {
    if (!g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_NONE, DEFFILEMODE, error)) {
        return false;
    }
    g_autoptr(sqlite3) db = trace_file_open_scratch(path, error);
    if (!db || !trace_file_create_tables(db, error)) {
        return false;
    }
    g_autoptr(sqlite3_stmt) lookup = NULL;
    sqlite3_prepare_v2(db, "SELECT rootpage FROM sqlite_master WHERE name = ?", -1, &lookup, NULL);
    for (PagedTableKind kind = 0; kind < PAGED_TABLE_COUNT; kind++) {
        sqlite3_bind_text(lookup, 1, PAGED_TABLE_NAMES[kind], -1, SQLITE_STATIC);
        if (sqlite3_step(lookup) != SQLITE_ROW) {
            return trace_file_fail(db, error);
        }
        root_pages[kind] = (uint32_t)sqlite3_column_int(lookup, 0);
        sqlite3_reset(lookup);
    }
    return true;
}

static bool write_large_tables(Output *output, const char *path, GError **error) {
    uint32_t root_pages[PAGED_TABLE_COUNT] = {0};
    if (!create_file(path, root_pages, error)) {
        return false;
    }
    Failure *failure = &output->recording->workers->failure;
    PageFile *file = page_file_open(path, failure);
    for (PagedTableKind kind = 0; kind < PAGED_TABLE_COUNT; kind++) {
        output->tables[kind] = page_file_table(file, root_pages[kind]);
    }
    lay_out_locations(output);
    series_lay_out(output);
    run_jobs(output);
    page_file_close(file);
    return failure_check(failure, error);
}

bool tables_write(Recording *recording, const Matches *matches, const Waits *waits,
                  const char *path, GError **error) {
    g_autoptr(GArray) series = g_array_new(FALSE, FALSE, sizeof(Series));
    g_autoptr(GArray) tiles = g_array_new(FALSE, FALSE, sizeof(TileEntry));
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(MessageBlock));
    g_autoptr(GArray) activity_blocks = g_array_new(FALSE, FALSE, sizeof(ActivityBlock));
    g_autofree int64_t *exclusive_ns = g_new0(int64_t, recording->definitions.region_order->len);
    g_autoptr(GHashTable) path_regions = key_table_new(NULL);
    g_autoptr(GHashTable) path_locations = key_table_new(NULL);
    g_autoptr(GArray) path_shares = g_array_new(FALSE, FALSE, sizeof(PathShare));
    Output output = {
        .recording = recording,
        .matches = matches,
        .waits = waits,
        .series = series,
        .exclusive_ns = exclusive_ns,
        .tiles = tiles,
        .message_blocks = blocks,
        .activity_blocks = activity_blocks,
        .path_blocks = {[PATH_BY_REGION] = path_regions, [PATH_BY_LOCATION] = path_locations},
        .path_shares = path_shares,
    };
    if (!write_large_tables(&output, path, error)) {
        return false;
    }
    workers_begin_stage(recording->workers, STAGE_SAVING, 1);
    colour_regions(&recording->definitions, exclusive_ns);
    g_autoptr(sqlite3) db = trace_file_open_scratch(path, error);
    return db && small_tables_write(db, &output, error);
}
