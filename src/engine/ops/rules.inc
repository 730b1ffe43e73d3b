/* The operators on real numbers, included by rules.h once for each type.
 *   REAL            float or double
 *   FOR_REAL(name)  the name with that type's suffix
 *   FUSED           its fused multiply-add
 * RoI Align fuses nothing and orders its operations as torchvision and mmcv do, which gives their bits. */

SHARED_INLINE REAL FOR_REAL(uniform_nan)(REAL value) {
    return value != value ? (REAL)float_from_bits(QUIET_NAN_F32) : value;
}

/* Corners are in reading order. Those of a sample outside the image are still pixels of it. */
struct FOR_REAL(roi_sample) {
    int32_t inside, pixel[4];
    REAL weight[4];
};

SHARED_INLINE REAL FOR_REAL(roi_position)(const struct roi_side *side, int32_t bin, int32_t sample) {
    const REAL length = (REAL)side->bin_length;
    return (REAL)side->start + (REAL)bin * length + ((REAL)sample + (REAL)0.5) * length / (REAL)side->samples;
}

/* Has no branch, so that a loop over it vectorises. */
SHARED_INLINE struct FOR_REAL(roi_sample)
    FOR_REAL(roi_sample_at)(const struct roi_box *box, int32_t width, int32_t height, REAL u, REAL v) {
    REAL y = v * (REAL)box->cosine - u * (REAL)box->sine + (REAL)box->y.centre;
    REAL x = v * (REAL)box->sine + u * (REAL)box->cosine + (REAL)box->x.centre;
    const int32_t inside = (y >= -1) & (y <= (REAL)height) & (x >= -1) & (x <= (REAL)width);
    y = y > 0 ? y : 0;
    x = x > 0 ? x : 0;
    y = MIN(y, (REAL)(height - 1));
    x = MIN(x, (REAL)(width - 1));
    const int32_t top = (int32_t)y, bottom = MIN(top + 1, height - 1);
    const int32_t left = (int32_t)x, right = MIN(left + 1, width - 1);
    const REAL down = y - (REAL)top, up = 1 - down, across = x - (REAL)left, back = 1 - across;
    struct FOR_REAL(roi_sample)
        sample = {inside,
                  {top * width + left, top * width + right, bottom * width + left, bottom * width + right},
                  {up * back, up * across, down * back, down * across}};
    return sample;
}

SHARED_INLINE REAL FOR_REAL(roi_divisor)(const struct roi_box *box) {
    return (REAL)(box->x.samples * box->y.samples);
}

SHARED_INLINE REAL FOR_REAL(roi_pixel)(const struct op_job *job, int64_t image, int64_t channel,
                                       int32_t pixel) {
    const int64_t pixels = (int64_t)job->roi.width * job->roi.height, channels = job->roi.channels;
    if (job->roi.interleaved)
        return ((const uint8_t *)job->arrays[OP_INPUT])[(image * pixels + pixel) * channels + channel];
    return ((const REAL *)job->arrays[OP_INPUT])[(image * channels + channel) * pixels + pixel];
}

SHARED_INLINE REAL FOR_REAL(roi_pool)(const struct op_job *job, const struct roi_box *box, int64_t channel,
                                      int32_t bin) {
    const struct roi_layout *roi = &job->roi;
    REAL sum = 0;
    for (int32_t row = 0; row < box->y.samples; row++) {
        const REAL v = FOR_REAL(roi_position)(&box->y, bin / roi->bins_x, row);
        for (int32_t column = 0; column < box->x.samples; column++) {
            const struct FOR_REAL(roi_sample) sample = FOR_REAL(roi_sample_at)(
                box, roi->width, roi->height, FOR_REAL(roi_position)(&box->x, bin % roi->bins_x, column), v);
            if (!sample.inside)
                continue;
            REAL value = 0;
            for (int corner = 0; corner < 4; corner++)
                value += sample.weight[corner] *
                         FOR_REAL(roi_pixel)(job, box->image, channel, sample.pixel[corner]);
            sum += value;
        }
    }
    return sum / FOR_REAL(roi_divisor)(box);
}

/* Adds to `sum` what one box gives to a pixel, in order of bin, sample and corner. Turning the pixel into the
 * box's frame finds the few samples that may touch it. */
SHARED_INLINE REAL FOR_REAL(roi_gather)(const struct roi_layout *roi, const struct roi_box *box,
                                        const REAL *bins, int32_t pixel, REAL sum) {
    const int32_t pixel_x = pixel % roi->width, pixel_y = pixel / roi->width;
    const double x = pixel_x - box->x.centre, y = pixel_y - box->y.centre, reach = roi_reach(box, roi);
    const struct op_range down =
        roi_samples_near(&box->y, roi->bins_y, x * box->sine + y * box->cosine, reach);
    const struct op_range across =
        roi_samples_near(&box->x, roi->bins_x, x * box->cosine - y * box->sine, reach);
    if (down.first >= down.end || across.first >= across.end)
        return sum;
    for (int64_t i = down.first / box->y.samples; i * box->y.samples < down.end; i++) {
        const struct op_range rows = roi_samples_in_bin(down, i, box->y.samples);
        for (int64_t j = across.first / box->x.samples; j * box->x.samples < across.end; j++) {
            const struct op_range columns = roi_samples_in_bin(across, j, box->x.samples);
            for (int64_t row = rows.first; row < rows.end; row++) {
                for (int64_t column = columns.first; column < columns.end; column++) {
                    const struct FOR_REAL(roi_sample) sample =
                        FOR_REAL(roi_sample_at)(box, roi->width, roi->height,
                                                FOR_REAL(roi_position)(&box->x, (int32_t)j, (int32_t)column),
                                                FOR_REAL(roi_position)(&box->y, (int32_t)i, (int32_t)row));
                    for (int corner = 0; corner < 4; corner++)
                        if (sample.inside && sample.pixel[corner] == pixel)
                            sum += bins[i * roi->bins_x + j] * sample.weight[corner] /
                                   FOR_REAL(roi_divisor)(box);
                }
            }
        }
    }
    return sum;
}

