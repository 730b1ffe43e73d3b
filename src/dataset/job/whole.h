/* A job's side of whole samples: its checks, and where the parts go. */
#ifndef DATASET_JOB_WHOLE_H
#define DATASET_JOB_WHOLE_H

#include "dataset/job/job.h"
#include "dataset/job/product.h"
#include "dataset/samples/parts.h"

struct whole {
    const struct whole_options *options;
    struct pairing pairing;
    struct mask_recipes mask_recipes;
    bool stacks_masks;
    struct path coco_output; /* of this part; empty for none */
};

/* Refuses options that would leave a part with nowhere to go. */
bool whole_check_request(const struct batch_request *request, samepix_error *error);
/* For a job whose samples are listed. Leaves `job->whole` NULL if they are images alone. */
bool whole_open(struct job *job, samepix_error *error);
/* Finds the parts of whole samples, once those are in order. */
bool whole_pair(struct job *job, samepix_error *error);
void whole_close(struct job *job);
/* Adds the options that shape the outputs. */
bool whole_describe(json_t *settings, const struct batch_request *request, samepix_error *error);

typedef bool path_visitor(void *context, size_t sample, const char *path);
/* The files that are read beside the dataset's inputs. */
bool whole_each_input(const struct job *job, path_visitor *visit, void *context);

/* delivery.c */
/* The files that the job writes beside its own outputs, as far as their names are known before it reads. */
bool whole_each_output(const struct job *job, path_visitor *visit, void *context);
/* The file_name for COCO: `name` if that still leads to the image. */
struct path whole_image_name(const struct job *job, size_t index, const char *name, enum format format);
/* Converts the parts of a sample whose image is done. Each becomes a field, or a file of the product. */
bool whole_convert(const struct job *job, struct parts *parts, struct part_request request,
                   enum format format, struct fields *fields, struct product *product);

/* coco_output.c */
bool coco_output_note(const struct parts *parts, enum format format, struct outcome *outcome,
                      samepix_error *error);
/* Before the first image is written: removes a file that would describe other images. */
void coco_output_begin(const struct job *job);
bool coco_output_write(const struct job *job, samepix_error *error);

/* preview.c: writes the sheet, and tells of the samples that it skips. */
bool preview_write(struct job *job, samepix_error *error);

#endif
