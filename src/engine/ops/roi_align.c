#include "engine/ops/roi_align.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/limits.h"

#define DEFAULT_MAX_WORK (INT64_C(1) << 35)
/* These keep every position finite, and the samples of a box countable in 32 bits. */
enum { MAX_COORDINATE = 1 << 30, MAX_BOX_SAMPLES = 1 << 28 };

/* Rounding a binary64 sum, product or quotient of binary32 numbers gives what binary32 arithmetic does. */
static double rounded(samepix_type type, double value) {
    return type == SAMEPIX_F32 ? (float)value : value;
}

static double scale_of(const samepix_roi_spec *spec) {
    return spec->spatial_scale != 0 ? spec->spatial_scale : 1;
}

static void read_row(const struct tensor *boxes, int64_t number, double row[ROTATED_COLUMNS]) {
    for (int64_t column = 0; column < ROTATED_COLUMNS; column++)
        row[column] = column >= boxes->dims[1]
                          ? 0
                          : load_sample(boxes->type, (const uint8_t *)boxes->data +
                                                         (size_t)(number * boxes->dims[1] + column) *
                                                             type_size(boxes->type));
}

/* `first` and `second` are the two ends, or the centre and the length. */
static struct roi_side make_side(const samepix_roi_spec *spec, samepix_type type, bool rotated, double first,
                                 double second, int32_t bins) {
    const double scale = rounded(type, scale_of(spec)), shift = spec->aligned == SAMEPIX_ON ? 0.5 : 0;
    first = rounded(type, rounded(type, rounded(type, first) * scale) - shift);
    second = rounded(type, rounded(type, second) * scale);
    double length = rotated ? second : rounded(type, rounded(type, second - shift) - first);
    if (spec->aligned != SAMEPIX_ON)
        length = MAX(length, 1);
    const double bin_length = rounded(type, length / bins);
    return (struct roi_side){rotated ? first : 0, rotated ? -length / 2 : first, bin_length,
                             spec->samples > 0 ? spec->samples
                                               : (int32_t)CLAMP(ceil(bin_length), 0, INT32_MAX)};
}

static struct roi_box make_sides(const samepix_roi_spec *spec, samepix_type type, bool rotated,
                                 const double *row) {
    struct roi_box box = {.x = make_side(spec, type, rotated, row[1], row[3], spec->width),
                          .y = make_side(spec, type, rotated, row[2], row[4], spec->height),
                          .image = (int32_t)row[0]};
    /* A box with no samples gives zeros, as one sample outside the image does. */
    if (!box.x.samples || !box.y.samples)
        box.x = box.y = (struct roi_side){.centre = -2, .samples = 1};
    return box;
}

static void set_angle(struct roi_box *box, const samepix_roi_spec *spec, samepix_type type, double angle) {
    const double turned = spec->clockwise == SAMEPIX_ON ? -angle : angle;
    box->cosine = rounded(type, cos(turned));
    box->sine = rounded(type, sin(turned));
    if (!spec->orientations)
        return;
    const double turns = rounded(type, angle * spec->orientations / (2 * M_PI)), whole = floor(turns);
    box->blend = rounded(type, turns - whole);
    box->turns = (int32_t)(((int64_t)whole % spec->orientations + spec->orientations) % spec->orientations);
}

bool roi_check_spec(const samepix_roi_spec *spec, samepix_error *error) {
    if (spec->width < 1 || spec->height < 1)
        return fail(error, SAMEPIX_BAD_REQUEST, "give the size of each box's result, such as --size 7x7");
    if ((unsigned)spec->aligned > SAMEPIX_ON || (unsigned)spec->clockwise > SAMEPIX_ON ||
        spec->orientations < 0)
        return fail(error, SAMEPIX_BAD_REQUEST, "the spec holds a value that this release does not know");
    if (!(scale_of(spec) > 0 && scale_of(spec) <= MAX_COORDINATE))
        return fail(error, SAMEPIX_BAD_REQUEST, "--spatial-scale must be above 0 and at most %d",
                    MAX_COORDINATE);
    return !spec->orientations || spec->aligned != SAMEPIX_ON ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "the rotation-invariant form has no --aligned; leave out that or --orientations");
}

