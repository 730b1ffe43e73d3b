#include "route.h"

#include <stdlib.h>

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
    return (struct layout){bytes, ROUND_UP(bytes, WIDE_BYTES), (size_t)shape.height, planes};
}

void *route_add_table(struct route *route, struct route_step *step, const void *field, size_t bytes,
                      samepix_error *error) {
    struct buffer *tables = &route->tables;
    const size_t offset = tables->size, room = ROUND_UP(bytes, WIDE_BYTES);
    if (!buffer_reserve(tables, offset + room, error))
        return NULL;
    tables->size += room;
    step->tables[step->table_count].field = (size_t)((const uint8_t *)field - (const uint8_t *)&step->step);
    step->tables[step->table_count++].offset = offset;
    return memset(tables->data + offset, 0, room);
}

/* Replaces the host table that `field` points at, if there is one, by a copy in the route. */
static bool move_table(struct route *route, struct route_step *step, void *field, size_t bytes,
                       samepix_error *error) {
    const void *table;
    memcpy(&table, field, sizeof table);
    memset(field, 0, sizeof table);
    if (!table || !bytes)
        return true;
    void *copy = route_add_table(route, step, field, bytes, error);
    return copy && memcpy(copy, table, bytes);
}

static bool move_axis(struct route *route, struct route_step *step, struct axis *axis, samepix_error *error) {
    const size_t bytes = (size_t)axis->outputs * sizeof(int32_t);
    return move_table(route, step, &axis->first, bytes, error) &&
           move_table(route, step, &axis->count, bytes, error) &&
           move_table(route, step, &axis->weights, step->step.digit_count ? 0 : axis_weight_bytes(axis),
                      error);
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

static void set_pitches(struct step *step, bool planar) {
    const samepix_shape out = step->stage.out;
    step->in_pitch = layout_of(step->stage.in, false).pitch;
    step->out_pitch = layout_of(out, planar).pitch;
    step->out_pixel_step = planar ? type_size(out.type) : pixel_bytes(out);
    step->out_channel_step = planar ? step_output_bytes(step) : type_size(out.type);
}

static bool add_stage(struct route *route, const struct stage *whole, samepix_window in, samepix_window out,
                      samepix_error *error) {
    struct route_step *step = &route->steps[route->length++];
    struct stage *stage = &step->step.stage;
    int32_t *firsts = malloc(((size_t)out.width + (size_t)out.height) * sizeof *firsts);
    if (!firsts)
        return fail_memory(error);
    *stage = *whole;
    stage->in = cut_to(whole->in, in);
    stage->out = cut_to(whole->out, out);
    stage->tail_start = MAX(whole->tail_start - out.x * whole->out.channels, 0);
    view_axis(&stage->x.axis, out.x, out.width, in.x, in.width, firsts);
    view_axis(&stage->y.axis, out.y, out.height, in.y, in.height, firsts + out.width);
    view_axis(&stage->tail.axis, out.y, out.height, in.y, in.height, firsts + out.width);
    /* Then no output has a tap, though one of its axes may say so. */
    if (!in.width)
        stage->x.axis.count = memset(firsts, 0, (size_t)out.width * sizeof *firsts);
    set_pitches(&step->step, false);
    const bool added = choose_kernel(route, step, error) && move_axis(route, step, &stage->x.axis, error) &&
                       move_axis(route, step, &stage->y.axis, error) &&
                       move_axis(route, step, &stage->tail.axis, error) &&
                       move_table(route, step, &stage->table, stage->table_bytes, error);
    free(firsts);
    return added;
}

/* The last step writes the layout that the caller wants, or is followed by a copy that does. */
static void finish(struct route *route, samepix_shape output, bool planar) {
    if (!route->length || (planar && route->steps[route->length - 1].kernel > KERNEL_any_window)) {
        struct route_step *copy = &route->steps[route->length++];
        copy->step.stage.in = copy->step.stage.out = output;
        choose_general_grid(copy, KERNEL_copy_samples);
    }
    set_pitches(&route->steps[route->length - 1].step, planar);
    route->source = layout_of(route->steps[0].step.stage.in, false);
    route->result = layout_of(output, planar);

    size_t descriptors = 0;
    route->bytes = slot_bytes(route->tables.size) + slot_bytes(layout_bytes(route->source)) +
                   slot_bytes(layout_bytes(route->result));
    for (int index = 0; index < route->length; index++) {
        descriptors += sizeof(struct step) + route->steps[index].blocks * sizeof(uint32_t);
        route->bytes +=
            index + 1 < route->length ? slot_bytes(step_output_bytes(&route->steps[index].step)) : 0;
    }
    route->bytes += slot_bytes(descriptors);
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
    for (int index = first; index < section->end; index++) {
        if (!add_stage(route, &chain->stages[index], windows[index], windows[index + 1], error)) {
            route_free(route);
            return NULL;
        }
    }
    finish(route, cut_to(chain_shape_at(chain, section->end), section->window), section_is_planar(section));
    return route;
}

void route_free(struct route *route) {
    if (route)
        buffer_free(&route->tables);
    free(route);
}

void route_place_step(const struct route_step *from, const uint8_t *tables, struct step *step) {
    *step = from->step;
    for (int index = 0; index < from->table_count; index++) {
        const uint8_t *address = tables + from->tables[index].offset;
        memcpy((uint8_t *)step + from->tables[index].field, &address, sizeof address);
    }
}
