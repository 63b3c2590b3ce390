/* Most blocks match wholly or not at all, and are not read. The others are scanned. */
#include "server/query/read/message_search.h"

#include "schema/tiles.h"

#include <math.h>

enum {
    /* A sample scans one block for every few messages asked for, within these bounds. */
    MESSAGES_PER_SCANNED_BLOCK = 16,
    LEAST_SCANNED_BLOCKS = 256,
    MOST_SCANNED_BLOCKS = 2048,
};

typedef enum {
    BLOCK_OWN,     /* to scan, of one of the locations */
    BLOCK_FOREIGN, /* to scan, of another location */
    BLOCK_WHOLE,   /* all of its rows match */
    BLOCK_KIND_COUNT,
} BlockKind;

typedef struct {
    RowRange numbers;
    BlockKind kind;
} Block;

typedef struct {
    Query *query;
    const MessageFilter *filter;
    int64_t first_unmatched; /* a number */
} Finder;

int64_t messages_first_unmatched(Query *query) {
    sqlite3_stmt *row =
        query_start(query, "SELECT 0, ifnull(max(id) + 1, 0) FROM messages", NULL, 0);
    return query_step(query, row) ? query_column_range(query, row, 0, "messages").end : 0;
}

enum {
    LOCATION,
    LOWEST_PEER,
    HIGHEST_PEER,
    IS_WITHIN,
    IS_UNMATCHED,
    FIRST_ROW
};

#define SELECT_BLOCKS                                                                              \
    "SELECT location, lowest_peer, highest_peer, earliest_ns >= ?1 AND latest_ns < ?2, "           \
    "unmatched, first_row, rows FROM message_blocks WHERE latest_ns >= ?1 AND earliest_ns < ?2 "

/* Reads a block or a group. Returns false if it can hold no match. */
static bool take_block(const Finder *finder, sqlite3_stmt *row, Block *block) {
    Query *query = finder->query;
    const LocationSet *locations = finder->filter->locations;
    bool is_own = location_set_has(locations, sqlite3_column_int64(row, LOCATION));
    int64_t lowest = sqlite3_column_int(row, LOWEST_PEER);
    int64_t highest = sqlite3_column_int(row, HIGHEST_PEER);
    uint32_t peers = location_set_count_between(locations, lowest, highest);
    bool is_unmatched = sqlite3_column_int(row, IS_UNMATCHED);
    *block = (Block){query_column_range(query, row, FIRST_ROW, "message_blocks"),
                     is_own ? BLOCK_OWN : BLOCK_FOREIGN};
    bool is_sound = block->numbers.end - block->numbers.first <= MESSAGE_GROUP_ROWS &&
                    (is_unmatched || block->numbers.end <= finder->first_unmatched);
    if (sqlite3_column_int(row, IS_WITHIN) && (is_own || peers == highest - lowest + 1)) {
        block->kind = BLOCK_WHOLE;
    }
    if (is_unmatched) {
        block->numbers.first += finder->first_unmatched;
        block->numbers.end += finder->first_unmatched;
    }
    return query_check(query, is_sound, "message_blocks") &&
           (is_own || (peers > 0 && !is_unmatched));
}

static void add_blocks_at_edge(const Finder *finder, sqlite3_stmt *group, GArray *blocks) {
    Query *query = finder->query;
    Window window = finder->filter->window;
    RowRange rows = query_column_range(query, group, FIRST_ROW, "message_blocks");
    sqlite3_stmt *row = QUERY_START(
        query, SELECT_BLOCKS "AND is_group = 0 AND unmatched = ?3 AND first_row BETWEEN ?4 AND ?5",
        window.from, window.to, sqlite3_column_int(group, IS_UNMATCHED), rows.first, rows.end - 1);
    for (Block block; query_step(query, row);) {
        if (take_block(finder, row, &block)) {
            g_array_append_val(blocks, block);
        }
    }
}

