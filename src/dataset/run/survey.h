/* Reading ahead of the work, for what one sample cannot show: whether four numbers are corners or
 * a corner and sides, and which names of classes there are. */
#ifndef DATASET_RUN_SURVEY_H
#define DATASET_RUN_SURVEY_H

#include "dataset/job/job.h"

/* Fills the pairing's `boxes`, for a loader that gives boxes or a job that moves those of a table. It comes
 * before a shuffle. Classes that are there already stay as they are. */
bool survey_boxes(struct job *job, samepix_error *error);
/* class_survey.c: the same for the pairing's `classes`, where the output has rows with labels. */
bool survey_classes(struct job *job, samepix_error *error);

#endif
