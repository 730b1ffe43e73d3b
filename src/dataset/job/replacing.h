/* Whether a file may be written where one stands. */
#ifndef DATASET_JOB_REPLACING_H
#define DATASET_JOB_REPLACING_H

#include "dataset/job/job.h"
#include "dataset/job/product.h"

bool job_find_input_inodes(struct job *job, samepix_error *error);

enum standing_file {
    FILE_REPLACEABLE,
    FILE_UNACCOUNTED, /* a killed run may have left it, which only its bytes can show */
    FILE_REFUSED,
};

/* For a file that is there, once the inputs' inodes are found. `is_known` says that the state answers for it.
 * The message is set unless it is replaceable. Any thread may call it. */
enum standing_file job_judge_file(const struct job *job, const char *path, const struct stat *status,
                                  bool is_known, samepix_error *error);
/* The same for one whose bytes are in hand, whether or not it is there. */
bool job_may_write(const struct job *job, size_t index, const struct product_file *file,
                   samepix_error *error);

/* Refuses a file that the job will not write, that is no input and no earlier run's, and that readers would
 * take for one of the job's. */
bool job_check_stray(struct job *job, const char *path, samepix_error *error);

bool is_touched(const struct earlier_file *file, const struct stat *status);
int64_t nanoseconds_of(struct timespec time);

#endif
