#include "ingest/output/page_writer.h"

#include "ingest/base/file_io.h"
#include "ingest/base/keys.h"
#include "schema/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    PAGE_BYTES = TRACE_FILE_PAGE_SIZE,
    LOCK_PAGE = (1 << 30) / PAGE_BYTES + 1, /* SQLite keeps the page at 1 GiB empty */
    BUFFERED_PAGES = 64,
    RELEASE_STEP_PAGES = (8 << 20) / PAGE_BYTES,
    CACHED_PAGES = (128 << 20) / PAGE_BYTES,

    FILE_PAGE_COUNT = 28, /* offsets in the file's header */
    FILE_FIRST_FREE_PAGE = 32,
    FILE_FREE_PAGE_COUNT = 36,

    MIN_CELL_BYTES = 4,
    MAX_CELLS = PAGE_BYTES / (MIN_CELL_BYTES + POINTER_BYTES),
    MAX_CHILDREN = (PAGE_BYTES - INTERIOR_HEADER_BYTES) /
                   (POINTER_BYTES + PAGE_NUMBER_BYTES + MAX_VARINT_BYTES),

    /* How much of a record stays in its leaf, as the format prescribes. */
    MAX_LOCAL_BYTES = PAGE_BYTES - 35,
    MIN_LOCAL_BYTES = (PAGE_BYTES - 12) * 32 / 255 - 23,
    OVERFLOW_BYTES = PAGE_BYTES - PAGE_NUMBER_BYTES,
};

/* Pages are claimed as slots, which are page numbers as they would be without LOCK_PAGE. */
struct PageFile {
    int fd;
    Failure *failure;
    atomic_uint next_slot;
    GPtrArray *tables;
    uint32_t first_free_page;
    uint32_t free_pages;
};

typedef struct {
    int64_t last_id;
    uint32_t slot;
    uint32_t cells_start;
} Node;

struct PagedTable {
    PageFile *file;
    uint32_t root_page;
    GMutex lock;
    GArray *leaves; /* Node */
};

/* The cells of an unfinished page, and room for one that turns out not to fit. A page must end
 * with its cells, in any order, so they are gathered forwards and moved there in one piece. */
typedef struct {
    uint8_t bytes[2 * PAGE_BYTES];
    uint16_t offsets[MAX_CELLS];
    size_t used;
    size_t count;
} Cells;

struct TableWriter {
    PagedTable *table;
    Cells cells;
    int64_t last_id; /* in `cells` */
    int64_t row_id;  /* of the row being built */
    uint8_t *record; /* of the row being built */
    GByteArray *long_record;
    GArray *leaves; /* Node; the last `buffered` are in `pages`, and have no slot yet */
    guint buffered;
    uint8_t pages[BUFFERED_PAGES][PAGE_BYTES];
};

static void put_16(uint8_t *out, size_t value) {
    uint16_t big_endian = GUINT16_TO_BE((uint16_t)value);
    memcpy(out, &big_endian, sizeof big_endian);
}

static void put_32(uint8_t *out, uint32_t value) {
    uint32_t big_endian = GUINT32_TO_BE(value);
    memcpy(out, &big_endian, sizeof big_endian);
}

/* SQLite's varint, highest bits first, for values below 2^56. */
static uint8_t *put_varint(uint8_t *out, uint64_t value) {
    enum {
        BITS = 7,
        MORE = 0x80
    };
    for (int shift = (int)(g_bit_storage(value) - 1) / BITS * BITS; shift > 0; shift -= BITS) {
        *out++ = (uint8_t)(value >> shift | MORE);
    }
    *out++ = value & (MORE - 1);
    return out;
}

static uint32_t page_of_slot(uint32_t slot) {
    return slot + (slot >= LOCK_PAGE);
}

static int64_t page_offset(uint32_t page) {
    return (int64_t)(page - 1) * PAGE_BYTES;
}

static void write_bytes(PageFile *file, const void *data, size_t size, int64_t offset) {
    if (!write_at(file->fd, data, size, offset)) {
        failure_from_errno(file->failure, "write the trace file");
    }
}

