/* The least that a JPEG-to-JPEG job can cost: libjpeg-turbo decodes each file, and encodes a corner of it
 * with a short side of 256, with no resize between. Usage: floor FOLDER FILE... */
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

enum { SHORT_SIDE = 256, QUALITY = 95 };

static void convert(FILE *input, FILE *output) {
    struct jpeg_decompress_struct decoder;
    struct jpeg_compress_struct encoder;
    struct jpeg_error_mgr errors;
    decoder.err = encoder.err = jpeg_std_error(&errors);
    jpeg_create_decompress(&decoder);
    jpeg_stdio_src(&decoder, input);
    jpeg_read_header(&decoder, TRUE);
    jpeg_start_decompress(&decoder);

    const JDIMENSION width = decoder.output_width, height = decoder.output_height,
                     shorter = width < height ? width : height;
    jpeg_create_compress(&encoder);
    jpeg_stdio_dest(&encoder, output);
    encoder.image_width = shorter > SHORT_SIDE ? width * SHORT_SIDE / shorter : width;
    encoder.image_height = shorter > SHORT_SIDE ? height * SHORT_SIDE / shorter : height;
    encoder.input_components = decoder.output_components;
    encoder.in_color_space = decoder.out_color_space;
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, QUALITY, TRUE);
    jpeg_start_compress(&encoder, TRUE);

    JSAMPROW row = malloc((size_t)width * (size_t)decoder.output_components);
    while (decoder.output_scanline < height) {
        jpeg_read_scanlines(&decoder, &row, 1);
        if (encoder.next_scanline < encoder.image_height)
            jpeg_write_scanlines(&encoder, &row, 1);
    }
    jpeg_finish_compress(&encoder);
    jpeg_destroy_compress(&encoder);
    jpeg_destroy_decompress(&decoder);
    free(row);
}

int main(int argc, char **argv) {
    for (int index = 2; index < argc; index++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%d.jpg", argv[1], index);
        FILE *input = fopen(argv[index], "rb"), *output = fopen(path, "wb");
        if (!input || !output) {
            perror(input ? path : argv[index]);
            exit(1);
        }
        convert(input, output);
        fclose(input);
        fclose(output);
    }
    return 0;
}
