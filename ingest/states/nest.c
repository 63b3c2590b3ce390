#include "ingest/states/nest.h"

#include "ingest/states/duration_layer.h"
#include "ingest/states/marks.h"
#include "ingest/states/nester.h"
#include "ingest/states/share_layer.h"
#include "ingest/states/totals_layer.h"

#include <malloc.h>

enum {
    ROWS_PER_LANE = TILE_BUCKETS / 2, /* a deep stack makes a large tile, which needs more rows */
    FEWEST_STATES_TO_HALVE = 1 << 16,
    /* A job holds the totals of each call path that it meets, at every level of tiles. Where those
     * are very many, fewer jobs run at once than there are threads. */
    BYTES_PER_PATH = 512,
    PATH_BYTES_PER_THREAD = 36 << 20,
    FEWEST_BUDGETED_THREADS = 8,
};

/* What a job makes. The two halves take about the same time. */
typedef enum {
    HALF_ROWS_AND_TOTALS = 1,
    HALF_SHARES_AND_DURATIONS = 2,
    BOTH_HALVES = HALF_ROWS_AND_TOTALS | HALF_SHARES_AND_DURATIONS,
} Halves;

typedef struct {
    Halves halves;
    StepWatchers watchers;
    void **watches;
    TotalsLayer totals;
    ShareLayer shares;
    ShareLayer depths;
    DurationLayer durations;
} Layers;

static Layers layers_new(const OutputJob *job, Halves halves) {
    const Nesting *nesting = job->context;
    uint32_t region_count = recording_region_count(nesting->recording);
    Meters *meters = meters_new(nesting->recording, nesting->series, job->items);
    size_t watchers = halves & HALF_ROWS_AND_TOTALS ? nesting->watchers.count : 0;
    return (Layers){
        .halves = halves,
        .watchers = {nesting->watchers.items, watchers},
        .watches = g_new(void *, watchers),
        .totals = totals_layer_new(job->store, nesting->recording, nesting->has_one_path, meters),
        .shares = share_layer_new(TILE_LAYER_SHARES, job->store, region_count),
        .depths = share_layer_new(TILE_LAYER_DEPTHS, job->store, region_count),
        .durations = duration_layer_new(job->store, region_count),
    };
}

static void layers_clear(Layers *layers) {
    g_free(layers->watches);
    meters_free(layers->totals.meters);
    totals_layer_clear(&layers->totals);
    share_layer_clear(&layers->shares);
    share_layer_clear(&layers->depths);
    duration_layer_clear(&layers->durations);
}

static void layers_begin(Layers *layers, uint32_t location, Marks marks, size_t most_open) {
    for (size_t i = 0; i < layers->watchers.count; i++) {
        const StepWatcher *watcher = &layers->watchers.items[i];
        layers->watches[i] = watcher->begin(watcher->context, location);
    }
    if (layers->halves & HALF_ROWS_AND_TOTALS) {
        meters_begin(layers->totals.meters, location);
        totals_layer_begin(&layers->totals, marks);
    }
    if (layers->halves & HALF_SHARES_AND_DURATIONS) {
        size_t lanes = MIN(most_open, (size_t)TILE_MAX_DEPTHS);
        share_layer_begin(&layers->shares, marks, TILE_ROWS);
        share_layer_begin(&layers->depths, marks, MAX(TILE_DEPTH_ROWS, lanes * ROWS_PER_LANE));
        duration_layer_begin(&layers->durations, marks);
    }
}

static void layers_add(void *context, StepBatch batch) {
    Layers *layers = context;
    for (size_t i = 0; i < layers->watchers.count; i++) {
        layers->watchers.items[i].add(layers->watches[i], batch);
    }
    if (layers->halves & HALF_ROWS_AND_TOTALS) {
        totals_layer_add(&layers->totals, batch);
    }
    if (layers->halves & HALF_SHARES_AND_DURATIONS) {
        share_layer_add(&layers->shares, batch);
        share_layer_add(&layers->depths, batch);
        duration_layer_add(&layers->durations, batch);
    }
}

static void layers_end(Layers *layers) {
    for (size_t i = 0; i < layers->watchers.count; i++) {
        layers->watchers.items[i].end(layers->watches[i]);
    }
    if (layers->halves & HALF_ROWS_AND_TOTALS) {
        totals_layer_end(&layers->totals);
    }
    if (layers->halves & HALF_SHARES_AND_DURATIONS) {
        share_layer_end(&layers->shares);
        share_layer_end(&layers->depths);
        duration_layer_end(&layers->durations);
    }
}

