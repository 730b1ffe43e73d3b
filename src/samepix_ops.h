/* samepix's tensor operators: the gradient of a resize, RoI Align and transposed convolution.
 *
 * - Ownership: the caller owns every spec and tensor, results included, and the library keeps no pointer to
 *   one after a call returns. Only the result is written to; after a failure its contents are undefined. A
 *   gradient's plan belongs to the caller until samepix_plan_free().
 * - Threads: there is no global state, so calls may run at once, and may share specs and operands but not a
 *   result. A call starts up to `threads` - 1 threads, and joins them before it returns.
 * - Errors: as in samepix.h.
 * - Growth: the two specs gain fields only at their ends, and zero in a new field means the old behaviour.
 *   SAMEPIX_OPS_SPEC_INIT records the size that your program was compiled with. A library refuses a spec that
 *   sets a field it does not know. samepix_tensor and samepix_axis_values never change.
 * - Stability: results are the same bytes at every CPU level and thread count.
 */
#ifndef SAMEPIX_OPS_H
#define SAMEPIX_OPS_H

#include "samepix.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Makes the plan that takes a gradient at the output of `resize` to the gradient at its input. Run it with
 * samepix_resize(); it does not need `resize` to stay. The resize must take and give real samples. */
SAMEPIX_API samepix_status samepix_plan_gradient(const samepix_plan *resize, samepix_plan **gradient,
                                                 samepix_error *error);

/* A dense array in C order. `data` is aligned to the size of one element.
 *
 * An operator computes in binary64 if its first operand is SAMEPIX_F64, and else in binary32. Its other
 * operands and its result may have any type, and are converted. The result must not overlap an operand. */
typedef struct samepix_tensor {
    samepix_type type;
    int32_t rank;
    int64_t dims[5];
    void *data;
} samepix_tensor;

/* Each of the two specs is all zeros but for its size at first, and zero means the default in every field. */
#define SAMEPIX_OPS_SPEC_INIT(spec) samepix_ops_spec_init((spec), sizeof *(spec))
SAMEPIX_API void samepix_ops_spec_init(void *spec, size_t struct_size);

typedef struct samepix_roi_spec {
    size_t struct_size;
    samepix_isa isa;
    int32_t threads;      /* default 1 */
    int64_t max_elements; /* of the result; default 2^30 */
    int64_t max_work;     /* samples times channels; default 2^35 */

    int32_t width, height; /* the bins of each box; these have no default */
    double spatial_scale;  /* from the boxes' units to pixels; default 1 */
    int32_t samples;       /* along each side of a bin; by default, one for each pixel of its length */
    int32_t orientations;  /* the channels in a group, for the rotation-invariant form */
    samepix_switch aligned, clockwise; /* default off */
} samepix_roi_spec;

/* `input` is (N, C, H, W). `boxes` is (K, 5), of image, x1, y1, x2, y2, or (K, 6), of image, cx, cy, w, h and
 * an angle in radians. The result is (K, C, height, width).
 *
 * The first function sets the type and shape of `output`, and reads the data of `boxes` alone. Give `output`
 * its memory, then call the second. */
SAMEPIX_API samepix_status samepix_roi_align_output(const samepix_roi_spec *spec, const samepix_tensor *input,
                                                    const samepix_tensor *boxes, samepix_tensor *output,
                                                    samepix_error *error);
SAMEPIX_API samepix_status samepix_roi_align(const samepix_roi_spec *spec, const samepix_tensor *input,
                                             const samepix_tensor *boxes, const samepix_tensor *output,
                                             samepix_error *error);
/* Overwrites `input_gradient`, which has the shape of the input. */
SAMEPIX_API samepix_status samepix_roi_align_gradient(const samepix_roi_spec *spec,
                                                      const samepix_tensor *output_gradient,
                                                      const samepix_tensor *boxes,
                                                      const samepix_tensor *input_gradient,
                                                      samepix_error *error);

/* No values, one for all the spatial axes, or one for each in tensor order. */
typedef struct samepix_axis_values {
    int32_t count;
    int32_t at[3];
} samepix_axis_values;

typedef struct samepix_conv_spec {
    size_t struct_size;
    samepix_isa isa;
    int32_t threads;      /* default 1 */
    int64_t max_elements; /* of the result; default 2^30 */
    int64_t max_work;     /* multiplications; default 2^39 */

    samepix_axis_values stride, dilation;    /* default 1 */
    samepix_axis_values pad, output_padding; /* default 0 */
    samepix_axis_values output_size;
    int32_t groups;           /* default 1 */
    samepix_switch cover_all; /* default off */
} samepix_conv_spec;

/* `input` is (N, Cin, ...) with 1 to 3 spatial axes, `weights` is (Cin, Cout / groups, ...), and `bias` is
 * (Cout) or NULL. The first function sets the type and shape of `output`, and reads no data. */
SAMEPIX_API samepix_status samepix_conv_transpose_output(const samepix_conv_spec *spec,
                                                         const samepix_tensor *input,
                                                         const samepix_tensor *weights,
                                                         const samepix_tensor *bias, samepix_tensor *output,
                                                         samepix_error *error);
SAMEPIX_API samepix_status samepix_conv_transpose(const samepix_conv_spec *spec, const samepix_tensor *input,
                                                  const samepix_tensor *weights, const samepix_tensor *bias,
                                                  const samepix_tensor *output, samepix_error *error);

#ifdef __cplusplus
}
#endif
#endif
