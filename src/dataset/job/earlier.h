/* The files that a job's state lists, and that no kept outcome speaks of. Only these may be replaced unasked,
 * or removed. */
#ifndef DATASET_JOB_EARLIER_H
#define DATASET_JOB_EARLIER_H

#include "dataset/common/hash_map.h"
#include "dataset/resume/outcome.h"

struct earlier_file {
    size_t name;
    int64_t size;
    int64_t sealed; /* the time of the last change of the state that lists it */
    enum ownership kind;
    bool is_of_these_inputs; /* and so stale, unless this job writes it */
    bool is_planned;         /* by this part of the job */
    bool is_of_other_part;
    bool is_current;  /* this run has written it */
    bool is_disowned; /* it has changed, and so stays as another's */
    bool is_spared;   /* its sample could not be made again */
};

/* Starts as zeros. */
struct earlier {
    struct buffer files, names;
    struct hash_map places, stems; /* of the samples that this run has made, or left out */
    bool has_state;
    int64_t sealed;     /* the time of the state's last change */
    bool lists_no_file; /* it is of version 1 */
};

/* A file that is listed again counts as the later line has it. */
bool earlier_add(struct earlier *earlier, const struct owned_file *file, struct earlier_file facts,
                 samepix_error *error);
/* NULL if there is none. */
struct earlier_file *earlier_find(const struct earlier *earlier, const char *name);
void earlier_free(struct earlier *earlier);

static inline struct earlier_file *earlier_files(const struct earlier *earlier, size_t *count) {
    *count = earlier->files.size / sizeof(struct earlier_file);
    return (struct earlier_file *)earlier->files.data;
}

static inline const char *earlier_name(const struct earlier *earlier, const struct earlier_file *file) {
    return (const char *)earlier->names.data + file->name;
}

#endif