static void nest_locations(const OutputJob *job, Halves halves, StateOutput output) {
    const Recording *recording = ((const Nesting *)job->context)->recording;
    Layers layers = layers_new(job, halves);
    g_autoptr(Nester) nester = nester_new(recording, output, layers_add, &layers);
    for (uint32_t location = (uint32_t)job->items.first; location < job->items.end; location++) {
        RecordedLocation *recorded = &recording->locations[location];
        g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(int64_t));
        g_autoptr(GArray) ticks = marks_open(recording, recorded->marks, recorded->spooled_marks);
        marks_append_ns(marks, recorded->clock, ticks);
        job->store->owner = location;
        layers_begin(&layers, location, marks_of(recording, marks), recorded->most_open);
        int32_t max_depth = nester_walk(nester, location);
        layers_end(&layers);
        if (output.rows) {
            recorded->max_depth = max_depth;
        }
    }
    layers_clear(&layers);
}

static void hand_over_times(Nesting *nesting, const uint64_t *exclusive_ns, uint32_t region_count) {
    g_mutex_lock(&nesting->lock);
    for (uint32_t region = 0; region < region_count; region++) {
        int64_t *total = &nesting->exclusive_ns[region];
        if (__builtin_add_overflow(*total, exclusive_ns[region], total)) {
            *total = INT64_MAX;
        }
    }
    g_mutex_unlock(&nesting->lock);
}

static int64_t bytes_for_paths(const Recording *recording, Batch locations) {
    int64_t states = 0;
    for (size_t location = locations.first; location < locations.end; location++) {
        states += recording->locations[location].states;
    }
    return MIN(states, recording->paths.in_file->len) * BYTES_PER_PATH;
}

static int64_t budget_of(const Workers *workers) {
    return (int64_t)MAX(workers->count, FEWEST_BUDGETED_THREADS) * PATH_BYTES_PER_THREAD;
}

static void await_memory(Nesting *nesting, int64_t bytes) {
    int64_t budget = budget_of(nesting->recording->workers);
    g_mutex_lock(&nesting->lock);
    while (nesting->held_bytes > 0 && nesting->held_bytes + bytes > budget) {
        g_cond_wait(&nesting->has_memory, &nesting->lock);
    }
    nesting->held_bytes += bytes;
    g_mutex_unlock(&nesting->lock);
}

static void release_memory(Nesting *nesting, int64_t bytes) {
    const Workers *workers = nesting->recording->workers;
    if (bytes * workers->count > budget_of(workers)) {
        malloc_trim(0); /* or this thread would keep what the next job's thread needs */
    }
    g_mutex_lock(&nesting->lock);
    nesting->held_bytes -= bytes;
    g_cond_broadcast(&nesting->has_memory);
    g_mutex_unlock(&nesting->lock);
}

static void write_rows(const OutputJob *job) {
    Nesting *nesting = job->context;
    uint32_t region_count = recording_region_count(nesting->recording);
    int64_t bytes = bytes_for_paths(nesting->recording, job->items);
    await_memory(nesting, bytes);
    g_autofree uint64_t *exclusive_ns = g_new0(uint64_t, region_count);
    StateRows *rows = state_rows_new(output_open_table(job->output, "states"),
                                     nesting->recording->locations[job->items.first].first_state);
    nest_locations(job, nesting->is_halved ? HALF_ROWS_AND_TOTALS : BOTH_HALVES,
                   (StateOutput){rows, job->store, exclusive_ns});
    state_rows_close(rows);
    hand_over_times(nesting, exclusive_ns, region_count);
    release_memory(nesting, bytes);
}

static void write_other_half(const OutputJob *job) {
    nest_locations(job, HALF_SHARES_AND_DURATIONS, (StateOutput){0});
}

static int64_t states_of(const void *nesting, size_t location) {
    return ((const Nesting *)nesting)->recording->locations[location].states;
}

/* One job would then keep all other workers waiting. */
static bool has_dominant_location(const Recording *recording) {
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        int64_t own = recording->locations[id].states;
        if (own >= FEWEST_STATES_TO_HALVE && own > 2 * (recording->states - own)) {
            return true;
        }
    }
    return false;
}

static bool *find_regions_with_one_path(const Recording *recording) {
    g_autofree bool *is_seen = g_new0(bool, recording_region_count(recording));
    bool *has_one_path = g_new0(bool, recording_region_count(recording));
    for (guint id = 0; id < recording->paths.in_file->len; id++) {
        uint32_t region = g_array_index(recording->paths.in_file, CallPath, id).region;
        has_one_path[region] = !is_seen[region];
        is_seen[region] = true;
    }
    return has_one_path;
}

Nesting nesting_new(const Recording *recording, const GArray *series) {
    return (Nesting){recording, series, has_dominant_location(recording),
                     find_regions_with_one_path(recording),
                     .exclusive_ns = g_new0(int64_t, recording_region_count(recording))};
}

void nesting_clear(Nesting *nesting) {
    g_free(nesting->has_one_path);
    g_free(nesting->exclusive_ns);
}

void nest_plan(Nesting *nesting, StepWatchers watchers, Output *output) {
    nesting->watchers = watchers;
    uint32_t locations = recording_location_count(nesting->recording);
    JobPlaces holders = location_places(nesting->recording);
    output_plan(output, write_rows, nesting, locations, states_of, holders);
    if (nesting->is_halved) {
        output_plan(output, write_other_half, nesting, locations, states_of, holders);
    }
}
