/* The locks of threads and files, as spans from their acquisition to their release. */
#include "ingest/readers/otf2/activity_records.h"
#include "ingest/readers/otf2/spans.h"

#include <inttypes.h>

static ActivityEvent on_lock(const char *name, const char *lock) {
    return (ActivityEvent){ACTIVITY_LOCK, NO_ID, .bytes = NO_BYTES, .name = name, .object = lock};
}

static char *thread_lock_name(OTF2_Paradigm paradigm, uint32_t id) {
    return g_strdup_printf("%s %" PRIu32, paradigm == OTF2_PARADIGM_OPENMP ? "OpenMP lock" : "lock",
                           id);
}

static OTF2_CallbackCode on_acquire(EVENT_PARAMETERS, OTF2_Paradigm paradigm, uint32_t id,
                                    uint32_t order) {
    EventReader *reader = context;
    g_autofree char *lock = thread_lock_name(paradigm, id);
    attributes_add_unsigned(reader->attributes, "acquisition", order);
    return spans_begin(THIS_RECORD, (SpanKey){id, paradigm, .family = SPAN_THREAD_LOCK},
                       on_lock("hold", lock));
}

static OTF2_CallbackCode on_release(EVENT_PARAMETERS, OTF2_Paradigm paradigm, uint32_t id,
                                    G_GNUC_UNUSED uint32_t order) {
    g_autofree char *lock = thread_lock_name(paradigm, id);
    return spans_end(THIS_RECORD, (SpanKey){id, paradigm, .family = SPAN_THREAD_LOCK},
                     on_lock("release", lock));
}

/* These two are from before OTF2 1.2. */
static OTF2_CallbackCode on_omp_acquire(EVENT_PARAMETERS, uint32_t id, uint32_t order) {
    return on_acquire(location, time, position, context, attributes, OTF2_PARADIGM_OPENMP, id,
                      order);
}

static OTF2_CallbackCode on_omp_release(EVENT_PARAMETERS, uint32_t id, uint32_t order) {
    return on_release(location, time, position, context, attributes, OTF2_PARADIGM_OPENMP, id,
                      order);
}

static OTF2_CallbackCode on_file_acquire(EVENT_PARAMETERS, OTF2_IoHandleRef handle,
                                         OTF2_LockType type) {
    g_autofree char *file = otf2_trace_file_name(((EventReader *)context)->trace, handle);
    return spans_begin(THIS_RECORD, (SpanKey){.owner = handle, .family = SPAN_FILE_LOCK},
                       on_lock(lock_holding_name(type), file));
}

static OTF2_CallbackCode on_file_release(EVENT_PARAMETERS, OTF2_IoHandleRef handle,
                                         G_GNUC_UNUSED OTF2_LockType type) {
    g_autofree char *file = otf2_trace_file_name(((EventReader *)context)->trace, handle);
    return spans_end(THIS_RECORD, (SpanKey){.owner = handle, .family = SPAN_FILE_LOCK},
                     on_lock("release", file));
}

static OTF2_CallbackCode on_file_try(EVENT_PARAMETERS, OTF2_IoHandleRef handle,
                                     G_GNUC_UNUSED OTF2_LockType type) {
    g_autofree char *file = otf2_trace_file_name(((EventReader *)context)->trace, handle);
    return spans_mark(THIS_RECORD, on_lock("fail to acquire", file));
}

void lock_records_set_callbacks(OTF2_EvtReaderCallbacks *callbacks) {
    OTF2_EvtReaderCallbacks_SetThreadAcquireLockCallback(callbacks, on_acquire);
    OTF2_EvtReaderCallbacks_SetThreadReleaseLockCallback(callbacks, on_release);
    OTF2_EvtReaderCallbacks_SetOmpAcquireLockCallback(callbacks, on_omp_acquire);
    OTF2_EvtReaderCallbacks_SetOmpReleaseLockCallback(callbacks, on_omp_release);
    OTF2_EvtReaderCallbacks_SetIoAcquireLockCallback(callbacks, on_file_acquire);
    OTF2_EvtReaderCallbacks_SetIoReleaseLockCallback(callbacks, on_file_release);
    OTF2_EvtReaderCallbacks_SetIoTryLockCallback(callbacks, on_file_try);
}