static uint32_t claim_slots(PageFile *file, size_t count) {
    return atomic_fetch_add(&file->next_slot, (unsigned)count);
}

static void write_slots(PageFile *file, uint32_t slot, const uint8_t *pages, size_t count) {
    size_t before_lock = slot < LOCK_PAGE ? MIN(count, (size_t)(LOCK_PAGE - slot)) : 0;
    write_bytes(file, pages, before_lock * PAGE_BYTES, page_offset(slot));
    write_bytes(file, pages + before_lock * PAGE_BYTES, (count - before_lock) * PAGE_BYTES,
                page_offset(page_of_slot(slot + before_lock)));
}

static void cells_add(Cells *cells, size_t size) {
    cells->offsets[cells->count++] = (uint16_t)cells->used;
    cells->used += size;
}

/* Empties `cells` into a page, and returns where they start in it. */
static uint32_t lay_out_page(Cells *cells, uint8_t type, uint8_t *page) {
    size_t start = PAGE_BYTES - cells->used;
    uint8_t *pointers = page + (type == LEAF_TYPE ? LEAF_HEADER_BYTES : INTERIOR_HEADER_BYTES);
    memset(page, 0, start);
    page[0] = type;
    put_16(page + PAGE_CELL_COUNT, cells->count);
    put_16(page + PAGE_CELLS_START, start);
    for (size_t i = 0; i < cells->count; i++) {
        put_16(pointers + i * POINTER_BYTES, start + cells->offsets[i]);
    }
    memcpy(page + start, cells->bytes, cells->used);
    cells->used = 0;
    cells->count = 0;
    return (uint32_t)start;
}

/* Most of a large file is never read. Without its pages in the system's cache, the next writes
 * reuse warm memory, and other traces stay cached. Only what is on disk can be released. */
static void release_old_pages(const PageFile *file, uint32_t slot, size_t count) {
    const uint32_t released = 2 * RELEASE_STEP_PAGES; /* steps overlap, so that none is missed */
    if (slot <= CACHED_PAGES + released || slot % RELEASE_STEP_PAGES >= count) {
        return;
    }
    off_t start = page_offset(slot - CACHED_PAGES - released);
    off_t size = (off_t)released * PAGE_BYTES;
    /* This takes a failed write's error, which the final sync would then not see. */
    if (sync_file_range(file->fd, start, size, SYNC_FILE_RANGE_WRITE_AND_WAIT) != 0 &&
        errno != ENOSYS) {
        failure_from_errno(file->failure, "write the trace file");
    }
    posix_fadvise(file->fd, start, size, POSIX_FADV_DONTNEED);
}

static void write_buffered_leaves(TableWriter *writer) {
    PageFile *file = writer->table->file;
    uint32_t slot = claim_slots(file, writer->buffered);
    guint first = writer->leaves->len - writer->buffered;
    for (guint i = 0; i < writer->buffered; i++) {
        g_array_index(writer->leaves, Node, first + i).slot = slot + i;
    }
    write_slots(file, slot, writer->pages[0], writer->buffered);
    /* Let the disk work while we do, so that the final sync has little left. */
    sync_file_range(file->fd, page_offset(slot), (off_t)writer->buffered * PAGE_BYTES,
                    SYNC_FILE_RANGE_WRITE);
    release_old_pages(file, slot, writer->buffered);
    writer->buffered = 0;
}

static void end_leaf(TableWriter *writer) {
    Node leaf = {.last_id = writer->last_id};
    leaf.cells_start = lay_out_page(&writer->cells, LEAF_TYPE, writer->pages[writer->buffered++]);
    g_array_append_val(writer->leaves, leaf);
    if (writer->buffered == BUFFERED_PAGES) {
        write_buffered_leaves(writer);
    }
}