SHARED_INLINE REAL FOR_REAL(roi_gradient)(const struct op_job *job, int64_t index) {
    const struct roi_layout *roi = &job->roi;
    const int64_t pixels = (int64_t)roi->width * roi->height, bins = (int64_t)roi->bins_x * roi->bins_y;
    const int64_t channel = index / pixels % roi->channels;
    const int64_t *starts = (const int64_t *)job->arrays[OP_BOX_STARTS] + index / pixels / roi->channels;
    const struct roi_box *boxes = (const struct roi_box *)job->arrays[OP_BOXES];
    REAL sum = 0;
    for (int64_t at = starts[0]; at < starts[1]; at++) {
        const struct roi_box *box = &boxes[at];
        sum = FOR_REAL(roi_gather)(
            roi, box, (const REAL *)job->arrays[OP_INPUT] + (box->number * roi->channels + channel) * bins,
            (int32_t)(index % pixels), sum);
    }
    return sum;
}

/* Bins [first, end) of one channel of one box. */
SHARED_INLINE void FOR_REAL(roi_turn)(const struct op_job *job, const struct roi_box *box, int64_t channel,
                                      int64_t first, int64_t end) {
    const struct roi_layout *roi = &job->roi;
    const int64_t count = roi->orientations, bins = (int64_t)roi->bins_x * roi->bins_y;
    const int64_t own = channel % count, group = box->number * roi->channels + channel - own;
    const int64_t source = own + count + (roi->backward ? box->turns : -box->turns);
    const REAL *input = (const REAL *)job->arrays[OP_INPUT], share = (REAL)box->blend;
    const REAL *nearer = input + (group + source % count) * bins;
    const REAL *next = input + (group + (source + (roi->backward ? -1 : 1)) % count) * bins;
    REAL *output = (REAL *)job->output + (group + own) * bins;
    for (int64_t bin = first; bin < end; bin++)
        output[bin] = FOR_REAL(uniform_nan)((1 - share) * nearer[bin] + share * next[bin]);
}

/* Adding 0 turns a bias of -0 into +0, so that the sign of a sum of zeros never shows. */
SHARED_INLINE REAL FOR_REAL(conv_bias)(const struct op_job *job, int64_t channel) {
    return job->arrays[OP_BIAS] ? ((const REAL *)job->arrays[OP_BIAS])[channel] + 0 : 0;
}

/* One fused sum, in order of tap and then of input channel. The bias comes last. */
SHARED_INLINE REAL FOR_REAL(conv_transpose)(const struct op_job *job, int64_t index) {
    const struct conv_layout *conv = &job->conv;
    const struct conv_axis *axes = conv->axes;
    struct conv_terms terms[CONV_AXES];
    const int64_t plane = conv_terms_of(job, index, terms);
    const int64_t pixels = axes[0].inputs * axes[1].inputs * axes[2].inputs,
                  taps = axes[0].taps * axes[1].taps * axes[2].taps;
    const int64_t block = plane / conv->outputs, group = block % conv->groups, own = plane % conv->outputs;
    const REAL *input = (const REAL *)job->arrays[OP_INPUT] + block * conv->inputs * pixels;
    const REAL *weights =
        (const REAL *)job->arrays[OP_WEIGHTS] + (group * conv->inputs * conv->outputs + own) * taps;
    REAL sum = 0;
    int64_t term[CONV_AXES];
    for (term[0] = 0; term[0] < terms[0].count; term[0]++) {
        for (term[1] = 0; term[1] < terms[1].count; term[1]++) {
            for (term[2] = 0; term[2] < terms[2].count; term[2]++) {
                const struct conv_term at = conv_term_at(axes, terms, term);
                for (int64_t channel = 0; channel < conv->inputs; channel++)
                    sum = FUSED(input[channel * pixels + at.pixel],
                                weights[channel * conv->outputs * taps + at.tap], sum);
            }
        }
    }
    return sum + FOR_REAL(conv_bias)(job, group * conv->outputs + own);
}

SHARED_INLINE void FOR_REAL(op_element)(const struct op_job *job, int64_t index) {
    REAL *output = (REAL *)job->output;
    if (job->kernel == OP_CONV_TRANSPOSE || job->kernel == OP_ROI_GRADIENT) {
        output[index] =
            FOR_REAL(uniform_nan)(job->kernel == OP_ROI_GRADIENT ? FOR_REAL(roi_gradient)(job, index)
                                                                 : FOR_REAL(conv_transpose)(job, index));
        return;
    }
    const int64_t bins = (int64_t)job->roi.bins_x * job->roi.bins_y, channels = job->roi.channels;
    const int64_t bin = index % bins, channel = index / bins % channels;
    const struct roi_box *box = (const struct roi_box *)job->arrays[OP_BOXES] + index / bins / channels;
    if (job->kernel == OP_ROI_TURN)
        FOR_REAL(roi_turn)(job, box, channel, bin, bin + 1);
    else
        output[(box->number * channels + channel) * bins + bin] =
            FOR_REAL(uniform_nan)(FOR_REAL(roi_pool)(job, box, channel, (int32_t)bin));
}

#undef REAL
#undef FOR_REAL
#undef FUSED
