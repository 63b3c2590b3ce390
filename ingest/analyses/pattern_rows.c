#include "ingest/analyses/pattern_rows.h"

#include <inttypes.h>

enum {
    MOST_ROLES = 5
};

/* The roles of the calls in which each kind can occur, up to the first ROLE_WORK. */
static const Role ROLES[WAIT_KIND_COUNT][MOST_ROLES + 1] = {
    [WAIT_LATE_SENDER] = {ROLE_MPI_RECEIVE, ROLE_MPI_SENDRECV, ROLE_MPI_PROBE, ROLE_MPI_WAIT,
                          ROLE_MPI_TEST},
    [WAIT_LATE_RECEIVER] = {ROLE_MPI_SEND, ROLE_MPI_SENDRECV, ROLE_MPI_WAIT},
    [WAIT_AT_BARRIER] = {ROLE_MPI_BARRIER},
    [WAIT_AT_NXN] = {ROLE_MPI_ALL_TO_ALL},
    [WAIT_EARLY_REDUCE] = {ROLE_MPI_ALL_TO_ONE},
    [WAIT_LATE_BROADCAST] = {ROLE_MPI_ONE_TO_ALL},
    [WAIT_EARLY_SCAN] = {ROLE_MPI_SCAN},
    [WAIT_AT_FENCE] = {ROLE_MPI_FENCE},
    [WAIT_AT_IO] = {ROLE_MPI_COLLECTIVE_IO},
    [WAIT_AT_CREATE] = {ROLE_MPI_CREATE},
    [WAIT_AT_THREAD_BARRIER] = {ROLE_OMP_BARRIER, ROLE_THREAD_BARRIER},
    [WAIT_AT_JOIN] = {ROLE_THREAD_JOIN},
    [WAIT_AT_TASKWAIT] = {ROLE_OMP_TASKWAIT},
    [WAIT_IDLE_WORKER] = {ROLE_OMP_PARALLEL},
    [WAIT_FOR_LOCK] = {ROLE_OMP_LOCK, ROLE_OMP_CRITICAL, ROLE_THREAD_LOCK},
    [WAIT_FOR_SIGNAL] = {ROLE_THREAD_CONDITION},
};

/* Of the time in a kind's calls. Shorter calls hide little, and even a full trace has no record in
 * a send to MPI_PROC_NULL or a wait for a null request. */
static const double NOTABLE_UNRECORDED = 0.01;

static bool is_of_messages(WaitKind kind) {
    return kind == WAIT_LATE_SENDER || kind == WAIT_LATE_RECEIVER;
}

/* The name of a region in that role, or NULL. */
static const char *find_call(const Recording *recording, Role role) {
    for (uint32_t id = 0; id < recording_region_count(recording); id++) {
        const RegionInfo *region = recording_region_info(recording, id);
        if (region->role == role) {
            return region->name;
        }
    }
    return NULL;
}

static const char *what_is_unchecked(WaitKind kind) {
    switch (kind) {
    case WAIT_LATE_SENDER:
        return "Messages left out because the call that sent or received them is not recorded";
    case WAIT_LATE_RECEIVER:
        return "Messages left out because the posting of their receive, or the completion of "
               "their send, is not recorded";
    default:
        return wait_is_of_threads(kind) ? "Calls whose other threads can't be told"
                                        : "Parts in collective operations whose call, root or "
                                          "other members are not all recorded";
    }
}

static void describe_count(GString *lack, const char *what, int64_t count) {
    if (count > 0) {
        g_string_append_printf(lack, "%s: %" PRId64 ". ", what, count);
    }
}

static void describe_records(GString *lack, const Coverage *coverage, WaitKind kind) {
    if (is_of_messages(kind) && coverage->arrows > 0) {
        g_string_append(lack, "This format's arrows are not MPI messages: they don't say which "
                              "call waited for them. ");
        return;
    }
    if (is_of_messages(kind)) {
        describe_count(lack, "Sends or receives whose partner is not recorded",
                       coverage->lone_ends);
    }
    describe_count(lack, what_is_unchecked(kind), coverage->unchecked[kind]);
    describe_count(lack,
                   wait_is_of_threads(kind)
                       ? "Calls whose partners are inferred from their times"
                       : "Calls with no record, whose partners are inferred from their order",
                   coverage->inferred[kind]);
}

static void describe_unrecorded_calls(GString *lack, const Dependencies *dependencies,
                                      WaitKind kind) {
    CallTimes sum = {0};
    Role most = ROLES[kind][0];
    const CallTimes *calls = dependencies->coverage.calls;
    for (const Role *role = ROLES[kind]; *role != ROLE_WORK; role++) {
        call_times_add(&sum, &calls[*role]);
        most = calls[*role].unrecorded > calls[most].unrecorded ? *role : most;
    }
    if (sum.unrecorded_count > 0 && sum.unrecorded > NOTABLE_UNRECORDED * sum.all) {
        g_string_append_printf(
            lack, "Calls such as %s whose %s the trace does not record: %" PRId64 ". ",
            find_call(dependencies->recording, most),
            is_of_messages(kind) ? "messages" : "collective operations", sum.unrecorded_count);
    }
}

