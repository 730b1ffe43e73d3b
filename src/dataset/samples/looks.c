#include "dataset/samples/looks.h"

#include "base/limits.h"
#include "pipeline/label_probe.h"

void looker_free(struct looker *looker) {
    file_reader_close(&looker->reader);
    source_free(&looker->source);
    buffer_free(&looker->bytes);
    buffer_free(&looker->row);
}

static bool probe_values(struct decoder *decoder, struct buffer *row, enum variety *values,
                         samepix_error *error) {
    struct picture picture = decoder->image.picture;
    const samepix_shape shape = picture.shape;
    struct label_probe probe;
    /* Beside a photo, one bit or an alpha channel rules no label map out. */
    picture.model = shape.type == SAMEPIX_U8 && shape.channels <= 4 ? MODEL_GRAY : picture.model;
    /* An animation is no label map, however few its colours. */
    if (decoder->surplus == FURTHER_FRAMES) {
        *values = VALUES_MANY;
        return true;
    }
    label_probe_start(&probe, &picture, picture.is_lossless_by_choice ? FORMAT_UNKNOWN : decoder->format);
    if (probe.pixel_bytes &&
        (!buffer_reserve(row, row_bytes(shape), error) ||
         !decoder_start(decoder, (samepix_window){0, 0, shape.width, shape.height}, error)))
        return false;
    if (probe.pixel_bytes && decoder->image.pixels)
        label_probe_image(&probe, &decoder->image);
    for (int32_t y = 0; probe.pixel_bytes && !decoder->image.pixels && y < shape.height;
         y += probe.row_step) {
        const uint8_t *pixels = decoder_read(decoder, y, row->data, error);
        if (!pixels)
            return false;
        label_probe_row(&probe, y, pixels, shape.width);
    }
    *values = !probe.pixel_bytes ? VALUES_MANY : label_probe_found(&probe) ? VALUES_LIKE_LABELS : VALUES_FEW;
    return true;
}

bool look_at_source(struct looker *looker, struct source *source, bool wants_values, struct look *look,
                    samepix_error *error) {
    struct decoder *decoder =
        decoder_open(source, &(struct decode_options){.max_pixels = DEFAULT_MAX_PIXELS}, error);
    const struct image *image = decoder ? &decoder->image : &(struct image){0};
    *look =
        (struct look){image->picture.shape, image->rank, image->picture.orientation, image->picture.model};
    const bool done = decoder && (!wants_values || probe_values(decoder, &looker->row, &look->values, error));
    decoder_close(decoder);
    return done || error->status != SAMEPIX_NO_MEMORY;
}

/* A file that is bad in itself fails later, as its sample's. */
static bool is_own_fault(const struct input *file, samepix_error *error) {
    return (error->status != SAMEPIX_NO_MEMORY &&
            (error->status != SAMEPIX_IO_ERROR || is_lasting_fault(reading_fault(input_file(file))))) ||
           fail_in(error, file->path);
}

bool look_at_file(struct looker *looker, const struct input *file, bool wants_values, struct look *look,
                  samepix_error *error) {
    *look = (struct look){0};
    looker->bytes.size = 0;
    /* A pipe gives its bytes only once. */
    if (!file->member && file_size(file->path) < 0)
        return true;
    if (!(file->member ? file_reader_read(&looker->reader, file, SIZE_MAX, &looker->bytes, error)
                       : source_open(&looker->source, file->path, error)))
        return is_own_fault(file, error);
    if (file->member)
        source_open_memory(&looker->source, looker->bytes.data, looker->bytes.size);
    return look_at_source(looker, &looker->source, wants_values, look, error) || fail_in(error, file->path);
}

bool look_for_annotations(struct looker *looker, const struct input *file,
                          const struct annotation_type **type, samepix_error *error) {
    *type = NULL;
    looker->bytes.size = 0;
    if (file->is_special || !annotation_name_fits(file->path))
        return true;
    if (!file_reader_read(&looker->reader, file, ANNOTATION_PROBE_BYTES, &looker->bytes, error))
        return is_own_fault(file, error);
    *type = annotation_probe(file->path, bytes_of_buffer(&looker->bytes));
    return true;
}
