/* Draws each location's events into an array, and hands the arrays to the ingest. */
#include "tests/unit/random_trace.h"

#include "ingest/ingest.h"

#include <glib/gstdio.h>
#include <math.h>

enum {
    LONGEST_STRETCH = 4000, /* steps at one pace; several tiles' worth */
    TAGS = 3,
    SLOW_ROUNDS = 20,
};

static const TraceShape SHAPES[] = {
    {.locations = 4, .regions = 6, .steps = 30000, .depth = 5, .gap_bits = 12},
    {.locations = 3, .regions = 3, .steps = 24000, .depth = 3, .gap_bits = 2},
    {.locations = 2, .regions = 40, .steps = 40000, .depth = 10, .gap_bits = 32},
    {.locations = 2, .regions = 3000, .steps = 24000, .depth = 8, .gap_bits = 16},
    {.locations = 1, .regions = 20, .steps = 24000, .depth = 300, .gap_bits = 8},
    {.locations = 40, .regions = 10, .steps = 300, .depth = 4, .gap_bits = 20},
};

TraceShape random_trace_shape(uint32_t seed) {
    return SHAPES[seed % G_N_ELEMENTS(SHAPES)];
}

int64_t random_below(GRand *random, int64_t end) {
    uint64_t high = g_rand_int(random);
    return (int64_t)((high << 32 | g_rand_int(random)) % (uint64_t)end);
}

int64_t random_size(GRand *random, int64_t most) {
    int64_t least = (int64_t)1 << random_below(random, g_bit_storage(most));
    return least + random_below(random, MIN(least, most - least + 1));
}

static bool one_in(GRand *random, int chances) {
    return random_below(random, chances) == 0;
}

typedef struct {
    TraceShape shape;
    GRand *random;
    GPtrArray *events; /* a GArray of Event for each location */
} Script;

typedef struct {
    const Script *script;
    uint32_t location;
    int64_t time;
    GArray *stack; /* regions */
    double totals[COUNTER_MODE_COUNT];
} Walker;

static void add_event(const Script *script, uint32_t location, Event event) {
    g_array_append_val(script->events->pdata[location], event);
}

static void enter(Walker *walker) {
    const Script *script = walker->script;
    uint32_t region = (uint32_t)random_below(script->random, script->shape.regions);
    g_array_append_val(walker->stack, region);
    add_event(script, walker->location, (Event){EVENT_ENTER, walker->time, .region = region});
}

/* Leaving a caller first makes states overlap, and forgetting a leave makes one unfinished. */
static void leave(Walker *walker) {
    GRand *random = walker->script->random;
    guint height = walker->stack->len;
    guint index = one_in(random, 50) ? (guint)random_below(random, height) : height - 1;
    uint32_t region = g_array_index(walker->stack, uint32_t, index);
    g_array_remove_index(walker->stack, index);
    if (!one_in(random, 1000)) {
        add_event(walker->script, walker->location,
                  (Event){EVENT_LEAVE, walker->time, .region = region});
    }
}

static void sample(Walker *walker, CounterMode mode) {
    GRand *random = walker->script->random;
    double value = g_rand_double_range(random, -100, 1000);
    if (mode == COUNTER_ACCUMULATED_START || mode == COUNTER_ACCUMULATED_POINT) {
        walker->totals[mode] = one_in(random, 500) ? 0 : walker->totals[mode] + fabs(value);
        value = walker->totals[mode];
    }
    SampleEvent event = {mode, NO_ID, .real = one_in(random, 100) ? NAN : value};
    if (one_in(random, 4)) {
        event = (SampleEvent){mode, NO_ID, .is_integer = true, .integer = (int64_t)ceil(value)};
        walker->totals[mode] = ceil(value);
    }
    add_event(walker->script, walker->location,
              (Event){EVENT_SAMPLE, walker->time, .sample = event});
}

/* The receive is sorted into its location's events later. */
static void send_message(const Walker *walker) {
    const Script *script = walker->script;
    GRand *random = script->random;
    uint32_t receiver = (uint32_t)random_below(random, script->shape.locations);
    int64_t flight = random_size(random, (int64_t)LONGEST_STRETCH << script->shape.gap_bits) - 1;
    int64_t arrival = one_in(random, 50) ? MAX(walker->time - flight, 0) : walker->time + flight;
    MessageEvent message = {receiver, 0, (int32_t)random_below(random, TAGS),
                            .bytes = flight % 3 == 0 ? 0 : 1000 + flight % 50};
    if (!one_in(random, 30)) {
        add_event(script, walker->location, (Event){EVENT_SEND, walker->time, .message = message});
    }
    message.peer = walker->location;
    if (!one_in(random, 30)) {
        add_event(script, receiver, (Event){EVENT_RECEIVE, arrival, .message = message});
    }
}

