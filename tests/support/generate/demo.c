/* The demo: a flow solver on a grid of 8 by 4 ranks, one row a host.
 *
 * Its story: the first steps are balanced. Then the mesh is refined, which leaves the cells of one
 * rank in a bad order. From there on its compute_fluxes runs the same instructions with many more
 * cache misses; its neighbours wait for it in MPI_Waitall, and all the others in MPI_Allreduce. */
#include "tests/support/generate/shapes.h"
#include "tests/support/generate/simulation.h"

#include <math.h>

enum {
    HOSTS = 4,
    RANKS_PER_HOST = 8,
    RANKS = HOSTS * RANKS_PER_HOST,
    SLOW_RANK = 21,
    STEPS = 24,
    STEPS_BEFORE_REFINEMENT = 8,
    STEPS_BEFORE_CHECKPOINT = 16,
    SOLVER_ITERATIONS = 4,
};

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    CONFIGURATION_BYTES = 6 * KIB,
    MESH_BYTES = 24 * MIB,
    STATE_HALO_BYTES = 320 * KIB,
    PRESSURE_HALO_BYTES = 64 * KIB,
    CHECKPOINT_BYTES = 48 * MIB,
    STATISTICS_BYTES = 512,
};

/* The halo messages' tags are their directions. */
enum {
    EAST,
    WEST,
    SOUTH,
    NORTH,
    DIRECTIONS,
    MESH_TAG = 10,
    CHECKPOINT_TAG = 20,
};

enum {
    MAIN = MPI_REGION_COUNT,
    SETUP,
    READ_CONFIGURATION,
    LOAD_MESH,
    BUILD_CONNECTIVITY,
    TIME_STEP,
    COMPUTE_FLUXES,
    EXCHANGE_HALOS,
    PACK_HALOS,
    UPDATE_STATE,
    CHOOSE_TIME_STEP,
    SOLVE_PRESSURE,
    APPLY_STENCIL,
    DOT_PRODUCT,
    REFINE_MESH,
    SPLIT_CELLS,
    WRITE_CHECKPOINT,
    COMPRESS_FIELDS,
    REPORT_STATISTICS,
    INTEGRATE_FIELDS,
    FREAD,
    FWRITE,
    REGION_COUNT,
};

static const Region REGIONS[REGION_COUNT] = {
    [MAIN] = FUNCTION_REGION("main", "src/main.c", 142),
    [SETUP] = FUNCTION_REGION("setup", "src/main.c", 58),
    [READ_CONFIGURATION] = FUNCTION_REGION("read_configuration", "src/config.c", 211),
    [LOAD_MESH] = FUNCTION_REGION("load_mesh", "src/mesh.c", 74),
    [BUILD_CONNECTIVITY] = FUNCTION_REGION("build_connectivity", "src/mesh.c", 163),
    [TIME_STEP] = FUNCTION_REGION("time_step", "src/main.c", 97),
    [COMPUTE_FLUXES] = FUNCTION_REGION("compute_fluxes", "src/flux.c", 118),
    [EXCHANGE_HALOS] = FUNCTION_REGION("exchange_halos", "src/halo.c", 86),
    [PACK_HALOS] = FUNCTION_REGION("pack_halos", "src/halo.c", 31),
    [UPDATE_STATE] = FUNCTION_REGION("update_state", "src/flux.c", 254),
    [CHOOSE_TIME_STEP] = FUNCTION_REGION("choose_time_step", "src/flux.c", 309),
    [SOLVE_PRESSURE] = FUNCTION_REGION("solve_pressure", "src/pressure.c", 127),
    [APPLY_STENCIL] = FUNCTION_REGION("apply_stencil", "src/pressure.c", 22),
    [DOT_PRODUCT] = FUNCTION_REGION("dot_product", "src/pressure.c", 95),
    [REFINE_MESH] = FUNCTION_REGION("refine_mesh", "src/refine.c", 188),
    [SPLIT_CELLS] = FUNCTION_REGION("split_cells", "src/refine.c", 45),
    [WRITE_CHECKPOINT] = FUNCTION_REGION("write_checkpoint", "src/checkpoint.c", 102),
    [COMPRESS_FIELDS] = FUNCTION_REGION("compress_fields", "src/checkpoint.c", 27),
    [REPORT_STATISTICS] = FUNCTION_REGION("report_statistics", "src/statistics.c", 66),
    [INTEGRATE_FIELDS] = FUNCTION_REGION("integrate_fields", "src/statistics.c", 19),
    [FREAD] = {"fread", OTF2_PARADIGM_NONE, OTF2_REGION_ROLE_FILE_IO, NULL, 0},
    [FWRITE] = {"fwrite", OTF2_PARADIGM_NONE, OTF2_REGION_ROLE_FILE_IO, NULL, 0},
};

enum {
    LEADERS = 1,
    FIRST_HOST_COMMUNICATOR
};

