/* The kernels around the loops of short_spans.inc. They read the stages' own tables, and so cost little to
 * make. */

enum { EDGE_PIXELS = 8, QUAD_BYTES = 16, HEAD_START_BYTES = 768 };

struct short_plan {
    span_filter *filter;
    const struct stage *across, *down, *last; /* `down` is NULL for a horizontal pass alone */
    int32_t taps, rows_in;
    size_t in_pixel;
    /* Outputs from `start` to `end` are a span as they stand. Those from `regular` on have another form. */
    int32_t start, end, regular;
    int32_t couple_count; /* if not 0, these cover that span but for its last vector */
    struct couple *couples;
    floats *couple_weights;
};

/* Copies the taps of a few outputs side by side, which makes them a span too, and keeps its spill to itself.
 */
static void filter_edge(const struct short_plan *plan, const struct span *whole, int32_t start,
                        int32_t pixels) {
    const struct axis *axis = &plan->across->x.axis;
    const size_t in_pixel = plan->in_pixel, out_pixel = pixel_bytes(plan->last->out);
    uint8_t in[MOST_TAPS][(EDGE_PIXELS * MOST_TAPS + 1) * QUAD_BYTES],
        out[MOST_ROWS][(EDGE_PIXELS + 1) * QUAD_BYTES];
    int32_t first[EDGE_PIXELS], count[EDGE_PIXELS];
    float weights[EDGE_PIXELS][MOST_TAPS];
    struct span span = *whole;
    span.pixels = ROUND_UP(pixels, QUADS);
    for (int32_t slot = 0; slot < span.pixels; slot++) {
        const int32_t x = start + MIN(slot, pixels - 1);
        first[slot] = slot * plan->taps;
        count[slot] = plan->taps;
        memcpy(weights[slot], AXIS_WEIGHTS(const float, axis, x), sizeof *weights);
        for (int32_t tap = 0; tap < plan->taps; tap++) {
            const size_t offset = (size_t)axis_tap(axis, x, MIN(tap, axis->count[x] - 1)) * in_pixel;
            for (int32_t row = 0; row < plan->rows_in + whole->slid; row++)
                memcpy(in[row] + (size_t)(first[slot] + tap) * in_pixel, whole->in[row] + offset, QUAD_BYTES);
        }
    }
    for (int row = 0; row < MOST_ROWS; row++) {
        span.in[row] = in[row];
        span.out[row] = out[row];
    }
    span.first = first;
    span.count = count;
    span.across = *weights;
    plan->filter(&span, plan->across->in.channels);
    for (int32_t row = 0; row < span.rows; row++)
        memcpy(whole->out[row] + (size_t)start * out_pixel, out[row], (size_t)pixels * out_pixel);
}

static void filter_edges(const struct short_plan *plan, const struct span *whole, int32_t start,
                         int32_t end) {
    for (; start < end; start += EDGE_PIXELS)
        filter_edge(plan, whole, start, MIN(end - start, EDGE_PIXELS));
}

static void filter_middle(const struct short_plan *plan, struct span *span, int32_t start, int32_t pixels) {
    const struct axis *axis = &plan->across->x.axis;
    span->first = axis->first + start;
    span->count = axis->count + start;
    span->across = AXIS_WEIGHTS(const float, axis, start);
    span->pixels = pixels;
    plan->filter(span, plan->across->in.channels);
}

static void run_short_pixels(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    const struct short_plan *plan = packed;
    const struct pass *across = &plan->across->x, *down = plan->down ? &plan->down->y : NULL;
    struct span whole = {.down = down ? AXIS_WEIGHTS(const float, &down->axis, call->y) : NULL,
                         .rows = down ? call->rows : MOST_ROWS,
                         .across_empty = empty_sum_f32(across),
                         .down_empty = down ? empty_sum_f32(down) : 0,
                         .slid = call->slid,
                         .to_even = plan->last->rounding == ROUND_HALF_EVEN};
    memcpy(whole.in, call->in, sizeof whole.in);
    for (int32_t row = 0; row < whole.rows; row++)
        whole.out[row] = call->out[row];

    /* The last vector overlaps those before it, and goes through `last` so that it spills nothing. */
    const size_t pixel = pixel_bytes(plan->last->out);
    uint8_t last[MOST_ROWS][VECTOR_BYTES];
    struct span part = whole;
    for (int32_t row = 0; row < whole.rows; row++)
        part.out[row] += (size_t)plan->start * pixel;
    part.couples = plan->couple_count ? plan->couples : NULL;
    part.couple_count = plan->couple_count;
    part.couple_weights = plan->couple_weights;
    filter_middle(plan, &part, plan->start, (plan->end - plan->start - 1) / QUADS * QUADS);
    /* Keeps memory busy until the next call, after which the processor follows the rows by itself. */
    fetch_upcoming(call, plan->down ? call->upcoming_count : 0, &(size_t){0}, HEAD_START_BYTES);
    part.couples = NULL;
    for (int32_t row = 0; row < whole.rows; row++)
        part.out[row] = last[row];
    filter_middle(plan, &part, plan->end - QUADS, QUADS);
    for (int32_t row = 0; row < whole.rows; row++)
        memcpy(whole.out[row] + (size_t)(plan->end - QUADS) * pixel, last[row], QUADS * pixel);
    filter_edges(plan, &whole, 0, plan->start);
    filter_edges(plan, &whole, plan->end, plan->regular);
    for (int32_t row = 0; plan->regular < across->axis.outputs && row < whole.rows; row++)
        scalar_run_horizontal_from(stage, &(struct kernel_call){call->in + row, call->out + row},
                                   plan->regular);
}

