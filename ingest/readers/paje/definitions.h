/* Turns a Paje trace's entities into the ingest's definitions, once all are known. */
#pragma once

#include "ingest/readers/paje/entities.h"

/* Also ends each container no later than those around it, and reports what was never defined. */
void paje_define_all(Entities *entities);
