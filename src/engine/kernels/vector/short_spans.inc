/* The loops of short.inc for three or four channels. Each quad of a vector is one output pixel, so a tap is
 * read where it lies, and inputs between the taps are never touched. Where a loop does both passes, it rounds
 * the first sums to binary32 just as if it had stored them. */

enum course {
    ACROSS_ONLY,
    ACROSS_FIRST,
    DOWN_FIRST,
    CORNERS, /* STAGE_FOUR_TAP, whose one sum has the `down` form */
};

struct span_form {
    enum course course;
    enum form across, down;
    samepix_type in, out;
};

/* Near a scale of 1, most outputs have a neighbour whose taps are the very next pixels. One plain load then
 * has a tap of both, and one store writes both. An output with no such neighbour goes alone, and spills. */
struct couple {
    uint32_t x;      /* in the span */
    uint32_t offset; /* of its first tap, in bytes */
};

/* A whole number of vectors of outputs, whose taps all lie inside the rows. A pixel of three channels spills.
 */
struct span {
    const uint8_t *in[MOST_TAPS];
    uint8_t *out[MOST_ROWS];
    const int32_t *first, *count;
    const float *across, *down; /* MOST_TAPS weights for each pixel, and for each output row */
    int32_t pixels, rows;
    const struct couple *couples; /* NULL, or those that cover the pixels */
    int32_t couple_count;
    const floats *couple_weights; /* for each couple, a vector for each tap that has a weight */
    bool slid;
    float across_empty, down_empty;
    bool to_even;
};

/* What the rows share for one vector of outputs. */
struct step {
    bool coupled;
    floats weights[MOST_TAPS];
    size_t offsets[QUADS][MOST_TAPS];
    size_t target; /* in samples */
};

ALWAYS_INLINE int unweighted_taps(enum form form) {
    return form <= LERP_FUSED;
}

ALWAYS_INLINE struct step couple_at(const struct span *span, size_t index, struct span_form form,
                                    size_t channels) {
    const struct couple couple = span->couples[index];
    const int unweighted = unweighted_taps(form.across);
    const floats *weights = span->couple_weights + index * (size_t)(taps_of(form.across) - unweighted);
    struct step step = {true, .target = couple.x * channels};
    UNROLLED
    for (int tap = 0; tap < taps_of(form.across); tap++) {
        const size_t later = form.across == LERP && tap ? (uint32_t)span->count[couple.x] - 1 : (size_t)tap;
        step.weights[tap] = weights[MAX(tap - unweighted, 0)];
        step.offsets[0][tap] = couple.offset + later * channels * sizeof(float);
    }
    return step;
}

ALWAYS_INLINE struct step step_at(const struct span *span, size_t index, struct span_form form,
                                  size_t channels, bool coupled) {
    if (coupled)
        return couple_at(span, index, form, channels);
    const size_t x = index * QUADS, pixel = channels * type_size(form.in);
    const floats weights = (floats)load_ints(span->across + x * MOST_TAPS);
    struct step step = {false, .target = x * channels};
    UNROLLED
    for (int tap = 0; tap < taps_of(form.across); tap++) {
        step.weights[tap] = spread_lane(weights, tap);
        UNROLLED
        for (size_t quad = 0; quad < QUADS; quad++) {
            /* An unfused lerp has one tap wherever it falls on a pixel, which is too often to leave to the
             * edges. */
            const size_t later =
                form.across == LERP && tap ? (uint32_t)span->count[x + quad] - 1 : (size_t)tap;
            step.offsets[quad][tap] = (size_t)(uint32_t)span->first[x + quad] * pixel + later * pixel;
        }
    }
    return step;
}

ALWAYS_INLINE floats load_tap(const struct step *step, const uint8_t *row, int tap, struct span_form form,
                              int channels) {
    if (step->coupled)
        return (floats)load_ints(row + step->offsets[0][tap]);
    /* One load has all the taps of an 8-bit pixel. Those are finite, so a second tap of no weight is
     * harmless. */
    const bool bytes = form.in == SAMEPIX_U8;
    /* A large shrink waits only for memory, and a fourth sample past the last tap could take another cache
     * line. */
    const bool early = !bytes && channels == 3 && tap == 1 && taps_of(form.across) == 2;
    float_quad quads[QUADS];
    UNROLLED
    for (size_t quad = 0; quad < QUADS; quad++)
        quads[quad] = load_quad(row + step->offsets[quad][bytes ? 0 : tap] - (early ? sizeof(float) : 0));
    if (!bytes)
        return early ? drop_first_lane(join_quads(quads)) : join_quads(quads);
    ints indices;
    UNROLLED
    for (int lane = 0; lane < INT_LANES; lane++)
        indices[lane] = (tap * channels + lane % 4) | ~0xff;
    return __builtin_convertvector(shuffle_bytes((ints)join_quads(quads), indices), floats);
}

