/* Whether two releases compute one resize alike, and if not, why. */
#include "engine/dialects/release.h"

static bool same_bytes(const void *a, const void *b, size_t count) {
    return !count || !memcmp(a, b, count);
}

static bool same_pass(const struct pass *a, const struct pass *b) {
    const struct axis *x = &a->axis, *y = &b->axis;
    const size_t index_bytes = (size_t)x->outputs * sizeof *x->first;
    return a->rule == b->rule && a->shift == b->shift && a->order == b->order &&
           a->unfused_group == b->unfused_group && x->outputs == y->outputs &&
           axis_weight_bytes(x) == axis_weight_bytes(y) && same_bytes(x->first, y->first, index_bytes) &&
           same_bytes(x->count, y->count, index_bytes) &&
           same_bytes(x->weights, y->weights, axis_weight_bytes(x));
}

static bool same_patches(const struct stage *a, const struct stage *b) {
    return a->patch_count == b->patch_count &&
           same_bytes(a->patches, b->patches, (size_t)a->patch_count * sizeof *a->patches);
}

bool chains_match(const struct chain *first, const struct chain *second) {
    bool same = first->length == second->length;
    for (const struct stage *a = first->stages, *b = second->stages;
         same && a < first->stages + first->length; a++, b++)
        same = a->kind == b->kind && a->pixel_op == b->pixel_op && a->rounding == b->rounding &&
               a->tail_start == b->tail_start && same_patches(a, b) && same_pass(&a->x, &b->x) &&
               same_pass(&a->y, &b->y) && same_pass(&a->tail, &b->tail);
    return same;
}

static bool chains_differ(const samepix_spec *first, const samepix_spec *second, samepix_shape input) {
    struct chain chains[2];
    samepix_error unread;
    chain_init(&chains[0], input);
    chain_init(&chains[1], input);
    const bool built = dialect_build(first, &chains[0], &unread);
    const bool differ = built != dialect_build(second, &chains[1], &unread) ||
                        (built && !chains_match(&chains[0], &chains[1]));
    chain_free(&chains[0]);
    chain_free(&chains[1]);
    return differ;
}

const char *release_difference(const samepix_spec *spec, const samepix_spec *in_other_release,
                               samepix_shape input) {
    const struct dialect *dialect = dialect_of(spec->library);
    const samepix_spec other = wrapped_spec(in_other_release);
    samepix_spec own = wrapped_spec(spec);
    own.input = input;
    const unsigned changed = release_of(&own)->quirks ^ release_of(&other)->quirks;
    const unsigned felt = changed && own.width ? changed & dialect->felt_quirks(&own) : changed;
    if (!felt || !chains_differ(spec, in_other_release, input))
        return NULL;
    for (const struct quirk_text *quirk = dialect_of(own.library)->quirk_texts; quirk && quirk->text; quirk++)
        if (quirk->quirks & felt)
            return quirk->text;
    return "their arithmetic";
}
