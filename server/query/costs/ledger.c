#include "server/query/costs/ledger.h"

#include "server/query/read/wait_reader.h"

/* The process whose locations are being read. Its GPU streams count as one GPU. */
typedef struct {
    int64_t index;
    int64_t main_wait_ns;
    int64_t main_overhead_ns; /* with its waits, but not those for its own team */
    int64_t gpu_busy_ns;
    Holder busiest_stream;
} Process;

typedef struct {
    Ledger *ledger;
    Process process;
    uint32_t location;
    int64_t wait_ns;    /* of that location */
    int64_t *waited_in; /* the same by region, until it is booked */
} Reading;

static void book_wait(void *context, const WaitTotal *total) {
    Reading *reading = context;
    Ledger *ledger = reading->ledger;
    if (!query_check(ledger->query, total->class.call_path < ledger->tree.count, "waits")) {
        return;
    }
    wait_totals_add(&ledger->waits, total);
    add_saturating(&reading->wait_ns, total->wait_ns);
    add_saturating(&reading->waited_in[ledger->tree.nodes[total->class.call_path].region],
                   total->wait_ns);
    ledger->parties[reading->location].waits = true;
    Party *cause = &ledger->parties[total->class.cause];
    add_saturating(&cause->caused_ns, total->wait_ns);
    if (cause->waiters == 0 || cause->last_waiter != reading->location) {
        cause->waiters++;
        cause->last_waiter = reading->location;
    }
}

static void book_region(RegionAccount *account, Holder part) {
    add_saturating(&account->ns, part.ns);
    if (account->locations++ == 0) {
        account->most = account->least = part;
        account->second_least_ns = INT64_MAX;
        return;
    }
    keep_most(&account->most, part);
    account->second_least_ns = MIN(account->second_least_ns, MAX(part.ns, account->least.ns));
    if (part.ns < account->least.ns) {
        account->least = part;
    }
}

/* `explained_ns` of the gaps already counts as a cost of the process's main thread. */
static void book_idle(const Ledger *ledger, IdleAccount *account, Holder busy,
                      int64_t explained_ns) {
    int64_t idle_ns = MAX(ledger_window_ns(ledger) - busy.ns, 0) - explained_ns;
    if (idle_ns > 0) {
        add_saturating(&account->ns, idle_ns);
        account->count++;
        keep_most(&account->most, (Holder){busy.id, idle_ns});
    }
}

static void book_thread_regions(Reading *reading, bool is_main) {
    Ledger *ledger = reading->ledger;
    for (guint i = 0; i < ledger->totals.keys->len; i++) {
        uint32_t region = g_array_index(ledger->totals.keys, uint32_t, i);
        int64_t ns = ledger->totals.times[region].exclusive_ns;
        int64_t wait_ns = MIN(reading->waited_in[region], ns);
        reading->waited_in[region] = 0;
        RegionAccount *account = &ledger->regions[region];
        book_region(account, (Holder){reading->location, ns - wait_ns});
        add_saturating(&account->wait_ns, wait_ns);
        if (is_main) {
            RegionUse use = ledger->uses.of_region[region];
            bool is_overhead = use < OVERHEAD_COUNT && use != USE_OPENMP_SYNC;
            add_saturating(&account->main_threads_ns, ns);
            add_saturating(&reading->process.main_overhead_ns, is_overhead ? ns : wait_ns);
        }
    }
}

static void book_thread(Reading *reading, bool is_main) {
    Ledger *ledger = reading->ledger;
    Holder busy = {reading->location, 0};
    bool runs_program = false; /* a profiler's own row does not */
    for (guint i = 0; i < ledger->totals.keys->len; i++) {
        uint32_t region = g_array_index(ledger->totals.keys, uint32_t, i);
        add_saturating(&busy.ns, ledger->totals.times[region].exclusive_ns);
        runs_program |= ledger->uses.of_region[region] != USE_TRACING;
    }
    bool is_in_team = ledger->uses.has_openmp && !is_main;
    if (!runs_program && !is_in_team) {
        return;
    }
    ledger->workers++;
    reading->wait_ns = 0;
    waits_read(ledger->query, reading->location, ledger->window, book_wait, reading);
    book_thread_regions(reading, is_main);
    if (is_main) {
        ledger->main_threads++;
        ledger->parties[reading->location].is_main_thread = true;
        reading->process.main_wait_ns = reading->wait_ns;
    } else if (is_in_team) {
        book_idle(ledger, &ledger->idle_threads, busy, reading->process.main_overhead_ns);
    }
}

