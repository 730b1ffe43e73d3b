#include "codecs/exif.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    require((unsigned)exif_orientation(data, size) <= 8 && (unsigned)xmp_orientation(data, size) <= 8);
    return 0;
}
