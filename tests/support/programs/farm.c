/* Rank 0 hands out tasks of varying size to whichever rank is free. */
#include "work.h"

#include <mpi.h>

enum {
    TASKS = 240,
    SHORTEST_MS = 6,
    SIZES = 7,
    STRIDE = 3, /* shuffles the sizes */
    SLOWDOWN = 4,
    STOP = 0,
};

static void hand_out(int workers) {
    for (int task = 0; task < TASKS + workers; task++) {
        int worker = 0;
        MPI_Recv(&worker, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        int ms = task < TASKS ? SHORTEST_MS + task * STRIDE % SIZES : STOP;
        MPI_Send(&ms, 1, MPI_INT, worker, 0, MPI_COMM_WORLD);
    }
}

static void take_tasks(int rank, int slowdown) {
    int ms = STOP;
    do {
        MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        MPI_Recv(&ms, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        sleep_ms((long)ms * slowdown);
    } while (ms != STOP);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD); /* else a rank that starts late misses tasks */
    if (rank == 0) {
        hand_out(size - 1);
    } else {
        take_tasks(rank, rank == read_culprit(argc, argv) ? SLOWDOWN : 1);
    }
    return MPI_Finalize();
}
