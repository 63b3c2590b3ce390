/* Looks tiles up by their key. */
#include "server/query/read/tile_reader.h"

#define SELECT_SUMMARY "SELECT data FROM tiles LEFT JOIN summaries ON id = summary "
#define OF_LEVEL "WHERE layer = ?1 AND owner = ?2 AND level = ?3 "

static sqlite3_stmt *find(Query *query, const char *sql, TileLayer layer, Tile tile) {
    sqlite3_stmt *row = QUERY_START(query, sql, layer, tile.owner, tile.level, tile.position);
    return query_step(query, row) ? row : NULL;
}

static bool take_blob(Query *query, sqlite3_stmt *row, Blob *blob) {
    if (!row || !query_check(query, sqlite3_column_type(row, 0) == SQLITE_BLOB, "summaries")) {
        return false;
    }
    const uint8_t *data = sqlite3_column_blob(row, 0);
    *blob = (Blob){data ? data : (const uint8_t *)"", (size_t)sqlite3_column_bytes(row, 0)};
    return true;
}

bool tile_read(Query *query, TileLayer layer, Tile tile, Blob *blob) {
    return take_blob(query, find(query, SELECT_SUMMARY OF_LEVEL "AND position = ?4", layer, tile),
                     blob);
}

static bool tile_exists(Query *query, TileLayer layer, Tile tile) {
    return find(query, "SELECT 1 FROM tiles " OF_LEVEL "AND position = ?4", layer, tile) != NULL;
}

bool tile_is_crowded(Query *query, Tile tile) {
    return tile.level > TILE_BUCKET_BITS && tile_exists(query, TILE_LAYER_SHARES, tile);
}

TileWalk tile_walk(Query *query, TileLayer layer, int64_t owner, int level, Window window) {
    Window trace = {0, query->duration_ns + 1};
    return (TileWalk){query, layer, owner, level, window_intersect(window, trace)};
}

bool tile_walk_next(TileWalk *walk, TilePart *part) {
    if (window_is_empty(walk->rest) || walk->query->error) {
        return false;
    }
    Tile tile = {walk->owner, walk->level, walk->rest.from >> walk->level};
    part->tile = tile;
    part->is_stored = tile_read(walk->query, walk->layer, tile, &part->blob);
    while (
        !part->is_stored && tile_window(tile).to < walk->rest.to &&
        !tile_exists(walk->query, walk->layer, (Tile){tile.owner, tile.level, tile.position + 1})) {
        tile.position++;
    }
    part->window = (Window){walk->rest.from, MIN(tile_window(tile).to, walk->rest.to)};
    walk->rest.from = part->window.to;
    return true;
}

bool seek_point_read(Query *query, uint32_t location, int64_t time, SeekSide side,
                     SeekPoint *point) {
    static const char *const SQL[] = {
        [SEEK_AT_OR_BEFORE] =
            SELECT_SUMMARY OF_LEVEL "AND position <= ?4 ORDER BY position DESC LIMIT 1",
        [SEEK_AT_OR_AFTER] = SELECT_SUMMARY OF_LEVEL "AND position >= ?4 ORDER BY position LIMIT 1",
    };
    Blob blob;
    sqlite3_stmt *row = find(query, SQL[side], TILE_LAYER_SEEK, (Tile){location, 0, time});
    return take_blob(query, row, &blob) &&
           query_check(query, seek_point_decode(blob.data, blob.size, point), "summaries");
}
