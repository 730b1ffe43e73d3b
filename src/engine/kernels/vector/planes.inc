/* Tap planes: gather.h's rearranged rows, with a table of numbers for each output sample. */

struct planes {
    size_t steps;
    size_t plane_bytes;
    int32_t count;
    int32_t regular_outputs; /* those before the first output with fewer taps than planes */
    uint8_t *map;
    _Alignas(KERNEL_ALIGNMENT) uint8_t table[];
};

enum { GATHER_STEP_BYTES = sizeof(struct gather_step) + GATHER_BYTES };

/* Keeps maps small and their offsets in 32 bits. */
static bool planes_fit(const struct stage *stage, int32_t count) {
    return (size_t)count * (size_t)stage->out.width * pixel_bytes(stage->in) <= 1 << 22;
}

/* Whether the taps skip, or at least do not share, most of the inputs. Fetching each on its own then pays. */
static bool taps_are_sparse(const struct axis *axis, int32_t taps) {
    return 2 * (int64_t)taps * axis->outputs <= 3 * (int64_t)axis->inputs;
}

static struct planes *make_planes(const struct stage *stage, int32_t count, size_t table_bytes) {
    const struct gather_shape shape = {count, GATHER_BYTES, GATHER_WINDOW};
    const size_t steps = gather_plan(stage, shape, NULL);
    struct planes *planes = kernel_allocate(sizeof *planes + table_bytes + (steps + 1) * GATHER_STEP_BYTES);
    if (!planes)
        return NULL;
    *planes = (struct planes){steps, (size_t)stage->out.width * pixel_bytes(stage->in), count, 0,
                              planes->table + table_bytes};
    memset(planes->table, 0, table_bytes);
    gather_plan(stage, shape, planes->map);
    while (planes->regular_outputs < stage->out.width &&
           stage->x.axis.count[planes->regular_outputs] == count)
        planes->regular_outputs++;
    return planes;
}

static size_t gathered_bytes(const struct planes *planes) {
    return ROUND_UP((size_t)planes->count * planes->plane_bytes + ROW_SLACK, KERNEL_ALIGNMENT);
}

/* `upcoming` is NULL, or a row whose same bytes are fetched into the cache on the way, where steps
 * are a cache line or more. */
static GATHER_TARGET void gather_row(const struct planes *planes, const uint8_t *row, const uint8_t *upcoming,
                                     uint8_t *gathered) {
    const uint8_t *map = planes->map;
    _Pragma("GCC unroll 4") for (size_t left = planes->steps; left; left--, map += GATHER_STEP_BYTES) {
        struct gather_step step;
        memcpy(&step, map, sizeof step);
        for (size_t line = 0; upcoming && line + KERNEL_ALIGNMENT <= GATHER_WINDOW; line += KERNEL_ALIGNMENT)
            __builtin_prefetch(upcoming + step.source + line, 0, 2);
        permute_bytes(gathered + step.target, row + step.source, map + sizeof step);
    }
}

static const uint8_t *upcoming_row(const struct kernel_call *call, int32_t row) {
    return call->upcoming && row < call->upcoming_count ? call->upcoming[row] : NULL;
}

static void run_pick(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    gather_row(packed, call->in[0], upcoming_row(call, 0), call->out[0]);
}

/* Pixels of four bytes, where the inputs of a vector of them lie within two vectors. It needs no map. */
static void run_lane_pick(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    const int32_t *first = stage->x.axis.first, last = stage->out.width - INT_LANES;
    const uint8_t *in = call->in[0];
    uint8_t *out = call->out[0];
    for (int32_t next = 0; next < last + INT_LANES; next += INT_LANES) {
        const int32_t x = MIN(next, last);
        const uint8_t *source = in + (size_t)first[x] * sizeof(float);
        const floats picked =
            permute_floats((floats)load_ints(source), (floats)load_ints(source + VECTOR_BYTES),
                           load_ints(first + x) - first[x]);
        memcpy(out + (size_t)x * sizeof(float), &picked, sizeof picked);
    }
}

static bool suits_lane_pick(const struct stage *stage) {
    const struct axis *axis = &stage->x.axis;
    bool suits = pixel_bytes(stage->in) == sizeof(float) && axis->outputs >= INT_LANES;
    for (int32_t x = 1; suits && x < axis->outputs; x++)
        suits = axis->first[x] >= axis->first[x - 1] &&
                axis->first[x] - axis->first[MAX(x - INT_LANES + 1, 0)] < 2 * INT_LANES;
    return suits;
}

static bool choose_pick(struct kernel *kernel, const struct stage *stage) {
    if (GATHER_BYTES < VECTOR_BYTES && suits_lane_pick(stage)) {
        *kernel = (struct kernel){LEVEL " lane pick", run_lane_pick, .batch = 1};
        return true;
    }
    /* A permute that moves only a few pixels is no faster than copying each. */
    const size_t pixel = pixel_bytes(stage->in), least = GATHER_BYTES == 16 ? 3 : 6;
    const bool too_few = least * pixel > GATHER_BYTES ||
                         least * pixel * (size_t)stage->in.width > GATHER_WINDOW * (size_t)stage->out.width;
    if (too_few || !planes_fit(stage, 1))
        return true;
    *kernel = (struct kernel){LEVEL " pick", run_pick, make_planes(stage, 1, 0), .batch = 1, .spills = true};
    return kernel->packed;
}
