/* Tables written as pages equal tables filled by INSERT, and pass SQLite's own check. */
#include "ingest/exchange/write_back.h"
#include "ingest/output/page_writer.h"
#include "tests/unit/scripted_trace.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PAGE = TRACE_FILE_PAGE_SIZE,
    PAGED_ROOT = 2,      /* the first table's */
    MOST_CHILDREN = 545, /* that the writer gives an interior page */
    HEADER_PAGE_COUNT = 28,
};

/* `paged` is written as pages, and `inserted`, in memory, gets the same rows from SQLite. */
typedef struct {
    char *path;
    sqlite3 *reference;
    sqlite3_stmt *insert;
    Failure failure;
    Spool *spool;
    PageFile *file;
    PagedTable *table;
} Twins;

static void execute(sqlite3 *db, const char *sql) {
    g_free(rows_as_text(db, sql));
}

static void twins_create(Twins *twins) {
    *twins = (Twins){0};
    close(g_file_open_tmp("tracedeck-XXXXXX.db", &twins->path, NULL));
    g_autoptr(sqlite3) db = trace_file_open_scratch(twins->path, NULL);
    execute(db, "PRAGMA page_size = 8192; CREATE TABLE paged (id INTEGER PRIMARY KEY, value)");
    sqlite3_open(":memory:", &twins->reference);
    execute(twins->reference, "CREATE TABLE inserted (id INTEGER PRIMARY KEY, value)");
    sqlite3_prepare_v2(twins->reference, "INSERT INTO inserted VALUES (?, ?)", -1, &twins->insert,
                       NULL);
}

static void twins_open(Twins *twins) {
    twins->spool = spool_new(g_get_tmp_dir(), &twins->failure);
    twins->file = page_file_open(twins->path, NULL, twins->spool, &twins->failure);
    twins->table = page_file_table(twins->file, PAGED_ROOT);
}

static void twins_insert(Twins *twins, int64_t id) {
    sqlite3_bind_int64(twins->insert, 1, id);
    g_assert_cmpint(sqlite3_step(twins->insert), ==, SQLITE_DONE);
    sqlite3_reset(twins->insert);
}

static void add_integer(Twins *twins, TableWriter *writer, int64_t id, int64_t value) {
    Row row = table_writer_begin(writer, id, 1);
    row_integer(&row, value);
    table_writer_end(writer, row);
    sqlite3_bind_int64(twins->insert, 2, value);
    twins_insert(twins, id);
}

static void add_blob(Twins *twins, TableWriter *writer, int64_t id, size_t size) {
    g_autofree uint8_t *data = g_malloc(size + 1);
    for (size_t i = 0; i < size; i++) {
        data[i] = (uint8_t)((size_t)id + i % 251);
    }
    table_writer_add_blob(writer, id, data, size);
    sqlite3_bind_blob(twins->insert, 2, data, (int)size, SQLITE_TRANSIENT);
    twins_insert(twins, id);
}

static void twins_compare(Twins *twins) {
    page_file_close(twins->file);
    spool_free(twins->spool);
    g_assert_no_error(twins->failure.first);
    g_autofree char *attach = g_strdup_printf("ATTACH '%s' AS file", twins->path);
    sqlite3 *db = twins->reference;
    execute(db, attach);
    assert_selects(db, "PRAGMA file.integrity_check", "ok");
    assert_selects(db, "SELECT (SELECT count(*) FROM paged) - count(*) FROM inserted", "0");
    assert_selects(db,
                   "SELECT id FROM inserted LEFT JOIN paged USING (id) "
                   "WHERE paged.id IS NULL OR quote(paged.value) != quote(inserted.value)",
                   "");
    execute(db, "INSERT INTO paged VALUES (-1, 'SQLite can go on writing')");
    assert_selects(db, "PRAGMA file.integrity_check", "ok");
    sqlite3_finalize(twins->insert);
    sqlite3_close(db);
    g_unlink(twins->path);
    g_free(twins->path);
}

static void test_every_row_count_around_one_page(void) {
    const int counts[][2] = {{0, 3}, {1010, 1050}};
    for (size_t range = 0; range < G_N_ELEMENTS(counts); range++) {
        for (int count = counts[range][0]; count < counts[range][1]; count++) {
            Twins twins;
            twins_create(&twins);
            twins_open(&twins);
            TableWriter *writer = table_writer_new(twins.table);
            for (int id = 0; id < count; id++) {
                add_integer(&twins, writer, id, 0);
            }
            table_writer_close(writer);
            twins_compare(&twins);
        }
    }
}

/* A writer ends its last leaf, so each makes one here. They come in reverse, as threads may. */
static void test_leaf_count(gconstpointer count) {
    Twins twins;
    twins_create(&twins);
    twins_open(&twins);
    for (int64_t leaf = GPOINTER_TO_INT(count); leaf > 0; leaf--) {
        g_autoptr(TableWriter) writer = table_writer_new(twins.table);
        add_integer(&twins, writer, leaf << 32, leaf);
    }
    twins_compare(&twins);
}

