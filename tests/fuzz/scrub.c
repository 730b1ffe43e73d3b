/* A scrubbed file has the pixels, orientation and profile of the original, and nothing more to lose. */
#include "codecs/scrub/scrub.h"
#include "codecs/metadata.h"
#include "target.h"

struct reading {
    struct source source;
    struct buffer storage;
    struct decoder *decoder;
};

static bool read_whole(struct bytes file, struct reading *reading) {
    samepix_error error;
    source_open_memory(&reading->source, file.data, file.size);
    reading->decoder =
        decoder_open(&reading->source, &(struct decode_options){.max_pixels = 1 << 14}, &error);
    return reading->decoder && decoder_read_whole(reading->decoder, &reading->storage, &error);
}

static void reading_free(struct reading *reading) {
    decoder_close(reading->decoder);
    buffer_free(&reading->storage);
    source_free(&reading->source);
}

static void require_alike(const struct image *before, const struct image *after, bool strip) {
    const struct picture *a = &before->picture, *b = &after->picture;
    require(!memcmp(&a->shape, &b->shape, sizeof a->shape) && a->model == b->model &&
            !memcmp(a->palette, b->palette, sizeof a->palette) && a->has_key == b->has_key &&
            !memcmp(before->pixels, after->pixels, image_total_bytes(before)));
    require(a->orientation <= 1 || a->orientation == b->orientation);
    require(b->icc_size == (!strip && profile_describes(a, a->model) ? a->icc_size : 0));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const bool strip = size % 4 == 0;
    struct buffer once = {0}, twice = {0};
    struct reading before = {0}, after = {0};
    samepix_error error;
    bool is_cut;
    require(image_scrub((struct bytes){data, size}, strip, &once, &is_cut, &error) && (is_cut || !once.size));
    if (is_cut && read_whole((struct bytes){data, size}, &before)) {
        require(read_whole(bytes_of_buffer(&once), &after));
        require_alike(&before.decoder->image, &after.decoder->image, strip);
        require(image_scrub(bytes_of_buffer(&once), strip, &twice, &is_cut, &error) && is_cut &&
                twice.size == once.size);
    }
    reading_free(&before);
    reading_free(&after);
    buffer_free(&once);
    buffer_free(&twice);
    return 0;
}
