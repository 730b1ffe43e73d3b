/* samepix roi-align. */
#include "engine/ops/roi_align.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/limits.h"
#include "tools/common/shared_options.h"
#include "tools/roi_align/boxes.h"
#include "tools/roi_align/crops.h"

struct settings {
    struct operator_run run;
    samepix_roi_spec spec;
    struct options recipe;
    struct recipe steps;
    struct extent size;
    const char *boxes, *gradient;
    samepix_switch degrees;
    bool overwrite;
};

struct inputs {
    struct operand images, gradient, boxes_file;
    struct boxes boxes;
    /* For a picture. */
    struct pipeline pipeline;
    struct result decoded;
    bool interleaved;
};

static bool decode_picture(struct settings *settings, struct inputs *inputs) {
    struct operator_run *run = &settings->run;
    struct decoder *decoder =
        pipeline_open(&inputs->pipeline, &inputs->images.source, FORMAT_UNKNOWN, &run->error);
    if (!decoder)
        return false;
    /* Indices and single bits cannot be blended. */
    const struct picture *stored = &decoder->image.picture;
    if (settings->recipe.color <= COLOR_KEEP && stored->model == MODEL_BILEVEL)
        settings->recipe.color = COLOR_GRAY;
    else if (settings->recipe.color <= COLOR_KEEP && stored->model == MODEL_PALETTE)
        settings->recipe.color = picture_has_transparency(stored) ? COLOR_RGBA : COLOR_RGB;
    const bool done = recipe_from_options(&settings->steps, &settings->recipe, &run->error) &&
                      pipeline_drive(&inputs->pipeline, decoder, &(struct course){FORMAT_NPY},
                                     &inputs->decoded, &run->error);
    decoder_close(decoder);
    if (done) {
        notices_add(&inputs->decoded.notices, inputs->decoded.warning);
        operator_warn(run, &inputs->decoded.notices);
    }
    return done;
}

static bool read_images(struct settings *settings, struct inputs *inputs) {
    struct operator_run *run = &settings->run;
    struct operand *images = &inputs->images;
    if (!operand_open(run, images, run->input) ||
        !source_fill(&images->source, FORMAT_MAGIC_BYTES, &run->error))
        return false;
    if (format_of_content(images->source.next, images->source.available) == FORMAT_NPY)
        return operand_read(run, images);
    const double start = clock_ms();
    if (!decode_picture(settings, inputs))
        return false;
    run->timings.decode_ms += clock_ms() - start;
    const samepix_shape shape = inputs->decoded.image.picture.shape;
    const struct tensor pixels = image_tensor(&inputs->decoded.image);
    images->tensor =
        (struct tensor){shape.type, 4, {1, shape.channels, shape.height, shape.width}, pixels.data};
    inputs->interleaved = shape.type == SAMEPIX_U8;
    if (inputs->interleaved)
        return true;
    if (!buffer_reserve(&images->storage, image_bytes(shape), &run->error))
        return false;
    tensor_transpose(&pixels, (const int[]){2, 0, 1}, images->storage.data);
    images->tensor.data = images->storage.data;
    return true;
}

static bool convert_angles(struct settings *settings, struct boxes *boxes) {
    const bool in_degrees = settings->degrees == SAMEPIX_ON || boxes->in_degrees;
    double(*rows)[ROTATED_COLUMNS] = boxes->table.data, largest = 0;
    for (int64_t number = 0; number < boxes->table.dims[0]; number++) {
        double *angle = &rows[number][ROTATED_COLUMNS - 1];
        *angle *= in_degrees ? M_PI / 180 : 1;
        largest = isfinite(*angle) ? MAX(largest, fabs(*angle)) : largest;
    }
    return in_degrees || settings->degrees || largest <= 4 * M_PI ||
           fail(
               &settings->run.error, SAMEPIX_BAD_INPUT,
               "an angle of %g radians is over two turns; add --degrees, or --no-degrees if they are radians",
               largest);
}

