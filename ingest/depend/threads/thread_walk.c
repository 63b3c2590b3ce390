#include "ingest/depend/threads/thread_walk.h"

#include "ingest/record/call_stack.h"

enum {
    NO_CHILD = -1
};

/* An open call whose role concerns threads. */
typedef struct {
    OpenCall call;
    Role role;
    CallObjects objects;
    int64_t barriers_before; /* that the thread had entered */
    int64_t child;           /* the state of the work that runs in it, or NO_CHILD */
    int64_t idle_since;      /* while it has no such child */
    int64_t first_work;      /* when the first began, or NO_CALL_TIME */
} Frame;

typedef struct {
    const Recording *recording;
    const ThreadFacts *threads;
    SyncObjects *objects;
    Shuffle *const *records;
    DependencyWriter *writer;
    uint32_t location;
    uint32_t process; /* its first location */
    uint32_t master;
    bool is_worker;

    CallStack stack;
    int64_t now;
    VECTOR(Frame) frames;
    int64_t record_count;
    int64_t barrier_count;

    size_t parallel_depth;
    Call gap_before;   /* the outermost parallel region */
    Call last_barrier; /* if nothing has been entered since */

    Holds holds;
    GHashTable *acquired; /* by lock: when the thread last took it, in ticks since its first step */
} Walk;

static void add_record(Walk *walk, ThreadPass pass, SyncRecord record) {
    record.process = walk->process;
    record.location = walk->location;
    record.number = walk->record_count++;
    record.order = pass == PASS_BARRIERS ? record.order : record.type;
    uint32_t hash = key_hash((uint64_t)record.object + key_hash(walk->process));
    SHUFFLE_ADD(walk->records[pass], walk->writer->worker,
                (size_t)((uint64_t)hash * SHUFFLE_PARTITIONS >> KEY_HALF_BITS), &record);
}

static void add_release(Walk *walk, ThreadPass pass, int64_t object, int64_t time, int64_t since) {
    add_record(
        walk, pass,
        (SyncRecord){.object = object, .time = time, .type = SYNC_RELEASE, .held_since = since});
}

static void add_acquire(Walk *walk, ThreadPass pass, int64_t object, Call call) {
    add_record(
        walk, pass,
        (SyncRecord){.object = object, .time = call.left, .type = SYNC_ACQUIRE, .call = call});
}

static int64_t object_of_region(const Walk *walk, const Frame *frame) {
    return walk->recording->paths.settled[frame->call.path].region;
}

static void add_barrier(Walk *walk, const Frame *frame, SyncType type, Call stretch) {
    int64_t named = frame->objects.other;
    add_record(
        walk, PASS_BARRIERS,
        (SyncRecord){.object = named != OBJECT_UNNAMED ? named : object_of_region(walk, frame),
                     .time = frame->call.entered,
                     .order = frame->barriers_before,
                     .type = type,
                     .call = stretch});
}

static void note_acquired(Walk *walk, int64_t lock) {
    uint64_t since_first = (uint64_t)walk->now - (uint64_t)walk->threads[walk->location].first;
    g_hash_table_insert(walk->acquired, GSIZE_TO_POINTER(lock), GSIZE_TO_POINTER(since_first));
}

/* Where spans say when locks are held, they give the releases. */
static void release_lock(Walk *walk, int64_t lock) {
    if (walk->holds.count > 0 && lock == OBJECT_UNNAMED) {
        return;
    }
    uint64_t since = (uint64_t)walk->threads[walk->location].first +
                     GPOINTER_TO_SIZE(g_hash_table_lookup(walk->acquired, GSIZE_TO_POINTER(lock)));
    add_release(walk, PASS_LOCKS, lock, walk->now, (int64_t)since);
}

