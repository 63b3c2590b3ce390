/* The pieces of a cost's sentence. Each is appended to `text`. */
#pragma once

#include "server/query/costs/ledger.h"

/* To four digits, such as "12.35 ms". */
void say_duration(GString *text, int64_t ns);

/* To a tenth, as the page and the report do: "12.3%". */
void say_share(GString *text, double share);

/* A time that is summed over some locations: "3 s in total (1.5 s each)". */
void say_sum(GString *text, int64_t ns, uint32_t locations);

/* The shortest name that tells it from the others. */
void say_location(GString *text, Query *query, int64_t location);

/* The name of the location's process. */
void say_process(GString *text, Query *query, int64_t location);

/* "in solve", or "outside the recorded calls" for the region that stands for that. */
void say_where(GString *text, const Ledger *ledger, uint32_t region);

/* `opening` and then "39 ms (27%) sooner.", unless the gain is unknown or too small to mention. */
void say_gain(GString *text, const Ledger *ledger, const char *opening, int64_t gain_ns);

/* Its name. A long one loses its arguments, and then its end. */
void say_region(GString *text, Query *query, int64_t region);

/* The region with the largest part of a time: ", mostly in MPI_Wait". */
void say_main_region(GString *text, Query *query, TimeOf region, int64_t whole_ns);

/* A region's name or, for a numbered range, its family's. */
void say_family(GString *text, const Ledger *ledger, uint32_t region);

/* Whether a region's own time is that of no call: it only wraps a thread or a step. */
bool is_outside_calls(const Ledger *ledger, uint32_t region);
