#include "server/query/costs/peers.h"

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

GArray *peers_list(const Ledger *ledger, uint32_t location, bool are_siblings) {
    return (ledger->locations[location].is_stream ? list_gpus : list_threads)(ledger, location,
                                                                              are_siblings);
}

static void spend(Spending *spending, const uint32_t *regions, size_t count, TimeOf part) {
    for (size_t r = 0; r < count; r++) {
        add_saturating(&spending->ns[r], regions[r] == part.id ? part.ns : 0);
    }
}

static void add_location(const Ledger *ledger, OwnTimes *times, uint32_t location,
                         const uint32_t *regions, size_t count, Spending *spending) {
    const Timesheet *kept = times == &ledger->times ? ledger->locations[location].sheet : NULL;
    g_autoptr(Timesheet) read = kept ? NULL : timesheet_read(times, location);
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

Spending spending_read(const Ledger *ledger, OwnTimes *times, uint32_t location,
                       const uint32_t *regions, size_t count) {
    const LocationAccount *all = ledger->locations;
    const LocationAccount *own = &all[location];
    Spending spending = {0};
    if (!own->is_stream) {
        add_location(ledger, times, location, regions, count, &spending);
        return spending;
    }
    for (uint32_t id = own->first_of_gpu;
         id < ledger->query->location_count && all[id].first_of_process == own->first_of_process;
         id++) {
        if (all[id].is_stream && all[id].first_of_gpu == own->first_of_gpu) {
            add_location(ledger, times, id, regions, count, &spending);
        }
    }
    /* A stream's time outside its work is no work. */
    for (size_t r = 0; r < count; r++) {
        spending.ns[r] = regions[r] == ledger->roles.region_count ? 0 : spending.ns[r];
    }
    return spending;
}
