/* Forks and joins. Each of the master's visits to an outermost parallel region has a team: the
 * workers that visit one at that time. They have waited for its fork, and it waits for them to
 * leave. Threads of nested regions count as members of the outermost team. */
#include "ingest/depend/threads/records.h"

typedef VECTOR(SyncRecord) Visits;

typedef struct {
    const SyncReader *reader;
    int64_t number; /* of the present team, from 1; 0 before the first */
    SyncRecord master;
    Part nested_fork; /* the latest; no cause if the team has had none */
    Visits members;
    Visits between;         /* that began after the master left */
    GHashTable *last_teams; /* by worker: the number of the last that it was in */
    PartList sleepers;      /* still in the last barrier of a region that the master has left */
    PartList parts;
} Teams;

static int64_t last_team_of(const Teams *teams, const SyncRecord *visit) {
    return (int64_t)GPOINTER_TO_SIZE(
        g_hash_table_lookup(teams->last_teams, GSIZE_TO_POINTER(visit->location)));
}

/* Writes the wait of a worker that is not woken by the master's entry. It may enter sooner. Or it
 * is in a nested region, which we take to be the one that was forked last. */
static bool write_own_fork(const Teams *teams, const SyncRecord *visit) {
    bool is_nested = teams->nested_fork.is_cause && teams->nested_fork.location != visit->location;
    bool comes_again = last_team_of(teams, visit) == teams->number;
    if (!is_nested && !comes_again && visit->time >= teams->master.time) {
        return false;
    }
    bool follows_fork = is_nested && teams->nested_fork.arrival <= visit->time;
    Part fork = follows_fork ? teams->nested_fork : cause_at(teams->master.location, visit->time);
    write_pair(teams->reader->writer, WAIT_IDLE_WORKER, fork,
               effect_in(visit->location, visit->call));
    count_checked(teams->reader->writer, WAIT_IDLE_WORKER, is_nested || comes_again);
    return true;
}

static void add_member(Teams *teams, SyncRecord visit) {
    if (visit.call.is_known && write_own_fork(teams, &visit)) {
        visit.call = (Call){0};
    }
    g_hash_table_insert(teams->last_teams, GSIZE_TO_POINTER(visit.location),
                        GSIZE_TO_POINTER(teams->number));
    *VECTOR_PUSH(teams->members) = visit;
}

static void write_parts(Teams *teams, WaitKind kind, uint32_t meeting) {
    if (teams->parts.count > 1) {
        dependency_write(
            teams->reader->writer,
            &(Dependency){kind, false, meeting, teams->parts.count, teams->parts.items});
    }
}

static void write_fork(Teams *teams) {
    for (size_t i = 0; i < teams->members.count; i++) {
        const SyncRecord *visit = &teams->members.items[i];
        if (visit->call.is_known) {
            *VECTOR_PUSH(teams->parts) = effect_in(visit->location, visit->call);
            count_checked(teams->reader->writer, WAIT_IDLE_WORKER, false);
        }
    }
    *VECTOR_PUSH(teams->parts) = cause_at(teams->master.location, teams->master.time);
    write_parts(teams, WAIT_IDLE_WORKER, meeting_of_team(teams->reader->process));
    teams->parts.count = 0;
}

/* Lists those whose leaving the master waits for, and returns when the last of them left. One that
 * ended its visit with a barrier, as the master did, has been waited for in that. */
static int64_t list_leavers(Teams *teams) {
    const SyncRecord *master = &teams->master;
    int64_t joined = master->left;
    for (size_t i = 0; i < teams->members.count && teams->parts.count < MAX_LOCATIONS; i++) {
        const SyncRecord *visit = &teams->members.items[i];
        bool has_met = visit->last_barrier.is_known && master->last_barrier.is_known;
        if (!has_met && visit->left <= master->gap_after.left) {
            Part part = effect_in(visit->location, visit->gap_after);
            part.arrival = visit->left;
            part.is_cause = true;
            *VECTOR_PUSH(teams->parts) = part;
            joined = MAX(joined, visit->left);
        }
    }
    return joined;
}

/* The barrier that ends every region, where the trace has no state for it. */
static void write_closing_barrier(Teams *teams, int64_t joined) {
    DependencyWriter *writer = teams->reader->writer;
    for (Part *part = teams->parts.items; part < teams->parts.items + teams->parts.count; part++) {
        part->is_effect = part->completion.is_known && part->completion.left >= joined;
        part->completion.left = joined;
        writer->coverage.checked[WAIT_AT_THREAD_BARRIER] += part->is_effect;
    }
    *VECTOR_PUSH(teams->parts) = cause_at(teams->master.location, teams->master.left);
    write_parts(teams, WAIT_AT_THREAD_BARRIER, meeting_of_team(teams->reader->process));
    teams->parts.count--;
}

