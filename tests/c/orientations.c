/* Prints the orientation that Pillow, OpenCV and torchvision would each find in a file. */
#include <stdio.h>

#include "codecs/codec.h"

int main(int argc, char **argv) {
    samepix_error error = {.message = "usage: orientations FILE"};
    struct source source = {0};
    struct decoder *decoder =
        argc == 2 && source_open(&source, argv[1], &error)
            ? decoder_open(&source, &(struct decode_options){.max_pixels = INT32_MAX}, &error)
            : NULL;
    if (decoder) {
        const uint8_t *found = decoder->image.picture.orientations;
        printf("%d %d %d\n", MAX(found[READER_PILLOW], 1), MAX(found[READER_OPENCV], 1),
               MAX(found[READER_TORCHVISION], 1));
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    const int status = !decoder;
    decoder_close(decoder);
    source_free(&source);
    return status;
}
