#!/usr/bin/env bats
# The CUDA checks that take too long for `make test`. `make test-cuda-slow` runs them.
helpers=$BATS_TEST_DIRNAME/../helpers
BATS_TEST_DIRNAME=$BATS_TEST_DIRNAME/.. load "$helpers"

# equals_scalar NUMBER EXPECTED INPUT OPTION...
equals_scalar() {
    samepix "$INPUTS/$3" "${@:4}" -q -o "$1.cpu.npy" --isa scalar &&
        samepix-emulated "$INPUTS/$3" "${@:4}" -q -o "$1.gpu.npy" --device cuda && cmp "$1".{cpu,gpu}.npy
}

@test "emulated: every case of the reference set equals scalar" {
    local cases=$REFERENCES/resize/cases.txt
    export -f equals_scalar
    nl "$cases" | INPUTS=$INPUTS EMULATOR_LOG=emulator.log xargs -L1 -P"$(nproc)" bash -c 'equals_scalar "$@"' bash
    (($(grep -c ^peak emulator.log) == $(wc -l <"$cases")))
}

@test "emulated: thousands of seeded cases equal scalar, in both orders and under a small budget" {
    device_resize-emulated 3000 10000 8
    EMULATOR_BACKWARDS=1 device_resize-emulated 1500 100000 8 128
}

@test "emulated: the hardware script passes, and fails on a planted fault" {
    for program in "$BUILD"/tests/{samepix,device_paths,device_resize,gpu_benchmark}-emulated; do
        ln -s "$program" "$(basename "$program" -emulated)"
    done
    cp "$ROOT/scripts/check-gpu.sh" "$INPUTS"/{photo.jpg,rgba.png} .
    export BATCH=1 CASES=60 PYTHON=false COMPUTE_SANITIZER=absent
    run -0 ./check-gpu.sh
    [[ $output == *"CUDA: emulated"* && $output == *"0 failed, 2 skipped"* && $output == *pillow-u8-kernels* ]]
    rm device_paths gpu_benchmark
    ln -sf "$BUILD/tests/planted-shifted" device_resize
    run -1 ./check-gpu.sh
    [[ $output == *"FAILED  ./device_resize"* ]]
}
