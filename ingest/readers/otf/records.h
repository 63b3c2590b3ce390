/* Has libotf parse a stream's file and call a handler for each record.
 *
 * The library gets the text from us, in memory. Left to open a file itself, it seeks to the end for
 * the last timestamp, which fails on most compressed files; and it gives up at the first bad line.
 */
#pragma once

#include "ingest/readers/otf/trace.h"

#include <glib-object.h>
#include <otf.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OTF_HandlerArray, OTF_HandlerArray_close)

/* Sets the handler of OTF_<RECORD>_RECORD, and checks that it is an OTF_Handler_<Type>. */
#define SET_HANDLER(handlers, RECORD, Type, function, context)                                     \
    otf_set_handler(handlers, OTF_##RECORD##_RECORD, (GCallback)(OTF_Handler_##Type *){function},  \
                    context)

void otf_set_handler(OTF_HandlerArray *handlers, uint32_t record, GCallback function,
                     void *context);

/* Reads all that can be read, and reports the rest; a handler returns OTF_RETURN_ABORT for a
 * record that makes no sense. Returns false if there is no such file. */
bool otf_read_records(const OtfTrace *trace, StreamFileKind kind, uint32_t stream,
                      OTF_HandlerArray *handlers);
