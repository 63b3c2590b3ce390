/* The names of the states and events that MPE logs by itself. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Jumpshot calls what a log never named by this and a number. */
#define MPE_UNNAMED "UnknownType-"

/* By number, from 0; NULL for one that MPE does not use. */
const char *mpe_state_name(int64_t number);
const char *mpe_solo_event_name(int64_t number);

/* For RegionInfo: NULL unless the name is particular to MPE. */
const char *mpe_category(const char *name);

/* Whether a name is an MPI call as CLOG version 1 spells it, such as BCAST. */
bool mpe_is_old_mpi_name(const char *name);
