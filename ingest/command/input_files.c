#include "ingest/command/input_files.h"

#include "ingest/base/scratch.h"
#include "ingest/command/report.h"
#include "schema/trace_file.h"

#include <errno.h>
#include <sys/stat.h>

/* What must be unpacked for it goes beside `scratch_stem`. */
static GPtrArray *list_files(const Options *options, const char *scratch_stem, char **other_traces,
                             GError **error) {
    g_autofree char *stem = g_canonicalize_filename(scratch_stem, NULL);
    g_autofree char *scratch = scratch_create(stem, error);
    if (!scratch) {
        return NULL;
    }
    ReadOptions read = options->read;
    read.scratch = scratch;
    GPtrArray *paths = list_trace_files(&read, other_traces, error);
    scratch_remove(scratch);
    return paths;
}

bool print_input_files(const Options *options, GError **error) {
    g_autofree char *stem = g_build_filename(g_get_tmp_dir(), "tracedeck-ingest", NULL);
    g_autofree char *other_traces = NULL;
    g_autoptr(GPtrArray) paths = list_files(options, stem, &other_traces, error);
    if (!paths) {
        return false;
    }
    for (guint i = 0; i < paths->len; i++) {
        printf("%s%c", (const char *)paths->pdata[i], options->ends_with_null ? '\0' : '\n');
    }
    if (other_traces) {
        report_line(stderr, "other traces are left out: %s", other_traces);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        g_set_error(error, INGEST_ERROR, INGEST_ERROR_SYSTEM, "cannot write the list: %s",
                    g_strerror(errno));
        return false;
    }
    return true;
}

static bool is_same_file(const char *first_path, const char *second_path) {
    struct stat first;
    struct stat second;
    return stat(first_path, &first) == 0 && stat(second_path, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool refuse_output(GError **error) {
    g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                        "-o names a file of the input trace, which would be lost");
    return false;
}

/* An earlier output is no part of a trace, and knowing so may save unpacking the input twice. */
static bool is_earlier_output(const char *path) {
    g_autoptr(sqlite3) db = trace_file_open(path, NULL);
    return db != NULL;
}

bool protect_input_files(const Options *options, GError **error) {
    if (is_same_file(options->read.input, options->output)) {
        return refuse_output(error);
    }
    if (!g_file_test(options->output, G_FILE_TEST_EXISTS) || is_earlier_output(options->output)) {
        return true;
    }
    g_autofree char *other_traces = NULL;
    g_autoptr(GPtrArray) paths = list_files(options, options->output, &other_traces, error);
    for (guint i = 0; paths && i < paths->len; i++) {
        if (is_same_file(paths->pdata[i], options->output)) {
            return refuse_output(error);
        }
    }
    return paths != NULL;
}
