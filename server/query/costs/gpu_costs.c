/* The cost of GPUs that have nothing to do. While a GPU's host waits for another rank, the time is
 * on the line of that wait already, and is left out here. */
#include "server/query/costs/cost.h"
#include "server/query/costs/wording.h"
#include "server/query/read/activity_blocks.h"
#include "server/query/read/gpu_reader.h"

enum {
    NOTABLE_PARTS = 5, /* a part of the idle time is worth its words from a fifth on */
};

typedef struct {
    int64_t ns;
    uint32_t count; /* of the GPUs that have some */
    int64_t by_kind[PHASE_KINDS];
    int64_t outside_ns; /* before a GPU's first work, or after its last */
    TimeOf host_region; /* in which the hosts spend most of PHASE_HOST */
    Instance worst;
} Idleness;

static int64_t lost_ns(const DeviceTimes *times) {
    return MAX(times->ns[PHASE_GAP] - times->ns[PHASE_OTHER_RANKS], 0);
}

static void keep_longer(Instance *worst, Window span, uint32_t location) {
    if (span.to - span.from > worst->span.to - worst->span.from) {
        *worst = (Instance){span, location, NO_ID};
    }
}

/* The longest gap may be one that is left out, so with any such, single phases are compared. */
static void find_worst(const Ledger *ledger, const Device *device, const DeviceTimes *times,
                       const TallySet *phases, Instance *worst) {
    if (times->ns[PHASE_OTHER_RANKS] == 0) {
        keep_longer(worst, times->longest_gap, device->location);
        return;
    }
    for (guint i = 0; i < phases->tallies->len; i++) {
        const Tally *tally = tally_set_at(phases, i);
        if (phase_kind(tally->key) != PHASE_OTHER_RANKS &&
            tally->largest > worst->span.to - worst->span.from) {
            keep_longer(worst, phase_read(ledger->query, tally->largest_row, ledger->window),
                        device->location);
        }
    }
}

static int64_t lost_outside_span(const Ledger *ledger, const Device *device) {
    const Window sides[] = {{0, device->span.from}, {device->span.to, MAX_TIME_NS}};
    g_auto(TallySet) phases = tally_set_new();
    int64_t ns = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        Window side = window_intersect(sides[i], ledger->window);
        DeviceTimes times = device_times_read(ledger->query, device->id, side, &phases);
        ns += lost_ns(&times);
    }
    return ns;
}

/* The region count stands for all time outside the recorded calls. */
static uint32_t place_of_host(const Ledger *ledger, uint64_t key) {
    uint32_t outside = ledger->roles.region_count;
    uint32_t region = MIN((uint32_t)phase_region(key), outside);
    return is_outside_calls(ledger, region) ? outside : ledger_leader_of(ledger, region);
}

static void add_device(const Ledger *ledger, const Device *device, Idleness *idle,
                       int64_t *host_ns) {
    g_auto(TallySet) phases = tally_set_new();
    DeviceTimes times = device_times_read(ledger->query, device->id, ledger->window, &phases);
    add_saturating(&idle->ns, lost_ns(&times));
    add_saturating(&idle->outside_ns, lost_outside_span(ledger, device));
    idle->count += lost_ns(&times) > 0;
    for (PhaseKind kind = PHASE_HOST; kind < PHASE_GAP; kind++) {
        add_saturating(&idle->by_kind[kind], times.ns[kind]);
    }
    for (guint i = 0; i < phases.tallies->len; i++) {
        const Tally *tally = tally_set_at(&phases, i);
        if (phase_kind(tally->key) == PHASE_HOST) {
            add_saturating(&host_ns[place_of_host(ledger, tally->key)], tally->sum);
        }
    }
    find_worst(ledger, device, &times, &phases, &idle->worst);
}