/* Each row is ten words, of which nine take full width: about 95 fit a page. They come in reverse.
 */
static void check_keyed_rows(int count) {
    enum {
        COLUMNS = 10
    };
    Twins twins;
    twins_create(&twins);
    g_autoptr(sqlite3) db = trace_file_open_scratch(twins.path, NULL);
    execute(db,
            "CREATE TABLE keyed (a, b, c, d, e, f, g, h, i, j, PRIMARY KEY (a, b)) WITHOUT ROWID");
    twins_open(&twins);
    RowSorter *rows =
        page_file_keyed_table(twins.file, PAGED_ROOT + 1, (RecordShape){COLUMNS, 2, false});
    for (int64_t number = count; number > 0; number--) {
        int64_t row[COLUMNS] = {number / 3 - 2};
        for (int column = 1; column < COLUMNS; column++) {
            row[column] = INT64_MIN + number * column;
        }
        row_sorter_add(rows, row, 1);
    }
    page_file_close(twins.file);
    twins.file = page_file_open(twins.path, NULL, twins.spool, &twins.failure);
    g_autoptr(sqlite3) written = trace_file_open_scratch(twins.path, NULL);
    g_autofree char *expected = g_strdup_printf("%d", count);
    assert_selects(written, "SELECT count(*) FROM keyed", expected);
    assert_selects(written,
                   "SELECT count(*) FROM keyed AS one JOIN keyed AS found USING (a, b) "
                   "WHERE a = (b + 9223372036854775807 + 1) / 3 - 2 "
                   "AND found.j + 9223372036854775807 + 1 = 9 * (b + 9223372036854775807 + 1)",
                   expected);
    twins_compare(&twins);
}

/* Around one page, and around the first that needs a third level. */
static void test_keyed_tables(void) {
    const int counts[][3] = {{0, 3, 1}, {88, 100, 1}, {8000, 9000, 83}};
    for (size_t range = 0; range < G_N_ELEMENTS(counts); range++) {
        for (int count = counts[range][0]; count < counts[range][1]; count += counts[range][2]) {
            check_keyed_rows(count);
        }
    }
}

static void test_every_width_and_type(void) {
    Twins twins;
    twins_create(&twins);
    twins_open(&twins);
    TableWriter *writer = table_writer_new(twins.table);
    int64_t id = 0;
    for (int bits = 0; bits < 64; bits++) {
        int64_t below = (int64_t)(((uint64_t)1 << bits) - 1);
        id = MAX(id, bits < 56 ? below : 0); /* ids of every width too */
        add_integer(&twins, writer, id++, below);
        add_integer(&twins, writer, id++, -below);
        add_integer(&twins, writer, id++, -below - 1);
        add_integer(&twins, writer, id++, bits < 63 ? below + 1 : 0);
    }
    const double reals[] = {0.5, -1e300, INFINITY, NAN};
    for (size_t i = 0; i < G_N_ELEMENTS(reals); i++) {
        Row row = table_writer_begin(writer, id, 1);
        row_real(&row, reals[i]);
        table_writer_end(writer, row);
        sqlite3_bind_double(twins.insert, 2, reals[i]);
        twins_insert(&twins, id++);
    }
    table_writer_close(writer);
    twins_compare(&twins);
}

static void test_blobs_around_each_overflow(void) {
    Twins twins;
    twins_create(&twins);
    twins_open(&twins);
    TableWriter *writer = table_writer_new(twins.table);
    int64_t id = 0;
    for (int pages = 0; pages < 4; pages++) {
        for (int size = MAX(pages * PAGE - 70, 0); size < pages * PAGE + 70; size++) {
            add_blob(&twins, writer, id++, (size_t)size);
        }
    }
    table_writer_close(writer);
    twins_compare(&twins);
}

static void test_blanks_are_filled_wherever_they_are(void) {
    enum {
        ROWS = 100000,
        STRIDE = 997
    };
    Twins twins;
    twins_create(&twins);
    twins_open(&twins);
    TableWriter *writer = table_writer_new(twins.table);
    g_autofree BlankPlace *places = g_new(BlankPlace, ROWS);
    for (int64_t id = 0; id < ROWS; id++) {
        Row row = table_writer_begin(writer, id, 1);
        const uint8_t *blank = row_blank(&row);
        places[id] = table_writer_end_with_blanks(writer, row, blank);
        sqlite3_bind_int64(twins.insert, 2, (ROWS - 1 - id) % STRIDE == 0 ? -id : 0);
        twins_insert(&twins, id);
    }
    for (int64_t id = ROWS - 1; id >= 0; id -= STRIDE) {
        table_writer_fill(writer, places[id], &(int64_t){-id}, 1);
    }
    table_writer_close(writer);
    twins_compare(&twins);
}

