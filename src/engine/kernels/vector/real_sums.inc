/* The one-dimensional rules of real_rules.inc on a few vectors at once, and the kernels that read their taps
 * straight from rows. The parameters are listed in real.inc. */

/* Where the taps are, and their weights. Callers pass constants, so each gets a loop of its own. */
struct FOR_REAL(terms) {
    const uint8_t *const *rows; /* if NULL, taps are `step` apart from `start` */
    const uint8_t *start;
    size_t step, offset;
    samepix_type type;
    const REAL *weights;
    bool weight_per_lane; /* then each tap has GROUP vectors of weights */
    /* If not NULL, each vector's taps are picked from two of these. A tap then has one vector of weights for
     * them all, and one of indices. */
    const floats *windows;
    int32_t count;
    const struct kernel_call *prefetching; /* NULL, or the call whose upcoming rows are fetched on the way */
};

ALWAYS_INLINE REALS FOR_REAL(term)(const struct FOR_REAL(terms) * terms, int32_t tap, int vector) {
    if (terms->windows)
        return (REALS)permute_floats(terms->windows[2 * vector], terms->windows[2 * vector + 1],
                                     ((const ints *)terms->weights)[2 * tap + 1]);
    const uint8_t *row = terms->rows ? terms->rows[tap] : terms->start + (size_t)tap * terms->step;
    return FOR_REAL(load)(terms->type, row + terms->offset + (size_t)vector * LANES * type_size(terms->type));
}

ALWAYS_INLINE REALS FOR_REAL(weight)(const struct FOR_REAL(terms) * terms, int32_t tap, int vector) {
    if (terms->windows)
        return ((const REALS *)terms->weights)[2 * tap];
    return terms->weight_per_lane ? ((const REALS *)terms->weights)[tap * GROUP + vector]
                                  : SPLAT(REALS, terms->weights[tap]);
}

#define EACH_VECTOR                                                                                          \
    UNROLLED                                                                                                 \
    for (int v = 0; v < vectors; v++)
#define TERM(tap) FOR_REAL(term)(terms, tap, v)
#define WEIGHT(tap) FOR_REAL(weight)(terms, tap, v)

ALWAYS_INLINE void FOR_REAL(add_products)(const struct pass *pass, const struct FOR_REAL(terms) * terms,
                                          enum tap_order order, int vectors, REALS *sums) {
    const int32_t count = terms->count, fused_from = MIN(first_fused_turn(pass, count), count);
    int32_t turn = 0;
    for (; turn < fused_from; turn++)
        EACH_VECTOR sums[v] +=
            TERM(tap_in_turn(order, count, turn)) * WEIGHT(tap_in_turn(order, count, turn));
    for (; turn < count; turn++)
        EACH_VECTOR sums[v] = FOR_REAL(fused)(TERM(tap_in_turn(order, count, turn)),
                                              WEIGHT(tap_in_turn(order, count, turn)), sums[v]);
}

ALWAYS_INLINE void FOR_REAL(combine)(const struct pass *pass, const struct FOR_REAL(terms) * terms,
                                     int vectors, REALS *sums) {
    EACH_VECTOR sums[v] = SPLAT(REALS, FOR_REAL(empty_sum)(pass));
    if (pass->rule == RULE_SUM) {
        if (pass->order == ORDER_ASCENDING)
            FOR_REAL(add_products)(pass, terms, ORDER_ASCENDING, vectors, sums);
        else
            FOR_REAL(add_products)(pass, terms, pass->order, vectors, sums);
        if (pass->factor != 0)
            EACH_VECTOR sums[v] *= (REAL)pass->factor;
    } else if (pass->rule == RULE_LERP && pass->unfused_group == ALL_FUSED) {
        EACH_VECTOR sums[v] = FOR_REAL(fused)(TERM(terms->count - 1) - TERM(0), WEIGHT(1), TERM(0));
    } else if (pass->rule == RULE_LERP) {
        EACH_VECTOR sums[v] = (TERM(terms->count - 1) - TERM(0)) * WEIGHT(1) + TERM(0);
    } else if (pass->rule == RULE_PAIRS) {
        for (int32_t tap = 0; tap < 4; tap += 2)
            EACH_VECTOR sums[v] += FOR_REAL(fused)(TERM(tap), WEIGHT(tap), TERM(tap + 1) * WEIGHT(tap + 1));
    } else if (!terms->weight_per_lane) {
        const REAL total = FOR_REAL(total_weight)(terms->weights, terms->count);
        for (int32_t tap = 0; tap < terms->count; tap++)
            EACH_VECTOR sums[v] += TERM(tap) * WEIGHT(tap) / total;
    }
}