static const Communicator COMMUNICATORS[] = {
    {"MPI_COMM_WORLD", 0, 1, RANKS},
    {"host leaders", 0, RANKS_PER_HOST, HOSTS},
    {"ranks of node01", 0 * RANKS_PER_HOST, 1, RANKS_PER_HOST},
    {"ranks of node02", 1 * RANKS_PER_HOST, 1, RANKS_PER_HOST},
    {"ranks of node03", 2 * RANKS_PER_HOST, 1, RANKS_PER_HOST},
    {"ranks of node04", 3 * RANKS_PER_HOST, 1, RANKS_PER_HOST},
};

static const Workload ARITHMETIC = {1, 2.3, 0.0016, 0.62};
static const Workload STREAMING = {1, 1.5, 0.0060, 0.38};
static const Workload INDEXING = {1, 1.1, 0.0045, 0.01};
static const Workload FILE_ACCESS = {0.08, 0.7, 0.0110, 0};

typedef struct {
    double ms;
    const Workload *workload;
} Cost;

/* Of one call of each region that does work of its own. */
static const Cost COSTS[REGION_COUNT] = {
    [READ_CONFIGURATION] = {14, &FILE_ACCESS}, [FREAD] = {7, &FILE_ACCESS},
    [BUILD_CONNECTIVITY] = {85, &INDEXING},    [COMPUTE_FLUXES] = {46, &ARITHMETIC},
    [PACK_HALOS] = {0.06, &INDEXING},          [UPDATE_STATE] = {17, &STREAMING},
    [APPLY_STENCIL] = {5.5, &STREAMING},       [SPLIT_CELLS] = {70, &INDEXING},
    [COMPRESS_FIELDS] = {48, &INDEXING},       [FWRITE] = {13, &FILE_ACCESS},
    [INTEGRATE_FIELDS] = {38, &STREAMING},
};

static const double SLOWDOWN = 1.75;
static const double EXTRA_MISSES = 9;
static const double LOAD_SPREAD = 0.03; /* the parts of the mesh are not quite equal */

static void enter_all(Simulation *job, uint32_t region) {
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        simulate_enter(job, rank, region);
    }
}

static void leave_all(Simulation *job, uint32_t region) {
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        simulate_leave(job, rank, region);
    }
}

static double usual_ms(uint32_t rank, uint32_t region) {
    return COSTS[region].ms * (1 + LOAD_SPREAD * sin(2 * G_PI * rank / RANKS));
}

static void call(Simulation *job, uint32_t rank, uint32_t region) {
    simulate_call(job, rank, region, usual_ms(rank, region), COSTS[region].workload);
}

static void call_all(Simulation *job, uint32_t region) {
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        call(job, rank, region);
    }
}

/* Returns false at the edge of the grid. */
static bool find_neighbour(uint32_t rank, uint32_t direction, uint32_t *neighbour) {
    static const int COLUMN_STEP[DIRECTIONS] = {[EAST] = 1, [WEST] = -1};
    static const int ROW_STEP[DIRECTIONS] = {[SOUTH] = 1, [NORTH] = -1};
    int column = (int)(rank % RANKS_PER_HOST) + COLUMN_STEP[direction];
    int row = (int)(rank / RANKS_PER_HOST) + ROW_STEP[direction];
    *neighbour = row * RANKS_PER_HOST + column;
    return column >= 0 && column < RANKS_PER_HOST && row >= 0 && row < HOSTS;
}

static void start_halo_exchange(Simulation *job, uint32_t rank, uint64_t bytes) {
    static const uint32_t OPPOSITE[DIRECTIONS] = {WEST, EAST, NORTH, SOUTH};
    uint32_t neighbour = 0;
    for (uint32_t direction = 0; direction < DIRECTIONS; direction++) {
        if (find_neighbour(rank, direction, &neighbour)) {
            simulate_irecv(job, rank, neighbour, (Envelope){WORLD, OPPOSITE[direction], bytes});
        }
    }
    call(job, rank, PACK_HALOS);
    for (uint32_t direction = 0; direction < DIRECTIONS; direction++) {
        if (find_neighbour(rank, direction, &neighbour)) {
            simulate_isend(job, rank, neighbour, (Envelope){WORLD, direction, bytes});
        }
    }
}

static void exchange_halos(Simulation *job, uint64_t bytes) {
    enter_all(job, EXCHANGE_HALOS);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        start_halo_exchange(job, rank, bytes);
    }
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        simulate_waitall(job, rank);
    }
    leave_all(job, EXCHANGE_HALOS);
}

static void reduce_number(Simulation *job, uint32_t region) {
    enter_all(job, region);
    simulate_collective(job, MPI_ALLREDUCE, WORLD, sizeof(double));
    leave_all(job, region);
}

/* Each host's first rank reads the parts of the mesh, and hands them to the others. */
static void load_mesh(Simulation *job) {
    enter_all(job, LOAD_MESH);
    for (uint32_t host = 0; host < HOSTS; host++) {
        uint32_t leader = host * RANKS_PER_HOST;
        Envelope part = {FIRST_HOST_COMMUNICATOR + host, MESH_TAG, MESH_BYTES};
        for (uint32_t rank = leader + 1; rank < leader + RANKS_PER_HOST; rank++) {
            call(job, leader, FREAD);
            simulate_transfer(job, leader, rank, part);
        }
        call(job, leader, FREAD);
    }
    leave_all(job, LOAD_MESH);
}

