#include "server/query/costs/ledger.h"

#include "server/query/costs/families.h"
#include "server/query/costs/polling.h"
#include "server/query/costs/workers.h"
#include "server/query/read/gpu_reader.h"

enum {
    MAX_KEPT_ENTRIES = 1 << 16 /* in all the timesheets that are kept */
};

typedef struct {
    Ledger *ledger;
    uint32_t location;
    int64_t wait_ns; /* of that location */
} Reading;

static void note_waiter(Waiters *waiters, uint32_t location) {
    if (waiters->count == 0 || waiters->last != location) {
        *waiters = (Waiters){waiters->count + 1, location};
    }
}

static void book_blame(Ledger *ledger, const WaitTotal *total) {
    uint32_t region = region_of_path(&ledger->roles, total->class.cause_path);
    add_saturating(&ledger->blamed_ns, total->wait_ns);
    if (region < ledger->roles.region_count) {
        add_saturating(&ledger->regions[region].blamed_ns, total->wait_ns);
    }
}

static void book_wait(Reading *reading, const WaitTotal *total) {
    book_blame(reading->ledger, total);
    LocationAccount *accounts = reading->ledger->locations;
    wait_totals_add(&reading->ledger->waits, total);
    add_saturating(&reading->wait_ns, total->wait_ns);
    LocationAccount *cause = &accounts[total->class.cause];
    /* A rank's collectives take turns on several streams or threads, which count as one. */
    const RegionRoles *roles = &reading->ledger->roles;
    bool is_delegated =
        roles->of_region[region_of_path(roles, total->class.call_path)] == ROLE_GPU_COLLECTIVE;
    uint32_t waiter =
        is_delegated ? accounts[reading->location].first_of_process : reading->location;
    if (total->class.cause != reading->location && total->class.cause != waiter) {
        note_waiter(&cause->of_location, waiter);
    }
    if (cause->first_of_process != accounts[reading->location].first_of_process) {
        note_waiter(&accounts[cause->first_of_process].of_process, waiter);
    }
}

static void book_region(const Reading *reading, const TimesheetEntry *entry) {
    RegionAccount *account = &reading->ledger->regions[entry->region];
    add_saturating(&account->calls, entry->calls);
    add_saturating(&account->wait_ns, entry->wait_ns);
    add_saturating(&account->ns, entry->ns);
    if (account->locations++ == 0 || entry->ns > account->most.ns) {
        account->most = (TimeOf){reading->location, entry->ns};
    }
}

static void book_thread(const Reading *reading, const Timesheet *sheet) {
    Ledger *ledger = reading->ledger;
    const GArray *entries = sheet->entries;
    bool runs_program = reading->wait_ns > 0; /* a profiler's own row does not */
    for (guint i = 0; i < entries->len; i++) {
        uint32_t region = g_array_index(entries, TimesheetEntry, i).region;
        runs_program |= use_of_region(&ledger->roles, region) != USE_TRACING;
    }
    if (!runs_program) {
        return;
    }
    ThreadLoad load =
        thread_load_of(&ledger->roles, sheet, ledger->locations[sheet->location].first_of_process);
    g_array_append_val(ledger->loads, load);
    ledger->locations[sheet->location].dealings = dealings_of(&ledger->roles, sheet);
    ledger->pollers += polling_of(&ledger->roles, sheet).count > 0;
    for (guint i = 0; i < entries->len; i++) {
        const TimesheetEntry *entry = &g_array_index(entries, TimesheetEntry, i);
        /* The stub that launches a kernel may have the kernel's name, and so its region. */
        if (ledger->has_streams && ledger->roles.of_region[entry->region] == ROLE_GPU_KERNEL) {
            continue;
        }
        book_region(reading, entry);
    }
}

/* Annotations on a stream are not the GPU's work. */
static void book_stream(const Reading *reading, const Timesheet *sheet) {
    const GArray *entries = sheet->entries;
    for (guint i = 0; i < entries->len; i++) {
        const TimesheetEntry *entry = &g_array_index(entries, TimesheetEntry, i);
        if (use_keeps_gpu_busy(use_of_region(&reading->ledger->roles, entry->region))) {
            book_region(reading, entry);
        }
    }
}

/* Comparisons with peers need the sheets again. */
static void keep_if_room(Ledger *ledger, Timesheet *sheet) {
    ledger->kept_entries += sheet->entries->len + 1;
    if (ledger->kept_entries > MAX_KEPT_ENTRIES) {
        timesheet_free(sheet);
        return;
    }
    g_clear_pointer(&sheet->waits, g_array_unref);
    ledger->locations[sheet->location].sheet = sheet;
}

