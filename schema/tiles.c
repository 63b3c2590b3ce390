#include "schema/tiles.h"

#include "schema/varint.h"

enum {
    PERCENT = 100,
    /* A bucket starts with a byte that holds its number of ranks, and how many equal buckets
     * follow it. Long states make long runs. */
    RANK_COUNT_BITS = 2,
    RANK_COUNT_MASK = (1 << RANK_COUNT_BITS) - 1,
    MAX_REPEATS = UINT8_MAX >> RANK_COUNT_BITS,
    /* Set in a bucket's last percentage, unless its first one is `busy` too. */
    BUSY_FOLLOWS = 0x80,
    REGION_BITS = 32,
    MAX_BUCKET_BYTES = 2 + BUCKET_RANKS * (VARINT_MAX_BYTES + 1),
};

static const BucketShares EMPTY_BUCKET = {
    .region = {NO_SHARE_REGION, NO_SHARE_REGION, NO_SHARE_REGION},
};

int tile_root_level(int64_t duration_ns) {
    int level = TILE_BUCKET_BITS;
    while (duration_ns >> level > 0) {
        level++;
    }
    return level;
}

int tile_top_level(int64_t duration_ns) {
    return MIN(tile_root_level(duration_ns) + 2 * TILE_BUCKET_BITS, TILE_MAX_LEVEL);
}

static uint8_t percent_of_bucket(int64_t ns, int bucket_bits) {
    int64_t bucket_ns = (int64_t)1 << bucket_bits;
    return (uint8_t)((MIN(ns, bucket_ns) * PERCENT + bucket_ns / 2) >> bucket_bits);
}

/* Both of these set the leaders, and leave no time in the ranks that nobody takes. */
static void find_leaders(const RegionTime *times, size_t count, int ranks, RegionTime *leaders) {
    memset(leaders, 0, (size_t)ranks * sizeof *leaders);
    for (size_t i = 0; i < count; i++) {
        RegionTime time = times[i];
        for (RegionTime *leader = leaders; leader < leaders + ranks; leader++) {
            if (time.ns > leader->ns || (time.ns == leader->ns && time.region < leader->region)) {
                RegionTime lesser = *leader;
                *leader = time;
                time = lesser;
            }
        }
    }
}

/* In the usual bucket, a time fits into one key above its region's inverted id. Each key passes
 * through all ranks, since the CPU could not foresee where it stops. Returns the times' sum. */
static inline __attribute__((always_inline)) int64_t
find_leaders_by_key(const RegionTime *times, size_t count, int ranks, RegionTime *leaders) {
    uint64_t best[BUCKET_RANKS] = {0};
    int64_t sum_ns = 0;
    for (size_t i = 0; i < count; i++) {
        sum_ns += times[i].ns;
        uint64_t key = (uint64_t)times[i].ns << REGION_BITS | ~times[i].region;
        for (int rank = 0; rank < ranks; rank++) {
            uint64_t lesser = MIN(key, best[rank]);
            best[rank] = MAX(key, best[rank]);
            key = lesser;
        }
    }
    for (int rank = 0; rank < ranks; rank++) {
        leaders[rank] = (RegionTime){~(uint32_t)best[rank], (int64_t)(best[rank] >> REGION_BITS)};
    }
    return sum_ns;
}

/* Inlined, so that the loops over a constant number of ranks are dropped. */
static inline __attribute__((always_inline)) BucketShares
rank_leaders(const RegionTime *times, size_t count, int bucket_bits, int ranks) {
    RegionTime leaders[BUCKET_RANKS];
    int64_t busy_ns = find_leaders_by_key(times, count, ranks, leaders);
    if (G_UNLIKELY(busy_ns > UINT32_MAX)) {
        find_leaders(times, count, ranks, leaders);
    }
    BucketShares shares = EMPTY_BUCKET;
    shares.busy = percent_of_bucket(busy_ns, bucket_bits);
    for (int rank = 0; rank < ranks; rank++) {
        shares.region[rank] =
            leaders[rank].ns > 0 ? (int32_t)leaders[rank].region : NO_SHARE_REGION;
        shares.percent[rank] = percent_of_bucket(leaders[rank].ns, bucket_bits);
    }
    return shares;
}

BucketShares bucket_shares_rank(const RegionTime *times, size_t count, int bucket_bits) {
    return rank_leaders(times, count, bucket_bits, BUCKET_RANKS);
}

static inline bool same_shares(const BucketShares *a, const BucketShares *b, int ranks) {
    for (int rank = 0; rank < ranks; rank++) {
        if (a->region[rank] != b->region[rank] || a->percent[rank] != b->percent[rank]) {
            return false;
        }
    }
    return a->busy == b->busy;
}

