/* Activities: what happens on a location but is no part of its call stack. */
#pragma once

#include <stddef.h>

typedef enum {
    ACTIVITY_INSTANT, /* also a marker, or a solo event */
    ACTIVITY_ASYNC,   /* a span that need not nest */
    ACTIVITY_IO,
    ACTIVITY_RMA,
    ACTIVITY_LOCK,
    ACTIVITY_TASK,
} ActivityKind;

enum {
    ACTIVITY_KIND_COUNT = ACTIVITY_TASK + 1,
    ACTIVITY_BLOCK_ROWS = 256,
    /* The activities of one location and lane never overlap, except in this last lane. */
    ACTIVITY_LAST_LANE = 31,
};

/* By kind, and ending in NULL. */
static inline const char *const *activity_kind_names(void) {
    static const char *const NAMES[] = {"instant", "async", "io", "rma", "lock", "task", NULL};
    return NAMES;
}
