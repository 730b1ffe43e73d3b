#include "route.h"

#include <stdlib.h>

#include "choose.h"
#include "tiling.h"

samepix_shape chain_shape_at(const struct chain *chain, int index) {
    return index < chain->length ? chain->stages[index].in : chain->output;
}

static void reach(const struct axis *axis, int32_t *start, int32_t *length) {
    int32_t end;
    axis_reach(axis, *start, *start + *length, start, &end);
    *length = end - *start;
}

static samepix_window stage_input(const struct stage *stage, samepix_window window) {
    if (stage_has_x(stage))
        reach(&stage->x.axis, &window.x, &window.width);
    if (stage_has_y(stage))
        reach(&stage->y.axis, &window.y, &window.height);
    return window.width && window.height ? window : (samepix_window){0};
}

samepix_window section_input(const struct section *section) {
    samepix_window window = section->window;
    for (int index = section->end - 1; index >= section->first; index--)
        window = stage_input(&section->chain->stages[index], window);
    return window;
}

static samepix_shape cut_to(samepix_shape shape, samepix_window window) {
    return (samepix_shape){window.width, window.height, shape.channels, shape.type};
}

static struct layout layout_of(samepix_shape shape, bool planar) {
    const size_t planes = planar ? (size_t)shape.channels : 1, bytes = row_bytes(shape) / planes;
    const size_t unit = (size_t)load_unit(shape.type == SAMEPIX_U8 && !planar ? shape.channels : 1);
    return (struct layout){bytes, ROUND_UP(bytes, unit), (size_t)shape.height, planes};
}

/* Like axis_narrow(), but leaves the chain's tables alone: the new first taps go to `first`. */
static void view_axis(struct axis *axis, int32_t start, int32_t outputs, int32_t low, int32_t inputs,
                      int32_t *first) {
    if (!axis->outputs)
        return;
    for (int32_t output = 0; output < outputs; output++)
        first[output] = axis->first[start + output] - low;
    if (axis->weights)
        axis->weights =
            (uint8_t *)axis->weights + axis_weight_bytes(axis) / (size_t)axis->outputs * (size_t)start;
    axis->first = first;
    axis->count += start;
    axis->outputs = outputs;
    axis->inputs = inputs;
}

static void set_pitches(struct gpu_step *step, bool planar) {
    const samepix_shape out = step->output;
    step->in_pitch = (uint32_t)layout_of(step->stage.in, false).pitch;
    step->out_pitch = (uint32_t)layout_of(out, planar).pitch;
    step->out_pixel_step = (uint32_t)(planar ? type_size(out.type) : pixel_bytes(out));
    step->out_channel_step = (uint32_t)(planar ? step_output_bytes(step) : type_size(out.type));
}

/* `firsts` has room for the width and the height of `out`. */
static struct stage view_stage(const struct stage *whole, samepix_window in, samepix_window out,
                               int32_t *firsts) {
    struct stage stage = *whole;
    stage.in = cut_to(whole->in, in);
    stage.out = cut_to(whole->out, out);
    stage.tail_start = MAX(whole->tail_start - out.x * whole->out.channels, 0);
    crop_patches(&stage, out);
    view_axis(&stage.x.axis, out.x, out.width, in.x, in.width, firsts);
    view_axis(&stage.y.axis, out.y, out.height, in.y, in.height, firsts + out.width);
    view_axis(&stage.tail.axis, out.y, out.height, in.y, in.height, firsts + out.width);
    /* Then no output has a tap, though one of its axes may say so. */
    if (!in.width)
        stage.x.axis.count = memset(firsts, 0, (size_t)out.width * sizeof *firsts);
    return stage;
}

/* `windows` holds the input of each stage, and then the output of the last. */
static bool add_steps(struct route *route, const struct stage *whole, const samepix_window *windows,
                      int count, samepix_error *error) {
    struct stage stages[MAX_STAGES];
    size_t sides = 1;
    for (int index = 1; index <= count; index++)
        sides += (size_t)windows[index].width + (size_t)windows[index].height;
    int32_t *const firsts = malloc(sides * sizeof *firsts), *room = firsts;
    if (!firsts)
        return fail_memory(error);
    for (int index = 0; index < count; index++) {
        stages[index] = view_stage(&whole[index], windows[index], windows[index + 1], room);
        room += windows[index + 1].width + windows[index + 1].height;
    }
    bool added = true;
    for (int index = 0, taken = 0; index < count && added; index += taken) {
        added = choose_step(&route->tables, &route->steps[route->length++], &stages[index], count - index,
                            &taken, error);
    }
    free(firsts);
    return added;
}

/* The last step writes the layout that the caller wants, or is followed by a copy that does. */
static bool finish(struct route *route, samepix_shape output, bool planar, samepix_error *error) {
    if (!route->length || (planar && !kernel_writes_planes(route->steps[route->length - 1].kernel)))
        choose_copy(&route->steps[route->length++], output);
    for (int index = 0; index < route->length; index++) {
        set_pitches(&route->steps[index].step, planar && index + 1 == route->length);
        if (!tiling_add_offsets(&route->tables, &route->steps[index], error))
            return false;
    }
    route->source = layout_of(route->steps[0].step.stage.in, false);
    route->result = layout_of(output, planar);

    size_t descriptors = 0;
    route->bytes = slot_bytes(route->tables.size) + slot_bytes(layout_bytes(route->source)) +
                   slot_bytes(layout_bytes(route->result));
    for (int index = 0; index < route->length; index++) {
        descriptors += sizeof(struct gpu_step) + route->steps[index].blocks * sizeof(uint32_t);
        route->bytes +=
            index + 1 < route->length ? slot_bytes(step_output_bytes(&route->steps[index].step)) : 0;
    }
    route->bytes += slot_bytes(descriptors);
    return true;
}

struct route *route_build(const struct section *section, samepix_error *error) {
    const struct chain *chain = section->chain;
    samepix_window windows[MAX_STAGES + 1];
    int first = section->end;
    windows[first] = section->window;
    for (; first > section->first && windows[first].width; first--)
        windows[first - 1] = stage_input(&chain->stages[first - 1], windows[first]);

    struct route *route =
        calloc(1, sizeof *route + (size_t)(section->end - first + 1) * sizeof *route->steps);
    if (!route) {
        (void)fail_memory(error);
        return NULL;
    }
    route->input = windows[first];
    if (add_steps(route, &chain->stages[first], &windows[first], section->end - first, error) &&
        finish(route, cut_to(chain_shape_at(chain, section->end), section->window),
               section_is_planar(section), error))
        return route;
    route_free(route);
    return NULL;
}

void route_free(struct route *route) {
    if (route)
        buffer_free(&route->tables);
    free(route);
}
