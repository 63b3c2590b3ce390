#include "ingest/output/output.h"

#include "ingest/base/keys.h"

#include <sys/stat.h>

enum {
    PARTS_TO_ONE_HELD_BACK = 4,
    FEWEST_HELD_JOBS_A_WORKER = 4,
};

typedef struct {
    JobWriter write;
    void *context;
    Batch items;
    int64_t rows;
    int place;
    size_t number; /* from which its summaries' ids derive */
} PlannedJob;

struct Output {
    const char *path;
    Workers *workers;
    PageFile *pages; /* until the inserts begin */
    Inserter inserter;
    GArray *jobs;      /* PlannedJob, of the next round */
    GArray *held_back; /* likewise */
    size_t planned;    /* in all rounds */

    RowSorter *tiles; /* TileEntry */

    GMutex lock;            /* for the rest */
    GHashTable *root_pages; /* by a table's name */
    GHashTable *tables;     /* likewise, the PagedTables that are in use */
};

static bool create_file(Output *output, GError **error) {
    if (!g_file_set_contents_full(output->path, "", 0, G_FILE_SET_CONTENTS_NONE, DEFFILEMODE,
                                  error)) {
        return false;
    }
    g_autoptr(sqlite3) db = trace_file_open_scratch(output->path, error);
    if (!db || !trace_file_create_tables(db, error)) {
        return false;
    }
    g_autoptr(sqlite3_stmt) tables = NULL;
    sqlite3_prepare_v2(db, "SELECT name, rootpage FROM sqlite_master", -1, &tables, NULL);
    int status = SQLITE_ROW;
    while ((status = sqlite3_step(tables)) == SQLITE_ROW) {
        g_hash_table_insert(output->root_pages,
                            g_strdup((const char *)sqlite3_column_text(tables, 0)),
                            GINT_TO_POINTER(sqlite3_column_int(tables, 1)));
    }
    return status == SQLITE_DONE || trace_file_fail(db, error);
}

static void take_root_pages(void *root_pages, int rank G_GNUC_UNUSED, ByteReader *message) {
    while (message_left(message) > 0) {
        char *name = g_strdup(message_get_text(message));
        g_hash_table_insert(root_pages, name, GSIZE_TO_POINTER(message_get_number(message)));
    }
}

static void put_root_page(gpointer name, gpointer page, gpointer message) {
    message_put_text(message, name);
    message_put_number(message, GPOINTER_TO_SIZE(page));
}

static void gather_root_pages(Ranks *ranks, GHashTable *root_pages) {
    if (ranks) {
        g_autoptr(GByteArray) own = g_byte_array_new();
        g_hash_table_foreach(root_pages, put_root_page, own);
        ranks_exchange(ranks, own, take_root_pages, root_pages);
    }
}

Output *output_open(const char *path, Workers *workers, Spool *spool, GError **error) {
    g_autoptr(Output) output = g_new(Output, 1);
    *output = (Output){
        .path = path,
        .workers = workers,
        .jobs = g_array_new(FALSE, FALSE, sizeof(PlannedJob)),
        .held_back = g_array_new(FALSE, FALSE, sizeof(PlannedJob)),
        .root_pages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .tables = g_hash_table_new(g_str_hash, g_str_equal),
    };
    if (ranks_is_first(workers->ranks) && !create_file(output, error)) {
        return NULL;
    }
    gather_root_pages(workers->ranks, output->root_pages);
    output->pages = page_file_open(path, workers->ranks, spool, &workers->failure);
    if (workers->keeps_output_cached) {
        page_file_keep_cached(output->pages);
    }
    output->tiles = output_keyed_table(output, "tiles", RECORD_SHAPE(TileEntry, summary));
    return g_steal_pointer(&output);
}

void output_free(Output *output) {
    inserter_finish(&output->inserter, NULL);
    sqlite3_close_v2(output->inserter.db);
    g_array_unref(output->jobs);
    g_array_unref(output->held_back);
    g_hash_table_unref(output->root_pages);
    g_hash_table_unref(output->tables);
    g_free(output);
}

static uint32_t root_page_of(const Output *output, const char *name) {
    uint32_t root_page = GPOINTER_TO_UINT(g_hash_table_lookup(output->root_pages, name));
    g_assert(root_page > 0);
    return root_page;
}

RowSorter *output_keyed_table(Output *output, const char *name, RecordShape shape) {
    return page_file_keyed_table(output->pages, root_page_of(output, name), shape);
}

