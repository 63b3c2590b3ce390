#include "ingest/analyses/handovers.h"

Handovers handovers_new(const Dependencies *dependencies) {
    const Recording *recording = dependencies->recording;
    RecordShape shape = RECORD_SHAPE(Handover, released_ns);
    return (Handovers){
        dependencies, shuffle_new(recording->walk_spool, shape, recording->workers->count),
        g_new0(atomic_bool, recording_location_count(recording)), epochs_new(recording)};
}

void handovers_seal(Handovers *handovers) {
    const Recording *recording = handovers->dependencies->recording;
    shuffle_seal_across(handovers->by_time, recording->workers->ranks);
    gather_set_fields(recording->workers->ranks,
                      ITEMS_OF(handovers->takes_part, recording_location_count(recording)));
    epochs_settle(&handovers->epochs, handovers->by_time, handovers->takes_part);
}

void handovers_clear(Handovers *handovers) {
    shuffle_free(handovers->by_time);
    g_free(handovers->takes_part);
    epochs_clear(&handovers->epochs);
}

HandoverWriter handover_writer_open(const Handovers *handovers, int worker, size_t run) {
    return (HandoverWriter){handovers, worker, .next_id = (int64_t)run};
}

void handover_writer_clear(HandoverWriter *writer) {
    g_free(writer->list.items);
}

/* A send that did not wait for its receiver may have been buffered, and would not have to. */
static bool is_held(const Dependency *dependency, const Release *release) {
    return release->partner != NO_ID &&
           (dependency->kind != WAIT_LATE_RECEIVER || release->released_ns > release->entered_ns);
}

/* Returns their number, which is 0 if there is no effect among them. */
static size_t list_parts(const Dependency *dependency, const Release *releases, Handover *list) {
    size_t count = 0;
    bool has_effect = false;
    for (size_t i = 0; i < dependency->count; i++) {
        const Release *release = &releases[i];
        uint32_t location = dependency->parts[i].location;
        bool is_effect = is_held(dependency, release);
        list[count] = (Handover){
            .time_ns = MIN(release->arrival_ns, is_effect ? release->released_ns : INT64_MAX),
            .released_ns = is_effect ? release->released_ns : 0,
            .cause = release->arrival_ns < INT64_MAX ? location : NO_ID,
            .effect = is_effect ? location : NO_ID,
        };
        count += list[count].time_ns < INT64_MAX;
        has_effect |= is_effect;
    }
    return has_effect ? count : 0;
}

/* One cause and one effect need only one handover. */
static bool join_pair(Handover *pair) {
    const Handover *cause = &pair[pair[0].effect != NO_ID];
    const Handover *effect = &pair[pair[0].effect == NO_ID];
    if (cause->effect != NO_ID || effect->cause != NO_ID) {
        return false;
    }
    pair[0] = (Handover){MIN(cause->time_ns, effect->time_ns), .released_ns = effect->released_ns,
                         .cause = cause->cause, .effect = effect->effect};
    return true;
}

static void note_part(atomic_bool *takes_part, uint32_t location) {
    if (location != NO_ID && !atomic_load_explicit(&takes_part[location], memory_order_relaxed)) {
        takes_part[location] = true;
    }
}

void handovers_write(HandoverWriter *writer, const Dependency *dependency,
                     const Releases *releases) {
    const Handovers *handovers = writer->handovers;
    writer->list.count = 0;
    Handover *list = VECTOR_APPEND(writer->list, dependency->count);
    size_t count = list_parts(dependency, releases->of_part.items, list);
    count -= count == 2 && join_pair(list);
    for (size_t i = 0; i < count; i++) {
        Handover *handover = &list[i];
        handover->id = writer->next_id << HANDOVER_NUMBER_BITS | (int64_t)i;
        handover->count = (int64_t)count;
        size_t partition = epochs_partition_of(&handovers->epochs, handover->time_ns);
        SHUFFLE_ADD(handovers->by_time, writer->worker, partition, handover);
        note_part(handovers->takes_part, handover->cause);
        note_part(handovers->takes_part, handover->effect);
    }
    if (dependency->meeting != NO_ID) {
        epochs_note(&handovers->epochs, writer->worker, dependency, releases);
    }
    writer->next_id += count > 0 ? handovers->dependencies->runs->len : 0;
}
