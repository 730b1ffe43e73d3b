/* The vertical rules that turn rows of 32-bit totals into bytes. */

ALWAYS_INLINE ints finish_totals(const struct pass *pass, enum rule rule, unsigneds total, int32_t rows) {
    const uint32_t area = (uint32_t)rows * (uint32_t)pass->columns;
    if (rule == RULE_FIXED)
        return (ints)(total + (1U << (pass->shift - 1))) >> pass->shift;
    if (rule == RULE_MEAN_FIXED)
        return (ints)((total + area / 2) * fixed_reciprocal(area) >> 24);
    const bool full = is_full_block(pass, pass->columns, rows);
    if (rule == RULE_FIXED_TRUNCATED || (full && rule == RULE_MEAN_SQUARE))
        return (ints)(total + 2) >> 2;
    const floats sum = __builtin_convertvector((ints)total, floats);
    return round_half_even(full ? sum * (1 / (float)area) : sum / (float)area);
}

ALWAYS_INLINE void combine_totals(const struct stage *stage, const struct kernel_call *call, enum rule rule) {
    const struct pass pass = stage->y;
    const int32_t *weights = AXIS_WEIGHTS(const int32_t, &pass.axis, call->y);
    const int32_t count = rule == RULE_FIXED_TRUNCATED ? 2 : pass.axis.count[call->y];
    const size_t samples = samples_before_tail(stage), run = (size_t)GROUP * INT_LANES;
    for (size_t start = 0; start < samples; start += run) {
        unsigneds totals[GROUP] = {0};
        for (int32_t tap = 0; tap < count; tap++) {
            UNROLLED
            for (size_t v = 0; v < GROUP; v++) {
                const ints values = load_ints(call->in[tap] + (start + v * INT_LANES) * sizeof(int32_t));
                if (rule == RULE_FIXED_TRUNCATED)
                    totals[v] += (unsigneds)((ints)((unsigneds)(values >> 4) * (uint32_t)weights[tap]) >> 16);
                else
                    totals[v] += (unsigneds)values * (uint32_t)weights[tap];
            }
        }
        uint8_t last[GROUP * INT_LANES], *target = samples - start < run ? last : call->out[0] + start;
        UNROLLED
        for (size_t v = 0; v < GROUP; v++)
            store_u8(target + v * INT_LANES, finish_totals(&pass, rule, totals[v], count));
        if (target == last)
            memcpy(call->out[0] + start, last, samples - start);
    }
}

static void run_totals(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    if (stage->y.rule == RULE_FIXED)
        combine_totals(stage, call, RULE_FIXED);
    else if (stage->y.rule == RULE_FIXED_TRUNCATED)
        combine_totals(stage, call, RULE_FIXED_TRUNCATED);
    else
        combine_totals(stage, call, stage->y.rule);
    scalar_run_tail(stage, call);
}
