#include "tiling.h"

#include <stdlib.h>

#include "engine/chain/axis.h"
#include "filters.h"

/* Neighbouring bands both make the rows that their windows share, so a band is many windows tall. A taller
 * one would leave too few blocks to fill a GPU. */
enum { BAND_ROWS = 12 * CHUNK_ROWS, BAND_WINDOWS = 8, BAND_OUTPUTS = 128 };

struct layout_trial {
    struct tiling tiling;
    struct buffer bands, rows;
    struct window *windows; /* of the output rows */
};

static bool windows_suit(const struct axis *axis) {
    for (int32_t output = 0; output < axis->outputs; output++)
        if (axis->count[output] < 1 || axis->count[output] > INT16_MAX)
            return false;
    return true;
}

/* METHOD_COPY if `next` cannot run from the ring, which holds bytes for digits and otherwise words. */
static enum method method_below(const struct stage *next, enum method across) {
    if (!next || next->kind != STAGE_VERTICAL || next->patch_count || !windows_suit(&next->y.axis))
        return METHOD_COPY;
    const enum method method = method_for(next, &next->y);
    const bool suits = method_has_digits(across) ? method_has_digits(method) || next->in.type == SAMEPIX_I32
                                                 : next->in.type == SAMEPIX_F32;
    return suits ? method : METHOD_COPY;
}

/* Lists the bands and the rows that they read: none that no window needs, and an edge once for each tap that
 * lies beyond it. With no axis, each output is a row. */
static bool list_bands(struct layout_trial *trial, const struct axis *axis, int32_t height, int32_t inputs,
                       samepix_error *error) {
    const int32_t most_taps = axis ? axis_most_taps(axis) : 1,
                  most_rows = MAX(BAND_ROWS, BAND_WINDOWS * most_taps);
    struct band band = {0};
    int32_t run_start = 0, run_end = 0, ring_rows = 0; /* the taps [run_start, run_end) were listed last */
    trial->bands.size = trial->rows.size = 0;
    for (int32_t y = 0; y < height; y++) {
        const int32_t first = axis ? axis->first[y] : y, end = first + (axis ? axis->count[y] : 1);
        if (first < run_start || first > run_end)
            run_start = run_end = first;
        if (band.rows + end - run_end > most_rows || y - band.first_output == BAND_OUTPUTS) {
            if (!buffer_append(&trial->bands, &band, sizeof band, error))
                return false;
            band = (struct band){y, y, band.first_row + band.rows, 0};
            run_start = run_end = first;
        }
        for (; run_end < end; run_end++, band.rows++)
            if (!buffer_append(&trial->rows, &(int32_t){CLAMP(run_end, 0, inputs - 1)}, sizeof(int32_t),
                               error))
                return false;
        trial->windows[y] =
            (struct window){band.rows - (run_end - first), .chunk = (int16_t)((band.rows - 1) / CHUNK_ROWS)};
        ring_rows = MAX(ring_rows, ROUND_UP(band.rows, CHUNK_ROWS) - trial->windows[y].first);
        band.end_output = y + 1;
    }
    trial->tiling.ring_rows = ring_rows = ROUND_UP(MAX(ring_rows, CHUNK_ROWS), 4);
    trial->tiling.mirrored_rows = ROUND_UP(most_taps - 1, 4);
    for (int32_t y = 0; y < height; y++)
        trial->windows[y].first %= ring_rows;
    return buffer_append(&trial->bands, &band, sizeof band, error);
}

static int32_t unit_of(const struct gpu_step *step) {
    return load_unit(method_has_digits(step->across.method) ? step->stage.in.channels : 1);
}

static struct strip strip_at(const struct gpu_step *step, int32_t x, int32_t width) {
    const struct axis *axis = &step->stage.x.axis;
    const int32_t size = (int32_t)pixel_bytes(step->stage.in), unit = unit_of(step);
    int32_t low, high;
    axis_reach(axis, x, MIN(x + width, axis->outputs), &low, &high);
    const int32_t start = low * size / unit * unit;
    return (struct strip){start, high * size - start, low * size - start, high - low};
}

static bool strips_fit(const struct gpu_step *step, struct tiling *tiling, int32_t width) {
    const samepix_shape out = step->stage.out;
    int32_t widest = 0;
    for (int32_t x = 0; x < out.width; x += width) {
        const struct strip strip = strip_at(step, x, width);
        widest = MAX(widest, strip.bytes);
    }
    if (widest > TILE_BYTES)
        return false;
    tiling->strip_width = width;
    tiling->strip_count = DIVIDE_UP(out.width, width);
    /* An odd number of words puts the rows of a column in different banks. */
    tiling->chunk_pitch = ROUND_UP(widest, unit_of(step)) + 4;
    /* Narrow strips of RGB take three lines too, so that tile_rgb can run them. */
    const bool is_rgb = out.channels == 3 && tiling->ring_holds_bytes;
    tiling->ring_pitch =
        ring_pitch(is_rgb ? 3 : DIVIDE_UP(MIN(width, out.width) * out.channels, WARP_THREADS));
    const int64_t ring_pitches =
        (tiling->ring_rows + tiling->mirrored_rows) / (tiling->ring_holds_bytes ? 4 : 1);
    return CHUNK_ROWS * tiling->chunk_pitch + ring_pitches * tiling->ring_pitch <= TILE_BYTES;
}

