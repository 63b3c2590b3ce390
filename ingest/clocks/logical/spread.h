/* The logical clock's backward pass: lets each shift build up before its jump, at the rate at
 * which it fades after it. Where that would move a cause too far, the rest of the rise is left for
 * the time between that cause and the jump. */
#pragma once

#include "ingest/clocks/logical/pin.h"
#include "ingest/record/recording.h"

/* Returns a new array, by clock. The knots last as long as the recording. */
Warp *spread_shifts(Recording *recording, const Shuffle *pins, uint32_t clock_count);
