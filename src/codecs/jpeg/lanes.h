/* Huffman decoding of several stretches of one scan at once.
 *
 * Each look-up waits for the one before, so one stretch leaves most of a processor idle. But where a later
 * stretch starts, nobody knows the state. Its lane guesses the start of an MCU, decodes rubbish, and soon
 * falls into step by itself. That is proved once the lane before it reaches one of its marks in the same
 * state. */
#ifndef CODECS_JPEG_LANES_H
#define CODECS_JPEG_LANES_H

#include "codecs/jpeg/huffman_tables.h"
#include "codecs/jpeg/scan_bytes.h"

enum { LANES = 4, MAX_MARKS = 12 };
/* A lane stops after this many places, and may need a few MCUs more. */
enum { LANE_PLACES = 160 << 10, LANE_ROOM = LANE_PLACES + 7 * STATES };

struct position {
    size_t bit;   /* in the window */
    size_t place; /* of the last coefficient */
};

struct lane {
    struct position at;
    size_t end_bit, end_place;
    size_t wiped; /* the place up to which blocks have been zeroed */
    int mark_count;
    struct position marks[MAX_MARKS];
};

/* The lanes' memory. The loop has only one register to spare, so all that it reads is here. */
struct track {
    struct table_choice choice;
    const struct huffman_tables *tables;
    const struct scan_bytes *bytes;
    _Alignas(64) int16_t coefficients[LANES * LANE_ROOM];
};

void track_init(struct track *track, const struct huffman_tables *tables, const struct scan_bytes *bytes);

/* As though an MCU had just ended at `bit`. */
void lane_start(const struct track *track, struct lane *lane, int number, size_t bit, size_t end_bit);
/* Runs neighbouring lanes until each is near its end, or a mark of the next. */
typedef void lanes_runner(struct track *track, struct lane *lanes, int count);
lanes_runner lanes_run, lanes_run_avx2;
/* Takes a lane on until it is in step with the next. Returns the place there in the next, or 0. */
size_t lane_join(struct track *track, struct lane *lane, const struct lane *next);
/* Takes it to the end of the MCU that it is in, and then on to the first that ends after `bit`. */
void lane_finish(struct track *track, struct lane *lane, size_t bit);

/* In an MCU's spare slot: not zero if a marker follows it. */
static inline size_t marker_flag_place(const struct mcu_layout *layout) {
    return layout->last_place + 1;
}

#endif
