#include "ingest/analyses/floors.h"

#include "schema/time_order.h"

enum {
    SAMPLED_LOCATIONS = 5
};

/* Pieces are alike, and differ only by noise, if their mean is at most this times the shortest. */
static const double ALIKE_FACTOR = 1.25;

/* Of one region on one location. */
typedef struct {
    int64_t count;
    int64_t shortest_ns;
    int64_t all_ns;
} Pieces;

typedef struct {
    uint32_t location;
    Pieces *by_region;
} Peer;

typedef struct {
    size_t count;
    Peer peers[SAMPLED_LOCATIONS];
} Sample;

struct Floors {
    const Causes *causes;
    const Scenarios *scenarios;
    const Recording *recording;
    size_t regions; /* with one for the time outside any state */
    Sample threads;
    Sample streams;
};

Floors *floors_new(const Causes *causes, const Scenarios *scenarios) {
    const Recording *recording = causes->waits->recording;
    Floors *floors = g_new(Floors, 1);
    *floors = (Floors){causes, scenarios, recording,
                       .regions = (size_t)recording_region_count(recording) + 1};
    return floors;
}

static void sample_clear(Sample *sample) {
    for (size_t i = 0; i < sample->count; i++) {
        g_free(sample->peers[i].by_region);
    }
}

void floors_free(Floors *floors) {
    sample_clear(&floors->threads);
    sample_clear(&floors->streams);
    g_free(floors);
}

typedef struct {
    const PathFacts *paths;
    Pieces *by_region;
} Measure;

static inline void add_piece(void *context, uint32_t path, int64_t ns,
                             int64_t rest_ns G_GNUC_UNUSED) {
    const Measure *measure = context;
    Pieces *pieces = &measure->by_region[measure->paths[path].region];
    pieces->all_ns += ns;
    if (pieces->count++ == 0 || ns < pieces->shortest_ns) {
        pieces->shortest_ns = ns;
    }
}

/* A new array by region. */
static Pieces *measure_pieces(const Floors *floors, uint32_t location) {
    Measure measure = {floors->causes->paths, g_new0(Pieces, floors->regions)};
    g_auto(Timeline) timeline = timeline_open(floors->causes->timelines, location);
    int64_t to_ns = floors->causes->span->to_ns;
    while (timeline.now_ns < to_ns) {
        timeline_visit(&timeline, MIN(to_ns, timeline.wait.start_ns), add_piece, &measure);
        timeline_skip(&timeline, MIN(to_ns, timeline.wait.end_ns));
    }
    return measure.by_region;
}

/* All threads, or each process's stream with the most states. */
static GArray *list_candidates(const Floors *floors, bool are_streams) {
    const Recording *recording = floors->recording;
    const Definitions *definitions = &recording->definitions;
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        if (location_is_stream(recording, id) != are_streams ||
            floors->scenarios->of_location[id] & floors->scenarios->of_slow_group) {
            continue;
        }
        uint32_t *last = ids->len > 0 ? &g_array_index(ids, uint32_t, ids->len - 1) : NULL;
        if (!are_streams || !last || *last < definitions_first_of_process(definitions, id)) {
            g_array_append_val(ids, id);
        } else if (recording->locations[id].states > recording->locations[*last].states) {
            *last = id;
        }
    }
    return ids;
}

static const Sample *sample_for(Floors *floors, uint32_t location) {
    bool is_stream = location_is_stream(floors->recording, location);
    Sample *sample = is_stream ? &floors->streams : &floors->threads;
    if (sample->count == 0) {
        g_autoptr(GArray) ids = list_candidates(floors, is_stream);
        sample->count = MIN(ids->len, SAMPLED_LOCATIONS);
        for (size_t i = 0; i < sample->count; i++) {
            uint32_t peer =
                g_array_index(ids, uint32_t, (2 * i + 1) * ids->len / (2 * sample->count));
            sample->peers[i] = (Peer){peer, measure_pieces(floors, peer)};
        }
    }
    return sample;
}

static int64_t usual_pace_ns(Pieces pieces) {
    int64_t mean_ns = pieces.all_ns / pieces.count;
    return (double)mean_ns <= ALIKE_FACTOR * (double)pieces.shortest_ns ? mean_ns
                                                                        : pieces.shortest_ns;
}

static int64_t find_floor(const Sample *sample, uint32_t location, size_t region, Pieces own) {
    int64_t paces_ns[SAMPLED_LOCATIONS];
    size_t count = 0;
    for (const Peer *peer = sample->peers; peer < sample->peers + sample->count; peer++) {
        Pieces pieces = peer->by_region[region];
        if (peer->location == location || pieces.count == 0) {
            continue;
        }
        if (pieces.count < own.count) {
            return 0;
        }
        paces_ns[count++] = usual_pace_ns(pieces);
    }
    return sort_for_median(paces_ns, count);
}

int64_t *floors_of(Floors *floors, uint32_t location) {
    const Sample *sample = sample_for(floors, location);
    g_autofree Pieces *own = measure_pieces(floors, location);
    int64_t *floors_ns = g_new(int64_t, floors->regions);
    for (size_t region = 0; region < floors->regions; region++) {
        floors_ns[region] = find_floor(sample, location, region, own[region]);
    }
    return floors_ns;
}
