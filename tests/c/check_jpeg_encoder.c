/* Seeded random pictures must give libjpeg-turbo's bytes, at every quality, subsampling and CPU level.
 *   check_jpeg_encoder CASES [FIRST_SEED] */
#include "base/bytes.h"
#include "codecs/codec.h"
#include "support/jpeg_pictures.h"

static bool check_case(uint64_t seed) {
    struct random random = {seed};
    const struct drawn drawn = draw_picture(&random);
    const struct encode_options options = {.quality = one_in(&random, 4) ? 100 : random_from(&random, 1, 99),
                                           .subsampling = (enum subsampling)random_from(&random, 0, 2),
                                           .isa = one_in(&random, 5) ? SAMEPIX_SCALAR : SAMEPIX_BEST_ISA};
    const struct image image = {{.shape = drawn.shape,
                                 .icc = drawn.memory.bytes,
                                 .icc_size = one_in(&random, 8) ? image_bytes(drawn.shape) : 0},
                                .pixels = drawn.memory.bytes};
    struct jpeg_compress_struct info;
    struct jpeg_error_mgr errors;
    unsigned char *expected = NULL;
    unsigned long size = 0;
    info.err = jpeg_std_error(&errors);
    jpeg_create_compress(&info);
    jpeg_mem_dest(&info, &expected, &size);
    describe_drawn(&info, drawn);
    jpeg_set_defaults(&info);
    jpeg_set_quality(&info, options.quality, TRUE);
    if (drawn.shape.channels == 3) {
        info.comp_info[0].h_samp_factor = (const int[]){2, 2, 1}[options.subsampling];
        info.comp_info[0].v_samp_factor = (const int[]){2, 1, 1}[options.subsampling];
    }
    jpeg_start_compress(&info, TRUE);
    if (image.picture.icc_size)
        jpeg_write_icc_profile(&info, image.picture.icc, (unsigned)image.picture.icc_size);
    compress_drawn(&info, drawn);

    struct buffer actual = {0};
    samepix_error error;
    const bool is_same = jpeg_encode(&image, &options, &actual, &error) &&
                         bytes_equal(bytes_of_buffer(&actual), (struct bytes){expected, size});
    if (!is_same)
        printf("seed %llu differs: %dx%dx%d, quality %d, subsampling %d\n", (unsigned long long)seed,
               drawn.shape.width, drawn.shape.height, drawn.shape.channels, options.quality,
               options.subsampling);
    buffer_free(&actual);
    free(expected);
    guarded_free(drawn.memory);
    return is_same;
}

int main(int argc, char **argv) {
    const uint64_t cases = argc > 1 ? strtoull(argv[1], NULL, 10) : 1000,
                   first = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
    int failures = 0;
    for (uint64_t seed = first; seed < first + cases && failures < 10; seed++)
        failures += !check_case(seed);
    return failures > 0;
}
