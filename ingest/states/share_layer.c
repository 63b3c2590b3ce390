#include "ingest/states/share_layer.h"

#include "ingest/model/import.h"

/* A lane shows `region` from one time to a later one. */
typedef struct {
    int64_t from;
    int64_t until;
    uint32_t region;
} Stroke;

/* One lane of an unfinished tile. Its buckets are filled in order, each at one go. */
typedef struct {
    VECTOR(RegionTime) times; /* bucket after bucket */
    uint32_t counts[TILE_BUCKETS];
} LaneSums;

typedef struct Lane {
    VECTOR(Stroke) strokes; /* that have ended in the current span */
    int64_t since;          /* and the one that has not */
    uint32_t region;        /* NO_ID for none */
    LaneSums **sums;        /* by level */
} Lane;

/* Fills the buckets of a LaneSums, and is kept in registers meanwhile. It goes by the layer's
 * numbers of sums. */
typedef struct {
    RegionTime *times;
    uint64_t of_first_time;
    uint64_t *latest;
    uint64_t first; /* of the open bucket */
    uint64_t end;
} Filler;

static LaneSums *sums_at(Lane *lane, int level) {
    if (!lane->sums[level]) {
        lane->sums[level] = g_new0(LaneSums, 1);
    }
    return lane->sums[level];
}

static Filler begin_filling(const ShareLayer *layer, LaneSums *sums, size_t most_times) {
    RegionTime *times = VECTOR_APPEND(sums->times, most_times);
    sums->times.count -= most_times;
    return (Filler){times, layer->sums, layer->latest, layer->sums, layer->sums};
}

static void end_filling(ShareLayer *layer, LaneSums *sums, Filler filler) {
    sums->times.count += filler.end - layer->sums;
    layer->sums = filler.end;
}

ALWAYS_INLINE void add_new_time(Filler *filler, RegionTime time) {
    filler->latest[time.region] = filler->end;
    filler->times[filler->end++ - filler->of_first_time] = time;
}

ALWAYS_INLINE void add_time(Filler *filler, RegionTime time) {
    uint64_t latest = filler->latest[time.region];
    if (latest >= filler->first) {
        filler->times[latest - filler->of_first_time].ns += time.ns;
    } else {
        add_new_time(filler, time);
    }
}

ALWAYS_INLINE void close_bucket(Filler *filler, uint32_t *count) {
    *count = (uint32_t)(filler->end - filler->first);
    filler->first = filler->end;
}

ALWAYS_INLINE void end_stroke(Lane *lane, int64_t time) {
    if (time > lane->since && lane->region != NO_ID) {
        *VECTOR_PUSH(lane->strokes) = (Stroke){lane->since, time, lane->region};
    }
    lane->since = time;
}

static void paint_lane(ShareLayer *layer, Lane *lane, const Tiler *tiler) {
    LaneSums *sums = sums_at(lane, tiler->tile.level);
    int bucket_bits = tiler->tile.level - TILE_BUCKET_BITS;
    int64_t bucket_ns = (int64_t)1 << bucket_bits;
    int64_t bucket_end = tiler->from + bucket_ns;
    uint32_t *count = &sums->counts[tiler->from >> bucket_bits & (TILE_BUCKETS - 1)];
    end_stroke(lane, tiler->until);
    Filler filler = begin_filling(layer, sums, lane->strokes.count + TILE_BUCKETS);
    const Stroke *strokes = lane->strokes.items;
    for (size_t i = 0, end = lane->strokes.count; i < end; i++) {
        uint32_t region = strokes[i].region;
        int64_t time = strokes[i].from;
        int64_t until = strokes[i].until;
        for (; until > bucket_end; bucket_end += bucket_ns) {
            if (time < bucket_end) {
                add_time(&filler, (RegionTime){region, bucket_end - time});
                time = bucket_end;
            }
            close_bucket(&filler, count++);
        }
        add_time(&filler, (RegionTime){region, until - time});
    }
    close_bucket(&filler, count);
    end_filling(layer, sums, filler);
    lane->strokes.count = 0;
}

static void end_span(void *context, const Tiler *tiler) {
    ShareLayer *layer = context;
    for (size_t i = 0; i < layer->lanes.count; i++) {
        paint_lane(layer, &layer->lanes.items[i], tiler);
    }
}

static void merge_upwards(ShareLayer *layer, Lane *lane, Tile tile) {
    const LaneSums *sums = lane->sums[tile.level];
    LaneSums *parent = sums_at(lane, tile.level + 1);
    const RegionTime *time = sums->times.items;
    Filler filler = begin_filling(layer, parent, sums->times.count);
    for (int bucket = 0; bucket < TILE_BUCKETS && sums->times.count > 0; bucket += 2) {
        for (const RegionTime *end = time + sums->counts[bucket]; time < end; time++) {
            add_new_time(&filler, *time);
        }
        for (const RegionTime *end = time + sums->counts[bucket + 1]; time < end; time++) {
            add_time(&filler, *time);
        }
        close_bucket(&filler, &parent->counts[tile_parent_bucket(tile, bucket)]);
    }
    end_filling(layer, parent, filler);
}

