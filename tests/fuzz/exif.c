#include "codecs/exif.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct bytes block = {data, size};
    struct picture picture;
    picture_find_orientations(&picture, &(struct orientation_blocks){block, block, block, block});
    for (int reader = 0; reader < READER_COUNT; reader++)
        require(picture.orientations[reader] <= 8);
    return 0;
}
