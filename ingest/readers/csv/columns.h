/* What the columns of a CSV trace hold, going by its header. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    COLUMN_TIME,
    COLUMN_LOCATION,
    COLUMN_THREAD,
    COLUMN_EVENT,
    COLUMN_NAME,
    COLUMN_VALUE,
    COLUMN_PEER,
    COLUMN_TAG,
    COLUMN_ROLES,
} ColumnRole;

/* A unit of time is the power of ten that turns it into nanoseconds, or one of these. */
enum {
    UNIT_TICKS = -1,
    UNIT_UNSTATED = -2,
    UNIT_UNKNOWN = -3,
};

enum {
    NO_COLUMN = -1
};

typedef struct {
    int places[COLUMN_ROLES]; /* counted from 0, or NO_COLUMN */
    int rival;                /* a column with the same claim to a role as another, or NO_COLUMN */
    int unit;
    const char *location_word; /* "Rank" and the like, to stand before a bare number */
} Columns;

Columns columns_of_header(char *const *cells, size_t count);

/* How many of time, location and event there are. */
int columns_count_needed(const Columns *columns);

enum {
    NEEDED_COLUMNS = 3
};

#define TIME_SPELLINGS "time (s), time (ms), time (us), time (ns) or ticks"
