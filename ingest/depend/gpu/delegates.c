/* No record ties a main thread to the threads that work for it, so the times do. A delegate starts
 * on what the main thread did last, and the main thread waits wherever it stands still until just
 * after a delegate is done. */
#include "ingest/base/time_heap.h"
#include "ingest/depend/gpu/handoffs.h"
#include "ingest/model/region_roles.h"
#include "ingest/record/call_stack.h"

enum {
    WAKING_NS = 500000, /* a thread that is signalled runs within about this long */
    WAKING_PARTS = 10,  /* or else within one in so many parts of its wait */
};

/* A step of one thread. */
typedef struct {
    uint32_t location; /* NO_ID for none */
    int64_t ticks;
    int64_t ns;
} Moment;

/* The end of a delegate's work. */
typedef struct {
    Moment end; /* its location is NO_ID for none */
    int64_t began_ns;
} Done;

typedef struct {
    CallStack stack;
    Moment last;
    bool has_entered; /* at that step */
    bool is_delegate; /* else it is the main thread */
    bool runs_collectives;
    int64_t began_ns; /* when it last took up something new */
} Thread;

typedef struct {
    const Recording *recording;
    DependencyWriter *writer;
    VECTOR(Thread) threads;
    TimeHeap steps;    /* each is an index into `threads` */
    TimeHeap endings;  /* those of the steps that end a collective */
    Moment last_order; /* the latest step of a thread that may hand work on */
    Moment last_of_main;
    Done done; /* the latest */
} Delegation;

/* The role of a thread's first call. A delegate makes no others at the top. */
static Role first_role(const Recording *recording, uint32_t location) {
    g_auto(CallStack) stack = call_stack_open(recording, location);
    return stack.has_next ? recording_role_of(recording, call_stack_step(&stack)->path) : ROLE_WORK;
}

static void plan_step(Delegation *all, size_t index) {
    const Thread *thread = &all->threads.items[index];
    const CallStack *stack = &thread->stack;
    if (!stack->has_next) {
        return;
    }
    Timed step = {recording_ns(all->recording, thread->last.location, stack->next.time), index};
    time_heap_push(&all->steps, step);
    if (thread->runs_collectives && open_calls_count(&stack->open) == 1 && stack->next.is_leave) {
        time_heap_push(&all->endings, step);
    }
}

static void add_thread(Delegation *all, uint32_t location, bool is_delegate) {
    const Recording *recording = all->recording;
    Thread *thread = VECTOR_PUSH(all->threads);
    *thread = (Thread){
        .stack = call_stack_open(recording, location),
        .last = {location, ticks_at_origin(recording, location), 0},
        .is_delegate = is_delegate,
        .runs_collectives = is_delegate && first_role(recording, location) == ROLE_GPU_COLLECTIVE,
    };
    plan_step(all, all->threads.count - 1);
}

static bool is_delegate(const Recording *recording, uint32_t location) {
    Role role = first_role(recording, location);
    return role == ROLE_AUTOGRAD || role == ROLE_GPU_COLLECTIVE ||
           thread_runs_autograd(recording_location_info(recording, location)->name);
}

/* The main thread is the one with the most states of the rest. */
static void find_threads(Delegation *all, uint32_t first) {
    const Recording *recording = all->recording;
    uint32_t main = NO_ID;
    for (uint32_t id = first; id < recording_location_count(recording) &&
                              definitions_first_of_process(&recording->definitions, id) == first;
         id++) {
        int64_t states = recording->locations[id].states;
        if (states == 0 || location_is_stream(recording, id)) {
            continue;
        }
        if (is_delegate(recording, id)) {
            add_thread(all, id, true);
        } else if (main == NO_ID || states > recording->locations[main].states) {
            main = id;
        }
    }
    if (main != NO_ID && all->threads.count > 0) {
        add_thread(all, main, false);
    }
}

/* gloo closes its range after it has woken the main thread, which may then be the first to run. */
static Done find_nearly_done(const Delegation *all, int64_t until_ns) {
    if (all->endings.count == 0 || all->endings.items[0].time > until_ns) {
        return (Done){.end.location = NO_ID};
    }
    Timed first = all->endings.items[0];
    const Thread *thread = &all->threads.items[first.what];
    return (Done){{thread->last.location, thread->stack.next.time, first.time}, thread->began_ns};
}