#undef EACH_VECTOR
#undef TERM
#undef WEIGHT

/* Stores a group of vectors at sample `start`, but nothing from sample `end` on. */
ALWAYS_INLINE void FOR_REAL(store_group)(samepix_type type, enum rounding rounding, uint8_t *row,
                                         size_t start, size_t end, const REALS *sums) {
    const size_t size = type_size(type);
    uint8_t last[GROUP * VECTOR_BYTES], *target = end - start < GROUP * LANES ? last : row + start * size;
    UNROLLED
    for (size_t v = 0; v < GROUP; v++)
        FOR_REAL(store)(type, target + v * LANES * size, sums[v], rounding);
    if (target == last)
        memcpy(row + start * size, last, (end - start) * size);
}

ALWAYS_INLINE void FOR_REAL(combine_typed_run)(const struct stage *stage, const struct pass *given,
                                               struct FOR_REAL(terms) terms, samepix_type in,
                                               samepix_type out, uint8_t *row, size_t samples) {
    /* A copy, which the compiler knows that the stores leave alone. */
    const struct pass pass = *given;
    const enum rounding rounding = stage->rounding;
    terms.type = in;
    size_t fetched = 0;
    for (size_t start = 0; start < samples; start += GROUP * LANES) {
        REALS sums[GROUP];
        terms.offset = start * type_size(in);
        if (terms.prefetching)
            fetch_upcoming(terms.prefetching, terms.prefetching->upcoming_count, &fetched,
                           terms.offset + GROUP * LANES * type_size(in));
        FOR_REAL(combine)(&pass, &terms, GROUP, sums);
        FOR_REAL(store_group)(out, rounding, row, start, samples, sums);
        if (terms.weight_per_lane)
            terms.weights += (size_t)MAX(terms.count, 2) * GROUP * LANES;
    }
}

ALWAYS_INLINE void FOR_REAL(combine_run)(const struct stage *stage, const struct pass *pass,
                                         struct FOR_REAL(terms) terms, uint8_t *row, size_t samples) {
    const samepix_type in = stage->in.type, out = stage->out.type;
    if (in == REAL_TYPE && out == REAL_TYPE)
        FOR_REAL(combine_typed_run)(stage, pass, terms, REAL_TYPE, REAL_TYPE, row, samples);
    else if (in == USUAL_INTEGER)
        FOR_REAL(combine_typed_run)(stage, pass, terms, USUAL_INTEGER, out, row, samples);
    else if (in == SAMEPIX_F32)
        FOR_REAL(combine_typed_run)(stage, pass, terms, SAMEPIX_F32, out, row, samples);
    else
        FOR_REAL(combine_typed_run)(stage, pass, terms, in, out, row, samples);
}

__attribute__((nonnull)) static void FOR_REAL(combine_rows)(const struct stage *stage,
                                                            const struct pass *pass, int32_t output,
                                                            const uint8_t *const *rows, uint8_t *row,
                                                            size_t samples, const struct kernel_call *call) {
    const struct FOR_REAL(terms)
        terms = {.rows = rows,
                 .weights = AXIS_WEIGHTS(const REAL, &pass->axis, output),
                 .count = pass->axis.count[output],
                 .prefetching = stage->kind == STAGE_VERTICAL && call->upcoming ? call : NULL};
    FOR_REAL(combine_run)(stage, pass, terms, row, samples);
}

static void FOR_REAL(run_vertical)(const struct stage *stage, const void *packed,
                                   const struct kernel_call *call) {
    FOR_REAL(combine_rows)
    (stage, &stage->y, call->y, call->in, call->out[0], samples_before_tail(stage), call);
    scalar_run_tail(stage, call);
}

/* With many channels, a pixel is as good as a row. */
static void FOR_REAL(run_wide_pixels)(const struct stage *stage, const void *packed,
                                      const struct kernel_call *call) {
    for (int32_t x = 0; x < stage->out.width; x++)
        FOR_REAL(combine_rows)
    (stage, &stage->x, x, pixels_as_rows(stage, call, x), call->out[0] + (size_t)x * pixel_bytes(stage->out),
     (size_t)stage->out.channels, call);
}