static void leave_lock(Walk *walk, const Frame *frame) {
    int64_t entered = frame->call.entered;
    Hold *hold = holds_take(&walk->holds, entered, walk->now);
    if (hold) {
        /* A call that only takes the lock returns once it has it. */
        if (frame->role != ROLE_OMP_CRITICAL && hold->released > walk->now) {
            hold->granted = walk->now;
        }
        add_acquire(walk, PASS_LOCKS, hold->object,
                    call_within(&frame->call, entered, hold->granted));
    } else if (frame->role == ROLE_OMP_CRITICAL) {
        /* The section was entered by the time that its first call began. */
        int64_t acquired = frame->first_work != NO_CALL_TIME ? frame->first_work : walk->now;
        int64_t section = object_of_region(walk, frame);
        add_acquire(walk, PASS_LOCKS, section, call_within(&frame->call, entered, acquired));
        add_release(walk, PASS_LOCKS, section, walk->now, acquired);
    } else if (walk->holds.count == 0 || frame->objects.lock != OBJECT_UNNAMED) {
        add_acquire(walk, PASS_LOCKS, frame->objects.lock,
                    call_within(&frame->call, entered, walk->now));
        note_acquired(walk, frame->objects.lock);
    }
}

/* A barrier or a taskwait has had nothing to do until now. */
static void end_stretch(Walk *walk, const Frame *frame, bool is_last) {
    Call stretch = call_within(&frame->call, frame->idle_since, walk->now);
    if (frame->role == ROLE_OMP_TASKWAIT) {
        add_acquire(walk, PASS_SIGNALS, OBJECT_TASKS, stretch);
    } else if (is_last) {
        add_barrier(walk, frame, SYNC_BARRIER, stretch);
        walk->last_barrier = stretch;
    } else if (frame->role == ROLE_OMP_BARRIER && stretch.left > stretch.entered) {
        add_barrier(walk, frame, SYNC_STRETCH, stretch);
    }
}

static bool is_idle(const Walk *walk) {
    const OpenCall *top = call_stack_top(&walk->stack);
    return walk->is_worker && walk->parallel_depth == 0 &&
           (!top || recording_role_of(walk->recording, top->path) == ROLE_THREAD_BODY);
}

static void leave_parallel(Walk *walk, const Frame *frame) {
    if (--walk->parallel_depth > 0) {
        return;
    }
    SyncRecord visit = {.object = OBJECT_TEAM,
                        .time = frame->call.entered,
                        .type = walk->is_worker ? SYNC_WORKER_VISIT : SYNC_MASTER_VISIT,
                        .left = walk->now,
                        .call = walk->gap_before,
                        .last_barrier = walk->last_barrier};
    if (!walk->is_worker || is_idle(walk)) {
        int64_t next = walk->stack.has_next ? walk->stack.next.time : INT64_MAX;
        visit.gap_after = call_within(call_stack_top(&walk->stack), walk->now, next);
    }
    add_record(walk, PASS_TEAMS, visit);
}

static void leave_frame(Walk *walk, const Frame *frame) {
    Call whole = call_within(&frame->call, frame->call.entered, walk->now);
    switch (frame->role) {
    case ROLE_OMP_PARALLEL:
        leave_parallel(walk, frame);
        break;
    case ROLE_OMP_TASK:
        add_release(walk, PASS_SIGNALS, OBJECT_TASKS, walk->now, 0);
        break;
    case ROLE_OMP_BARRIER:
    case ROLE_THREAD_BARRIER:
    case ROLE_OMP_TASKWAIT:
        end_stretch(walk, frame, true);
        break;
    case ROLE_OMP_CRITICAL:
    case ROLE_OMP_LOCK:
    case ROLE_THREAD_LOCK:
        leave_lock(walk, frame);
        break;
    case ROLE_THREAD_CONDITION:
        add_acquire(walk, PASS_SIGNALS, frame->objects.other, whole);
        note_acquired(walk, frame->objects.lock);
        break;
    case ROLE_THREAD_JOIN:
        add_acquire(walk, PASS_SIGNALS, OBJECT_THREADS, whole);
        break;
    default:
        break;
    }
}

static Frame *top_frame(const Walk *walk) {
    if (walk->frames.count == 0) {
        return NULL;
    }
    g_assert(walk->frames.items);
    return VECTOR_LAST(walk->frames);
}

/* A call ends those that it called. */
static void leave(Walk *walk, int64_t state) {
    for (Frame *frame; (frame = top_frame(walk));) {
        if (frame->child >= state) {
            frame->child = NO_CHILD;
            frame->idle_since = walk->now;
        }
        if (frame->call.state < state) {
            return;
        }
        walk->frames.count--;
        leave_frame(walk, frame);
    }
}

