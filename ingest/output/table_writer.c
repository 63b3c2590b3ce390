#include "ingest/output/table_writer.h"

#include "ingest/output/table_tree.h"

enum {
    /* How much of a record stays in its leaf, as the format prescribes. */
    MAX_LOCAL_BYTES = PAGE_BYTES - 35,
    MIN_LOCAL_BYTES = (PAGE_BYTES - 12) * 32 / 255 - 23,
    OVERFLOW_BYTES = PAGE_BYTES - PAGE_NUMBER_BYTES,
};

/* The others stay, so that the next write is a whole block. */
static void write_some_leaves(TableWriter *writer) {
    PageStore *store = writer->table->store;
    Node *leaves = &g_array_index(writer->leaves, Node, writer->leaves->len - writer->buffered);
    SlotRange claim = page_store_claim_some(store, writer->buffered);
    for (guint i = 0; i < claim.count; i++) {
        leaves[i].slot = claim.slot + i;
    }
    page_store_write_slots(store, claim.slot, writer->pages[0], claim.count);
    page_store_write_back(store, claim.slot, claim.count);
    writer->buffered -= claim.count;
    memmove(writer->pages, writer->pages + claim.count, writer->buffered * sizeof *writer->pages);
}

static void end_leaf(TableWriter *writer) {
    Node leaf = {.last_id = writer->last_id};
    leaf.cells_start = lay_out_page(&writer->cells, LEAF_TYPE, LEAF_HEADER_BYTES,
                                    writer->pages[writer->buffered++]);
    g_array_append_val(writer->leaves, leaf);
    if (writer->buffered == PAGES_OF_A_BLOCK) {
        write_some_leaves(writer);
    }
}

void table_writer_turn_page(TableWriter *writer, size_t cell_size) {
    const uint8_t *cell = writer->cells.bytes + writer->cells.used;
    end_leaf(writer);
    memmove(writer->cells.bytes, cell, cell_size);
}

void table_writer_spell_id(TableWriter *writer, int64_t id) {
    writer->id_length = (size_t)(put_varint(writer->id_bytes, (uint64_t)id) - writer->id_bytes);
}

TableWriter *table_writer_new(PagedTable *table) {
    TableWriter *writer = g_new(TableWriter, 1); /* not cleared: most writers touch few pages */
    writer->table = table;
    writer->row_id = -1;
    writer->cells.used = 0;
    writer->cells.count = 0;
    writer->leaves = g_array_new(FALSE, FALSE, sizeof(Node));
    writer->long_record = g_byte_array_new();
    writer->buffered = 0;
    return writer;
}

void table_writer_close(TableWriter *writer) {
    if (writer->cells.count > 0) {
        end_leaf(writer);
    }
    while (writer->buffered > 0) {
        write_some_leaves(writer);
    }
    for (guint i = 0; i < writer->leaves->len; i++) {
        Node node = g_array_index(writer->leaves, Node, i);
        row_sorter_add(writer->table->leaves,
                       &(Leaf){writer->table->root_page, node.last_id, node.slot}, 1);
    }
    g_array_unref(writer->leaves);
    g_byte_array_unref(writer->long_record);
    g_free(writer);
}

BlankPlace table_writer_end_with_blanks(TableWriter *writer, Row row, const uint8_t *blank) {
    size_t from_end = (size_t)(row.value - blank);
    table_writer_end(writer, row);
    return (BlankPlace){writer->leaves->len, (uint32_t)(writer->cells.used - from_end)};
}

void table_writer_fill(TableWriter *writer, BlankPlace place, const int64_t *values, size_t count) {
    int64_t big_endian[ROW_MAX_BYTES / sizeof(int64_t)];
    size_t size = count * sizeof(int64_t);
    for (size_t i = 0; i < count; i++) {
        big_endian[i] = GINT64_TO_BE(values[i]);
    }
    if (place.leaf == writer->leaves->len) {
        memcpy(writer->cells.bytes + place.offset, big_endian, size);
        return;
    }
    Node leaf = g_array_index(writer->leaves, Node, place.leaf);
    uint32_t in_page = leaf.cells_start + place.offset;
    guint first_buffered = writer->leaves->len - writer->buffered;
    if (place.leaf >= first_buffered) {
        memcpy(writer->pages[place.leaf - first_buffered] + in_page, big_endian, size);
    } else {
        page_store_write(writer->table->store, big_endian, size,
                         page_offset(page_of_slot(leaf.slot)) + in_page);
    }
}

static size_t local_bytes(size_t record_bytes) {
    if (record_bytes <= MAX_LOCAL_BYTES) {
        return record_bytes;
    }
    size_t local = MIN_LOCAL_BYTES + (record_bytes - MIN_LOCAL_BYTES) % OVERFLOW_BYTES;
    return local <= MAX_LOCAL_BYTES ? local : MIN_LOCAL_BYTES;
}

/* Writes a chain of overflow pages, and returns the first. */
static uint32_t write_overflow(PageStore *store, const uint8_t *data, size_t size) {
    size_t count = (size + OVERFLOW_BYTES - 1) / OVERFLOW_BYTES;
    uint32_t slot = page_store_claim(store, count);
    g_autofree uint8_t *pages = g_malloc0_n(count, PAGE_BYTES);
    for (size_t i = 0; i < count; i++) {
        uint8_t *page = pages + i * PAGE_BYTES;
        size_t done = i * OVERFLOW_BYTES;
        put_32(page, i + 1 < count ? page_of_slot(slot + i + 1) : 0);
        memcpy(page + PAGE_NUMBER_BYTES, data + done, MIN(size - done, (size_t)OVERFLOW_BYTES));
    }
    page_store_write_slots(store, slot, pages, count);
    return page_of_slot(slot);
}

/* Joins the begun row and the further columns in `writer->long_record`. */
static void build_long_record(TableWriter *writer, Row row, const LongColumn *columns,
                              size_t count) {
    g_assert(count <= MAX_LONG_COLUMNS);
    uint8_t header[ROW_MAX_BYTES + MAX_LONG_COLUMNS * MAX_VARINT_BYTES];
    uint8_t *next = mempcpy(header, row.record, row.record[0]);
    for (size_t i = 0; i < count; i++) {
        next = put_varint(next, columns[i].type + 2 * columns[i].size);
    }
    g_assert(next - header <= ROW_MAX_BYTES);
    header[0] = (uint8_t)(next - header);
    GByteArray *record = g_byte_array_set_size(writer->long_record, 0);
    g_byte_array_append(record, header, header[0]);
    g_byte_array_append(record, row.type, (guint)(row.value - row.type));
    for (size_t i = 0; i < count; i++) {
        g_byte_array_append(record, columns[i].data, (guint)columns[i].size);
    }
}

void table_writer_end_long(TableWriter *writer, Row row, const LongColumn *columns, size_t count) {
    build_long_record(writer, row, columns, count);
    const GByteArray *record = writer->long_record;
    size_t local = local_bytes(record->len);
    uint8_t *next = put_varint(writer->cells.bytes + writer->cells.used, record->len);
    next = mempcpy(put_varint(next, (uint64_t)writer->row_id), record->data, local);
    if (local < record->len) {
        put_32(next,
               write_overflow(writer->table->store, record->data + local, record->len - local));
        next += PAGE_NUMBER_BYTES;
    }
    table_writer_end_cell(writer, next);
}
