/* The horizontal float pass for short filters on three or four channels. Each quarter of a vector is one
 * row's pixel, so a tap is read where it lies, and inputs between the taps are never touched. */

enum { PIXEL_ROWS = VECTOR_BYTES / 16, MOST_PIXEL_TAPS = 4 };

ALWAYS_INLINE floats load_pixels(const uint8_t *const *rows, size_t offset) {
    float_quad quads[PIXEL_ROWS];
    UNROLLED
    for (int row = 0; row < PIXEL_ROWS; row++)
        memcpy(&quads[row], rows[row] + offset, sizeof *quads);
    return join_quads(quads);
}

ALWAYS_INLINE void store_pixels(uint8_t *const *rows, size_t offset, floats pixels) {
    float_quad quads[PIXEL_ROWS];
    split_quads(with_uniform_nans(pixels), quads);
    UNROLLED
    for (int row = 0; row < PIXEL_ROWS; row++)
        memcpy(rows[row] + offset, &quads[row], sizeof *quads);
}

ALWAYS_INLINE void filter_pixels(const struct stage *stage, const struct kernel_call *call, enum rule rule,
                                 int32_t taps) {
    struct pass pass = stage->x;
    pass.rule = rule;
    const size_t in_step = pixel_bytes(stage->in), out_step = pixel_bytes(stage->out);
    const uint8_t *in[PIXEL_ROWS];
    uint8_t *out[PIXEL_ROWS];
    memcpy(in, call->in, sizeof in);
    memcpy(out, call->out, sizeof out);
    size_t fetched = 0;
    for (int32_t x = 0; x < pass.axis.outputs; x++) {
        const int32_t count = pass.axis.count[x], first = pass.axis.first[x];
        floats values[MOST_PIXEL_TAPS], sums;
        struct terms_f32 terms = {.start = (const uint8_t *)values,
                                  .step = sizeof *values,
                                  .type = SAMEPIX_F32,
                                  .weights = AXIS_WEIGHTS(const float, &pass.axis, x),
                                  .count = taps};
        if (count == taps && first >= 0 && first + taps <= pass.axis.inputs) {
            const size_t start = (size_t)first * in_step;
            fetched = MAX(fetched, start / KERNEL_ALIGNMENT * KERNEL_ALIGNMENT);
            fetch_upcoming(call, PIXEL_ROWS, &fetched, start + (size_t)taps * in_step);
            UNROLLED
            for (int32_t tap = 0; tap < taps; tap++)
                values[tap] = load_pixels(in, start + (size_t)tap * in_step);
            combine_f32(&pass, &terms, 1, &sums);
        } else {
            floats few[MOST_PIXEL_TAPS];
            for (int32_t tap = 0; tap < count; tap++)
                few[tap] = load_pixels(in, (size_t)axis_tap(&pass.axis, x, tap) * in_step);
            terms.start = (const uint8_t *)few;
            terms.count = count;
            combine_f32(&pass, &terms, 1, &sums);
        }
        store_pixels(out, (size_t)x * out_step, sums);
    }
}

static void run_pixels(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    if (stage->x.rule == RULE_LERP)
        filter_pixels(stage, call, RULE_LERP, 2);
    else if (stage->x.axis.count[stage->x.axis.outputs / 2] <= 2)
        filter_pixels(stage, call, RULE_SUM, 2);
    else
        filter_pixels(stage, call, RULE_SUM, MOST_PIXEL_TAPS);
}

static void choose_pixels(struct kernel *kernel, const struct stage *stage, int32_t taps) {
    if (stage->in.type == SAMEPIX_F32 && (stage->in.channels == 3 || stage->in.channels == 4) &&
        taps <= MOST_PIXEL_TAPS && taps_are_sparse(&stage->x.axis, taps))
        *kernel = (struct kernel){LEVEL " pixels", run_pixels, .batch = PIXEL_ROWS, .spills = true};
}
