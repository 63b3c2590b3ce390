#include "ingest/readers/slog2/tree.h"

#include "ingest/base/keys.h"

/* A node starts with its entry in the directory: its times, its place in the tree and its Block. */
enum {
    ENTRY_BYTES = 34,
    BYTES_BEFORE_BLOCK = 22,
    MAX_LISTED_NODES = 1 << 22, /* 256 GiB of usual leaves; more is taken for damage */
};

static Block take_entry(ByteWindow *window) {
    byte_window_take(window, BYTES_BEFORE_BLOCK);
    return take_block(window);
}

static int compare_offsets(gconstpointer a, gconstpointer b) {
    return order_of(((const Block *)a)->offset, ((const Block *)b)->offset);
}

/* The nodes in file order, or NULL if the directory is not whole. */
static GArray *read_directory(ByteWindow *window, Block directory) {
    byte_window_seek(window, directory.offset, directory.size);
    uint32_t count = (uint32_t)take_integer(window);
    if (count == 0 || count > MAX_LISTED_NODES) {
        return NULL;
    }
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(Block));
    while (nodes->len < count && !window->has_failed) {
        Block node = take_entry(window);
        g_array_append_val(nodes, node);
    }
    g_array_sort(nodes, compare_offsets);
    return window->has_failed ? NULL : g_steal_pointer(&nodes);
}

static bool read_node(ByteWindow *window, Block node, Drawables *drawables) {
    byte_window_seek(window, node.offset, node.size);
    byte_window_take(window, ENTRY_BYTES);
    return drawables_read_node(drawables, window);
}

static bool read_listed_nodes(ByteWindow *window, const GArray *nodes, Drawables *drawables) {
    bool is_whole = true;
    int64_t unread = SLOG2_HEADER_BYTES; /* so that a damaged directory can't repeat a node */
    for (guint i = 0; i < nodes->len; i++) {
        Block node = g_array_index(nodes, Block, i);
        if (node.offset < unread) {
            is_whole = false;
        } else {
            is_whole &= read_node(window, node, drawables);
            unread = MAX(window->position, node.offset);
        }
    }
    return is_whole;
}

/* The directory is written last and so lost first. But nodes lie back to back after the header,
 * and each states its own offset and size. */
static void read_unlisted_nodes(ByteWindow *window, Drawables *drawables) {
    for (int64_t offset = SLOG2_HEADER_BYTES;;) {
        byte_window_seek(window, offset, ENTRY_BYTES);
        Block node = take_entry(window);
        if (node.offset != offset || node.size < ENTRY_BYTES) {
            return;
        }
        read_node(window, node, drawables);
        offset += node.size;
    }
}

bool tree_read(ByteWindow *window, Block directory, Drawables *drawables) {
    g_autoptr(GArray) nodes = read_directory(window, directory);
    if (!nodes) {
        read_unlisted_nodes(window, drawables);
        return false;
    }
    return read_listed_nodes(window, nodes, drawables);
}
