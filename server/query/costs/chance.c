#include "server/query/costs/chance.h"

#include "schema/time_order.h"
#include "server/query/read/state_cursor.h"

#include <math.h>

enum {
    SLICES = 8,
    MOST_PEERS = 16,
    MOST_PAIRS = 3,
};

typedef struct {
    double region_ns[SLICES];
    double work_ns[SLICES];
} Slices;

typedef struct {
    uint32_t location;
    int64_t ns; /* in the region */
    int64_t states;
    State cuts[SLICES - 1]; /* the first state of each slice but the first */
} Peer;

static Peer cut_peer(Query *query, uint32_t location, int64_t ns) {
    RowRange states = location_read(query, location).states;
    Peer peer = {location, ns, .states = states.end - states.first};
    for (int cut = 0; cut < SLICES - 1; cut++) {
        int64_t before = (int64_t)((double)peer.states * (cut + 1) / SLICES);
        state_read(query, states.first + before, &peer.cuts[cut]);
    }
    return peer;
}

static int compare_fastest_first(const void *first, const void *second) {
    const Peer *a = first;
    const Peer *b = second;
    return a->ns != b->ns ? compare_times(&a->ns, &b->ns)
                          : (a->location > b->location) - (a->location < b->location);
}

/* Returns how many run the region. Those that may have a fault of their own come last. */
static size_t choose_peers(Ledger *ledger, uint32_t location, bool are_siblings, uint32_t region,
                           Peer *chosen) {
    g_autoptr(GArray) peers = peers_list(ledger, location, are_siblings);
    size_t count = 0;
    size_t size = MIN(peers->len, MOST_PEERS);
    for (size_t i = 0; i < size; i++) {
        uint32_t peer = peers_sample(peers, i, size);
        int64_t ns = spending_read(ledger, &ledger->times, peer, &region, 1).ns[0];
        if (ns > 0 && !location_is_cut_off(ledger->query, peer)) {
            chosen[count++] = cut_peer(ledger->query, peer, ns);
        }
    }
    qsort(chosen, count, sizeof *chosen, compare_fastest_first);
    return count;
}

static Slices read_slices(const Ledger *ledger, const Peer *peer, uint32_t region) {
    Slices slices = {0};
    Window rest = run_span_read(ledger->query);
    for (int slice = 0; slice < SLICES; slice++) {
        int64_t end = slice < SLICES - 1 ? peer->cuts[slice].start : rest.to;
        Window window = {rest.from, CLAMP(end, rest.from, rest.to)};
        g_auto(OwnTimes) times = own_times_new(ledger->query, &ledger->roles, window);
        Spending spending = spending_read(ledger, &times, peer->location, &region, 1);
        slices.region_ns[slice] = (double)spending.ns[0];
        slices.work_ns[slice] = (double)spending.work_ns;
        rest.from = window.to;
    }
    return slices;
}

/* Each of the two has half of the variance of their difference, and the slices' variances add up.
 */
static int64_t deviation_of_total(const double *one, const double *other) {
    double mean = 0;
    for (int slice = 0; slice < SLICES; slice++) {
        mean += (one[slice] - other[slice]) / SLICES;
    }
    double variance = 0;
    for (int slice = 0; slice < SLICES; slice++) {
        variance += pow(one[slice] - other[slice] - mean, 2) / (SLICES - 1);
    }
    return (int64_t)MIN(sqrt(variance / 2 * SLICES), (double)MAX_TIME_NS);
}

static bool are_twins(const Peer *one, const Peer *other) {
    bool are_alike = one->states == other->states;
    for (int cut = 0; cut < SLICES - 1; cut++) {
        are_alike &= one->cuts[cut].path == other->cuts[cut].path;
    }
    return are_alike;
}

/* The next one, or NULL. */
static const Peer *find_twin(const Peer *peer, const Peer *end) {
    for (const Peer *other = peer + 1; other < end; other++) {
        if (are_twins(peer, other)) {
            return other;
        }
    }
    return NULL;
}

Chance chance_among_peers(Ledger *ledger, uint32_t location, bool is_process, uint32_t region) {
    Peer peers[MOST_PEERS];
    size_t count = is_process ? 0 : choose_peers(ledger, location, true, region, peers);
    if (count < 2) {
        count = choose_peers(ledger, location, false, region, peers);
    }
    int64_t of_region[MOST_PAIRS];
    int64_t of_work[MOST_PAIRS];
    size_t pairs = 0;
    for (const Peer *peer = peers; peer < peers + count && pairs < MOST_PAIRS; peer++) {
        const Peer *twin = find_twin(peer, peers + count);
        if (twin) {
            Slices one = read_slices(ledger, peer, region);
            Slices other = read_slices(ledger, twin, region);
            of_region[pairs] = deviation_of_total(one.region_ns, other.region_ns);
            of_work[pairs++] = deviation_of_total(one.work_ns, other.work_ns);
        }
    }
    return (Chance){sort_for_median(of_region, pairs), sort_for_median(of_work, pairs)};
}
