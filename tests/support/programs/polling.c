/* A value passes down a chain of ranks, from the last to the first, and then all reduce. Each rank
 * polls for it: the odd ones with MPI_Iprobe, the even ones with MPI_Test. */
#include "work.h"

#include <mpi.h>

static void probe_and_receive(int *value, int sender) {
    for (int has_come = 0; !has_come;) {
        MPI_Iprobe(sender, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
    }
    MPI_Recv(value, 1, MPI_INT, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void post_and_test(int *value, int sender) {
    MPI_Request request;
    MPI_Irecv(value, 1, MPI_INT, sender, 0, MPI_COMM_WORLD, &request);
    for (int has_come = 0; !has_come;) {
        MPI_Test(&request, &has_come, MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int value = rank;
    MPI_Barrier(MPI_COMM_WORLD); /* else a rank that starts late hides a part of the fault */
    for (int step = 0; step < STEPS; step++) {
        work(rank, read_culprit(argc, argv));
        if (rank + 1 < size) {
            (rank % 2 == 1 ? probe_and_receive : post_and_test)(&value, rank + 1);
        }
        if (rank > 0) {
            MPI_Send(&value, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD);
        }
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