static void begin_work_in(Walk *walk, Frame *frame, int64_t state) {
    if (frame->role == ROLE_OMP_BARRIER || frame->role == ROLE_OMP_TASKWAIT) {
        end_stretch(walk, frame, false);
    }
    frame->child = state;
    frame->first_work = frame->first_work == NO_CALL_TIME ? walk->now : frame->first_work;
}

static void enter_frame(Walk *walk, const OpenCall *call, Role role) {
    CallObjects objects = {OBJECT_UNNAMED, OBJECT_UNNAMED};
    if (role == ROLE_OMP_LOCK || role == ROLE_OMP_UNLOCK || role_use(role) == USE_THREAD_SYNC) {
        objects = sync_objects_of(walk->objects, walk->location, call->state);
    }
    *VECTOR_PUSH(walk->frames) =
        (Frame){*call, role, objects, walk->barrier_count, NO_CHILD, walk->now, NO_CALL_TIME};
    walk->barrier_count += role == ROLE_OMP_BARRIER || role == ROLE_THREAD_BARRIER;
    walk->parallel_depth += role == ROLE_OMP_PARALLEL;
    /* A wait for a condition gives up its mutex meanwhile. */
    if (role == ROLE_OMP_UNLOCK || role == ROLE_THREAD_UNLOCK ||
        (role == ROLE_THREAD_CONDITION && objects.lock != OBJECT_UNNAMED)) {
        release_lock(walk, objects.lock);
    } else if (role == ROLE_THREAD_SIGNAL) {
        add_release(walk, PASS_SIGNALS, objects.other, walk->now, 0);
    }
}

/* OMPT gives a master two states for one region, of which the second lies right in the first. */
static bool is_nested_fork(const Walk *walk) {
    if (walk->parallel_depth == 0 || open_calls_count(&walk->stack.open) < 2) {
        return false;
    }
    const OpenCall *caller = call_stack_top(&walk->stack) - 1;
    return recording_role_of(walk->recording, caller->path) != ROLE_OMP_PARALLEL;
}

/* Counts the calls that OMPT begins and never ends: the initial task, and a test of a lock that
 * fails. What follows them is no part of them. */
static bool pass_over(Walk *walk, const OpenCall *call, Role role) {
    const Bitset *unfinished = &walk->recording->locations[walk->location].unfinished;
    bool is_initial = !walk->is_worker && call->state == walk->threads[walk->location].initial_task;
    bool has_failed = role == ROLE_OMP_LOCK && bitset_has(unfinished, (uint64_t)call->state);
    walk->writer->coverage.initial_tasks += is_initial;
    walk->writer->coverage.unchecked[WAIT_FOR_LOCK] += has_failed;
    return is_initial || has_failed;
}

static void enter(Walk *walk, const OpenCall *call) {
    Role role = recording_role_of(walk->recording, call->path);
    if (pass_over(walk, call, role)) {
        return;
    }
    if (role == ROLE_OMP_PARALLEL && is_nested_fork(walk)) {
        add_record(
            walk, PASS_TEAMS,
            (SyncRecord){.object = OBJECT_TEAM, .time = walk->now, .type = SYNC_NESTED_FORK});
    }
    Frame *outer = top_frame(walk);
    walk->last_barrier = (Call){0};
    if (outer && outer->child == NO_CHILD) {
        if (!role_is_parallel_overhead(role)) {
            begin_work_in(walk, outer, call->state);
        } else if (role_is_parallel_overhead(outer->role)) {
            return; /* it is how the runtime carries out the outer call */
        }
    }
    if (role_is_of_threads(role)) {
        enter_frame(walk, call, role);
    }
}

static bool enters_parallel_next(const Walk *walk) {
    const Step *next = &walk->stack.next;
    return walk->stack.has_next && !next->is_leave && walk->parallel_depth == 0 &&
           recording_role_of(walk->recording, key_low(next->subject)) == ROLE_OMP_PARALLEL;
}

