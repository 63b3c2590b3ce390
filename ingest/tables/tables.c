#include "ingest/tables/large_tables.h"

#include "ingest/record/counter_audit.h"

Tables *tables_new(Recording *recording, const Matches *matches, Output *output) {
    Tables *tables = g_new(Tables, 1);
    *tables = (Tables){
        .recording = recording,
        .matches = matches,
        .series = series_lay_out(recording),
        .message_blocks =
            output_keyed_table(output, "message_blocks", RECORD_SHAPE(MessageBlock, location)),
        .activity_blocks =
            output_keyed_table(output, "activity_blocks", RECORD_SHAPE(ActivityBlock, rows)),
    };
    tables->nesting = nesting_new(recording, tables->series);
    return tables;
}

void tables_free(Tables *tables) {
    g_array_unref(tables->series);
    nesting_clear(&tables->nesting);
    g_free(tables);
}

static int64_t collectives_of(const void *tables, size_t location) {
    return ((const Tables *)tables)->recording->locations[location].collective_count;
}

static int64_t samples_of(const void *tables, size_t series) {
    return g_array_index(((const Tables *)tables)->series, Series, series).samples;
}

static int64_t activities_of(const void *tables, size_t location) {
    return ((const Tables *)tables)->recording->locations[location].activity_count;
}

static int64_t links_of(const void *tables, size_t partition) {
    const Matches *matches = ((const Tables *)tables)->matches;
    return shuffle_count_in(matches->pairs, partition) +
           shuffle_count_in(matches->unmatched, partition);
}

static int64_t attributes_of(const void *tables, size_t partition) {
    return shuffle_count_in(((const Tables *)tables)->recording->attributes, partition);
}

static int holder_of_series(const void *context, size_t series) {
    const Tables *tables = context;
    uint32_t recorder = g_array_index(tables->series, Series, series).parts->recorder;
    return tables->recording->locations[recorder].holder;
}

void tables_plan_states(Tables *tables, StepWatchers watchers, Output *output) {
    nest_plan(&tables->nesting, watchers, output);
}

void tables_plan_rest(Tables *tables, Output *output) {
    uint32_t locations = recording_location_count(tables->recording);
    JobPlaces holders = location_places(tables->recording);
    output_plan(output, write_samples, tables, tables->series->len, samples_of,
                (JobPlaces){holder_of_series, tables});
    output_plan(output, write_messages, tables, SHUFFLE_PARTITIONS, links_of,
                shuffle_places(tables->matches->pairs));
    output_plan(output, write_collectives, tables, locations, collectives_of, holders);
    output_plan(output, write_activities, tables, locations, activities_of, holders);
    output_plan(output, write_attributes, tables, SHUFFLE_PARTITIONS, attributes_of,
                shuffle_places(tables->recording->attributes));
}

void tables_gather(Tables *tables) {
    Recording *recording = tables->recording;
    Ranks *ranks = recording->workers->ranks;
    gather_sums(ranks, ITEMS_OF(tables->nesting.exclusive_ns, recording_region_count(recording)));
    gather_set_fields(
        ranks, FIELDS_OF(recording->locations, recording_location_count(recording), max_depth));
    counter_reports_gather(recording);
    findings_gather(&recording->findings, ranks);
}
