/* RoI Align for one type. The corners and weights of a run of samples are computed with a sample in each
 * lane, and then serve a block of channels: plane by plane, or packed with a channel in each lane. */
#define RUN_LENGTH 256
#define WALK FOR_REAL(walk)

/* Goes through the samples of a box in the order of the definition. */
struct WALK {
    const struct roi_layout *roi;
    const struct roi_box *box;
    int32_t total, per_bin, done;
    int32_t count;              /* of the current run */
    int32_t first_bin, skipped; /* the bin that it starts in, and the samples of that bin before it */
    _Alignas(VECTOR_BYTES) int32_t inside[RUN_LENGTH], pixel[4][RUN_LENGTH];
    REAL weight[4][RUN_LENGTH];
};

static void FOR_REAL(walk_start)(struct WALK *walk, const struct roi_layout *roi, const struct roi_box *box) {
    walk->roi = roi;
    walk->box = box;
    walk->per_bin = box->x.samples * box->y.samples;
    walk->total = walk->per_bin * roi->bins_x * roi->bins_y;
    walk->done = 0;
}

static bool FOR_REAL(walk_on)(struct WALK *walk) {
    if (walk->done == walk->total)
        return false;
    const struct roi_box box = *walk->box;
    const int32_t width = walk->roi->width, height = walk->roi->height, bins_x = walk->roi->bins_x;
    const int32_t done = walk->done, count = MIN(walk->total - done, RUN_LENGTH);
    /* Vectors have no integer division. These products are exact enough for numbers below 2^31. */
    const double per_bin = 1.0 / walk->per_bin, per_row = 1.0 / box.x.samples, per_bin_row = 1.0 / bins_x;
    const int32_t bin_samples = walk->per_bin;
    for (int32_t index = 0; index < ROUND_UP(count, 16); index++) {
        const int32_t bin = (int32_t)((done + index + 0.5) * per_bin),
                      rest = done + index - bin * bin_samples;
        const int32_t row = (int32_t)((rest + 0.5) * per_row), bin_row = (int32_t)((bin + 0.5) * per_bin_row);
        const struct FOR_REAL(roi_sample) sample = FOR_REAL(roi_sample_at)(
            &box, width, height,
            FOR_REAL(roi_position)(&box.x, bin - bin_row * bins_x, rest - row * box.x.samples),
            FOR_REAL(roi_position)(&box.y, bin_row, row));
        walk->inside[index] = sample.inside;
        UNROLLED
        for (int corner = 0; corner < 4; corner++) {
            walk->pixel[corner][index] = sample.pixel[corner];
            walk->weight[corner][index] = sample.weight[corner];
        }
    }
    walk->first_bin = done / walk->per_bin;
    walk->skipped = done % walk->per_bin;
    walk->count = count;
    walk->done += count;
    return true;
}

/* Where the samples of the run's bin number `bin` end. It can be past the run's end. */
ALWAYS_INLINE int32_t FOR_REAL(bin_end)(const struct WALK *walk, int32_t bin) {
    return (bin + 1) * walk->per_bin - walk->skipped;
}

/* A task's channels, in the images and in the bins. */
struct FOR_REAL(block) {
    int64_t first, channels, pixels, bins;
    int64_t planes;                          /* the element that its planes of one image start at */
    const struct roi_box *boxes, *boxes_end; /* of that image */
};

static struct FOR_REAL(block)
    FOR_REAL(block_of)(const struct roi_tasks *tasks, int64_t image, int64_t number) {
    const struct roi_layout *roi = &tasks->job->roi;
    const struct roi_box *boxes = tasks->job->arrays[OP_BOXES];
    const int64_t *starts = tasks->job->arrays[OP_BOX_STARTS];
    const int64_t first = number * tasks->block, pixels = (int64_t)roi->width * roi->height;
    return (struct FOR_REAL(block)){first,
                                    MIN(tasks->block, roi->channels - first),
                                    pixels,
                                    (int64_t)roi->bins_x * roi->bins_y,
                                    (image * roi->channels + first) * pixels,
                                    boxes + starts[image],
                                    boxes + starts[image + 1]};
}

/* The element that the run's first bin lies at, in the block's first channel. */
static int64_t FOR_REAL(first_bin)(const struct WALK *walk, const struct FOR_REAL(block) * block) {
    return (walk->box->number * walk->roi->channels + block->first) * block->bins + walk->first_bin;
}

