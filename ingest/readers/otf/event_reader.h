/* What the handlers of one event file share: whose event it is, and what its tokens mean. */
#pragma once

#include "ingest/readers/attributes.h"
#include "ingest/readers/otf/records.h"

typedef struct {
    const OtfTrace *trace;
    const OtfScope *scope;
    OtfProcess *owner;        /* the stream's only process; NULL in a mixed trace */
    OtfProcess *latest;       /* that of the latest event, or the owner */
    GHashTable *placeholders; /* what stands for undefined tokens, by kind and token */
    Attributes *attributes;
    bool has_events;
    int64_t byte_arrays; /* key-values that are left out */
} EventReader;

EventReader event_reader_new(const OtfTrace *trace, const OtfScope *scope, OtfProcess *owner);
void event_reader_clear(EventReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EventReader, event_reader_clear)

/* Sets the event's time, and returns its lane. NULL if the record has no time, or its process has
 * no place in the stream. */
Lane *event_reader_place(EventReader *reader, Event *event, uint64_t time, uint32_t process);

/* Places an event and adds it. Returns what a handler should. */
int event_reader_add(EventReader *reader, Event *event, uint64_t time, uint32_t process);

/* These report what is not defined, and give a placeholder for it. */
gpointer event_reader_meaning(EventReader *reader, TokenKind kind, uint32_t token);
uint32_t event_reader_id(EventReader *reader, TokenKind kind, uint32_t token);
uint32_t event_reader_location(EventReader *reader, uint32_t process);

/* Takes the reader's attributes, with a record's key-values added. */
const char *event_reader_attributes(EventReader *reader, const OTF_KeyValueList *list);
