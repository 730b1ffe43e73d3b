#include "codecs/gif/blocks.h"

static size_t palette_bytes(uint8_t flags) {
    return flags & 0x80 ? (size_t)6 << (flags & 7) : 0;
}

bool gif_walk_start(struct gif_walk *walk, struct bytes file) {
    const size_t bytes = file.size < GIF_SCREEN_BYTES ? 0 : palette_bytes(file.data[10]);
    if (file.size < GIF_SCREEN_BYTES + bytes)
        return false;
    *walk = (struct gif_walk){file, {file.data + GIF_SCREEN_BYTES, bytes}, GIF_SCREEN_BYTES + bytes};
    return true;
}

static enum gif_block_kind kind_of_extension(struct bytes block) {
    if (block.size >= 8 && block.data[1] == 0xf9 && block.data[2] >= 4)
        return GIF_CONTROL;
    return block.size >= 19 && !memcmp(block.data + 1, "\377\13NETSCAPE2.0\3\1", 15) ? GIF_LOOP : GIF_OTHER;
}

bool gif_walk_next(struct gif_walk *walk, struct gif_block *block) {
    const uint8_t *data = walk->file.data;
    const size_t size = walk->file.size;
    while (walk->at < size && data[walk->at] != ',' && data[walk->at] != '!' && !walk->has_ended)
        walk->has_ended = data[walk->at++] == ';';
    if (walk->at >= size || walk->has_ended)
        return false;
    const size_t start = walk->at;
    const bool is_image = data[start] == ',';
    const size_t colors =
        is_image && size - start >= GIF_DESCRIPTOR_BYTES ? palette_bytes(data[start + 9]) : 0;
    size_t at = start + (is_image ? GIF_DESCRIPTOR_BYTES + colors + 1 : 2);
    if (at > size)
        return false;
    while (at < size && data[at])
        at += 1 + (size_t)data[at];
    walk->at = MIN(at + 1, size);
    const struct bytes bytes = {data + start, walk->at - start};
    *block = (struct gif_block){is_image ? GIF_IMAGE : kind_of_extension(bytes),
                                bytes,
                                {colors ? data + start + GIF_DESCRIPTOR_BYTES : NULL, colors},
                                at < size};
    return true;
}