static void setup(Simulation *job) {
    enter_all(job, SETUP);
    call(job, 0, READ_CONFIGURATION);
    simulate_collective(job, MPI_BCAST, WORLD, CONFIGURATION_BYTES);
    simulate_collective(job, MPI_COMM_SPLIT, WORLD, 0); /* by host */
    simulate_collective(job, MPI_COMM_SPLIT, WORLD, 0); /* the leaders */
    load_mesh(job);
    call_all(job, BUILD_CONNECTIVITY);
    simulate_collective(job, MPI_BARRIER, WORLD, 0);
    leave_all(job, SETUP);
}

static void compute_fluxes(Simulation *job, bool is_refined) {
    Workload thrashing = *COSTS[COMPUTE_FLUXES].workload;
    thrashing.instructions_per_cycle /= SLOWDOWN;
    thrashing.misses_per_instruction *= EXTRA_MISSES;
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        if (is_refined && rank == SLOW_RANK) {
            double ms = SLOWDOWN * usual_ms(rank, COMPUTE_FLUXES);
            simulate_call(job, rank, COMPUTE_FLUXES, ms, &thrashing);
        } else {
            call(job, rank, COMPUTE_FLUXES);
        }
    }
}

static void solve_pressure(Simulation *job) {
    enter_all(job, SOLVE_PRESSURE);
    for (int iteration = 0; iteration < SOLVER_ITERATIONS; iteration++) {
        exchange_halos(job, PRESSURE_HALO_BYTES);
        call_all(job, APPLY_STENCIL);
        reduce_number(job, DOT_PRODUCT);
    }
    leave_all(job, SOLVE_PRESSURE);
}

static void time_step(Simulation *job, bool is_refined) {
    enter_all(job, TIME_STEP);
    compute_fluxes(job, is_refined);
    exchange_halos(job, STATE_HALO_BYTES);
    call_all(job, UPDATE_STATE);
    reduce_number(job, CHOOSE_TIME_STEP);
    solve_pressure(job);
    leave_all(job, TIME_STEP);
}

static void refine_mesh(Simulation *job) {
    enter_all(job, REFINE_MESH);
    call_all(job, SPLIT_CELLS);
    exchange_halos(job, STATE_HALO_BYTES);
    call_all(job, BUILD_CONNECTIVITY);
    simulate_collective(job, MPI_BARRIER, WORLD, 0);
    leave_all(job, REFINE_MESH);
}

/* Each host's first rank collects the others' fields, and writes them one after the other. */
static void write_checkpoint(Simulation *job) {
    enter_all(job, WRITE_CHECKPOINT);
    call_all(job, COMPRESS_FIELDS);
    for (uint32_t host = 0; host < HOSTS; host++) {
        uint32_t leader = host * RANKS_PER_HOST;
        Envelope fields = {FIRST_HOST_COMMUNICATOR + host, CHECKPOINT_TAG, CHECKPOINT_BYTES};
        call(job, leader, FWRITE);
        for (uint32_t rank = leader + 1; rank < leader + RANKS_PER_HOST; rank++) {
            simulate_transfer(job, rank, leader, fields);
            call(job, leader, FWRITE);
        }
    }
    simulate_collective(job, MPI_BARRIER, WORLD, 0);
    leave_all(job, WRITE_CHECKPOINT);
}

static void report_statistics(Simulation *job) {
    enter_all(job, REPORT_STATISTICS);
    call_all(job, INTEGRATE_FIELDS);
    for (uint32_t host = 0; host < HOSTS; host++) {
        simulate_collective(job, MPI_REDUCE, FIRST_HOST_COMMUNICATOR + host, STATISTICS_BYTES);
    }
    simulate_collective(job, MPI_REDUCE, LEADERS, STATISTICS_BYTES);
    call(job, 0, FWRITE);
    leave_all(job, REPORT_STATISTICS);
}

void generate_demo(const Request *request) {
    Program program = {
        .ranks = RANKS,
        .ranks_per_host = RANKS_PER_HOST,
        .regions = REGIONS,
        .region_count = REGION_COUNT,
        .communicators = COMMUNICATORS,
        .communicator_count = G_N_ELEMENTS(COMMUNICATORS),
        .counter_count = COUNTER_COUNT,
    };
    Simulation *job = simulation_open(request->folder, &program, request->seed);
    enter_all(job, MAIN);
    simulate_collective(job, MPI_INIT, WORLD, 0);
    setup(job);
    for (int step = 0; step < STEPS; step++) {
        if (step == STEPS_BEFORE_REFINEMENT) {
            refine_mesh(job);
        }
        if (step == STEPS_BEFORE_CHECKPOINT) {
            write_checkpoint(job);
        }
        time_step(job, step >= STEPS_BEFORE_REFINEMENT);
    }
    report_statistics(job);
    simulate_collective(job, MPI_FINALIZE, WORLD, 0);
    leave_all(job, MAIN);
    simulation_close(job);
}