static Idleness idleness_read(const Ledger *ledger) {
    Idleness idle = {.host_region = {NO_ID, 0}, .worst = NO_INSTANCE};
    g_autofree int64_t *host_ns = g_new0(int64_t, (size_t)ledger->roles.region_count + 1);
    for (guint i = 0; i < ledger->devices->len && query_may_go_on(ledger->query); i++) {
        add_device(ledger, &g_array_index(ledger->devices, Device, i), &idle, host_ns);
    }
    for (uint32_t region = 0; region <= ledger->roles.region_count; region++) {
        keep_most(&idle.host_region, (TimeOf){region, host_ns[region]});
    }
    return idle;
}

static void say_main_reason(GString *text, const Ledger *ledger, const Idleness *idle) {
    int64_t host_ns = idle->by_kind[PHASE_HOST];
    int64_t gaps_ns = idle->by_kind[PHASE_SHORT_GAP];
    add_saturating(&gaps_ns, idle->by_kind[PHASE_STREAM]);
    if (MAX(host_ns, gaps_ns) < idle->by_kind[PHASE_UNEXPLAINED]) {
        g_string_append(text, " The trace does not show why.");
        return;
    }
    if (gaps_ns > host_ns) {
        g_string_append(text, " The main reason is short gaps between many kernels.");
        return;
    }
    g_string_append(text, " The host launches late");
    if (idle->host_region.ns > host_ns / NOTABLE_PARTS) {
        g_string_append(text, ": it spends ");
        say_duration(text, idle->host_region.ns);
        g_string_append(text, " of that ");
        say_where(text, ledger, (uint32_t)idle->host_region.id);
    } else {
        g_string_append(text, ", and no one region stands out");
    }
    g_string_append_c(text, '.');
}

static void say_idleness(GString *text, const Ledger *ledger, const Idleness *idle) {
    if (idle->count == 1) {
        g_string_append(text, "A GPU is idle for ");
    } else {
        g_string_append_printf(text, "%u GPUs are idle for ", idle->count);
    }
    say_sum(text, idle->ns, idle->count);
    double share = (double)idle->ns / idle->count / (double)ledger_window_ns(ledger);
    g_string_append(text, ", or ");
    say_share(text, MIN(share, 1));
    g_string_append(text, " of the window");
    if (is_worth_a_line(ledger, idle->by_kind[PHASE_OTHER_RANKS])) {
        g_string_append(text, ", besides the time spent on other ranks");
    }
    g_string_append_c(text, '.');
    say_main_reason(text, ledger, idle);
    if (idle->outside_ns > idle->ns / NOTABLE_PARTS) {
        g_string_append(text, " Of the idle time, ");
        say_duration(text, idle->outside_ns);
        g_string_append(text, " is before the first work or after the last.");
    }
}

static bool has_transfers(const Ledger *ledger, uint32_t stream) {
    Query *query = ledger->query;
    BlockCursor blocks =
        activity_blocks_find(query, (BlockSearch){stream, ledger->window, 1 << ACTIVITY_RMA, -1});
    for (ActivityBlock block; activity_blocks_next(&blocks, &block);) {
        sqlite3_stmt *row = QUERY_START(
            query, "SELECT 1 " ACTIVITIES_IN_WINDOW "AND kind = 'rma' AND bytes > 0 LIMIT 1",
            block.rows.first, block.rows.end, ledger->window.from, ledger->window.to);
        if (query_step(query, row)) {
            return true;
        }
    }
    return false;
}

bool gpus_hide_copies(const Ledger *ledger) {
    for (uint32_t id = 0; id < ledger->query->location_count; id++) {
        if (ledger->locations[id].is_stream && has_transfers(ledger, id)) {
            return true;
        }
    }
    return false;
}

void find_gpu_costs(const Ledger *ledger, GArray *costs) {
    Idleness idle = idleness_read(ledger);
    if (is_worth_a_line(ledger, idle.ns)) {
        Cost *cost = costs_add(costs, "gpu_idle", idle.ns);
        cost->worst = idle.worst;
        say_idleness(cost->sentence, ledger, &idle);
    }
}
