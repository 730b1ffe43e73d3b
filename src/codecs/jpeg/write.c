/* libjpeg supplies the standard's tables. It also writes the scan on processors where it is the faster. */
#include "codecs/codec.h"
#include "codecs/jpeg/encoder.h"
#include "codecs/jpeg/segments.h"
#include "codecs/jpeg/sink.h"

enum { ROWS_AT_ONCE = 16, ICC_PIECE_BYTES = 65519, MAX_CODE_BYTES = LONGEST_CODE + 256 };

struct jpeg_writer {
    struct jpeg_compress_struct info;
    struct jpeg_errors errors;
    struct jpeg_sink sink;
    struct frame frame;
    uint8_t codes[2][2][MAX_CODE_BYTES]; /* of luma and chroma: DC, AC */
};

static bool append_marker(enum marker marker, struct buffer *output, samepix_error *error) {
    return buffer_append(output, (const uint8_t[]){0xff, (uint8_t)marker}, 2, error);
}

static bool append_profile(const struct picture *picture, struct buffer *output, samepix_error *error) {
    const size_t count = DIVIDE_UP(picture->icc_size, ICC_PIECE_BYTES);
    for (size_t index = 0; index < count && count <= MAX_ICC_PIECES; index++) {
        const size_t start = index * ICC_PIECE_BYTES;
        uint8_t head[sizeof ICC_PREFIX + 2] = ICC_PREFIX;
        head[sizeof ICC_PREFIX] = (uint8_t)(index + 1);
        head[sizeof ICC_PREFIX + 1] = (uint8_t)count;
        if (!jpeg_append_segment(
                MARKER_APP_0 + 2, (struct bytes){head, sizeof head},
                (struct bytes){picture->icc + start, MIN(picture->icc_size - start, ICC_PIECE_BYTES)}, output,
                error))
            return false;
    }
    return true;
}

static bool append_start(const struct picture *picture, struct buffer *output, samepix_error *error) {
    /* Version 1.01, square pixels, no thumbnail. */
    static const uint8_t jfif[] = {'J', 'F', 'I', 'F', 0, 1, 1, 0, 0, 1, 0, 1, 0, 0};
    return append_marker(MARKER_START_OF_IMAGE, output, error) &&
           jpeg_append_segment(MARKER_APP_0, (struct bytes){jfif, sizeof jfif}, (struct bytes){0}, output,
                               error) &&
           jpeg_append_orientation(picture, output, error) && append_profile(picture, output, error);
}

static bool append_table(enum marker marker, int name, const uint8_t *table, size_t size,
                         struct buffer *output, samepix_error *error) {
    return jpeg_append_segment((int)marker, (struct bytes){&(uint8_t){(uint8_t)name}, 1},
                               (struct bytes){table, size}, output, error);
}

/* In libjpeg's order. */
static bool append_header(const struct frame *frame, struct buffer *output, samepix_error *error) {
    const size_t count = (size_t)frame->component_count;
    const int tables = MIN(frame->component_count, 2);
    const uint8_t shape[] = {8,
                             (uint8_t)(frame->height >> 8),
                             (uint8_t)frame->height,
                             (uint8_t)(frame->width >> 8),
                             (uint8_t)frame->width,
                             (uint8_t)count},
                  in_frame[] = {1, (uint8_t)(frame->across << 4 | frame->down), 0, 2, 0x11, 1, 3, 0x11, 1},
                  in_scan[] = {(uint8_t)count, 1, 0, 2, 0x11, 3, 0x11},
                  whole_blocks[] = {0, BLOCK_SIZE - 1, 0};
    bool done = true;
    for (int table = 0; done && table < tables; table++) {
        uint8_t quantizers[BLOCK_SIZE];
        for (int place = 0; place < BLOCK_SIZE; place++)
            quantizers[place] = (uint8_t)frame->components[table].quantizers[place];
        done = append_table(MARKER_QUANTIZERS, table, quantizers, sizeof quantizers, output, error);
    }
    done = done && jpeg_append_segment(MARKER_BASELINE_FRAME, (struct bytes){shape, sizeof shape},
                                       (struct bytes){in_frame, 3 * count}, output, error);
    for (int index = 0; done && index < 2 * tables; index++) {
        const struct component *component = &frame->components[index / 2];
        const uint8_t *codes = index % 2 ? component->ac_codes : component->dc_codes;
        done = append_table(MARKER_HUFFMAN_TABLES, index % 2 << 4 | index / 2, codes,
                            LONGEST_CODE + count_codes(codes), output, error);
    }
    return done && jpeg_append_segment(MARKER_START_OF_SCAN, (struct bytes){in_scan, 1 + 2 * count},
                                       (struct bytes){whole_blocks, sizeof whole_blocks}, output, error);
}