bool roi_check_input(const samepix_roi_spec *spec, const struct tensor *input, samepix_error *error) {
    const int64_t *dims = input->dims;
    if (input->rank != 4)
        return fail(error, SAMEPIX_BAD_INPUT, "the input has shape %s; it must have the 4 axes (N, C, H, W)",
                    shape_text(input).text);
    if (!tensor_count(input))
        return fail(error, SAMEPIX_BAD_INPUT, "the input is empty: its shape is %s", shape_text(input).text);
    if (dims[0] > INT32_MAX || dims[2] > MAX_SIDE || dims[3] > MAX_SIDE || dims[2] * dims[3] > INT32_MAX)
        return fail(error, SAMEPIX_TOO_LARGE,
                    "the input has shape %s; the limits are %d for a side, and %d for the pixels of a plane "
                    "and for the images",
                    shape_text(input).text, MAX_SIDE, INT32_MAX);
    return !spec->orientations || dims[1] % spec->orientations == 0 ||
           fail(error, SAMEPIX_BAD_INPUT,
                "the input's %" PRId64 " channels are not a multiple of --orientations %d", dims[1],
                spec->orientations);
}

static bool check_box(const samepix_roi_spec *spec, const struct tensor *input, bool rotated,
                      const double *row, double *samples, samepix_error *error) {
    for (int column = 0; column < ROTATED_COLUMNS; column++) {
        if (!isfinite(row[column]))
            return fail(error, SAMEPIX_BAD_INPUT, "column %d holds %g, which is not finite", column + 1,
                        row[column]);
        const double scale = column >= 1 && column <= 4 ? MAX(scale_of(spec), 1) : 1;
        if (column && fabs(row[column]) * scale > MAX_COORDINATE)
            return fail(error, SAMEPIX_TOO_LARGE,
                        "%g is too large; the limit is %d, before and after --spatial-scale", row[column],
                        MAX_COORDINATE);
    }
    if (row[0] < 0 || row[0] >= (double)input->dims[0] || row[0] != floor(row[0]))
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the batch index is %g; it must be a whole number from 0 to %" PRId64
                    ", in the first column",
                    row[0], input->dims[0] - 1);
    const struct roi_box box = make_sides(spec, compute_type(input->type), rotated, row);
    *samples = (double)box.x.samples * box.y.samples * spec->width * spec->height;
    return *samples <= MAX_BOX_SAMPLES ||
           fail(error, SAMEPIX_TOO_LARGE,
                "it needs %.3g samples, past the limit of %d for one box; check its size and "
                "--spatial-scale, or give a small --samples",
                *samples, MAX_BOX_SAMPLES);
}

bool roi_check_boxes(const samepix_roi_spec *spec, const struct tensor *input, const struct tensor *boxes,
                     samepix_error *error) {
    if (boxes->rank != 2 || (boxes->dims[1] != UPRIGHT_COLUMNS && boxes->dims[1] != ROTATED_COLUMNS))
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the boxes have shape %s; they need 5 columns (batch, x1, y1, x2, y2) or 6 (batch, cx, "
                    "cy, w, h, angle)",
                    shape_text(boxes).text);
    const bool rotated = boxes->dims[1] == ROTATED_COLUMNS;
    if (spec->orientations && !rotated && boxes->dims[0])
        return fail(
            error, SAMEPIX_BAD_INPUT,
            "--orientations needs rotated boxes (batch, cx, cy, w, h, angle), and these have 5 columns");
    double total = 0, samples, row[ROTATED_COLUMNS];
    for (int64_t number = 0; number < boxes->dims[0]; number++) {
        read_row(boxes, number, row);
        if (!check_box(spec, input, rotated, row, &samples, error)) {
            error_prefix(error, "box %" PRId64, number);
            return false;
        }
        total += samples;
    }
    return check_work(total * (double)input->dims[1], spec->max_work ? spec->max_work : DEFAULT_MAX_WORK,
                      "samples", error);
}

bool roi_align_output(const samepix_roi_spec *spec, const struct tensor *input, const struct tensor *boxes,
                      struct tensor *output, samepix_error *error) {
    if (!roi_check_spec(spec, error) || !roi_check_input(spec, input, error) ||
        !roi_check_boxes(spec, input, boxes, error))
        return false;
    *output = (struct tensor){
        result_type(input->type), 4, {boxes->dims[0], input->dims[1], spec->height, spec->width}};
    return check_elements(output, spec->max_elements, "the result", error);
}

/* A job and the memory that it owns. */
struct roi_work {
    struct op_job job;
    struct roi_box *boxes;
    int64_t *starts;
    void *converted;
    struct tensor unturned; /* the bins on the images' side of OP_ROI_TURN */
};

