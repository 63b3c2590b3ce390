/* Writes `longest_calls`, by which a line of the costs finds its worst instance. That is the call
 * with the most time of its own, which the longest call need not be: it may be all wait.
 *
 * It watches the states being written, which saves a walk through the steps. */
#pragma once

#include "ingest/analyses/waits.h"
#include "ingest/output/output.h"
#include "ingest/states/nested_step.h"

typedef struct LongestCalls LongestCalls;

LongestCalls *longest_calls_new(const Waits *waits, Output *output);
void longest_calls_free(LongestCalls *calls);

StepWatcher longest_calls_watcher(LongestCalls *calls);
