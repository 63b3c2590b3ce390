/* What the programs that run under a real tracer share. Their work is sleep, so that its length
 * does not depend on free cores. Each takes one argument: who is slow, or -1 for nobody. */
#pragma once

#include <stdlib.h>
#include <time.h>

enum {
    STEPS = 4,
    WORK_MS = 25,
    FAULT_MS = 250, /* more in each step */
};

static inline int read_culprit(int argc, char **argv) {
    enum {
        DECIMAL = 10
    };
    return argc > 1 ? (int)strtol(argv[1], NULL, DECIMAL) : -1;
}

static inline void sleep_ms(long ms) {
    enum {
        NS_PER_MS = 1000000
    };
    nanosleep(&(struct timespec){.tv_nsec = ms * NS_PER_MS}, NULL);
}

static inline void work(int who, int culprit) {
    sleep_ms(WORK_MS + (who == culprit ? FAULT_MS : 0));
}