/* A group within the window needs no look at its blocks' times. */
static void add_blocks_within(Block group, GArray *blocks) {
    int64_t step = group.kind == BLOCK_WHOLE ? MESSAGE_GROUP_ROWS : MESSAGE_BLOCK_ROWS;
    for (int64_t first = group.numbers.first; first < group.numbers.end; first += step) {
        Block block = {{first, MIN(first + step, group.numbers.end)}, group.kind};
        g_array_append_val(blocks, block);
    }
}

/* The blocks that may hold a match, in order of number. */
static GArray *read_blocks(const Finder *finder) {
    Query *query = finder->query;
    Window window = finder->filter->window;
    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(Block));
    sqlite3_stmt *row =
        QUERY_START(query, SELECT_BLOCKS "AND is_group = 1 ORDER BY unmatched, first_row",
                    window.from, window.to);
    for (Block group; query_step(query, row);) {
        if (!take_block(finder, row, &group)) {
            continue;
        }
        if (sqlite3_column_int(row, IS_WITHIN)) {
            add_blocks_within(group, blocks);
        } else {
            add_blocks_at_edge(finder, row, blocks);
        }
    }
    return blocks;
}

enum {
    COLUMN_ID,
    COLUMN_SENDER,
    COLUMN_SEND_TIME,
    COLUMN_RECEIVER,
    COLUMN_RECEIVE_TIME
};

static bool end_matches(const MessageFilter *filter, sqlite3_stmt *row, int location_column,
                        int time_column) {
    return location_set_has(filter->locations, sqlite3_column_int64(row, location_column)) &&
           (!filter->by_ends ||
            window_holds(filter->window, sqlite3_column_int64(row, time_column)));
}

/* Appends the numbers of a block's matches. */
static void read_matches(const Finder *finder, const Block *block, GArray *numbers) {
    if (block->kind == BLOCK_WHOLE) {
        for (int64_t number = block->numbers.first; number < block->numbers.end; number++) {
            g_array_append_val(numbers, number);
        }
        return;
    }
    const MessageFilter *filter = finder->filter;
    bool is_unmatched = block->numbers.first >= finder->first_unmatched;
    int64_t offset = is_unmatched ? finder->first_unmatched : 0;
    const char *sql =
        is_unmatched ? "SELECT id, location, time_ns, location, time_ns FROM unmatched_messages "
                       "WHERE id >= ?1 AND id < ?2 AND time_ns >= ?3 AND time_ns < ?4"
                     : "SELECT id, sender, send_ns, receiver, receive_ns FROM messages "
                       "WHERE id >= ?1 AND id < ?2 AND (receive_ns >= ?3 OR send_ns >= ?3) "
                       "AND (send_ns < ?4 OR receive_ns < ?4)";
    RowRange rows = {block->numbers.first - offset, block->numbers.end - offset};
    sqlite3_stmt *row = QUERY_START(finder->query, sql, rows.first, rows.end, filter->window.from,
                                    filter->window.to);
    while (query_step(finder->query, row)) {
        int64_t id = sqlite3_column_int64(row, COLUMN_ID);
        if (query_check(finder->query, id >= rows.first && id < rows.end, "messages") &&
            (end_matches(filter, row, COLUMN_SENDER, COLUMN_SEND_TIME) ||
             end_matches(filter, row, COLUMN_RECEIVER, COLUMN_RECEIVE_TIME))) {
            int64_t number = id + offset;
            g_array_append_val(numbers, number);
        }
    }
}

GArray *messages_list(Query *query, const MessageFilter *filter, int64_t after, int64_t limit) {
    Finder finder = {query, filter, messages_first_unmatched(query)};
    g_autoptr(GArray) blocks = read_blocks(&finder);
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < blocks->len && numbers->len < limit && !query->error; i++) {
        Block block = g_array_index(blocks, Block, i);
        if (block.numbers.end - 1 > after) {
            block.numbers.first = MAX(block.numbers.first, after + 1);
            read_matches(&finder, &block, numbers);
        }
    }
    return g_array_set_size(numbers, MIN(numbers->len, limit));
}

