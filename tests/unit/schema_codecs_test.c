/* Summaries read back as they were written, and damaged ones are refused. */
#include "schema/curve.h"
#include "schema/totals.h"
#include "schema/varint.h"

#include <math.h>

enum {
    REGIONS = 1000
};

static void test_varints_of_every_width(void) {
    for (int bits = 0; bits < 64; bits++) {
        uint64_t value = UINT64_MAX >> bits;
        uint8_t bytes[VARINT_MAX_BYTES];
        const uint8_t *end = varint_put(bytes, value);
        ByteReader whole = {.next = bytes, .end = end};
        g_assert_cmpuint(varint_get(&whole), ==, value);
        g_assert_true(whole.next == end && !whole.failed);
        ByteReader cut = {.next = bytes, .end = end - 1};
        g_assert_cmpuint(varint_get(&cut), ==, 0);
        g_assert_true(cut.failed);
    }
}

static void test_root_covers_the_last_instant(void) {
    g_assert_cmpint(tile_root_level(0), ==, TILE_BUCKET_BITS);
    g_assert_cmpint(tile_root_level(1023), ==, 10);
    g_assert_cmpint(tile_root_level(1024), ==, 11);
}

static void test_ranks_by_time_then_id(void) {
    const RegionTime times[] = {{9, 10}, {7, 30}, {4, 30}, {5, 1}, {2, 0}};
    BucketShares shares = bucket_shares_rank(times, G_N_ELEMENTS(times), 7);
    const BucketShares expected = {{4, 7, 9}, {23, 23, 8}, 0};
    g_assert_cmpmem(shares.region, sizeof shares.region, expected.region, sizeof expected.region);
    g_assert_cmpmem(shares.percent, BUCKET_RANKS, expected.percent, BUCKET_RANKS);
    g_assert_cmpint(bucket_shares_rank(&times[4], 1, 7).region[0], ==, NO_SHARE_REGION);
}

static void test_ranks_a_nanosecond_beside_days(void) {
    const RegionTime times[] = {{3, 1}, {8, (int64_t)3 << 48}, {6, ((int64_t)1 << 48) - 1}};
    BucketShares shares = bucket_shares_rank(times, G_N_ELEMENTS(times), 50);
    const BucketShares expected = {{8, 6, 3}, {75, 25, 0}, 100};
    g_assert_cmpmem(shares.region, sizeof shares.region, expected.region, sizeof expected.region);
    g_assert_cmpmem(shares.percent, BUCKET_RANKS, expected.percent, BUCKET_RANKS);
    g_assert_cmpint(shares.busy, ==, expected.busy);
}

typedef struct {
    RegionTime times[TILE_BUCKETS * BUCKET_RANKS];
    uint32_t counts[TILE_BUCKETS];
    BucketShares shares[TILE_BUCKETS];
} Lane;

/* Runs of equal buckets, some longer than one header can count. */
static void fill_lane(GRand *random, Lane *lane) {
    RegionTime *next = lane->times;
    for (int i = 0; i < TILE_BUCKETS;) {
        RegionTime times[BUCKET_RANKS];
        int count = g_rand_int_range(random, 0, BUCKET_RANKS + 1);
        for (int rank = 0; rank < count; rank++) {
            times[rank].region = (uint32_t)g_rand_int_range(random, 0, REGIONS);
            times[rank].ns = g_rand_int_range(random, 1, 300);
        }
        int run = g_rand_boolean(random) ? 1 : g_rand_int_range(random, 1, 100);
        for (; run > 0 && i < TILE_BUCKETS; run--, i++) {
            next = mempcpy(next, times, (size_t)count * sizeof *times);
            lane->counts[i] = (uint32_t)count;
            lane->shares[i] = bucket_shares_rank(times, (size_t)count, 10);
        }
    }
}

static void check_lane(const Lane *filled, int ranks) {
    const BucketShares *lane = filled->shares;
    g_autoptr(GByteArray) blob = g_byte_array_new();
    share_lane_encode(blob, (LaneTimes){filled->times, filled->counts, 10}, ranks > 1);
    g_autoptr(GArray) decoded = g_array_new(FALSE, FALSE, sizeof(BucketShares));
    g_assert_true(share_lanes_decode(blob->data, blob->len, REGIONS, decoded));
    g_assert_cmpuint(decoded->len, ==, TILE_BUCKETS);
    for (int i = 0; i < TILE_BUCKETS; i++) {
        const BucketShares *bucket = &g_array_index(decoded, BucketShares, i);
        g_assert_cmpint(bucket->busy, ==, lane[i].busy);
        for (int rank = 0; rank < BUCKET_RANKS; rank++) {
            bool is_kept = rank < ranks;
            g_assert_cmpint(bucket->region[rank], ==,
                            is_kept ? lane[i].region[rank] : NO_SHARE_REGION);
            g_assert_cmpint(bucket->percent[rank], ==, is_kept ? lane[i].percent[rank] : 0);
        }
    }
    for (guint size = 1; size < blob->len; size++) {
        g_assert_false(share_lanes_decode(blob->data, size, REGIONS, decoded));
    }
}

static void test_share_lanes(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 100; round++) {
        Lane lane;
        fill_lane(random, &lane);
        check_lane(&lane, round % 2 == 0 ? 1 : BUCKET_RANKS);
    }
}

