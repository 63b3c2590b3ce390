/* Summaries, which make a query cost pixels and not events.
 *
 * A location's time is cut into aligned tiles: tile (level, position) covers 2^level ns from
 * position * 2^level, in TILE_BUCKETS equal buckets. A tile is stored only where it holds many
 * rows, so a missing tile means "few enough to read", and none of its descendants is stored.
 * No tile is below level TILE_BUCKET_BITS. None is above the root level either, except that shares
 * and depths go on to the top level: their buckets, cut to a few ranks, can't be merged later.
 *
 * The table `tiles` maps (layer, owner, level, position) to a blob in `summaries`. This file
 * codes the blobs. Decoders return false for a damaged blob, and never trust its numbers. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    TILE_BUCKET_BITS = 8,
    TILE_BUCKETS = 1 << TILE_BUCKET_BITS,
    TILE_MAX_LEVEL = 62,       /* tiles end at times that fit 64 bits */
    TILE_ROWS = 768,           /* about as many rows as a tile may hold without being stored */
    TILE_DEPTH_ROWS = 8192,    /* the same for TILE_LAYER_DEPTHS, of which a view shows few */
    TILE_CURVE_ROWS = 1024,    /* and for TILE_LAYER_CURVE, whose tiles are large */
    TILE_DURATION_ROWS = 4096, /* and for TILE_LAYER_DURATIONS */
    SEEK_ROWS = 256,
    TILE_MAX_DEPTHS = 256, /* deeper states are in no TILE_LAYER_DEPTHS tile */
    BUCKET_RANKS = 3,      /* regions kept for each bucket of TILE_LAYER_SHARES */
    NO_SHARE_REGION = -1,
};

/* `message_blocks` has two tiers. A block is a run of one location's rows, and a group is a run of
 * its blocks, all of them full but the last. */
enum {
    MESSAGE_BLOCK_ROWS = 256,
    MESSAGE_GROUP_ROWS = 32 * MESSAGE_BLOCK_ROWS
};

typedef enum {
    /* Owner: a location. One lane of BucketShares by exclusive time. */
    TILE_LAYER_SHARES,
    /* Owner: a location. A lane for each depth, by the time of the states at that depth; only
     * the first rank and `busy` are kept. Lanes past the tile's deepest state are left out. */
    TILE_LAYER_DEPTHS,
    /* Owner: a location. Exact RegionTotals by region, states clipped to the tile; see totals.h.
     * Stored at the root and with each TILE_LAYER_SHARES tile, unless they would be nearly as long
     * as its rows: then use its two halves. */
    TILE_LAYER_TOTALS,
    /* The same by call path, without `longest_ns`. */
    TILE_LAYER_PATH_TOTALS,
    /* Beside each tile of those two layers, the CountTotals of the location's counters. */
    TILE_LAYER_COUNTS,
    TILE_LAYER_PATH_COUNTS,
    /* Owner: a location. The states that end in the tile, counted by region and duration. Where
     * one is missing, use its halves. */
    TILE_LAYER_DURATIONS,
    /* Owner: a location. Not a tile: level is 0 and position is a time. A SeekPoint, about
     * every SEEK_ROWS states. Before the first, start at the location's first state. */
    TILE_LAYER_SEEK,
    /* Owner: a row of counter_series. TILE_BUCKETS CurveBuckets; see curve.h. */
    TILE_LAYER_CURVE,
    /* Owner: a location. Not tiles: runs of its messages and I/O; see transfers.h. */
    TILE_LAYER_TRANSFERS,
    /* Owner: a location. Not tiles: blocks of its waits, with the tier as level; see waits.h. */
    TILE_LAYER_WAITS,
    TILE_LAYER_HANDOFFS,
    /* Owner: a location. Not tiles: trees of sums over its rows; see tallies.h. */
    TILE_LAYER_MESSAGES,
    TILE_LAYER_UNMATCHED_SENDS,
    TILE_LAYER_IO,
    TILE_LAYER_COLLECTIVES,
    /* Owner: a device. The same, over its phases and its work; see gpu.h. */
    TILE_LAYER_GPU_PHASES,
    TILE_LAYER_GPU_WORK,
    TILE_LAYER_GPU_LAUNCHES,
} TileLayer;

/* The level of the one tile that covers a whole trace. */
int tile_root_level(int64_t duration_ns);

/* The level at which a whole trace is 0% of its one bucket. Higher ones would be the same. */
int tile_top_level(int64_t duration_ns);

/* The regions with most time in a bucket, the largest first; a tie goes to the lower id. */
typedef struct {
    int32_t region[BUCKET_RANKS];  /* NO_SHARE_REGION in unused ranks */
    uint8_t percent[BUCKET_RANKS]; /* of the bucket's length, rounded to the nearest */
    uint8_t busy;                  /* the same for all regions together, ranked or not */
} BucketShares;

typedef struct {
    uint32_t region;
    int64_t ns;
} RegionTime;

/* Ranks the distinct regions of a bucket of 2^bucket_bits ns. Ingest and queries both use it. */
BucketShares bucket_shares_rank(const RegionTime *times, size_t count, int bucket_bits);

/* The distinct regions of each of TILE_BUCKETS buckets. */
typedef struct {
    const RegionTime *times; /* bucket after bucket */
    const uint32_t *counts;
    int bucket_bits;
} LaneTimes;

/* Ranks a lane's buckets and appends them, with all ranks or only the first. */
void share_lane_encode(GByteArray *out, LaneTimes lane, bool keeps_all_ranks);

/* Appends the TILE_BUCKETS BucketShares of each lane in a blob to `buckets`. */
bool share_lanes_decode(const uint8_t *data, size_t size, uint32_t region_count, GArray *buckets);

/* Where to start reading a location's states for a window that begins at or after a time. */
typedef struct {
    int64_t next_state; /* the first state that starts at or after the time, if there is one */
    GArray *open;       /* int64_t ids, ascending: earlier states that end at or after it */
} SeekPoint;

void seek_point_encode(GByteArray *out, const SeekPoint *point);

/* Appends to `point->open`, which the caller provides. */
bool seek_point_decode(const uint8_t *data, size_t size, SeekPoint *point);
