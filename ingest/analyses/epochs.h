/* Cuts a long run into epochs, at moments when all locations that have dependencies meet in one
 * blocking operation. No later wait goes back to what came before such a moment, so the walks
 * through time can start there. The cuts depend only on the trace. A run in which not all meet is
 * one epoch.
 *
 * Order of calls: epochs_new, epochs_note for each dependency, epochs_settle. */
#pragma once

#include "ingest/analyses/releases.h"

enum {
    MAX_EPOCHS = SHUFFLE_PARTITIONS
};

/* The last of its members arrives, while all others are in their calls. */
typedef struct {
    int64_t time_ns;
    uint32_t meeting; /* its dependency's */
    uint32_t members;
} Rendezvous;

typedef struct {
    const Recording *recording;
    double partitions_per_ns; /* at most one epoch starts in each */
    Rendezvous *largest;      /* by worker and then by partition */

    const atomic_bool *is_member; /* by location */
    size_t count;
    Rendezvous starts[MAX_EPOCHS + 1]; /* the first is at INT64_MIN, and the last at INT64_MAX */
} Epochs;

Epochs epochs_new(const Recording *recording);
void epochs_clear(Epochs *epochs);

static inline size_t epochs_partition_of(const Epochs *epochs, int64_t time_ns) {
    double partition = (double)time_ns * epochs->partitions_per_ns;
    return (size_t)(int)CLAMP(partition, 0, MAX_EPOCHS - 1);
}

/* For a dependency that is a meeting. */
void epochs_note(const Epochs *epochs, int worker, const Dependency *dependency,
                 const Releases *releases);

/* Collective. `work` has the walks' records in those partitions of time. `is_member` marks the
 * locations that have dependencies, and must outlast the epochs. */
void epochs_settle(Epochs *epochs, const Shuffle *work, const atomic_bool *is_member);
