/* Random JPEGs, sound and damaged, must give the same rows and warnings with our Huffman decoder as with
 * libjpeg's alone. */
#include <string.h>

#include "codecs/jpeg/huffman.h"
#include "support/random_plan.h"

enum { CASES = 1500, LONGEST_SIDE = 160, ROW_BYTES = 4 * LONGEST_SIDE };

struct file {
    unsigned char *bytes;
    unsigned long size;
};

struct decoded {
    bool finished, handed_back;
    int warnings;
    uint8_t rows[LONGEST_SIDE][ROW_BYTES];
};

static struct file draw_file(struct random *random) {
    struct file file = {0};
    struct jpeg_compress_struct info;
    struct jpeg_error_mgr errors;
    info.err = jpeg_std_error(&errors);
    jpeg_create_compress(&info);
    jpeg_mem_dest(&info, &file.bytes, &file.size);
    info.image_width = (JDIMENSION)random_from(random, 1, LONGEST_SIDE);
    info.image_height = (JDIMENSION)random_from(random, 1, LONGEST_SIDE);
    const int kind = random_from(random, 0, 3);
    info.input_components = (const int[]){1, 3, 3, 4}[kind];
    info.in_color_space = (const J_COLOR_SPACE[]){JCS_GRAYSCALE, JCS_RGB, JCS_RGB, JCS_CMYK}[kind];
    jpeg_set_defaults(&info);
    jpeg_set_quality(&info, one_in(random, 3) ? 100 : random_from(random, 1, 99), TRUE);
    info.comp_info[0].h_samp_factor = random_from(random, 1, 2);
    info.comp_info[0].v_samp_factor = random_from(random, 1, 3);
    info.optimize_coding = one_in(random, 2);
    info.restart_interval = one_in(random, 2) ? 0 : (unsigned)random_from(random, 1, 40);
    jpeg_start_compress(&info, TRUE);
    const unsigned noise = (1U << random_from(random, 0, 8)) - 1;
    while (info.next_scanline < info.image_height) {
        JSAMPLE row[ROW_BYTES];
        for (unsigned at = 0; at < ROW_BYTES; at++)
            row[at] = (JSAMPLE)(at / 3 + info.next_scanline + (random_bits(random) & noise));
        jpeg_write_scanlines(&info, &(JSAMPROW){row}, 1);
    }
    jpeg_finish_compress(&info);
    jpeg_destroy_compress(&info);
    return file;
}

static void damage_scan(struct random *random, struct file *file) {
    const unsigned char *header = memmem(file->bytes, file->size, "\xff\xda\x00", 3);
    assert(header);
    const int32_t start = (int32_t)(header - file->bytes) + 2 + header[3];
    for (int count = random_from(random, 1, 3); count; count--) {
        const size_t at = (size_t)random_from(random, start, (int32_t)file->size - 1);
        switch (random_from(random, 0, 4)) {
        case 0: file->bytes[at] ^= (unsigned char)(1 << random_from(random, 0, 7)); break;
        case 1:
            memset(file->bytes + at, 0xff, MIN((size_t)random_from(random, 1, 3), file->size - at));
            break;
        case 2: memcpy(file->bytes + at, "\xff\x00\xff\x00\xff\x00", MIN(6, file->size - at)); break;
        case 3: file->bytes[file->size - 1] = (unsigned char)random_bits(random); break;
        default: file->size = at + 1;
        }
    }
}

static void count_warning(j_common_ptr info, int level) {
    ((struct decoded *)info->client_data)->warnings += level < 0;
}

static void decode(struct file file, bool ours, JDIMENSION skipped, struct decoded *decoded) {
    static struct jpeg_decompress_struct info;
    samepix_error error;
    struct jpeg_errors errors = {.error = &error};
    memset(decoded, 0, sizeof *decoded);
    info.err = jpeg_errors_init(&errors);
    info.err->emit_message = count_warning;
    info.client_data = decoded;
    if (!setjmp(errors.escape)) {
        jpeg_create_decompress(&info);
        jpeg_mem_src(&info, file.bytes, file.size);
        jpeg_read_header(&info, TRUE);
        jpeg_start_decompress(&info);
        if (ours)
            jpeg_huffman_take_over(&info);
        jpeg_skip_scanlines(&info, skipped % info.output_height);
        while (info.output_scanline < info.output_height)
            jpeg_read_scanlines(&info, &(JSAMPROW){decoded->rows[info.output_scanline]}, 1);
        decoded->handed_back = !jpeg_huffman_is_in_charge(&info);
        decoded->finished = true;
    }
    jpeg_destroy_decompress(&info);
}

int main(void) {
    static struct decoded expected, actual;
    int handed_back = 0;
    for (int seed = 0; seed < CASES; seed++) {
        struct random random = {(uint64_t)seed};
        struct file file = draw_file(&random);
        const bool is_sound = one_in(&random, 3);
        const JDIMENSION skipped = one_in(&random, 3) ? (JDIMENSION)random_bits(&random) : 0;
        if (!is_sound)
            damage_scan(&random, &file);
        decode(file, false, skipped, &expected);
        decode(file, true, skipped, &actual);
        free(file.bytes);
        handed_back += actual.handed_back;
        if (actual.finished != expected.finished || actual.warnings != expected.warnings ||
            (is_sound && actual.handed_back) || memcmp(actual.rows, expected.rows, sizeof actual.rows) != 0) {
            printf("seed %d: %d warnings for %d, %s\n", seed, actual.warnings, expected.warnings,
                   actual.handed_back ? "handed back" : "kept");
            return 1;
        }
    }
    printf("%d files, %d handed back to libjpeg\n", CASES, handed_back);
    return !handed_back;
}
