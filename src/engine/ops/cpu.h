/* The operators on the CPU. cpu_roi.c and cpu_conv.c cut a job into tasks, and a level's kernels run them. */
#ifndef ENGINE_OPS_CPU_H
#define ENGINE_OPS_CPU_H

#include "base/parallel.h"
#include "engine/ops/runner.h"

struct roi_tasks {
    const struct op_job *job;
    int64_t block, blocks; /* the channels of one task, and the number of such blocks */
    uint8_t *packed;       /* for each thread, one image with a block's channels side by side; or NULL */
    size_t packed_bytes;
};

/* The output channels, or vectors of them, that share each load of the input. */
enum { CONV_BLOCK = 4 };
/* The outputs of a channel in one task, when lanes are channels. */
enum { CONV_RUN = 64 };

/* Lanes are positions where that pays. With zeros around the input, each phase is then a plain correlation,
 * and a term is the same distance away from every position. Positions run through the padded volume as
 * through one long row. Otherwise lanes are output channels, and the input is read as it is. */
struct conv_tasks {
    const struct op_job *job;
    int64_t low[CONV_AXES], padded[CONV_AXES]; /* the input that the padded volume starts at, and its sides */
    int64_t pitch;                             /* elements from one channel's volume to the next */
    int64_t pixels, taps, results;             /* of one channel */
    int64_t tiles, blocks;                     /* of positions, and of one group's output channels */
    int64_t block;                             /* the channels of one block */
    void *input;
    void *weights; /* by group, block, tap, input channel and channel of the block */
};

struct op_kernels {
    int lanes, conv_tile;
    parallel_task *roi_pool_planes, *roi_pool_packed, *roi_spread_planes, *roi_spread_packed, *roi_turn;
    parallel_task *conv_pad, *conv_pack_weights, *conv_by_position, *conv_by_channel;
};

/* For F32, then F64. */
extern const struct op_kernels avx2_op_kernels[2], avx512_op_kernels[2], neon_op_kernels[2];

bool roi_run_vectors(const struct op_job *job, const struct op_kernels *kernels, int threads,
                     samepix_error *error);
bool conv_run_vectors(const struct op_job *job, const struct op_kernels *kernels, int threads,
                      samepix_error *error);

#endif
