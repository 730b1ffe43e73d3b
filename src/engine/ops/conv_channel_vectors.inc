/* Transposed convolution for one type, with an output channel in each lane. It visits only the terms that
 * exist, so it suits small inputs and wide kernels, where padding would be most of the work. */

/* Lanes past the end of a block read the weights that follow it, and are dropped. */
ALWAYS_INLINE void FOR_REAL(sum_channels)(const struct conv_tasks *tasks, const struct conv_terms *terms,
                                          const REAL *input, const REAL *weights, int vectors,
                                          VECTOR *results) {
    const struct conv_layout *conv = &tasks->job->conv;
    VECTOR sums[CONV_BLOCK] = {0};
    int64_t term[CONV_AXES];
    for (term[0] = 0; term[0] < terms[0].count; term[0]++) {
        for (term[1] = 0; term[1] < terms[1].count; term[1]++) {
            for (term[2] = 0; term[2] < terms[2].count; term[2]++) {
                const struct conv_term at = conv_term_at(conv->axes, terms, term);
                for (int64_t index = 0; index < conv->inputs; index++) {
                    const VECTOR value = input[index * tasks->pixels + at.pixel] - (VECTOR){0};
                    const VECTOR *row =
                        (const VECTOR *)(weights + (at.tap * conv->inputs + index) * tasks->block);
                    UNROLLED
                    for (int vector = 0; vector < vectors; vector++)
                        sums[vector] = FUSED(value, row[vector], sums[vector]);
                }
            }
        }
    }
    UNROLLED
    for (int vector = 0; vector < vectors; vector++)
        results[vector] = sums[vector];
}

/* Tasks in a row share a block of weights. A run of outputs goes on from one image into the next. */
static void FOR_REAL(multiply_run)(void *context, int64_t task, int thread) {
    const struct conv_tasks *tasks = context;
    const struct op_job *job = tasks->job;
    const struct conv_layout *conv = &job->conv;
    const int64_t block = task / tasks->tiles, group = block / tasks->blocks;
    const int64_t first = block % tasks->blocks * tasks->block,
                  channels = MIN(conv->outputs - first, tasks->block);
    const int64_t start = task % tasks->tiles * CONV_RUN,
                  end = MIN(start + CONV_RUN, conv->images * tasks->results);
    const REAL *weights = (const REAL *)tasks->weights + block * tasks->taps * conv->inputs * tasks->block;
    for (int64_t index = start; index < end; index++) {
        struct conv_terms terms[CONV_AXES];
        const int64_t image_group = conv_terms_of(job, index, terms) * conv->groups + group;
        const REAL *input = (const REAL *)job->arrays[OP_INPUT] + image_group * conv->inputs * tasks->pixels;
        VECTOR sums[CONV_BLOCK];
        if (channels <= LANES)
            FOR_REAL(sum_channels)(tasks, terms, input, weights, 1, sums);
        else
            FOR_REAL(sum_channels)(tasks, terms, input, weights, CONV_BLOCK, sums);
        REAL *output = (REAL *)job->output + (image_group * conv->outputs + first) * tasks->results +
                       index % tasks->results;
        for (int64_t channel = 0; channel < channels; channel++)
            output[channel * tasks->results] =
                FOR_REAL(uniform_nan)(((const REAL *)sums)[channel] +
                                      FOR_REAL(conv_bias)(job, group * conv->outputs + first + channel));
    }
}