static const uint8_t *copy_codes(const JHUFF_TBL *table, uint8_t *codes) {
    memcpy(codes, table->bits + 1, LONGEST_CODE);
    memcpy(codes + LONGEST_CODE, table->huffval, sizeof table->huffval);
    return codes;
}

static void describe_frame(struct jpeg_writer *writer) {
    const struct jpeg_compress_struct *info = &writer->info;
    writer->frame =
        (struct frame){(int32_t)info->image_width, (int32_t)info->image_height, info->num_components,
                       info->comp_info[0].h_samp_factor, info->comp_info[0].v_samp_factor};
    for (int index = 0; index < COMPONENTS; index++) {
        const int table = MIN(index, 1);
        struct component *component = &writer->frame.components[index];
        for (int place = 0; place < BLOCK_SIZE; place++)
            component->quantizers[place] = info->quant_tbl_ptrs[table]->quantval[zigzag_order[place]];
        component->dc_codes = copy_codes(info->dc_huff_tbl_ptrs[table], writer->codes[table][0]);
        component->ac_codes = copy_codes(info->ac_huff_tbl_ptrs[table], writer->codes[table][1]);
    }
}

static void write_with_libjpeg(struct jpeg_writer *writer, const struct image *image, struct buffer *output) {
    struct jpeg_compress_struct *info = &writer->info;
    info->dest = jpeg_sink_init(&writer->sink, output);
    info->write_JFIF_header = FALSE;
    jpeg_start_compress(info, TRUE);
    /* The output has its first marker already. */
    info->dest->next_output_byte -= 2;
    info->dest->free_in_buffer += 2;
    while (info->next_scanline < info->image_height) {
        JSAMPROW rows[ROWS_AT_ONCE];
        JDIMENSION count = MIN(ROWS_AT_ONCE, info->image_height - info->next_scanline);
        for (JDIMENSION row = 0; row < count; row++)
            rows[row] =
                (JSAMPROW)image->pixels + (info->next_scanline + row) * row_bytes(image->picture.shape);
        jpeg_write_scanlines(info, rows, count);
    }
    jpeg_finish_compress(info);
}

static bool compress(struct jpeg_writer *writer, const struct image *image,
                     const struct encode_options *options, struct buffer *output, samepix_error *error) {
    struct jpeg_compress_struct *info = &writer->info;
    const samepix_shape shape = image->picture.shape;
    if (setjmp(writer->errors.escape))
        return false;
    jpeg_create_compress(info);
    info->image_width = (JDIMENSION)shape.width;
    info->image_height = (JDIMENSION)shape.height;
    info->input_components = shape.channels;
    info->in_color_space = shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(info);
    jpeg_set_quality(info, options->quality, TRUE);
    if (shape.channels == 3) {
        info->comp_info[0].h_samp_factor = options->subsampling == SUBSAMPLING_444 ? 1 : 2;
        info->comp_info[0].v_samp_factor = options->subsampling == SUBSAMPLING_420 ? 2 : 1;
    }
    const struct jpeg_kernels *kernels = jpeg_kernels_for(options->isa);
    /* libjpeg also has the words for an image that is too large. */
    if (!kernels || MAX(shape.width, shape.height) > MAX_JPEG_SIDE) {
        write_with_libjpeg(writer, image, output);
        return true;
    }
    describe_frame(writer);
    return append_header(&writer->frame, output, error) &&
           jpeg_encode_scan(&writer->frame, image->pixels, kernels->encoding, output, error) &&
           append_marker(MARKER_END_OF_IMAGE, output, error);
}

bool jpeg_encode(const struct image *image, const struct encode_options *options, struct buffer *output,
                 samepix_error *error) {
    struct jpeg_writer writer = {.errors.error = error};
    writer.info.err = jpeg_errors_init(&writer.errors);
    const bool written =
        append_start(&image->picture, output, error) && compress(&writer, image, options, output, error);
    jpeg_destroy_compress(&writer.info);
    return written;
}
