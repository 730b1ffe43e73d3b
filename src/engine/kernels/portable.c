/* Kernels that copy or look up, and so gain nothing from a CPU level of their own. */
#include "engine/kernels/choosers.h"
#include "engine/kernels/pixel_rules.h"

enum { MAX_LOOKUP_CHANNELS = 16, PICKED_ROWS = WINDOW_PADDING };

/* Each pixel but the last moves as `moved` bytes, of which the next pixel covers the excess. */
ALWAYS_INLINE void copy_rows(const struct stage *stage, const uint8_t *const *in_rows,
                             uint8_t *const *out_rows, int rows, size_t size, size_t moved) {
    const uint8_t *in[PICKED_ROWS];
    uint8_t *out[PICKED_ROWS];
    memcpy(in, in_rows, (size_t)rows * sizeof *in);
    memcpy(out, out_rows, (size_t)rows * sizeof *out);
    const int32_t *first = stage->x.axis.first;
    const size_t last = (size_t)stage->out.width - 1;
    _Pragma("GCC unroll 2") for (size_t x = 0; x < last; x++) {
        const size_t source = (size_t)first[x] * size;
        UNROLLED
        for (int row = 0; row < rows; row++)
            memcpy(out[row] + x * size, in[row] + source, moved);
    }
    for (int row = 0; row < rows; row++)
        memcpy(out[row] + last * size, in[row] + (size_t)first[last] * size, size);
}

/* A shrink waits for memory, and several rows at once keep more of it on its way. */
ALWAYS_INLINE void copy_pixels(const struct stage *stage, const struct kernel_call *call, size_t size,
                               size_t moved) {
    if (call->rows == PICKED_ROWS) {
        copy_rows(stage, call->in, call->out, PICKED_ROWS, size, moved);
        return;
    }
    for (int32_t row = 0; row < call->rows; row++)
        copy_rows(stage, call->in + row, call->out + row, 1, size, moved);
}

static void run_pick(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    const size_t size = pixel_bytes(stage->in);
    switch (size) {
    case 1: copy_pixels(stage, call, 1, 1); break;
    case 2: copy_pixels(stage, call, 2, 2); break;
    case 3: copy_pixels(stage, call, 3, 4); break;
    case 4: copy_pixels(stage, call, 4, 4); break;
    case 12:
        /* A large shrink waits only for memory, and the excess could take another cache line. */
        if (stage->in.width > 5 * stage->out.width)
            copy_pixels(stage, call, 12, 12);
        else
            copy_pixels(stage, call, 12, 16);
        break;
    default:
        if (size <= 8)
            copy_pixels(stage, call, size, 8);
        else if (size <= 16)
            copy_pixels(stage, call, size, 16);
        else
            copy_pixels(stage, call, size, size);
    }
}

static void fill_pixels(uint8_t *row, size_t bytes, const struct stage *stage) {
    memcpy(row, stage->table, MIN(bytes, stage->table_bytes));
    for (size_t done = stage->table_bytes; done < bytes; done *= 2)
        memcpy(row + done, row, MIN(done, bytes - done));
}

static void run_pad(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    uint8_t *row = call->out[0];
    if (!stage->y.axis.count[call->y]) {
        fill_pixels(row, row_bytes(stage->out), stage);
        return;
    }
    size_t left = *(const size_t *)packed, right = left + row_bytes(stage->in);
    fill_pixels(row, left, stage);
    memcpy(row + left, call->in[0], row_bytes(stage->in));
    fill_pixels(row + right, row_bytes(stage->out) - right, stage);
}

static bool choose_pad(struct kernel *kernel, const struct stage *stage) {
    size_t *left_bytes = kernel_allocate(sizeof *left_bytes), left = 0;
    if (!left_bytes)
        return false;
    while (left < (size_t)stage->out.width && !stage->x.axis.count[left])
        left++;
    *left_bytes = left * pixel_bytes(stage->in);
    *kernel = (struct kernel){.name = "pad", .run = run_pad, .packed = left_bytes, .batch = 1};
    return true;
}

