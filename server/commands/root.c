#include "server/commands/root.h"

#include "server/library/library.h"

#include <grp.h>
#include <stdint.h>
#include <sys/stat.h>

bool root_act_as_owner_of(const char *folder, GError **error) {
    struct stat status;
    if (stat(folder, &status) != 0) {
        return files_fail(error, "find the data folder %s (see --data)", folder);
    }
    if (geteuid() != 0 || status.st_uid == 0) {
        return true;
    }
    return (setgroups(0, NULL) == 0 && setegid(status.st_gid) == 0 &&
            seteuid(status.st_uid) == 0) ||
           files_fail(error, "act as the owner of %s", folder);
}

bool root_give_up(GError **error) {
    uid_t user = geteuid();
    gid_t group = getegid();
    return user == getuid() ||
           (setresgid(group, group, group) == 0 && setresuid(user, user, user) == 0) ||
           files_fail(error, "give up root's rights");
}

bool root_check_may_serve(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, LOCK_NAME, NULL);
    struct stat status;
    if (geteuid() != 0 || stat(path, &status) != 0 || status.st_uid == 0) {
        return true;
    }
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_PERM,
                "the library in %s belongs to user %ju, who could not read what root stores there: "
                "run the server as that user, or add traces with tracedeck trace add",
                folder, (uintmax_t)status.st_uid);
    return false;
}
