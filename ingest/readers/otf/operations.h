/* The handlers of records for what lasts a while: collectives, file I/O and remote memory access.
 * Old traces have one record at the start, with a duration; newer ones a begin and an end. */
#pragma once

#include "ingest/readers/otf/event_reader.h"

void otf_set_operation_handlers(OTF_HandlerArray *handlers, EventReader *reader);
