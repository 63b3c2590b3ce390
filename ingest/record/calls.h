/* The calls in which a location communicates, and so may wait. Such a call is the innermost state
 * around a message's end or a collective, if its region is MPI's or is named like one. */
#pragma once

#include "ingest/base/vector.h"
#include "ingest/model/definitions.h"

enum {
    CALL_STATE_BITS = 39,
    CALL_PATH_BITS = 24,
};

/* Stands for the path of a wait that lies in no state. */
#define NO_CALL_PATH ((1U << CALL_PATH_BITS) - 1)

/* Stands for a time that the trace doesn't tell. */
#define NO_CALL_TIME INT64_MIN

/* Times are ticks. All zeros where there is no call. */
typedef struct {
    int64_t entered;
    int64_t left;
    uint64_t is_known : 1;
    uint64_t state : CALL_STATE_BITS; /* counted from 0 on its location */
    uint64_t path : CALL_PATH_BITS;   /* before paths are settled */
} Call;

/* Unsigned, since wild times may be further apart than an int64_t holds. */
static inline uint64_t call_ticks(Call call) {
    return (uint64_t)call.left - (uint64_t)call.entered;
}

typedef enum {
    CALL_NONE,
    CALL_BLOCKING,   /* such as MPI_Recv: it starts an operation and completes it */
    CALL_STARTING,   /* such as MPI_Isend */
    CALL_COMPLETING, /* such as MPI_Wait */
    CALL_TESTING,    /* MPI_Test, which completes too. From here on, each call's end is noted */
    CALL_PEEKING,    /* MPI_Iprobe */
    CALL_PROBING,    /* it waits for a message, and leaves it for a receive */
} CallKind;

/* Goes by the name, which is too slow for each event. */
CallKind call_kind_from(const RegionInfo *info);

/* One thread's memory of what each region is. Start as {0}, and g_free its items. */
typedef VECTOR(uint8_t) CallKinds;

/* Remembers what the regions up to this one are. */
void call_kinds_extend(CallKinds *kinds, Definitions *definitions, uint32_t region);

/* `region` is the reader's id. */
static inline CallKind call_kind_of(CallKinds *kinds, Definitions *definitions, uint32_t region) {
    if (G_UNLIKELY(region >= kinds->count)) {
        call_kinds_extend(kinds, definitions, region);
    }
    return kinds->items[region];
}