ALWAYS_INLINE floats filter_across(const struct span *span, const struct step *step, int row,
                                   struct span_form form, int channels) {
    floats values[MOST_TAPS];
    UNROLLED
    for (int tap = 0; tap < taps_of(form.across); tap++)
        values[tap] = load_tap(step, span->in[row], tap, form, channels);
    return combine(form.across, values, step->weights, SPLAT(floats, span->across_empty));
}

/* `held` is what the output rows of a window share: its rows' sums, or its corners. */
ALWAYS_INLINE floats filter_down(const struct span *span, const struct step *step, const floats *held,
                                 const floats *down, struct span_form form, int channels) {
    const floats empty = SPLAT(floats, span->down_empty);
    if (form.course == ACROSS_FIRST)
        return combine(form.down, held, down, empty);
    floats each[MOST_TAPS];
    if (form.course == CORNERS) {
        UNROLLED
        for (int corner = 0; corner < 4; corner++)
            each[corner] = down[corner / 2] * step->weights[corner % 2];
        return combine(form.down, held, each, empty);
    }
    UNROLLED
    for (int tap = 0; tap < taps_of(form.across); tap++) {
        floats column[MOST_TAPS];
        UNROLLED
        for (int row = 0; row < taps_of(form.down); row++)
            column[row] = load_tap(step, span->in[row], tap, form, channels);
        each[tap] = combine(form.down, column, down, empty);
    }
    return combine(form.across, each, step->weights, SPLAT(floats, span->across_empty));
}

ALWAYS_INLINE void store_pixels(const struct span *span, uint8_t *target, floats values, samepix_type type,
                                size_t channels, bool coupled) {
    const size_t pixel = channels * type_size(type);
    if (type == SAMEPIX_U8) {
        store_quads_as_bytes(target, pixel, round_for_bytes(values, span->to_even));
    } else if (channels == 4 || coupled) {
        memcpy(target, &values, sizeof values);
    } else {
        float_quad quads[QUADS];
        split_quads(values, quads);
        UNROLLED
        for (size_t quad = 0; quad < QUADS; quad++)
            memcpy(target + quad * pixel, &quads[quad], sizeof *quads);
    }
}

ALWAYS_INLINE void hold_window(const struct span *span, const struct step *step, struct span_form form,
                               int channels, bool slid, floats *held) {
    const int count = form.course == ACROSS_FIRST || form.course == CORNERS ? taps_of(form.down) + slid : 0;
    UNROLLED
    for (int i = 0; i < count; i++)
        held[i] = form.course == CORNERS ? load_tap(step, span->in[i / 2], i % 2, form, channels)
                                         : filter_across(span, step, i, form, channels);
}

ALWAYS_INLINE void filter_span(const struct span *given, struct span_form form, int channels, int rows,
                               bool coupled, bool slid) {
    /* A copy, which the compiler knows that the stores leave alone. */
    const struct span span = *given;
    const int down_rows = form.course == ACROSS_ONLY ? 0 : rows;
    floats down[2][MOST_TAPS], held[MOST_TAPS];
    UNROLLED
    for (int row = 0; row < down_rows; row++)
        splat_weights(span.down + row * MOST_TAPS, down[row]);
    /* Where registers allow, the first sums run one step ahead, so that fewer instructions wait for loads. */
    const bool ahead = form.course == ACROSS_FIRST && taps_of(form.down) == 2 && !coupled;
    const size_t last = (size_t)(coupled ? span.couple_count : span.pixels / QUADS) - 1;
    struct step step = step_at(&span, 0, form, (size_t)channels, coupled);
    hold_window(&span, &step, form, channels, slid, held);
    ints nans = {0};
    for (size_t index = 0; index <= last; index++) {
        if (!ahead) {
            step = step_at(&span, index, form, (size_t)channels, coupled);
            hold_window(&span, &step, form, channels, slid, held);
        }
        UNROLLED
        for (int row = 0; row < rows; row++) {
            const floats values =
                form.course == ACROSS_ONLY
                    ? filter_across(&span, &step, row, form, channels)
                    : filter_down(&span, &step, held + (slid ? row : 0), down[row], form, channels);
            if (form.in == SAMEPIX_F32)
                nans |= nan_lanes(values);
            store_pixels(&span, span.out[row] + step.target * type_size(form.out), values, form.out,
                         (size_t)channels, coupled);
        }
        if (ahead && index < last) {
            step = step_at(&span, index + 1, form, (size_t)channels, coupled);
            hold_window(&span, &step, form, channels, slid, held);
        }
    }
    for (int row = 0; form.out == SAMEPIX_F32 && any_lane(nans) && row < rows; row++)
        mend_nans(given->out[row], (size_t)span.pixels * (size_t)channels * sizeof(float));
}

/* The output rows of one call. Only windows of two rows are done in one pass when enlarging. */
ALWAYS_INLINE int batch_of(struct span_form form) {
    return form.course == ACROSS_ONLY ? MOST_ROWS : form.course == CORNERS || taps_of(form.down) == 2 ? 2 : 1;
}

/* A couple fills a vector of two quads. Four rows at once are for shrinking a lot, which leaves no couples.
 */