/* Takes in the cell that was built after the others and reaches to `end`. */
static void end_cell(TableWriter *writer, const uint8_t *end) {
    Cells *cells = &writer->cells;
    const uint8_t *cell = cells->bytes + cells->used;
    size_t size = (size_t)(end - cell);
    size_t needed = LEAF_HEADER_BYTES + (cells->count + 1) * POINTER_BYTES + cells->used + size;
    if (G_UNLIKELY(needed > PAGE_BYTES)) {
        end_leaf(writer);
        memmove(cells->bytes, cell, size);
    }
    cells_add(cells, size);
    writer->last_id = writer->row_id;
}

TableWriter *table_writer_new(PagedTable *table) {
    TableWriter *writer = g_new(TableWriter, 1); /* not cleared: most writers touch few pages */
    writer->table = table;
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
    if (writer->buffered > 0) {
        write_buffered_leaves(writer);
    }
    g_mutex_lock(&writer->table->lock);
    g_array_append_vals(writer->table->leaves, writer->leaves->data, writer->leaves->len);
    g_mutex_unlock(&writer->table->lock);
    g_array_unref(writer->leaves);
    g_byte_array_unref(writer->long_record);
    g_free(writer);
}

Row table_writer_begin(TableWriter *writer, int64_t id, int columns) {
    uint8_t *after_length = writer->cells.bytes + writer->cells.used + 1;
    uint8_t *record = put_varint(after_length, (uint64_t)id);
    int header_bytes = 2 + columns;
    record[0] = (uint8_t)header_bytes;
    record[1] = SERIAL_NULL; /* the id is stored only as the cell's key */
    writer->row_id = id;
    writer->record = record;
    return (Row){.type = record + 2, .value = record + header_bytes};
}

void table_writer_end(TableWriter *writer, Row row) {
    ptrdiff_t size = row.value - writer->record;
    g_assert(size <= ROW_MAX_BYTES && row.type == writer->record + writer->record[0]);
    writer->cells.bytes[writer->cells.used] = (uint8_t)size;
    end_cell(writer, row.value);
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
        write_bytes(writer->table->file, big_endian, size,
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
static uint32_t write_overflow(PageFile *file, const uint8_t *data, size_t size) {
    size_t count = (size + OVERFLOW_BYTES - 1) / OVERFLOW_BYTES;
    uint32_t slot = claim_slots(file, count);
    g_autofree uint8_t *pages = g_malloc0_n(count, PAGE_BYTES);
    for (size_t i = 0; i < count; i++) {
        uint8_t *page = pages + i * PAGE_BYTES;
        size_t done = i * OVERFLOW_BYTES;
        put_32(page, i + 1 < count ? page_of_slot(slot + i + 1) : 0);
        memcpy(page + PAGE_NUMBER_BYTES, data + done, MIN(size - done, (size_t)OVERFLOW_BYTES));
    }
    write_slots(file, slot, pages, count);
    return page_of_slot(slot);
}

/* Joins the begun row and the further columns in `writer->long_record`. */
static void build_long_record(TableWriter *writer, Row row, const LongColumn *columns,
                              size_t count) {
    g_assert(count <= MAX_LONG_COLUMNS);
    uint8_t header[ROW_MAX_BYTES + MAX_LONG_COLUMNS * MAX_VARINT_BYTES];
    uint8_t *next = mempcpy(header, writer->record, writer->record[0]);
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
               write_overflow(writer->table->file, record->data + local, record->len - local));
        next += PAGE_NUMBER_BYTES;
    }
    end_cell(writer, next);
}

static void write_interior(PageFile *file, const Node *children, size_t count, uint32_t number) {
    Cells cells = {.count = 0};
    for (size_t i = 0; i + 1 < count; i++) {
        uint8_t *cell = cells.bytes + cells.used;
        put_32(cell, page_of_slot(children[i].slot));
        uint8_t *end = put_varint(cell + PAGE_NUMBER_BYTES, (uint64_t)children[i].last_id);
        cells_add(&cells, (size_t)(end - cell));
    }
    uint8_t page[PAGE_BYTES];
    lay_out_page(&cells, INTERIOR_TYPE, page);
    put_32(page + PAGE_LAST_CHILD, page_of_slot(children[count - 1].slot));
    write_bytes(file, page, sizeof page, page_offset(number));
}

