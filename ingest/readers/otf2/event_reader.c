/* The handlers of enters and leaves, and the reading of one location. */
#include "ingest/readers/otf2/event_reader.h"

#include "ingest/readers/otf2/activity_records.h"
#include "ingest/readers/otf2/attribute_lists.h"
#include "ingest/readers/otf2/calling_contexts.h"
#include "ingest/readers/otf2/ignored_records.h"
#include "ingest/readers/otf2/metrics.h"
#include "ingest/readers/otf2/mpi_records.h"
#include "ingest/readers/otf2/spans.h"
#include "ingest/readers/otf2/tasks.h"

ALWAYS_INLINE void enter(EventReader *reader, OTF2_RegionRef ref, const char *attributes) {
    uint32_t region = region_cache_id(&reader->regions, ref);
    if (G_UNLIKELY(reader->is_in_task)) {
        tasks_note_enter(reader, region);
    }
    track_enter(reader->track, event_reader_now(reader), region, attributes);
}

ALWAYS_INLINE void leave(EventReader *reader, OTF2_RegionRef ref, const char *attributes) {
    if (G_UNLIKELY(reader->is_in_task) && !tasks_note_leave(reader)) {
        event_reader_pass(reader);
        return;
    }
    uint32_t region = ref == OTF2_UNDEFINED_REGION ? NO_ID : region_cache_id(&reader->regions, ref);
    track_leave(reader->track, event_reader_now(reader), region, attributes);
}

static void on_enter(EventReader *reader, const uint64_t *field) {
    enter(reader, (OTF2_RegionRef)field[0], attribute_list_json(reader));
}

static void on_leave(EventReader *reader, const uint64_t *field) {
    leave(reader, (OTF2_RegionRef)field[0], attribute_list_json(reader));
}

static const RecordType CALL_RECORDS[] = {
    {RECORD_ENTER, "Enter", on_enter, {REF_REGION}},
    {RECORD_LEAVE, "Leave", on_leave, {REF_REGION}},
    {0},
};

static void *index_types(void *unused G_GNUC_UNUSED) {
    const RecordType *const lists[] = {
        CALL_RECORDS, MPI_RECORDS,  METRIC_RECORDS, PARAMETER_RECORDS, IO_RECORDS,
        RMA_RECORDS,  LOCK_RECORDS, TASK_RECORDS,   CONTEXT_RECORDS,   IGNORED_RECORDS,
    };
    static RecordType by_number[RECORD_TYPE_COUNT];
    for (size_t i = 0; i < RECORD_TYPE_COUNT; i++) {
        by_number[i] = UNKNOWN_RECORD;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (const RecordType *type = lists[i]; type->handle; type++) {
            by_number[type->number] = *type;
        }
    }
    return by_number;
}

ALWAYS_INLINE void read_calls(EventReader *reader, FramedFile *file, LocalDefs *definitions) {
    for (CallRecord call; event_decoder_next_call(file, definitions, &call);) {
        reader->record.time = call.time;
        if (call.number == RECORD_ENTER) {
            enter(reader, call.region, NULL);
        } else {
            leave(reader, call.region, NULL);
        }
    }
}

static void read_records(EventReader *reader, FramedFile *file, LocalDefs *definitions) {
    static GOnce once = G_ONCE_INIT;
    const RecordType *types = g_once(&once, index_types, NULL);
    Record *record = &reader->record;
    while (event_decoder_next(file, definitions, types, record)) {
        record->type->handle(reader, record->fields);
        record->attributes.count = 0;
        read_calls(reader, file, definitions);
    }
}

void event_reader_run(Otf2Trace *trace, const LocationDef *location, Track *track, FramedFile *file,
                      LocalDefs *definitions) {
    g_autoptr(GHashTable) pending =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(Attributes) attributes = attributes_new();
    EventReader reader = {
        .trace = trace,
        .location = location,
        .track = track,
        .first_tick = trace->definitions->first_tick,
        .regions = region_cache_new(trace, location),
        .has_attributes = trace->definitions->attributes.in_order->len > 0,
        .collective_start = OTF2_UNDEFINED_TIMESTAMP,
        .pending_collectives = pending,
        .rma_collective_start = OTF2_UNDEFINED_TIMESTAMP,
        .io_collective_start = OTF2_UNDEFINED_TIMESTAMP,
        .attributes = attributes,
    };
    spans_start(&reader);
    read_records(&reader, file, definitions);
    if (reader.record.type) {
        trace->has_events = true;
    }
    calling_contexts_finish(&reader);
    tasks_finish(&reader);
    spans_finish(&reader);
    ignored_records_report(&reader);
    g_free(reader.record.attributes.items);
    region_cache_clear(&reader.regions);
}
