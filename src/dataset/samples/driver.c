#include "dataset/samples/driver.h"

void sample_init(struct sample *sample, struct source *source, const struct recipe *plain,
                 const struct recipe *pictures, struct device *device) {
    sample->source = source;
    pipeline_bind(&sample->plain, plain, device);
    pipeline_bind(&sample->pictures, pictures, device);
}

void sample_free(struct sample *sample) {
    pipeline_free(&sample->plain);
    pipeline_free(&sample->pictures);
}

bool sample_is_picture(struct sample *sample, bool *is_picture, samepix_error *error) {
    const bool done = source_fill(sample->source, FORMAT_MAGIC_BYTES, error);
    *is_picture =
        done && format_is_picture(format_of_content(sample->source->next, sample->source->available));
    return done;
}

bool sample_make_image(struct sample *sample, struct pipeline *pipeline, const struct course *course,
                       samepix_error *error) {
    struct decoder *decoder = sample->is_in_memory
                                  ? &sample->in_memory
                                  : pipeline_open(pipeline, sample->source, course->format, error);
    sample->is_filtered = sample->result.device_failed = false;
    if (!decoder)
        return false;
    sample->input = decoder->image.picture.shape;
    const bool done = pipeline_drive(pipeline, decoder, course, &sample->result, error);
    sample->is_filtered = !done && recipe_leaves_out(pipeline->recipe, sample->input);
    if (!sample->is_in_memory)
        decoder_close(decoder);
    return done;
}
