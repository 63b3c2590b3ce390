/* A trace as it was read: its definitions, and where in the spool its events are. Times are still
 * ticks, but never step back within a location. Locations have the file's ids. */
#pragma once

#include "ingest/base/bitset.h"
#include "ingest/base/workers.h"
#include "ingest/exchange/shuffle.h"
#include "ingest/model/call_paths.h"
#include "ingest/model/clock.h"
#include "ingest/model/findings.h"
#include "ingest/record/calls.h"
#include "ingest/record/stored_rows.h"

/* The time of every so many states or samples is noted, so that tiles can be laid out before
 * their rows are read again. */
enum {
    ROWS_PER_MARK = 128
};

/* Some of a location's events, with no long gap among them; see extent.h. */
typedef struct {
    int64_t first;
    int64_t last;
    int64_t moments; /* how many different times they have */
} Burst;

/* What the whole states that start at 0 say about that time. The greatest counts. */
typedef enum {
    ZERO_UNUSED,
    ZERO_UNTIMED, /* one ends at 0 too */
    ZERO_REAL,    /* one lasts */
} ZeroUse;

/* location_parts lists its runs and bitsets. */
typedef struct {
    int holder; /* the rank that reads it; see holders.h */
    int64_t events;
    int64_t first_time;
    int64_t last_time;
    Burst calm;             /* all bursts that are no strays, as one; or else the largest */
    int64_t first_positive; /* the first event's time that is above 0; else not above 0 */
    ZeroUse zero_use;

    SpoolRun *shift_changes; /* ShiftChange */
    int64_t step_back_count;
    Clock clock; /* set by recording_settle, and corrected by clocks_settle */

    SpoolRun *steps; /* see steps.h */
    int64_t states;
    size_t most_open;        /* states at a time, roughly */
    GArray *marks;           /* int64_t, or NULL for none */
    SpoolRun *spooled_marks; /* in their place, where ranks share the ingest */
    bool is_tangled;         /* not all its states are known to be entered and left as on a stack */
    Bitset unfinished;       /* states, counted from 0 in order of entry, that are never left */
    Bitset outliving;        /* those that are left after a state that was open at their entry */

    Bitset cancelled;     /* message ends, by their number on this location */
    Bitset optional_ends; /* those that need no partner */
    Bitset lost_sends;    /* non-blocking calls that were never seen to complete */
    Bitset lost_receives;

    SpoolRun *collectives;    /* RecordedCollective */
    int64_t collective_count; /* without the unlisted ones */

    SpoolRun *activities; /* for details_read_activity */
    int64_t activity_count;

    /* Its first rows in the file; set by recording_settle. */
    int64_t first_state;
    int64_t first_collective;
    int64_t first_activity;

    int32_t max_depth; /* known once its states are nested */
} RecordedLocation;

enum {
    LOCATION_RUNS = 5,
    LOCATION_BITSETS = 6,
};

typedef struct {
    SpoolRun **runs[LOCATION_RUNS]; /* the first is in the `step_spool` */
    Bitset *sets[LOCATION_BITSETS];
} LocationParts;

LocationParts location_parts(RecordedLocation *location);

/* A place where a location's time stepped back, or ahead again. */
typedef struct {
    int64_t time;   /* of the event after it */
    uint64_t total; /* ticks that are added to the recorded times from here on */
} ShiftChange;

typedef enum {
    CAUSALITY_MESSAGES,
    CAUSALITY_COLLECTIVES,
    CAUSALITY_KINDS,
} CausalityKind;

/* How many receives, or ends of collectives, were checked, and how many came too early. */
typedef struct {
    int64_t checked;
    int64_t recorded;
    int64_t after_fit;
    int64_t remaining;
} Causality;

typedef struct {
    int64_t start;
    int64_t end;
    int64_t sequence;
    int64_t bytes_sent;
    int64_t bytes_received;
    uint32_t communicator;
    uint32_t root;
    uint32_t rank;
    uint8_t operation; /* a CollectiveOperation */
    uint8_t side;
    bool is_unlisted;
    int64_t called; /* when the call that started it was entered */
    Call completion;
} RecordedCollective;

/* What `sequence` counts in. Each communicator has two series, so that unlisted operations leave no
 * holes among the numbers of the others. */
static inline int64_t collective_series(const RecordedCollective *collective) {
    return (int64_t)collective->communicator * 2 + collective->is_unlisted;
}

static inline uint32_t series_communicator(int64_t series) {
    return (uint32_t)(series / 2);
}

/* How a series moves. Samples that aren't numbers are passed over. */
typedef struct {
    int64_t numbers;
    int64_t rises;
    int64_t falls;
    double last;
} SeriesSurvey;

/* The samples of one counter and location that one location recorded. */
typedef struct {
    uint32_t counter; /* the reader's id */
    uint32_t location;
    uint32_t recorder;
    SpoolRun *samples; /* see samples.h */
    int64_t count;
    GArray *marks;
    SpoolRun *spooled_marks; /* as a location's */
    SeriesSurvey survey;
} SeriesPart;

