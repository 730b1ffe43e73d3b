/* A job from start to end. Each call follows the one before it. The message of a failure starts with the
 * file.
 */
#ifndef DATASET_RUN_RUN_H
#define DATASET_RUN_RUN_H

#include "dataset/job/job.h"

/* open.c: takes the options, and chooses the sink. `job` is all zeros but for its `call`, and for `sink` and
 * `holds` if it writes no files. Call job_free() either way. */
bool job_open(struct job *job, samepix_error *error);
/* plan.c: finds the samples and their parts. */
bool job_plan(struct job *job, samepix_error *error);
/* One line on the parts that no option named. A dry run says it before any refusal. */
bool job_tell_recognised(struct job *job, samepix_error *error);
/* run.c: refuses, or writes. True if it ran to the end, even with samples skipped. */
bool job_run(struct job *job, samepix_error *error);
/* report.c: one block of memory; NULL for lack of it. */
samepix_report *job_report(const struct job *job, bool is_finished);
void job_free(struct job *job);

#endif
