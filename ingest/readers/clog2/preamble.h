/* The text at the start of a CLOG2 file. */
#pragma once

#include "ingest/readers/input_file.h"

enum {
    PREAMBLE_BYTES = 1024
};

/* Event ids that MPE has handed out: one for each solo event, two for each state. */
typedef struct {
    int32_t first;
    int32_t count; /* of states or of solo events */
} IdRange;

typedef struct {
    IdRange known_states;
    IdRange user_states;
    IdRange known_solo_events;
    IdRange user_solo_events;
} IdRanges;

typedef struct {
    bool is_big_endian;
    bool is_spill; /* one rank's file, and not the merged log */
    int32_t block_size;
    int32_t world_size;
    IdRanges ids;
} Preamble;

/* These accept every version. */
bool preamble_is_present(const FileHead *head);
bool preamble_is_of_spill(const FileHead *head);

bool preamble_read(Preamble *preamble, const InputFile *file, GError **error);