/* Annotations on a stream are not the GPU's work. */
static void book_stream(Reading *reading) {
    Ledger *ledger = reading->ledger;
    Holder busy = {reading->location, 0};
    for (guint i = 0; i < ledger->totals.keys->len; i++) {
        uint32_t region = g_array_index(ledger->totals.keys, uint32_t, i);
        int64_t ns = ledger->totals.times[region].exclusive_ns;
        if (use_keeps_gpu_busy(ledger->uses.of_region[region])) {
            book_region(&ledger->regions[region], (Holder){reading->location, ns});
            add_saturating(&busy.ns, ns);
        }
    }
    add_saturating(&reading->process.gpu_busy_ns, busy.ns);
    keep_most(&reading->process.busiest_stream, busy);
}

static void begin_process(Reading *reading, int64_t index) {
    Ledger *ledger = reading->ledger;
    const Process *last = &reading->process;
    if (last->busiest_stream.id != NO_ID && ledger->uses.has_gpu_work) {
        ledger->workers++;
        book_idle(ledger, &ledger->idle_gpus, (Holder){last->busiest_stream.id, last->gpu_busy_ns},
                  last->main_wait_ns);
    }
    reading->process = (Process){index, .busiest_stream = {NO_ID, -1}};
}

static void book_locations(Ledger *ledger, const LocationSet *locations) {
    Query *query = ledger->query;
    g_autofree int64_t *waited_in = g_new0(int64_t, query->region_count);
    Reading reading = {ledger, {NO_ID, .busiest_stream.id = NO_ID}, .waited_in = waited_in};
    sqlite3_stmt *row = query_start(query,
                                    "SELECT process_index, kind = 'gpu', id FROM locations "
                                    "WHERE kind != 'metric' AND states > 0 ORDER BY 1, 2, 3",
                                    NULL, 0);
    while (query_step(query, row)) {
        bool is_first = sqlite3_column_int64(row, 0) != reading.process.index;
        if (is_first) {
            begin_process(&reading, sqlite3_column_int64(row, 0));
        }
        if (!location_set_has(locations, sqlite3_column_int64(row, 2))) {
            continue;
        }
        reading.location = (uint32_t)sqlite3_column_int64(row, 2);
        window_totals_of_one(&ledger->totals, reading.location);
        if (sqlite3_column_int(row, 1)) {
            book_stream(&reading);
        } else {
            book_thread(&reading, is_first);
        }
    }
    begin_process(&reading, NO_ID);
}

Ledger ledger_read(Query *query, const LocationSet *locations, Window window) {
    Ledger ledger = {
        .query = query,
        .window = window_intersect(window, (Window){0, query->duration_ns}),
        .tree = call_tree_read(query),
        .uses = region_uses_read(query),
        .totals = window_totals_new(query, BY_REGION, query->region_count, window),
        .waits = wait_totals_new(),
        .parties = g_new0(Party, query->location_count),
        .regions = g_new0(RegionAccount, query->region_count),
    };
    if (!window_is_empty(ledger.window)) {
        book_locations(&ledger, locations);
    }
    return ledger;
}

void ledger_clear(Ledger *ledger) {
    call_tree_clear(&ledger->tree);
    g_free(ledger->uses.of_region);
    window_totals_clear(&ledger->totals);
    wait_totals_clear(&ledger->waits);
    g_free(ledger->parties);
    g_free(ledger->regions);
}