/* Most are short, and a few reach far back. Later kinds are rarer. */
static void end_activity(const Walker *walker, int64_t earlier) {
    GRand *random = walker->script->random;
    ActivityKind kind = ACTIVITY_KIND_COUNT - g_bit_storage(1 + random_below(random, 63));
    int64_t start =
        one_in(random, 50) ? walker->time + 1 - random_size(random, walker->time + 1) : earlier;
    ActivityEvent activity = {kind, NO_ID, kind == ACTIVITY_INSTANT ? walker->time : start,
                              .bytes = 8, .name = "activity"};
    add_event(walker->script, walker->location,
              (Event){EVENT_ACTIVITY, walker->time, .activity = activity});
}

/* Enough I/O for several runs of transfers. Operations often overlap, and some have no length. */
static void end_io(const Walker *walker, int64_t gap) {
    guint events = ((const GArray *)walker->script->events->pdata[walker->location])->len;
    ActivityEvent io = {ACTIVITY_IO, NO_ID, MAX(walker->time - gap * (events % 5), 0),
                        .bytes = events % 9973 * 1000, .name = events % 7 < 5 ? "read" : "write"};
    io.object = events % 3 == 0 ? NULL : "file";
    if (events % 11 == 0) {
        io.is_relayed = true;
        io.bytes = 0;
    }
    add_event(walker->script, walker->location,
              (Event){EVENT_ACTIVITY, walker->time, .activity = io});
}

static void take_step(Walker *walker, int64_t longest_gap) {
    const Script *script = walker->script;
    GRand *random = script->random;
    int64_t earlier = walker->time;
    walker->time += one_in(random, 8) ? 0 : random_below(random, longest_gap + 1);
    if (random_below(random, 2 * script->shape.depth) >= walker->stack->len) {
        enter(walker);
    } else {
        leave(walker);
    }
    /* Half of the counters are sampled often enough for tiles; which half depends on the row. */
    for (CounterMode mode = 0; mode < COUNTER_MODE_COUNT; mode++) {
        if (one_in(random, (mode + walker->location) % 2 == 0 ? 6 : 600)) {
            sample(walker, mode);
        }
    }
    if (one_in(random, 8)) {
        send_message(walker);
        end_io(walker, walker->time - earlier);
    }
    if (one_in(random, 5)) {
        end_activity(walker, earlier);
    }
    if (one_in(random, 60)) {
        CollectiveEvent barrier = {COLLECTIVE_BARRIER, 0, NO_ID, .start = earlier};
        add_event(script, walker->location,
                  (Event){EVENT_COLLECTIVE, walker->time, .collective = barrier});
    }
}

static void walk(const Script *script, uint32_t location) {
    GRand *random = script->random;
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Walker walker = {script, location, .stack = stack};
    /* The third location has few states, and the fourth none. */
    int64_t steps = location == 2 ? MIN(script->shape.steps, 100) : script->shape.steps;
    for (int64_t left = location == 3 ? 0 : steps; left > 0;) {
        int64_t stretch = 1 + random_below(random, MIN(left, LONGEST_STRETCH));
        int64_t widest = (int64_t)1 << script->shape.gap_bits;
        int64_t longest_gap = one_in(random, 10) ? 0 : random_size(random, widest);
        walker.time += one_in(random, 4) ? random_size(random, widest * LONGEST_STRETCH) : 0;
        for (left -= stretch; stretch > 0; stretch--) {
            take_step(&walker, longest_gap);
        }
    }
}

static int compare_times(const void *first, const void *second) {
    int64_t a = ((const Event *)first)->time;
    int64_t b = ((const Event *)second)->time;
    return (a > b) - (a < b);
}

static bool read_location(void *context, uint32_t location, Track *track,
                          G_GNUC_UNUSED GError **error) {
    const Script *script = context;
    GArray *events = script->events->pdata[location];
    g_array_sort(events, compare_times); /* stable, so program order stays */
    for (guint i = 0; i < events->len; i++) {
        track_add(track, &g_array_index(events, Event, i));
    }
    return true;
}

static bool import_script(void *context, G_GNUC_UNUSED const char *scratch, Import *import,
                          GError **error) {
    const Script *script = context;
    import_describe(import, "random", NULL, 1000000000);
    uint32_t host = import_system_node(import, NO_ID, "host", "node");
    for (uint32_t id = 0; id < script->shape.locations; id++) {
        g_autofree char *name = g_strdup_printf("rank %u", id);
        uint32_t process = import_process(import, &(ProcessInfo){name, id, host});
        import_location(import, &(LocationInfo){.name = "main", .process = process});
    }
    for (uint32_t id = 0; id < script->shape.regions; id++) {
        g_autofree char *name = g_strdup_printf("region %u", id);
        import_region(import, &(RegionInfo){.name = name, .category = id % 2 == 1 ? "Odd" : NULL});
    }
    for (CounterMode mode = 0; mode < COUNTER_MODE_COUNT; mode++) {
        import_counter(import, &(CounterInfo){counter_mode_name(mode), "J", NULL, mode});
    }
    import_communicator(import, "world", script->shape.locations);
    return import_read_locations(import, read_location, context, error);
}