/* Takes the widest that fit, in whole turns of the warps where it can. Returns that width, or 0. */
static int32_t choose_strips(const struct gpu_step *step, struct tiling *tiling) {
    int32_t width = MAX_LINES * WARP_THREADS;
    while (width * step->stage.out.channels > MAX_LINES * WARP_THREADS)
        width /= 2;
    while (width && !strips_fit(step, tiling, width))
        width -= width > WARPS ? WARPS : 1;
    return width;
}

static bool add_strips(struct buffer *tables, struct route_step *to, samepix_error *error) {
    struct gpu_step *step = &to->step;
    const struct axis *axis = &step->stage.x.axis;
    const int32_t width = step->tiling.strip_width, size = (int32_t)pixel_bytes(step->stage.in);
    struct strip *strips = tables_add(tables, to, &step->tiling.strips,
                                      (size_t)step->tiling.strip_count * sizeof *strips, error);
    struct window *windows = strips ? calloc((size_t)axis->outputs, sizeof *windows) : NULL;
    if (!windows)
        return fail_memory(error);
    for (int32_t x = 0; x < axis->outputs; x++) {
        struct strip *strip = &strips[x / width];
        if (x % width == 0)
            *strip = strip_at(step, x, width);
        const int32_t origin = strip->start + (method_has_digits(step->across.method) ? 0 : strip->lead);
        windows[x].first = axis->first[x] - origin / size;
    }
    const bool added = filter_add(tables, to, &step->across, &step->stage.x, windows, error);
    free(windows);
    return added;
}

bool tiling_add_offsets(struct buffer *tables, struct route_step *to, samepix_error *error) {
    const struct gpu_step *step = &to->step;
    if (!step->tiling.strip_count)
        return true;
    const uint32_t channels = (uint32_t)step->output.channels;
    struct wide *offsets =
        tables_add(tables, to, &step->tiling.offsets, WARP_THREADS * sizeof *offsets, error);
    for (uint32_t sample = 0; offsets && sample < MAX_LINES * WARP_THREADS; sample++)
        offsets[sample % WARP_THREADS].words[sample / WARP_THREADS] =
            sample / channels * step->out_pixel_step + sample % channels * step->out_channel_step;
    return offsets;
}

static bool add_tiles(struct buffer *tables, struct route_step *to, const struct layout_trial *trial,
                      samepix_error *error) {
    struct gpu_step *step = &to->step;
    step->tiling = trial->tiling;
    step->tiling.tail_column =
        stage_has_tail(&step->second) ? step->second.tail_start / step->output.channels : INT32_MAX;
    const bool is_rgb = step->output.channels == 3 && step->across.method == step->down.method;
    to->kernel = !method_has_digits(step->across.method) ? KERNEL_tile_reals
                 : is_rgb                                ? KERNEL_tile_rgb
                                                         : KERNEL_tile_digits;
    to->blocks = (uint32_t)step->tiling.strip_count * (uint32_t)(trial->bands.size / sizeof(struct band));
    if (!add_strips(tables, to, error) ||
        !tables_add_copy(tables, to, &step->tiling.bands, trial->bands.data, trial->bands.size, error) ||
        !tables_add_copy(tables, to, &step->tiling.rows, trial->rows.data, trial->rows.size, error))
        return false;
    if (step->down.method == METHOD_COPY)
        return tables_add_copy(tables, to, &step->down.windows, trial->windows,
                               (size_t)step->output.height * sizeof *trial->windows, error);
    return filter_add(tables, to, &step->down, &step->second.y, trial->windows, error) &&
           axis_move(tables, to, &step->second.tail.axis, error);
}

/* With `below` or, if that is NULL, alone. */
static bool try_layout(struct buffer *tables, struct route_step *to, const struct stage *below, int *taken,
                       samepix_error *error) {
    struct gpu_step *step = &to->step;
    const samepix_shape output = below ? below->out : step->stage.out;
    struct layout_trial trial = {.tiling.ring_holds_bytes = step->stage.x.rule == RULE_FIXED,
                                 .windows = malloc((size_t)output.height * sizeof *trial.windows)};
    struct tiling alone = {.ring_rows = CHUNK_ROWS, .ring_holds_bytes = trial.tiling.ring_holds_bytes};
    bool done = trial.windows ? list_bands(&trial, below ? &below->y.axis : NULL, output.height,
                                           step->stage.in.height, error)
                              : fail_memory(error);
    const int32_t width = done ? choose_strips(step, &trial.tiling) : 0;
    /* A tall ring is not worth strips so narrow that most warps idle. */
    if (width >= WARPS || (width && 2 * width >= choose_strips(step, &alone))) {
        step->output = output;
        step->down.method = method_below(below, step->across.method);
        if (below)
            step->second = *below;
        *taken = below ? 2 : 1;
        done = add_tiles(tables, to, &trial, error);
    }
    buffer_free(&trial.bands);
    buffer_free(&trial.rows);
    free(trial.windows);
    return done;
}

bool tiling_try(struct buffer *tables, struct route_step *step, const struct stage *next, int *taken,
                samepix_error *error) {
    const struct stage *stage = &step->step.stage;
    *taken = 0;
    if (!windows_suit(&stage->x.axis) || row_bytes(stage->in) > INT32_MAX)
        return true;
    const enum method method = step->step.across.method = method_for(stage, &stage->x);
    if (!(method_is_real(method) || (method_has_digits(method) && stage->in.channels <= MAX_LINES)))
        return true;
    return (method_below(next, method) == METHOD_COPY || try_layout(tables, step, next, taken, error)) &&
           (*taken || try_layout(tables, step, NULL, taken, error));
}
