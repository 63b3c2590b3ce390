#include "server/query/read/wait_reader.h"

#include "server/query/read/tile_reader.h"

typedef struct {
    Query *query;
    Window window;
    WaitSink sink;
    void *context;
    RowRange all;   /* of the location */
    RowRange inner; /* those that lie wholly in the window */
} WaitReader;

static RowRange range_intersect(RowRange a, RowRange b) {
    return (RowRange){MAX(a.first, b.first), MIN(a.end, b.end)};
}

/* WAIT_KIND_COUNT if there is none of that name. */
static WaitKind kind_named(const char *name) {
    WaitKind kind = 0;
    while (kind < WAIT_KIND_COUNT && g_strcmp0(name, WAIT_KIND_NAMES[kind]) != 0) {
        kind++;
    }
    return kind;
}

static void read_rows(const WaitReader *reader, RowRange rows) {
    Query *query = reader->query;
    sqlite3_stmt *row = QUERY_START(query,
                                    "SELECT id, start_ns, duration_ns, kind, call_path, cause "
                                    "FROM waits WHERE id >= ?1 AND id < ?2 "
                                    "AND start_ns < ?4 AND start_ns + duration_ns > ?3",
                                    rows.first, rows.end, reader->window.from, reader->window.to);
    while (query_step(query, row)) {
        int column = 0;
        int64_t id = sqlite3_column_int64(row, column++);
        RowRange span = query_column_range(query, row, column, "waits");
        column += 2;
        WaitClass class = {.kind = kind_named((const char *)sqlite3_column_text(row, column++))};
        class.call_path = (uint32_t)sqlite3_column_int64(row, column++);
        class.cause = (uint32_t)sqlite3_column_int64(row, column);
        Window part = window_intersect(reader->window, (Window){span.first, span.end});
        bool is_sound = class.kind < WAIT_KIND_COUNT && class.cause < query->location_count;
        if (query_check(query, is_sound, "waits") && !window_is_empty(part)) {
            WaitTotal total = wait_total_of_one(class, id, part.to - part.from);
            reader->sink(reader->context, &total);
        }
    }
}

static void read_summary(const WaitReader *reader, Tile block) {
    Query *query = reader->query;
    Blob blob = {0};
    if (!query_check(query, tile_read(query, TILE_LAYER_WAITS, block, &blob), "tiles")) {
        return;
    }
    ByteReader bytes = {blob.data, blob.data + blob.size, false};
    WaitTotal total;
    while (
        bytes.next < bytes.end &&
        query_check(query, wait_total_decode(&bytes, query->location_count, &total), "summaries")) {
        reader->sink(reader->context, &total);
    }
}

static void read_block(const WaitReader *reader, Tile block) {
    int64_t first = reader->all.first + block.position * wait_block_rows(block.level);
    RowRange rows =
        range_intersect(reader->all, (RowRange){first, first + wait_block_rows(block.level)});
    RowRange wanted = range_intersect(rows, reader->inner);
    if (wanted.first >= wanted.end || reader->query->error) {
        return;
    }
    if (wanted.first == rows.first && wanted.end == rows.end) {
        read_summary(reader, block);
    } else if (block.level == 0) {
        read_rows(reader, wanted);
    } else {
        for (int part = 0; part < WAIT_FANOUT; part++) {
            read_block(reader,
                       (Tile){block.owner, block.level - 1, block.position * WAIT_FANOUT + part});
        }
    }
}

static int64_t first_starting_from(const WaitReader *reader, int64_t time) {
    if (time <= 0) {
        return reader->all.first;
    }
    if (time >= reader->query->duration_ns) {
        return reader->all.end;
    }
    return query_bisect(reader->query, "SELECT start_ns FROM waits WHERE id = ?1", reader->all,
                        time, "waits");
}

void waits_read(Query *query, uint32_t location, Window window, WaitSink sink, void *context) {
    sqlite3_stmt *row = query_row(query, "SELECT first_wait, waits FROM locations WHERE id = ?1",
                                  location, "locations");
    if (!row) {
        return;
    }
    WaitReader reader = {query, window, sink, context,
                         .all = query_column_range(query, row, 0, "locations")};
    bool is_whole_trace = window.from <= 0 && window.to >= query->duration_ns;
    if (!is_whole_trace && reader.all.end - reader.all.first <= WAIT_BLOCK_ROWS) {
        read_rows(&reader, reader.all); /* one pass over a block costs less than two bisections */
        return;
    }
    RowRange *inner = &reader.inner;
    *inner = (RowRange){first_starting_from(&reader, window.from),
                        first_starting_from(&reader, window.to)};
    /* Waits never overlap, so only one at each edge can reach across it. */
    if (inner->first > reader.all.first) {
        read_rows(&reader, (RowRange){inner->first - 1, inner->first});
    }
    if (inner->end > inner->first && window.to < query->duration_ns) {
        inner->end--;
        read_rows(&reader, (RowRange){inner->end, inner->end + 1});
    }
    read_block(&reader, (Tile){location, wait_top_tier(reader.all.end - reader.all.first), 0});
}
