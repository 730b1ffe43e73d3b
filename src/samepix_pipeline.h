/* samepix_pipeline: from encoded bytes, a file or an array to a model's tensor, with the bytes of the samepix
 * command. Link with `pkg-config --libs samepix-pipeline`, which provides samepix.h and samepix_ops.h too.
 *
 * Make a recipe from options, make a pipeline from the recipe, and run the pipeline on any number of inputs.
 * Or convert a whole dataset with samepix_convert().
 *
 * Ownership: the library keeps no pointer to options or inputs after a call returns. What a call creates is
 * the caller's until it is passed to its _free function, each of which accepts NULL. They may be freed in any
 * order.
 *
 * Threads: any number may use a recipe, a pipeline or a pool at once. All three go on working in the child
 * of a fork(), but for a pipeline on CUDA, which then fails.
 *
 * The host program: the library prints nothing, never exits, installs no handlers and changes no setting of
 * the process. Its threads take no signals. Results and messages are the same in any locale.
 *
 * Errors and growth are as in samepix.h; a message does not repeat the input's name. Structs that the library
 * hands out gain fields only at their end.
 */
#ifndef SAMEPIX_PIPELINE_H
#define SAMEPIX_PIPELINE_H

#include "samepix.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A long option of samepix(1) for resampling, geometry, decoding, values or encoding, without its dashes:
 * {"preset", "imagenet"}, {"max_size", "512"}. An option that takes no value gets "true" or NULL, or "false".
 * A value of "releases" that holds a line break is the text of a requirements file, and one of "model" that
 * starts with { is the text of its configuration. */
typedef struct samepix_option {
    const char *name, *value;
} samepix_option;

typedef struct samepix_recipe samepix_recipe;

SAMEPIX_API samepix_status samepix_recipe_create(const samepix_option *options, size_t count,
                                                 samepix_recipe **recipe, samepix_error *error);
SAMEPIX_API void samepix_recipe_free(samepix_recipe *recipe);

typedef struct samepix_pipeline samepix_pipeline;

/* `device` is "cpu" or NULL, "cuda", or "cuda:N". A pipeline keeps buffers and recent plans between calls. */
SAMEPIX_API samepix_status samepix_pipeline_create(const samepix_recipe *recipe, const char *device,
                                                   samepix_pipeline **pipeline, samepix_error *error);
SAMEPIX_API void samepix_pipeline_free(samepix_pipeline *pipeline);

typedef struct samepix_pool samepix_pool;

/* `threads` counts the calling one; 0 takes the CPUs that the process may use. They start when first needed.
 */
SAMEPIX_API samepix_status samepix_pool_create(int32_t threads, samepix_pool **pool, samepix_error *error);
SAMEPIX_API void samepix_pool_free(samepix_pool *pool);

typedef enum samepix_color {
    SAMEPIX_CHANNELS, /* of no known meaning; in an input, 1 to 4 are taken as the next four values say */
    SAMEPIX_GRAY,
    SAMEPIX_GRAY_ALPHA,
    SAMEPIX_RGB,
    SAMEPIX_RGBA,
    SAMEPIX_BILEVEL, /* 0 or 255 */
    SAMEPIX_PALETTE,
    SAMEPIX_CMYK
} samepix_color;

typedef enum samepix_flip {
    SAMEPIX_FLIP_DEFAULT, /* as the recipe says */
    SAMEPIX_FLIP_NONE,
    SAMEPIX_FLIP_HORIZONTAL,
    SAMEPIX_FLIP_VERTICAL
} samepix_flip;

/* Set it up with SAMEPIX_INPUT_INIT, then set one of `path`, `bytes` and `array`. */
typedef struct samepix_input {
    size_t struct_size;
    const char *path;
    const void *bytes; /* the contents of a file */
    size_t size;

    /* Samples in the machine's byte order. As in a .npy file, the axes are height and width; then channels,
     * which come first if the shape or input_layout says so; and before all those, a batch. */
    const void *array;
    samepix_type type;
    int32_t rank;
    int64_t dims[4];
    int64_t strides[4]; /* in bytes, of any sign; C order unless `has_strides` is on */
    samepix_switch has_strides;

    /* For an array that is a decoded picture, and so has its channels last. A model takes it as its
     * processor takes a Pillow image. */
    samepix_color color;
    const uint8_t *palette; /* RGBA. For 8-bit grey or RGB, one entry names a transparent colour. */
    int32_t palette_size;
    int32_t orientation; /* the EXIF tag, for exif=apply */
    const void *profile; /* ICC */
    size_t profile_size;

    /* For this input alone, in place of the recipe's. */
    samepix_window region; /* unless all 0 */
    samepix_flip flip;
    samepix_switch has_seed;
    uint64_t seed;
    /* random_region and random_flip draw from the seed and this number alone. Give each sample its own. */
    uint64_t sample;

    struct samepix_generators *generators; /* private to the Python package; leave it NULL */
} samepix_input;

#define SAMEPIX_INPUT_INIT(input) samepix_input_init((input), sizeof *(input))
SAMEPIX_API void samepix_input_init(samepix_input *input, size_t struct_size);

/* How to run. Set it up with SAMEPIX_CALL_INIT. Calls take NULL for the defaults. */
typedef struct samepix_call {
    size_t struct_size;
    /* The caller's memory for the first tensor, at any alignment. If it is NULL, the result holds that too.
     */
    void *data;
    size_t capacity;
    /* For one input: a format of samepix(1), such as "jpeg". The one tensor is then the bytes of that file.
     */
    const char *format;
    /* On: read only headers. The result has its shapes, and no data. */
    samepix_switch dry_run;

    /* For a batch. */
    samepix_switch skip_bad; /* on: an input that fails is left out, and the batch goes on */
    samepix_pool *pool;      /* NULL to work on the calling thread alone; also serves one large JPEG */
    /* Called between inputs, on the calling thread. Any result but 0 ends the batch with SAMEPIX_STOPPED. */
    int (*should_stop)(void *context);
    void *context;
    size_t *failed_input; /* unless NULL, gets the index of the input that ends the batch, if one does */
} samepix_call;

#define SAMEPIX_CALL_INIT(call) samepix_call_init((call), sizeof *(call))
SAMEPIX_API void samepix_call_init(samepix_call *call, size_t struct_size);

typedef struct samepix_result samepix_result;

/* `result` may be NULL if `call` gives memory and the caller knows the shape. After a failure it is NULL, and
 * the caller's memory may have been written. */
SAMEPIX_API samepix_status samepix_run(samepix_pipeline *pipeline, const samepix_input *input,
                                       const samepix_call *call, samepix_result **result,
                                       samepix_error *error);
/* Stacks the results along a new first axis, so they must have one shape. As in the command's stacks,
 * pictures become RGB unless the recipe names a colour. An input below min_size is left out. The error is
 * that of the first input that fails. */
SAMEPIX_API samepix_status samepix_run_batch(samepix_pipeline *pipeline, const samepix_input *inputs,
                                             size_t count, const samepix_call *call, samepix_result **result,
                                             samepix_error *error);
SAMEPIX_API void samepix_result_free(samepix_result *result);

/* In C order, with no gaps. */
typedef struct samepix_output {
    const char *name; /* "image", or a model's name for it */
    samepix_type type;
    int32_t rank;
    int64_t dims[8];
    void *data;  /* the caller may write to it */
    size_t size; /* in bytes */
} samepix_output;

/* What became of one input. */
typedef struct samepix_item {
    int64_t row;                /* in the batch's tensors; -1 if it was left out */
    const samepix_error *error; /* why it was; else NULL */
    int32_t width, height;      /* of the input, once upright */
    samepix_window region;      /* all 0 if there was none */
    samepix_flip flip;
    /* A point x of the upright input lies at x * scale_x + offset_x in the first tensor. */
    double scale_x, scale_y, offset_x, offset_y;
    const char *damage; /* that was read through; else NULL */
} samepix_item;

/* Each returns NULL past the last. What they return lasts as long as the result. */
SAMEPIX_API const samepix_output *samepix_result_tensor(const samepix_result *result, size_t index);
SAMEPIX_API const samepix_item *samepix_result_item(const samepix_result *result, size_t index);
/* What was dropped, narrowed or guessed, each said once. Show these to the user. */
SAMEPIX_API const char *samepix_result_warning(const samepix_result *result, size_t index);

/* Set `struct_size` first. */
typedef struct samepix_header {
    size_t struct_size;
    const char *format; /* as samepix(1) names it; static */
    samepix_shape shape;
    samepix_color color;
    int32_t orientation; /* the EXIF tag, 1 to 8; 0 if there is none */
    int64_t count;       /* of images, in a batch */
    size_t profile_size; /* of the ICC profile; 0 if there is none */
} samepix_header;

/* Reads only the header of an input. */
SAMEPIX_API samepix_status samepix_probe(const samepix_input *input, samepix_header *header,
                                         samepix_error *error);

/* Datasets: any job of the samepix command, with its bytes. */

/* Of the samples in this part of the job. */
typedef struct samepix_totals {
    int64_t samples; /* with all that is skipped without being a sample */
    int64_t done, skipped, filtered, failed;
    int64_t resumed;             /* those that an earlier run dealt with */
    samepix_switch is_one_image; /* the input is a single image, and no dataset */
} samepix_totals;

typedef enum samepix_event_kind {
    SAMEPIX_EVENT_NOTE,    /* what was recognised, and what a dry run would do */
    SAMEPIX_EVENT_DETAIL,  /* what the command says with --verbose */
    SAMEPIX_EVENT_WARNING, /* of one file: right, but it may surprise */
    SAMEPIX_EVENT_NOTICE,  /* the same, said once however many files draw it */
    SAMEPIX_EVENT_SKIPPED, /* `text` is the cause */
    SAMEPIX_EVENT_WRITING, /* files are about to be written, so from now on a job should be stopped, not
                              killed */
    SAMEPIX_EVENT_SAMPLE   /* one more is dealt with. If something was written for it, `text` is that file */
} samepix_event_kind;

/* It lasts only for the call that it is given to. */
typedef struct samepix_event {
    samepix_event_kind kind;
    const char *file, *text; /* either may be NULL */
    const samepix_totals *totals;
    /* For SAMEPIX_EVENT_WRITING: how much freed memory each thread would soon use again, if the allocator
     * were to keep it. */
    size_t reused_bytes;
    samepix_switch
        is_stream; /* for the same: the output is a pipe or a device, so a kill leaves nothing behind */
} samepix_event;

struct ArrowArrayStream; /* of Arrow's C stream interface */

/* The library has no Parquet code. A host that has gives it these, which any thread may call, but one at a
 * time for each file. The library keeps the pointer for as long as the job or loader lasts. */
typedef struct samepix_parquet {
    void *context;
    /* The descriptor stays the library's, and lasts until `close`. */
    samepix_status (*open)(void *context, int descriptor, void **file, samepix_error *error);
    void (*close)(void *file);
    /* A row group's rows, which are -1 past the last, and its size once decoded. */
    samepix_status (*measure)(void *file, int64_t group, int64_t *rows, int64_t *bytes, samepix_error *error);
    /* A row group's record batches. For -1 there are none, but there is the schema. */
    samepix_status (*read)(void *file, int64_t group, struct ArrowArrayStream *stream, samepix_error *error);
    /* Writes a file with a row group for each batch, and releases the stream and its batches before it
     * returns. */
    samepix_status (*write)(void *context, struct ArrowArrayStream *stream, int descriptor,
                            samepix_error *error);
} samepix_parquet;

/* Set it up with SAMEPIX_JOB_INIT. */
typedef struct samepix_job {
    size_t struct_size;
    const char *const *inputs; /* files, folders, archives, shards, and patterns in braces */
    size_t input_count;
    const char *output;
    /* Those of a recipe, and those of samepix(1) for datasets, whole samples, the format, threads and device.
     */
    const samepix_option *options;
    size_t option_count;

    /* Either may be NULL. Events come from any thread, but one at a time and in the order of the samples. */
    void (*on_event)(void *context, const samepix_event *event);
    /* Called between samples, on the calling thread. Any result but 0 ends the job with SAMEPIX_STOPPED, once
     * the samples in hand are written. The option resume then goes on from there. */
    int (*should_stop)(void *context);
    void *context;

    /* On for a command line: messages spell options with dashes, and a bare library name means the release in
     * the active Python environment. */
    samepix_switch is_command;
    samepix_switch times_steps;     /* on: the report has timings, which costs a little */
    const samepix_parquet *parquet; /* NULL to neither read nor write it */
} samepix_job;

#define SAMEPIX_JOB_INIT(job) samepix_job_init((job), sizeof *(job))
SAMEPIX_API void samepix_job_init(samepix_job *job, size_t struct_size);

typedef struct samepix_report {
    samepix_totals totals;
    const char *json;    /* the totals, as --json prints them */
    const char *notes;   /* on what else was counted, and how to go on; each starts with "; ". NULL if no
                            summary is due */
    const char *timings; /* the JSON that --timings prints */
    samepix_switch can_resume; /* on after a failure, if work was kept for the option resume */
} samepix_report;

/* SAMEPIX_OK if the job ran to its end, even with samples skipped. The message of a failure starts with the
 * file. Unless `report` is NULL, it gets one after a failure too, but for a lack of memory. An input or
 * output of "-" is the process's standard one. */
SAMEPIX_API samepix_status samepix_convert(const samepix_job *job, samepix_report **report,
                                           samepix_error *error);
SAMEPIX_API void samepix_report_free(samepix_report *report);

/* Loaders: a job's samples as batches in memory, made ahead on threads, epoch after epoch. */

/* What a batch has beside "labels", which are -1 for none. Each but the first is a list of values, with a
 * second tensor NAME_ends that says where each row's end. */
enum {
    SAMEPIX_PART_MASKS = 1,    /* "masks", stacked */
    SAMEPIX_PART_BOXES = 2,    /* "boxes": class, x0, y0, x1 and y1 for each, in pixels of the result */
    SAMEPIX_PART_CAPTIONS = 4, /* "captions" */
    SAMEPIX_PART_NAMES = 8,    /* "names" */
    SAMEPIX_PART_FILES = 16    /* "files", undecoded, in place of "image" or a model's outputs */
};

/* Set it up with SAMEPIX_FEED_INIT. Order and draws depend only on the seed, the epoch and the rank. */
typedef struct samepix_feed {
    size_t struct_size;
    int32_t batch_size;
    samepix_switch shuffle;
    samepix_switch drop_last; /* off: the last batch may be short, and a few samples fill up the last rank */
    samepix_switch skip_bad;  /* on: a bad sample makes its batch shorter */
    uint64_t seed;
    int32_t rank, world_size;
    uint32_t parts;
    int32_t shuffle_buffer; /* samples of compressed shards trade places within so many; 0 for 4096 */
    int32_t batches_ahead;  /* 0 for 2 */
    /* Numbers the classes of boxes where annotations give only names. With none, all annotations are read at
     * the start, and their names are sorted. */
    const char *const *box_classes;
    size_t box_class_count;
    const char *caption_key; /* the field, column or extension that has them; NULL for the usual ones */
    /* Numbers the samples' own classes, where those are words. With none, they are found as those of boxes
     * are. */
    const char *const *classes;
    size_t class_count;
} samepix_feed;

#define SAMEPIX_FEED_INIT(feed) samepix_feed_init((feed), sizeof *(feed))
SAMEPIX_API void samepix_feed_init(samepix_feed *feed, size_t struct_size);

typedef struct samepix_loader samepix_loader;

/* Lists the job's samples; it has no output. The loader keeps the job's callbacks, and calls them only within
 * its own calls. Use it from one thread at a time. In the child of a fork() it goes on from the same batch.
 */
SAMEPIX_API samepix_status samepix_loader_create(const samepix_job *job, const samepix_feed *feed,
                                                 samepix_loader **loader, samepix_error *error);
SAMEPIX_API void samepix_loader_free(samepix_loader *loader);
/* The batches of one rank in an epoch, and the samples of all. */
SAMEPIX_API int64_t samepix_loader_length(const samepix_loader *loader);
SAMEPIX_API int64_t samepix_loader_samples(const samepix_loader *loader);
/* NULL past the last, and if classes have no names. */
SAMEPIX_API const char *samepix_loader_class(const samepix_loader *loader, size_t label);
SAMEPIX_API const char *samepix_loader_box_class(const samepix_loader *loader, size_t number);

typedef struct samepix_batch {
    int64_t rows, skipped;
    size_t tensor_count;
    const samepix_output *tensors;
} samepix_batch;

/* Ends any epoch that is running. The batches before `first_batch` are not read. */
SAMEPIX_API samepix_status samepix_loader_start(samepix_loader *loader, int64_t epoch, int64_t first_batch,
                                                samepix_error *error);
/* Waits for a batch, which is NULL at the end of the epoch. Any failure but SAMEPIX_STOPPED ends the epoch.
 */
SAMEPIX_API samepix_status samepix_loader_next(samepix_loader *loader, samepix_batch **batch,
                                               samepix_error *error);
/* Returns once its threads have ended. */
SAMEPIX_API void samepix_loader_stop(samepix_loader *loader);
/* From any thread, also after its loader is freed. Its memory then serves another batch. */
SAMEPIX_API void samepix_batch_free(samepix_batch *batch);

/* For a host that stores options, to run them later or elsewhere. Release each `*text` with free(); it is
 * NULL after a failure. */

/* The option's value, with the contents of the files that it names in their place. */
SAMEPIX_API samepix_status samepix_option_contents(samepix_option option, char **text, samepix_error *error);
/* Lines for the option releases: those that Python would import from a list of folders, as in PYTHONPATH. */
SAMEPIX_API samepix_status samepix_installed_releases(const char *folders, char **text, samepix_error *error);
/* A file for the option recipe, with the steps and releases that the options mean now. */
SAMEPIX_API samepix_status samepix_recipe_text(const samepix_option *options, size_t count, char **text,
                                               samepix_error *error);
/* What the options' libraries mean now. The first line is a value for like, and the rest are for releases. */
SAMEPIX_API samepix_status samepix_pinned_releases(const samepix_option *options, size_t count, char **text,
                                                   samepix_error *error);

#ifdef __cplusplus
}
#endif
#endif