static void book_sheet(void *context, Timesheet *sheet) {
    Ledger *ledger = context;
    Reading reading = {ledger, sheet->location, 0};
    for (guint i = 0; i < sheet->waits->len; i++) {
        book_wait(&reading, &g_array_index(sheet->waits, WaitTotal, i));
    }
    bool is_thread = ledger->locations[sheet->location].is_thread;
    (is_thread ? book_thread : book_stream)(&reading, sheet);
    keep_if_room(ledger, sheet);
}

/* A row of copies that belongs to no known GPU is not a worker. */
static GArray *read_working_devices(const Ledger *ledger) {
    g_autoptr(GArray) all = devices_read(ledger->query, ledger->chosen);
    GArray *devices = g_array_new(FALSE, FALSE, sizeof(Device));
    for (guint i = 0; i < all->len; i++) {
        if (g_array_index(all, Device, i).runs_kernels) {
            g_array_append_val(devices, g_array_index(all, Device, i));
        }
    }
    return devices;
}

static void read_locations(Ledger *ledger) {
    Query *query = ledger->query;
    sqlite3_stmt *row =
        query_start(query,
                    "SELECT process_index, kind = 'thread' AND states > 0, own.device IS NOT NULL, "
                    "(SELECT min(location) FROM streams WHERE device = own.device) "
                    "FROM locations LEFT JOIN streams AS own ON own.location = id ORDER BY id",
                    NULL, 0);
    int64_t process = NO_ID;
    uint32_t first = 0;
    for (uint32_t id = 0; id < query->location_count && query_step(query, row); id++) {
        first = sqlite3_column_int64(row, 0) == process ? first : id;
        process = sqlite3_column_int64(row, 0);
        ledger->locations[id] = (LocationAccount){
            first, .is_thread = sqlite3_column_int(row, 1), .is_stream = sqlite3_column_int(row, 2),
            .first_of_gpu = (uint32_t)sqlite3_column_int64(row, 3)};
        ledger->has_streams |= ledger->locations[id].is_stream;
    }
}

static void book_locations(Ledger *ledger, Window window) {
    read_locations(ledger);
    g_autoptr(GArray) booked = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t id = 0; id < ledger->query->location_count; id++) {
        const LocationAccount *account = &ledger->locations[id];
        if (location_set_has(ledger->chosen, id) && (account->is_thread || account->is_stream)) {
            g_array_append_val(booked, id);
        }
    }
    timesheets_read(ledger->query, &ledger->roles, window, booked, book_sheet, ledger);
    ledger->workers =
        count_working_threads(ledger->loads, ledger_window_ns(ledger)) + ledger->devices->len;
}

Ledger *ledger_read(Query *query, const LocationSet *chosen, Window window) {
    Window span = run_span_read(query);
    Ledger *ledger = g_new(Ledger, 1);
    *ledger = (Ledger){
        .query = query,
        .chosen = chosen,
        .window = window_intersect(window, (Window){0, query->duration_ns}),
        .is_whole_run = window.from <= span.from && window.to >= span.to &&
                        chosen->count == query->location_count,
        .roles = region_roles_read(query),
        .loads = g_array_new(FALSE, FALSE, sizeof(ThreadLoad)),
        .locations = g_new0(LocationAccount, query->location_count),
        .regions = g_new0(RegionAccount, query->region_count),
    };
    for (WaitKind kind = 0; kind < WAIT_KIND_COUNT; kind++) {
        ledger->is_inferred[kind] = query_named_row(
            query, "SELECT 1 FROM wait_patterns WHERE kind = ?1 AND inferred > checked / 2",
            WAIT_KIND_NAMES[kind]);
    }
    ledger->devices = read_working_devices(ledger);
    ledger->times = own_times_new(query, &ledger->roles, window);
    if (!window_is_empty(ledger->window)) {
        book_locations(ledger, window);
        join_families(ledger);
    }
    return ledger;
}

void ledger_free(Ledger *ledger) {
    for (uint32_t id = 0; id < ledger->query->location_count; id++) {
        g_clear_pointer(&ledger->locations[id].sheet, timesheet_free);
    }
    own_times_clear(&ledger->times);
    region_roles_clear(&ledger->roles);
    wait_totals_clear(&ledger->waits);
    g_free(ledger->locations);
    g_free(ledger->regions);
    g_array_unref(ledger->loads);
    g_array_unref(ledger->devices);
    g_free(ledger);
}
