#include "ingest/record/recording.h"

#include "ingest/base/remedy.h"
#include "ingest/record/collective_numbers.h"
#include "ingest/record/details.h"
#include "ingest/record/extent.h"
#include "ingest/record/holders.h"
#include "ingest/record/shared_requests.h"

static void series_part_clear(gpointer data) {
    SeriesPart *part = data;
    spool_run_free(part->samples);
    spool_run_free(part->spooled_marks);
    g_clear_pointer(&part->marks, g_array_unref);
}

Recording *recording_new(Workers *workers, const char *scratch) {
    Recording *recording = g_new0(Recording, 1);
    recording->workers = workers;
    recording->scratch = scratch;
    recording->findings.is_deaf = &workers->repeats_first_rank;
    recording->spool = spool_new(scratch, &workers->failure);
    recording->step_spool = spool_new(scratch, &workers->failure);
    recording->walk_spool = spool_new(scratch, &workers->failure);
    recording->stored_rows = stored_rows_new(recording->spool);
    definitions_init(&recording->definitions);
    call_paths_init(&recording->paths);
    recording->end_spool = spool_new(scratch, &workers->failure);
    recording->sends = shuffle_new(recording->end_spool, MESSAGE_END_SHAPE, workers->count);
    recording->receives = shuffle_new(recording->end_spool, MESSAGE_END_SHAPE, workers->count);
    recording->request_halves =
        shuffle_new(recording->end_spool, REQUEST_HALF_SHAPE, workers->count);
    recording->attributes = shuffle_new(recording->spool, STATE_ATTRIBUTES_SHAPE, workers->count);
    recording->series_parts = g_array_new(FALSE, FALSE, sizeof(SeriesPart));
    g_array_set_clear_func(recording->series_parts, series_part_clear);
    return recording;
}

LocationParts location_parts(RecordedLocation *location) {
    return (LocationParts){
        {&location->steps, &location->shift_changes, &location->spooled_marks,
         &location->collectives, &location->activities},
        {&location->unfinished, &location->outliving, &location->cancelled,
         &location->optional_ends, &location->lost_sends, &location->lost_receives},
    };
}

static void location_clear(const Recording *recording, RecordedLocation *location) {
    LocationParts parts = location_parts(location);
    for (int i = 0; i < LOCATION_RUNS; i++) {
        spool_run_free(*parts.runs[i]);
    }
    for (int i = 0; i < LOCATION_BITSETS && !recording->bitset_file; i++) {
        bitset_clear(parts.sets[i]);
    }
    g_clear_pointer(&location->marks, g_array_unref);
}

void recording_drop_ends(Recording *recording) {
    g_clear_pointer(&recording->sends, shuffle_free);
    g_clear_pointer(&recording->receives, shuffle_free);
    g_clear_pointer(&recording->request_halves, shuffle_free);
    g_clear_pointer(&recording->end_spool, spool_free);
}

void recording_free(Recording *recording) {
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        location_clear(recording, &recording->locations[id]);
    }
    g_free(recording->locations);
    g_clear_pointer(&recording->bitset_file, g_mapped_file_unref);
    g_clear_pointer(&recording->knot_file, g_mapped_file_unref);
    g_array_unref(recording->series_parts);
    recording_drop_ends(recording);
    g_clear_pointer(&recording->step_spool, spool_free);
    g_clear_pointer(&recording->walk_spool, spool_free);
    shuffle_free(recording->attributes);
    stored_rows_clear(&recording->stored_rows);
    findings_clear(&recording->findings);
    call_paths_clear(&recording->paths);
    definitions_clear(&recording->definitions);
    spool_free(recording->spool);
    g_free(recording);
}

static const char *process_name(const Recording *recording, uint32_t id) {
    const Definitions *definitions = &recording->definitions;
    const Location *location =
        definitions_location(definitions, id_in_order(definitions->location_order, id));
    return definitions_process(definitions, location->info.process)->info.name;
}