static bool fits_span(const struct axis *axis, int32_t x, enum form form) {
    return axis->first[x] >= 0 && axis->first[x] + taps_of(form) <= axis->inputs &&
           (axis->count[x] == taps_of(form) ||
            (form == LERP && axis->first[x] > 0 && AXIS_WEIGHTS(const float, axis, x)[1] == 0));
}

static void list_couples(struct short_plan *plan, enum form form) {
    const int32_t *first = plan->across->x.axis.first + plan->start,
                  *count = plan->across->x.axis.count + plan->start, pixels = plan->end - plan->start - QUADS;
    int32_t couples = 0;
    for (int32_t x = 0; x < pixels; x += first[x + 1] == first[x] + 1 && count[x + 1] == count[x] ? 2 : 1)
        plan->couples[couples++] =
            (struct couple){(uint32_t)x, (uint32_t)((size_t)first[x] * plan->in_pixel)};
    /* A couple costs about two thirds of a vector of any two pixels. */
    plan->couple_count = 4 * couples <= 3 * pixels ? couples : 0;
    floats *spread = plan->couple_weights;
    for (int32_t index = 0; index < plan->couple_count; index++) {
        const floats weights = (floats)load_ints(
            AXIS_WEIGHTS(const float, &plan->across->x.axis, plan->start + (int32_t)plan->couples[index].x));
        for (int tap = unweighted_taps(form); tap < taps_of(form); tap++)
            *spread++ = plan->across->in.channels == 3 ? spread_lane_by_threes(weights, tap)
                                                       : spread_lane(weights, tap);
    }
}

/* `plan` has its stages and `regular`. */
static bool choose_spans(struct kernel *kernel, const char *name, struct short_plan plan,
                         struct span_form form) {
    const struct axis *axis = &plan.across->x.axis;
    plan.filter = has_quad_pixels(plan.across) && has_short_types(plan.last) ? find_span_filter(form) : NULL;
    if (!plan.filter)
        return true;
    plan.taps = taps_of(form.across);
    plan.rows_in = form.course == ACROSS_ONLY ? MOST_ROWS : form.course == CORNERS ? 2 : taps_of(form.down);
    plan.in_pixel = (size_t)plan.across->in.channels * type_size(form.in);
    const int32_t last = plan.regular;
    while (plan.start < last && !fits_span(axis, plan.start, form.across))
        plan.start++;
    for (plan.end = plan.start; plan.end < last && fits_span(axis, plan.end, form.across);)
        plan.end++;
    if (plan.end - plan.start <= 2 * QUADS || 2 * (plan.end - plan.start) < axis->outputs)
        return true;
    const size_t head = ROUND_UP(sizeof plan, sizeof(floats)),
                 couples = can_couple(form) && axis->inputs < 2 * axis->outputs ? (size_t)axis->outputs : 0,
                 weights = couples * (size_t)(plan.taps - unweighted_taps(form.across));
    struct short_plan *packed =
        kernel_allocate(head + weights * sizeof(floats) + couples * sizeof *plan.couples);
    if (!packed)
        return false;
    *packed = plan;
    packed->couple_weights = (floats *)((uint8_t *)packed + head);
    packed->couples = (struct couple *)(packed->couple_weights + weights);
    if (couples)
        list_couples(packed, form.across);
    *kernel = (struct kernel){name,
                              run_short_pixels,
                              packed,
                              .batch = batch_of(form),
                              .slides = can_slide(form),
                              .last = plan.last};
    return true;
}

static bool choose_short_pixels(struct kernel *kernel, const struct stage *stage) {
    const enum form form = form_of(&stage->x, stage->x.axis.count[0]);
    const int32_t regular = form ? count_regular(&stage->x.axis, form) : 0;
    /* Scalar code can do only a few. */
    return stage->out.width - regular > stage->out.width / 64 ||
           choose_spans(kernel, LEVEL " short pixels",
                        (struct short_plan){.across = stage, .last = stage, .regular = regular},
                        (struct span_form){ACROSS_ONLY, form, NO_FORM, stage->in.type, stage->out.type});
}

static bool choose_corners(struct kernel *kernel, const struct stage *stage) {
    struct pass sum = stage->y;
    sum.rule = RULE_SUM;
    const struct short_plan plan = {
        .across = stage, .down = stage, .last = stage, .regular = stage->out.width};
    return stage->lower_first_channels || stage->x.axis.stride != MOST_TAPS ||
           choose_spans(
               kernel, LEVEL " corners", plan,
               (struct span_form){CORNERS, SUM_2, form_of(&sum, 4), stage->in.type, stage->out.type});
}

/* One pass repeats the first sums wherever windows overlap. That is worth it for two rows, unless more
 * outputs share a window than a call makes. Vertical sums also give up whole vectors for single pixels. */
static bool one_pass_pays(const struct axis *second, bool across_first) {
    const int64_t taps = second->count[0], inputs = second->inputs, outputs = second->outputs;
    if (!across_first)
        return 3 * taps * outputs <= 2 * inputs;
    return taps <= 2 ? outputs <= 2 * inputs : 2 * taps * outputs <= 3 * inputs;
}

static bool choose_short_fused(struct kernel *kernel, const struct stage *stage) {
    const bool across_first = stage->kind == STAGE_HORIZONTAL;
    const struct stage *across = stage + !across_first, *down = stage + across_first;
    if (stage->out.type != SAMEPIX_F32 || stage_has_tail(down) ||
        !one_pass_pays(across_first ? &down->y.axis : &across->x.axis, across_first))
        return true;
    const struct short_plan plan = {
        .across = across, .down = down, .last = stage + 1, .regular = across->out.width};
    return choose_spans(kernel, LEVEL " one pass", plan,
                        (struct span_form){across_first ? ACROSS_FIRST : DOWN_FIRST, whole_form(&across->x),
                                           whole_form(&down->y), stage->in.type, stage[1].out.type});
}
