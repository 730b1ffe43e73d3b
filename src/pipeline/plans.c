#include "pipeline/plans.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/limits.h"
#include "pipeline/color.h"
#include "pipeline/outputs/scatter.h"
#include "pipeline/planner.h"

/* A pass between two long, thin images can be far larger than either. */
enum { INTERMEDIATE_ALLOWANCE = 4 };
/* No step adds more stages than this, and nor does the store. */
enum { MOST_STAGES_OF_A_STEP = 8 };

static bool add_resize(struct planner *planner, const struct resolved_step *step) {
    struct chain *chain = planner->chain;
    const samepix_type type = chain->output.type;
    samepix_spec spec = step->method;
    if (!model_has_alpha(planner->picture->model))
        spec.premultiply = SAMEPIX_OFF;
    if (step_resamples(step->step)) {
        planner->planned->spoils_labels |= planner->reads_gray && !step->step->resize.was_named &&
                                           !mode_is_nearest(spec.mode) && !keeps_size(&spec, chain);
        if (!dialect_build(&spec, chain, planner->error))
            return false;
        notices_add(&planner->planned->notices, chain->caveat);
    } else if (spec.compute) {
        chain_add_cast(chain, spec.compute);
    }
    if (step->step->resize.keeps_type || planner->recipe->is_mask)
        chain_add_cast(chain, type);
    return true;
}

static bool fill_pixel(struct planner *planner, const struct values *color, uint8_t *pixel) {
    const samepix_shape shape = planner->chain->output;
    const double label = planner->recipe->mask_fill;
    if (!planner->recipe->is_mask)
        return pixel_for_color(color, planner->picture, shape, planner->is_16_bit, pixel, planner->error);
    /* Its object is 1 to Pillow and 255 to OpenCV, so no label but 0 means the same to both. */
    if (planner->picture->model == MODEL_BILEVEL && label != 0)
        return fail(planner->error, SAMEPIX_BAD_INPUT,
                    "a 1-bit mask can be padded only with 0; for %g, save the masks with 8 bits", label);
    for (size_t at = 0; at < pixel_bytes(shape); at += type_size(shape.type))
        store_sample(shape.type, pixel + at, label, ROUND_HALF_EVEN);
    return load_sample(shape.type, pixel) == label ||
           fail(planner->error, SAMEPIX_BAD_INPUT, "a mask of %s samples cannot be padded with %g",
                name_of(type_names, (int)shape.type), label);
}

/* Puts the image at `left` and `top` in a frame: crops what lies outside, and pads the rest. */
static bool add_frame(struct planner *planner, struct extent frame, int32_t left, int32_t top,
                      const struct values *color) {
    struct chain *chain = planner->chain;
    const samepix_shape shape = chain->output;
    const int32_t x = CLAMP(-left, 0, shape.width - 1), y = CLAMP(-top, 0, shape.height - 1);
    const int32_t width = CLAMP(frame.width - left - x, 1, shape.width - x),
                  height = CLAMP(frame.height - top - y, 1, shape.height - y);
    if (width < shape.width || height < shape.height)
        chain_crop(chain, (samepix_window){x, y, width, height});
    if (width == frame.width && height == frame.height)
        return true;
    const samepix_window place = {CLAMP(left, 0, frame.width - width), CLAMP(top, 0, frame.height - height),
                                  width, height};
    uint8_t *fill = malloc(pixel_bytes(shape));
    const bool added = fill ? fill_pixel(planner, color, fill) &&
                                  chain_add_pad(chain, frame.width, frame.height, place, fill, planner->error)
                            : fail_memory(planner->error);
    free(fill);
    return added;
}

/* One stage does a clamp, a range and a normalisation, in that order. */
static struct stage *values_stage(struct planner *planner, const struct resolved_step *step, bool is_first) {
    if (!is_first && step_is_on_values(step[-1].step) && step[-1].step->kind < step->step->kind)
        return chain_last(planner->chain);
    samepix_shape output = planner->chain->output;
    output.type = SAMEPIX_F32;
    return chain_add(planner->chain, STAGE_NORMALISE, output);
}

static void add_range(struct planner *planner, const struct step *step, struct normalise *normalise) {
    const float full_scale = planner->is_16_bit ? 65535 : 255;
    if (step->range.by_reciprocal)
        normalise->multiplier = (float)(1.0 / full_scale);
    else
        normalise->divisor = full_scale;
    normalise->centres = step->range.to == RANGE_SIGNED;
    planner->is_16_bit = false;
}

static bool add_statistics(struct planner *planner, const struct step *step, struct stage *stage) {
    const struct values *lists[] = {&step->normalize.mean, &step->normalize.std};
    const size_t channels = (size_t)stage->in.channels;
    for (size_t list = 0; list < 2; list++)
        if (lists[list]->count > 1 && (size_t)lists[list]->count != channels)
            return fail(planner->error, SAMEPIX_BAD_INPUT,
                        "--%s has %d values for %zu channel%s; give one for each, or add --color rgb",
                        list ? "std" : "mean", lists[list]->count, channels, channels > 1 ? "s" : "");
    stage->normalise.standardises = true;
    stage->table_bytes = 2 * channels * sizeof(float);
    float *table = stage->table = malloc(stage->table_bytes);
    if (!table)
        return fail_memory(planner->error);
    for (size_t channel = 0; channel < channels; channel++)
        for (size_t list = 0; list < 2; list++)
            table[2 * channel + list] = lists[list]->count
                                            ? (float)lists[list]->at[lists[list]->count > 1 ? channel : 0]
                                            : (float)list;
    return true;
}