static void test_region_totals(void) {
    const RegionTotals written = {3, INT64_MAX / 2, 5, 4};
    const bool last[] = {false, false, true};
    const bool absent[] = {false, true, false};
    g_autoptr(GByteArray) blob = g_byte_array_new();
    region_totals_encode(blob, 0, &(RegionTotals){1, 1, 1, 9});
    region_totals_encode(blob, 2, &written);

    RegionTotals sum;
    g_assert_true(region_totals_sum(blob->data, blob->len, 3, last, &sum));
    g_assert_cmpmem(&sum, sizeof sum, &written, sizeof written);
    g_assert_true(region_totals_sum(blob->data, blob->len, 3, absent, &sum));
    g_assert_cmpint(sum.longest_ns, ==, -1);
    g_assert_true(region_totals_sum(blob->data, blob->len, 3, NULL, &sum));
    g_assert_cmpint(sum.exclusive_ns, ==, 6);
    g_assert_cmpint(sum.longest_ns, ==, 9);
    g_assert_false(region_totals_sum(blob->data, blob->len - 1, 3, last, &sum));
    g_assert_false(region_totals_sum(blob->data, blob->len, 2, last, &sum)); /* no such region */
    region_totals_encode(blob, 2, &written);
    region_totals_encode(blob, 2, &written);
    g_assert_false(region_totals_sum(blob->data, blob->len, 3, last, &sum)); /* would overflow */
}

static void test_seek_points(void) {
    static const int64_t OPEN[] = {0, 7, 5000000000};
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_array_append_vals(open, OPEN, G_N_ELEMENTS(OPEN));
    g_autoptr(GByteArray) blob = g_byte_array_new();
    seek_point_encode(blob, &(SeekPoint){5000000001, open});
    SeekPoint point = {.open = g_array_set_size(open, 0)};
    g_assert_true(seek_point_decode(blob->data, blob->len, &point));
    g_assert_cmpint(point.next_state, ==, 5000000001);
    g_assert_cmpmem(open->data, open->len * sizeof(int64_t), OPEN, sizeof OPEN);
    g_assert_false(seek_point_decode(blob->data, blob->len - 1, &point));
    const uint8_t open_after_next[] = {3, 3};
    g_assert_false(seek_point_decode(open_after_next, sizeof open_after_next, &point));
}

static void test_curve_tiles(void) {
    static const int64_t PIECES[][2] = {{0, 255}, {100, 120}, {255, 255}, {300, 400}};
    for (size_t i = 0; i < G_N_ELEMENTS(PIECES); i++) {
        CurveBucket written[TILE_BUCKETS];
        CurveBucket read[TILE_BUCKETS];
        curve_buckets_clear(written, TILE_BUCKETS);
        curve_buckets_add(&(CurveBuckets){written, 0, 0, TILE_BUCKETS},
                          &(CurvePiece){PIECES[i][0], PIECES[i][1], 1, 2, 3, .sample = 2});
        g_autoptr(GByteArray) blob = g_byte_array_new();
        curve_tile_encode(blob, written);
        g_assert_true(curve_tile_decode(blob->data, blob->len, read));
        g_assert_cmpmem((void *)read, sizeof read, (void *)written, sizeof written);
        g_assert_false(curve_tile_decode(blob->data, blob->len - 1, read));
    }
}

/* Samples of 10 and 40, two seconds apart. */
static void test_modes_by_example(void) {
    static const struct {
        const char *mode;
        double mean;
        double rate;
    } MODES[COUNTER_MODE_COUNT] = {
        {"accumulated_start", 25, 15}, {"accumulated_point", 25, 15}, {"accumulated_last", 40, 20},
        {"accumulated_next", 10, 5},   {"absolute_point", 25, 15},    {"absolute_last", 40, 15},
        {"absolute_next", 10, 15},     {"relative_point", 25, 20},    {"relative_last", 40, 20},
        {"relative_next", 10, 5},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(MODES); i++) {
        Curve curve = {0};
        g_assert_true(counter_mode_parse(MODES[i].mode, &curve.mode));
        curve_next(&curve, 0, 10);
        CurvePiece piece = curve_next(&curve, 2000000000, 40);
        g_assert_cmpfloat((piece.value_from + piece.value_to) / 2, ==, MODES[i].mean);
        g_assert_cmpfloat(piece.rate, ==, MODES[i].rate);
    }
}

static void test_reset_is_a_gap(void) {
    Curve curve = {.mode = COUNTER_ACCUMULATED_START};
    curve_next(&curve, 0, 500);
    g_assert_true(isnan(curve_next(&curve, 10, 0).rate));
    g_assert_cmpfloat(curve_next(&curve, 20, 30).rate, ==, 3e9);
}

static void test_return_from_zero_is_a_gap(void) {
    const double values[] = {500, 0, 0, 800, 900, 0, 100};
    const CurveFault faults[] = {CURVE_SOUND, CURVE_RESET, CURVE_SOUND, CURVE_RESET,
                                 CURVE_SOUND, CURVE_RESET, CURVE_SOUND};
    Curve curve = {.mode = COUNTER_ACCUMULATED_START};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        g_assert_cmpint(curve_next(&curve, (int64_t)i, values[i]).fault, ==, faults[i]);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/varint/every-width", test_varints_of_every_width);
    g_test_add_func("/tiles/root-covers-the-last-instant", test_root_covers_the_last_instant);
    g_test_add_func("/tiles/ranks-by-time-then-id", test_ranks_by_time_then_id);
    g_test_add_func("/tiles/ranks-a-nanosecond-beside-days", test_ranks_a_nanosecond_beside_days);
    g_test_add_func("/tiles/share-lanes", test_share_lanes);
    g_test_add_func("/tiles/region-totals", test_region_totals);
    g_test_add_func("/tiles/seek-points", test_seek_points);
    g_test_add_func("/curve/tiles", test_curve_tiles);
    g_test_add_func("/curve/modes-by-example", test_modes_by_example);
    g_test_add_func("/curve/reset-is-a-gap", test_reset_is_a_gap);
    g_test_add_func("/curve/return-from-zero-is-a-gap", test_return_from_zero_is_a_gap);
    return g_test_run();
}