static bool refuse_length(const Recording *recording, GError **error) {
    const RecordedLocation *locations = recording->locations;
    uint32_t first = NO_ID;
    uint32_t last = NO_ID;
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        if (locations[id].events > 0) {
            first = first == NO_ID || locations[id].first_time < locations[first].first_time
                        ? id
                        : first;
            last = last == NO_ID || locations[id].last_time > locations[last].last_time ? id : last;
        }
    }
    ingest_refuse(error,
                  "the trace spans more than 2^53 ns, which is 104 days, from an event of "
                  "\"%.100s\" to one of \"%.100s\". Check the unit of time; let all clocks "
                  "count from about the same moment; and if the input holds several runs, "
                  "choose one with --anchor",
                  process_name(recording, first), process_name(recording, last));
    remedy_suggest(error, REMEDY_TIME_UNIT);
    return remedy_suggest(error, REMEDY_ANCHOR);
}

bool recording_set_duration(Recording *recording, Wide duration_ns, GError **error) {
    if (duration_ns > (Wide)MAX_DURATION_NS) {
        return refuse_length(recording, error);
    }
    recording->duration_ns = (int64_t)duration_ns;
    return true;
}

static bool has_events(const Recording *recording) {
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        if (recording->locations[id].events > 0) {
            return true;
        }
    }
    return false;
}

static bool settle_times(Recording *recording, GError **error) {
    uint64_t ticks_per_second = recording->definitions.ticks_per_second;
    if (!has_events(recording)) {
        return ingest_refuse(error, "the trace holds no events. The run probably ended before the "
                                    "tracer wrote them: let it finish, and record again");
    }
    if (ticks_per_second == 0) {
        return ingest_refuse(error, "the trace does not say how fast its clock ticks");
    }
    Extent shared = extent_find(recording);
    Wide longest_ns = 0;
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        RecordedLocation *location = &recording->locations[id];
        Extent extent = recording_clock_floats(recording, id) || shared.first > shared.last
                            ? (Extent){location->first_time, location->last_time}
                            : shared;
        Timebase timebase = timebase_new(extent.first, extent.last, ticks_per_second);
        location->clock.timebase = timebase;
        longest_ns = MAX(longest_ns, timebase_length_ns(&timebase, timebase.span));
    }
    return recording_set_duration(recording, longest_ns, error);
}

static void keep_stored_times(Recording *recording) {
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        recording->locations[id].clock.timebase =
            timebase_new(0, recording->duration_ns, NS_PER_SECOND);
    }
}

bool recording_has_role(const Recording *recording, Role role) {
    for (uint32_t region = 0; region < recording_region_count(recording); region++) {
        if (recording_region_info(recording, region)->role == role) {
            return true;
        }
    }
    return false;
}

size_t recording_piece_size(const Recording *recording) {
    enum {
        BYTES_OF_ALL = 16 << 20,
        SMALLEST_PIECE = 1024,
    };
    size_t share = BYTES_OF_ALL / MAX(recording->definitions.locations->len, 1);
    return CLAMP(share, SMALLEST_PIECE, SPOOL_SMALL_PIECE);
}

static void lay_out_locations(Recording *recording) {
    int64_t collectives = 0;
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        RecordedLocation *location = &recording->locations[id];
        location->first_state = recording->states;
        location->first_collective = collectives;
        location->first_activity = recording->activities;
        recording->activities += location->activity_count;
        recording->states += location->states;
        collectives += location->collective_count;
    }
}

bool recording_settle(Recording *recording, GError **error) {
    /* These two stay within a process, so each rank does them for what it has read. */
    shared_requests_join(recording);
    if (!recording->is_stored && !recording->dialect.threads_meet) {
        collectives_number_by_process(recording);
    }
    holders_gather(recording);
    lay_out_locations(recording);
    Ranks *ranks = recording->workers->ranks;
    shuffle_seal_across(recording->sends, ranks);
    shuffle_seal_across(recording->receives, ranks);
    shuffle_seal_across(recording->attributes, ranks);
    call_paths_settle(&recording->paths, &recording->definitions);
    if (recording->is_stored) {
        stored_rows_seal(&recording->stored_rows);
        keep_stored_times(recording);
        return true;
    }
    return settle_times(recording, error);
}
