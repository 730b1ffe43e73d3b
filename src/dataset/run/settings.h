/* The header of a job's state: the settings that decide its bytes, by option name, and where its inputs lie.
 */
#ifndef DATASET_RUN_SETTINGS_H
#define DATASET_RUN_SETTINGS_H

#include "dataset/job/job.h"

/* Sets the job's `header`. Options at their defaults are left out, so a release that adds one still resumes.
 */
bool settings_describe(struct job *job, samepix_error *error);

#endif
