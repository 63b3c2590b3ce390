#include "server/library/local_files.h"

#include "server/library/upload.h"

#include <errno.h>
#include <fts.h>

typedef struct {
    const char *anchor_suffix;
    const char *companions; /* a pattern for what follows the anchor's stem in a sibling's name */
} AnchorKind;

#define OTF_COMPANIONS "(\\.[0-9a-f]+)*\\.(otf|uctl|def|events|snaps|stats|marker)(\\.z)?"

static const AnchorKind ANCHOR_KINDS[] = {
    {".otf2", "|\\.(otf2|def|marker|\\d+\\.thumb)"},
    {".otf", OTF_COMPANIONS},
    {".uctl", OTF_COMPANIONS},
};

typedef struct {
    GPtrArray *files;
    size_t member_offset; /* where, in a file's path, its name within the trace starts */
    struct stat library_status;
} Search;

static void local_file_free(void *pointer) {
    LocalFile *file = pointer;
    g_free(file->path);
    g_free(file);
}

static int compare_entries(const FTSENT **left, const FTSENT **right) {
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static bool is_library(const Search *search, const struct stat *status) {
    return status->st_dev == search->library_status.st_dev &&
           status->st_ino == search->library_status.st_ino;
}

static bool visit(Search *search, FTS *walk, FTSENT *entry, GError **error) {
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
        errno = entry->fts_errno;
        return files_fail(error, "read %s", entry->fts_path);
    }
    if (entry->fts_info == FTS_D && is_library(search, entry->fts_statp)) {
        fts_set(walk, entry, FTS_SKIP);
    }
    if (entry->fts_info != FTS_F) {
        return true;
    }
    if (search->files->len == MAX_UPLOAD_FILES) {
        g_set_error(error, LIBRARY_ERROR, LIBRARY_ERROR_INVALID,
                    "it holds over %d files: name the trace's own folder", MAX_UPLOAD_FILES);
        return false;
    }
    LocalFile *file = g_new(LocalFile, 1);
    file->path = g_strdup(entry->fts_path);
    file->member = file->path + search->member_offset;
    file->status = *entry->fts_statp;
    g_ptr_array_add(search->files, file);
    return true;
}

static bool add_tree(Search *search, char *root, GError **error) {
    char *const roots[] = {root, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL, compare_entries);
    if (!walk) {
        return files_fail(error, "read %s", root);
    }
    bool ok = true;
    for (FTSENT *entry = fts_read(walk); ok && entry; entry = fts_read(walk)) {
        ok = visit(search, walk, entry, error);
    }
    fts_close(walk);
    return ok;
}

static size_t last_step_offset(const char *absolute) {
    return strrchr(absolute, '/') + 1 - absolute;
}

static bool add_anchor(Search *search, const char *path, const AnchorKind *kind, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *stem = g_path_get_basename(path);
    stem[strlen(stem) - strlen(kind->anchor_suffix)] = '\0';
    g_autofree char *pattern = g_strdup_printf("\\A(%s)\\z", kind->companions);
    g_autoptr(GRegex) companions = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) names = files_list(folder, error);
    if (!names) {
        return false;
    }
    search->member_offset = last_step_offset(folder);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!g_str_has_prefix(name, stem) ||
            !g_regex_match(companions, name + strlen(stem), 0, NULL)) {
            continue;
        }
        g_autofree char *sibling = g_build_filename(folder, name, NULL);
        if (!add_tree(search, sibling, error)) {
            return false;
        }
    }
    return true;
}

static const AnchorKind *find_anchor_kind(const char *path) {
    for (size_t i = 0; i < G_N_ELEMENTS(ANCHOR_KINDS); i++) {
        if (g_str_has_suffix(path, ANCHOR_KINDS[i].anchor_suffix) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            return &ANCHOR_KINDS[i];
        }
    }
    return NULL;
}

GPtrArray *local_files_find(const Library *library, const char *path, GError **error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(local_file_free);
    Search search = {.files = files};
    g_autofree char *real = realpath(path, NULL);
    if (!real || stat(library->folder, &search.library_status) != 0) {
        files_fail(error, "find it");
        return NULL;
    }
    search.member_offset = last_step_offset(real);
    const AnchorKind *kind = find_anchor_kind(real);
    if (!(kind ? add_anchor(&search, real, kind, error) : add_tree(&search, real, error))) {
        return NULL;
    }
    if (files->len == 0) {
        g_set_error(error, LIBRARY_ERROR, LIBRARY_ERROR_INVALID,
                    "it is neither a plain file nor a folder that holds one");
        return NULL;
    }
    return g_steal_pointer(&files);
}
