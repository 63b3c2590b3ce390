/* Takes in a reader's definitions, and has its locations read. */
#include "ingest/record/recording.h"
#include "ingest/record/track.h"

#include <inttypes.h>

static uint32_t append(GArray *items, const void *item) {
    g_array_append_vals(items, item, 1);
    return items->len - 1;
}

void import_describe(Import *import, const char *format, const char *producer,
                     uint64_t ticks_per_second) {
    Definitions *definitions = &import->recording->definitions;
    definitions->format = definitions_keep(definitions, format, "");
    definitions->producer = definitions_keep(definitions, producer, NULL);
    definitions->ticks_per_second = ticks_per_second;
}

uint32_t import_system_node(Import *import, uint32_t parent, const char *name, const char *class) {
    Definitions *definitions = &import->recording->definitions;
    SystemNode node = {parent, definitions_keep(definitions, name, ""),
                       definitions_keep(definitions, class, "")};
    return append(definitions->system_nodes, &node);
}

uint32_t import_process(Import *import, const ProcessInfo *process) {
    Definitions *definitions = &import->recording->definitions;
    Process kept = {.info = *process, .file_id = NO_ID, .first_location = NO_ID};
    kept.info.name = definitions_keep(definitions, process->name, "Unnamed process");
    return append(definitions->processes, &kept);
}

uint32_t import_location(Import *import, const LocationInfo *location) {
    Definitions *definitions = &import->recording->definitions;
    Location kept = {.info = *location};
    kept.info.name = definitions_keep(definitions, location->name, "Unnamed location");
    return append(definitions->locations, &kept);
}

uint32_t import_region(Import *import, const RegionInfo *region) {
    bool is_new = false;
    return definitions_add_region(&import->recording->definitions, region, &is_new);
}

uint32_t import_undefined_region(Import *import, uint64_t recorded_id) {
    g_autofree char *name = g_strdup_printf("Unknown region %" PRIu64, recorded_id);
    bool is_new = false;
    uint32_t id = definitions_add_region(&import->recording->definitions,
                                         &(RegionInfo){.name = name}, &is_new);
    if (is_new) {
        g_autofree char *detail = g_strdup_printf("region %" PRIu64, recorded_id);
        import_report(import, FINDING_UNDEFINED_REFERENCE, detail, 1);
    }
    return id;
}

uint32_t import_counter(Import *import, const CounterInfo *counter) {
    return definitions_add_counter(&import->recording->definitions, counter);
}

uint32_t import_communicator(Import *import, const char *name, uint32_t size) {
    Definitions *definitions = &import->recording->definitions;
    Communicator communicator = {definitions_keep(definitions, name, ""), size};
    return append(definitions->communicators, &communicator);
}

void import_report(Import *import, FindingKind kind, const char *detail, int64_t count) {
    findings_add(&import->recording->findings, kind, &(FindingTally){.count = count}, detail);
}

typedef struct {
    Recording *recording;
    LocationReader read;
    void *context;
    Track **tracks; /* one a worker, made when it is first needed */
} Reading;

static void read_location(void *context, int worker, size_t file_id) {
    Reading *reading = context;
    Recording *recording = reading->recording;
    if (!reading->tracks[worker]) {
        reading->tracks[worker] = track_new(recording, worker);
    }
    Track *track = reading->tracks[worker];
    uint32_t id = id_in_order(recording->definitions.location_order, file_id);
    GError *error = NULL;
    track_begin(track, (uint32_t)file_id);
    if (!reading->read(reading->context, id, track, &error)) {
        failure_take(&recording->workers->failure, error);
    }
    track_end(track);
    workers_advance(recording->workers, 1);
}

bool import_read_locations(Import *import, LocationReader read, void *context, GError **error) {
    Recording *recording = import->recording;
    Workers *workers = recording->workers;
    guint count = recording->definitions.locations->len;
    if (count > MAX_LOCATIONS) {
        return ingest_refuse(error, "the trace has %u locations, and the limit is %d", count,
                             MAX_LOCATIONS);
    }
    definitions_order_locations(&recording->definitions);
    recording->locations = g_new0(RecordedLocation, count);

    g_autofree Track **tracks = g_new0(Track *, workers->count);
    workers_begin_stage(workers, STAGE_READING, count);
    workers_run(workers, count, read_location, &(Reading){recording, read, context, tracks});
    for (int worker = 0; worker < workers->count; worker++) {
        g_clear_pointer(&tracks[worker], track_free);
    }
    return failure_check(&workers->failure, error);
}
