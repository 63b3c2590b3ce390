/* Opens readers and catches libotf2's messages. */
#include "ingest/readers/otf2/library.h"

#include <string.h>

enum {
    MAX_MESSAGE_SIZE = 256,
    SPARE_MEMORY_BYTES = 256 << 20,
};

/* Each level of the library adds a message to an error. The first one names the cause. */
static _Thread_local char first_error[MAX_MESSAGE_SIZE];

/* A damaged record can ask for any amount. But if memory is truly short, the process must end as
 * it does for our own requests, or a sound file would pass for one that was cut off. */
static void end_if_out_of_memory(OTF2_ErrorCode code) {
    if (code == OTF2_ERROR_ENOMEM || code == OTF2_ERROR_MEM_FAULT ||
        code == OTF2_ERROR_MEM_ALLOC_FAILED) {
        void *volatile spare = g_malloc(SPARE_MEMORY_BYTES);
        g_free(spare);
    }
}

G_GNUC_PRINTF(6, 0)
static OTF2_ErrorCode keep_first_error(void *context, const char *file, uint64_t line,
                                       const char *function, OTF2_ErrorCode code,
                                       const char *format, va_list arguments) {
    (void)context, (void)file, (void)line, (void)function;
    end_if_out_of_memory(code);
    if (code <= OTF2_SUCCESS || first_error[0]) { /* warnings have negative codes */
        return code;
    }
    if (format) {
        g_vsnprintf(first_error, sizeof first_error, format, arguments);
    }
    if (!first_error[0] || strchr(first_error, '/')) {
        g_strlcpy(first_error, OTF2_Error_GetDescription(code), sizeof first_error);
    }
    return code;
}

static void *catch_errors(void *unused) {
    OTF2_Error_RegisterCallback(keep_first_error, NULL);
    return unused;
}

OTF2_Reader *otf2_library_open(const char *anchor_path) {
    static GOnce once = G_ONCE_INIT;
    g_once(&once, catch_errors, NULL);
    first_error[0] = '\0';
    OTF2_Reader *reader = OTF2_Reader_Open(anchor_path);
    if (reader) {
        OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    }
    return reader;
}

const char *otf2_library_error(void) {
    return first_error;
}
