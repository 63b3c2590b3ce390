/* What this process has counted since its start, in Prometheus's text format. For any thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The labels come from small fixed sets, and need no escaping. */
void metrics_count_request(const char *method, const char *route, unsigned status, double seconds);
void metrics_count_ingest(bool has_succeeded);

void metrics_write_counts(GString *text);

/* The HELP and TYPE lines that come before a metric's samples. */
void metrics_write_heading(GString *text, const char *name, const char *type, const char *help);
