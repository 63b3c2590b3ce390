/* The messages that are sent in a window, as a limited number of bundles with exact counts. A
 * bundle holds those of one bucket, from one block of locations to another. */
#include "server/query/answers/answers.h"
#include "server/query/parameters.h"
#include "server/query/read/traffic_reader.h"

enum {
    USUAL_BUCKETS = 32,
    MOST_BUCKETS = 1024,
    /* Down to this many, buckets are merged; after that, blocks. */
    FEW_BUCKETS = 8,
    USUAL_BUNDLES = 200,
    MOST_BUNDLES = 10000,
    BLOCK_KEY_BITS = 26,
};

typedef struct {
    Window window;
    int64_t limit;
    Grid grid;
    int block_bits;
    TallySet sums; /* by key_of() */
} Bundles;

/* Where a bundle begins. */
typedef struct {
    int64_t time;
    uint64_t sender;
    uint64_t receiver;
} Corner;

static uint64_t key_of(const Bundles *bundles, Corner corner) {
    uint64_t key = (uint64_t)grid_bucket(&bundles->grid, corner.time);
    key = key << BLOCK_KEY_BITS | corner.sender >> bundles->block_bits;
    return key << BLOCK_KEY_BITS | corner.receiver >> bundles->block_bits;
}

static Corner corner_of(const Bundles *bundles, uint64_t key) {
    const uint64_t mask = ((uint64_t)1 << BLOCK_KEY_BITS) - 1;
    return (Corner){
        .time = grid_time(&bundles->grid, (int64_t)(key >> 2 * BLOCK_KEY_BITS)),
        .sender = (key >> BLOCK_KEY_BITS & mask) << bundles->block_bits,
        .receiver = (key & mask) << bundles->block_bits,
    };
}

static void coarsen(Bundles *bundles) {
    Bundles finer = *bundles;
    if (finer.grid.count > FEW_BUCKETS) {
        Grid *grid = &bundles->grid;
        grid->bucket_bits++;
        grid->from &= -((int64_t)1 << grid->bucket_bits);
        grid->count = grid_bucket(grid, bundles->window.to - 1) + 1;
    } else {
        bundles->block_bits++;
    }
    bundles->sums = tally_set_new();
    for (guint i = 0; i < finer.sums.tallies->len; i++) {
        Tally tally = *tally_set_at(&finer.sums, i);
        tally.key = key_of(bundles, corner_of(&finer, tally.key));
        tally_set_add(&bundles->sums, &tally);
    }
    tally_set_clear(&finer.sums);
}

static void take_traffic(void *context, Traffic traffic) {
    Bundles *bundles = context;
    traffic.tally.key =
        key_of(bundles, (Corner){traffic.send_ns, traffic.sender, traffic.receiver});
    tally_set_add(&bundles->sums, &traffic.tally);
    while (bundles->sums.tallies->len > bundles->limit) {
        coarsen(bundles);
    }
}

static void write_block(Query *query, const Bundles *bundles, uint64_t first) {
    uint64_t end = MIN(first + ((uint64_t)1 << bundles->block_bits), query->location_count);
    reply_integer(&query->reply, (int64_t)first);
    reply_integer(&query->reply, (int64_t)end - 1);
}

static void write_bundles(Query *query, Bundles *bundles) {
    static const char *const COLUMNS[] = {
        "from_ns",       "to_ns",    "first_sender", "last_sender", "first_receiver",
        "last_receiver", "count",    "bytes",        "time_ns",     "longest",
        "sender",        "receiver", "send_ns",      "receive_ns",  NULL};
    Reply *reply = &query->reply;
    int64_t bucket_ns = (int64_t)1 << bundles->grid.bucket_bits;
    reply_integer(reply_key(reply, "bucket_ns"), bucket_ns);
    reply_integer(reply_key(reply, "block"), (int64_t)1 << bundles->block_bits);
    tally_set_sort(&bundles->sums);
    reply_begin_table(reply, "bundles", COLUMNS);
    for (guint i = 0; i < bundles->sums.tallies->len; i++) {
        const Tally *bundle = tally_set_at(&bundles->sums, i);
        Corner corner = corner_of(bundles, bundle->key);
        reply_integer(reply, MAX(corner.time, bundles->window.from));
        reply_integer(reply, MIN(corner.time + bucket_ns, bundles->window.to));
        write_block(query, bundles, corner.sender);
        write_block(query, bundles, corner.receiver);
        reply_integer(reply, bundle->count);
        reply_integer(reply, bundle->bytes);
        reply_integer(reply, bundle->sum);
        query_write_row(
            query, "SELECT id, sender, receiver, send_ns, receive_ns FROM messages WHERE id = ?1",
            bundle->largest_row, "messages");
    }
    reply_end_table(reply);
}

void answer_message_bundles(Query *query) {
    g_auto(LocationSet) locations = parameter_locations(query);
    Window window = parameter_window(query);
    int64_t buckets =
        parameter_integer(query, "buckets", (IntegerRule){1, MOST_BUCKETS, USUAL_BUCKETS});
    Bundles bundles = {
        .window = window,
        .limit = parameter_integer(query, "limit",
                                   (IntegerRule){FEW_BUCKETS, MOST_BUNDLES, USUAL_BUNDLES}),
        .grid = grid_cover(window, buckets),
        .sums = tally_set_new(),
    };
    /* Blocks start large enough for their numbers to fit a key. */
    bundles.block_bits = MAX((int)g_bit_storage(query->location_count) - BLOCK_KEY_BITS, 0);
    TrafficSearch search = {query,         TILE_LAYER_MESSAGES, window,  &locations,
                            &bundles.grid, take_traffic,        &bundles};
    for (uint32_t id = 0; id < query->location_count && !query->error; id++) {
        traffic_read(&search, id);
    }
    write_bundles(query, &bundles);
    tally_set_clear(&bundles.sums);
}
