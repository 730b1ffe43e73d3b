#include "diagnose/compare/response.h"

#include <stdlib.h>

enum { MOST_OUTPUTS_MEASURED = 512 };

/* The weights of one output on the source's pixels from `first` on. */
struct response {
    int32_t first, count;
    double *weights;
};

const struct pass *resampling_pass(const struct stage *stage, enum direction direction) {
    const struct pass *pass = direction == ALONG_X ? &stage->x : &stage->y;
    return pass->axis.outputs && stage->kind != STAGE_PAD ? pass : NULL;
}

/* From weights on the outputs of `axis` to weights on its inputs. */
static bool trace_back(struct response *response, const struct axis *axis, samepix_error *error) {
    int32_t low, high;
    axis_reach(axis, response->first, response->first + response->count, &low, &high);
    double *weights = calloc((size_t)(high - low), sizeof *weights);
    if (!weights)
        return fail_memory(error);
    for (int32_t index = 0; index < response->count; index++) {
        const int32_t output = response->first + index, taps = axis->count[output];
        double total = 0;
        for (int32_t tap = 0; tap < taps; tap++)
            total += axis->weights ? axis_weight(axis, output, tap) : 1;
        for (int32_t tap = 0; tap < taps && total != 0; tap++)
            weights[axis_tap(axis, output, tap) - low] +=
                response->weights[index] * (axis->weights ? axis_weight(axis, output, tap) : 1) / total;
    }
    free(response->weights);
    *response = (struct response){low, high - low, weights};
    return true;
}

/* Release `weights` with free(), also after a failure. */
static bool response_of(const struct chain *chain, enum direction direction, int32_t output,
                        struct response *response, samepix_error *error) {
    *response = (struct response){output, 1, malloc(sizeof(double))};
    if (!response->weights)
        return fail_memory(error);
    response->weights[0] = 1;
    for (int index = chain->length - 1; index >= 0; index--) {
        const struct pass *pass = resampling_pass(&chain->stages[index], direction);
        if (pass && !trace_back(response, &pass->axis, error))
            return false;
    }
    response->first += direction == ALONG_X ? chain->window.x : chain->window.y;
    return true;
}

static double weight_at(const struct response *response, int32_t input) {
    const int32_t index = input - response->first;
    return index >= 0 && index < response->count ? response->weights[index] : 0;
}

static int32_t unpadded_length(const struct chain *chain, enum direction direction) {
    samepix_shape shape = chain->output;
    for (int index = 0; index < chain->length; index++)
        if (chain->stages[index].kind == STAGE_PAD)
            shape = chain->stages[index].in;
    return direction == ALONG_X ? shape.width : shape.height;
}

/* Returns the shift from `a` to `b`. */
static double add_to_gap(struct table_gap *gap, const struct response *a, const struct response *b,
                         int32_t inputs) {
    const int32_t low = MIN(a->first, b->first), high = MAX(a->first + a->count, b->first + b->count);
    double distance = 0, shift = 0;
    for (int32_t input = low; input < high; input++) {
        const double change = weight_at(b, input) - weight_at(a, input);
        distance += fabs(change);
        shift += change * (input - low);
        gap->has_negative_weights |= weight_at(a, input) < 0 || weight_at(b, input) < 0;
    }
    double *largest = low == 0 || high == inputs ? &gap->border : &gap->inside;
    *largest = fmax(*largest, distance);
    gap->largest_shift = fmax(gap->largest_shift, fabs(shift));
    return shift;
}

bool table_gap_measure(const struct chain *a, const struct chain *b, enum direction direction,
                       struct table_gap *gap, samepix_error *error) {
    const int32_t outputs = MIN(unpadded_length(a, direction), unpadded_length(b, direction));
    const int32_t measured = MIN(outputs, MOST_OUTPUTS_MEASURED);
    *gap = (struct table_gap){0};
    bool done = true;
    for (int32_t index = 0; index < measured && done; index++) {
        const int32_t output = (int32_t)((int64_t)index * (outputs - 1) / MAX(measured - 1, 1));
        struct response first = {0}, second = {0};
        done = response_of(a, direction, output, &first, error) &&
               response_of(b, direction, output, &second, error);
        if (done)
            gap->mean_shift +=
                add_to_gap(gap, &first, &second, direction == ALONG_X ? a->source.width : a->source.height) /
                measured;
        free(first.weights);
        free(second.weights);
    }
    return done;
}

/* In an enlargement, at phase t, the two outer taps weigh a*t*(1-t)^2 and a*t^2*(1-t). */
bool cubic_coefficient_measure(const samepix_spec *spec, double *coefficient, samepix_error *error) {
    enum { INPUTS = 16, OUTPUTS = 23, BETWEEN_PIXELS = 11 };
    samepix_spec probe = *spec;
    probe.width = probe.height = OUTPUTS;
    probe.scale_x = probe.scale_y = 0;
    memset(probe.box, 0, sizeof probe.box);
    struct chain chain;
    struct response response = {0};
    chain_init(&chain, (samepix_shape){INPUTS, INPUTS, 1, SAMEPIX_F32});
    const bool done = dialect_build(&probe, &chain, error) &&
                      response_of(&chain, ALONG_X, BETWEEN_PIXELS, &response, error);
    double left = 0, right = 0;
    for (int32_t index = 0; done && index < response.count; index++)
        *(2 * index < response.count ? &left : &right) += fmin(response.weights[index], 0);
    const double outer = left + right;
    *coefficient = left * right != 0 ? round(outer * outer * outer / (left * right) * 100) / 100 : 0;
    free(response.weights);
    chain_free(&chain);
    return done;
}
