/* What the jobs that write the large tables share. */
#pragma once

#include "ingest/output/page_writer.h"
#include "ingest/summarize/tiler.h"
#include "ingest/waits/waits.h"

typedef enum {
    TABLE_STATES,
    TABLE_SAMPLES,
    TABLE_MESSAGES,
    TABLE_UNMATCHED,
    TABLE_COLLECTIVES,
    TABLE_ACTIVITIES,
    TABLE_ATTRIBUTES,
    TABLE_WAITS,
    TABLE_CRITICAL_PATH,
    TABLE_SUMMARIES,
    PAGED_TABLE_COUNT,
} PagedTableKind;

/* A row of `counter_series`. */
typedef struct {
    uint32_t counter; /* the file's id */
    uint32_t location;
    int64_t first_sample;
    int64_t samples;
    const SeriesPart *parts;
    size_t part_count;
} Series;

/* A row of `message_blocks`. */
typedef struct {
    bool is_group;
    bool is_unmatched;
    int64_t location;
    int64_t first_row;
    int64_t rows;
    int64_t earliest_ns;
    int64_t latest_ns;
    int64_t lowest_peer;
    int64_t highest_peer;
} MessageBlock;

/* A row of `activity_blocks`. */
typedef struct {
    int64_t location;
    int64_t first_row;
    int64_t rows;
    int64_t earliest_ns;
    int64_t latest_ns;
    int64_t kinds;
    int64_t lanes;
    int64_t onward_ns;
} ActivityBlock;

/* A row of `critical_path_blocks` whose subject is one location. */
typedef struct {
    uint32_t location;
    uint32_t block;
    uint32_t region;
    int64_t path_ns;
} PathShare;

typedef struct {
    Recording *recording;
    const Matches *matches;
    const Waits *waits;
    PagedTable *tables[PAGED_TABLE_COUNT];
    GArray *series;
    int64_t states;
    int64_t activities;
    int64_t samples;

    /* What the jobs leave for the small tables. */
    GMutex lock;
    int64_t *exclusive_ns; /* by region, over all locations */
    GArray *tiles;         /* TileEntry */
    GArray *message_blocks;
    GArray *activity_blocks;
    GHashTable *path_blocks[PATH_SUBJECT_COUNT]; /* nanoseconds, by key_of_pair(block, id) */
    GArray *path_shares;
} Output;

/* What one job has of its own. */
typedef struct {
    Output *output;
    TileStore *store;
    Batch items;
} OutputJob;

/* Converts a GArray of ticks, or NULL, in place. */
static inline void marks_to_ns(Clock clock, GArray *ticks) {
    for (guint i = 0; ticks && i < ticks->len; i++) {
        int64_t *time = &g_array_index(ticks, int64_t, i);
        *time = clock_ns(&clock, *time);
    }
}

/* `times` may be NULL. */
static inline Marks marks_of(const Recording *recording, const GArray *times) {
    Marks marks = {.duration_ns = recording->duration_ns};
    if (times) {
        marks.times = (const int64_t *)times->data;
        marks.count = times->len;
    }
    return marks;
}
