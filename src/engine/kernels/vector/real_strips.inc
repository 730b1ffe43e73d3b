/* The horizontal pass on a strip of rows, transposed so that each lane is a row. The taps of an output are
 * then the same in every lane, whatever their number and order. The parameters are listed in real.inc. */

/* One channel gives too few independent sums to hide their latency, so it takes two strips at once. */
#define STRIPS(channels) ((channels) == 1 ? 2 : 1)

ALWAYS_INLINE void FOR_REAL(transpose_in)(const uint8_t *const *rows, samepix_type type, size_t start,
                                          size_t strips, REALS *tile) {
    for (size_t strip = 0; strip < strips; strip++) {
        REALS square[LANES];
        UNROLLED
        for (size_t row = 0; row < LANES; row++) {
            const uint8_t *address = rows[strip * LANES + row] + start * type_size(type);
            __builtin_prefetch(address + PREFETCH_BYTES);
            square[row] = FOR_REAL(load)(type, address);
        }
        FOR_REAL(transpose)(square);
        UNROLLED
        for (size_t sample = 0; sample < LANES; sample++)
            tile[sample * strips + strip] = square[sample];
    }
}

static void FOR_REAL(read_square)(const uint8_t *const *rows, samepix_type type, size_t start, size_t strips,
                                  REALS *tile) {
    if (type == REAL_TYPE)
        FOR_REAL(transpose_in)(rows, REAL_TYPE, start, strips, tile);
    else if (type == USUAL_INTEGER)
        FOR_REAL(transpose_in)(rows, USUAL_INTEGER, start, strips, tile);
    else
        FOR_REAL(transpose_in)(rows, type, start, strips, tile);
}

ALWAYS_INLINE void FOR_REAL(transpose_out)(uint8_t *const *rows, samepix_type type, enum rounding rounding,
                                           size_t start, size_t strips, const REALS *tile) {
    for (size_t strip = 0; strip < strips; strip++) {
        REALS square[LANES];
        UNROLLED
        for (size_t sample = 0; sample < LANES; sample++)
            square[sample] = tile[sample * strips + strip];
        FOR_REAL(transpose)(square);
        UNROLLED
        for (size_t row = 0; row < LANES; row++)
            FOR_REAL(store)(type, rows[strip * LANES + row] + start * type_size(type), square[row], rounding);
    }
}

static void FOR_REAL(write_square)(const struct stage *stage, uint8_t *const *rows, size_t start,
                                   size_t strips, const REALS *tile) {
    if (stage->out.type == REAL_TYPE)
        FOR_REAL(transpose_out)(rows, REAL_TYPE, ROUND_HALF_EVEN, start, strips, tile);
    else
        FOR_REAL(transpose_out)(rows, stage->out.type, stage->rounding, start, strips, tile);
}

/* `origin` is where the tile would hold input pixel `origin_x`. */
static void FOR_REAL(combine_at_edge)(const struct stage *stage, int32_t x, const REALS *origin,
                                      int32_t origin_x, size_t depth, const uint8_t **taps, REALS *results) {
    const struct axis *axis = &stage->x.axis;
    struct FOR_REAL(terms) terms = {.rows = taps,
                                    .type = REAL_TYPE,
                                    .weights = AXIS_WEIGHTS(const REAL, axis, x),
                                    .count = axis->count[x]};
    for (int32_t tap = 0; tap < terms.count; tap++)
        taps[tap] = (const uint8_t *)(origin + (size_t)(axis_tap(axis, x, tap) - origin_x) * depth);
    for (size_t vector = 0; vector < depth; vector++, terms.offset += VECTOR_BYTES)
        FOR_REAL(combine)(&stage->x, &terms, 1, results + vector);
}

