/* The clocks, counters, messages and collectives of a simulated MPI job. */
#include "tests/support/generate/simulation.h"

#include <math.h>
#include <string.h>

static const Region MPI_REGIONS[MPI_REGION_COUNT] = {
    [MPI_INIT] = MPI_REGION("MPI_Init", FUNCTION),
    [MPI_FINALIZE] = MPI_REGION("MPI_Finalize", FUNCTION),
    [MPI_COMM_SPLIT] = MPI_REGION("MPI_Comm_split", COLL_OTHER),
    [MPI_SEND] = MPI_REGION("MPI_Send", POINT2POINT),
    [MPI_RECV] = MPI_REGION("MPI_Recv", POINT2POINT),
    [MPI_ISEND] = MPI_REGION("MPI_Isend", POINT2POINT),
    [MPI_IRECV] = MPI_REGION("MPI_Irecv", POINT2POINT),
    [MPI_WAITALL] = MPI_REGION("MPI_Waitall", POINT2POINT),
    [MPI_BARRIER] = MPI_REGION("MPI_Barrier", BARRIER),
    [MPI_BCAST] = MPI_REGION("MPI_Bcast", COLL_ONE2ALL),
    [MPI_REDUCE] = MPI_REGION("MPI_Reduce", COLL_ALL2ONE),
    [MPI_ALLREDUCE] = MPI_REGION("MPI_Allreduce", COLL_ALL2ALL),
};

typedef struct {
    OTF2_CollectiveOp operation;
    double setup_ms; /* beyond the time of its messages */
} Collective;

static const Collective COLLECTIVES[MPI_REGION_COUNT] = {
    [MPI_INIT] = {OTF2_COLLECTIVE_OP_CREATE_HANDLE, 95},
    [MPI_FINALIZE] = {OTF2_COLLECTIVE_OP_DESTROY_HANDLE, 30},
    [MPI_COMM_SPLIT] = {OTF2_COLLECTIVE_OP_CREATE_HANDLE, 0.4},
    [MPI_BARRIER] = {OTF2_COLLECTIVE_OP_BARRIER, 0},
    [MPI_BCAST] = {OTF2_COLLECTIVE_OP_BCAST, 0},
    [MPI_REDUCE] = {OTF2_COLLECTIVE_OP_REDUCE, 0},
    [MPI_ALLREDUCE] = {OTF2_COLLECTIVE_OP_ALLREDUCE, 0},
};

typedef struct {
    double latency_ns;
    double bytes_per_ns;
} Link;

static const Link SHARED_MEMORY = {600, 8};
static const Link NETWORK = {2500, 3};

static const double CYCLES_PER_NS = 2.6;
static const double WORK_JITTER = 0.025;
static const double CALL_NS = 700; /* what passes around each event, mostly in reading counters */
static const double HOST_LAUNCH_NS = 6 * NS_PER_MS;
static const double RANK_LAUNCH_NS = 0.4 * NS_PER_MS;

static const Workload BOOKKEEPING = {1, 0.9, 0.002, 0};
static const Workload POLLING = {1, 1.3, 0.0001, 0};

/* One end of a non-blocking message. */
typedef struct {
    uint32_t peer;
    Envelope envelope;
    uint64_t request;
    uint64_t arrival;
} Pending;

typedef struct {
    OTF2_EvtWriter *events;
    uint64_t time;
    double totals[COUNTER_COUNT];
    uint64_t last_request;
    GArray *sends;    /* Pending: started by this rank */
    GArray *receives; /* Pending: posted by this rank */
    GArray *incoming; /* Pending: sent to this rank, and not yet received */
} Rank;

struct Simulation {
    Program program;
    Region *regions;
    Archive *archive;
    GRand *random;
    Rank *ranks;
};

Simulation *simulation_open(const char *folder, const Program *program, uint32_t seed) {
    Simulation *simulation = g_new0(Simulation, 1);
    simulation->regions = g_memdup2(program->regions, program->region_count * sizeof(Region));
    memcpy(simulation->regions, MPI_REGIONS, sizeof MPI_REGIONS);
    simulation->program = *program;
    simulation->program.regions = simulation->regions;
    simulation->archive = archive_open(folder, &simulation->program);
    simulation->random = g_rand_new_with_seed(seed);
    simulation->ranks = g_new(Rank, program->ranks);
    for (uint32_t rank = 0; rank < program->ranks; rank++) {
        uint32_t host = rank / program->ranks_per_host;
        simulation->ranks[rank] = (Rank){
            .events = archive_begin_rank(simulation->archive, rank),
            .time = START_TIME + (uint64_t)(host * HOST_LAUNCH_NS + rank * RANK_LAUNCH_NS),
            .sends = g_array_new(FALSE, FALSE, sizeof(Pending)),
            .receives = g_array_new(FALSE, FALSE, sizeof(Pending)),
            .incoming = g_array_new(FALSE, FALSE, sizeof(Pending)),
        };
    }
    return simulation;
}