static PagedTable *find_table(Output *output, const char *name) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&output->lock);
    PagedTable *table = g_hash_table_lookup(output->tables, name);
    if (!table) {
        table = page_file_table(output->pages, root_page_of(output, name));
        g_hash_table_insert(output->tables, (char *)name, table);
    }
    return table;
}

TableWriter *output_open_table(Output *output, const char *name) {
    return table_writer_new(find_table(output, name));
}

void output_plan(Output *output, JobWriter write, void *context, size_t items, RowCounter rows_of,
                 JobPlaces item_places) {
    g_autoptr(GArray) batches = batches_new(items, rows_of, context);
    for (guint i = 0; i < batches->len; i++) {
        Batch batch = g_array_index(batches, Batch, i);
        PlannedJob job = {write, context, batch,
                          .place = job_place(output->workers->ranks, item_places, batch.first),
                          .number = output->planned++};
        for (size_t item = job.items.first; item < job.items.end; item++) {
            job.rows += rows_of(context, item);
        }
        g_array_append_val(output->jobs, job);
    }
}

static int compare_longest_first(gconstpointer a, gconstpointer b) {
    return order_of(((const PlannedJob *)b)->rows, ((const PlannedJob *)a)->rows);
}

static void run_job(void *context, int worker G_GNUC_UNUSED, size_t index) {
    Output *output = context;
    const PlannedJob *job = &g_array_index(output->jobs, PlannedJob, index);
    g_auto(TileStore) store =
        tile_store_open(find_table(output, "summaries"), job->number, output->tiles);
    job->write(&(OutputJob){output, job->context, &store, job->items});
    workers_advance(output->workers, job->rows);
}

static int place_of_job(const void *jobs, size_t index) {
    return g_array_index((const GArray *)jobs, PlannedJob, index).place;
}

static int64_t planned_rows(const Output *output) {
    int64_t rows = 0;
    for (guint i = 0; i < output->jobs->len; i++) {
        rows += g_array_index(output->jobs, PlannedJob, i).rows;
    }
    return rows;
}

void output_run(Output *output, Stage stage) {
    int64_t rows = planned_rows(output);
    g_array_sort(output->jobs, compare_longest_first); /* so that the workers end together */
    workers_begin_stage(output->workers, stage, rows / ranks_count(output->workers->ranks));
    jobs_balance(output->workers, output->jobs->len, (JobPlaces){place_of_job, output->jobs},
                 run_job, output);
    g_array_set_size(output->jobs, 0);
}

void output_hold_back(Output *output) {
    int64_t workers = output->workers->count; /* ranks may differ in it, but not in their jobs */
    gather_sums(output->workers->ranks, ITEMS_OF(&workers, 1));
    int64_t room = planned_rows(output) / PARTS_TO_ONE_HELD_BACK;
    int64_t largest = room / (workers * FEWEST_HELD_JOBS_A_WORKER);
    guint kept = 0;
    for (guint i = 0; i < output->jobs->len; i++) {
        PlannedJob job = g_array_index(output->jobs, PlannedJob, i);
        if (job.rows <= MIN(largest, room)) {
            g_array_append_val(output->held_back, job);
            room -= job.rows;
        } else {
            g_array_index(output->jobs, PlannedJob, kept++) = job;
        }
    }
    g_array_set_size(output->jobs, kept);
}

void output_run_held_back(Output *output, Stage stage) {
    g_array_append_vals(output->jobs, output->held_back->data, output->held_back->len);
    g_array_set_size(output->held_back, 0);
    output_run(output, stage);
}

static bool execute(sqlite3 *db, const char *sql, GError **error) {
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || trace_file_fail(db, error);
}

void output_end_pages(Output *output) {
    g_clear_pointer(&output->pages, page_file_close);
}

Inserter *output_begin_inserts(Output *output, GError **error) {
    if (!failure_check(&output->workers->failure, error)) {
        return NULL;
    }
    workers_begin_stage(output->workers, STAGE_SAVING, 1);
    output->inserter.db = trace_file_open_scratch(output->path, error);
    bool is_open = output->inserter.db && execute(output->inserter.db, "BEGIN", error);
    return is_open ? &output->inserter : NULL;
}

bool output_finish(Output *output, GError **error) {
    return inserter_finish(&output->inserter, error) &&
           failure_check(&output->workers->failure, error) &&
           execute(output->inserter.db, "COMMIT", error);
}
