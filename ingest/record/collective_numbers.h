/* MPI counts a process's collectives, whichever of its threads calls them. Each location has
 * numbered its own, so where several of one process have any, they are numbered again. */
#pragma once

#include "ingest/record/recording.h"

void collectives_number_by_process(Recording *recording);
