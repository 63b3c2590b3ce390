/* Writes `collectives`. */
#include "ingest/tables/large_tables.h"

enum {
    COLLECTIVE_COLUMNS = 9
};

static const char *const OPERATION_NAMES[] = {
    [COLLECTIVE_BARRIER] = "barrier",     [COLLECTIVE_BCAST] = "bcast",
    [COLLECTIVE_SCATTER] = "scatter",     [COLLECTIVE_GATHER] = "gather",
    [COLLECTIVE_REDUCE] = "reduce",       [COLLECTIVE_ALLGATHER] = "allgather",
    [COLLECTIVE_ALLTOALL] = "alltoall",   [COLLECTIVE_ALLTOALLV] = "alltoallv",
    [COLLECTIVE_ALLREDUCE] = "allreduce", [COLLECTIVE_REDUCE_SCATTER] = "reduce_scatter",
    [COLLECTIVE_SCAN] = "scan",           [COLLECTIVE_OTHER] = "other",
};

static void write_location(const Recording *recording, TableWriter *writer, size_t location) {
    const RecordedLocation *recorded = &recording->locations[location];
    g_auto(SpoolReader) reader = {.spool = recording->spool, .run = recorded->collectives};
    int64_t id = recorded->first_collective;
    Clock clock = recorded->clock;
    for (const RecordedCollective *part; (part = spool_take(&reader, sizeof *part));) {
        Row row = table_writer_begin(writer, id++, COLLECTIVE_COLUMNS);
        row_integer(&row, (int64_t)location);
        row_short_text(&row, OPERATION_NAMES[part->operation]);
        row_optional_id(&row, part->communicator);
        row_integer(&row, part->sequence);
        row_optional_id(&row, part->root);
        row_integer(&row, clock_ns(&clock, part->start));
        row_integer(&row, clock_ns(&clock, part->end));
        row_integer(&row, part->bytes_sent);
        row_integer(&row, part->bytes_received);
        table_writer_end(writer, row);
    }
}

void write_collectives(const OutputJob *job) {
    g_autoptr(TableWriter) writer = table_writer_new(job->output->tables[TABLE_COLLECTIVES]);
    for (size_t location = job->items.first; location < job->items.end; location++) {
        write_location(job->output->recording, writer, location);
    }
}