static void put_number(int fd, int64_t offset, uint32_t value) {
    uint32_t big_endian = GUINT32_TO_BE(value);
    g_assert_cmpint(pwrite(fd, &big_endian, sizeof big_endian, offset), ==, sizeof big_endian);
}

/* Lengthens the file with free pages, which are mostly holes and so cost no disk. */
static void pad_to(const char *path, uint32_t pages) {
    enum {
        FIRST_TRUNK = 32,
        FREE_COUNT = 36,
        LEAVES_PER_TRUNK = 2000
    };
    int fd = open(path, O_RDWR | O_CLOEXEC);
    g_assert_cmpint(ftruncate(fd, (off_t)pages * PAGE), ==, 0);
    put_number(fd, HEADER_PAGE_COUNT, pages);
    put_number(fd, FIRST_TRUNK, PAGED_ROOT + 1);
    put_number(fd, FREE_COUNT, pages - PAGED_ROOT);
    for (uint32_t trunk = PAGED_ROOT + 1; trunk <= pages; trunk += LEAVES_PER_TRUNK + 1) {
        uint32_t leaves = MIN((uint32_t)LEAVES_PER_TRUNK, pages - trunk);
        uint32_t numbers[LEAVES_PER_TRUNK + 2] = {
            GUINT32_TO_BE(trunk + leaves < pages ? trunk + leaves + 1 : 0), GUINT32_TO_BE(leaves)};
        for (uint32_t i = 0; i < leaves; i++) {
            numbers[2 + i] = GUINT32_TO_BE(trunk + 1 + i);
        }
        g_assert_cmpint(pwrite(fd, numbers, sizeof numbers, (off_t)(trunk - 1) * PAGE), >, 0);
    }
    close(fd);
}

/* In turn, an overflow page, a leaf, the root's child and the file's end fall on that page. */
static void test_page_at_one_gib_is_skipped(void) {
    for (uint32_t room = 0; room < 12; room++) {
        Twins twins;
        twins_create(&twins);
        pad_to(twins.path, LOCK_PAGE - 1 - room);
        twins_open(&twins);
        TableWriter *writer = table_writer_new(twins.table);
        for (int64_t id = 0; id < 3; id++) {
            add_blob(&twins, writer, id, 3 * PAGE - 100);
        }
        table_writer_close(writer);
        twins_compare(&twins);
    }
}

/* The file is one hole, so all its blocks would be reserved ones. */
static void test_no_room_stays_reserved(void) {
    const int64_t size = 256 << 20;
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("tracedeck-XXXXXX.db", &path, NULL);
    g_unlink(path);
    g_assert_cmpint(ftruncate(fd, size), ==, 0);
    Failure failure = {0};
    WriteBack *back = write_back_new(fd, true, &failure);
    write_back_note(back, 0, (size_t)size);
    write_back_free(back);
    g_assert_no_error(failure.first);
    struct stat file;
    g_assert_cmpint(fstat(fd, &file), ==, 0);
    g_assert_cmpint(file.st_size, ==, size);
    g_assert_cmpint(file.st_blocks * S_BLKSIZE, <, 1 << 20);
    close(fd);
}

static void test_failed_write_is_reported(void) {
    Failure failure = {0};
    Spool *spool = spool_new(g_get_tmp_dir(), &failure);
    page_file_close(page_file_open("/dev/full", NULL, spool, &failure));
    spool_free(spool);
    g_assert_nonnull(strstr(failure.first->message, g_strerror(ENOSPC)));
    g_error_free(failure.first);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    /* A fourth level takes 2.4 GB, so it is left to `-m slow`. */
    const int leaf_counts[] = {1,
                               2,
                               MOST_CHILDREN,
                               MOST_CHILDREN + 1,
                               2 * MOST_CHILDREN + 1,
                               MOST_CHILDREN * MOST_CHILDREN + 1};
    for (size_t i = 0; i < G_N_ELEMENTS(leaf_counts) - !g_test_slow(); i++) {
        g_autofree char *path = g_strdup_printf("/pages/leaves/%d", leaf_counts[i]);
        g_test_add_data_func(path, GINT_TO_POINTER(leaf_counts[i]), test_leaf_count);
    }
    g_test_add_func("/pages/every-row-count-around-one-page", test_every_row_count_around_one_page);
    g_test_add_func("/pages/keyed-tables", test_keyed_tables);
    g_test_add_func("/pages/every-width-and-type", test_every_width_and_type);
    g_test_add_func("/pages/blobs-around-each-overflow", test_blobs_around_each_overflow);
    g_test_add_func("/pages/blanks-are-filled", test_blanks_are_filled_wherever_they_are);
    g_test_add_func("/pages/page-at-one-gib-is-skipped", test_page_at_one_gib_is_skipped);
    g_test_add_func("/pages/no-room-stays-reserved", test_no_room_stays_reserved);
    g_test_add_func("/pages/failed-write-is-reported", test_failed_write_is_reported);
    return g_test_run();
}
