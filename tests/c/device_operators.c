/* device_operators [CASES]: random operator cases on cuda:0 must give the scalar level's bytes. */
#include "entry.h"
#include "support/operator_cases.h"

int main(int argc, char **argv) {
    const int cases = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 400;
    samepix_error error;
    struct device *cpu = cpu_device_open(1, &error), *gpu = cpu ? cuda_device_open(0, 0, &error) : NULL;
    bool passed = gpu;
    if (!gpu)
        fprintf(stderr, "%s\n", error.message);
    for (int seed = 0; seed < cases && passed; seed++)
        passed = equals_scalar(seed, &(struct op_runner){op_run_on_cuda, SAMEPIX_SCALAR, 1, gpu}, cpu);
    device_close(gpu);
    device_close(cpu);
    return !passed;
}
