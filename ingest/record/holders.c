#include "ingest/record/holders.h"

static bool check_same_definitions(Ranks *ranks, const Definitions *definitions, GError **error) {
    const guint own[] = {definitions->locations->len, definitions->regions->len,
                         definitions->counters->len, definitions->communicators->len};
    return gather_check_same_input(ranks, own, sizeof own, error);
}

static const Location *definition_of(const Definitions *definitions, uint32_t id) {
    return definitions_location(definitions, id_in_order(definitions->location_order, id));
}

/* A location costs something even if it has no events, or the trace doesn't tell how many. */
static double weight_of(const Definitions *definitions, uint32_t id) {
    return (double)definition_of(definitions, id)->expected_events + 1;
}

bool holders_choose(Recording *recording, GError **error) {
    Ranks *ranks = recording->workers->ranks;
    const Definitions *definitions = &recording->definitions;
    if (!ranks) {
        return true;
    }
    if (!check_same_definitions(ranks, definitions, error)) {
        return false;
    }
    uint32_t count = recording_location_count(recording);
    double total = 0;
    for (uint32_t id = 0; id < count; id++) {
        total += weight_of(definitions, id);
    }
    double before = 0;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        double weight = 0;
        for (; end < count && definitions_first_of_process(definitions, end) == first; end++) {
            weight += weight_of(definitions, end);
        }
        int holder = recording->is_read_in_shares
                         ? definition_of(definitions, first)->share
                         : ranks_place_by_weight(ranks, before, weight, total);
        for (uint32_t id = first; id < end; id++) {
            recording->locations[id].holder = holder;
        }
        before += weight;
    }
    return true;
}

static int holder_of(const void *recording, size_t location) {
    return ((const Recording *)recording)->locations[location].holder;
}

JobPlaces location_places(const Recording *recording) {
    return (JobPlaces){holder_of, recording};
}

static int holder_of_partition(const void *recording, size_t partition) {
    size_t count = recording_location_count(recording);
    size_t first = (partition * count + SHUFFLE_PARTITIONS - 1) / SHUFFLE_PARTITIONS;
    return holder_of(recording, MIN(first, count - 1));
}

JobPlaces location_partition_places(const Recording *recording) {
    return (JobPlaces){holder_of_partition, recording};
}

static SpoolRun *spool_marks(const Recording *recording, GArray **marks) {
    g_autoptr(GArray) times = g_steal_pointer(marks);
    SpoolWriter writer = {recording->spool, .piece_size = SPOOL_LARGE_PIECE};
    for (guint i = 0; times && i < times->len; i++) {
        spool_append(&writer, &g_array_index(times, int64_t, i), sizeof(int64_t));
    }
    return spool_finish(&writer);
}

GArray *marks_open(const Recording *recording, GArray *marks, const SpoolRun *spooled) {
    if (!spooled) {
        return marks ? g_array_ref(marks) : NULL;
    }
    GArray *times = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_auto(SpoolReader) reader = {.spool = recording->spool, .run = spooled};
    for (const int64_t *time; (time = spool_take(&reader, sizeof *time));) {
        g_array_append_vals(times, time, 1);
    }
    return times;
}

/* Moves the bytes of the held locations' bitsets to the spool, and leaves their sizes. */
static SpoolRun *spool_bitsets(Recording *recording) {
    SpoolWriter writer = {recording->spool, .piece_size = SPOOL_LARGE_PIECE};
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        LocationParts parts = location_parts(&recording->locations[id]);
        for (Bitset **set = parts.sets; set < parts.sets + LOCATION_BITSETS; set++) {
            g_autofree uint8_t *bytes = g_steal_pointer(&(*set)->bytes);
            for (size_t done = 0; done < (*set)->size; done += SPOOL_SMALL_PIECE) {
                spool_append(&writer, bytes + done,
                             MIN((*set)->size - done, (size_t)SPOOL_SMALL_PIECE));
            }
        }
    }
    return spool_finish(&writer);
}

static size_t bitset_bytes(RecordedLocation *location) {
    LocationParts parts = location_parts(location);
    size_t bytes = 0;
    for (int i = 0; i < LOCATION_BITSETS; i++) {
        bytes += parts.sets[i]->size;
    }
    return bytes;
}