static void add_clamp(const struct step *step, struct normalise *normalise) {
    *normalise =
        (struct normalise){.clamps = true, .low = (float)step->clamp.low, .high = (float)step->clamp.high};
}

/* Frames that join are one, which the last of them makes. */
static bool add_frames(struct planner *planner, const struct resolved_step *step, bool is_last) {
    if (!is_last && step_joins(step[1].step))
        return true;
    int32_t left = step->left, top = step->top;
    for (const struct resolved_step *earlier = step; earlier->step->frame.joins; earlier--) {
        left += earlier[-1].left;
        top += earlier[-1].top;
    }
    return add_frame(planner, step->size, left, top, &step->step->frame.fill);
}

static bool add_step(struct planner *planner, const struct resolved_step *step, bool is_first, bool is_last) {
    static const struct values zeros;
    switch (step->step->kind) {
    case STEP_COLOR: return planner_convert(planner, &step->step->color, step->color);
    case STEP_EIGHT_BITS:
        add_eight_bits(planner->chain, planner->picture);
        planner->is_16_bit = false;
        break;
    case STEP_REGION: return add_frame(planner, step->size, step->left, step->top, &zeros);
    case STEP_RESIZE: return add_resize(planner, step);
    case STEP_FRAME: return add_frames(planner, step, is_last);
    case STEP_FLIP:
    case STEP_TURN: break;
    case STEP_SCALE:
        values_stage(planner, step, is_first)->normalise.multiplier = (float)step->step->scale.factor;
        break;
    case STEP_CLAMP: add_clamp(step->step, &values_stage(planner, step, is_first)->normalise); break;
    case STEP_RANGE: add_range(planner, step->step, &values_stage(planner, step, is_first)->normalise); break;
    case STEP_NORMALIZE: return add_statistics(planner, step->step, values_stage(planner, step, is_first));
    }
    return true;
}

static bool check_room(const struct planner *planner) {
    return planner->chain->length + MOST_STAGES_OF_A_STEP <= MAX_STAGES ||
           fail(planner->error, SAMEPIX_BAD_REQUEST,
                "the recipe has too many steps for one pass over the image");
}

static bool check_work(const struct planner *planner) {
    const int64_t limit = planner->recipe->decode.max_pixels;
    for (int index = 0; index < planner->chain->length; index++) {
        const samepix_shape shape = planner->chain->stages[index].out;
        if ((int64_t)shape.width * shape.height > MAX(limit, DEFAULT_MAX_PIXELS) * INTERMEDIATE_ALLOWANCE)
            return check_pixel_count(shape.width, shape.height, limit, "the image between the two passes",
                                     planner->error);
    }
    const samepix_shape output = planner->chain->output;
    if ((int64_t)output.width * output.height * ((output.channels + 3) / 4) > limit)
        return fail(planner->error, SAMEPIX_TOO_LARGE,
                    "the result is %dx%d with %d channels, past the limit of %" PRId64
                    " pixels of 4 channels; raise --max-pixels to allow it",
                    output.width, output.height, output.channels, limit);
    return true;
}

static bool add_steps(struct planner *planner, const struct resolved_step *steps, int count) {
    for (int index = 0; index < count; index++)
        if (!add_step(planner, &steps[index], !index, index + 1 == count) || !check_room(planner))
            return false;
    return true;
}

/* The scatter takes over what it can: a last pad of zeros, and the steps on the values of 8-bit samples. */
static bool add_view_steps(struct planner *planner, const struct resolved_step *steps, int count,
                           samepix_type type) {
    const struct resolved_step *last = count > 1 ? &steps[count - 1] : NULL;
    if (last && last->step->kind == STEP_FRAME && step_is_on_values(last[-1].step) &&
        last->size.width >= last[-1].size.width && last->size.height >= last[-1].size.height) {
        planner->planned->left = last->left;
        planner->planned->top = last->top;
        count--;
    }
    int values = count;
    while (values && step_is_on_values(steps[values - 1].step))
        values--;
    if (!add_steps(planner, steps, values))
        return false;
    if (planner->chain->output.type != SAMEPIX_U8) {
        const bool done = add_steps(planner, steps + values, count - values);
        chain_add_cast(planner->chain, type);
        return done;
    }
    if (!(planner->planned->table = malloc(sizeof *planner->planned->table)))
        return fail_memory(planner->error);
    value_table_make(planner->planned->table, steps + values, count - values, type);
    return true;
}

bool plan_branch(const struct resolved *resolved, int branch, const struct plan_input *input,
                 struct branch_plan *planned, samepix_error *error) {
    const struct recipe *recipe = resolved->recipe;
    const struct resolved_step *steps = resolved->steps + resolved->branches[branch].first_step;
    const int count = resolved->branches[branch].step_count;
    *planned =
        (struct branch_plan){.plan = plan_start(input->picture.shape, error), .result = input->picture};
    if (!planned->plan || !recipe_check_format(recipe, input->format, error))
        return false;
    struct chain *chain = &planned->plan->chain;
    struct planner planner = {recipe,
                              planned,
                              chain,
                              &planned->result,
                              chain->output.type == SAMEPIX_U16,
                              error,
                              input->picture.model == MODEL_GRAY};
    const struct branch *own = &recipe->branches[branch];
    const struct output *output = recipe_output(recipe, own->name);
    if (!(output
              ? add_view_steps(&planner, steps, count, output->type)
              : add_steps(&planner, steps, count) && (!own->name || planner_store(&planner, own, input))) ||
        !check_work(&planner))
        return false;
    planned->result.shape = chain->output;
    return plan_finish(planned->plan, recipe->isa, error);
}

void branch_plan_free(struct branch_plan *planned) {
    samepix_plan_free(planned->plan);
    free(planned->table);
}
