/* The elements alone. */
#include "codecs/codec.h"

static bool write_nothing(const struct tensor *tensor, struct buffer *output, samepix_error *error) {
    return true;
}

const struct codec raw_codec = {
    .title = "raw", .extension = "raw", .types = EVERY_TYPE, .write_header = write_nothing};
