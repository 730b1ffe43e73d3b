/* Has libjpeg append what it writes to a buffer. jpeg_mem_dest() would leak its memory after a failure. */
#ifndef CODECS_JPEG_SINK_H
#define CODECS_JPEG_SINK_H

#include "base/buffer.h"
#include "codecs/jpeg/errors.h"

struct jpeg_sink {
    struct jpeg_destination_mgr manager;
    struct buffer *output;
};

/* Returns the `dest` of a compressor whose `err` is from jpeg_errors_init(). */
struct jpeg_destination_mgr *jpeg_sink_init(struct jpeg_sink *sink, struct buffer *output);

#endif
