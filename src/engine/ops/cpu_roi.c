#include <stdlib.h>

#include "engine/ops/cpu.h"
#include "engine/ops/memory.h"

/* Rough costs in cycles. On planes, each sample costs the first for every channel. Packed, it costs the
 * second for a whole block, and each pixel of the image costs the third. */
enum { PLANE_SAMPLE_COST = 5, PACKED_SAMPLE_COST = 10, PACKED_PIXEL_COST = 12 };

static bool packing_pays(const struct op_job *job, int64_t block) {
    const struct roi_layout *roi = &job->roi;
    const struct roi_box *boxes = job->arrays[OP_BOXES];
    double samples = 0;
    for (int64_t index = 0; index < roi->boxes; index++)
        samples += (double)boxes[index].x.samples * boxes[index].y.samples * roi->bins_x * roi->bins_y;
    /* With very few channels, most of the packed image would be padding. */
    return !roi->interleaved && block > 3 &&
           samples * (double)(PLANE_SAMPLE_COST * block - PACKED_SAMPLE_COST) >
               (double)roi->images * roi->width * roi->height * PACKED_PIXEL_COST;
}

bool roi_run_vectors(const struct op_job *job, const struct op_kernels *kernels, int threads,
                     samepix_error *error) {
    const struct roi_layout *roi = &job->roi;
    const bool pools = job->kernel == OP_ROI_POOL;
    struct roi_tasks tasks = {.job = job, .block = MIN(kernels->lanes, roi->channels)};
    if (job->kernel == OP_ROI_TURN) {
        parallel_for(threads, roi->boxes, kernels->roi_turn, &tasks);
        return true;
    }
    const bool packs = packing_pays(job, tasks.block);
    /* A plane of a gradient belongs to one task, which keeps the order of its sums. */
    if (!packs && !pools)
        tasks.block = CLAMP(roi->images * roi->channels / threads, 1, tasks.block);
    tasks.blocks = DIVIDE_UP(roi->channels, tasks.block);
    const int64_t count = tasks.blocks * (pools && !packs ? roi->boxes : roi->images);
    if (!packs) {
        parallel_for(threads, count, pools ? kernels->roi_pool_planes : kernels->roi_spread_planes, &tasks);
        return true;
    }
    threads = (int)MIN(threads, count);
    tasks.packed_bytes =
        (size_t)roi->width * (size_t)roi->height * (size_t)kernels->lanes * type_size(job->type);
    tasks.packed = op_allocate(tasks.packed_bytes * (size_t)threads);
    if (!tasks.packed)
        return fail_memory(error);
    parallel_for(threads, count, pools ? kernels->roi_pool_packed : kernels->roi_spread_packed, &tasks);
    free(tasks.packed);
    return true;
}
