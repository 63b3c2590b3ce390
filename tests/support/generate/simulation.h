/* A small simulator of an MPI job. Each rank has a clock and hardware counters, which advance as
 * it works and as it waits for others; its events go to an archive as they happen.
 *
 * The caller runs the ranks in an order that MPI could: a message is sent before it is waited
 * for, and every member has reached a collective when it is called. */
#pragma once

#include "tests/support/generate/archive.h"

#include <glib.h>

/* The regions that the simulator enters itself. A program's own follow them. */
enum {
    MPI_INIT,
    MPI_FINALIZE,
    MPI_COMM_SPLIT,
    MPI_SEND,
    MPI_RECV,
    MPI_ISEND,
    MPI_IRECV,
    MPI_WAITALL,
    MPI_BARRIER,
    MPI_BCAST,
    MPI_REDUCE,
    MPI_ALLREDUCE,
    MPI_REGION_COUNT,
};

/* What some code does to the counters. */
typedef struct {
    double cpu_share; /* of the time; less than 1 where it sleeps on a file */
    double instructions_per_cycle;
    double misses_per_instruction;
    double flops_per_instruction;
} Workload;

typedef struct {
    uint32_t communicator;
    uint32_t tag;
    uint64_t bytes;
} Envelope;

typedef struct Simulation Simulation;

/* `program->regions` has room for the simulator's regions at its start, which may be left empty. */
Simulation *simulation_open(const char *folder, const Program *program, uint32_t seed);
void simulation_close(Simulation *simulation);

void simulate_enter(Simulation *simulation, uint32_t rank, uint32_t region);
void simulate_leave(Simulation *simulation, uint32_t rank, uint32_t region);

/* A call of `region` that works for `ms`, give or take a few percent. */
void simulate_call(Simulation *simulation, uint32_t rank, uint32_t region, double ms,
                   const Workload *workload);

/* Both ends of a blocking message too large to be buffered: each waits for the other. Here and
 * below, ranks are those of the world, whatever the communicator. */
void simulate_transfer(Simulation *simulation, uint32_t sender, uint32_t receiver,
                       Envelope envelope);

void simulate_isend(Simulation *simulation, uint32_t rank, uint32_t receiver, Envelope envelope);
void simulate_irecv(Simulation *simulation, uint32_t rank, uint32_t sender, Envelope envelope);

/* Completes all of the rank's requests. */
void simulate_waitall(Simulation *simulation, uint32_t rank);

/* All members' calls of a collective such as MPI_BCAST or MPI_INIT. A root is the first member. */
void simulate_collective(Simulation *simulation, uint32_t region, uint32_t communicator,
                         uint64_t bytes);
