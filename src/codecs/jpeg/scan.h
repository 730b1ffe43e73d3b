/* A scan's coefficients, a batch of MCUs at a time. It reads sound data only. */
#ifndef CODECS_JPEG_SCAN_H
#define CODECS_JPEG_SCAN_H

#include "codecs/jpeg/lanes.h"

/* MCUs that follow each other in memory, laid out as `struct mcu_layout` says. */
struct stretch {
    int16_t *first;
    int32_t count;
};

struct batch {
    int32_t count; /* of MCUs, in all the stretches */
    struct stretch stretches[LANES];
    struct track track;
};

struct scan {
    lanes_runner *run_lanes;
    int32_t lane_places;
    int32_t next_mcu, end_mcu, mcu_count;
    int32_t restart_interval, until_restart;
    int32_t last_dc[COMPONENTS];
    size_t bit;      /* in the window, where the next MCU starts */
    double mcu_bits; /* what an MCU is expected to take */
    struct huffman_tables tables;
    struct scan_bytes bytes;
};

/* The data starts `offset` past the source's next byte. It is read as far as `end_mcu`. */
void scan_open(struct scan *scan, const struct frame *frame, const struct source *source, size_t offset,
               int32_t end_mcu, lanes_runner *run_lanes);
void batch_init(struct batch *batch, const struct scan *scan);
/* Reads at least one MCU. Fails at anything that libjpeg might warn of or read otherwise. */
bool scan_read(struct scan *scan, struct batch *batch);

#endif
