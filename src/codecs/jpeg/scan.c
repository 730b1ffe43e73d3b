#include "codecs/jpeg/scan.h"

#include <stdatomic.h>
#include <string.h>

/* A lane's usual share. The coefficients of all should stay in the second-level cache. */
enum { USUAL_LANE_PLACES = 64 << 10 };
/* The first image of a process pays for each page that it touches, and a small one gains less than that. */
enum { FIRST_LANE_PLACES = 6 << 10, SMALL_SCAN_BYTES = 1 << 18 };
/* Below this, falling into step costs more than further lanes gain. */
enum { MIN_LANE_BYTES = 1 << 10 };

void scan_open(struct scan *scan, const struct frame *frame, const struct source *source, size_t offset,
               int32_t end_mcu, lanes_runner *run_lanes) {
    static atomic_bool has_begun;
    const size_t bytes = (size_t)MAX(source_length(source) - (int64_t)offset, 0);
    memset(scan, 0, offsetof(struct scan, tables));
    scan->run_lanes = run_lanes;
    const bool is_first = !atomic_load(&has_begun) && !atomic_exchange(&has_begun, true);
    scan->lane_places = is_first && bytes < SMALL_SCAN_BYTES ? FIRST_LANE_PLACES : USUAL_LANE_PLACES;
    scan->end_mcu = end_mcu;
    scan->mcu_count = frame_mcus_across(frame) * frame_mcus_down(frame);
    scan->restart_interval = scan->until_restart = frame->restart_interval;
    scan->mcu_bits = 8.0 * (double)bytes / scan->mcu_count;
    huffman_tables_build(&scan->tables, frame, bytes);
    scan_bytes_open(&scan->bytes, source, offset, frame->restart_interval);
}

void batch_init(struct batch *batch, const struct scan *scan) {
    track_init(&batch->track, &scan->tables, &scan->bytes);
}

/* Returns more than 0xffff if the block has no tag, or the sum is no coefficient. */
ALWAYS_INLINE uint32_t sum_dc(int16_t *block, uint32_t *last) {
    enum { LIMIT = 1 << LONGEST_DC_VALUE };
    const uint32_t difference = (uint32_t)(*block - DC_TAG);
    *block = (int16_t)(*last += difference);
    return (difference + LIMIT) << (15 - LONGEST_DC_VALUE) | (*last + 0x8000);
}

ALWAYS_INLINE bool sum_stretch(struct scan *scan, struct stretch stretch, int luma_blocks, bool has_chroma) {
    const struct mcu_layout layout = scan->tables.layout;
    uint32_t luma = (uint32_t)scan->last_dc[0], blue = (uint32_t)scan->last_dc[1],
             red = (uint32_t)scan->last_dc[2], faults = 0;
    int16_t *mcu = stretch.first;
    for (int32_t index = 0; index < stretch.count; index++, mcu += layout.size) {
        for (int block = 0; block < luma_blocks; block++)
            faults |= sum_dc(mcu + block * BLOCK_SIZE, &luma);
        if (has_chroma)
            faults |= sum_dc(mcu + layout.chroma, &blue) | sum_dc(mcu + layout.chroma + BLOCK_SIZE, &red);
        if (!scan->restart_interval)
            continue;
        const bool restarts = !--scan->until_restart;
        if (restarts != mcu[marker_flag_place(&layout)] && scan->next_mcu + index + 1 < scan->mcu_count)
            return false;
        if (restarts) {
            scan->until_restart = scan->restart_interval;
            luma = blue = red = 0;
        }
    }
    scan->last_dc[0] = (int32_t)luma;
    scan->last_dc[1] = (int32_t)blue;
    scan->last_dc[2] = (int32_t)red;
    return faults <= UINT16_MAX;
}

/* Keeps the MCUs after the one at place `start`, up to the one at `end`. Their DC differences become values.
 */
static bool keep(struct scan *scan, struct batch *batch, struct stretch *stretch, size_t start, size_t end) {
    const struct mcu_layout *layout = &scan->tables.layout;
    const size_t first = start / layout->size + 1, count = end / layout->size + 1 - first;
    *stretch = (struct stretch){batch->track.coefficients + first * layout->size,
                                MIN((int32_t)count, scan->end_mcu - scan->next_mcu)};
    const bool is_sound = !layout->chroma_blocks     ? sum_stretch(scan, *stretch, 1, false)
                          : layout->luma_blocks == 1 ? sum_stretch(scan, *stretch, 1, true)
                          : layout->luma_blocks == 2 ? sum_stretch(scan, *stretch, 2, true)
                                                     : sum_stretch(scan, *stretch, 4, true);
    scan->next_mcu += stretch->count;
    batch->count += stretch->count;
    return is_sound;
}

/* Shares what is left evenly among batches, so that the last is not a short one. */
static size_t plan_bytes(const struct scan *scan) {
    const double usual_mcus = (double)scan->lane_places / (double)scan->tables.layout.size;
    const size_t most = (size_t)CLAMP(LANES * usual_mcus * scan->mcu_bits / 8, MIN_LANE_BYTES, WINDOW_BYTES);
    const size_t left = (size_t)((scan->end_mcu - scan->next_mcu) * scan->mcu_bits / 8 * 1.02) + 32;
    return left / DIVIDE_UP(left, most);
}

bool scan_read(struct scan *scan, struct batch *batch) {
    struct track *track = &batch->track;
    size_t bytes = plan_bytes(scan);
    if (!scan_bytes_advance(&scan->bytes, scan->bit / 8, bytes))
        return false;
    if (scan->bytes.has_ended)
        bytes = MIN(bytes, scan->bytes.size - FENCE_BYTES);
    const size_t start_bit = scan->bit % 8, bits = MAX(8 * bytes, start_bit + 1) - start_bit,
                 count = CLAMP(bytes / MIN_LANE_BYTES, 1, LANES);
    struct lane lanes[LANES];
    for (size_t index = 0; index < count; index++)
        lane_start(track, &lanes[index], (int)index, start_bit + bits * index / count,
                   start_bit + bits * (index + 1) / count);
    size_t start = lanes[0].at.place;
    scan->run_lanes(track, lanes, (int)count);

    batch->count = 0;
    memset(batch->stretches, 0, sizeof batch->stretches);
    /* A lane that the one before it cannot join is dropped, and so are the rest. */
    for (size_t index = 0; start && scan->next_mcu < scan->end_mcu; index++) {
        struct lane *lane = &lanes[index];
        const bool is_last = index + 1 == count;
        const size_t joint = is_last ? 0 : lane_join(track, lane, lane + 1);
        lane_finish(track, lane, is_last ? lane->end_bit : 0);
        if (!keep(scan, batch, &batch->stretches[index], start, lane->at.place))
            return false;
        scan->bit = lane->at.bit;
        start = joint;
    }
    if (!batch->count)
        return false;
    scan->mcu_bits = (double)(scan->bit - start_bit) / batch->count;
    return true;
}
