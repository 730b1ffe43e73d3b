#include "pipeline/outputs/margin.h"

#include "engine/kernels/pixel_rules.h"

enum { PRINT_BELOW = 200 }; /* of 255, once the greys are stretched to that range */

/* The darkest grey of each row and column, and the lightest of all. */
struct survey {
    enum margin_finder finder;
    int32_t width;
    uint8_t *rows, *columns, lightest;
};

static uint8_t gray_of(const uint8_t *pixel, enum margin_finder finder) {
    return finder == MARGIN_BY_PILLOW
               ? (uint8_t)pixel_op_sample(PIXEL_LUMA, NULL, pixel, 3, 0)
               : (uint8_t)fmaf(pixel[2], 0.114F, fmaf(pixel[1], 0.587F, (float)pixel[0] * 0.2989F));
}

static void survey_row(void *context, int32_t y, const uint8_t *row) {
    struct survey *survey = context;
    for (int32_t x = 0; x < survey->width; x++, row += 3) {
        const uint8_t gray = gray_of(row, survey->finder);
        survey->rows[y] = MIN(survey->rows[y], gray);
        survey->columns[x] = MIN(survey->columns[x], gray);
        survey->lightest = MAX(survey->lightest, gray);
    }
}

static bool is_print(const struct survey *survey, int gray, int darkest) {
    const int range = survey->lightest - darkest;
    return !range ||
           (survey->finder == MARGIN_BY_PILLOW ? (double)(gray - darkest) / range * 255 < PRINT_BELOW
                                               : (float)(gray - darkest) / (float)range * 255 < PRINT_BELOW);
}

static void find_span(const struct survey *survey, const uint8_t *grays, int32_t length, double *first,
                      double *end) {
    int darkest = survey->lightest;
    for (int32_t at = 0; at < length; at++)
        darkest = MIN(darkest, grays[at]);
    while (!is_print(survey, grays[length - 1], darkest))
        length--;
    int32_t start = 0;
    while (!is_print(survey, grays[start], darkest))
        start++;
    *first = start;
    *end = length;
}

/* In the stored image. Only the first step, which makes it RGB, is planned. */
static bool find_print(struct computation *work, struct bounds *print) {
    struct pipeline *pipeline = work->pipeline;
    const struct image *image = &work->decoder->image;
    const samepix_shape shape = image->picture.shape;
    const size_t lines = (size_t)shape.width + (size_t)shape.height;
    struct branch_plan planned;
    const bool is_ready =
        plan_span(pipeline->recipe, 0, (struct step_span){pipeline->resolved.steps, 1},
                  &(struct plan_input){image->picture, work->result->format}, &planned, work->error) &&
        buffer_reserve(&pipeline->scratch, planned.plan->scratch_bytes, work->error) &&
        buffer_reserve(pipeline->between, lines, work->error);
    uint8_t *grays = is_ready ? memset(pipeline->between->data, 255, lines) : NULL;
    struct survey survey = {pipeline->recipe->outputs->crops_margin, shape.width, grays,
                            grays ? grays + shape.height : NULL};
    const bool done =
        is_ready && plan_run_rows(planned.plan, &(struct row_source){image->pixels, row_bytes(shape)},
                                  &(struct row_sink){survey_row, &survey}, 0, shape.height,
                                  pipeline->scratch.data, work->error);
    branch_plan_free(&planned);
    if (done) {
        find_span(&survey, survey.columns, shape.width, &print->left, &print->right);
        find_span(&survey, survey.rows, shape.height, &print->top, &print->bottom);
    }
    return done;
}

bool crop_margin(struct computation *work) {
    struct pipeline *pipeline = work->pipeline;
    struct decoder *decoder = work->decoder;
    struct result *result = work->result;
    const struct outputs outputs = result->outputs;
    struct draws draws = result->draws;
    struct bounds print;
    if (result->mapping.region.width)
        return fail(
            work->error, SAMEPIX_BAD_REQUEST,
            "the model crops the margin itself; for a region, add --model-setting do_crop_margin=false");
    if ((decoder->format && !decoder_read_whole(decoder, &pipeline->decoded, work->error)) ||
        !find_print(work, &print))
        return false;
    work->is_decoded = true;
    const samepix_shape shape = decoder->image.picture.shape;
    const struct map upright = map_upright((struct extent){shape.width, shape.height},
                                           pipeline->resolved.heeds_tag ? draws.orientation : 1);
    print = map_bounds(&upright, print);
    draws.region = (samepix_window){(int32_t)print.left, (int32_t)print.top,
                                    (int32_t)(print.right - print.left), (int32_t)(print.bottom - print.top)};
    const bool done = pipeline_drive(
        pipeline, decoder, &(struct course){result->format, draws, .is_dry = true}, result, work->error);
    result->outputs = outputs;
    return done;
}
