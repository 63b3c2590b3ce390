/* Turns process groups into communicators and hosts. */
#pragma once

#include "ingest/readers/otf/trace.h"

typedef struct {
    OtfTrace *trace;
    GHashTable *communicators; /* ids, by a key on which all ranks agree */
    GHashTable *duplicates;    /* how often each rank has defined each list of members */
    uint32_t numbered;         /* communicators that are named by a number */
} OtfGroups;

OtfGroups otf_groups_new(OtfTrace *trace);
void otf_groups_clear(OtfGroups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OtfGroups, otf_groups_clear)

typedef struct {
    const char *name;
    const uint32_t *members; /* process ids */
    uint32_t size;
} OtfGroup;

/* Returns the communicator's id, or NO_ID for a group that is none. Call it for one scope after
 * another. */
uint32_t otf_groups_add(OtfGroups *groups, const OtfScope *scope, const OtfGroup *group);
