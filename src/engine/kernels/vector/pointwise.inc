/* Alpha, casts and normalisation. */

/* Two products at once, in bytes 0 and 2 of each lane, each divided by 255 as divide_by_255() does. */
ALWAYS_INLINE unsigneds scale_byte_pairs(unsigneds pairs, unsigneds alpha) {
    typedef uint16_t halves __attribute__((vector_size(VECTOR_BYTES)));
    halves product = (halves)(pairs & 0x00ff00ff) * (halves)(alpha | alpha << 16) + 128;
    return (unsigneds)((product + (product >> 8)) >> 8);
}

/* The quotient is at least 1/510 away from a whole number once 0.5 is added, far more than the error of a
 * reciprocal, so truncating it is exact. */
ALWAYS_INLINE unsigneds unscale_byte(unsigneds pixels, int shift, floats reciprocal) {
    floats value = __builtin_convertvector((ints)(pixels >> shift & 255), floats);
    ints quotient = __builtin_convertvector(
        fused_f32(value, SPLAT(floats, 255.0F), SPLAT(floats, 0.5F)) * reciprocal, ints);
    return (unsigneds)SELECT(quotient > 255, SPLAT(ints, 255), quotient) << shift;
}

ALWAYS_INLINE unsigneds apply_alpha(unsigneds pixels, enum pixel_op op, int channels) {
    const int alpha_shift = 8 * (channels - 1);
    const unsigneds alpha = pixels >> alpha_shift;
    unsigneds result = alpha << alpha_shift;
    if (op == PIXEL_PREMULTIPLY)
        return result | scale_byte_pairs(pixels, alpha) |
               (channels == 4 ? scale_byte_pairs(pixels >> 8 & 255, alpha) << 8 : result);
    /* Dividing by 255 leaves the colour of a transparent pixel as it is. */
    const floats reciprocal =
        1 / __builtin_convertvector(SELECT(alpha == 0, SPLAT(ints, 255), (ints)alpha), floats);
    UNROLLED
    for (int shift = 0; shift < alpha_shift; shift += 8)
        result |= unscale_byte(pixels, shift, reciprocal);
    return result;
}

ALWAYS_INLINE void apply_alpha_to_row(const struct kernel_call *call, size_t bytes, enum pixel_op op,
                                      int channels) {
    const uint8_t *in = call->in[0];
    uint8_t *out = call->out[0];
    const size_t step = (size_t)channels * INT_LANES;
    for (size_t at = 0; at < bytes; at += step) {
        uint8_t last[VECTOR_BYTES], *target = bytes - at < step ? last : out + at;
        unsigneds pixels =
            apply_alpha((unsigneds)(channels == 4 ? load_ints(in + at) : load_u16(in + at)), op, channels);
        if (channels == 4)
            memcpy(target, &pixels, sizeof pixels);
        else
            store_u16(target, (ints)pixels);
        if (target == last)
            memcpy(out + at, last, bytes - at);
    }
}

static void run_alpha(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    if (stage->in.channels == 2)
        apply_alpha_to_row(call, row_bytes(stage->in), stage->pixel_op, 2);
    else if (stage->pixel_op == PIXEL_PREMULTIPLY)
        apply_alpha_to_row(call, row_bytes(stage->in), PIXEL_PREMULTIPLY, 4);
    else
        apply_alpha_to_row(call, row_bytes(stage->in), PIXEL_UNPREMULTIPLY, 4);
}

static void run_alpha_by_table(const struct stage *stage, const void *packed,
                               const struct kernel_call *call) {
    const uint16_t *table = stage->table;
    for (size_t at = 0; at < row_bytes(stage->in); at += VECTOR_BYTES) {
        const unsigneds pixels = (unsigneds)load_ints(call->in[0] + at);
        unsigneds factors, result = pixels & 0xff000000;
        UNROLLED
        for (int lane = 0; lane < INT_LANES; lane++)
            factors[lane] = table[pixels[lane] >> 24];
        UNROLLED
        for (int shift = 0; shift < 24; shift += 8) {
            const ints product = (ints)((pixels >> shift & 255) * factors >> 8);
            result |= (unsigneds)(SELECT(product > 255, SPLAT(ints, 255), product) & (product <= INT16_MAX))
                      << shift;
        }
        memcpy(call->out[0] + at, &result, sizeof result);
    }
}

static inline void choose_alpha(struct kernel *kernel, const struct stage *stage) {
    if (stage->pixel_op == PIXEL_PREMULTIPLY || stage->pixel_op == PIXEL_UNPREMULTIPLY)
        *kernel = (struct kernel){LEVEL " alpha", run_alpha, .batch = 1};
    if (stage->pixel_op == PIXEL_UNPREMULTIPLY_BY_TABLE && stage->in.channels == 4)
        *kernel = (struct kernel){LEVEL " alpha by table", run_alpha_by_table, .batch = 1, .spills = true};
}

/* A cast is a normalisation with no steps. `packed` holds vectors of means and deviations in turn, which
 * repeat after as many vectors as there are channels. */
static void run_values(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    const struct normalise steps = stage->normalise;
    const samepix_type type = stage->in.type;
    const size_t samples = row_samples(stage->in), channels = (size_t)stage->in.channels;
    for (size_t start = 0, phase = 0; start < samples; start += (size_t)GROUP * INT_LANES) {
        floats results[GROUP];
        for (size_t v = 0; v < GROUP; v++, phase = phase + 1 == channels ? 0 : phase + 1) {
            floats values = load_f32(type, call->in[0] + (start + v * INT_LANES) * type_size(type));
            if (steps.clamps)
                values = SELECT(values < steps.low, SPLAT(floats, steps.low),
                                SELECT(values > steps.high, SPLAT(floats, steps.high), values));
            if (steps.divisor != 0)
                values /= steps.divisor;
            if (steps.multiplier != 0)
                values *= steps.multiplier;
            if (steps.centres)
                values = 2 * (values - 0.5F);
            if (steps.standardises)
                values =
                    (values - ((const floats *)packed)[2 * phase]) / ((const floats *)packed)[2 * phase + 1];
            results[v] = values;
        }
        store_group_f32(stage->out.type, stage->rounding, call->out[0], start, samples, results);
    }
}

static void run_low_bits(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    for (size_t at = 0; at < row_samples(stage->in); at += INT_LANES) {
        const ints values = load_ints(call->in[0] + at * 4);
        store_u16(call->out[0] + at * 2, stage->wraps
                                             ? values & UINT16_MAX
                                             : SELECT(values > UINT16_MAX, (values & 255) | 0xff00, values));
    }
}

static bool choose_values(struct kernel *kernel, const struct stage *stage) {
    if (stage->clamps_bytewise || stage->wraps) {
        *kernel = (struct kernel){LEVEL " low bits", run_low_bits, .batch = 1, .spills = true};
        return true;
    }
    const size_t channels = (size_t)stage->in.channels;
    if (!loads_f32(stage->in.type) || !stores_f32(stage->out.type, stage->rounding))
        return true;
    *kernel = (struct kernel){LEVEL " values", run_values, .batch = 1};
    if (!stage->normalise.standardises)
        return true;
    floats *table = kernel->packed = kernel_allocate(2 * channels * sizeof *table);
    for (size_t sample = 0; table && sample < channels * INT_LANES; sample++)
        for (size_t which = 0; which < 2; which++)
            table[sample / INT_LANES * 2 + which][sample % INT_LANES] =
                ((const float *)stage->table)[sample % channels * 2 + which];
    return table;
}
