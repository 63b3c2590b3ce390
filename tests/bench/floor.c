/* otf2-floor ANCHOR: the least that reading an OTF2 trace can cost. One thread of libotf2 decodes
 * every event, with enter and leave callbacks that keep nothing. Prints the number of events. */
#include <glib.h>
#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>

/* libotf2 has printed the cause by then. */
static void require(bool succeeded) {
    if (!succeeded) {
        exit(EXIT_FAILURE);
    }
}

static void check(OTF2_ErrorCode code) {
    require(code == OTF2_SUCCESS);
}

static OTF2_CallbackCode on_location(void *locations, OTF2_LocationRef location,
                                     G_GNUC_UNUSED OTF2_StringRef name,
                                     G_GNUC_UNUSED OTF2_LocationType type,
                                     G_GNUC_UNUSED uint64_t events,
                                     G_GNUC_UNUSED OTF2_LocationGroupRef group) {
    g_array_append_val(locations, location);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_state(G_GNUC_UNUSED OTF2_LocationRef location,
                                  G_GNUC_UNUSED OTF2_TimeStamp time,
                                  G_GNUC_UNUSED uint64_t position, G_GNUC_UNUSED void *context,
                                  G_GNUC_UNUSED OTF2_AttributeList *attributes,
                                  G_GNUC_UNUSED OTF2_RegionRef region) {
    return OTF2_CALLBACK_SUCCESS;
}

static GArray *read_locations(OTF2_Reader *reader) {
    GArray *locations = g_array_new(FALSE, FALSE, sizeof(OTF2_LocationRef));
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
    require(definitions);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    check(OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location));
    check(OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, locations));
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count = 0;
    check(OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &count));
    return locations;
}

static uint64_t read_events(OTF2_Reader *reader, OTF2_LocationRef location,
                            const OTF2_EvtReaderCallbacks *callbacks) {
    uint64_t count = 0;
    OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(reader, location);
    require(definitions);
    check(OTF2_Reader_ReadAllLocalDefinitions(reader, definitions, &count));
    check(OTF2_Reader_CloseDefReader(reader, definitions));

    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, location);
    require(events);
    check(OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, NULL));
    check(OTF2_Reader_ReadAllLocalEvents(reader, events, &count));
    check(OTF2_Reader_CloseEvtReader(reader, events));
    return count;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        g_printerr("Usage: otf2-floor ANCHOR\n");
        return EXIT_FAILURE;
    }
    OTF2_Reader *reader = OTF2_Reader_Open(argv[1]);
    require(reader);
    check(OTF2_Reader_SetSerialCollectiveCallbacks(reader));
    g_autoptr(GArray) locations = read_locations(reader);
    for (guint i = 0; i < locations->len; i++) {
        check(OTF2_Reader_SelectLocation(reader, g_array_index(locations, OTF2_LocationRef, i)));
    }
    check(OTF2_Reader_OpenDefFiles(reader));
    check(OTF2_Reader_OpenEvtFiles(reader));

    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    check(OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_state));
    check(OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_state));
    uint64_t events = 0;
    for (guint i = 0; i < locations->len; i++) {
        events += read_events(reader, g_array_index(locations, OTF2_LocationRef, i), callbacks);
    }
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    check(OTF2_Reader_Close(reader));
    printf("%" PRIu64 "\n", events);
    return EXIT_SUCCESS;
}
