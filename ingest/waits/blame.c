#include "ingest/waits/blame.h"

#include <glib.h>

/* Only what held the partner up since the two were last in step can explain the gap between them:
 * since the waiter's own last wait, and since the partner last waited for the waiter. */
static uint32_t find_cause(const WaitHistory *histories, const Wait *wait) {
    const WaitHistory *history = &histories[wait->partner];
    int64_t since_ns = wait_history_end(&histories[wait->location]);
    int64_t explained_ns = 0;
    int64_t longest_ns = 0;
    uint32_t cause = wait->partner;
    for (uint32_t age = 0; age < REMEMBERED_WAITS; age++) {
        const PastWait *past =
            &history->ring[(history->newest + REMEMBERED_WAITS - age) % REMEMBERED_WAITS];
        if (past->end_ns > wait->end_ns) {
            continue;
        }
        if (past->end_ns <= since_ns || past->partner == wait->location ||
            past->cause == wait->location) {
            break;
        }
        int64_t held_ns = past->end_ns - MAX(past->start_ns, since_ns);
        explained_ns += held_ns;
        if (held_ns > longest_ns) {
            longest_ns = held_ns;
            cause = past->cause;
        }
    }
    return 2 * explained_ns > wait->end_ns - wait->start_ns ? cause : wait->partner;
}

void blame_wait(WaitHistory *histories, Wait *wait) {
    wait->cause = find_cause(histories, wait);
    WaitHistory *own = &histories[wait->location];
    own->newest = (own->newest + 1) % REMEMBERED_WAITS;
    own->ring[own->newest] = (PastWait){wait->start_ns, wait->end_ns, wait->partner, wait->cause};
}
