/* Translates the records of a Paje file, in the file's order. */
#pragma once

#include "ingest/readers/paje/entities.h"
#include "ingest/readers/paje/layouts.h"

typedef struct {
    LineReader *lines;
    Entities *entities;
    Attributes *attributes;
    bool is_starpu;
    /* Of the events that were added to a location. Start with the earliest above the latest. */
    int64_t earliest_event;
    int64_t latest_event;
} PajeTranslation;

/* `time` is in nanoseconds, and counts only for records that have one. */
void paje_translate(PajeTranslation *translation, const PajeRecord *record, int64_t time);

/* Whether a record's last word is the mere start of a known name. */
bool paje_record_seems_cut(const Entities *entities, const PajeRecord *record);