/* `vectors` of a pixel are summed at once; a deeper pixel takes several rounds. */
ALWAYS_INLINE void FOR_REAL(filter_strip)(const struct stage *stage, const struct strip_room *room,
                                          const struct kernel_call *call, size_t channels, int vectors) {
    const struct pass pass = stage->x;
    const size_t strips = STRIPS(channels), depth = channels * strips;
    REALS *results = call->scratch, *tile = results + LANES * depth + GROUP;
    size_t base = 0, filled = 0; /* the tile holds the samples between them */
    for (int32_t x = 0; x < pass.axis.outputs; x++) {
        const int32_t count = pass.axis.count[x], low = axis_tap(&pass.axis, x, 0),
                      high = axis_tap(&pass.axis, x, count - 1);
        for (; filled < (size_t)(high + 1) * channels; filled += LANES) {
            if (filled - base + LANES > room->capacity) {
                memmove(tile, tile + (filled - room->span - base) * strips,
                        room->span * strips * VECTOR_BYTES);
                base = filled - room->span;
            }
            FOR_REAL(read_square)(call->in, stage->in.type, filled, strips, tile + (filled - base) * strips);
        }
        const REALS *origin = tile + ((size_t)low * channels - base) * strips;
        REALS *result = results + (size_t)x % LANES * depth;
        if (high - low + 1 < count) {
            FOR_REAL(combine_at_edge)
            (stage, x, origin, low, depth, (const uint8_t **)((uint8_t *)call->scratch + room->taps), result);
        } else {
            struct FOR_REAL(terms) terms = {.start = (const uint8_t *)origin,
                                            .step = depth * VECTOR_BYTES,
                                            .type = REAL_TYPE,
                                            .weights = AXIS_WEIGHTS(const REAL, &pass.axis, x),
                                            .count = count};
            for (size_t done = 0; done < depth;
                 done += (size_t)vectors, terms.offset += (size_t)vectors * VECTOR_BYTES) {
                REALS sums[GROUP];
                FOR_REAL(combine)(&pass, &terms, vectors, sums);
                UNROLLED
                for (int v = 0; v < vectors; v++)
                    result[done + (size_t)v] = sums[v];
            }
        }
        const size_t held = (size_t)x % LANES + 1;
        if (held == LANES || x + 1 == pass.axis.outputs)
            for (size_t done = 0; done < held * channels; done += LANES)
                FOR_REAL(write_square)
        (stage, call->out, ((size_t)x + 1 - held) * channels + done, strips, results + done * strips);
    }
}

static void FOR_REAL(run_strips)(const struct stage *stage, const void *packed,
                                 const struct kernel_call *call) {
    if (stage->in.channels == 1)
        FOR_REAL(filter_strip)(stage, packed, call, 1, 2);
    else if (stage->in.channels == 3)
        FOR_REAL(filter_strip)(stage, packed, call, 3, 3);
    else
        FOR_REAL(filter_strip)(stage, packed, call, (size_t)stage->in.channels, GROUP);
}

static bool FOR_REAL(choose_strips)(struct kernel *kernel, const struct stage *stage) {
    const struct axis *axis = &stage->x.axis;
    const size_t channels = (size_t)stage->in.channels, strips = STRIPS(channels);
    int32_t furthest = 0, widest = 0;
    for (int32_t x = 0; x < axis->outputs; x++) {
        furthest = MAX(furthest, axis_tap(axis, x, axis->count[x] - 1) + 1);
        widest = MAX(widest, furthest - axis_tap(axis, x, 0));
    }
    struct strip_room *room = kernel_allocate(sizeof *room);
    if (!room)
        return false;
    room->span = (size_t)widest * channels;
    room->capacity = MAX(2 * room->span + LANES, TILE_BYTES / VECTOR_BYTES / strips);
    room->taps = ((LANES * channels + room->capacity) * strips + (size_t)2 * GROUP) * VECTOR_BYTES;
    *kernel = (struct kernel){LEVEL " strips",
                              FOR_REAL(run_strips),
                              room,
                              room->taps + (size_t)axis->stride * sizeof(uint8_t *),
                              (int32_t)(LANES * strips),
                              true};
    return true;
}

#undef STRIPS
