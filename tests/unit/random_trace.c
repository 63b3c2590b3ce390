#include "tests/unit/random_trace.h"

#include "tests/unit/random_events.h"

#include <glib/gstdio.h>

enum {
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

static int64_t select_integer(sqlite3 *db, const char *sql, int64_t argument) {
    g_autoptr(sqlite3_stmt) row = NULL;
    g_assert_cmpint(sqlite3_prepare_v2(db, sql, -1, &row, NULL), ==, SQLITE_OK);
    sqlite3_bind_int64(row, 1, argument);
    g_assert_cmpint(sqlite3_step(row), ==, SQLITE_ROW);
    return sqlite3_column_int64(row, 0);
}

RandomTrace *random_trace_new(uint32_t seed, TraceShape shape, int threads) {
    g_autoptr(GError) error = NULL;
    RandomTrace *trace = g_new0(RandomTrace, 1);
    trace->folder = g_dir_make_tmp("tracedeck-random-XXXXXX", &error);
    g_assert_no_error(error);
    trace->path = g_build_filename(trace->folder, "trace.db", NULL);
    trace->random = g_rand_new_with_seed(seed);
    random_events_ingest(shape, trace->random, trace->path, threads);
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
