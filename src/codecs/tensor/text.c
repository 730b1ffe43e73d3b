#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "codecs/codec.h"

bool text_encode(const struct image *image, struct buffer *output, samepix_error *error) {
    const samepix_shape shape = image->picture.shape;
    const size_t group = image->planar ? 1 : (size_t)shape.channels, line = group * (size_t)shape.width;
    const size_t plane = line * (size_t)shape.height, size = type_size(shape.type);
    const size_t total = image_total_bytes(image) / size;
    for (size_t done = 1; done <= total; done++) {
        const char *gap = done % plane == 0 && done < total ? "\n\n"
                          : done % line == 0                ? "\n"
                          : done % group == 0 && group > 1  ? "  "
                                                            : " ";
        char text[REAL_TEXT_SIZE];
        const uint8_t *sample = image->pixels + (done - 1) * size;
        if (shape.type == SAMEPIX_I64)
            snprintf(text, sizeof text, "%" PRId64, READ_AS(int64_t, sample));
        else
            format_real(load_sample(shape.type, sample),
                        !type_is_integer(shape.type) && shape.type != SAMEPIX_F64, text);
        if (!buffer_printf(output, error, "%s%s", text, gap))
            return false;
    }
    return true;
}

static bool encode_text(const struct image *image, const struct encode_options *options,
                        struct buffer *output, samepix_error *error) {
    return text_encode(image, output, error);
}

const struct codec text_codec = {
    .title = "text", .extension = "txt", .types = EVERY_TYPE, .encode = encode_text};
