#include "tools/roi_align/crops.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/io/output_file.h"
#include "base/limits.h"
#include "dataset/common/files.h"
#include "dataset/runner/runner.h"
#include "engine/ops/roi_align.h"

/* Boxes are cut in rounds, so that memory does not grow with their number. */
enum { ROUND_ELEMENTS = 1 << 24, ROUND_BOXES = 1024 };

struct encoder {
    struct pipeline pipeline;
    struct buffer pixels;
};

struct crop {
    struct buffer file;
    struct notices notices;
    samepix_error error;
};

struct cutting {
    struct operator_run *run;
    const struct crop_request *request;
    struct options recipe;
    struct recipe steps;
    struct tensor planes; /* of one round */
    size_t first;         /* its box */
};

/* Leaves the name in `run->culprit`. */
static void name_crop(struct operator_run *run, const struct crop_request *request, int64_t number) {
    if (!request->to_folder) {
        operator_blame_output(run);
        return;
    }
    const char *folder = run->output, *stem = is_standard_stream(run->input) ? "crop" : base_name(run->input);
    const char *end = extension_of(stem) > stem ? extension_of(stem) : stem + strlen(stem);
    const int digits = MAX(snprintf(NULL, 0, "%" PRId64, request->boxes->dims[0] - 1), 4);
    run->crop_path = path_of("%s%s%.*s-%0*" PRId64 ".%s", folder, *base_name(folder) ? "/" : "",
                             (int)(end - stem), stem, digits, number, format_extension(run->format));
    run->culprit = run->crop_path.text;
}

static bool prepare_folder(struct operator_run *run, const struct crop_request *request) {
    struct stat status;
    for (int64_t number = 0; number < request->boxes->dims[0]; number++) {
        name_crop(run, request, number);
        if (!request->overwrite && !lstat(run->culprit, &status))
            return fail(&run->error, SAMEPIX_IO_ERROR,
                        "it exists already; add --overwrite, or choose another folder");
    }
    name_crop(run, request, request->boxes->dims[0]);
    if (!lstat(run->culprit, &status))
        return fail(&run->error, SAMEPIX_IO_ERROR,
                    "this crop of an earlier run would stay among the new ones; remove those, or choose "
                    "another folder");
    name_crop(run, request, 0);
    return make_folders_above(run->culprit) || fail_errno(&run->error, "cannot create its folder");
}

static size_t encode_crop(void *context, struct turn *turn) {
    const struct cutting *cutting = context;
    struct encoder *encoder = turn->worker;
    struct crop *crop = turn->product;
    pipeline_bind(&encoder->pipeline, &cutting->steps, NULL);
    struct image image = {*cutting->request->picture, .count = 1, .rank = 3};
    image.picture.shape.width = cutting->request->spec->width;
    image.picture.shape.height = cutting->request->spec->height;
    /* A rotated box has its own upright. Any other crop is to show as it did in the photo. */
    if (cutting->request->boxes->dims[1] == ROTATED_COLUMNS)
        memset(image.picture.orientations, 0, sizeof image.picture.orientations);
    const size_t bytes = image_bytes(image.picture.shape);
    struct tensor planes = cutting->planes;
    planes.dims[0] = 1;
    planes.data = (uint8_t *)planes.data + (turn->index - cutting->first) * bytes;
    if (!buffer_reserve(&encoder->pixels, bytes, &crop->error))
        return 0;
    tensor_transpose(&planes, (const int[]){0, 2, 3, 1}, encoder->pixels.data);
    image.pixels = encoder->pixels.data;
    struct result result;
    crop->file.size = 0;
    if (pipeline_run_image(&encoder->pipeline, &image, cutting->run->format, &result, &crop->error) &&
        pipeline_encode(&encoder->pipeline, &result, &crop->file, &crop->error)) {
        crop->error.status = SAMEPIX_OK;
        crop->notices = result.notices;
    }
    return crop->file.size;
}

static bool write_crop(void *context, size_t number, void *product, samepix_error *error) {
    const struct cutting *cutting = context;
    const struct crop *crop = product;
    struct operator_run *run = cutting->run;
    name_crop(run, cutting->request, (int64_t)number);
    if (crop->error.status)
        return fail(error, crop->error.status, "%s", crop->error.message);
    const bool to_folder = cutting->request->to_folder;
    if (!write_whole_file(to_folder ? run->culprit : run->output, (struct bytes){0},
                          bytes_of_buffer(&crop->file), to_folder, error))
        return !operator_blame(run, NULL);
    operator_warn(run, &crop->notices);
    if (run->running.verbose)
        report(run->culprit, "box %zu", number);
    return true;
}

static void free_encoder(void *context, void *worker, bool is_last) {
    struct encoder *encoder = worker;
    pipeline_free(&encoder->pipeline);
    buffer_free(&encoder->pixels);
}

static void free_crop(void *product) {
    buffer_free(&((struct crop *)product)->file);
}

static bool cut_round(struct cutting *cutting, int64_t first, int64_t count) {
    struct operator_run *run = cutting->run;
    const struct crop_request *request = cutting->request;
    struct tensor boxes = *request->boxes;
    boxes.data = (double *)boxes.data + first * boxes.dims[1];
    boxes.dims[0] = cutting->planes.dims[0] = count;
    const double start = clock_ms();
    operator_blame(run, run->input);
    if (!roi_align(request->spec, request->input, request->interleaved, &boxes, &cutting->planes,
                   &run->runner, &run->error))
        return false;
    const double cut = clock_ms();
    cutting->first = (size_t)first;
    const bool done = runner_run(&(struct runner){(size_t)first, (size_t)(first + count), run->runner.threads,
                                                  0, sizeof(struct encoder), sizeof(struct crop), cutting,
                                                  .make = encode_crop, write_crop, free_encoder, free_crop},
                                 &run->error);
    run->timings.resize_ms += cut - start;
    run->timings.encode_ms += clock_ms() - cut;
    return done;
}

bool write_crops(struct operator_run *run, const struct crop_request *request) {
    const samepix_roi_spec *spec = request->spec;
    const int64_t count = request->boxes->dims[0], channels = request->input->dims[1];
    const int64_t round = CLAMP(ROUND_ELEMENTS / (channels * spec->width * spec->height), 1, ROUND_BOXES);
    if (!request->to_folder && count != 1)
        return fail(&run->error, SAMEPIX_BAD_REQUEST,
                    "%" PRId64 " boxes do not fit in one picture; name a folder, as in -o crops/", count);
    struct cutting cutting = {
        run, request,
        .planes = {request->input->type, 4, {MIN(round, count), channels, spec->height, spec->width}}};
    options_init(&cutting.recipe);
    cutting.recipe.encode = request->recipe->encode;
    cutting.recipe.decode = request->recipe->decode;
    cutting.recipe.decode.layout = LAYOUT_DEFAULT;
    cutting.recipe.dtype = run->dtype;
    bool done = options_finish(&cutting.recipe, &run->error) &&
                recipe_from_options(&cutting.steps, &cutting.recipe, &run->error) &&
                recipe_check_format(&cutting.steps, run->format, &run->error) &&
                check_pixel_count(spec->width, spec->height, cutting.recipe.decode.max_pixels, "a crop",
                                  &run->error) &&
                op_allocate_tensor(&cutting.planes, &run->error) &&
                (!request->to_folder || prepare_folder(run, request));
    for (int64_t first = 0; done && first < count; first += round)
        done = cut_round(&cutting, first, MIN(round, count - first));
    free(cutting.planes.data);
    return done && (!request->to_folder ||
                    (operator_blame(run, NULL) && sync_folder(run->output, false, &run->error)));
}