ALWAYS_INLINE bool can_couple(struct span_form form) {
    return QUADS == 2 && form.in == SAMEPIX_F32 && batch_of(form) > 1;
}

/* The same down the image: two outputs share the sums of the middle one of three rows. */
ALWAYS_INLINE bool can_slide(struct span_form form) {
    return form.course == ACROSS_FIRST && taps_of(form.down) == 2;
}

ALWAYS_INLINE void filter_by_rows(const struct span *span, struct span_form form, int channels,
                                  bool coupled) {
    if (batch_of(form) == 2 && span->rows == 1)
        filter_span(span, form, channels, 1, coupled, false);
    else if (can_slide(form) && span->slid)
        filter_span(span, form, channels, 2, coupled, true);
    else
        filter_span(span, form, channels, batch_of(form), coupled, false);
}

ALWAYS_INLINE void filter_by_layout(const struct span *span, struct span_form form, int channels) {
    if (can_couple(form) && span->couples)
        filter_by_rows(span, form, channels, true);
    else
        filter_by_rows(span, form, channels, false);
}

/* The forms that libraries have. Others are left to the general kernels. */
#define EACH_SPAN_FORM(X)                                                                                    \
    X(ACROSS_ONLY, LERP, NO_FORM, U8, F32)                                                                   \
    X(ACROSS_ONLY, LERP, NO_FORM, F32, F32)                                                                  \
    X(ACROSS_ONLY, LERP_FUSED, NO_FORM, F32, F32)                                                            \
    X(ACROSS_ONLY, SUM_2, NO_FORM, F32, F32)                                                                 \
    X(ACROSS_ONLY, SUM_4, NO_FORM, U8, F32)                                                                  \
    X(ACROSS_ONLY, SUM_4, NO_FORM, F32, F32)                                                                 \
    X(ACROSS_ONLY, SECOND_FIRST_4, NO_FORM, U8, F32)                                                         \
    X(ACROSS_ONLY, SECOND_FIRST_4, NO_FORM, F32, F32)                                                        \
    X(ACROSS_ONLY, FUSED_4, NO_FORM, U8, F32)                                                                \
    X(ACROSS_ONLY, FUSED_4, NO_FORM, F32, F32)                                                               \
    X(ACROSS_FIRST, LERP, LERP, U8, F32)                                                                     \
    X(ACROSS_FIRST, LERP, LERP, F32, F32)                                                                    \
    X(ACROSS_FIRST, LERP_FUSED, LERP_FUSED, F32, F32)                                                        \
    X(ACROSS_FIRST, SUM_2, SUM_2, F32, F32)                                                                  \
    X(ACROSS_FIRST, SECOND_FIRST_2, SECOND_FIRST_2, U8, U8)                                                  \
    X(ACROSS_FIRST, SECOND_FIRST_2, SECOND_FIRST_2, F32, F32)                                                \
    X(ACROSS_FIRST, SUM_4, SUM_4, F32, F32)                                                                  \
    X(ACROSS_FIRST, SECOND_FIRST_4, SECOND_FIRST_4, F32, F32)                                                \
    X(ACROSS_FIRST, FUSED_4, PAIRS_4, U8, U8)                                                                \
    X(ACROSS_FIRST, FUSED_4, PAIRS_4, F32, F32)                                                              \
    X(DOWN_FIRST, SUM_4, SUM_4, U8, F32)                                                                     \
    X(DOWN_FIRST, SUM_4, SUM_4, F32, F32)                                                                    \
    X(CORNERS, SUM_2, SUM_4, U8, U8)                                                                         \
    X(CORNERS, SUM_2, SUM_4, F32, F32)                                                                       \
    X(CORNERS, SUM_2, SECOND_FIRST_4, U8, U8)                                                                \
    X(CORNERS, SUM_2, SECOND_FIRST_4, F32, F32)

typedef void span_filter(const struct span *span, int32_t channels);

#define SPAN_FORM(course, across, down, in, out)                                                             \
    { course, across, down, SAMEPIX_##in, SAMEPIX_##out }
#define SPAN_FILTER(course, across, down, in, out) filter_##course##_##across##_##down##_##in
#define DEFINE_FILTER(...)                                                                                   \
    static void SPAN_FILTER(__VA_ARGS__)(const struct span *span, int32_t channels) {                        \
        const struct span_form form = SPAN_FORM(__VA_ARGS__);                                                \
        channels == 3 ? filter_by_layout(span, form, 3) : filter_by_layout(span, form, 4);                   \
    }
#define LIST_FILTER(...) {SPAN_FORM(__VA_ARGS__), SPAN_FILTER(__VA_ARGS__)},
EACH_SPAN_FORM(DEFINE_FILTER)

static span_filter *find_span_filter(struct span_form form) {
    static const struct {
        struct span_form form;
        span_filter *filter;
    } known[] = {EACH_SPAN_FORM(LIST_FILTER)};
    for (size_t index = 0; index < COUNT_OF(known); index++)
        if (!memcmp(&known[index].form, &form, sizeof form))
            return known[index].filter;
    return NULL;
}
