#include "codecs/gif/blocks.h"
#include "codecs/scrub/scrub.h"

bool scrub_gif(struct bytes file, const struct picture *kept, struct buffer *output, samepix_error *error) {
    enum { CONTROL_BYTES = 8, LOOP_BYTES = 19 };
    struct gif_walk walk;
    if (!gif_walk_start(&walk, file))
        return fail_in_doubt(error);
    if (!buffer_append(output, file.data, walk.at, error))
        return false;
    for (struct gif_block block; gif_walk_next(&walk, &block);) {
        if (!block.is_whole || (block.kind == GIF_CONTROL && block.bytes.size != CONTROL_BYTES) ||
            (block.kind == GIF_LOOP && block.bytes.size != LOOP_BYTES))
            return fail_in_doubt(error);
        if (block.kind != GIF_OTHER && !buffer_append(output, block.bytes.data, block.bytes.size, error))
            return false;
    }
    return buffer_append(output, ";", 1, error);
}