void simulation_close(Simulation *simulation) {
    for (uint32_t rank = 0; rank < simulation->program.ranks; rank++) {
        Rank *self = &simulation->ranks[rank];
        g_assert(self->sends->len == 0 && self->receives->len == 0 && self->incoming->len == 0);
        archive_end_rank(simulation->archive, rank, self->time);
        g_array_unref(self->sends);
        g_array_unref(self->receives);
        g_array_unref(self->incoming);
    }
    archive_close(simulation->archive);
    g_rand_free(simulation->random);
    g_free(simulation->ranks);
    g_free(simulation->regions);
    g_free(simulation);
}

static double jitter(Simulation *simulation, double value, double spread) {
    return value * g_rand_double_range(simulation->random, 1 - spread, 1 + spread);
}

static void run(Simulation *simulation, Rank *self, uint64_t ns, const Workload *workload) {
    double cycles = (double)ns * CYCLES_PER_NS * workload->cpu_share;
    double instructions =
        jitter(simulation, cycles * workload->instructions_per_cycle, WORK_JITTER);
    self->time += ns;
    self->totals[COUNTER_CYCLES] += cycles;
    self->totals[COUNTER_INSTRUCTIONS] += instructions;
    self->totals[COUNTER_CACHE_MISSES] +=
        jitter(simulation, instructions * workload->misses_per_instruction, WORK_JITTER);
    self->totals[COUNTER_FLOPS] += instructions * workload->flops_per_instruction;
}

static void pass_a_moment(Simulation *simulation, Rank *self) {
    run(simulation, self, (uint64_t)jitter(simulation, CALL_NS, 0.5), &BOOKKEEPING);
}

static void wait_until(Simulation *simulation, Rank *self, uint64_t time) {
    if (time > self->time) {
        run(simulation, self, time - self->time, &POLLING);
    }
    pass_a_moment(simulation, self);
}

static Rank *read_counters(Simulation *simulation, uint32_t rank) {
    Rank *self = &simulation->ranks[rank];
    pass_a_moment(simulation, self);
    archive_write_counters(simulation->archive, self->events, self->time, self->totals);
    return self;
}

void simulate_enter(Simulation *simulation, uint32_t rank, uint32_t region) {
    Rank *self = read_counters(simulation, rank);
    OTF2_EvtWriter_Enter(self->events, NULL, self->time, region);
}

void simulate_leave(Simulation *simulation, uint32_t rank, uint32_t region) {
    Rank *self = read_counters(simulation, rank);
    OTF2_EvtWriter_Leave(self->events, NULL, self->time, region);
}

void simulate_call(Simulation *simulation, uint32_t rank, uint32_t region, double ms,
                   const Workload *workload) {
    simulate_enter(simulation, rank, region);
    uint64_t ns = (uint64_t)jitter(simulation, ms * NS_PER_MS, WORK_JITTER);
    run(simulation, &simulation->ranks[rank], ns, workload);
    simulate_leave(simulation, rank, region);
}

/* Enters an MPI call, and goes on to where its record is written. */
static Rank *enter_mpi(Simulation *simulation, uint32_t rank, uint32_t region) {
    simulate_enter(simulation, rank, region);
    pass_a_moment(simulation, &simulation->ranks[rank]);
    return &simulation->ranks[rank];
}

static uint64_t flight_ns(const Simulation *simulation, uint32_t from, uint32_t to,
                          uint64_t bytes) {
    uint32_t per_host = simulation->program.ranks_per_host;
    const Link *link = from / per_host == to / per_host ? &SHARED_MEMORY : &NETWORK;
    return (uint64_t)(link->latency_ns + (double)bytes / link->bytes_per_ns);
}

static uint32_t index_in(const Simulation *simulation, uint32_t communicator, uint32_t rank) {
    const Communicator *members = &simulation->program.communicators[communicator];
    return (rank - members->first) / members->stride;
}

void simulate_transfer(Simulation *simulation, uint32_t sender, uint32_t receiver,
                       Envelope envelope) {
    Rank *from = enter_mpi(simulation, sender, MPI_SEND);
    Rank *to = enter_mpi(simulation, receiver, MPI_RECV);
    OTF2_EvtWriter_MpiSend(from->events, NULL, from->time,
                           index_in(simulation, envelope.communicator, receiver),
                           envelope.communicator, envelope.tag, envelope.bytes);
    uint64_t arrival =
        MAX(from->time, to->time) + flight_ns(simulation, sender, receiver, envelope.bytes);
    wait_until(simulation, from, arrival);
    wait_until(simulation, to, arrival);
    OTF2_EvtWriter_MpiRecv(to->events, NULL, to->time,
                           index_in(simulation, envelope.communicator, sender),
                           envelope.communicator, envelope.tag, envelope.bytes);
    simulate_leave(simulation, sender, MPI_SEND);
    simulate_leave(simulation, receiver, MPI_RECV);
}

