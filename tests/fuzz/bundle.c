#include "tests/fuzz/bundle.h"

#include <string.h>

static const char NAME_START[] = "\n==> ";
static const char NAME_END[] = " <==\n";

enum {
    MARK_BYTES = sizeof NAME_START - 1,
    MAX_NAME_BYTES = 64,
};

/* A name that stays within its folder. */
static char *safe_name(const char *start, const char *end) {
    char *name = g_strndup(start, MIN(end - start, MAX_NAME_BYTES));
    if (!g_ascii_isalnum(name[0])) {
        g_free(name);
        return g_strdup("unnamed");
    }
    return g_strdelimit(name, "/", '_');
}

static void add_file(GPtrArray *paths, char *path, const char *start, const char *end) {
    g_autoptr(GError) error = NULL;
    g_file_set_contents_full(path, start, end - start, G_FILE_SET_CONTENTS_NONE, 0600, &error);
    g_assert_no_error(error);
    g_ptr_array_add(paths, path);
}

GPtrArray *bundle_write(const uint8_t *bytes, size_t size, const char *folder) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    const char *content = (const char *)bytes;
    const char *end = content + size;
    g_autofree char *name = g_strdup("trace");
    for (const char *mark; (mark = memmem(content, end - content, NAME_START, MARK_BYTES));) {
        const char *next_name = mark + MARK_BYTES;
        const char *name_end = memmem(next_name, end - next_name, NAME_END, MARK_BYTES);
        if (!name_end) {
            break;
        }
        if (mark > (const char *)bytes) {
            add_file(paths, g_build_filename(folder, name, NULL), content, mark);
        }
        g_free(name);
        name = safe_name(next_name, name_end);
        content = name_end + MARK_BYTES;
    }
    add_file(paths, g_build_filename(folder, name, NULL), content, end);
    return paths;
}
