#include "diagnose/held_image.h"

#include "base/tensor.h"
#include "recipe/shapes.h"

bool fill_whole_source(struct source *source, samepix_error *error) {
    /* What is no image is left for the decoder to refuse, without reading what may be endless. */
    return source_fill(source, FORMAT_MAGIC_BYTES, error) &&
           (!format_of_content(source->next, source->available) || source_fill(source, SIZE_MAX, error));
}

bool read_whole_source(struct source *source, const char *path, samepix_error *error) {
    return source_open(source, path, error) && fill_whole_source(source, error);
}

bool read_whole_input(struct source *source, const samepix_input *input, samepix_error *error) {
    if (input->path)
        return read_whole_source(source, input->path, error);
    source_open_memory(source, input->bytes, input->size);
    return true;
}

bool held_allocate(struct held_image *held, samepix_shape shape, samepix_error *error) {
    if (!buffer_reserve(&held->pixels, image_bytes(shape), error))
        return false;
    held->image = (struct image){
        {.shape = shape, .model = model_for_channels(shape.channels)}, 1, 3, false, held->pixels.data};
    return true;
}

bool held_copy(struct held_image *held, const struct image *image, samepix_error *error) {
    held->pixels.size = 0;
    if (image->pixels != held->pixels.data &&
        !buffer_append(&held->pixels, image->pixels, image_total_bytes(image), error))
        return false;
    held->image = *image;
    held->image.pixels = held->pixels.data;
    held->image.picture.icc = NULL;
    held->image.picture.icc_size = 0;
    return true;
}

bool held_decode(struct held_image *held, const struct source *file, struct decode_options options,
                 int shrink, samepix_error *error) {
    struct source source = {0};
    source_open_memory(&source, file->next, file->available);
    options.joins_leading_axes = true;
    struct decoder *decoder = decoder_open(&source, &options, error);
    if (decoder && !options.layout && decoder->image.picture.model == MODEL_CHANNELS &&
        decoder->image.picture.shape.height <= 4) {
        decoder_close(decoder);
        options.layout = LAYOUT_CHW;
        source_open_memory(&source, file->next, file->available);
        decoder = decoder_open(&source, &options, error);
    }
    const bool done = decoder && (shrink == 1 || decoder_shrink(decoder, shrink, error)) &&
                      decoder_read_whole(decoder, &held->pixels, error) &&
                      held_copy(held, &decoder->image, error);
    if (done) {
        held->format = decoder->format;
        /* That of an array is a guess at its layout, which has been made here. */
        held->warning = format_is_picture(decoder->format) ? decoder->warning : NULL;
    }
    decoder_close(decoder);
    source_free(&source);
    return done;
}

bool interleaved_recipe(struct recipe *recipe, const struct options *options, samepix_error *error) {
    if (!recipe_from_options(recipe, options, error))
        return false;
    if (!recipe->output_count || holds_whole_views(recipe->outputs))
        recipe->branches[0].layout = LAYOUT_HWC;
    return true;
}

/* From `source`, or if that is NULL from the image itself. */
static bool run_recipe(struct held_image *held, struct source *source, const struct options *recipe,
                       samepix_error *error) {
    struct recipe steps;
    struct pipeline pipeline;
    struct result result;
    if (!interleaved_recipe(&steps, recipe, error))
        return false;
    pipeline_init(&pipeline, &steps, NULL);
    const bool done = (source ? pipeline_run(&pipeline, source, FORMAT_RAW, &result, error)
                              : pipeline_run_image(&pipeline, &held->image, FORMAT_RAW, &result, error)) &&
                      held_copy(held, &result.image, error);
    pipeline_free(&pipeline);
    return done;
}

bool held_convert(struct held_image *held, const struct options *recipe, samepix_error *error) {
    return run_recipe(held, NULL, recipe, error);
}

bool held_process(struct held_image *held, const struct source *file, const struct options *recipe,
                  samepix_error *error) {
    struct source source = {0};
    source_open_memory(&source, file->next, file->available);
    const bool done = run_recipe(held, &source, recipe, error);
    source_free(&source);
    return done;
}

bool held_convert_color(struct held_image *held, enum color color, samepix_error *error) {
    struct options recipe;
    options_init(&recipe);
    recipe.color = color;
    recipe.decode.max_pixels = (int64_t)held->image.picture.shape.width * held->image.picture.shape.height;
    return options_finish(&recipe, error) && held_convert(held, &recipe, error);
}

static double roughness(const struct image *image) {
    const size_t row = row_samples(image->picture.shape), count = image_sample_count(image);
    double total = 0;
    for (size_t index = row; index < count; index++) {
        const double step = fabs(image_sample(image, index) - image_sample(image, index - row));
        total += isfinite(step) ? step : 0;
    }
    return total;
}

bool held_take_other_layout(struct held_image *held, double share, bool *is_taken, samepix_error *error) {
    const samepix_shape shape = held->image.picture.shape;
    const int64_t pixels = (int64_t)shape.width * shape.height;
    struct image other = held->image;
    struct buffer samples = {0};
    if (!buffer_reserve(&samples, image_total_bytes(&other), error))
        return false;
    const struct tensor tensor = {
        shape.type,
        3,
        {other.count, other.planar ? pixels : shape.channels, other.planar ? shape.channels : pixels},
        held->pixels.data};
    tensor_transpose(&tensor, (const int[]){0, 2, 1}, samples.data);
    other.pixels = samples.data;
    other.planar = !other.planar;
    *is_taken = isinf(share) || roughness(&other) < share * roughness(&held->image);
    const bool done = !*is_taken || held_copy(held, &other, error);
    buffer_free(&samples);
    return done;
}

void held_free(struct held_image *held) {
    buffer_free(&held->pixels);
    held->image.pixels = NULL;
}
