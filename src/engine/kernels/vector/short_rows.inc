/* The vertical pass of short.inc. */

/* Four vectors at a time, which make one of bytes. */
enum { ROW_RUN = 4 * INT_LANES };
/* Output rows that share a window take turns on this many samples, while those are in the nearest cache. */
enum { ROW_BLOCK = 256 };

ALWAYS_INLINE void combine_block(const struct stage *stage, const struct kernel_call *call, int32_t output,
                                 size_t start, enum form form, samepix_type in, samepix_type out) {
    const uint8_t *rows[MOST_TAPS];
    floats weights[MOST_TAPS];
    memcpy(rows, call->in, sizeof rows);
    splat_weights(AXIS_WEIGHTS(const float, &stage->y.axis, call->y + output), weights);
    const floats empty = SPLAT(floats, empty_sum_f32(&stage->y));
    const bool to_even = stage->rounding == ROUND_HALF_EVEN;
    const size_t samples = samples_before_tail(stage),
                 end = call->rows > 1 ? MIN(start + ROW_BLOCK, samples) : samples;
    uint8_t *row = call->out[output];
    ints nans = {0};
    for (size_t next = start; next < end; next += ROW_RUN) {
        /* The last run overlaps the one before. */
        const size_t at = MIN(next, samples - ROW_RUN);
        ints results[4];
        UNROLLED
        for (size_t v = 0; v < 4; v++) {
            floats values[MOST_TAPS];
            UNROLLED
            for (int tap = 0; tap < taps_of(form); tap++)
                values[tap] = load_f32(in, rows[tap] + (at + v * INT_LANES) * type_size(in));
            const floats sum = combine(form, values, weights, empty);
            nans |= nan_lanes(sum);
            if (out == SAMEPIX_F32)
                memcpy(row + (at + v * INT_LANES) * sizeof(float), &sum, sizeof sum);
            else
                results[v] = round_for_bytes(sum, to_even);
        }
        if (out == SAMEPIX_U8) {
            const ints bytes = narrow_to_bytes(results);
            memcpy(row + at, &bytes, sizeof bytes);
        }
    }
    const size_t first = MIN(start, samples - ROW_RUN);
    if (out == SAMEPIX_F32 && any_lane(nans))
        mend_nans(row + first * sizeof(float), (end - first) * sizeof(float));
}

ALWAYS_INLINE void combine_short_rows(const struct stage *stage, const struct kernel_call *call,
                                      enum form form, samepix_type in, samepix_type out) {
    for (size_t start = 0; start < (call->rows > 1 ? samples_before_tail(stage) : 1); start += ROW_BLOCK)
        for (int32_t output = 0; output < call->rows; output++)
            combine_block(stage, call, output, start, form, in, out);
}

ALWAYS_INLINE void combine_by_type(const struct stage *stage, const struct kernel_call *call,
                                   enum form form) {
    if (stage->in.type == SAMEPIX_U8)
        combine_short_rows(stage, call, form, SAMEPIX_U8, SAMEPIX_F32);
    else if (stage->out.type == SAMEPIX_U8)
        combine_short_rows(stage, call, form, SAMEPIX_F32, SAMEPIX_U8);
    else
        combine_short_rows(stage, call, form, SAMEPIX_F32, SAMEPIX_F32);
}

static void run_short_rows(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    switch (form_of(&stage->y, stage->y.axis.count[0])) {
    case LERP: combine_by_type(stage, call, LERP); break;
    case LERP_FUSED: combine_by_type(stage, call, LERP_FUSED); break;
    case SUM_2: combine_by_type(stage, call, SUM_2); break;
    case SECOND_FIRST_2: combine_by_type(stage, call, SECOND_FIRST_2); break;
    case SUM_4: combine_by_type(stage, call, SUM_4); break;
    case SECOND_FIRST_4: combine_by_type(stage, call, SECOND_FIRST_4); break;
    case FUSED_4: combine_by_type(stage, call, FUSED_4); break;
    case DESCENDING_4: combine_by_type(stage, call, DESCENDING_4); break;
    default: combine_by_type(stage, call, PAIRS_4);
    }
    for (int32_t output = 0; stage_has_tail(stage) && output < call->rows; output++)
        scalar_run_tail(stage, &(struct kernel_call){call->in, call->out + output, call->y + output});
}

static void choose_short_rows(struct kernel *kernel, const struct stage *stage) {
    if (has_short_types(stage) && (stage->in.type == SAMEPIX_F32 || stage->out.type == SAMEPIX_F32) &&
        samples_before_tail(stage) >= ROW_RUN && whole_form(&stage->y))
        *kernel = (struct kernel){LEVEL " short rows", run_short_rows, .batch = MOST_ROWS};
}
