/* The benchmark's shape with 10,000 regions, 200 deep. The regions form 50 outer and 50 inner
 * chains of 100 calls. Any outer chain may call any inner one, which makes 255,000 call paths. */
#include "tests/support/generate/archive.h"
#include "tests/support/generate/shapes.h"

#include <glib.h>

enum {
    RANKS = 16,
    CHAIN_LENGTH = 100,
    CHAINS_PER_HALF = 50,
    REGION_COUNT = 2 * CHAINS_PER_HALF * CHAIN_LENGTH,
    INNER_CALLS_PER_ROUND = 4,
    EVENTS_PER_ROUND = 2 * CHAIN_LENGTH * (1 + INNER_CALLS_PER_ROUND),
    SHORTEST_GAP_NS = 50,
    LONGEST_GAP_NS = 2000,
};

typedef struct {
    OTF2_EvtWriter *events;
    GRand *random;
    uint64_t time;
} Cursor;

static uint64_t next_time(Cursor *cursor) {
    cursor->time += g_rand_int_range(cursor->random, SHORTEST_GAP_NS, LONGEST_GAP_NS);
    return cursor->time;
}

/* Enters a random one of the half of the chains that starts at `first_chain`, and returns it. */
static uint32_t enter_chain(Cursor *cursor, uint32_t first_chain) {
    uint32_t chain = first_chain + g_rand_int_range(cursor->random, 0, CHAINS_PER_HALF);
    for (uint32_t link = 0; link < CHAIN_LENGTH; link++) {
        OTF2_EvtWriter_Enter(cursor->events, NULL, next_time(cursor), chain * CHAIN_LENGTH + link);
    }
    return chain;
}

static void leave_chain(Cursor *cursor, uint32_t chain) {
    for (uint32_t link = CHAIN_LENGTH; link-- > 0;) {
        OTF2_EvtWriter_Leave(cursor->events, NULL, next_time(cursor), chain * CHAIN_LENGTH + link);
    }
}

static void write_round(Cursor *cursor) {
    uint32_t outer = enter_chain(cursor, 0);
    for (int call = 0; call < INNER_CALLS_PER_ROUND; call++) {
        leave_chain(cursor, enter_chain(cursor, CHAINS_PER_HALF));
    }
    leave_chain(cursor, outer);
}

static Region *make_regions(GStringChunk *texts) {
    Region *regions = g_new(Region, REGION_COUNT);
    for (uint32_t id = 0; id < REGION_COUNT; id++) {
        uint32_t chain = id / CHAIN_LENGTH;
        uint32_t link = id % CHAIN_LENGTH;
        g_autofree char *name = g_strdup_printf("module%02u::function%02u", chain, link);
        g_autofree char *file = g_strdup_printf("module%02u.cpp", chain);
        regions[id] = (Region)FUNCTION_REGION(g_string_chunk_insert(texts, name),
                                              g_string_chunk_insert_const(texts, file), link + 1);
    }
    return regions;
}

void generate_deep(const Request *request) {
    g_autoptr(GStringChunk) texts = g_string_chunk_new(REGION_COUNT);
    g_autofree Region *regions = make_regions(texts);
    g_autoptr(GRand) random = g_rand_new_with_seed(request->seed);
    Communicator world = {"MPI_COMM_WORLD", .stride = 1, .size = RANKS};
    Program program = {
        .ranks = RANKS,
        .ranks_per_host = RANKS,
        .regions = regions,
        .region_count = REGION_COUNT,
        .communicators = &world,
        .communicator_count = 1,
    };
    uint64_t rounds = MAX(1, request->events / EVENTS_PER_ROUND / RANKS);

    Archive *archive = archive_open(request->folder, &program);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        Cursor cursor = {archive_begin_rank(archive, rank), random, START_TIME};
        for (uint64_t round = 0; round < rounds; round++) {
            write_round(&cursor);
        }
        archive_end_rank(archive, rank, cursor.time);
    }
    archive_close(archive);
}
