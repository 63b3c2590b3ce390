#include "ingest/clocks/dependencies.h"

#include "ingest/match/collective_groups.h"

enum {
    KIND_BITS = 2,
    EFFECT_COUNT_BITS = 32 - KIND_BITS,
};

/* The causes and then the effects follow it. */
typedef struct {
    uint32_t cause_count;
    uint32_t effect_count : EFFECT_COUNT_BITS;
    uint32_t kind : KIND_BITS;
} Header;

typedef struct {
    Dependencies *dependencies;
    const CollectiveGroups *groups;
    const Matches *matches;
} Source;

static SpoolWriter open_writer(const Dependencies *dependencies) {
    return (SpoolWriter){.spool = dependencies->spool, .piece_size = SPOOL_LARGE_PIECE};
}

static void write_collective(void *writer, const CollectivePart *parts, size_t count) {
    Header *header = (Header *)spool_reserve(writer, sizeof(Header) + 2 * count * sizeof(Moment));
    Moment *causes = (Moment *)(header + 1);
    Moment *next = causes;
    for (size_t i = 0; i < count; i++) {
        if (collective_part_is_cause(&parts[i])) {
            *next++ = (Moment){parts[i].start, parts[i].location};
        }
    }
    const Moment *effects = next;
    for (size_t i = 0; i < count; i++) {
        if (collective_part_is_effect(&parts[i])) {
            *next++ = (Moment){parts[i].end, parts[i].location};
        }
    }
    if (effects > causes && next > effects) {
        bool is_mutual = next == causes + 2 * count;
        *header = (Header){(uint32_t)(effects - causes), (uint32_t)(next - effects),
                           is_mutual ? DEPENDENCY_MUTUAL : DEPENDENCY_COLLECTIVE};
        spool_commit(writer, (const uint8_t *)next);
    }
}

static void write_collectives(void *context, int worker G_GNUC_UNUSED, size_t partition) {
    const Source *source = context;
    SpoolWriter writer = open_writer(source->dependencies);
    collective_groups_visit(source->groups, partition, write_collective, &writer);
    source->dependencies->runs[SHUFFLE_PARTITIONS + partition] = spool_finish(&writer);
}

Dependencies dependencies_of_collectives(Recording *recording) {
    Dependencies dependencies = {
        .recording = recording,
        .spool = spool_new(recording->scratch, &recording->workers->failure),
    };
    g_autoptr(CollectiveGroups) groups = collective_groups_new(recording);
    workers_run(recording->workers, SHUFFLE_PARTITIONS, write_collectives,
                &(Source){&dependencies, .groups = groups});
    return dependencies;
}

static void write_messages(void *context, int worker G_GNUC_UNUSED, size_t partition) {
    const Source *source = context;
    SpoolWriter writer = open_writer(source->dependencies);
    g_autoptr(SortedRecords) sorted =
        shuffle_sort(source->matches->pairs, partition, SHUFFLE_SORT_BYTES);
    g_autoptr(RecordCursor) cursor = record_cursor_new(sorted);
    for (const Link *link; (link = record_cursor_next(cursor));) {
        struct {
            Header header;
            Moment send;
            Moment receive;
        } record = {{1, 1, DEPENDENCY_MESSAGE},
                    {link->time, link->location},
                    {link->peer_time, link->peer}};
        spool_append(&writer, &record, sizeof record);
    }
    source->dependencies->runs[partition] = spool_finish(&writer);
}

void dependencies_add_messages(Dependencies *dependencies, const Matches *matches) {
    workers_run(dependencies->recording->workers, SHUFFLE_PARTITIONS, write_messages,
                &(Source){dependencies, .matches = matches});
}

void dependencies_clear(Dependencies *dependencies) {
    for (size_t run = 0; run < DEPENDENCY_RUNS; run++) {
        spool_run_free(dependencies->runs[run]);
    }
    spool_free(dependencies->spool);
}

bool dependency_read(SpoolReader *reader, Dependency *dependency) {
    const Header *header = spool_take(reader, sizeof *header);
    if (!header) {
        return false;
    }
    size_t count = (size_t)header->cause_count + header->effect_count;
    const Moment *moments = spool_take(reader, count * sizeof *moments);
    *dependency = (Dependency){header->kind, header->cause_count, header->effect_count, moments,
                               moments + header->cause_count};
    return true;
}
