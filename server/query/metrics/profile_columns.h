/* The counters and expressions that a profile shows beside its times, each as an inclusive and an
 * exclusive column. */
#pragma once

#include "server/query/read/window_totals.h"

typedef struct ProfileColumns ProfileColumns;

/* Reads `counters` and `expr`, and adds the counters that they need to `totals`. */
ProfileColumns *profile_columns_new(WindowTotals *totals);
void profile_columns_free(ProfileColumns *columns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfileColumns, profile_columns_free)

/* Begins a table of the `leading` columns, then calls and times, and then these. Call it once. */
void profile_columns_begin_table(ProfileColumns *columns, const char *name,
                                 const char *const *leading);

/* Writes a key's cells, from its calls on. */
void profile_columns_write(const ProfileColumns *columns, uint32_t key);

/* Writes the table `metrics`, which describes the columns, if there are any. */
void profile_columns_describe(const ProfileColumns *columns);