static bool sort_boxes(struct roi_work *work, const samepix_roi_spec *spec, const struct tensor *boxes,
                       samepix_error *error) {
    struct op_job *job = &work->job;
    const size_t count = (size_t)job->roi.boxes, images = (size_t)job->roi.images;
    job->arrays[OP_BOXES] = work->boxes = calloc(count + 1, sizeof *work->boxes);
    job->arrays[OP_BOX_STARTS] = work->starts = calloc(images + 1, sizeof *work->starts);
    job->array_bytes[OP_BOXES] = count * sizeof *work->boxes;
    job->array_bytes[OP_BOX_STARTS] = (images + 1) * sizeof *work->starts;
    if (!work->boxes || !work->starts)
        return fail_memory(error);
    double row[ROTATED_COLUMNS];
    for (int64_t number = 0; number < job->roi.boxes; number++) {
        read_row(boxes, number, row);
        work->starts[(size_t)row[0]]++;
    }
    for (size_t image = 0; image < images; image++)
        work->starts[image + 1] += work->starts[image];
    for (int64_t number = job->roi.boxes - 1; number >= 0; number--) {
        read_row(boxes, number, row);
        struct roi_box *box = &work->boxes[--work->starts[(size_t)row[0]]];
        *box = make_sides(spec, job->type, boxes->dims[1] == ROTATED_COLUMNS, row);
        box->number = number;
        set_angle(box, spec, job->type, rounded(job->type, row[5]));
    }
    return true;
}

/* `images` has the type of the first operand. */
static bool work_start(struct roi_work *work, const samepix_roi_spec *spec, const struct tensor *images,
                       const struct tensor *boxes, const struct tensor *bins, samepix_error *error) {
    struct tensor expected;
    if (!roi_align_output(spec, images, boxes, &expected, error))
        return false;
    if (!same_shape(bins, &expected))
        return fail(error, SAMEPIX_BAD_INPUT, "the shape is %s, but these boxes, channels and size give %s",
                    shape_text(bins).text, shape_text(&expected).text);
    work->job.type = expected.type = compute_type(images->type);
    work->job.roi = (struct roi_layout){
        images->dims[0],          images->dims[1], boxes->dims[0], (int32_t)images->dims[3],
        (int32_t)images->dims[2], spec->width,     spec->height,   spec->orientations};
    work->unturned = expected;
    return sort_boxes(work, spec, boxes, error) &&
           (!spec->orientations || op_allocate_tensor(&work->unturned, error));
}

/* Runs one kernel, or two with `unturned` between them. */
static bool work_run(struct roi_work *work, enum op_kernel kernel, const struct tensor *result,
                     const struct op_runner *runner, samepix_error *error) {
    struct op_job *job = &work->job;
    job->kernel = kernel;
    if (job->roi.orientations) {
        job->kernel = job->roi.backward ? OP_ROI_TURN : kernel;
        if (!job_run_into(job, &work->unturned, runner, error) ||
            !job_set_array(job, OP_INPUT, &work->unturned, NULL, 1, error))
            return false;
        job->kernel = job->roi.backward ? kernel : OP_ROI_TURN;
    }
    return job_run_into(job, result, runner, error);
}

static void work_free(struct roi_work *work) {
    free(work->boxes);
    free(work->starts);
    free(work->converted);
    free(work->unturned.data);
}

bool roi_align(const samepix_roi_spec *spec, const struct tensor *input, bool interleaved,
               const struct tensor *boxes, const struct tensor *output, const struct op_runner *runner,
               samepix_error *error) {
    struct roi_work work = {
        .job = {.arrays[OP_INPUT] = input->data, .array_bytes[OP_INPUT] = tensor_count(input)}};
    bool done =
        work_start(&work, spec, input, boxes, output, error) &&
        (interleaved || job_set_array(&work.job, OP_INPUT, input, &work.converted, runner->threads, error));
    work.job.roi.interleaved = interleaved;
    done = done && work_run(&work, OP_ROI_POOL, output, runner, error);
    work_free(&work);
    return done;
}

bool roi_align_gradient(const samepix_roi_spec *spec, const struct tensor *output_gradient,
                        const struct tensor *boxes, const struct tensor *input_gradient,
                        const struct op_runner *runner, samepix_error *error) {
    struct roi_work work = {0};
    struct tensor images = *input_gradient;
    images.type = output_gradient->type;
    bool done = work_start(&work, spec, &images, boxes, output_gradient, error) &&
                job_set_array(&work.job, OP_INPUT, output_gradient, &work.converted, runner->threads, error);
    work.job.roi.backward = true;
    done = done && work_run(&work, OP_ROI_GRADIENT, input_gradient, runner, error);
    work_free(&work);
    return done;
}
