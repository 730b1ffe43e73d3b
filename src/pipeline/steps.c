#include "pipeline/steps.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/limits.h"
#include "pipeline/color.h"

/* A pass between two long, thin images can be far larger than either. */
enum { INTERMEDIATE_ALLOWANCE = 4 };

struct builder {
    const struct options *recipe;
    const struct steps_input *input;
    struct steps *steps;
    struct chain *chain;
    struct picture *picture;
    bool is_16_bit; /* the values run to 65535, whatever their type is by now */
    samepix_error *error;
};

bool steps_place(const struct options *recipe, struct extent image, struct placement *placement,
                 samepix_error *error) {
    const double *box = recipe->method.box;
    if (box[2] > image.width || box[3] > image.height)
        return fail(error, SAMEPIX_BAD_INPUT, "--box reaches outside the image of %dx%d", image.width,
                    image.height);
    if (spec_has_box(&recipe->method))
        image =
            (struct extent){MAX((int32_t)rint(box[2] - box[0]), 1), MAX((int32_t)rint(box[3] - box[1]), 1)};
    const int64_t limit = recipe->decode.max_pixels;
    return geometry_place(&recipe->geometry, dialect_of(recipe->method.library), image, placement, error) &&
           check_pixel_count(placement->resized.width, placement->resized.height, limit, "the result",
                             error) &&
           check_pixel_count(placement->output.width, placement->output.height, limit, "the result", error);
}

static bool convert(struct builder *builder, enum color target, const struct values *background) {
    builder->is_16_bit = false;
    return add_color_conversion(builder->chain, builder->picture, target, background, builder->error);
}

static bool add_first_color(struct builder *builder) {
    const struct options *recipe = builder->recipe;
    if (recipe->color <= COLOR_KEEP)
        return builder->picture->model != MODEL_CMYK || convert(builder, COLOR_RGB, &recipe->background);
    if (recipe->color_last != SAMEPIX_ON)
        return convert(builder, recipe->color, &recipe->background);
    /* Pillow opens 16-bit colour as 8-bit, and 16-bit grey with alpha as RGBA. */
    if (builder->is_16_bit && builder->picture->model != MODEL_GRAY) {
        add_eight_bits(builder->chain, builder->picture);
        builder->is_16_bit = false;
    }
    return true;
}

static bool add_last_color(struct builder *builder, samepix_type type_before_resize) {
    const struct options *recipe = builder->recipe;
    if (recipe->color <= COLOR_KEEP || recipe->color_last != SAMEPIX_ON)
        return true;
    chain_add_cast(builder->chain, type_before_resize);
    return convert(builder, recipe->color, &recipe->background);
}

static bool add_statistics(struct builder *builder, struct stage *stage) {
    const struct values *lists[] = {&builder->recipe->mean, &builder->recipe->std};
    const size_t channels = (size_t)stage->in.channels;
    for (size_t list = 0; list < 2; list++)
        if (lists[list]->count > 1 && (size_t)lists[list]->count != channels)
            return fail(builder->error, SAMEPIX_BAD_INPUT,
                        "--%s has %d values for %zu channel%s; give one for each, or add --color rgb",
                        list ? "std" : "mean", lists[list]->count, channels, channels > 1 ? "s" : "");
    stage->table_bytes = 2 * channels * sizeof(float);
    float *table = stage->table = malloc(stage->table_bytes);
    if (!table)
        return fail_memory(builder->error);
    for (size_t channel = 0; channel < channels; channel++)
        for (size_t list = 0; list < 2; list++)
            table[2 * channel + list] = lists[list]->count
                                            ? (float)lists[list]->at[lists[list]->count > 1 ? channel : 0]
                                            : (float)list;
    return true;
}

