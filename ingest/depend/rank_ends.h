/* The waits at the end of a run whose tracer records no MPI_Finalize. A rank that has ended waits
 * for the last, as it would in that call. */
#pragma once

#include "ingest/depend/dependencies.h"

/* Does nothing unless every rank is seen to leave its thread's body. A record that merely stops may
 * have been cut off, and says nothing of when its rank ended. The clocks must be settled. */
void dependencies_add_rank_ends(Dependencies *dependencies);
