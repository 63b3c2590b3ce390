/* Unlike in a table with rowids, the interior pages hold rows too: the one between two children is
 * in neither. */
#include "ingest/output/key_tree.h"

#include "ingest/output/row.h"

enum {
    LEAF_LEVEL = 0,
    MAX_LEVELS = 16, /* a page holds 30 rows or more, so these outlast any file */
    MAX_COLUMNS = (ROW_MAX_BYTES - 1) / (1 + sizeof(int64_t)),
    KEY_LEAF_TYPE = 10,
    KEY_INTERIOR_TYPE = 2,
};

/* The open page of each level. */
typedef struct {
    PageStore *store;
    int height;
    Cells levels[MAX_LEVELS];
} KeyTree;

/* A row with its length before it. Above the leaves, a cell also names the child to its left. */
typedef struct {
    uint32_t child;
    const uint8_t *bytes;
    size_t size;
} Entry;

static size_t child_bytes(int level) {
    return level == LEAF_LEVEL ? 0 : PAGE_NUMBER_BYTES;
}

static void write_page(KeyTree *tree, int level, uint32_t last_child, uint32_t number) {
    uint8_t page[PAGE_BYTES];
    if (level == LEAF_LEVEL) {
        lay_out_page(&tree->levels[level], KEY_LEAF_TYPE, LEAF_HEADER_BYTES, page);
    } else {
        lay_out_page(&tree->levels[level], KEY_INTERIOR_TYPE, INTERIOR_HEADER_BYTES, page);
        put_32(page + PAGE_LAST_CHILD, last_child);
    }
    page_store_write(tree->store, page, sizeof page, page_offset(number));
}

static uint32_t claim_page(const KeyTree *tree) {
    return page_of_slot(page_store_claim(tree->store, 1));
}

/* Its bytes last until the next cell is added. */
static Entry take_last_entry(Cells *cells, int level) {
    size_t start = cells->offsets[--cells->count];
    const uint8_t *cell = cells->bytes + start;
    Entry entry = {level == LEAF_LEVEL ? 0 : get_32(cell), cell + child_bytes(level),
                   cells->used - start - child_bytes(level)};
    cells->used = start;
    return entry;
}

/* A full page gives its last row to its parent, and the new row begins the next. So no page is ever
 * left empty. */
static void add_entry(KeyTree *tree, int level, Entry entry) {
    Cells *cells = &tree->levels[level];
    size_t size = child_bytes(level) + entry.size;
    tree->height = MAX(tree->height, level + 1);
    if (!cells_have_room(cells, INTERIOR_HEADER_BYTES, size)) {
        Entry last = take_last_entry(cells, level);
        uint32_t page = claim_page(tree);
        write_page(tree, level, last.child, page);
        add_entry(tree, level + 1, (Entry){page, last.bytes, last.size});
    }
    put_32(cells->bytes + cells->used, entry.child);
    memcpy(cells->bytes + cells->used + child_bytes(level), entry.bytes, entry.size);
    cells_add(cells, size);
}

static void add_row(KeyTree *tree, const int64_t *values, int columns) {
    uint8_t bytes[1 + ROW_MAX_BYTES + sizeof(int64_t)];
    Row row = row_begin(bytes + 1, columns);
    for (int column = 0; column < columns; column++) {
        row_integer(&row, values[column]);
    }
    bytes[0] = (uint8_t)(row.value - row.record);
    add_entry(tree, LEAF_LEVEL, (Entry){0, bytes, (size_t)(row.value - bytes)});
}

static void add_rows(KeyTree *tree, RowSorter *rows) {
    RecordShape shape = row_sorter_shape(rows);
    g_assert(shape.words <= MAX_COLUMNS);
    int64_t last[MAX_COLUMNS] = {0};
    for (const int64_t *values; (values = row_sorter_next(rows));) {
        g_assert(tree->height == 0 || records_compare(last, values, 0, shape.key_words) < 0);
        memcpy(last, values, (size_t)shape.key_words * sizeof *last);
        add_row(tree, values, shape.words);
    }
}

void key_tree_write(PageStore *store, uint32_t root_page, RowSorter *rows) {
    g_autofree KeyTree *tree = g_new0(KeyTree, 1);
    tree->store = store;
    add_rows(tree, rows);
    uint32_t child = 0;
    for (int level = LEAF_LEVEL; level < tree->height; level++) {
        uint32_t page = level == tree->height - 1 ? root_page : claim_page(tree);
        write_page(tree, level, child, page);
        child = page;
    }
}