typedef struct {
    Workers *workers;
    const char *scratch;
    int max_locations; /* 0 for MAX_LOCATIONS */
    Spool *spool;
    /* These two hold the most, and are each freed as soon as they can be. */
    Spool *step_spool; /* the steps and the waits, until the states are written */
    Spool *walk_spool; /* what only the analyses' walks read */
    Definitions definitions;
    CallPaths paths;
    Findings findings;
    Dialect dialect;
    bool is_read_in_shares;       /* see model/import_shares.h */
    struct LateDefinitions *late; /* while ranks read different locations */

    bool is_stored; /* see StoredTrace */
    StoredRows stored_rows;

    RecordedLocation *locations;
    GMappedFile *bitset_file; /* that holds their bitsets, once ranks have gathered them */
    int64_t states;           /* this and the next are of all locations; set by recording_settle */
    int64_t activities;
    Spool *end_spool; /* apart, so that it can be dropped before the system writes it out */
    Shuffle *sends;   /* MessageEnd, partitioned by the sender's process */
    Shuffle *receives;
    Shuffle *request_halves; /* RequestHalf, partitioned by process */
    Shuffle *attributes;     /* StateAttributes, in partitions that follow the locations */
    GMutex series_lock;
    GArray *series_parts;

    int64_t duration_ns; /* final after clocks_settle, which also sets the rest */
    bool keeps_recorded_clocks;
    Causality causality[CAUSALITY_KINDS];
    GMappedFile *knot_file;
} Recording;

/* What readers are handed. */
struct Import {
    Recording *recording;
    bool has_given_up_shares;
    struct Backlog *backlog; /* owned; NULL unless events come as one stream */
};

void import_clear(Import *import);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Import, import_clear)

/* `scratch` is a folder, and must outlast the recording. */
Recording *recording_new(Workers *workers, const char *scratch);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

/* Once all is read: fixes the trace's origin and length, and the file's ids. Refuses a trace that
 * is empty or too long. */
bool recording_settle(Recording *recording, GError **error);

/* Refuses a trace that is too long. */
bool recording_set_duration(Recording *recording, Wide duration_ns, GError **error);

/* Frees `sends` and `receives`, once they are matched for the last time. */
void recording_drop_ends(Recording *recording);

static inline uint32_t recording_location_count(const Recording *recording) {
    return recording->definitions.location_order->len;
}

static inline uint32_t recording_region_count(const Recording *recording) {
    return recording->definitions.region_order->len;
}

/* The series of collectives whose communicator is known are those below this. */
static inline int64_t recording_series_count(const Recording *recording) {
    return 2 * (int64_t)recording->definitions.communicators->len;
}

/* Both take ids in the file. */
static inline const LocationInfo *recording_location_info(const Recording *recording, uint32_t id) {
    const Definitions *definitions = &recording->definitions;
    return &definitions_location(definitions, id_in_order(definitions->location_order, id))->info;
}

static inline const RegionInfo *recording_region_info(const Recording *recording, uint32_t id) {
    const Definitions *definitions = &recording->definitions;
    return &definitions_region(definitions, id_in_order(definitions->region_order, id))->info;
}

static inline bool location_is_stream(const Recording *recording, uint32_t location) {
    return recording_location_info(recording, location)->kind == LOCATION_GPU;
}

/* Whether it is the first location of a process that has an MPI rank. */
static inline bool location_leads_rank(const Recording *recording, uint32_t location) {
    const Definitions *definitions = &recording->definitions;
    uint32_t process = recording_location_info(recording, location)->process;
    return definitions_first_of_process(definitions, location) == location &&
           definitions_process(definitions, process)->info.rank >= 0;
}

/* The role of a path that is not yet settled, as a Step or a Call has it. */
static inline Role recording_role_of(const Recording *recording, uint32_t path) {
    return recording->paths.roles[path];
}

bool recording_has_role(const Recording *recording, Role role);

/* For a run that each location has, and that an analysis reads for all of them side by side. */
size_t recording_piece_size(const Recording *recording);

/* For single times. A run of them is faster with a copy of the location's clock. */
static inline int64_t recording_ns(const Recording *recording, uint32_t location, int64_t ticks) {
    const Clock *shared = &recording->locations[location].clock;
    if (G_LIKELY(!shared->is_changed)) {
        return timebase_ns(&shared->timebase, ticks);
    }
    Clock clock = *shared;
    return clock_ns(&clock, ticks);
}

static inline bool recording_clock_floats(const Recording *recording, uint32_t location) {
    const Definitions *definitions = &recording->definitions;
    return definitions_location(definitions, id_in_order(definitions->location_order, location))
        ->clock_floats;
}

/* Spreads locations over the partitions of a Shuffle, in order. */
static inline size_t recording_partition_of(const Recording *recording, uint32_t location) {
    return (size_t)location * SHUFFLE_PARTITIONS / recording_location_count(recording);
}

/* Notes `time` if this is a row to mark. `rows` includes it. */
static inline void marks_note(GArray **marks, int64_t rows, int64_t time) {
    if (G_UNLIKELY(rows % ROWS_PER_MARK == 0)) {
        if (!*marks) {
            *marks = g_array_new(FALSE, FALSE, sizeof(int64_t));
        }
        g_array_append_val(*marks, time);
    }
}
