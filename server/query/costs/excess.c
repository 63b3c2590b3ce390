#include "server/query/costs/excess.h"

#include "schema/time_order.h"
#include "server/query/costs/polling.h"

/* An even sample of this many peers has about the median of them all. */
enum {
    MAX_PEERS = 24
};

/* An excess may be mere waiting if polls take one in so many parts of it, or if they are so many
 * times those of the peers. */
enum {
    PARTS_OF_POLLING = 10,
    POLLS_FACTOR = 2,
};

typedef struct {
    int64_t ns[MAX_PEERS];
    size_t count;
    bool is_of_sound_peers; /* none of them is in the slow group */
} PeerTimes;

typedef struct {
    PeerTimes of_region[MAX_COMPARED_REGIONS]; /* of the peers that run it */
    PeerTimes work;                            /* in all regions */
    PeerTimes polls;                           /* counts, and not times */
} Sample;

/* What a thread, or a GPU with all its streams, spends. */
typedef struct {
    int64_t ns[MAX_COMPARED_REGIONS];
    int64_t work_ns; /* in all regions */
    Polling polling;
} Spending;

static const Comparison UNKNOWN = {.over_siblings.most.id = NO_ID, .over_others.most.id = NO_ID};

/* The thread at the same place in each other process, or its first where it has fewer. */
static GArray *list_threads(const Ledger *ledger, uint32_t location, bool are_siblings) {
    const LocationAccount *all = ledger->locations;
    uint32_t count = ledger->query->location_count;
    uint32_t own_first = all[location].first_of_process;
    GArray *peers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t id = 0; id < count; id++) {
        uint32_t peer = id;
        bool is_sibling = all[id].first_of_process == own_first;
        if (!are_siblings) {
            uint32_t same = id + (location - own_first);
            peer =
                same < count && all[same].first_of_process == id && all[same].is_thread ? same : id;
        }
        bool is_wanted = are_siblings ? is_sibling : !is_sibling && all[id].first_of_process == id;
        if (is_wanted && peer != location && all[peer].is_thread) {
            g_array_append_val(peers, peer);
        }
    }
    return peers;
}

/* The first stream of each other GPU. */
static GArray *list_gpus(const Ledger *ledger, uint32_t location, bool are_siblings) {
    const LocationAccount *all = ledger->locations;
    GArray *peers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t id = 0; id < ledger->query->location_count; id++) {
        bool is_sibling = all[id].first_of_process == all[location].first_of_process;
        if (all[id].is_stream && all[id].first_of_gpu == id && all[location].first_of_gpu != id &&
            is_sibling == are_siblings) {
            g_array_append_val(peers, id);
        }
    }
    return peers;
}

static void spend(Spending *spending, const uint32_t *regions, size_t count, TimeOf part) {
    for (size_t r = 0; r < count; r++) {
        add_saturating(&spending->ns[r], regions[r] == part.id ? part.ns : 0);
    }
}

static void add_location(Ledger *ledger, uint32_t location, const uint32_t *regions, size_t count,
                         Spending *spending) {
    const Timesheet *kept = ledger->locations[location].sheet;
    g_autoptr(Timesheet) read = kept ? NULL : timesheet_read(&ledger->times, location);
    const Timesheet *sheet = kept ? kept : read;
    spend(spending, regions, count, (TimeOf){ledger->roles.region_count, sheet->outside_ns});
    for (guint i = 0; i < sheet->entries->len; i++) {
        uint32_t region = g_array_index(sheet->entries, TimesheetEntry, i).region;
        int64_t ns = g_array_index(sheet->entries, TimesheetEntry, i).ns;
        Role role = ledger->roles.of_region[region];
        spend(spending, regions, count, (TimeOf){ledger_leader_of(ledger, region), ns});
        bool is_work = !role_is_parallel_overhead(role) && role != ROLE_IDLE;
        add_saturating(&spending->work_ns, is_work ? ns : 0);
    }
    spending->polling = polling_of(&ledger->roles, sheet);
}

static Spending read_spending(Ledger *ledger, uint32_t location, const uint32_t *regions,
                              size_t count) {
    const LocationAccount *all = ledger->locations;
    const LocationAccount *own = &all[location];
    Spending spending = {0};
    if (!own->is_stream) {
        add_location(ledger, location, regions, count, &spending);
        return spending;
    }
    for (uint32_t id = own->first_of_gpu;
         id < ledger->query->location_count && all[id].first_of_process == own->first_of_process;
         id++) {
        if (all[id].is_stream && all[id].first_of_gpu == own->first_of_gpu) {
            add_location(ledger, id, regions, count, &spending);
        }
    }
    /* A stream's time outside its work is no work. */
    for (size_t r = 0; r < count; r++) {
        spending.ns[r] = regions[r] == ledger->roles.region_count ? 0 : spending.ns[r];
    }
    return spending;
}

