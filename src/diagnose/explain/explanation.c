#include "diagnose/explain/explanation.h"

static bool read_header(struct explanation *explanation, const struct recipe *recipe,
                        const struct source *file, samepix_error *error) {
    struct pipeline pipeline;
    struct source bytes = {0}, again = {0};
    pipeline_init(&pipeline, recipe, NULL);
    source_open_memory(&bytes, file->next, file->available);
    source_open_memory(&again, file->next, file->available);
    struct decoder *decoder = pipeline_open(&pipeline, &bytes, FORMAT_UNKNOWN, error);
    struct decoder *plain = decoder ? decoder_open(&again, &recipe->decode, error) : NULL;
    if (plain) {
        explanation->input_format = decoder->format;
        explanation->input = decoder->image;
        explanation->input.picture.icc = NULL;
        explanation->input.picture.icc_size = 0;
        explanation->alpha_is_key = plain->image.picture.has_key && !decoder->image.picture.has_key;
    }
    decoder_close(plain);
    decoder_close(decoder);
    source_free(&again);
    source_free(&bytes);
    pipeline_free(&pipeline);
    return explanation->input_format != FORMAT_UNKNOWN;
}

static bool make_plans(struct explanation *explanation, samepix_error *error) {
    const struct resolved *resolved = &explanation->resolved;
    struct picture picture = explanation->input.picture;
    picture.shape.width = DIVIDE_UP(picture.shape.width, resolved->shrink);
    picture.shape.height = DIVIDE_UP(picture.shape.height, resolved->shrink);
    if (!route_find(&explanation->route, &explanation->cache, resolved, &picture, explanation->format,
                    explanation->input.planar, error))
        return false;
    explanation->plans = explanation->route.legs[0].plans;
    notices_add_all(&explanation->notices, &explanation->route.findings.notices);
    const struct recipe *recipe = resolved->recipe;
    for (int index = 0; index < recipe->output_count; index++)
        if (!output_shape(resolved, &recipe->outputs[index], is_interleaved(recipe, explanation->format),
                          &explanation->outputs[index], error))
            return false;
    return true;
}

bool explanation_init(struct explanation *explanation, const struct recipe *recipe, enum format format,
                      const struct source *file, struct extent size, samepix_error *error) {
    *explanation =
        (struct explanation){recipe_context(recipe), format,
                             .input = {{{size.width, size.height, 3, SAMEPIX_U8}, MODEL_RGB}, 1, 3}};
    struct draws draws = {0};
    draws_take_format(&draws, format);
    if (!recipe_check_format(recipe, format, error) ||
        (file && !read_header(explanation, recipe, file, error)) ||
        !recipe_resolve(recipe, &explanation->input.picture, explanation_can_shrink(explanation), &draws,
                        &explanation->resolved, error))
        return false;
    for (int index = 0; index < recipe->warning_count; index++)
        notices_add(&explanation->notices, recipe->warnings[index]);
    notices_add_all(&explanation->notices, &explanation->resolved.notices);
    return !explanation->input.picture.shape.width || make_plans(explanation, error);
}

void explanation_free(struct explanation *explanation) {
    plan_cache_free(&explanation->cache);
    explanation->plans = NULL;
}

bool explanation_is_planar(const struct explanation *explanation, int branch) {
    if (explanation->resolved.recipe->output_count)
        return !is_interleaved(explanation->resolved.recipe, explanation->format);
    const enum layout layout = explanation->resolved.recipe->branches[branch].layout;
    return !format_is_picture(explanation->format) &&
           (layout ? layout == LAYOUT_CHW : explanation->input.planar);
}