/* The time up to the next step. An idle worker waits in all of it that the master is there for. */
static void pass_gap(Walk *walk, int64_t until) {
    Call gap = {0};
    if (is_idle(walk)) {
        const ThreadFacts *master = &walk->threads[walk->master];
        int64_t from = MIN(MAX(walk->now, master->first), until);
        gap = call_within(call_stack_top(&walk->stack), from, until);
    }
    if (enters_parallel_next(walk)) {
        walk->gap_before = gap;
    } else if (gap.is_known) {
        gap.left = MIN(gap.left, walk->threads[walk->master].last);
        if (gap.left > gap.entered) {
            write_pair(walk->writer, WAIT_IDLE_WORKER, cause_at(walk->master, gap.left),
                       effect_in(walk->location, gap));
            count_checked(walk->writer, WAIT_IDLE_WORKER, false);
        }
    }
    walk->now = until;
}

/* The trace doesn't tell what a call that never returned was waiting for. */
static void end_open_frames(Walk *walk) {
    static const WaitKind KINDS[ROLE_COUNT] = {
        [ROLE_OMP_BARRIER] = WAIT_AT_THREAD_BARRIER, [ROLE_THREAD_BARRIER] = WAIT_AT_THREAD_BARRIER,
        [ROLE_OMP_TASKWAIT] = WAIT_AT_TASKWAIT,      [ROLE_THREAD_JOIN] = WAIT_AT_JOIN,
        [ROLE_THREAD_LOCK] = WAIT_FOR_LOCK,          [ROLE_OMP_CRITICAL] = WAIT_FOR_LOCK,
        [ROLE_THREAD_CONDITION] = WAIT_FOR_SIGNAL,
    };
    while (walk->frames.count > 0) {
        const Frame *frame = &walk->frames.items[--walk->frames.count];
        if (frame->role == ROLE_OMP_PARALLEL) {
            leave_parallel(walk, frame);
        } else if (wait_is_of_threads(KINDS[frame->role])) {
            walk->writer->coverage.unchecked[KINDS[frame->role]]++;
        }
    }
}

/* A thread's end is what a join waits for. Its process's first thread is taken to start it. Where
 * that one's joins would not be recorded, it is left out, or it would fix the end of a replay. */
static void add_life(Walk *walk) {
    const ThreadFacts *own = &walk->threads[walk->location];
    const ThreadFacts *first = &walk->threads[walk->process];
    if (own == first || walk->is_worker) {
        return;
    }
    add_release(walk, PASS_SIGNALS, OBJECT_THREADS, own->last, own->first);
    if (first->synchronises && first->first <= own->first && own->first <= first->last) {
        write_pair(walk->writer, WAIT_IDLE_WORKER, cause_at(walk->process, own->first),
                   effect_in(walk->location, call_within(NULL, own->first, own->first)));
    }
}

static void take_steps(Walk *walk) {
    while (walk->stack.has_next) {
        bool is_leave = walk->stack.next.is_leave;
        pass_gap(walk, walk->stack.next.time);
        const OpenCall *call = call_stack_step(&walk->stack);
        if (is_leave) {
            leave(walk, call->state);
        } else {
            enter(walk, call);
        }
    }
    pass_gap(walk, INT64_MAX);
    walk->now = walk->threads[walk->location].last;
    end_open_frames(walk);
}

void thread_walk(uint32_t location, const ThreadFacts *threads, SyncObjects *objects,
                 Shuffle *const *records, DependencyWriter *writer) {
    const Recording *recording = writer->dependencies->recording;
    g_autoptr(GHashTable) acquired = key_table_new(NULL);
    Walk walk = {
        .recording = recording,
        .threads = threads,
        .objects = objects,
        .records = records,
        .writer = writer,
        .location = location,
        .process = definitions_first_of_process(&recording->definitions, location),
        .master = threads[location].master,
        .is_worker = threads[location].is_in_team && threads[location].master != location,
        .stack = call_stack_open(recording, location),
        .now = INT64_MIN,
        .holds = holds_read(recording, location),
        .acquired = acquired,
    };
    take_steps(&walk);
    for (size_t i = 0; i < walk.holds.count; i++) {
        const Hold *hold = &walk.holds.items[i];
        add_record(&walk, PASS_LOCKS,
                   (SyncRecord){.object = hold->object,
                                .time = hold->granted,
                                .type = SYNC_HOLD,
                                .left = hold->released});
    }
    add_life(&walk);
    call_stack_clear(&walk.stack);
    g_free(walk.frames.items);
    g_free(walk.holds.items);
}
