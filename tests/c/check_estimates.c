/* Integer tables come from quick estimates, except at the scalar level and where a weight lies near a tie.
 * The two ways must give the same tables. Exits with 77 if this CPU makes no estimates. */
#include <stdio.h>

#include "engine/dialects/pillow_tables.h"

static bool build(struct pass *pass, samepix_mode mode, int32_t inputs, int32_t outputs,
                  enum weight_form form, samepix_isa isa) {
    samepix_error error;
    *pass = (struct pass){{inputs, outputs}};
    return pillow_table(pass, &(struct filter_walk){mode, 0, (double)inputs / outputs, isa}, form, &error);
}

static bool tables_agree(samepix_mode mode, int32_t inputs, int32_t outputs, enum weight_form form) {
    struct pass exact = {0}, quick = {0};
    const size_t index_bytes = (size_t)outputs * sizeof(int32_t);
    const bool agree = build(&exact, mode, inputs, outputs, form, SAMEPIX_SCALAR) &&
                       build(&quick, mode, inputs, outputs, form, SAMEPIX_BEST_ISA) &&
                       exact.shift == quick.shift &&
                       !memcmp(exact.axis.first, quick.axis.first, index_bytes) &&
                       !memcmp(exact.axis.count, quick.axis.count, index_bytes) &&
                       !memcmp(exact.axis.weights, quick.axis.weights, axis_weight_bytes(&exact.axis));
    if (!agree)
        printf("mode %d, form %d, %d to %d: the tables differ\n", mode, form, inputs, outputs);
    axis_free(&exact.axis);
    axis_free(&quick.axis);
    return agree;
}

enum outcome { NOT_ESTIMATED, NEAR_A_TIE, ESTIMATED };

static enum outcome estimate(samepix_mode mode, int32_t inputs, int32_t outputs, samepix_isa isa) {
    struct axis axis = {inputs, outputs};
    samepix_error error;
    const struct filter_walk walk = {mode, 0, (double)inputs / outputs, isa};
    const bool estimated =
        axis_allocate(&axis, inputs, SAMEPIX_F64, &error) && estimate_weights(&axis, &walk);
    const enum outcome outcome = !estimated                                ? NOT_ESTIMATED
                                 : quantise_estimates(&axis, PILLOW_SHIFT) ? ESTIMATED
                                                                           : NEAR_A_TIE;
    axis_free(&axis);
    return outcome;
}

int main(void) {
    static const samepix_mode modes[] = {SAMEPIX_BILINEAR, SAMEPIX_BICUBIC, SAMEPIX_LANCZOS3};
    /* The first has exact ties, which an estimate would round to even and Pillow away from zero. */
    static const struct {
        samepix_mode mode;
        int32_t inputs, outputs;
    } ties[] = {{SAMEPIX_BILINEAR, 4 << 11, 4}, {SAMEPIX_BICUBIC, 935, 224}, {SAMEPIX_LANCZOS3, 718, 224}};
    if (estimate(SAMEPIX_BICUBIC, 50, 21, SAMEPIX_BEST_ISA) == NOT_ESTIMATED)
        return 77;
    bool holds = estimate(SAMEPIX_BICUBIC, 50, 21, SAMEPIX_BEST_ISA) == ESTIMATED &&
                 estimate(SAMEPIX_BICUBIC, 50, 21, SAMEPIX_SCALAR) == NOT_ESTIMATED;
    int near_ties = 0;
    for (size_t index = 0; index < COUNT_OF(ties); index++) {
        near_ties += estimate(ties[index].mode, ties[index].inputs, ties[index].outputs, SAMEPIX_BEST_ISA) ==
                     NEAR_A_TIE;
        for (enum weight_form form = WEIGHTS_FIXED; form <= WEIGHTS_SHORT; form++)
            holds &= tables_agree(ties[index].mode, ties[index].inputs, ties[index].outputs, form);
    }
    for (int32_t pair = 0; pair < 48 * 48; pair++)
        for (enum weight_form form = WEIGHTS_FIXED; form <= WEIGHTS_SHORT; form++)
            holds &= tables_agree(modes[pair % 5 % 3], pair / 48 + 1, pair % 48 + 1, form);
    printf("%d of %zu tables fell back at a tie\n", near_ties, COUNT_OF(ties));
    return !(holds && near_ties == COUNT_OF(ties));
}