/* Replaces nodes with their parents, and returns how many those are. Children are spread evenly,
 * since a page must not be left with only one. */
static size_t write_parents(PageFile *file, Node *nodes, size_t count) {
    size_t parents = (count + MAX_CHILDREN - 1) / MAX_CHILDREN;
    uint32_t slot = claim_slots(file, parents);
    for (size_t i = 0; i < parents; i++) {
        size_t first = count * i / parents;
        size_t end = count * (i + 1) / parents;
        write_interior(file, nodes + first, end - first, page_of_slot(slot + i));
        nodes[i] = (Node){.last_id = nodes[end - 1].last_id, .slot = slot + i};
    }
    return parents;
}

/* An only leaf must be the root. Every page must be accounted for, so its old one is freed. */
static void move_to_root(const PagedTable *table, uint32_t number) {
    PageFile *file = table->file;
    uint8_t page[PAGE_BYTES];
    if (!read_at(file->fd, page, sizeof page, page_offset(number))) {
        failure_from_errno(file->failure, "read the trace file");
        return;
    }
    write_bytes(file, page, sizeof page, page_offset(table->root_page));
    memset(page, 0, sizeof page);
    put_32(page, file->first_free_page);
    write_bytes(file, page, sizeof page, page_offset(number));
    file->first_free_page = number;
    file->free_pages++;
}

static int compare_nodes(gconstpointer a, gconstpointer b) {
    return order_of(((const Node *)a)->last_id, ((const Node *)b)->last_id);
}

static void finish_table(gpointer data) {
    PagedTable *table = data;
    g_array_sort(table->leaves, compare_nodes);
    Node *nodes = (Node *)table->leaves->data;
    size_t count = table->leaves->len;
    while (count > MAX_CHILDREN) {
        count = write_parents(table->file, nodes, count);
    }
    if (count == 1) {
        move_to_root(table, page_of_slot(nodes[0].slot));
    } else if (count > 1) {
        write_interior(table->file, nodes, count, table->root_page);
    }
    g_array_unref(table->leaves);
    g_free(table);
}

PageFile *page_file_open(const char *path, Failure *failure) {
    PageFile *file = g_new0(PageFile, 1);
    file->failure = failure;
    file->tables = g_ptr_array_new_with_free_func(finish_table);
    file->fd = open(path, O_RDWR | O_CLOEXEC);
    if (file->fd < 0) {
        failure_from_errno(failure, "open the trace file");
        return file;
    }
    uint32_t pages = (uint32_t)(lseek(file->fd, 0, SEEK_END) / PAGE_BYTES);
    file->next_slot = pages + (pages < LOCK_PAGE);
    return file;
}

PagedTable *page_file_table(PageFile *file, uint32_t root_page) {
    PagedTable *table = g_new0(PagedTable, 1);
    table->file = file;
    table->root_page = root_page;
    table->leaves = g_array_new(FALSE, FALSE, sizeof(Node));
    g_ptr_array_add(file->tables, table);
    return table;
}

static void write_header_field(PageFile *file, int offset, uint32_t value) {
    uint8_t bytes[sizeof value];
    put_32(bytes, value);
    write_bytes(file, bytes, sizeof bytes, offset);
}

void page_file_close(PageFile *file) {
    g_ptr_array_unref(file->tables);
    write_header_field(file, FILE_PAGE_COUNT, page_of_slot(file->next_slot - 1));
    if (file->free_pages > 0) { /* a new file has none of its own */
        write_header_field(file, FILE_FIRST_FREE_PAGE, file->first_free_page);
        write_header_field(file, FILE_FREE_PAGE_COUNT, file->free_pages);
    }
    if (file->fd >= 0 && close(file->fd) != 0) {
        failure_from_errno(file->failure, "write the trace file");
    }
    g_free(file);
}
