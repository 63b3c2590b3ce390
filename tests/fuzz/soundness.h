#pragma once

/* Aborts unless the trace file keeps the promises that hold whatever the input was. */
void assert_sound_trace(const char *path);