void simulate_isend(Simulation *simulation, uint32_t rank, uint32_t receiver, Envelope envelope) {
    Rank *self = enter_mpi(simulation, rank, MPI_ISEND);
    Pending send = {.peer = receiver, .envelope = envelope, .request = ++self->last_request};
    g_array_append_val(self->sends, send);
    Pending incoming = {
        .peer = rank,
        .envelope = envelope,
        .arrival = self->time + flight_ns(simulation, rank, receiver, envelope.bytes),
    };
    g_array_append_val(simulation->ranks[receiver].incoming, incoming);
    OTF2_EvtWriter_MpiIsend(self->events, NULL, self->time,
                            index_in(simulation, envelope.communicator, receiver),
                            envelope.communicator, envelope.tag, envelope.bytes, send.request);
    simulate_leave(simulation, rank, MPI_ISEND);
}

void simulate_irecv(Simulation *simulation, uint32_t rank, uint32_t sender, Envelope envelope) {
    Rank *self = enter_mpi(simulation, rank, MPI_IRECV);
    Pending receive = {.peer = sender, .envelope = envelope, .request = ++self->last_request};
    g_array_append_val(self->receives, receive);
    OTF2_EvtWriter_MpiIrecvRequest(self->events, NULL, self->time, receive.request);
    simulate_leave(simulation, rank, MPI_IRECV);
}

/* Removes the oldest incoming message that matches, and returns when it arrives. */
static uint64_t take_incoming(Rank *self, const Pending *receive) {
    for (guint i = 0; i < self->incoming->len; i++) {
        Pending message = g_array_index(self->incoming, Pending, i);
        if (message.peer == receive->peer && message.envelope.tag == receive->envelope.tag &&
            message.envelope.communicator == receive->envelope.communicator) {
            g_array_remove_index(self->incoming, i);
            return message.arrival;
        }
    }
    g_assert_not_reached();
}

void simulate_waitall(Simulation *simulation, uint32_t rank) {
    Rank *self = enter_mpi(simulation, rank, MPI_WAITALL);
    for (guint i = 0; i < self->receives->len; i++) {
        const Pending *receive = &g_array_index(self->receives, Pending, i);
        Envelope envelope = receive->envelope;
        wait_until(simulation, self, take_incoming(self, receive));
        OTF2_EvtWriter_MpiIrecv(self->events, NULL, self->time,
                                index_in(simulation, envelope.communicator, receive->peer),
                                envelope.communicator, envelope.tag, envelope.bytes,
                                receive->request);
    }
    for (guint i = 0; i < self->sends->len; i++) {
        OTF2_EvtWriter_MpiIsendComplete(self->events, NULL, self->time,
                                        g_array_index(self->sends, Pending, i).request);
    }
    g_array_set_size(self->receives, 0);
    g_array_set_size(self->sends, 0);
    simulate_leave(simulation, rank, MPI_WAITALL);
}

/* The time of a tree of messages over the members. */
static uint64_t collective_ns(const Simulation *simulation, uint32_t region,
                              const Communicator *members, uint64_t bytes) {
    uint32_t last = communicator_member(members, members->size - 1);
    double hop_ns = (double)flight_ns(simulation, members->first, last, bytes);
    return (uint64_t)(COLLECTIVES[region].setup_ms * NS_PER_MS + log2(members->size) * hop_ns);
}

static void end_collective(Rank *self, uint32_t region, uint32_t communicator, bool is_first,
                           uint64_t bytes) {
    bool has_root = region == MPI_BCAST || region == MPI_REDUCE;
    bool sends = region != MPI_BCAST || is_first;
    bool receives = region != MPI_REDUCE || is_first;
    OTF2_EvtWriter_MpiCollectiveEnd(self->events, NULL, self->time, COLLECTIVES[region].operation,
                                    communicator, has_root ? 0 : OTF2_UNDEFINED_UINT32,
                                    sends ? bytes : 0, receives ? bytes : 0);
}

void simulate_collective(Simulation *simulation, uint32_t region, uint32_t communicator,
                         uint64_t bytes) {
    const Communicator *members = &simulation->program.communicators[communicator];
    uint64_t last_arrival = 0;
    for (uint32_t index = 0; index < members->size; index++) {
        Rank *self = enter_mpi(simulation, communicator_member(members, index), region);
        OTF2_EvtWriter_MpiCollectiveBegin(self->events, NULL, self->time);
        last_arrival = MAX(last_arrival, self->time);
    }
    uint64_t root_arrival = simulation->ranks[members->first].time;
    uint64_t cost = collective_ns(simulation, region, members, bytes);
    for (uint32_t index = 0; index < members->size; index++) {
        uint32_t rank = communicator_member(members, index);
        Rank *self = &simulation->ranks[rank];
        uint64_t ready = last_arrival;
        if (region == MPI_BCAST) {
            ready = MAX(root_arrival, self->time);
        } else if (region == MPI_REDUCE && index > 0) {
            ready = self->time; /* it only hands its part on */
        }
        wait_until(simulation, self, ready + cost);
        end_collective(self, region, communicator, index == 0, bytes);
        simulate_leave(simulation, rank, region);
    }
}
