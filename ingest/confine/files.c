/* Landlock. Its interface is spelled out here, since the headers on many clusters predate it. */
#include "ingest/confine/confine.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    CALL_CREATE_RULESET = 444,
    CALL_ADD_RULE = 445,
    CALL_RESTRICT_SELF = 446,
    ASK_VERSION = 1,
    RULE_PATH_BENEATH = 1,

    MAY_WRITE_FILE = 1 << 1,
    MAY_READ_FILE = 1 << 2,
    MAY_LIST = 1 << 3,
    MAY_REMOVE_FOLDER = 1 << 4,
    MAY_REMOVE_FILE = 1 << 5,
    MAY_MAKE_FOLDER = 1 << 7,
    MAY_MAKE_FILE = 1 << 8,
    MAY_MAKE_LINK = 1 << 12,
    ALL_OF_VERSION_1 = (1 << 13) - 1,
    MAY_TRUNCATE = 1 << 14,
    VERSION_WITH_TRUNCATE = 3,

    MAY_READ = MAY_READ_FILE | MAY_LIST,
    MAY_WORK = MAY_READ | MAY_WRITE_FILE | MAY_REMOVE_FOLDER | MAY_REMOVE_FILE | MAY_MAKE_FOLDER |
               MAY_MAKE_FILE | MAY_MAKE_LINK,
};

typedef struct __attribute__((packed)) {
    uint64_t access;
    int32_t fd;
} PathRule;

/* A path that can't be opened needs no rule, and its reader has the better words for it. */
static bool allow(int ruleset, const char *path, uint64_t access) {
    PathRule rule = {access, open(path, O_PATH | O_CLOEXEC)};
    if (rule.fd < 0) {
        return true;
    }
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        rule.access &= MAY_READ_FILE;
    }
    bool is_added = syscall(CALL_ADD_RULE, ruleset, RULE_PATH_BENEATH, &rule, 0) == 0;
    close(rule.fd);
    return is_added;
}

/* The C library loads the decoder of UTF-16 from a folder beside it, when that is first used. */
static bool allow_decoders(int ruleset) {
    Dl_info library = {0};
    if (!dladdr(gnu_get_libc_version(), &library)) {
        return true;
    }
    g_autofree char *folder = g_path_get_dirname(library.dli_fname);
    g_autofree char *beside = g_build_filename(folder, "gconv", NULL);
    g_autofree char *under_usr = g_build_filename("/usr", beside, NULL);
    return allow(ruleset, beside, MAY_READ) && allow(ruleset, under_usr, MAY_READ);
}

/* The system's table of file types names what was given in place of a trace. */
static bool allow_file_types(int ruleset) {
    return allow(ruleset, "/usr/share/mime", MAY_READ);
}

static bool restrict_to(int ruleset, const char *input, const char *folder, uint64_t truncation) {
#ifdef __SANITIZE_ADDRESS__
    allow(ruleset, "/proc", MAY_READ); /* where the search for leaks finds the threads */
#endif
    return allow(ruleset, input, MAY_READ) &&
           (!folder || allow(ruleset, folder, MAY_WORK | truncation)) && allow_decoders(ruleset) &&
           allow_file_types(ruleset) && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(CALL_RESTRICT_SELF, ruleset, 0) == 0;
}

bool confine_files(const char *input, const char *folder, GError **error) {
    long version = syscall(CALL_CREATE_RULESET, NULL, 0, ASK_VERSION);
    if (version < 1) {
        return true;
    }
    uint64_t truncation = version >= VERSION_WITH_TRUNCATE ? MAY_TRUNCATE : 0;
    uint64_t handled = ALL_OF_VERSION_1 | truncation;
    int ruleset = (int)syscall(CALL_CREATE_RULESET, &handled, sizeof handled, 0);
    bool is_confined = ruleset >= 0 && restrict_to(ruleset, input, folder, truncation);
    if (!is_confined) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
                    "cannot confine the process to its files: %s", g_strerror(errno));
    }
    if (ruleset >= 0) {
        close(ruleset);
    }
    return is_confined;
}
