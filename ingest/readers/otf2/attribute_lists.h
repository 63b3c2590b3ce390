/* Turns OTF2's attribute lists and parameters into the attributes of states and activities. */
#pragma once

#include "ingest/readers/otf2/event_reader.h"

/* Adds the members of a list to the reader's `attributes`. */
void attribute_list_collect(const EventReader *reader, const OTF2_AttributeList *list);

/* The JSON of a list, or NULL. Most records have none, and pay only for the test. */
static inline const char *attribute_list_json(const EventReader *reader,
                                              const OTF2_AttributeList *list) {
    if (!reader->has_attributes || G_LIKELY(OTF2_AttributeList_GetNumberOfElements(list) == 0)) {
        return NULL;
    }
    attribute_list_collect(reader, list);
    return attributes_take(reader->attributes);
}

/* Gives the list of a record that has no place for one to the call that it happens in. */
void attribute_list_annotate(EventReader *reader, OTF2_TimeStamp time,
                             const OTF2_AttributeList *list);

void parameters_set_callbacks(OTF2_EvtReaderCallbacks *callbacks);
