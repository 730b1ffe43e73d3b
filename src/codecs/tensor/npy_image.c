/* A .npy array of rank 2 to 4 as one image or a batch of them. */
#include <inttypes.h>

#include "base/limits.h"
#include "codecs/codec.h"
#include "codecs/tensor/npy.h"

struct npy_decoder {
    struct decoder decoder;
    struct source *source;
    struct npy_header header;
    struct buffer ordered, interleaved;
};

/* Such as (100, 28, 28). A few bands, or any number behind two equal sides, are plainly channels. */
static bool may_be_planes(const int64_t dims[3]) {
    enum { FEW_BANDS = 16 };
    if (dims[2] <= 4 || (dims[0] == dims[1] && dims[1] != dims[2]))
        return false;
    return dims[2] > FEW_BANDS || dims[2] == dims[1] || (dims[0] <= 4 && dims[2] >= dims[1]);
}

bool layout_settle(enum layout *layout, const int64_t dims[3], samepix_error *error) {
    if (!*layout && dims[0] > 4 && may_be_planes(dims))
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the array may be %" PRId64 " planes or grey images, or one image of %" PRId64
                    " channels; add --input-layout chw for the first, or --input-layout hwc",
                    dims[0], dims[2]);
    if (!*layout)
        *layout = dims[0] <= 4 && dims[2] > 4 && may_be_planes(dims) ? LAYOUT_CHW : LAYOUT_HWC;
    return true;
}

static bool open_array(struct decoder *decoder, struct source *source, const struct decode_options *options,
                       samepix_error *error) {
    struct npy_decoder *npy = (struct npy_decoder *)decoder;
    npy->source = source;
    if (!npy_read_header(source, &npy->header, error))
        return false;
    const struct tensor *tensor = &npy->header.tensor;
    if (tensor->rank < 2 || (tensor->rank > 4 && !options->joins_leading_axes))
        return fail(error, SAMEPIX_BAD_INPUT, "the array has %d %s; an image has 2 or 3, and a batch has 4",
                    tensor->rank, tensor->rank == 1 ? "axis" : "axes");
    if (!npy->header.data_bytes)
        return fail(error, SAMEPIX_BAD_INPUT, "the array is empty");

    struct image *image = &decoder->image;
    image->rank = MIN(tensor->rank, 4);
    const int64_t *dims = tensor->dims;
    for (image->count = 1; dims + 3 < tensor->dims + tensor->rank; dims++)
        image->count *= *dims;
    enum layout layout = options->layout;
    if (tensor->rank > 2 && !layout_settle(&layout, dims, error))
        return false;
    image->planar = layout == LAYOUT_CHW;
    const int64_t *size = tensor->rank > 2 && image->planar ? dims + 1 : dims;
    const int64_t channels = tensor->rank == 2 ? 1 : dims[image->planar ? 0 : 2];
    image->picture.shape = (samepix_shape){side_from_real((double)size[1]), side_from_real((double)size[0]),
                                           (int32_t)MIN(channels, INT32_MAX), tensor->type};
    image->picture.model = model_for_channels(image->picture.shape.channels);
    return check_pixel_count(size[1], size[0], options->max_pixels, "the image", error) &&
           check_shape(image->picture.shape, "the image", error) &&
           npy_check_length(source, &npy->header, error);
}

static bool read_array(struct decoder *decoder, samepix_window window, samepix_error *error) {
    struct npy_decoder *npy = (struct npy_decoder *)decoder;
    struct image *image = &decoder->image;
    const samepix_shape shape = image->picture.shape;
    struct tensor tensor;
    if (!npy_read_data(npy->source, &npy->header, &npy->ordered, &tensor, error))
        return false;
    image->pixels = tensor.data;
    if (!image->planar || shape.channels == 1)
        return true;
    if (!buffer_reserve(&npy->interleaved, npy->header.data_bytes, error))
        return false;
    tensor = (struct tensor){
        shape.type, 4, {image->count, shape.channels, shape.height, shape.width}, tensor.data};
    tensor_transpose(&tensor, (const int[]){0, 2, 3, 1}, npy->interleaved.data);
    image->pixels = npy->interleaved.data;
    return true;
}

static void close_array(struct decoder *decoder) {
    struct npy_decoder *npy = (struct npy_decoder *)decoder;
    buffer_free(&npy->ordered);
    buffer_free(&npy->interleaved);
}

static bool is_array(const uint8_t *bytes, size_t size) {
    return has_magic(bytes, size, 0, "\223NUMPY");
}

const struct codec npy_codec = {
    .title = "NumPy",
    .extension = "npy",
    .types = EVERY_TYPE & ~TYPE_BIT(SAMEPIX_BF16),
    .probe = is_array,
    .decoder_bytes = sizeof(struct npy_decoder),
    .open = open_array,
    .start = read_array,
    .close = close_array,
    .write_header = npy_write_header,
};
