/* The callbacks for the records that become activities. Their context is an EventReader. */
#pragma once

#include "ingest/readers/otf2/library.h"

void io_records_set_callbacks(OTF2_EvtReaderCallbacks *callbacks);
void rma_records_set_callbacks(OTF2_EvtReaderCallbacks *callbacks);
void lock_records_set_callbacks(OTF2_EvtReaderCallbacks *callbacks);

static inline const char *lock_holding_name(OTF2_LockType type) {
    return type == OTF2_LOCK_SHARED ? "share" : "hold";
}
