#include "server/library/seal.h"

#include "server/base/files.h"
#include "server/base/stop.h"

#include <libdeflate.h>
#include <sys/stat.h>

#define SEAL_FORMAT "{s:I, s:I, s:I}"

enum {
    NS_PER_SECOND = 1000000000
};

static bool add_block(void *context, const void *data, size_t size, GError **error) {
    Seal *seal = context;
    seal->crc32 = libdeflate_crc32((uint32_t)seal->crc32, data, size);
    return stop_check(error);
}

bool seal_make(const char *path, Seal *seal, GError **error) {
    return seal_glance(path, seal, error) && files_read_blocks(path, add_block, seal, error);
}

bool seal_glance(const char *path, Seal *seal, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return files_fail(error, "read %s", path);
    }
    /* Unsigned, since a file's time can be set to one that overflows. */
    guint64 modified_ns = (guint64)status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
    *seal = (Seal){.bytes = status.st_size, .modified_ns = (json_int_t)modified_ns};
    return true;
}

bool seal_has_same_content(const Seal *left, const Seal *right) {
    return left->bytes == right->bytes && left->crc32 == right->crc32;
}

json_t *seal_to_json(const Seal *seal) {
    if (seal->bytes == 0) {
        return NULL;
    }
    return json_pack(SEAL_FORMAT, "bytes", seal->bytes, "crc32", seal->crc32, "modified_ns",
                     seal->modified_ns);
}

Seal seal_from_json(json_t *stored) {
    Seal seal = {0};
    bool is_whole = json_unpack(stored, SEAL_FORMAT, "bytes", &seal.bytes, "crc32", &seal.crc32,
                                "modified_ns", &seal.modified_ns) == 0;
    return is_whole ? seal : (Seal){0};
}
