#include "server/query/costs/excess.h"

#include "schema/time_order.h"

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
    PeerTimes work_of_alike;                   /* the same, of those that run the first region */
    PeerTimes polls;                           /* counts, and not times */
} Sample;

static const Comparison UNKNOWN = {.over_siblings.most.id = NO_ID, .over_others.most.id = NO_ID};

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
    g_autoptr(GArray) peers = peers_list(ledger, location, are_siblings);
    Sample sample = {0};
    size_t size = MIN(peers->len, MAX_PEERS);
    for (size_t i = 0; i < size; i++) {
        uint32_t peer = peers_sample(peers, i, size);
        if (location_is_cut_off(ledger->query, peer)) {
            continue;
        }
        Spending spending = spending_read(ledger, &ledger->times, peer, regions, count);
        bool is_sound = !slow_group_includes(ledger, group, peer);
        add_peer(&sample.work, spending.work_ns, is_sound);
        if (spending.ns[0] > 0) {
            add_peer(&sample.work_of_alike, spending.work_ns, is_sound);
        }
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

static int64_t work_beyond(int64_t work_ns, const PeerTimes *peers) {
    return peers->count > 0 ? MAX(work_ns - median_of(*peers), 0) : 0;
}

Comparison compare_with_peers(Ledger *ledger, const SlowGroup *group, uint32_t location,
                              const uint32_t *regions, size_t count) {
    Sample siblings = take_sample(ledger, group, location, true, regions, count);
    Sample others = take_sample(ledger, group, location, false, regions, count);
    Spending spending = spending_read(ledger, &ledger->times, location, regions, count);
    Comparison comparison = UNKNOWN;
    for (size_t r = 0; r < count; r++) {
        TimeOf own = {regions[r], spending.ns[r]};
        const PeerTimes *near = &siblings.of_region[r];
        const PeerTimes *far = &others.of_region[r];
        add_excess(&comparison.over_siblings, own, first_with_peers(near, far));
        add_excess(&comparison.over_others, own, first_with_peers(far, near));
    }
    if (!is_run_only_by_group(&others.of_region[0])) {
        const PeerTimes *near = first_with_peers(&siblings.work_of_alike, &siblings.work);
        const PeerTimes *far = first_with_peers(&others.work_of_alike, &others.work);
        comparison.over_siblings.net_ns =
            work_beyond(spending.work_ns, first_with_peers(near, far));
        comparison.over_others.net_ns = work_beyond(spending.work_ns, first_with_peers(far, near));
    }
    bool polls = may_be_polling(spending.polling, first_with_peers(&others.polls, &siblings.polls),
                                comparison.over_others.ns);
    return polls ? UNKNOWN : comparison;
}