static void write_join(Teams *teams) {
    const SyncRecord *master = &teams->master;
    int64_t joined = list_leavers(teams);
    if (teams->parts.count == 0) {
        return;
    }
    write_closing_barrier(teams, joined);
    for (size_t i = 0; i < teams->parts.count; i++) {
        Part *part = &teams->parts.items[i];
        *part = cause_at(part->location, part->arrival);
    }
    *VECTOR_PUSH(teams->parts) =
        effect_in(master->location, stretch_of(master->gap_after, master->left, joined));
    write_parts(teams, WAIT_AT_JOIN, NO_ID);
    count_checked(teams->reader->writer, WAIT_AT_JOIN, false);
    teams->parts.count = 0;
}

/* Ends the sleeps that the present team's fork ends. After the last team, a worker sleeps for as
 * long as its master is there. */
static void wake_sleepers(Teams *teams, int64_t next_fork) {
    const SyncRecord *master = &teams->master;
    int64_t master_ended = teams->reader->threads[master->location].last;
    size_t kept = 0;
    for (size_t i = 0; i < teams->sleepers.count; i++) {
        Part sleeper = teams->sleepers.items[i];
        const Call *sleep = &sleeper.completion;
        bool is_final = next_fork == INT64_MAX && sleep->left > master->left;
        int64_t woken = is_final ? MIN(sleep->left, master_ended) : master->time;
        if (!is_final && sleep->left >= next_fork) {
            teams->sleepers.items[kept++] = sleeper;
        } else if (woken > sleep->entered) {
            write_pair(teams->reader->writer, WAIT_IDLE_WORKER, cause_at(master->location, woken),
                       sleeper);
            count_checked(teams->reader->writer, WAIT_IDLE_WORKER, false);
        }
    }
    teams->sleepers.count = kept;
}

/* LLVM's runtime lets a worker sleep in a region's last barrier until a fork needs it. */
static void list_sleepers(Teams *teams) {
    int64_t ended = teams->master.left;
    for (size_t i = 0; i < teams->members.count; i++) {
        const SyncRecord *visit = &teams->members.items[i];
        const Call *barrier = &visit->last_barrier;
        if (barrier->is_known && barrier->entered <= ended && barrier->left > ended) {
            *VECTOR_PUSH(teams->sleepers) =
                effect_in(visit->location, stretch_of(*barrier, ended, barrier->left));
        }
    }
}

/* A visit that lies between two of the master's is late for the one, or early for the other. It is
 * late if no barrier made the master wait for it, and the worker has missed no earlier team. */
static bool is_late(const Teams *teams, const SyncRecord *visit, int64_t next_fork) {
    return teams->number > 0 && visit->left <= next_fork && visit->time < next_fork &&
           !teams->master.last_barrier.is_known && last_team_of(teams, visit) == teams->number - 1;
}

/* Leaves in `between` only the visits that are early for the next team. */
static void end_team(Teams *teams, int64_t next_fork) {
    size_t early = 0;
    for (size_t i = 0; i < teams->between.count; i++) {
        const SyncRecord *visit = &teams->between.items[i];
        if (is_late(teams, visit, next_fork)) {
            add_member(teams, *visit);
        } else {
            teams->between.items[early++] = *visit;
        }
    }
    teams->between.count = early;
    if (teams->number > 0) {
        write_fork(teams);
        write_join(teams);
        list_sleepers(teams);
        wake_sleepers(teams, next_fork);
    }
    teams->members.count = 0;
}

static void begin_team(Teams *teams, const SyncRecord *master) {
    teams->master = *master;
    teams->nested_fork = (Part){0};
    teams->number++;
    for (size_t i = 0; i < teams->between.count; i++) {
        add_member(teams, teams->between.items[i]);
    }
    teams->between.count = 0;
}

static void relate_process(SyncReader *reader) {
    g_autoptr(GHashTable) last_teams = key_table_new(NULL);
    Teams teams = {reader, .last_teams = last_teams};
    for (SyncRecord visit; sync_take(reader, &visit);) {
        if (visit.type == SYNC_MASTER_VISIT) {
            end_team(&teams, visit.time);
            begin_team(&teams, &visit);
        } else if (visit.type == SYNC_NESTED_FORK) {
            teams.nested_fork = cause_at(visit.location, visit.time);
        } else if (teams.number > 0 && visit.time < teams.master.left) {
            add_member(&teams, visit);
        } else {
            *VECTOR_PUSH(teams.between) = visit;
        }
    }
    end_team(&teams, INT64_MAX);
    reader->writer->coverage.unchecked[WAIT_IDLE_WORKER] += (int64_t)teams.between.count;
    g_free(teams.members.items);
    g_free(teams.between.items);
    g_free(teams.sleepers.items);
    g_free(teams.parts.items);
}

void relate_teams(SyncReader *reader) {
    while (sync_begin_group(reader)) {
        relate_process(reader);
    }
}
