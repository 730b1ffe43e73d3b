/* Holds samepix's JPEG decoder against libjpeg-turbo, on any bytes. */
#ifndef TESTS_JPEG_JUDGE_H
#define TESTS_JPEG_JUDGE_H

#include <stdlib.h>

#include "base/parallel.h"
#include "codecs/codec.h"
#include "codecs/jpeg/baseline.h"
#include "codecs/jpeg/errors.h"
#include "codecs/jpeg/header.h"

enum { MAX_JUDGED_PIXELS = 1 << 21 };
enum verdict { VERDICT_WRONG, VERDICT_HANDED_BACK, VERDICT_EQUAL };

struct trial {
    struct bytes file;
    uint8_t margins[4]; /* left, right, top and bottom, in 512ths of the image */
    int32_t row_step;
    samepix_isa isa;
    int helpers;
    bool allow_truncated;
    enum verdict verdict;
};

static inline samepix_window trial_window(const struct trial *trial, int32_t width, int32_t height) {
    const int32_t x = width * trial->margins[0] / 512, y = height * trial->margins[2] / 512;
    return (samepix_window){x, y, width - x - width * trial->margins[1] / 512,
                            height - y - height * trial->margins[3] / 512};
}

struct judge {
    struct jpeg_decompress_struct info;
    struct jpeg_errors errors;
    samepix_error error;
    uint8_t *expected, *room, *profile;
    struct buffer own_profile;
    struct baseline *baseline;
};

static inline bool profiles_agree(struct judge *judge, const struct segments *segments) {
    struct picture picture = {0};
    unsigned size = 0;
    jpeg_read_icc_profile(&judge->info, &judge->profile, &size);
    return segments_describe(segments, &picture, &judge->own_profile, &judge->error) &&
           bytes_equal((struct bytes){judge->profile, size}, bytes_of_buffer(&judge->own_profile));
}

/* libjpeg reads whole rows from the top, and only as far as ours has got. */
static inline enum verdict compare_rows(struct judge *judge, const struct trial *trial,
                                        const struct frame *frame, const struct segments *segments,
                                        samepix_window window) {
    struct jpeg_decompress_struct *info = &judge->info;
    const size_t channels = (size_t)frame->component_count;
    uint64_t end;
    info->err = jpeg_errors_init(&judge->errors);
    judge->errors.error = &judge->error;
    if (setjmp(judge->errors.escape))
        return VERDICT_WRONG;
    jpeg_create_decompress(info);
    jpeg_mem_src(info, trial->file.data, trial->file.size);
    jpeg_save_markers(info, JPEG_APP0 + 2, 0xffff);
    jpeg_read_header(info, TRUE);
    jpeg_start_decompress(info);
    if (info->output_width != (JDIMENSION)frame->width || info->output_height != (JDIMENSION)frame->height ||
        info->output_components != frame->component_count || !profiles_agree(judge, segments))
        return VERDICT_WRONG;
    for (int32_t y = window.y; y < window.y + window.height; y += trial->row_step) {
        const uint8_t *row = baseline_read(judge->baseline, y, judge->room);
        if (!row)
            return VERDICT_HANDED_BACK;
        while (info->output_scanline <= (JDIMENSION)y)
            jpeg_read_scanlines(info, &judge->expected, 1);
        if (judge->errors.saw_damage ||
            memcmp(row, judge->expected + (size_t)window.x * channels, (size_t)window.width * channels) != 0)
            return VERDICT_WRONG;
    }
    return baseline_finish(judge->baseline, &end) ? VERDICT_EQUAL : VERDICT_HANDED_BACK;
}

static inline void judge_baseline(void *context, int64_t index, int thread) {
    struct trial *trial = context;
    const struct jpeg_kernels *kernels = jpeg_kernels_for(trial->isa);
    struct source source = {0};
    struct frame frame;
    struct segments segments;
    size_t offset;
    trial->verdict = VERDICT_HANDED_BACK;
    if (!kernels || !jpeg_codec.probe(trial->file.data, trial->file.size) ||
        header_read(trial->file, &frame, &segments, &offset) != HEADER_ORDINARY ||
        (int64_t)frame.width * frame.height > MAX_JUDGED_PIXELS)
        return;
    const samepix_window window = trial_window(trial, frame.width, frame.height);
    const size_t row_bytes = (size_t)frame.width * (size_t)frame.component_count;
    source_open_memory(&source, trial->file.data, trial->file.size);
    struct judge judge = {
        .expected = malloc(row_bytes),
        .room = malloc(row_bytes),
        .baseline = baseline_start(&frame, &source, offset, window, kernels->decoding, trial->helpers)};
    trial->verdict = compare_rows(&judge, trial, &frame, &segments, window);
    baseline_free(judge.baseline);
    jpeg_destroy_decompress(&judge.info);
    buffer_free(&judge.own_profile);
    free(judge.expected);
    free(judge.room);
    free(judge.profile);
}

/* All that the codec gives: its rows unless it fails, and what it says. */
static inline struct buffer transcribe(const struct trial *trial, bool only_libjpeg) {
    const struct decode_options options = {
        .max_pixels = MAX_JUDGED_PIXELS, .allow_truncated = trial->allow_truncated, .isa = trial->isa};
    struct source source = {0};
    struct buffer text = {0};
    samepix_error error = {0}, unread;
    source_open_memory(&source, trial->file.data, trial->file.size);
    struct decoder *decoder = decoder_open(&source, &options, &error);
    if (!decoder)
        return text;
    const samepix_shape shape = decoder->image.picture.shape;
    const samepix_window window = trial_window(trial, shape.width, shape.height);
    uint8_t *room = malloc(row_bytes(shape));
    /* Only libjpeg scales, so asking for a scale of 1 gives it the file. */
    bool is_read =
        (!only_libjpeg || decoder_shrink(decoder, 1, &error)) && decoder_start(decoder, window, &error);
    for (int32_t y = window.y; is_read && y < window.y + window.height; y += trial->row_step) {
        const uint8_t *row = decoder_read(decoder, y, room, &error);
        is_read = row && buffer_append(&text, row, (size_t)window.width * pixel_bytes(shape), &error);
    }
    is_read = is_read && decoder_finish(decoder, room, &error);
    text.size = is_read ? text.size : 0;
    buffer_printf(&text, &unread, "%s, %s, %d", is_read ? "" : error.message,
                  decoder->warning ? decoder->warning : "", decoder->notices.count);
    decoder_close(decoder);
    free(room);
    return text;
}

/* Our decoder's rows must be libjpeg's, and the codec as a whole must behave as with libjpeg alone. */
static inline enum verdict judge_jpeg(struct trial trial) {
    if (!jpeg_codec.probe(trial.file.data, trial.file.size))
        return VERDICT_HANDED_BACK;
    parallel_for(1 + trial.helpers, 1, judge_baseline, &trial);
    struct buffer actual = transcribe(&trial, false), expected = transcribe(&trial, true);
    const bool agree = bytes_equal(bytes_of_buffer(&actual), bytes_of_buffer(&expected));
    buffer_free(&actual);
    buffer_free(&expected);
    return agree ? trial.verdict : VERDICT_WRONG;
}

#endif