static int64_t select_integer(sqlite3 *db, const char *sql, int64_t argument) {
    g_autoptr(sqlite3_stmt) row = NULL;
    g_assert_cmpint(sqlite3_prepare_v2(db, sql, -1, &row, NULL), ==, SQLITE_OK);
    sqlite3_bind_int64(row, 1, argument);
    g_assert_cmpint(sqlite3_step(row), ==, SQLITE_ROW);
    return sqlite3_column_int64(row, 0);
}

static void ingest_script(Script *script, const char *path, int threads) {
    g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    script->events = events;
    for (uint32_t id = 0; id < script->shape.locations; id++) {
        g_ptr_array_add(events, g_array_new(FALSE, FALSE, sizeof(Event)));
    }
    for (uint32_t id = 0; id < script->shape.locations; id++) {
        walk(script, id);
    }
    g_autoptr(GError) error = NULL;
    IngestJob job = {import_script, script, path, threads, .keep_recorded_clocks = true};
    ingest_run(&job, &error);
    g_assert_no_error(error);
}

RandomTrace *random_trace_new(uint32_t seed, TraceShape shape, int threads) {
    g_autoptr(GError) error = NULL;
    RandomTrace *trace = g_new0(RandomTrace, 1);
    trace->folder = g_dir_make_tmp("tracedeck-random-XXXXXX", &error);
    g_assert_no_error(error);
    trace->path = g_build_filename(trace->folder, "trace.db", NULL);
    trace->random = g_rand_new_with_seed(seed);
    ingest_script(&(Script){.shape = shape, .random = trace->random}, trace->path, threads);
    trace->db = trace_file_open(trace->path, &error);
    g_assert_no_error(error);
    trace->duration_ns = select_integer(trace->db, "SELECT duration_ns FROM trace", 0);
    trace->locations = (uint32_t)select_integer(trace->db, "SELECT count(*) FROM locations", 0);
    trace->regions = (uint32_t)select_integer(trace->db, "SELECT count(*) FROM regions", 0);
    return trace;
}

void random_trace_free(RandomTrace *trace) {
    sqlite3_close_v2(trace->db);
    g_assert_no_errno(g_remove(trace->path));
    g_assert_no_errno(g_rmdir(trace->folder));
    g_free(trace->path);
    g_free(trace->folder);
    g_rand_free(trace->random);
    g_free(trace);
}

typedef struct {
    void (*test)(RandomTrace *trace);
    uint32_t seed;
} SeededTest;

static void run_seeded(const void *data) {
    const SeededTest *seeded = data;
    g_autoptr(RandomTrace) trace =
        random_trace_new(seeded->seed, random_trace_shape(seeded->seed), 2);
    seeded->test(trace);
}

void random_trace_add_tests(const char *path, void (*test)(RandomTrace *trace)) {
    uint32_t seeds = G_N_ELEMENTS(SHAPES) * (g_test_slow() ? SLOW_ROUNDS : 1);
    for (uint32_t seed = 0; seed < seeds; seed++) {
        g_autofree char *name = g_strdup_printf("%s/%u", path, seed);
        SeededTest seeded = {test, seed};
        g_test_add_data_func_full(name, g_memdup2(&seeded, sizeof seeded), run_seeded, g_free);
    }
}

/* Times of states lead to the dense stretches, which even chances would miss. */
static int64_t random_time(RandomTrace *trace) {
    if (one_in(trace->random, 4)) {
        return random_below(trace->random, trace->duration_ns + 1);
    }
    int64_t states = select_integer(trace->db, "SELECT states FROM trace", 0);
    const char *sql = one_in(trace->random, 2)
                          ? "SELECT start_ns FROM states WHERE id = ?1"
                          : "SELECT start_ns + duration_ns FROM states WHERE id = ?1";
    return select_integer(trace->db, sql, random_below(trace->random, states));
}

Span random_window(RandomTrace *trace) {
    int64_t time = random_time(trace);
    int64_t length = random_size(trace->random, 4 * (trace->duration_ns + 1));
    int64_t tile = (int64_t)1 << (g_bit_storage(length) - 1);
    switch (random_below(trace->random, 8)) {
    case 0:
        return (Span){0, trace->duration_ns + 1};
    case 1:
        return (Span){time, time + length};
    case 2:
        return (Span){time - length, time};
    case 3:
        return (Span){time / tile * tile, time / tile * tile + tile};
    case 4:
    case 5: {
        int64_t other = random_time(trace);
        return (Span){MIN(time, other), MAX(time, other) + 1};
    }
    default:
        time -= random_below(trace->random, length);
        return (Span){time, time + length};
    }
}

char *random_locations(RandomTrace *trace) {
    GString *list = g_string_new(NULL);
    int64_t certain = random_below(trace->random, trace->locations);
    int rarity = (int)random_size(trace->random, trace->locations);
    for (uint32_t id = 0; id < trace->locations; id++) {
        if (id == certain || one_in(trace->random, rarity)) {
            g_string_append_printf(list, "%s%u", list->len > 0 ? "," : "", id);
        }
    }
    return g_string_free(list, FALSE);
}
