#include "ingest/analyses/epochs.h"

/* An epoch must be worth its start, which costs something for each location. */
enum {
    FEWEST_RECORDS = 1 << 14,
    FEWEST_RECORDS_A_MEMBER = 64,
};

Epochs epochs_new(const Recording *recording) {
    return (Epochs){recording, MAX_EPOCHS / (double)(recording->duration_ns + 1),
                    .largest = g_new0(Rendezvous, (size_t)recording->workers->count * MAX_EPOCHS)};
}

void epochs_clear(Epochs *epochs) {
    g_free(epochs->largest);
}

/* Of equal ones the earliest, so that the order in which they are met does not matter. */
static void keep_largest(Rendezvous *largest, Rendezvous other) {
    const int64_t kept[] = {other.members, largest->time_ns, largest->meeting};
    const int64_t others[] = {largest->members, other.time_ns, other.meeting};
    if (records_compare(others, kept, 0, G_N_ELEMENTS(kept)) < 0) {
        *largest = other;
    }
}

void epochs_note(const Epochs *epochs, int worker, const Dependency *dependency,
                 const Releases *releases) {
    const Release *parts = releases->of_part.items;
    for (const Release *part = parts; part < parts + dependency->count; part++) {
        if (part->partner == NO_ID || part->arrival_ns != part->entered_ns ||
            part->released_ns != parts->released_ns) {
            return;
        }
    }
    Rendezvous found = {parts->released_ns, dependency->meeting, (uint32_t)dependency->count};
    size_t partition = epochs_partition_of(epochs, found.time_ns);
    keep_largest(&epochs->largest[(size_t)worker * MAX_EPOCHS + partition], found);
}

static void take_largest(void *context, int rank G_GNUC_UNUSED, ByteReader *message) {
    Rendezvous *largest = context;
    for (size_t partition = 0; partition < MAX_EPOCHS; partition++) {
        Rendezvous other;
        MESSAGE_GET(message, other);
        keep_largest(&largest[partition], other);
    }
}

/* Leaves those of all workers and ranks in the place of the first worker's. */
static void gather_largest(const Epochs *epochs) {
    const Workers *workers = epochs->recording->workers;
    for (size_t i = MAX_EPOCHS; i < (size_t)workers->count * MAX_EPOCHS; i++) {
        keep_largest(&epochs->largest[i % MAX_EPOCHS], epochs->largest[i]);
    }
    g_autoptr(GByteArray) own = g_byte_array_new();
    message_put(own, epochs->largest, MAX_EPOCHS * sizeof(Rendezvous));
    ranks_exchange(workers->ranks, own, take_largest, epochs->largest);
}

void epochs_settle(Epochs *epochs, const Shuffle *work, const atomic_bool *is_member) {
    gather_largest(epochs);
    int64_t members = 0;
    for (uint32_t id = 0; id < recording_location_count(epochs->recording); id++) {
        members += is_member[id];
    }
    int64_t fewest = MAX((int64_t)FEWEST_RECORDS, FEWEST_RECORDS_A_MEMBER * members);
    int64_t all = shuffle_count_before(work, MAX_EPOCHS);
    int64_t before_last = 0;
    epochs->is_member = is_member;
    epochs->starts[epochs->count++] = (Rendezvous){.time_ns = INT64_MIN};
    for (size_t partition = 1; partition < MAX_EPOCHS; partition++) {
        int64_t before = shuffle_count_before(work, partition);
        bool is_worth_it = before - before_last >= fewest && all - before >= fewest;
        if (is_worth_it && epochs->largest[partition].members == members) {
            epochs->starts[epochs->count++] = epochs->largest[partition];
            before_last = before;
        }
    }
    epochs->starts[epochs->count] = (Rendezvous){.time_ns = INT64_MAX};
}