#define BILINEAR(walk, index, plane, step)                                                                   \
    ((walk)->weight[0][index] * (plane)[(walk)->pixel[0][index] * (step)] +                                  \
     (walk)->weight[1][index] * (plane)[(walk)->pixel[1][index] * (step)] +                                  \
     (walk)->weight[2][index] * (plane)[(walk)->pixel[2][index] * (step)] +                                  \
     (walk)->weight[3][index] * (plane)[(walk)->pixel[3][index] * (step)])

/* Stores the bins that the run completes, and carries the sum of an unfinished one in `carried`. */
static void FOR_REAL(sum_bins)(const struct WALK *walk, const REAL *values, REAL *carried, REAL *bins) {
    const REAL divisor = FOR_REAL(roi_divisor)(walk->box);
    REAL sum = *carried;
    int32_t bin = 0, index = 0;
    if (walk->per_bin == 4) {
        for (; bin < walk->count / 4; bin++, index += 4)
            bins[bin] = 0 + values[index] + values[index + 1] + values[index + 2] + values[index + 3];
    } else if (walk->per_bin == 1) {
        for (; bin < walk->count; bin++, index++)
            bins[bin] = 0 + values[index];
    }
    while (index < walk->count) {
        const int32_t end = FOR_REAL(bin_end)(walk, bin);
        for (; index < MIN(end, walk->count); index++)
            sum += values[index];
        if (index == end) {
            bins[bin++] = sum;
            sum = 0;
        }
    }
    *carried = sum;
    while (bin--)
        bins[bin] = FOR_REAL(uniform_nan)(bins[bin] / divisor);
}

static void FOR_REAL(pool_planes)(void *context, int64_t task, int thread) {
    const struct roi_tasks *tasks = context;
    const struct op_job *job = tasks->job;
    const struct roi_box *box = (const struct roi_box *)job->arrays[OP_BOXES] + task % job->roi.boxes;
    const struct FOR_REAL(block) block = FOR_REAL(block_of)(tasks, box->image, task / job->roi.boxes);
    REAL carried[LANES] = {0}, values[RUN_LENGTH];
    struct WALK walk;
    for (FOR_REAL(walk_start)(&walk, &job->roi, box); FOR_REAL(walk_on)(&walk);) {
        for (int64_t channel = 0; channel < block.channels; channel++) {
            if (job->roi.interleaved) {
                const int64_t step = job->roi.channels;
                const uint8_t *bytes = (const uint8_t *)job->arrays[OP_INPUT] +
                                       box->image * block.pixels * step + block.first + channel;
                for (int32_t index = 0; index < walk.count; index++)
                    values[index] = BILINEAR(&walk, index, bytes, step);
            } else {
                const REAL *plane =
                    (const REAL *)job->arrays[OP_INPUT] + block.planes + channel * block.pixels;
                for (int32_t index = 0; index < walk.count; index++)
                    values[index] = BILINEAR(&walk, index, plane, 1L);
            }
            for (int32_t index = 0; index < walk.count; index++)
                values[index] = walk.inside[index] ? values[index] : 0;
            FOR_REAL(sum_bins)
            (&walk, values, &carried[channel],
             (REAL *)job->output + FOR_REAL(first_bin)(&walk, &block) + channel * block.bins);
        }
    }
}

static void FOR_REAL(pool_packed)(void *context, int64_t task, int thread) {
    const struct roi_tasks *tasks = context;
    const struct op_job *job = tasks->job;
    const struct FOR_REAL(block) block =
        FOR_REAL(block_of)(tasks, task / tasks->blocks, task % tasks->blocks);
    VECTOR *packed = (VECTOR *)(tasks->packed + (size_t)thread * tasks->packed_bytes), bins[RUN_LENGTH];
    if (block.boxes < block.boxes_end)
        FOR_REAL(pack)
    ((const REAL *)job->arrays[OP_INPUT] + block.planes, block.pixels, block.channels, block.pixels, packed);
    struct WALK walk;
    for (const struct roi_box *box = block.boxes; box < block.boxes_end; box++) {
        const REAL divisor = FOR_REAL(roi_divisor)(box);
        VECTOR sum = {0};
        for (FOR_REAL(walk_start)(&walk, &job->roi, box); FOR_REAL(walk_on)(&walk);) {
            int32_t bin = 0, end = FOR_REAL(bin_end)(&walk, 0);
            for (int32_t index = 0; index < walk.count; index++) {
                if (walk.inside[index])
                    sum += BILINEAR(&walk, index, packed, 1L);
                if (index + 1 == end) {
                    bins[bin++] = sum / divisor;
                    sum = (VECTOR){0};
                    end += walk.per_bin;
                }
            }
            FOR_REAL(unpack)
            (bins, bin, (REAL *)job->output + FOR_REAL(first_bin)(&walk, &block), block.bins, block.channels);
        }
    }
}