/* The work whose end lets the main thread go on, after it has stood still since `since_ns`. */
static Done find_awaited(const Delegation *all, int64_t since_ns, int64_t now_ns) {
    int64_t slack_ns = MAX((int64_t)WAKING_NS, (now_ns - since_ns) / WAKING_PARTS);
    if (all->done.end.ns > MAX(since_ns, now_ns - slack_ns)) {
        return all->done;
    }
    bool is_long = now_ns - since_ns > WAKING_NS;
    return is_long ? find_nearly_done(all, now_ns + slack_ns) : (Done){.end.location = NO_ID};
}

/* Within a call that has no callees, the main thread may well be working. It is taken to wait there
 * only for what began with that call. */
static void add_wait_of_main(const Delegation *all, const Thread *main, Moment now) {
    Done done = find_awaited(all, main->last.ns, now.ns);
    if (done.end.location == NO_ID) {
        return;
    }
    const OpenCall *top = call_stack_top(&main->stack);
    bool is_whole_call = main->has_entered && main->stack.next.is_leave;
    if (top && is_whole_call &&
        (role_is_gpu_call(recording_role_of(all->recording, top->path)) ||
         done.began_ns < main->last.ns - WAKING_NS)) {
        return;
    }
    write_handoff(all->writer, done.end.location, done.end.ticks, now.location,
                  call_within(top, main->last.ticks, now.ticks));
}

/* Collectives may be started from within the backward pass. */
static void add_start_of_delegate(const Delegation *all, Thread *delegate, Moment now) {
    const Moment *order = delegate->runs_collectives ? &all->last_order : &all->last_of_main;
    if (order->location != NO_ID && (delegate->runs_collectives || order->ns > delegate->last.ns)) {
        write_handoff(all->writer, order->location, order->ticks, now.location,
                      call_within(NULL, MIN(delegate->last.ticks, now.ticks), now.ticks));
        delegate->began_ns = now.ns;
    }
}

static void take_step(Delegation *all, size_t index, int64_t ns) {
    Thread *thread = &all->threads.items[index];
    Moment now = {thread->last.location, thread->stack.next.time, ns};
    if (!thread->is_delegate) {
        add_wait_of_main(all, thread, now);
        all->last_of_main = now;
    } else if (!call_stack_top(&thread->stack)) {
        add_start_of_delegate(all, thread, now);
    }
    thread->has_entered = !thread->stack.next.is_leave;
    thread->last = now;
    call_stack_step(&thread->stack);
    if (!thread->runs_collectives) {
        all->last_order = now;
    }
    if (thread->is_delegate && !call_stack_top(&thread->stack)) {
        all->done = (Done){now, thread->began_ns};
    }
    plan_step(all, index);
}

static void relate_process(DependencyWriter *writer, uint32_t first) {
    Delegation all = {writer->dependencies->recording, writer, .last_order.location = NO_ID,
                      .last_of_main.location = NO_ID};
    find_threads(&all, first);
    while (all.steps.count > 0) {
        Timed next = time_heap_pop(&all.steps);
        if (all.endings.count > 0 && all.endings.items[0].what == next.what) {
            time_heap_pop(&all.endings);
        }
        take_step(&all, next.what, next.time);
    }
    for (size_t i = 0; i < all.threads.count; i++) {
        call_stack_clear(&all.threads.items[i].stack);
    }
    g_free(all.threads.items);
    g_free(all.steps.items);
    g_free(all.endings.items);
}

static void relate_processes(void *context G_GNUC_UNUSED, size_t job, DependencyWriter *writer) {
    const Recording *recording = writer->dependencies->recording;
    for (uint32_t id = (uint32_t)job; id < recording_location_count(recording);
         id += SHUFFLE_PARTITIONS) {
        if (definitions_first_of_process(&recording->definitions, id) == id) {
            relate_process(writer, id);
        }
    }
}

void dependencies_add_delegates(Dependencies *dependencies) {
    const Recording *recording = dependencies->recording;
    if (recording_has_role(recording, ROLE_AUTOGRAD) ||
        recording_has_role(recording, ROLE_GPU_COLLECTIVE) ||
        recording_has_role(recording, ROLE_GPU_LAUNCH)) {
        dependencies_add(dependencies, SHUFFLE_PARTITIONS, JOBS_IN_TURN, relate_processes, NULL);
    }
}