/* The file has the bitsets of one holder after the other. */
static void point_into_bitset_file(Recording *recording) {
    int holders = ranks_count(recording->workers->ranks);
    g_autofree size_t *starts = g_new0(size_t, holders + 1);
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        starts[recording->locations[id].holder + 1] += bitset_bytes(&recording->locations[id]);
    }
    for (int rank = 0; rank < holders; rank++) {
        starts[rank + 1] += starts[rank];
    }
    uint8_t *bytes = (uint8_t *)g_mapped_file_get_contents(recording->bitset_file);
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        LocationParts parts = location_parts(&recording->locations[id]);
        size_t *next = &starts[recording->locations[id].holder];
        for (Bitset **set = parts.sets; set < parts.sets + LOCATION_BITSETS; set++) {
            (*set)->bytes = (*set)->size > 0 ? bytes + *next : NULL;
            *next += (*set)->size;
        }
    }
}

/* Any job may look into any location's bitsets. They grow with the events, so each rank maps its
 * copy from a file. */
static void map_bitsets(Recording *recording, SpoolRun *own) {
    Ranks *ranks = recording->workers->ranks;
    size_t count = (size_t)ranks_count(ranks);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)spool_run_free);
    g_ptr_array_set_size(runs, (gint)count);
    runs->pdata[ranks_own(ranks)] = own;
    spool_gather_runs(recording->spool, ranks, RUNS_OF(runs->pdata, count));
    recording->bitset_file = spool_map_runs(recording->spool, RUNS_OF(runs->pdata, count));
    ranks_meet(ranks); /* which no rank passes that has failed to map them */
    point_into_bitset_file(recording);
}

static void gather_locations(Recording *recording) {
    Ranks *ranks = recording->workers->ranks;
    RecordedLocation *all = recording->locations;
    uint32_t count = recording_location_count(recording);
    for (uint32_t id = 0; id < count; id++) {
        all[id].spooled_marks = spool_marks(recording, &all[id].marks);
    }
    SpoolRun *bitsets = spool_bitsets(recording);
    gather_by_place(ranks, location_places(recording), ITEMS_OF(all, count));

    /* The copies of the others' locations hold addresses that mean nothing here. */
    for (uint32_t id = 0; id < count; id++) {
        LocationParts parts = location_parts(&all[id]);
        for (int i = 0; i < LOCATION_RUNS && !recording_holds(recording, id); i++) {
            *parts.runs[i] = NULL;
        }
    }
    for (int i = 0; i < LOCATION_RUNS && count > 0; i++) {
        Fields runs = {location_parts(all).runs[i], sizeof(void *), sizeof *all, count};
        spool_gather_runs(i == 0 ? recording->step_spool : recording->spool, ranks, runs);
    }
    map_bitsets(recording, bitsets);
}

static int compare_parts(gconstpointer left, gconstpointer right) {
    const SeriesPart *a = left;
    const SeriesPart *b = right;
    const int64_t first[] = {a->recorder, a->location, a->counter};
    const int64_t second[] = {b->recorder, b->location, b->counter};
    return records_compare(first, second, 0, G_N_ELEMENTS(first));
}

static void gather_series(Recording *recording) {
    Ranks *ranks = recording->workers->ranks;
    GArray *parts = recording->series_parts;
    guint own = parts->len;
    for (guint i = 0; i < own; i++) {
        SeriesPart *part = &g_array_index(parts, SeriesPart, i);
        part->spooled_marks = spool_marks(recording, &part->marks);
    }
    gather_items(ranks, parts);
    if (parts->len == 0) { /* on all ranks alike, and the array then has no address */
        return;
    }
    SeriesPart *all = (SeriesPart *)parts->data;
    for (guint i = own; i < parts->len; i++) {
        all[i].samples = all[i].spooled_marks = NULL;
    }
    g_array_sort(parts, compare_parts); /* so that all ranks number them alike */
    spool_gather_runs(recording->spool, ranks, RUN_FIELDS_OF(all, parts->len, samples));
    spool_gather_runs(recording->spool, ranks, RUN_FIELDS_OF(all, parts->len, spooled_marks));
}

void holders_gather(Recording *recording) {
    if (recording->workers->ranks) {
        gather_locations(recording);
        gather_series(recording);
    }
}
