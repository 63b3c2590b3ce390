/* A sample is a varint of the ticks since the last, a byte for its form, and then a varint of the
 * difference to the last integer, or a double. */
#include "ingest/record/samples.h"

#include <math.h>

typedef enum {
    FORM_RISE,
    FORM_FALL,
    FORM_REAL
} SampleForm;

enum {
    MAX_SAMPLE_BYTES = 2 * VARINT_MAX_BYTES + 1
};

typedef struct OpenSeries {
    uint64_t key;
    SeriesPart part;
    SpoolWriter writer;
    uint64_t last_time;
    uint64_t last_integer;
} OpenSeries;

void sample_recorder_init(SampleRecorder *recorder, TrackContext *context) {
    recorder->context = context;
    recorder->series = key_table_new(g_free);
}

void sample_recorder_clear(SampleRecorder *recorder) {
    g_hash_table_unref(recorder->series);
}

static OpenSeries *open_series(SampleRecorder *recorder, uint64_t key) {
    OpenSeries *series = g_hash_table_lookup(recorder->series, GSIZE_TO_POINTER(key));
    if (!series) {
        const TrackContext *context = recorder->context;
        series = g_new(OpenSeries, 1);
        *series = (OpenSeries){
            .key = key,
            .part = {.counter = key_high(key),
                     .location = key_low(key),
                     .recorder = context->location},
            .writer = {.spool = context->recording->spool, .piece_size = SPOOL_SMALL_PIECE},
        };
        g_hash_table_insert(recorder->series, GSIZE_TO_POINTER(key), series);
    }
    return series;
}

static uint8_t *put_value(uint8_t *next, OpenSeries *series, const SampleEvent *event) {
    if (!event->is_integer) {
        *next++ = FORM_REAL;
        return mempcpy(next, &event->real, sizeof event->real);
    }
    uint64_t rise = (uint64_t)event->integer - series->last_integer;
    series->last_integer = (uint64_t)event->integer;
    *next++ = (int64_t)rise < 0 ? FORM_FALL : FORM_RISE;
    return varint_put(next, (int64_t)rise < 0 ? -rise : rise);
}

static void survey_add(SeriesSurvey *survey, double value) {
    if (isnan(value)) {
        return;
    }
    if (survey->numbers++ > 0) {
        survey->rises += value > survey->last;
        survey->falls += value < survey->last;
    }
    survey->last = value;
}

void sample_recorder_add(SampleRecorder *recorder, const SampleEvent *event) {
    const TrackContext *context = recorder->context;
    uint32_t location = event->location == NO_ID ? context->location
                                                 : track_context_file_id(context, event->location);
    uint64_t key = key_of_pair(event->counter, location);
    OpenSeries **recent = &recorder->recent[event->counter % RECENT_SERIES];
    if (G_UNLIKELY(!*recent || (*recent)->key != key)) {
        *recent = open_series(recorder, key);
    }
    OpenSeries *series = *recent;
    uint8_t *next = spool_reserve(&series->writer, MAX_SAMPLE_BYTES);
    next = varint_put(next, (uint64_t)context->time - series->last_time);
    spool_commit(&series->writer, put_value(next, series, event));
    series->last_time = (uint64_t)context->time;
    survey_add(&series->part.survey, event->is_integer ? (double)event->integer : event->real);
    marks_note(&series->part.marks, ++series->part.count, context->time);
}

static gboolean hand_over(gpointer key G_GNUC_UNUSED, gpointer value, gpointer data) {
    OpenSeries *series = value;
    Recording *recording = data;
    series->part.samples = spool_finish(&series->writer);
    g_mutex_lock(&recording->series_lock);
    g_array_append_val(recording->series_parts, series->part);
    g_mutex_unlock(&recording->series_lock);
    return TRUE;
}

void sample_recorder_finish(SampleRecorder *recorder) {
    g_hash_table_foreach_remove(recorder->series, hand_over, recorder->context->recording);
    memset(recorder->recent, 0, sizeof recorder->recent);
}

bool sample_read(SpoolReader *reader, Sample *sample) {
    if (!spool_has_record(reader)) {
        return false;
    }
    ByteReader *bytes = &reader->bytes;
    sample->time = (int64_t)((uint64_t)sample->time + varint_get(bytes));
    SampleForm form = *bytes->next++;
    sample->is_integer = form != FORM_REAL;
    if (sample->is_integer) {
        uint64_t change = varint_get(bytes);
        sample->integer =
            (int64_t)((uint64_t)sample->integer + (form == FORM_FALL ? -change : change));
        sample->real = (double)sample->integer;
    } else {
        memcpy(&sample->real, spool_take(reader, sizeof sample->real), sizeof sample->real);
    }
    return true;
}