static void add_peer(PeerTimes *times, int64_t ns, bool is_sound) {
    if (is_sound && !times->is_of_sound_peers) {
        *times = (PeerTimes){.is_of_sound_peers = true};
    }
    if (is_sound == times->is_of_sound_peers) {
        times->ns[times->count++] = ns;
    }
}

static Sample take_sample(Ledger *ledger, const SlowGroup *group, uint32_t location,
                          bool are_siblings, const uint32_t *regions, size_t count) {
    g_autoptr(GArray) peers = (ledger->locations[location].is_stream ? list_gpus : list_threads)(
        ledger, location, are_siblings);
    Sample sample = {0};
    size_t size = MIN(peers->len, MAX_PEERS);
    for (size_t i = 0; i < size; i++) {
        uint32_t peer = g_array_index(peers, uint32_t, (2 * i + 1) * peers->len / (2 * size));
        if (location_is_cut_off(ledger->query, peer)) {
            continue;
        }
        Spending spending = read_spending(ledger, peer, regions, count);
        bool is_sound = !slow_group_includes(ledger, group, peer);
        add_peer(&sample.work, spending.work_ns, is_sound);
        add_peer(&sample.polls, spending.polling.count, is_sound);
        for (size_t r = 0; r < count; r++) {
            if (spending.ns[r] > 0) {
                add_peer(&sample.of_region[r], spending.ns[r], is_sound);
            }
        }
    }
    return sample;
}

static int64_t median_of(PeerTimes times) {
    int64_t low_ns = sort_for_median(times.ns, times.count);
    return low_ns + (times.ns[times.count / 2] - low_ns) / 2;
}

static int64_t scatter_of(PeerTimes times, int64_t median_ns) {
    for (size_t i = 0; i < times.count; i++) {
        times.ns[i] = ABS(times.ns[i] - median_ns);
    }
    return sort_for_median(times.ns, times.count);
}

static void add_excess(Excess *excess, TimeOf own, const PeerTimes *peers) {
    int64_t median_ns = median_of(*peers);
    int64_t ns = MAX(own.ns - median_ns, 0);
    add_saturating(&excess->ns, ns);
    if (ns > excess->most.ns || excess->most.id == NO_ID) {
        excess->most = (TimeOf){own.id, ns};
        excess->scatter_ns = scatter_of(*peers, median_ns);
        excess->runs_alone = peers->count == 0;
    }
}

static const PeerTimes *first_with_peers(const PeerTimes *first, const PeerTimes *second) {
    return first->count > 0 ? first : second;
}

/* The group then has a job of its own, as one model of two that are coupled, and is not slow at it.
 */
static bool is_run_only_by_group(const PeerTimes *region) {
    return region->count > 0 && !region->is_of_sound_peers;
}

/* Between its polls, a thread may only seem to work. Slow work makes no more polls than fast. */
static bool may_be_polling(Polling own, const PeerTimes *peers, int64_t excess_ns) {
    return own.ns > excess_ns / PARTS_OF_POLLING || own.count / POLLS_FACTOR > median_of(*peers);
}

Comparison compare_with_peers(Ledger *ledger, const SlowGroup *group, uint32_t location,
                              const uint32_t *regions, size_t count) {
    Sample siblings = take_sample(ledger, group, location, true, regions, count);
    Sample others = take_sample(ledger, group, location, false, regions, count);
    Spending spending = read_spending(ledger, location, regions, count);
    Comparison comparison = UNKNOWN;
    for (size_t r = 0; r < count; r++) {
        TimeOf own = {regions[r], spending.ns[r]};
        const PeerTimes *near = &siblings.of_region[r];
        const PeerTimes *far = &others.of_region[r];
        add_excess(&comparison.over_siblings, own, first_with_peers(near, far));
        add_excess(&comparison.over_others, own, first_with_peers(far, near));
    }
    const PeerTimes *widest = first_with_peers(&others.work, &siblings.work);
    bool is_comparable = widest->count > 0 && !is_run_only_by_group(&others.of_region[0]);
    comparison.all_work_ns = is_comparable ? MAX(spending.work_ns - median_of(*widest), 0) : 0;
    bool polls = may_be_polling(spending.polling, first_with_peers(&others.polls, &siblings.polls),
                                comparison.over_others.ns);
    return polls ? UNKNOWN : comparison;
}