static void FOR_REAL(spread_run)(const struct WALK *walk, const REAL *bins, REAL *plane) {
    const REAL divisor = FOR_REAL(roi_divisor)(walk->box);
    REAL gradients[RUN_LENGTH], terms[4][RUN_LENGTH];
    for (int32_t index = 0, bin = 0, end = FOR_REAL(bin_end)(walk, 0); index < walk->count; index++) {
        gradients[index] = bins[bin];
        if (index + 1 == end)
            end = FOR_REAL(bin_end)(walk, ++bin);
    }
    for (int32_t index = 0; index < walk->count; index++)
        for (int corner = 0; corner < 4; corner++)
            terms[corner][index] = gradients[index] * walk->weight[corner][index] / divisor;
    for (int32_t index = 0; index < walk->count; index++)
        for (int corner = 0; corner < 4 && walk->inside[index]; corner++)
            plane[walk->pixel[corner][index]] += terms[corner][index];
}

static void FOR_REAL(spread_planes)(void *context, int64_t task, int thread) {
    const struct roi_tasks *tasks = context;
    const struct op_job *job = tasks->job;
    const struct FOR_REAL(block) block =
        FOR_REAL(block_of)(tasks, task / tasks->blocks, task % tasks->blocks);
    REAL *planes = (REAL *)job->output + block.planes;
    memset(planes, 0, (size_t)(block.channels * block.pixels) * sizeof(REAL));
    struct WALK walk;
    for (const struct roi_box *box = block.boxes; box < block.boxes_end; box++)
        for (FOR_REAL(walk_start)(&walk, &job->roi, box); FOR_REAL(walk_on)(&walk);)
            for (int64_t channel = 0; channel < block.channels; channel++)
                FOR_REAL(spread_run)
    (&walk, (const REAL *)job->arrays[OP_INPUT] + FOR_REAL(first_bin)(&walk, &block) + channel * block.bins,
     planes + channel * block.pixels);
    for (int64_t index = 0; index < block.channels * block.pixels; index++)
        planes[index] = FOR_REAL(uniform_nan)(planes[index]);
}

static void FOR_REAL(spread_packed)(void *context, int64_t task, int thread) {
    const struct roi_tasks *tasks = context;
    const struct op_job *job = tasks->job;
    const struct FOR_REAL(block) block =
        FOR_REAL(block_of)(tasks, task / tasks->blocks, task % tasks->blocks);
    VECTOR *packed = (VECTOR *)(tasks->packed + (size_t)thread * tasks->packed_bytes), bins[RUN_LENGTH];
    memset(packed, 0, tasks->packed_bytes);
    struct WALK walk;
    for (const struct roi_box *box = block.boxes; box < block.boxes_end; box++) {
        const REAL divisor = FOR_REAL(roi_divisor)(box);
        for (FOR_REAL(walk_start)(&walk, &job->roi, box); FOR_REAL(walk_on)(&walk);) {
            FOR_REAL(pack)
            ((const REAL *)job->arrays[OP_INPUT] + FOR_REAL(first_bin)(&walk, &block), block.bins,
             block.channels, DIVIDE_UP(walk.skipped + walk.count, walk.per_bin), bins);
            for (int32_t index = 0, bin = 0, end = FOR_REAL(bin_end)(&walk, 0); index < walk.count; index++) {
                for (int corner = 0; corner < 4 && walk.inside[index]; corner++)
                    packed[walk.pixel[corner][index]] += bins[bin] * walk.weight[corner][index] / divisor;
                if (index + 1 == end)
                    end = FOR_REAL(bin_end)(&walk, ++bin);
            }
        }
    }
    FOR_REAL(unpack)(packed, block.pixels, (REAL *)job->output + block.planes, block.pixels, block.channels);
}

static void FOR_REAL(turn_box)(void *context, int64_t task, int thread) {
    const struct op_job *job = ((const struct roi_tasks *)context)->job;
    for (int64_t channel = 0; channel < job->roi.channels; channel++)
        FOR_REAL(roi_turn)
    (job, (const struct roi_box *)job->arrays[OP_BOXES] + task, channel, 0,
     (int64_t)job->roi.bins_x * job->roi.bins_y);
}