static void store_tile(ShareLayer *layer, Tile tile, int top_level) {
    guint used_bytes = 0;
    for (size_t i = 0; i < layer->lanes.count; i++) {
        Lane *lane = &layer->lanes.items[i];
        LaneSums *sums = sums_at(lane, tile.level);
        LaneTimes times = {sums->times.items, sums->counts, tile.level - TILE_BUCKET_BITS};
        share_lane_encode(layer->store->blob, times, layer->kind == TILE_LAYER_SHARES);
        if (sums->times.count > 0) {
            used_bytes = layer->store->blob->len;
        }
        if (tile.level < top_level) {
            merge_upwards(layer, lane, tile);
        }
        sums->times.count = 0;
        memset(sums->counts, 0, sizeof sums->counts);
    }
    g_byte_array_set_size(layer->store->blob, used_bytes); /* without the empty lanes at its end */
    tile_store_put(layer->store, layer->kind, tile);
}

static void end_tile(void *context, const Tiler *tiler) {
    int top_level = tile_top_level(tiler->marks.duration_ns);
    int last_level = tiler_is_at_root(tiler) ? top_level : tiler->tile.level;
    for (Tile tile = tiler->tile; tile.level <= last_level; tile.level++) {
        store_tile(context, tile, top_level);
    }
}

static void lane_clear(Lane *lane) {
    g_free(lane->strokes.items);
    for (int level = 0; level < TILE_LEVELS; level++) {
        if (lane->sums[level]) {
            g_free(lane->sums[level]->times.items);
            g_free(lane->sums[level]);
        }
    }
    g_free(lane->sums);
}

ShareLayer share_layer_new(TileLayer kind, TileStore *store, uint32_t region_count) {
    return (ShareLayer){kind, store, .latest = g_new0(uint64_t, region_count), .sums = 1};
}

void share_layer_clear(ShareLayer *layer) {
    g_free(layer->latest);
    g_free(layer->lanes.items);
}

void share_layer_begin(ShareLayer *layer, Marks marks, size_t rows) {
    static const TilerActions ACTIONS = {end_span, end_tile};
    layer->is_active = tiler_begin(&layer->tiler, &ACTIONS, layer, marks, rows);
}

static void add_lanes(ShareLayer *layer, size_t count) {
    while (layer->lanes.count < count) {
        *VECTOR_PUSH(layer->lanes) =
            (Lane){.region = NO_ID, .sums = g_new0(LaneSums *, TILE_LEVELS)};
    }
}

static void show_running(ShareLayer *layer, StepBatch steps) {
    add_lanes(layer, 1);
    Lane *lane = layer->lanes.items;
    Stroke *next = VECTOR_APPEND(lane->strokes, (size_t)(steps.end - steps.first));
    Stroke open = {.from = lane->since, .region = lane->region};
    for (const NestedStep *step = steps.first; step < steps.end; step++) {
        if (G_LIKELY(step->time > open.from && open.region != NO_ID)) {
            *next++ = (Stroke){open.from, step->time, open.region};
        }
        open = (Stroke){.from = step->time, .region = step->running.region};
    }
    lane->strokes.count = (size_t)(next - lane->strokes.items);
    lane->since = open.from;
    lane->region = open.region;
}

static void show_depths(ShareLayer *layer, StepBatch steps) {
    for (const NestedStep *step = steps.first; step < steps.end; step++) {
        if (G_UNLIKELY(step->depth >= layer->lanes.count)) {
            if (step->depth >= TILE_MAX_DEPTHS) {
                continue;
            }
            add_lanes(layer, step->depth + 1);
        }
        Lane *lane = &layer->lanes.items[step->depth];
        if (step->duration_ns == STEP_IS_ENTER) {
            lane->since = step->time;
            lane->region = step->state.region;
        } else {
            end_stroke(lane, step->time);
            lane->region = NO_ID;
        }
    }
}

void share_layer_add(ShareLayer *layer, StepBatch batch) {
    for (StepBatch span; layer->is_active && steps_take_span(&batch, &layer->tiler, &span);) {
        (layer->kind == TILE_LAYER_SHARES ? show_running : show_depths)(layer, span);
    }
}

void share_layer_end(ShareLayer *layer) {
    tiler_finish(&layer->tiler);
    for (; layer->lanes.count > 0; layer->lanes.count--) {
        lane_clear(VECTOR_LAST(layer->lanes));
    }
}
