#include "engine/kernels/planar_floats.h"

#include <string.h>

#include "engine/kernels/levels.h"

struct long_factor long_factor_of(double factor) {
    return (struct long_factor){(float)factor, (float)(factor - (float)factor)};
}

planar_float_writer *planar_float_writer_for(const struct float_formula *formula, const void *table,
                                             unsigned features) {
    planar_float_writer *write = NULL;
#ifdef __x86_64__
    write = features & CPU_AVX2 ? avx2_write_planar_floats : NULL;
#endif
    if (!write)
        return NULL;
    uint8_t ramp[256][3], results[3][256 * sizeof(float)];
    for (int value = 0; value < 256; value++)
        memset(ramp[value], value, sizeof *ramp);
    write(formula, &(struct float_block){(const uint8_t *)ramp, (uint8_t *)results, 256, 1, sizeof *results});
    return memcmp(results, table, sizeof results) ? NULL : write;
}
