#include "codecs/jpeg/libjpeg.h"

/* Encoders write about a dozen scans. Each one walks the whole image, however few bytes it has. */
enum { MAX_SCANS = 100 };
/* Chroma upsampling treats the edge of a decoded region as the image's, so regions get this margin. */
enum { REGION_MARGIN = 16 };

static boolean refill(j_decompress_ptr info) {
    static const JOCTET end_marker[] = {0xff, JPEG_EOI};
    struct libjpeg *jpeg = info->client_data;
    struct source *source = jpeg->source;
    if (!source_fill(source, 1, jpeg->errors.error))
        jpeg_escape(info->err);
    if (!source->available && !(jpeg->allow_truncated && info->input_scan_number)) {
        error_set(jpeg->errors.error, SAMEPIX_BAD_INPUT,
                  info->input_scan_number ? TRUNCATED_MESSAGE : "the file is truncated inside its header");
        jpeg_escape(info->err);
    }
    jpeg->input.next_input_byte = source->available ? source->next : end_marker;
    jpeg->input.bytes_in_buffer = source->available ? source->available : sizeof end_marker;
    source_skip(source, source->available);
    return TRUE;
}

static void skip_bytes(j_decompress_ptr info, long count) {
    while (count > 0) {
        if (!info->src->bytes_in_buffer)
            refill(info);
        size_t step = MIN((size_t)count, info->src->bytes_in_buffer);
        info->src->next_input_byte += step;
        info->src->bytes_in_buffer -= step;
        count -= (long)step;
    }
}

static void do_nothing(j_decompress_ptr info) {
}

static void limit_scans(j_common_ptr info) {
    struct libjpeg *jpeg = info->client_data;
    if (jpeg->info.input_scan_number <= MAX_SCANS)
        return;
    error_set(jpeg->errors.error, SAMEPIX_TOO_LARGE, "the JPEG has more than the limit of %d scans",
              MAX_SCANS);
    jpeg_escape(info->err);
}

static void list_segments(const struct jpeg_decompress_struct *info, struct segments *segments) {
    segments_init(segments);
    for (jpeg_saved_marker_ptr marker = info->marker_list; marker; marker = marker->next)
        segments_add(segments, marker->marker, (struct bytes){marker->data, marker->data_length});
}

bool libjpeg_open(struct libjpeg *jpeg, struct decoder *decoder, struct source *source,
                  const struct decode_options *options, struct segments *segments, samepix_error *error) {
    struct jpeg_decompress_struct *info = &jpeg->info;
    if (!source_fill(source, WHOLE_JPEG_BYTES, error))
        return false;
    jpeg->decoder = decoder;
    jpeg->source = source;
    jpeg->allow_truncated = options->allow_truncated;
    jpeg->input =
        (struct jpeg_source_mgr){NULL, 0, do_nothing, refill, skip_bytes, jpeg_resync_to_restart, do_nothing};
    jpeg->progress.progress_monitor = limit_scans;
    info->err = jpeg_errors_init(&jpeg->errors);
    info->client_data = jpeg;
    jpeg->errors.error = error;
    if (setjmp(jpeg->errors.escape))
        return false;
    jpeg_create_decompress(info);
    info->src = &jpeg->input;
    info->progress = &jpeg->progress;
    jpeg_save_markers(info, JPEG_APP0 + 1, 0xffff);
    jpeg_save_markers(info, JPEG_APP0 + 2, 0xffff);
    jpeg_read_header(info, TRUE);
    if (info->data_precision != 8)
        return fail(error, SAMEPIX_UNAVAILABLE, PRECISION_MESSAGE, info->data_precision);
    if (info->out_color_space == JCS_UNKNOWN)
        return fail(error, SAMEPIX_BAD_INPUT, "the JPEG has %d components; only 1, 3 or 4 make an image",
                    info->num_components);
    info->dct_method = options->dct == DCT_FAST ? JDCT_IFAST : JDCT_ISLOW;
    list_segments(info, segments);
    return true;
}

bool libjpeg_shrink(struct libjpeg *jpeg, int denominator, samepix_error *error) {
    jpeg->errors.error = error;
    if (setjmp(jpeg->errors.escape))
        return false;
    jpeg->info.scale_num = 1;
    jpeg->info.scale_denom = (unsigned)denominator;
    jpeg_calc_output_dimensions(&jpeg->info);
    return true;
}

/* libjpeg then guesses the lowest frequencies from the neighbouring blocks. */
static bool lacks_scans(const struct jpeg_decompress_struct *info) {
    enum { GUESSED_COEFFICIENTS = 10 };
    for (int component = 0; info->coef_bits && component < info->num_components; component++)
        for (int index = 1; index < GUESSED_COEFFICIENTS; index++)
            if (info->coef_bits[component][index])
                return true;
    return false;
}

/* Before 3.0, libjpeg-turbo crops the chroma of some unusual samplings too narrowly when it scales. */
static bool crops_rightly(const struct jpeg_decompress_struct *info) {
    return info->scale_num == info->scale_denom || MAX(info->max_h_samp_factor, info->max_v_samp_factor) <= 2;
}