static inline uint8_t *put_bucket(uint8_t *header, const BucketShares *bucket, int ranks) {
    uint8_t *next = header + 1;
    int rank = 0;
    for (; rank < ranks && bucket->region[rank] != NO_SHARE_REGION; rank++) {
        next = varint_put(next, (uint32_t)bucket->region[rank]);
        *next++ = bucket->percent[rank];
    }
    *header = (uint8_t)rank;
    if (rank > 0 && bucket->busy != bucket->percent[0]) {
        next[-1] = bucket->percent[rank - 1] | BUSY_FOLLOWS;
        *next++ = bucket->busy;
    }
    return next;
}

static inline __attribute__((always_inline)) uint8_t *put_lane(uint8_t *next, LaneTimes lane,
                                                               int ranks) {
    BucketShares last = EMPTY_BUCKET;
    uint8_t *header = next;
    int repeats = MAX_REPEATS;
    for (int i = 0; i < TILE_BUCKETS; i++) {
        BucketShares bucket = EMPTY_BUCKET;
        if (lane.counts[i] > 0) {
            bucket = rank_leaders(lane.times, lane.counts[i], lane.bucket_bits, ranks);
            lane.times += lane.counts[i];
        }
        if (same_shares(&bucket, &last, ranks) && repeats < MAX_REPEATS) {
            *header += 1 << RANK_COUNT_BITS;
            repeats++;
        } else {
            header = next;
            next = put_bucket(header, &bucket, ranks);
            last = bucket;
            repeats = 0;
        }
    }
    return next;
}

void share_lane_encode(GByteArray *out, LaneTimes lane, bool keeps_all_ranks) {
    uint8_t bytes[TILE_BUCKETS * MAX_BUCKET_BYTES];
    uint8_t *end = keeps_all_ranks ? put_lane(bytes, lane, BUCKET_RANKS) : put_lane(bytes, lane, 1);
    g_byte_array_append(out, bytes, (guint)(end - bytes));
}

static bool bucket_decode(ByteReader *reader, int ranks, uint32_t region_count,
                          BucketShares *bucket) {
    bool busy_follows = false;
    for (int rank = 0; rank < ranks; rank++) {
        uint64_t region = varint_get(reader);
        if (region >= region_count || reader->next == reader->end) {
            return false;
        }
        busy_follows = *reader->next & BUSY_FOLLOWS;
        bucket->region[rank] = (int32_t)region;
        bucket->percent[rank] = *reader->next++ & (BUSY_FOLLOWS - 1);
        if (bucket->percent[rank] > PERCENT) {
            return false;
        }
    }
    uint64_t busy = busy_follows ? varint_get(reader) : bucket->percent[0];
    bucket->busy = (uint8_t)busy;
    return busy <= PERCENT;
}

static bool share_lane_decode(ByteReader *reader, uint32_t region_count, BucketShares *buckets) {
    for (int i = 0; i < TILE_BUCKETS;) {
        if (reader->next == reader->end) {
            return false;
        }
        uint8_t header = *reader->next++;
        /* In place, since copying it would have to wait for the stores of its fields. */
        buckets[i] = EMPTY_BUCKET;
        if (!bucket_decode(reader, header & RANK_COUNT_MASK, region_count, &buckets[i])) {
            return false;
        }
        int run_end = i + 1 + (header >> RANK_COUNT_BITS);
        if (run_end > TILE_BUCKETS) {
            return false;
        }
        for (const BucketShares *first = &buckets[i++]; i < run_end; i++) {
            buckets[i] = *first;
        }
    }
    return !reader->failed;
}

bool share_lanes_decode(const uint8_t *data, size_t size, uint32_t region_count, GArray *buckets) {
    ByteReader reader = {.next = data, .end = data + size};
    for (int lane = 0; reader.next < reader.end; lane++) {
        guint first = buckets->len;
        g_array_set_size(buckets, first + TILE_BUCKETS);
        BucketShares *lane_buckets = &g_array_index(buckets, BucketShares, first);
        if (lane == TILE_MAX_DEPTHS || !share_lane_decode(&reader, region_count, lane_buckets)) {
            return false;
        }
    }
    return true;
}

static void append_varint(GByteArray *out, uint64_t value) {
    varints_append(out, &value, 1);
}

static bool add_checked(int64_t *total, uint64_t amount) {
    return !__builtin_add_overflow(*total, amount, total);
}

void seek_point_encode(GByteArray *out, const SeekPoint *point) {
    append_varint(out, (uint64_t)point->next_state);
    int64_t previous = 0;
    for (guint i = 0; i < point->open->len; i++) {
        int64_t id = g_array_index(point->open, int64_t, i);
        append_varint(out, (uint64_t)(id - previous));
        previous = id;
    }
}

bool seek_point_decode(const uint8_t *data, size_t size, SeekPoint *point) {
    ByteReader reader = {.next = data, .end = data + size};
    point->next_state = 0;
    if (!add_checked(&point->next_state, varint_get(&reader))) {
        return false;
    }
    int64_t id = 0;
    while (reader.next < reader.end) {
        if (!add_checked(&id, varint_get(&reader)) || id >= point->next_state) {
            return false;
        }
        g_array_append_val(point->open, id);
    }
    return !reader.failed;
}
