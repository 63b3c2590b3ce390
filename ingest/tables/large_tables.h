/* The jobs that write the large tables other than `states`. */
#pragma once

#include "ingest/tables/output.h"

/* Groups the recording's series parts into `output->series`, and gives them their rows. */
void series_lay_out(Output *output);

/* The job's items are indexes into `output->series`. */
void write_samples(const OutputJob *job);

/* The job's items are locations. */
void write_collectives(const OutputJob *job);

/* The job's items are partitions of the matches. */
void write_messages(const OutputJob *job);

/* The job's items are locations. */
void write_activities(const OutputJob *job);

/* The job's items are partitions of the recording's attributes. */
void write_attributes(const OutputJob *job);
