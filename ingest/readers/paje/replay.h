/* Gives a location's events their meaning, once they are sorted by time: which states a set state
 * ends, and what a variable is after an addition.
 *
 * Until then an enter holds a PajeValue's index, a sample a PajeType's, and both may hold a mark.
 */
#pragma once

#include "ingest/readers/paje/entities.h"

/* In an enter's region: it ends all open states. */
static const uint32_t MARK_SET_STATE = UINT32_C(1) << 31;

/* As a leave's region: it ends all open states, if there are any. */
static const uint32_t MARK_RESET = 0;

/* As a sample's location: it is added to the variable. */
static const uint32_t MARK_CHANGE = 0;

/* A set state that nothing ends lasts until `trace_end`. */
bool paje_replay(Entities *entities, int64_t trace_end, GError **error);
