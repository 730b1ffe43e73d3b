/* Transposed convolution for one type. Each lane is one position of a phase, and holds one whole sum. */
#define TILE ((int64_t)LANES * TILE_VECTORS)

static void FOR_REAL(pad_plane)(void *context, int64_t plane, int thread) {
    const struct conv_tasks *tasks = context;
    const struct conv_axis *axes = tasks->job->conv.axes;
    const REAL *input = (const REAL *)tasks->job->arrays[OP_INPUT] + plane * tasks->pixels;
    REAL *padded = (REAL *)tasks->input + plane * tasks->pitch;
    const int64_t *low = tasks->low, *sides = tasks->padded;
    struct op_range kept[CONV_AXES];
    for (int axis = 0; axis < CONV_AXES; axis++)
        kept[axis] = (struct op_range){MAX(low[axis], 0), MIN(low[axis] + sides[axis], axes[axis].inputs)};
    memset(padded, 0, (size_t)tasks->pitch * sizeof(REAL));
    for (int64_t z = kept[0].first; z < kept[0].end && kept[2].first < kept[2].end; z++)
        for (int64_t y = kept[1].first; y < kept[1].end; y++)
            memcpy(padded + ((z - low[0]) * sides[1] + y - low[1]) * sides[2] + kept[2].first - low[2],
                   input + (z * axes[1].inputs + y) * axes[2].inputs + kept[2].first,
                   (size_t)(kept[2].end - kept[2].first) * sizeof(REAL));
}

static void FOR_REAL(pack_weights)(void *context, int64_t block, int thread) {
    const struct conv_tasks *tasks = context;
    const int64_t inputs = tasks->job->conv.inputs, outputs = tasks->job->conv.outputs, taps = tasks->taps;
    const int64_t width = tasks->block, first = block % tasks->blocks * width;
    const REAL *weights = (const REAL *)tasks->job->arrays[OP_WEIGHTS] +
                          (block / tasks->blocks * inputs * outputs + first) * taps;
    REAL *packed = (REAL *)tasks->weights + block * taps * inputs * width;
    for (int64_t input = 0; input < inputs; input++)
        for (int64_t tap = 0; tap < taps; tap++)
            for (int64_t channel = 0; channel < width; channel++)
                packed[(tap * inputs + input) * width + channel] =
                    weights[(input * outputs + MIN(channel, outputs - first - 1)) * taps + tap];
}

/* One tile of positions, in one phase, for one block of output channels. */
struct FOR_REAL(tile) {
    int64_t remainder[CONV_AXES], corner[CONV_AXES]; /* the phase, and the first position */
    const REAL *input, *weights;
    int64_t first_channel;
    VECTOR sums[CONV_BLOCK][TILE_VECTORS];
};

ALWAYS_INLINE void FOR_REAL(sum_tile)(const struct conv_tasks *tasks, struct FOR_REAL(tile) * tile,
                                      int channels) {
    const struct conv_axis *axes = tasks->job->conv.axes;
    const int64_t inputs = tasks->job->conv.inputs, pitch = tasks->pitch;
    const struct conv_phase *phases[CONV_AXES];
    for (int axis = 0; axis < CONV_AXES; axis++)
        phases[axis] = (const struct conv_phase *)tasks->job->arrays[OP_PHASES] + axes[axis].first_phase +
                       tile->remainder[axis];
    VECTOR sums[CONV_BLOCK][TILE_VECTORS] = {0};
    for (int64_t row = 0; row < phases[0]->terms * phases[1]->terms; row++) {
        const int64_t terms[CONV_AXES] = {row / phases[1]->terms, row % phases[1]->terms, 0};
        int64_t distance = 0, tap = 0;
        for (int axis = 0; axis < CONV_AXES; axis++) {
            distance = distance * tasks->padded[axis] + phases[axis]->first_input -
                       terms[axis] * axes[axis].input_step - tasks->low[axis];
            tap = tap * axes[axis].taps + phases[axis]->first_tap + terms[axis] * axes[axis].tap_step;
        }
        for (int64_t term = 0; term < phases[2]->terms; term++) {
            const REAL *input = tile->input + distance - term * axes[2].input_step;
            const REAL *weights = tile->weights + (tap + term * axes[2].tap_step) * inputs * CONV_BLOCK;
            for (int64_t index = 0; index < inputs; index++) {
                const VECTOR *values = (const VECTOR *)(input + index * pitch);
                UNROLLED
                for (int channel = 0; channel < channels; channel++) {
                    const VECTOR weight = weights[index * CONV_BLOCK + channel] - (VECTOR){0};
                    UNROLLED
                    for (int vector = 0; vector < TILE_VECTORS; vector++)
                        sums[channel][vector] = FUSED(values[vector], weight, sums[channel][vector]);
                }
            }
        }
    }
    UNROLLED
    for (int channel = 0; channel < channels; channel++) {
        const REAL bias = FOR_REAL(conv_bias)(tasks->job, tile->first_channel + channel);
        UNROLLED
        for (int vector = 0; vector < TILE_VECTORS; vector++)
            tile->sums[channel][vector] = FOR_REAL(uniform_nans)(sums[channel][vector] + bias);
    }
}