static bool read_boxes(struct settings *settings, struct inputs *inputs) {
    struct operator_run *run = &settings->run;
    struct source *source = &inputs->boxes_file.source;
    const struct tensor *table = &inputs->boxes.table;
    if (!operand_open(run, &inputs->boxes_file, settings->boxes) ||
        !source_fill(source, MAX_BOXES_BYTES + 1, &run->error) ||
        !boxes_parse(source->next, source->available, &inputs->boxes, &run->error))
        return false;
    if (inputs->boxes.lacks_batch && inputs->images.tensor.dims[0] > 1)
        return fail(&run->error, SAMEPIX_BAD_INPUT,
                    "the input has several images, so the boxes need a column named batch");
    if (table->rank == 2 && table->dims[1] == ROTATED_COLUMNS && !convert_angles(settings, &inputs->boxes))
        return false;
    return roi_check_boxes(&settings->spec, &inputs->images.tensor, table, &run->error);
}

static bool read_inputs(struct settings *settings, struct inputs *inputs) {
    struct operator_run *run = &settings->run;
    const struct tensor *gradient = &inputs->gradient.tensor;
    if (settings->gradient && !operand_load(run, &inputs->gradient, settings->gradient))
        return false;
    if (!settings->size.width && gradient->rank == 4)
        settings->size = (struct extent){side_from_real((double)gradient->dims[3]),
                                         side_from_real((double)gradient->dims[2])};
    settings->spec.width = settings->size.width;
    settings->spec.height = settings->size.height;
    settings->spec.max_elements = run->max_elements;
    settings->spec.max_work = run->max_work;
    return operator_blame(run, NULL) && roi_check_spec(&settings->spec, &run->error) &&
           read_images(settings, inputs) &&
           roi_check_input(&settings->spec, &inputs->images.tensor, &run->error) &&
           read_boxes(settings, inputs);
}

static bool write_tensor(struct settings *settings, const struct inputs *inputs) {
    struct operator_run *run = &settings->run;
    const samepix_roi_spec *spec = &settings->spec;
    const struct tensor *images = &inputs->images.tensor, *boxes = &inputs->boxes.table;
    const double start = clock_ms();
    struct tensor result = *images;
    result.type = result_type(images->type);
    result.data = NULL;
    bool done = operator_expect_tensor(run) &&
                operator_blame(run, settings->gradient ? settings->gradient : run->input);
    if (settings->gradient)
        done = done && operator_allocate(run, &result) &&
               roi_align_gradient(spec, &inputs->gradient.tensor, boxes, &result, &run->runner, &run->error);
    else
        done = done && roi_align_output(spec, images, boxes, &result, &run->error) &&
               operator_allocate(run, &result) &&
               roi_align(spec, images, inputs->interleaved, boxes, &result, &run->runner, &run->error);
    done = done && operator_write(run, &result, 0, start);
    free(result.data);
    return done;
}

static bool write_result(struct settings *settings, const struct inputs *inputs) {
    struct operator_run *run = &settings->run;
    const enum format input_format = inputs->decoded.input_format;
    const bool can_crop =
        input_format && !settings->gradient && (!run->format || format_is_picture(run->format));
    const bool to_folder = names_folder(run->output, can_crop);
    run->timings.images = inputs->images.tensor.dims[0];
    run->format = run->format ? run->format : to_folder ? input_format : format_of_path(run->output);
    if (!to_folder && !format_is_picture(run->format))
        return write_tensor(settings, inputs);
    operator_blame_output(run);
    if (!can_crop)
        return fail(
            &run->error, SAMEPIX_BAD_REQUEST,
            "crops are cut from a picture, into pictures, and without --grad; for a tensor name a .npy file");
    if (is_standard_stream(run->output) && isatty(STDOUT_FILENO))
        return fail(&run->error, SAMEPIX_BAD_REQUEST,
                    "binary data is not written to a terminal; give -o FOLDER/");
    return write_crops(run, &(struct crop_request){&settings->spec, &settings->recipe,
                                                   &inputs->decoded.image.picture, &inputs->images.tensor,
                                                   &inputs->boxes.table, inputs->interleaved, to_folder,
                                                   settings->overwrite});
}