/* Whether the trace shows any wait of MPI, or any of threads, whichever this kind is. */
static bool shows_related_waits(const Coverage *coverage, WaitKind kind) {
    for (WaitKind other = 0; other < WAIT_KIND_COUNT; other++) {
        if (coverage->checked[other] > 0 && wait_is_of_threads(other) == wait_is_of_threads(kind)) {
            return true;
        }
    }
    return false;
}

static bool has_process_with_threads(const Recording *recording) {
    for (uint32_t id = 0; id < recording_location_count(recording); id++) {
        if (definitions_first_of_process(&recording->definitions, id) != id &&
            recording_location_info(recording, id)->kind == LOCATION_THREAD) {
            return true;
        }
    }
    return false;
}

/* With nothing checked, there are no such waits only if the trace would have shown them. */
static void describe_absence(GString *lack, const Dependencies *dependencies, WaitKind kind) {
    if (wait_is_of_threads(kind) && !has_process_with_threads(dependencies->recording)) {
        return;
    }
    const char *records = is_of_messages(kind) ? "messages" : "collective operations";
    records = wait_is_of_threads(kind) ? "waits of threads" : records;
    const char *call = NULL;
    for (const Role *role = ROLES[kind]; *role != ROLE_WORK && !call; role++) {
        call = wait_is_of_threads(kind) ? find_call(dependencies->recording, *role) : NULL;
    }
    if (call) {
        g_string_append_printf(lack, "The trace has calls of %s, but not whom they wait for.",
                               call);
    } else if (!shows_related_waits(&dependencies->coverage, kind)) {
        g_string_append_printf(lack, "The trace records no such %s.", records);
    }
}

static void describe_hidden_waits(GString *lack, const Coverage *coverage) {
    if (coverage->checked[WAIT_UNRECORDED] > 0) {
        g_string_append(lack, "Many MPI calls do not record whom they wait for. Their waits are "
                              "inferred: they last until a rank that is far busier than the rest "
                              "enters MPI.");
    } else if (coverage_hides_waits(coverage)) {
        g_string_append(lack, "Many MPI calls do not record whom they wait for, and no rank is so "
                              "much busier than the rest that they must be waiting for it.");
    }
}

/* EZTrace's modules for OpenMP, which are known by the bodies that it gives threads. One that could
 * record barriers would show those that end the regions. Only that for OMPT has initial tasks. */
static void describe_blind_tracer(GString *lack, const Dependencies *dependencies, WaitKind kind) {
    const Recording *recording = dependencies->recording;
    bool is_for_tasks = kind == WAIT_AT_THREAD_BARRIER || kind == WAIT_AT_TASKWAIT;
    if ((!is_for_tasks && kind != WAIT_FOR_LOCK) ||
        !recording_has_role(recording, ROLE_THREAD_BODY) ||
        !recording_has_role(recording, ROLE_OMP_PARALLEL) || !has_process_with_threads(recording)) {
        return;
    }
    if (!recording_has_role(recording, ROLE_OMP_BARRIER)) {
        g_string_append(lack,
                        "The tracer records no barriers, tasks, locks or named critical sections "
                        "within OpenMP's parallel regions, so waiting for those counts as work. ");
    } else if (is_for_tasks && dependencies->coverage.initial_tasks > 0 &&
               recording_has_role(recording, ROLE_OMP_TASK)) {
        g_string_append(lack, "The tracer records a thread that has run out of tasks as still "
                              "running one, so its waiting counts as work. ");
    }
}

static void describe_lack(GString *lack, const Dependencies *dependencies, WaitKind kind) {
    if (kind == WAIT_UNRECORDED) {
        describe_hidden_waits(lack, &dependencies->coverage);
        return;
    }
    describe_blind_tracer(lack, dependencies, kind);
    describe_records(lack, &dependencies->coverage, kind);
    describe_unrecorded_calls(lack, dependencies, kind);
    if (lack->len == 0 && dependencies->coverage.checked[kind] == 0) {
        describe_absence(lack, dependencies, kind);
    }
}

void insert_wait_patterns(Inserter *out, const Dependencies *dependencies) {
    const Coverage *coverage = &dependencies->coverage;
    insert_into(out, "wait_patterns");
    for (WaitKind kind = 0; kind < WAIT_KIND_COUNT; kind++) {
        g_autoptr(GString) lack = g_string_new(NULL);
        describe_lack(lack, dependencies, kind);
        int64_t checked = coverage->checked[kind];
        const char *short_of_complete = checked > 0 ? "partial" : "unavailable";
        insert_text(out, WAIT_KIND_NAMES[kind]);
        insert_text(out, lack->len == 0 ? "complete" : short_of_complete);
        insert_integer(out, checked);
        insert_text(out, lack->len == 0 ? NULL : g_strchomp(lack->str));
        insert_integer(out, coverage->inferred[kind]);
    }
}
