/* Finds the summaries that schema/tiles.h describes. A Blob lasts until the next call here. */
#pragma once

#include "schema/totals.h"
#include "server/query/context.h"

typedef struct {
    const uint8_t *data;
    size_t size;
} Blob;

typedef struct {
    int64_t owner;
    int level;
    int64_t position;
} Tile;

static inline Window tile_window(Tile tile) {
    return (Window){tile.position << tile.level, (tile.position + 1) << tile.level};
}

/* The earlier (0) or later (1) half. */
static inline Tile tile_half(Tile tile, int half) {
    return (Tile){tile.owner, tile.level - 1, tile.position * 2 + half};
}

static inline Tile tile_root(const Query *query, int64_t owner) {
    return (Tile){owner, tile_root_level(query->duration_ns), 0};
}

/* Nothing happens outside the trace, so a window that passes its end may take whole tiles. */
static inline Window window_for_tiles(const Query *query, Window window) {
    int64_t to = window.to > query->duration_ns ? tile_window(tile_root(query, 0)).to : window.to;
    return (Window){MAX(window.from, 0), to};
}

/* Returns false if the tile isn't stored. */
bool tile_read(Query *query, TileLayer layer, Tile tile, Blob *blob);

/* Whether a tile of a location holds too many states to read, and has halves to try instead. */
bool tile_is_crowded(Query *query, Tile tile);

/* A stored tile, or a run of missing ones, whose rows must be read. */
typedef struct {
    Window window; /* the part of the walk's window that it covers */
    bool is_stored;
    Tile tile; /* this and `blob` are set if it is stored */
    Blob blob;
} TilePart;

/* Visits the tiles of one level that cover a window, as far as it lies within the trace. */
typedef struct {
    Query *query;
    TileLayer layer;
    int64_t owner;
    int level;
    Window rest;
} TileWalk;

TileWalk tile_walk(Query *query, TileLayer layer, int64_t owner, int level, Window window);
bool tile_walk_next(TileWalk *walk, TilePart *part);

typedef enum {
    SEEK_AT_OR_BEFORE,
    SEEK_AT_OR_AFTER,
} SeekSide;

/* Reads a location's nearest seek point on one side of a time. Leaves `point` as it is and
 * returns false if there is none. */
bool seek_point_read(Query *query, uint32_t location, int64_t time, SeekSide side,
                     SeekPoint *point);