static int run(const struct command *command, int argc, char **argv) {
    struct settings settings = {0};
    struct operands operands;
    operator_init(&settings.run);
    options_init(&settings.recipe);
    const int status = command_parse(command, argc, argv, &settings, &operands);
    if (status != KEEP_GOING)
        return status;
    if (!settings.boxes)
        return report_usage("name the boxes with --rois FILE");
    if (settings.recipe.decode.layout == LAYOUT_HWC)
        return report_usage("roi-align takes tensors as NCHW only; transpose the array");
    settings.recipe.layout = LAYOUT_HWC;
    struct inputs inputs = {0};
    pipeline_init(&inputs.pipeline, &settings.steps, NULL);
    const bool done =
        options_finish(&settings.recipe, &settings.run.error) &&
        recipe_from_options(&settings.steps, &settings.recipe, &settings.run.error) &&
        operator_start(&settings.run, operands, (const char *[]){settings.boxes, settings.gradient}) &&
        read_inputs(&settings, &inputs) && write_result(&settings, &inputs);
    pipeline_free(&inputs.pipeline);
    operand_free(&inputs.images);
    operand_free(&inputs.gradient);
    operand_free(&inputs.boxes_file);
    buffer_free(&inputs.boxes.storage);
    return operator_finish(&settings.run, done);
}

#define AT(field) offsetof(struct settings, field)

// clang-format off
static const struct option_group options = {"Boxes", (const struct option_spec[]){
    {"rois", 'r', "FILE", ".npy or CSV of batch,x1,y1,x2,y2 or batch,cx,cy,w,h,angle", OPTION_TEXT, AT(boxes)},
    {"size", 's', "SIZE", "of each box's result: WxH, N or h=H,w=W", OPTION_CUSTOM, AT(size),
     .parse = parse_both_sides},
    {"spatial-scale", 0, "F", "from the boxes' units to pixels (1)", OPTION_REAL, AT(spec.spatial_scale)},
    {"samples", 0, "N", "along each side of a bin; 0, the default, adapts to the box", OPTION_INT32,
     AT(spec.samples), .low = -1, .high = INT32_MAX},
    {"aligned", 0, NULL, "pixel centres lie at halves; use it for crops", OPTION_SWITCH, AT(spec.aligned)},
    {"clockwise", 0, NULL, "angles turn clockwise", OPTION_SWITCH, AT(spec.clockwise)},
    {"degrees", 0, NULL, "angles are in degrees, not radians", OPTION_SWITCH, AT(degrees)},
    {"orientations", 0, "O", "rotation-invariant, with channels in groups of O", OPTION_INT32,
     AT(spec.orientations), .low = 1, .high = MAX_CHANNELS},
    {"grad", 0, "FILE", "take this gradient at the result back to the input", OPTION_TEXT, AT(gradient)},
    {"output", 'o', "PATH", "a file, - for standard output, or a folder for crops", OPTION_TEXT, AT(run.output)},
    {"format", 'f', "FORMAT", "default: the extension's, else npy; for crops, the input's", OPTION_CHOICE,
     AT(run.format), (const struct name[]){{"npy", FORMAT_NPY}, {"raw", FORMAT_RAW}, {"txt", FORMAT_TXT},
                                           NAMES_OF(EACH_PICTURE_FORMAT){NULL, 0}}},
    {"overwrite", 0, NULL, "replace crops that exist", OPTION_FLAG, AT(overwrite)},
    {0},
}};
// clang-format on

const struct command roi_align_command = {
    .name = "roi-align",
    .summary = "Pool upright or rotated boxes from a tensor, or cut them out of a picture",
    .examples =
        "  samepix roi-align features.npy --rois boxes.npy --size 7 --spatial-scale 0.0625 -o pooled.npy\n"
        "  samepix roi-align features.npy --rois boxes.npy --grad g.npy -o dx.npy\n"
        "  samepix roi-align page.jpg --rois words.csv --size 128x32 --aligned --degrees -o words/\n",
    .usage = "INPUT --rois FILE --size SIZE [OPTION]...",
    .groups = (const struct group_use[]){{&options, 0},
                                         {&result_options, AT(run)},
                                         {&decoding_options, AT(recipe)},
                                         {&encoding_options, AT(recipe)},
                                         {&work_options, AT(run)},
                                         {&workers_options, AT(run.workers)},
                                         {&running_options, AT(run.running)},
                                         {0}},
    .run = run,
};
