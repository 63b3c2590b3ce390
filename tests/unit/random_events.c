#include "tests/unit/random_events.h"

#include "ingest/ingest.h"

#include <math.h>

enum {
    LONGEST_STRETCH = 4000, /* steps at one pace; several tiles' worth */
    TAGS = 3,
};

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

void random_events_ingest(TraceShape shape, GRand *random, const char *path, int threads) {
    g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Script script = {shape, random, events};
    for (uint32_t id = 0; id < shape.locations; id++) {
        g_ptr_array_add(events, g_array_new(FALSE, FALSE, sizeof(Event)));
    }
    for (uint32_t id = 0; id < shape.locations; id++) {
        walk(&script, id);
    }
    g_autoptr(GError) error = NULL;
    IngestJob job = {import_script, &script, path, threads, .keep_recorded_clocks = true};
    ingest_run(&job, &error);
    g_assert_no_error(error);
}