/* Leaves out the positions that lie in the padding. */
static void FOR_REAL(store_tile)(const struct conv_tasks *tasks, const struct FOR_REAL(tile) * tile,
                                 int64_t channels, REAL *planes) {
    const struct conv_axis *axes = tasks->job->conv.axes;
    const int64_t stride = axes[2].stride, columns = DIVIDE_UP(axes[2].outputs - tile->remainder[2], stride);
    int64_t z = tile->corner[0], y = tile->corner[1], x = tile->corner[2];
    for (int64_t done = 0; done < TILE; done += tasks->padded[2] - x, x = 0) {
        const int64_t layer = z * axes[0].stride + tile->remainder[0],
                      row = y * axes[1].stride + tile->remainder[1];
        const int64_t count =
            layer < axes[0].outputs && row < axes[1].outputs ? MIN(columns - x, TILE - done) : 0;
        for (int64_t channel = 0; channel < channels && count > 0; channel++) {
            const REAL *sums = (const REAL *)tile->sums[channel] + done;
            REAL *output = planes + channel * tasks->results +
                           (layer * axes[1].outputs + row) * axes[2].outputs + x * stride +
                           tile->remainder[2];
            UNROLLED
            for (int64_t index = 0; index < count; index++)
                output[index * stride] = sums[index];
        }
        if (++y == tasks->padded[1]) {
            y = 0;
            z++;
        }
    }
}

static bool FOR_REAL(next_phase)(const struct conv_axis *axes, int64_t *remainder) {
    for (int axis = CONV_AXES - 1; axis >= 0; axis--) {
        if (++remainder[axis] < axes[axis].phases)
            return true;
        remainder[axis] = 0;
    }
    return false;
}

static void FOR_REAL(multiply_tile)(void *context, int64_t task, int thread) {
    const struct conv_tasks *tasks = context;
    const struct conv_layout *conv = &tasks->job->conv;
    const int64_t image_group = task / tasks->tiles, group = image_group % conv->groups;
    const int64_t position = task % tasks->tiles * TILE, row = position / tasks->padded[2];
    struct FOR_REAL(tile)
        tile = {.corner = {row / tasks->padded[1], row % tasks->padded[1], position % tasks->padded[2]},
                .input = (const REAL *)tasks->input + image_group * conv->inputs * tasks->pitch + position};
    for (int64_t block = 0; block < tasks->blocks; block++) {
        const int64_t first = block * CONV_BLOCK, channels = MIN(conv->outputs - first, CONV_BLOCK);
        tile.first_channel = group * conv->outputs + first;
        tile.weights = (const REAL *)tasks->weights +
                       (group * tasks->blocks + block) * tasks->taps * conv->inputs * CONV_BLOCK;
        do {
            switch (channels) {
            case 1: FOR_REAL(sum_tile)(tasks, &tile, 1); break;
            case 2: FOR_REAL(sum_tile)(tasks, &tile, 2); break;
            case 3: FOR_REAL(sum_tile)(tasks, &tile, 3); break;
            default: FOR_REAL(sum_tile)(tasks, &tile, CONV_BLOCK);
            }
            FOR_REAL(store_tile)
            (tasks, &tile, channels,
             (REAL *)tasks->job->output + (image_group * conv->outputs + first) * tasks->results);
        } while (FOR_REAL(next_phase)(conv->axes, tile.remainder));
    }
}
