/* Reads SLOG-2, the file of Jumpshot-4: finished states, arrows and events in a tree of time
 * intervals. Its previews and ratios are approximate, and are not read. */
#include "ingest/readers/formats.h"
#include "ingest/readers/mpe/mpe.h"
#include "ingest/readers/slog2/tree.h"

#define MAGIC "SLOG 2."
#define VERSION MAGIC "0.6"
#define VERSION_WITHOUT_TOTALS MAGIC "0.5"

/* Where the header has each table's Block. */
enum {
    HEADER_CATEGORIES = 24,
    HEADER_LINE_MAPS = 48,
    HEADER_DIRECTORY = 72,
};

/* The version comes first, after its length in two bytes. */
static bool probe(const FileHead *head) {
    return head->size >= sizeof(uint16_t) + strlen(MAGIC) && head->bytes[0] == 0 &&
           memcmp(head->bytes + sizeof(uint16_t), MAGIC, strlen(MAGIC)) == 0;
}

static Block table_at(ByteWindow *window, int64_t place_in_header) {
    byte_window_seek(window, place_in_header, SLOG2_HEADER_BYTES - place_in_header);
    return take_block(window);
}

static ByteWindow *at_table(ByteWindow *window, int64_t place_in_header) {
    Block table = table_at(window, place_in_header);
    byte_window_seek(window, table.offset, table.size);
    return window;
}

/* Returns whether the file is whole. */
static bool read_content(ByteWindow *window, bool has_totals, Drawables *drawables) {
    bool has_maps = table_at(window, HEADER_LINE_MAPS).size > 0;
    lines_read_maps(drawables->lines, at_table(window, HEADER_LINE_MAPS));
    bool is_whole = !has_maps || !window->has_failed;

    drawables->categories = categories_new(drawables->import, lines_have_ranks(drawables->lines));
    categories_read(&drawables->categories, at_table(window, HEADER_CATEGORIES), has_totals);
    is_whole &= !window->has_failed;

    return tree_read(window, table_at(window, HEADER_DIRECTORY), drawables) && is_whole;
}

static bool refuse_version(const char *version, GError **error) {
    g_autofree char *printable = printable_name(version);
    return ingest_refuse(
        error,
        "This is a Jumpshot file of version %s, and Tracedeck reads " VERSION_WITHOUT_TOTALS
        " and " VERSION ". Give the CLOG2 file that it was "
        "made from, or convert the log again with a current MPE.",
        printable);
}

static bool refuse_empty(bool is_whole, GError **error) {
    if (is_whole) {
        return ingest_refuse(error, "This SLOG-2 file holds no states, arrows or events. Check "
                                    "that the program logged any.");
    }
    return ingest_refuse(error,
                         "This SLOG-2 file ends before its first event. Either the copy is "
                         "incomplete or clog2TOslog2 crashed, as it does on ROMIO's undefined "
                         "events. Give the CLOG2 file instead: Tracedeck reads it directly.");
}

static bool read_slog2(const GPtrArray *files, const ReadOptions *options G_GNUC_UNUSED,
                       Import *import, GError **error) {
    g_autoptr(ByteWindow) window = byte_window_open(files->pdata[0], error);
    if (!window) {
        return false;
    }
    g_autofree char *version = take_text(window);
    bool has_totals = g_str_equal(version, VERSION);
    if (!window->has_failed && !has_totals && !g_str_equal(version, VERSION_WITHOUT_TOTALS)) {
        return refuse_version(version, error);
    }
    import_describe(import, "slog2", NULL, MPE_TICKS_PER_SECOND);
    import_begin_events(import, EVENTS_IN_ANY_ORDER);
    g_auto(Drawables) drawables = {import, lines_new(import), .attributes = attributes_new(),
                                   .values = g_byte_array_new()};
    bool is_whole = read_content(window, has_totals, &drawables);
    if (drawables_exceed_limits(&drawables)) {
        return mpe_refuse_excess(error);
    }
    if (drawables.count == 0) {
        return refuse_empty(is_whole, error);
    }
    import_report(import, FINDING_TRUNCATED_INPUT, NULL, !is_whole);
    import_report(import, FINDING_MALFORMED_RECORD, "a drawable with an impossible time or shape",
                  drawables.malformed);
    return import_finish_events(import, error);
}

const TraceFormat SLOG2_FORMAT = {.name = "SLOG-2", .probe = probe, .read = read_slog2};
