#include "codecs/jpeg/sink.h"

enum { OUTPUT_STEP = 1 << 16 };

static struct buffer *output_of(j_compress_ptr info) {
    return ((struct jpeg_sink *)info->dest)->output;
}

static void offer_room(j_compress_ptr info) {
    struct buffer *output = output_of(info);
    if (!buffer_reserve(output, output->size + OUTPUT_STEP, ((struct jpeg_errors *)info->err)->error))
        jpeg_escape(info->err);
    info->dest->next_output_byte = output->data + output->size;
    info->dest->free_in_buffer = output->capacity - output->size;
}

static boolean take_full_room(j_compress_ptr info) {
    output_of(info)->size = output_of(info)->capacity;
    offer_room(info);
    return TRUE;
}

static void take_rest(j_compress_ptr info) {
    output_of(info)->size = output_of(info)->capacity - info->dest->free_in_buffer;
}

struct jpeg_destination_mgr *jpeg_sink_init(struct jpeg_sink *sink, struct buffer *output) {
    *sink = (struct jpeg_sink){{NULL, 0, offer_room, take_full_room, take_rest}, output};
    return &sink->manager;
}
