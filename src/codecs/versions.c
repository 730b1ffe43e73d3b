#include <libdeflate.h>
#include <stdio.h>

#include "codecs/codec.h"
#include "codecs/icc/transform.h"

static size_t describe(const char *library, bool (*find_release)(char *, size_t), char *text,
                       size_t capacity) {
    char release[32];
    const int length = snprintf(text, capacity, "%s %s, ", library,
                                !find_release                           ? "not built in"
                                : find_release(release, sizeof release) ? release
                                                                        : "not found");
    return MIN((size_t)length, capacity - 1);
}

struct codec_libraries codecs_describe_libraries(void) {
    struct codec_libraries list;
    size_t length = 0;
    for (enum format format = FORMAT_UNKNOWN; format < FORMAT_COUNT; format++)
        if (codec_of(format)->library)
            length += describe(codec_of(format)->library, codec_of(format)->find_release, list.text + length,
                               sizeof list.text - length);
    length += describe("Little CMS", transform_find_release, list.text + length, sizeof list.text - length);
    snprintf(list.text + length, sizeof list.text - length, "libdeflate %s", LIBDEFLATE_VERSION_STRING);
    return list;
}
