/* Traces a wait back to the location that caused it. A partner often comes late only because it
 * was kept waiting itself, and the blame then passes on to whoever caused that. */
#pragma once

#include <stdint.h>

/* Sorts by location and time. */
typedef struct {
    int64_t location;
    int64_t start_ns;

    int64_t end_ns;
    int64_t state; /* counted from 0 on its location */
    uint32_t partner;
    uint32_t cause;
    uint32_t call_path;
    uint32_t kind; /* a WaitKind */
} Wait;

enum {
    REMEMBERED_WAITS = 8
};

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t partner;
    uint32_t cause;
} PastWait;

/* The latest waits of one location. Start as zeros. */
typedef struct {
    PastWait ring[REMEMBERED_WAITS];
    uint32_t newest;
} WaitHistory;

static inline int64_t wait_history_end(const WaitHistory *history) {
    return history->ring[history->newest].end_ns;
}

/* Sets the wait's cause, and remembers it. `histories` is indexed by location, and must have been
 * given the partner's earlier waits. */
void blame_wait(WaitHistory *histories, Wait *wait);