/* libjpeg-turbo 3.0.1 changed its guesses for these. */
static bool guesses_by_release(const struct jpeg_decompress_struct *info) {
    for (int component = 0; component < info->num_components; component++)
        if (info->comp_info[component].v_samp_factor > 1 || info->comp_info[component].width_in_blocks == 2)
            return true;
    return false;
}

/* libjpeg makes up pixels where the data gives none, which the user must have asked for. */
static bool accept_damage(struct libjpeg *jpeg, const char *damage, samepix_error *error) {
    jpeg->decoder->warning = damage;
    return jpeg->allow_truncated ||
           fail(error, SAMEPIX_BAD_INPUT, "%s; --allow-truncated reads what is there", damage);
}

bool libjpeg_start(struct libjpeg *jpeg, samepix_window window, samepix_error *error) {
    struct jpeg_decompress_struct *info = &jpeg->info;
    jpeg->errors.error = error;
    if (setjmp(jpeg->errors.escape))
        return false;
    jpeg_start_decompress(info);
    if (lacks_scans(info))
        jpeg->decoder->warning = "the progressive JPEG lacks scans, and so its finest detail";
    if (lacks_scans(info) && guesses_by_release(info) &&
        !accept_damage(jpeg,
                       "the progressive JPEG lacks scans, which each release of libjpeg fills in its own way",
                       error))
        return false;
    /* Progressive files smooth blocks with their neighbours, so they are decoded whole. */
    jpeg->can_skip = !jpeg_has_multiple_scans(info) && !info->arith_code;
    JDIMENSION left = 0;
    if (jpeg->can_skip && crops_rightly(info)) {
        const int margin = info->max_h_samp_factor > 1 ? REGION_MARGIN : 0;
        left = (JDIMENSION)MAX(window.x - margin, 0);
        JDIMENSION width = MIN((JDIMENSION)(window.x + window.width + margin), info->output_width) - left;
        jpeg_crop_scanline(info, &left, &width);
    }
    jpeg->window_offset = ((size_t)window.x - left) * (size_t)info->output_components;
    return true;
}

const uint8_t *libjpeg_read(struct libjpeg *jpeg, int32_t y, uint8_t *room, samepix_error *error) {
    struct jpeg_decompress_struct *info = &jpeg->info;
    jpeg->errors.error = error;
    if (setjmp(jpeg->errors.escape))
        return NULL;
    const int32_t gap = y - (int32_t)info->output_scanline;
    if (jpeg->can_skip && gap > REGION_MARGIN)
        jpeg_skip_scanlines(info, (JDIMENSION)(gap - (info->max_v_samp_factor > 1 ? REGION_MARGIN : 0)));
    for (JSAMPROW row = room; info->output_scanline <= (JDIMENSION)y;)
        jpeg_read_scanlines(info, &row, 1);
    if (jpeg->errors.saw_damage && !accept_damage(jpeg, "the JPEG data is damaged", error))
        return NULL;
    /* Adobe stores inks inverted, and Pillow takes every file to be Adobe's. */
    for (size_t i = 0; info->output_components == 4 && i < (size_t)info->output_width * 4; i++)
        room[i] = (uint8_t)~room[i];
    return room + jpeg->window_offset;
}

/* From the back, where it usually is. */
static bool has_end_ahead(const struct jpeg_decompress_struct *info) {
    const struct jpeg_source_mgr *input = info->src;
    if (info->unread_marker == JPEG_EOI)
        return true;
    for (size_t end = input->bytes_in_buffer; end >= 2; end--)
        if (input->next_input_byte[end - 2] == 0xff && input->next_input_byte[end - 1] == JPEG_EOI)
            return true;
    return false;
}

/* Rows that nobody wants matter only if the file is cut short, and an end marker ahead rules that out. Else
 * the last row is read, since skipping to the very end would not look at the data. */
bool libjpeg_finish(struct libjpeg *jpeg, uint8_t *room, int *marker, samepix_error *error) {
    struct jpeg_decompress_struct *info = &jpeg->info;
    if (info->output_scanline < info->output_height && !(jpeg->can_skip && has_end_ahead(info)) &&
        !libjpeg_read(jpeg, (int32_t)info->output_height - 1, room, error))
        return false;
    jpeg->source->next = info->src->next_input_byte;
    jpeg->source->available = info->src->bytes_in_buffer;
    *marker = jpeg_input_complete(info) ? JPEG_EOI : info->unread_marker;
    return true;
}

void libjpeg_close(struct libjpeg *jpeg) {
    jpeg_destroy_decompress(&jpeg->info);
}

bool libjpeg_find_release(char *text, size_t capacity) {
    const int number = LIBJPEG_TURBO_VERSION_NUMBER;
    return snprintf(text, capacity, "%d.%d.%d", number / 1000000, number / 1000 % 1000, number % 1000) > 0;
}