/* The steps on values that the recipe puts on this side of the resize. */
static bool add_value_steps(struct builder *builder, bool before_resize) {
    const struct options *recipe = builder->recipe;
    const float full_scale = builder->is_16_bit ? 65535 : 255;
    const bool scales = recipe->range && recipe->range_first == before_resize;
    const bool by_reciprocal = recipe->range_by_reciprocal == SAMEPIX_ON;
    const struct normalise steps = {
        .clamps = recipe->clamp.count && !before_resize,
        .low = (float)recipe->clamp.at[0],
        .high = (float)recipe->clamp.at[1],
        .divisor = scales && !by_reciprocal ? full_scale : 0,
        .multiplier = scales && by_reciprocal ? (float)(1.0 / full_scale) : 0,
        .centres = scales && recipe->range == RANGE_SIGNED,
        .standardises = (recipe->mean.count || recipe->std.count) && recipe->normalize_first == before_resize,
    };
    if (!scales && !steps.clamps && !steps.standardises)
        return true;
    samepix_shape output = builder->chain->output;
    output.type = SAMEPIX_F32;
    struct stage *stage = chain_add(builder->chain, STAGE_NORMALISE, output);
    stage->normalise = steps;
    builder->is_16_bit &= !scales;
    return !steps.standardises || add_statistics(builder, stage);
}

bool method_for_indices(samepix_spec *spec, samepix_error *error) {
    spec->compute = SAMEPIX_TYPE_DEFAULT;
    if (mode_is_nearest(spec->mode))
        return true;
    spec->mode = SAMEPIX_NEAREST;
    spec->antialias = SAMEPIX_UNSET;
    if (spec->library != SAMEPIX_TF1 && spec->library != SAMEPIX_ONNX)
        spec->align_corners = spec->half_pixel_centers = SAMEPIX_UNSET;
    return dialect_resolve(spec, error);
}

static bool force_nearest(struct builder *builder, samepix_spec *spec) {
    if (!mode_is_nearest(spec->mode) && builder->recipe->mode_was_given &&
        builder->recipe->color <= COLOR_KEEP)
        builder->steps->warning =
            builder->picture->model == MODEL_PALETTE
                ? "a palette image is resized with nearest; add --color rgb to use the mode given"
                : "a 1-bit image is resized with nearest; add --color gray or --color rgb to use the mode "
                  "given";
    return method_for_indices(spec, builder->error);
}

static bool add_resize(struct builder *builder) {
    const struct options *recipe = builder->recipe;
    const struct placement *placement = &builder->steps->placement;
    const enum color_model model = builder->picture->model;
    samepix_spec spec = recipe->method;
    if ((model == MODEL_PALETTE || model == MODEL_BILEVEL) && !force_nearest(builder, &spec))
        return false;
    if (recipe->geometry.sizing == SIZING_NONE && !spec_has_box(&spec)) {
        builder->steps->warning = NULL;
        chain_add_cast(builder->chain, spec.compute ? spec.compute : builder->chain->output.type);
        return true;
    }
    spec.width = placement->resized.width;
    spec.height = placement->resized.height;
    if (builder->input->shrink == 1 && !spec_has_box(&spec)) {
        spec.scale_x = placement->factor_x;
        spec.scale_y = placement->factor_y;
    }
    for (int edge = 0; edge < 4; edge++)
        spec.box[edge] /= builder->input->shrink;
    if (!model_has_alpha(model))
        spec.premultiply = SAMEPIX_OFF;
    return dialect_build(&spec, builder->chain, builder->error);
}

static samepix_window visible_part(const struct placement *placement) {
    const int32_t x = CLAMP(-placement->left, 0, placement->resized.width - 1);
    const int32_t y = CLAMP(-placement->top, 0, placement->resized.height - 1);
    return (samepix_window){
        x, y, CLAMP(placement->output.width - placement->left - x, 1, placement->resized.width - x),
        CLAMP(placement->output.height - placement->top - y, 1, placement->resized.height - y)};
}

