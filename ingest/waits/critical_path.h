/* The critical path: walks back from the trace's last event, and at the end of each wait goes on
 * with the partner that was waited for. Its segments follow each other with no gaps. */
#pragma once

#include "ingest/record/recording.h"

/* The end of a wait. */
typedef struct {
    int64_t time_ns;
    uint32_t location;
    uint32_t partner;
} Jump;

/* Sorts by location and time. */
typedef struct {
    int64_t location;
    int64_t id;

    int64_t start_ns;
    int64_t end_ns;
} Segment;

typedef struct {
    int64_t count;
    SpoolRun *backwards;    /* all Segments, the latest first, without their ids */
    GPtrArray *by_location; /* a SpoolRun of Segments for each, in order */
} CriticalPath;

/* `jumps` are in the order in which their calls are left. */
CriticalPath critical_path_walk(const Recording *recording, const SpoolRun *jumps);
void critical_path_clear(CriticalPath *path);

typedef void (*SegmentVisitor)(void *context, const Segment *segment);

/* Visits the segments in order of time. */
void critical_path_visit(const CriticalPath *path, Spool *spool, SegmentVisitor visit,
                         void *context);
