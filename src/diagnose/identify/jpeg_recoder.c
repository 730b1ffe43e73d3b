#include "diagnose/identify/jpeg_recoder.h"

#include <stdlib.h>

#include "codecs/jpeg/sink.h"

struct jpeg_recoder {
    struct jpeg_compress_struct encoder;
    struct jpeg_decompress_struct file, decoder;
    struct jpeg_errors errors;
    struct jpeg_sink sink;
    struct buffer coded;
    const uint8_t *bytes;
    size_t size;
};

static void describe_input(struct jpeg_recoder *recoder) {
    recoder->encoder.input_components = recoder->file.num_components;
    recoder->encoder.in_color_space = recoder->file.out_color_space;
}

static bool has_encoder_tables(const struct jpeg_recoder *recoder) {
    for (int index = 0; index < recoder->file.num_components; index++) {
        const int slot = recoder->file.comp_info[index].quant_tbl_no;
        const JQUANT_TBL *own =
            slot >= 0 && slot < NUM_QUANT_TBLS ? recoder->file.quant_tbl_ptrs[slot] : NULL;
        if (!own || memcmp(own->quantval, recoder->encoder.quant_tbl_ptrs[index > 0]->quantval,
                           sizeof own->quantval) != 0)
            return false;
    }
    return true;
}

static bool find_subsampling(const struct jpeg_decompress_struct *file, enum subsampling *subsampling) {
    if (file->num_components == 1)
        return true;
    const jpeg_component_info *parts = file->comp_info;
    const int across = parts[0].h_samp_factor, down = parts[0].v_samp_factor;
    *subsampling = across == 1 ? SUBSAMPLING_444 : down == 1 ? SUBSAMPLING_422 : SUBSAMPLING_420;
    return file->jpeg_color_space == JCS_YCbCr && across <= 2 && down <= across &&
           parts[1].h_samp_factor * parts[1].v_samp_factor * parts[2].h_samp_factor *
                   parts[2].v_samp_factor ==
               1;
}

static void find_settings(struct jpeg_recoder *recoder, struct jpeg_settings *settings) {
    *settings = (struct jpeg_settings){recoder->file.max_v_samp_factor * JPEG_BLOCK_SIDE};
    describe_input(recoder);
    jpeg_set_defaults(&recoder->encoder);
    for (int quality = 1; quality <= 100 && !settings->is_standard; quality++) {
        jpeg_set_quality(&recoder->encoder, quality, TRUE);
        settings->options.quality = quality;
        settings->is_standard =
            has_encoder_tables(recoder) && find_subsampling(&recoder->file, &settings->options.subsampling);
    }
}

static bool set_up(struct jpeg_recoder *recoder, struct jpeg_settings *settings) {
    if (setjmp(recoder->errors.escape))
        return false;
    jpeg_create_compress(&recoder->encoder);
    jpeg_create_decompress(&recoder->file);
    jpeg_create_decompress(&recoder->decoder);
    jpeg_mem_src(&recoder->file, recoder->bytes, recoder->size);
    jpeg_read_header(&recoder->file, TRUE);
    /* Tables may come between scans, so libjpeg wants a file read to its end before they are copied. */
    jpeg_read_coefficients(&recoder->file);
    find_settings(recoder, settings);
    jpeg_copy_critical_parameters(&recoder->file, &recoder->encoder);
    describe_input(recoder);
    recoder->encoder.dest = jpeg_sink_init(&recoder->sink, &recoder->coded);
    return true;
}

struct jpeg_recoder *jpeg_recoder_open(const uint8_t *bytes, size_t size, struct jpeg_settings *settings,
                                       samepix_error *error) {
    struct jpeg_recoder *recoder = calloc(1, sizeof *recoder);
    if (!recoder) {
        (void)fail_memory(error);
        return NULL;
    }
    recoder->encoder.err = recoder->file.err = recoder->decoder.err = jpeg_errors_init(&recoder->errors);
    recoder->errors.error = error;
    recoder->bytes = bytes;
    recoder->size = size;
    if (set_up(recoder, settings))
        return recoder;
    jpeg_recoder_close(recoder);
    return NULL;
}

void jpeg_recoder_close(struct jpeg_recoder *recoder) {
    if (!recoder)
        return;
    jpeg_destroy_compress(&recoder->encoder);
    jpeg_destroy_decompress(&recoder->file);
    jpeg_destroy_decompress(&recoder->decoder);
    buffer_free(&recoder->coded);
    free(recoder);
}

static JSAMPROW row_at(const struct jpeg_recoder *recoder, uint8_t *pixels, JDIMENSION y) {
    return pixels + (size_t)y * recoder->file.image_width * (size_t)recoder->file.num_components;
}

static void decode(struct jpeg_recoder *recoder, const uint8_t *bytes, size_t size, bool smooth_chroma,
                   uint8_t *pixels) {
    struct jpeg_decompress_struct *info = &recoder->decoder;
    jpeg_mem_src(info, bytes, size);
    jpeg_read_header(info, TRUE);
    info->do_fancy_upsampling = smooth_chroma;
    jpeg_start_decompress(info);
    while (info->output_scanline < info->output_height)
        jpeg_read_scanlines(info, (JSAMPROW[]){row_at(recoder, pixels, info->output_scanline)}, 1);
    jpeg_abort_decompress(info);
}

bool jpeg_recoder_read_file(struct jpeg_recoder *recoder, bool smooth_chroma, uint8_t *pixels,
                            samepix_error *error) {
    recoder->errors.error = error;
    if (setjmp(recoder->errors.escape))
        return false;
    decode(recoder, recoder->bytes, recoder->size, smooth_chroma, pixels);
    return true;
}

bool jpeg_recode(struct jpeg_recoder *recoder, bool smooth_chroma, uint8_t *pixels, int32_t height,
                 samepix_error *error) {
    struct jpeg_compress_struct *info = &recoder->encoder;
    recoder->errors.error = error;
    if (setjmp(recoder->errors.escape))
        return false;
    recoder->coded.size = 0;
    info->image_height = (JDIMENSION)height;
    jpeg_start_compress(info, TRUE);
    while (info->next_scanline < info->image_height)
        jpeg_write_scanlines(info, (JSAMPROW[]){row_at(recoder, pixels, info->next_scanline)}, 1);
    jpeg_finish_compress(info);
    decode(recoder, recoder->coded.data, recoder->coded.size, smooth_chroma, pixels);
    return true;
}
