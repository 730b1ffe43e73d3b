/* Decodes WebP and TIFF files with their libraries alone, and keeps nothing: the least that reading them
 * takes. */
#include <stdio.h>
#include <string.h>

#include <tiffio.h>
#include <webp/decode.h>

static uint8_t file[1 << 26], pixels[1 << 28];

static int decode_webp(const char *path) {
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return 0;
    const size_t size = fread(file, 1, sizeof file, stream);
    int width, height;
    fclose(stream);
    return WebPGetInfo(file, size, &width, &height) &&
           WebPDecodeRGBInto(file, size, pixels, sizeof pixels, 3 * width);
}

static int decode_tiff(const char *path) {
    TIFF *tiff = TIFFOpen(path, "r");
    if (!tiff)
        return 0;
    int done = 1;
    for (uint32_t strip = 0; done && strip < TIFFNumberOfStrips(tiff); strip++)
        done = TIFFReadEncodedStrip(tiff, strip, pixels, sizeof pixels) > 0;
    TIFFClose(tiff);
    return done;
}

int main(int argc, char **argv) {
    for (int index = 1; index < argc; index++)
        if (!(strstr(argv[index], ".webp") ? decode_webp : decode_tiff)(argv[index]))
            return 1;
    return 0;
}