ALWAYS_INLINE void map_pixels(const struct stage *stage, const struct kernel_call *call, enum pixel_op op,
                              int32_t out_channels) {
    const uint8_t *restrict table = stage->table, *restrict pixel = call->in[0];
    uint8_t *restrict result = call->out[0];
    const int32_t channels = stage->in.channels, width = stage->out.width;
    const size_t step = pixel_bytes(stage->in);
    for (int32_t x = 0; x < width; x++, pixel += step)
        for (int32_t channel = 0; channel < out_channels; channel++)
            *result++ = pixel_op_sample(op, table, pixel, channels, channel);
}

ALWAYS_INLINE void map_colours(const struct stage *stage, const struct kernel_call *call, enum pixel_op op) {
    if (stage->out.channels == 3)
        map_pixels(stage, call, op, 3);
    else
        map_pixels(stage, call, op, stage->out.channels);
}

static void run_pixel_op(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    switch (stage->pixel_op) {
    case PIXEL_HIGH_BYTE: map_colours(stage, call, PIXEL_HIGH_BYTE); break;
    case PIXEL_SWIZZLE: map_colours(stage, call, PIXEL_SWIZZLE); break;
    case PIXEL_PALETTE: map_colours(stage, call, PIXEL_PALETTE); break;
    case PIXEL_LUMA: map_pixels(stage, call, PIXEL_LUMA, 1); break;
    case PIXEL_LUMA_15_BITS: map_pixels(stage, call, PIXEL_LUMA_15_BITS, 1); break;
    case PIXEL_CMYK: map_pixels(stage, call, PIXEL_CMYK, 3); break;
    default: map_colours(stage, call, stage->pixel_op);
    }
}

ALWAYS_INLINE void look_up(const uint8_t *restrict table, const uint8_t *restrict in, uint8_t *restrict out,
                           int32_t width, int32_t channels, size_t size) {
    for (int32_t x = 0; x < width; x++)
        for (int32_t channel = 0; channel < channels; channel++, out += size)
            memcpy(out, table + (size_t)(channel * 256 + *in++) * size, size);
}

static void run_lookup(const struct stage *stage, const void *packed, const struct kernel_call *call) {
    const size_t size = type_size(stage->out.type);
    const int32_t width = stage->out.width, channels = stage->out.channels;
    if (size == 4 && channels == 3)
        look_up(packed, call->in[0], call->out[0], width, 3, 4);
    else if (size == 4)
        look_up(packed, call->in[0], call->out[0], width, channels, 4);
    else
        look_up(packed, call->in[0], call->out[0], width, channels, 2);
}

bool can_look_up(const struct stage *stage) {
    const size_t size = type_size(stage->out.type);
    return (stage->kind == STAGE_CAST || stage->kind == STAGE_NORMALISE) && stage->in.type == SAMEPIX_U8 &&
           stage->in.channels <= MAX_LOOKUP_CHANNELS && (size == 2 || size == 4);
}

void *make_lookup_table(const struct stage *stage) {
    const size_t size = type_size(stage->out.type);
    uint8_t *table = kernel_allocate(256 * pixel_bytes(stage->out)), pixel[MAX_LOOKUP_CHANNELS];
    for (int value = 0; table && value < 256; value++) {
        memset(pixel, value, sizeof pixel);
        for (int32_t channel = 0; channel < stage->in.channels; channel++)
            pointwise_sample(stage, pixel, channel, table + (size_t)(channel * 256 + value) * size);
    }
    return table;
}

bool portable_choose(struct kernel *kernel, const struct stage *stage) {
    if (can_look_up(stage)) {
        *kernel = (struct kernel){"lookup", run_lookup, make_lookup_table(stage), .batch = 1};
        return kernel->packed;
    }
    switch (stage->kind) {
    case STAGE_PICK:
        *kernel = (struct kernel){
            .name = "copy pixels", .run = run_pick, .picks_apart = stage->in.height > stage->out.height};
        kernel->batch = kernel->picks_apart ? PICKED_ROWS : 1;
        return true;
    case STAGE_PIXEL:
        *kernel = (struct kernel){.name = "pixel op", .run = run_pixel_op, .batch = 1};
        return true;
    case STAGE_PAD: return choose_pad(kernel, stage);
    default: return true;
    }
}
