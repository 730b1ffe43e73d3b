#include "tools/explain/explanation.h"

#include "pipeline/orient.h"

static bool read_header(struct explanation *explanation, const struct source *file, samepix_error *error) {
    struct pipeline pipeline;
    struct source bytes = {0}, again = {0};
    pipeline_init(&pipeline, explanation->recipe, NULL);
    source_open_memory(&bytes, file->next, file->available);
    source_open_memory(&again, file->next, file->available);
    struct decoder *decoder = pipeline_open(&pipeline, &bytes, error);
    struct decoder *plain = decoder ? decoder_open(&again, &explanation->recipe->decode, error) : NULL;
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

bool explanation_init(struct explanation *explanation, const struct options *recipe, enum format format,
                      const struct source *file, struct extent size, samepix_error *error) {
    *explanation = (struct explanation){
        recipe, format, .input = {{{size.width, size.height, 3, SAMEPIX_U8}, MODEL_RGB}, 1, 3}, .shrink = 1};
    if (!recipe_check_format(recipe, format, error) || (file && !read_header(explanation, file, error)))
        return false;
    struct picture picture = explanation->input.picture;
    if (!picture.shape.width)
        return true;
    picture.shape = oriented_shape(picture.shape, recipe->exif == EXIF_APPLY ? picture.orientation : 0);
    explanation->upright = (struct extent){picture.shape.width, picture.shape.height};
    if (recipe->draft && explanation_may_be_jpeg(explanation) &&
        !draft_shrink(recipe, explanation->upright, &explanation->shrink, error))
        return false;
    picture.shape.width = DIVIDE_UP(picture.shape.width, explanation->shrink);
    picture.shape.height = DIVIDE_UP(picture.shape.height, explanation->shrink);
    const struct steps_input input = {picture, explanation->upright, explanation->shrink, format,
                                      explanation_is_planar(explanation)};
    return steps_build(recipe, &input, &explanation->steps, error);
}

void explanation_free(struct explanation *explanation) {
    samepix_plan_free(explanation->steps.plan);
    explanation->steps.plan = NULL;
}

samepix_spec explanation_method(const struct explanation *explanation) {
    const struct options *recipe = explanation->recipe;
    const enum color_model model = explanation->input.picture.model;
    samepix_spec spec = recipe->method;
    if ((model != MODEL_PALETTE && model != MODEL_BILEVEL) ||
        (recipe->color > COLOR_KEEP && recipe->color_last != SAMEPIX_ON))
        return spec;
    samepix_error unread;
    method_for_indices(&spec, &unread);
    return spec;
}
