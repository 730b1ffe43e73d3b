/* Refusing, before anything is written, whatever the output has no place for. */
#include "dataset/sinks/sink.h"

static bool refuse(samepix_error *error, const char *text) {
    return fail(error, SAMEPIX_BAD_REQUEST, "%s", text);
}

static bool has_several(const char *keys) {
    struct bytes key;
    int count = 0;
    while (next_key(&keys, &key))
        count++;
    return count > 1;
}

static bool names_mask_stack(const struct job *job) {
    const char *path = job->request.whole.masks_output;
    return job_holds(job, IN_SEGMENTS) && path && format_of_path(path) == FORMAT_NPY && !is_folder(path);
}

static bool check_masks(const struct job *job, samepix_error *error) {
    const struct whole_options *options = &job->request.whole;
    if (!options->masks_output && !job_holds(job, HOLDS_FIELDS) &&
        (options->masks || (options->mask_keys && !job_holds(job, HOLDS_FILES))))
        return refuse(error, "the masks need --masks-output; only a shard has a place for them");
    if (has_several(options->mask_keys) && (options->masks || names_mask_stack(job)))
        return refuse(error, "--mask-key takes one name beside --masks, or for a stack of masks");
    return !names_mask_stack(job) || !job->writes_stream ||
           refuse(error, "a stack of masks needs the images in a file too; give -o");
}

static bool check_annotations(const struct job *job, samepix_error *error) {
    const struct whole_options *options = &job->request.whole;
    const char *output = options->annotations_output;
    if (!output && !job_holds(job, HOLDS_FIELDS) &&
        (options->annotations || (options->annotations_key && !job_holds(job, HOLDS_FILES))))
        return refuse(error, "the annotations need --annotations-output; only a shard has a place for them");
    if (output && options->annotations_key && !names_folder(output, true) && annotation_name_fits(output))
        return refuse(
            error, "--annotations-key gives a file for each sample, so --annotations-output names a folder");
    return !output || !is_standard_stream(output) ||
           refuse(error, "--annotations-output cannot be standard output");
}

static bool check_whole_samples(const struct job *job, samepix_error *error) {
    const struct whole_options *options = &job->request.whole;
    const struct shard_options *shards = &job->request.reading.inputs.shards;
    const bool has_images = has_several(shards->image_key);
    if (has_images && job->recipe.output_count)
        return refuse(error, "--model takes one image of each sample, so --image-key takes one name");
    if ((whole_options_has_masks(options) || whole_options_has_annotations(options)) && shards->embedding)
        return refuse(error, "an embedding has no geometry for masks or annotations to follow");
    if (job_holds(job, ONLY_DRAWS))
        return format_is_picture(format_of_path(options->preview)) ||
               refuse(error, "--preview names a picture, such as sheet.png");
    if (!job_holds(job, HOLDS_FIELDS | HOLDS_FILES) && (options->companions == SAMEPIX_ON || has_images))
        return refuse(error, "companions and further images need a folder or shards as the output");
    return check_masks(job, error) && check_annotations(job, error);
}

bool sink_check_request(const struct job *job, samepix_error *error) {
    const struct request *request = &job->request;
    if (!job_holds(job, IN_SEGMENTS | ONLY_DRAWS) &&
        (request->shard_size || request->reading.inputs.shards.embedding))
        return refuse(error,
                      "--shard-size and --embedding need a .tar, .tfrecord, .npy or .safetensors output");
    if (job_names_buckets(job) && !job_holds(job, ONLY_DRAWS) &&
        (!job_holds(job, IN_SEGMENTS) || strstr(folder_of(job->output).text, BUCKET_PATTERN)))
        return refuse(error,
                      "a bucket goes in the file name of shards or stacks, as in -o 'train-%b-%05d.tar'");
    if (job->container && job->container->join && !job->call->parquet)
        return fail(error, SAMEPIX_UNAVAILABLE, NO_PARQUET_MESSAGE);
    if (job_holds(job, HOLDS_ROWS) && request->image_format)
        return refuse(error, "--image-format is for shards; a stack holds plain values");
    if (job->writes_stream && !job_holds(job, ONLY_DRAWS) && (request->resume || request->shard_size))
        return fail(error, SAMEPIX_BAD_REQUEST, "--%s needs files to write; give -o",
                    request->resume ? "resume" : "shard-size");
    if (job->writes_stream && job_has_header(job) && !job->stops)
        return refuse(error,
                      "a header in a pipe cannot be corrected after a skip; write a file, or --format raw");
    return check_whole_samples(job, error) && recipe_check_format(&job->recipe, job->format, error) &&
           recipe_check_format(&job->recipe, request->image_format, error);
}

static bool check_movable(const struct job *job, const struct input *file, const struct annotation_type *type,
                          samepix_error *error) {
    return !type || !type->way_ahead ||
           !(recipe_changes_geometry(&job->recipe) || job->recipe.exif != EXIF_IGNORE) ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "%.150s: it holds %s, which samepix cannot move with the image; %s", file->path, type->title,
                type->way_ahead);
}

