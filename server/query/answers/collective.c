/* All the parts of one collective operation, given the id of any. */
#include "server/query/answers/answers.h"
#include "server/query/read/tally_reader.h"

#include <inttypes.h>

enum {
    NOT_FOUND = -1
};

typedef struct {
    Query *query;
    int64_t communicator;
    int64_t sequence;
    int64_t found; /* the row of the location that is being searched */
} PartSearch;

/* Sequences rise along a location's rows, so the first run that reaches one mostly holds it. */
static RunChoice choose(void *context, const TallyRun *run) {
    const PartSearch *search = context;
    if (search->found != NOT_FOUND) {
        return RUN_SKIP;
    }
    TallyRun unread = *run;
    bool has_tallies = false;
    for (Tally tally; tally_decode(&unread, &tally); has_tallies = true) {
        if (tally.key == (uint64_t)search->communicator && tally.largest >= search->sequence) {
            return RUN_LOOK_INSIDE;
        }
    }
    return has_tallies ? RUN_SKIP : RUN_LOOK_INSIDE;
}

static void take_rows(void *context, RowRange rows) {
    PartSearch *search = context;
    sqlite3_stmt *row = QUERY_START(search->query,
                                    "SELECT id FROM collectives WHERE id >= ?1 AND id < ?2 "
                                    "AND sequence = ?3 AND communicator = ?4",
                                    rows.first, rows.end, search->sequence, search->communicator);
    if (query_step(search->query, row)) {
        search->found = sqlite3_column_int64(row, 0);
    }
}

static void write_part(Query *query, int64_t id) {
    query_write_row(query,
                    "SELECT id, location, start_ns, end_ns, bytes_sent, bytes_received "
                    "FROM collectives WHERE id = ?1",
                    id, "collectives");
}

static void write_all_parts(PartSearch *search) {
    Query *query = search->query;
    TallyWalk walk = {query, TILE_LAYER_COLLECTIVES, search, choose, .take_rows = take_rows};
    for (uint32_t id = 0; id < query->location_count && !query->error; id++) {
        search->found = NOT_FOUND;
        tally_walk(&walk, id);
        if (search->found != NOT_FOUND) {
            write_part(query, search->found);
        }
    }
}

void answer_collective(Query *query) {
    static const char *const FIELDS[] = {"id",
                                         "communicator",
                                         "sequence",
                                         "operation",
                                         "communicator_name",
                                         "communicator_size",
                                         "root",
                                         NULL};
    static const char *const PART_COLUMNS[] = {"id",         "location",       "start_ns", "end_ns",
                                               "bytes_sent", "bytes_received", NULL};
    enum {
        COMMUNICATOR = 1,
        SEQUENCE = 2,
        SIZE = 5,
    };
    sqlite3_stmt *row =
        QUERY_START(query,
                    "SELECT collectives.id, communicator, sequence, operation, name, size, root "
                    "FROM collectives LEFT JOIN communicators ON communicators.id = communicator "
                    "WHERE collectives.id = ?1",
                    query->path_id);
    if (!query_step(query, row)) {
        query_fail(query, QUERY_ERROR_NOT_FOUND, "this trace has no collective %" PRId64,
                   query->path_id);
        return;
    }
    /* All ranks know their MPI_COMM_SELF by the same id. */
    bool is_alone = sqlite3_column_type(row, COMMUNICATOR) == SQLITE_NULL ||
                    sqlite3_column_int64(row, SIZE) == 1;
    reply_begin_table(&query->reply, "participants", PART_COLUMNS);
    if (is_alone) {
        write_part(query, query->path_id);
    } else {
        write_all_parts(&(PartSearch){query, sqlite3_column_int64(row, COMMUNICATOR),
                                      sqlite3_column_int64(row, SEQUENCE), NOT_FOUND});
    }
    reply_end_table(&query->reply);
    reply_begin_record(&query->reply, "collective", FIELDS);
    reply_row(&query->reply, row);
    reply_end_table(&query->reply);
}
