/* Shrinks a 3x9x8 ramp as Pillow does, and prints its first channel.
 * cc example.c $(pkg-config --cflags --libs samepix) */
#include <stdio.h>

#include <samepix.h>

int main(void) {
    uint8_t input[9][8][3], output[4][2][3];
    for (int index = 0; index < 3 * 9 * 8; index++)
        input[index / 8 % 9][index % 8][index / 72] = (uint8_t)index;

    samepix_spec spec;
    SAMEPIX_SPEC_INIT(&spec);
    spec.input = (samepix_shape){.width = 8, .height = 9, .channels = 3, .type = SAMEPIX_U8};
    spec.width = 2;
    spec.height = 4;
    spec.library = SAMEPIX_PILLOW;
    spec.mode = SAMEPIX_BILINEAR;

    samepix_plan *plan;
    samepix_error error;
    samepix_status status = samepix_plan_create(&spec, &plan, &error);
    if (status == SAMEPIX_OK) {
        status = samepix_resize(plan, input, sizeof input[0], output, sizeof output[0], &error);
        samepix_plan_free(plan);
    }
    if (status != SAMEPIX_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (int y = 0; y < 4; y++)
        printf("%d %d\n", output[y][0][0], output[y][1][0]);
    return 0;
}