static bool check_side(const struct job *job, const struct side_file *side, samepix_error *error) {
    const struct whole_options *options = &job->request.whole;
    const char *title = side->type                ? side->type->title
                        : side->role == ROLE_MASK ? "a mask"
                                                  : "a further image";
    if (!(side->role || (side->is_map && !job_holds(job, HOLDS_FILES | HOLDS_FIELDS))) || !side->file)
        return true;
    if (job->mask_recipes.obstacle.status && side->role != ROLE_IMAGE)
        return fail(error, SAMEPIX_BAD_REQUEST, "%.150s: %s; add --no-companions for the images alone",
                    side->file->path, job->mask_recipes.obstacle.message);
    const bool has_place = side->role == ROLE_MASK ? options->masks_output || job->stacks_masks
                                                   : side->role == ROLE_SHAPES && options->annotations_output;
    return check_movable(job, side->file, side->type, error) &&
           (has_place || job_holds(job, HOLDS_FILES | HOLDS_FIELDS | ONLY_DRAWS) ||
            fail(error, SAMEPIX_BAD_REQUEST,
                 "%.200s: the output has no place for %s; write a folder or shards, %sor add --no-companions "
                 "for the "
                 "images alone",
                 side->file->path, title,
                 side->role == ROLE_MASK     ? "name a folder with --masks-output, "
                 : side->role == ROLE_SHAPES ? "name one with --annotations-output, "
                                             : ""));
}

/* So that they make a stack, row for row. */
static bool has_one_mask_each(const struct dataset *dataset) {
    size_t count, masks = 0;
    for (const struct side_file *side = dataset_all_sides(dataset, &count); count--; side++)
        if (side->role == ROLE_MASK && side->number != masks++)
            return false;
    return masks == dataset->count;
}

static bool check_named_outputs(const struct job *job, samepix_error *error) {
    const struct whole_options *options = &job->request.whole;
    const char *output = options->annotations_output;
    size_t count;
    bool has_masks = whole_options_has_masks(options), has_shapes = options->annotations_key,
         has_files = false;
    for (const struct side_file *side = dataset_all_sides(&job->dataset, &count); count--; side++) {
        has_masks |= side->role == ROLE_MASK;
        has_shapes |= side->role == ROLE_SHAPES;
        has_files |= side->role == ROLE_SHAPES && !side->catalog;
    }
    size_t catalogs = 0;
    for (size_t index = 0; index < job->pairing.set_files.count; index++)
        catalogs += job->pairing.set_files.at[index].catalog != NULL;
    if (options->masks_output && !has_masks)
        return refuse(error, "--masks-output needs --masks or --mask-key, as no masks were recognised");
    if (output && !has_shapes)
        return refuse(
            error, "--annotations-output needs --annotations or --annotations-key, as none were recognised");
    if (output && !job->pairing.catalog && !has_files && catalogs > 1 && !names_folder(output, true))
        return refuse(error,
                      "there are several files of annotations, so --annotations-output names a folder");
    if (output && job->pairing.catalog && names_folder(output, false))
        return refuse(error,
                      "--annotations is one file for all images, so --annotations-output names a file too");
    return !output || !has_files || names_folder(output, true) || !annotation_name_fits(output) ||
           job_holds(job, ONE_SAMPLE) ||
           refuse(error,
                  "--annotations-output names a folder, unless --annotations is one file for all images");
}

bool sink_check_parts(struct job *job, samepix_error *error) {
    const struct whole_options *options = &job->request.whole;
    const struct set_files *files = &job->pairing.set_files;
    size_t count;
    job->stacks_masks = names_mask_stack(job) || (job_holds(job, HOLDS_ROWS) && !job->writes_stream &&
                                                  !options->masks_output && has_one_mask_each(&job->dataset));
    if (job->mask_recipes.obstacle.status &&
        (whole_options_has_masks(options) || whole_options_has_annotations(options) || options->preview))
        return fail(error, SAMEPIX_BAD_REQUEST, "%s cannot follow a model that makes tiles or patches",
                    whole_options_has_masks(options)         ? "a mask"
                    : whole_options_has_annotations(options) ? "annotations"
                                                             : "--preview");
    for (const struct side_file *side = dataset_all_sides(&job->dataset, &count); count--; side++)
        if (!check_side(job, side, error))
            return false;
    for (size_t index = 0; index < files->count; index++)
        if (files->at[index].file && !check_movable(job, files->at[index].file, files->at[index].type, error))
            return false;
    if (job->dataset.request.labels_file && job_holds(job, MIRRORS) && !job->request.manifest)
        return refuse(
            error, "a folder has no place for the labels of --labels FILE; add --manifest, or write shards");
    return job_holds(job, ONLY_DRAWS) || check_named_outputs(job, error);
}