static bool add_padding(struct builder *builder) {
    const struct options *recipe = builder->recipe;
    const struct placement *placement = &builder->steps->placement;
    const struct extent output = placement->output;
    const samepix_shape shape = builder->chain->output;
    if (shape.width == output.width && shape.height == output.height)
        return true;
    const samepix_window place = {CLAMP(placement->left, 0, output.width - shape.width),
                                  CLAMP(placement->top, 0, output.height - shape.height), shape.width,
                                  shape.height};
    uint8_t *fill = malloc(pixel_bytes(shape));
    bool added =
        fill ? pixel_for_color(recipe->fill.count ? &recipe->fill : &recipe->background, builder->picture,
                               shape, builder->is_16_bit, fill, builder->error) &&
                   chain_add_pad(builder->chain, output.width, output.height, place, fill, builder->error)
             : fail_memory(builder->error);
    free(fill);
    return added;
}

static bool suit_format(struct builder *builder) {
    static const struct values white = {1, {255}};
    const struct options *recipe = builder->recipe;
    const enum format format = builder->input->format;
    const enum color_model model = builder->picture->model;
    struct chain *chain = builder->chain;
    if (!format_is_picture(format)) {
        chain_add_cast(chain, recipe->dtype ? recipe->dtype : chain->output.type);
        chain->planar = builder->input->planar;
        return true;
    }
    if (model == MODEL_CHANNELS)
        return fail(
            builder->error, SAMEPIX_BAD_INPUT,
            "PNG and JPEG hold up to 4 channels, and this has %d; write .npy, or check --input-layout",
            chain->output.channels);
    const samepix_type natural = builder->is_16_bit ? SAMEPIX_U16 : SAMEPIX_U8;
    chain_add_cast(chain, recipe->dtype ? recipe->dtype : natural);
    builder->picture->has_key &= chain->output.type == natural;
    if (chain->output.type == SAMEPIX_U16 && (model == MODEL_PALETTE || model == MODEL_BILEVEL))
        builder->picture->model = MODEL_GRAY;
    if (format == FORMAT_PNG || (model == MODEL_BGR && chain->output.type == SAMEPIX_U8))
        return true;
    const bool gray = chain->output.channels <= 2 && model != MODEL_PALETTE;
    return convert(builder, gray ? COLOR_GRAY : COLOR_RGB,
                   recipe->background.count ? &recipe->background : &white);
}

static bool check_work(const struct builder *builder) {
    const int64_t limit = builder->recipe->decode.max_pixels;
    for (int index = 0; index < builder->chain->length; index++) {
        const samepix_shape shape = builder->chain->stages[index].out;
        if ((int64_t)shape.width * shape.height > MAX(limit, DEFAULT_MAX_PIXELS) * INTERMEDIATE_ALLOWANCE)
            return check_pixel_count(shape.width, shape.height, limit, "the image between the two passes",
                                     builder->error);
    }
    const samepix_shape output = builder->chain->output;
    if ((int64_t)output.width * output.height * ((output.channels + 3) / 4) > limit)
        return fail(builder->error, SAMEPIX_TOO_LARGE,
                    "the result is %dx%d with %d channels, past the limit of %" PRId64
                    " pixels of 4 channels; raise --max-pixels to allow it",
                    output.width, output.height, output.channels, limit);
    return true;
}

bool steps_build(const struct options *recipe, const struct steps_input *input, struct steps *steps,
                 samepix_error *error) {
    *steps = (struct steps){.plan = plan_start(input->picture.shape, error), .result = input->picture};
    if (!steps->plan || !recipe_check_format(recipe, input->format, error) ||
        !steps_place(recipe, input->original, &steps->placement, error))
        return false;
    struct chain *chain = &steps->plan->chain;
    struct builder builder = {recipe, input, steps, chain, &steps->result, chain->output.type == SAMEPIX_U16,
                              error};
    if (!add_first_color(&builder) || !add_value_steps(&builder, true))
        return false;
    const samepix_type type_before_resize = chain->output.type;
    if (!add_resize(&builder))
        return false;
    const samepix_window visible = visible_part(&steps->placement);
    if (visible.width < chain->output.width || visible.height < chain->output.height)
        chain_crop(chain, visible);
    if (!add_last_color(&builder, type_before_resize) || !add_padding(&builder) ||
        !add_value_steps(&builder, false) || !suit_format(&builder) || !check_work(&builder))
        return false;
    steps->result.shape = chain->output;
    return plan_finish(steps->plan, recipe->method.isa, error);
}