/* Consecutive matches, each of which stands for `weight`, since not all blocks are scanned. */
typedef struct {
    RowRange numbers;
    int64_t weight;
} Run;

static int64_t run_size(const Run *run) {
    return (run->numbers.end - run->numbers.first) * run->weight;
}

/* Where to pick in the nth stretch of a length. The golden ratio never falls into step with a
 * pattern in the trace, such as sends to the left and right in turn. */
static int64_t scatter(int64_t n, int64_t length) {
    const double golden_ratio = 0.6180339887498949;
    return (int64_t)(fmod((double)(n + 1) * golden_ratio, 1) * (double)length);
}

static void add_runs(const Finder *finder, const Block *block, int64_t weight, GArray *runs) {
    if (block->kind == BLOCK_WHOLE) {
        Run run = {block->numbers, weight};
        g_array_append_val(runs, run);
        return;
    }
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(int64_t));
    read_matches(finder, block, numbers);
    for (guint i = 0; i < numbers->len; i++) {
        int64_t number = g_array_index(numbers, int64_t, i);
        Run *last = i > 0 ? &g_array_index(runs, Run, runs->len - 1) : NULL;
        if (last && last->numbers.end == number) {
            last->numbers.end++;
        } else {
            Run run = {{number, number + 1}, weight};
            g_array_append_val(runs, run);
        }
    }
}

/* Adds the runs of all whole blocks, and of one in every few of the others. Own and foreign
 * blocks are thinned apart, so that thousands of foreign ones can't crowd out the few own.
 * Returns whether every block was looked at. */
static bool survey(const Finder *finder, int64_t most_scanned, GArray *runs) {
    g_autoptr(GArray) blocks = read_blocks(finder);
    int64_t counts[BLOCK_KIND_COUNT] = {0};
    for (guint i = 0; i < blocks->len; i++) {
        counts[g_array_index(blocks, Block, i).kind]++;
    }
    int64_t seen[BLOCK_KIND_COUNT] = {0};
    for (guint i = 0; i < blocks->len; i++) {
        const Block *block = &g_array_index(blocks, Block, i);
        int64_t weight =
            block->kind == BLOCK_WHOLE ? 1 : (counts[block->kind] - 1) / most_scanned + 1;
        int64_t index = seen[block->kind]++;
        if (index % weight == scatter(index / weight, weight)) {
            add_runs(finder, block, weight, runs);
        }
    }
    return counts[BLOCK_OWN] <= most_scanned && counts[BLOCK_FOREIGN] <= most_scanned;
}

/* Cuts the runs into `picks` equal stretches, and takes a message from each. */
static GArray *pick_evenly(const GArray *runs, int64_t total, int64_t picks) {
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(int64_t));
    const Run *run = (const Run *)runs->data;
    int64_t run_start = 0;
    int64_t previous = -1;
    for (int64_t pick = 0; pick < picks; pick++) {
        int64_t stretch_start = total * pick / picks;
        int64_t place = stretch_start + scatter(pick, total * (pick + 1) / picks - stretch_start);
        while (place >= run_start + run_size(run)) {
            run_start += run_size(run++);
        }
        int64_t number = run->numbers.first + (place - run_start) / run->weight;
        if (number != previous) {
            g_array_append_val(numbers, number);
        }
        previous = number;
    }
    return numbers;
}

MessageSample messages_sample(Query *query, const MessageFilter *filter, int64_t limit) {
    Finder finder = {query, filter, messages_first_unmatched(query)};
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
    int64_t most_scanned =
        CLAMP(limit / MESSAGES_PER_SCANNED_BLOCK, LEAST_SCANNED_BLOCKS, MOST_SCANNED_BLOCKS);
    bool is_exact = survey(&finder, most_scanned, runs);
    int64_t total = 0;
    for (guint i = 0; i < runs->len && !query->error; i++) {
        total += run_size(&g_array_index(runs, Run, i));
    }
    return (MessageSample){pick_evenly(runs, total, MIN(total, limit)), total,
                           is_exact && total <= limit};
}
