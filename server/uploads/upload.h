/* A trace on its way into the library. One file is kept as it came; several are packed into a tar.
 * The calls come in this order:
 *
 *     upload_begin, { upload_next_file, { upload_write } }, upload_commit, upload_free
 *
 * After a failure only upload_free remains, which removes all that wasn't committed. */
#pragma once

#include "server/owners/quota.h"

enum {
    MAX_UPLOAD_PATH_BYTES = 1024,
};

typedef struct Upload Upload;

/* Takes a place in the queue, unless `queue_limit` traces are there already. */
Upload *upload_begin(const Library *library, const char *owner, guint queue_limit, GError **error);

/* Holds the upload to its owner's quota from here on. `expected_bytes` is 0 where unknown. */
bool upload_apply_quota(Upload *upload, const Quotas *quotas, uint64_t expected_bytes,
                        GError **error);

/* The record to be, for the caller to give options or a name. */
Record *upload_record(Upload *upload);

/* `path` is relative; one that leads outside the upload is refused. */
bool upload_next_file(Upload *upload, const char *path, GError **error);
bool upload_write(Upload *upload, const void *data, size_t size, GError **error);

/* In place of upload_write: the whole content of a local file. */
bool upload_copy(Upload *upload, const char *source, GError **error);

/* Returns the record once the trace will last through a crash. A trace with no name yet is named
 * after its file or folder. */
Record *upload_commit(Upload *upload, GError **error);

void upload_free(Upload *upload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Upload, upload_free)
