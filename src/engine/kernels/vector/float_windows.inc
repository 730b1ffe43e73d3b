/* The horizontal float pass for short filters whose taps lie close together. Two vectors hold all the inputs
 * of a run of outputs, and a permute lines up each tap. */

enum { MOST_WINDOW_TAPS = 4, FLOAT_LANES = VECTOR_BYTES / sizeof(float) };

struct window {
    uint32_t source, target; /* in samples */
    int32_t taps;
};

/* For each window and tap, `vectors` has the weights and then the indices. */
struct windows {
    int32_t count, taps;
    struct window *list;
    floats vectors[];
};

/* A lerp with one tap reads it twice. */
static int32_t window_taps(const struct pass *pass, int32_t x) {
    return pass->rule == RULE_LERP ? 2 : pass->axis.count[x];
}

/* The end of the run of outputs from `start`, which is `start` if none fits. */
static int32_t window_end(const struct stage *stage, int32_t start) {
    const struct axis *axis = &stage->x.axis;
    const int32_t channels = stage->in.channels, low = axis_tap(axis, start, 0);
    int32_t x = start;
    while (x < axis->outputs && (x - start + 1) * channels <= FLOAT_LANES &&
           window_taps(&stage->x, x) == window_taps(&stage->x, start) && axis_tap(axis, x, 0) >= low &&
           axis_tap(axis, x, axis->count[x] - 1) - low < 2 * FLOAT_LANES / channels)
        x++;
    return x;
}

/* 0 if the windows would leave most lanes empty. */
static int32_t count_windows(const struct stage *stage) {
    const size_t most = row_samples(stage->out) * 3 / 2 / FLOAT_LANES + MOST_WINDOW_TAPS;
    int32_t count = 0;
    for (int32_t x = 0, end; x < stage->out.width; x = end)
        if ((end = window_end(stage, x)) == x || (size_t)++count > most)
            return 0;
    return count;
}

static void fill_window(const struct stage *stage, int32_t start, int32_t end, struct window *window,
                        floats *vectors) {
    const struct axis *axis = &stage->x.axis;
    const int32_t channels = stage->in.channels, low = axis_tap(axis, start, 0);
    *window = (struct window){(uint32_t)(low * channels), (uint32_t)(start * channels),
                              window_taps(&stage->x, start)};
    for (int32_t tap = 0; tap < window->taps; tap++, vectors += 2) {
        float *weight = memset(vectors, 0, 2 * sizeof *vectors);
        for (int32_t x = start; x < end; x++) {
            const int32_t offset = (axis_tap(axis, x, MIN(tap, axis->count[x] - 1)) - low) * channels;
            for (int32_t channel = 0; channel < channels; channel++, weight++) {
                *weight = AXIS_WEIGHTS(const float, axis, x)[tap];
                WRITE_AS(int32_t, weight + FLOAT_LANES, offset + channel);
            }
        }
    }
}

ALWAYS_INLINE void filter_windows(const struct pass *pass, const struct windows *windows,
                                  const struct kernel_call *given, samepix_type type) {
    const struct kernel_call call = *given;
    const floats *vectors = windows->vectors;
    size_t fetched = 0;
    for (int32_t index = 0; index < windows->count; index++, vectors += 2 * windows->taps) {
        const struct window window = windows->list[index];
        fetch_upcoming(&call, GROUP, &fetched, (window.source + 2 * FLOAT_LANES) * type_size(type));
        floats inputs[2 * GROUP], sums[GROUP];
        UNROLLED
        for (size_t half = 0; half < COUNT_OF(inputs); half++)
            inputs[half] = load_f32(type, call.in[half / 2] +
                                              (window.source + half % 2 * FLOAT_LANES) * type_size(type));
        const struct terms_f32 terms = {.weights = (const float *)vectors,
                                        .weight_per_lane = true,
                                        .windows = inputs,
                                        .count = pass->rule == RULE_LERP ? 2 : window.taps};
        combine_f32(pass, &terms, GROUP, sums);
        UNROLLED
        for (int row = 0; row < GROUP; row++)
            store_f32(SAMEPIX_F32, call.out[row] + window.target * sizeof(float), sums[row], ROUND_HALF_EVEN);
    }
}

static void run_windows(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    const struct pass pass = stage->x;
    if (stage->in.type == SAMEPIX_U8)
        filter_windows(&pass, packed, call, SAMEPIX_U8);
    else
        filter_windows(&pass, packed, call, SAMEPIX_F32);
}

static bool choose_windows(struct kernel *kernel, const struct stage *stage, int32_t taps) {
    const int32_t count = taps <= MOST_WINDOW_TAPS && planes_fit(stage, taps) ? count_windows(stage) : 0;
    if (!count)
        return true;
    const size_t vectors = 2 * (size_t)MAX(taps, 2);
    struct windows *windows =
        kernel_allocate(sizeof *windows + (size_t)count * (vectors * VECTOR_BYTES + sizeof(struct window)));
    if (!windows)
        return false;
    *windows =
        (struct windows){count, MAX(taps, 2), (struct window *)(windows->vectors + (size_t)count * vectors)};
    for (int32_t index = 0, x = 0; index < count; index++) {
        const int32_t end = window_end(stage, x);
        fill_window(stage, x, end, &windows->list[index], windows->vectors + (size_t)index * vectors);
        x = end;
    }
    *kernel = (struct kernel){LEVEL " windows", run_windows, windows, 0, GROUP, true};
    return true;
}
