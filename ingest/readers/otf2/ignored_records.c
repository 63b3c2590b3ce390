/* A callback for each kind of record that we don't show, made from one table. */
#include "ingest/readers/otf2/ignored_records.h"

#include "ingest/readers/otf2/event_reader.h"

/* The parameters that follow those of every callback. */
#define AND_0()
#define AND_1(A) , G_GNUC_UNUSED A a
#define AND_2(A, B) AND_1(A), G_GNUC_UNUSED B b
#define AND_3(A, B, C) AND_2(A, B), G_GNUC_UNUSED C c

#define IGNORED_RECORDS(X)                                                                         \
    X(Unknown, AND_0())                                                                            \
    X(BufferFlush, AND_1(OTF2_TimeStamp))                                                          \
    X(MeasurementOnOff, AND_1(OTF2_MeasurementMode))                                               \
    X(MpiRequestTest, AND_1(uint64_t))                                                             \
    X(OmpFork, AND_1(uint32_t))                                                                    \
    X(OmpJoin, AND_0())                                                                            \
    X(OmpTaskCreate, AND_1(uint64_t))                                                              \
    X(OmpTaskSwitch, AND_1(uint64_t))                                                              \
    X(OmpTaskComplete, AND_1(uint64_t))                                                            \
    X(RmaOpTest, AND_2(OTF2_RmaWinRef, uint64_t))                                                  \
    X(ThreadFork, AND_2(OTF2_Paradigm, uint32_t))                                                  \
    X(ThreadJoin, AND_1(OTF2_Paradigm))                                                            \
    X(ThreadTeamBegin, AND_1(OTF2_CommRef))                                                        \
    X(ThreadTeamEnd, AND_1(OTF2_CommRef))                                                          \
    X(ThreadCreate, AND_2(OTF2_CommRef, uint64_t))                                                 \
    X(ThreadBegin, AND_2(OTF2_CommRef, uint64_t))                                                  \
    X(ThreadWait, AND_2(OTF2_CommRef, uint64_t))                                                   \
    X(ThreadEnd, AND_2(OTF2_CommRef, uint64_t))                                                    \
    X(IoChangeStatusFlags, AND_2(OTF2_IoHandleRef, OTF2_IoStatusFlag))                             \
    X(IoOperationTest, AND_2(OTF2_IoHandleRef, uint64_t))                                          \
    X(IoOperationIssued, AND_2(OTF2_IoHandleRef, uint64_t))                                        \
    X(ProgramBegin, AND_3(OTF2_StringRef, uint32_t, const OTF2_StringRef *))                       \
    X(ProgramEnd, AND_1(int64_t))                                                                  \
    X(CommCreate, AND_1(OTF2_CommRef))                                                             \
    X(CommDestroy, AND_1(OTF2_CommRef))

#define AS_ENUMERATOR(Kind, ...) IGNORED_##Kind,
enum {
    IGNORED_RECORDS(AS_ENUMERATOR) IGNORED_KIND_COUNT
};
G_STATIC_ASSERT((int)IGNORED_KIND_COUNT <= (int)MAX_IGNORED_KINDS);

static OTF2_CallbackCode ignore(EventReader *reader, OTF2_TimeStamp time, int kind) {
    reader->ignored.counts[kind]++;
    return event_reader_add(reader, time, &(Event){.kind = EVENT_OTHER});
}

#define AS_CALLBACK(Kind, ...)                                                                     \
    static OTF2_CallbackCode on_##Kind(EVENT_PARAMETERS __VA_ARGS__) {                             \
        return ignore(context, time, IGNORED_##Kind);                                              \
    }
IGNORED_RECORDS(AS_CALLBACK)

void ignored_records_set_callbacks(OTF2_EvtReaderCallbacks *callbacks) {
#define AS_REGISTRATION(Kind, ...)                                                                 \
    OTF2_EvtReaderCallbacks_Set##Kind##Callback(callbacks, on_##Kind);
    IGNORED_RECORDS(AS_REGISTRATION)
}

void ignored_records_report(const IgnoredRecords *ignored, Import *import) {
#define AS_NAME(Kind, ...) #Kind,
    static const char *const NAMES[] = {IGNORED_RECORDS(AS_NAME)};
    for (int kind = 0; kind < IGNORED_KIND_COUNT; kind++) {
        if (ignored->counts[kind] > 0) {
            import_report(import, FINDING_IGNORED_RECORD, NAMES[kind], ignored->counts[kind]);
        }
    }
}
