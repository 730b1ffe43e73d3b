#!/usr/bin/env bats
# The CUDA checks that take too long for `make test`. `make test-cuda-slow` runs them.
helpers=$BATS_TEST_DIRNAME/../helpers
BATS_TEST_DIRNAME=$BATS_TEST_DIRNAME/.. load "$helpers"

@test "emulated: every stored result of the real libraries" {
    mkdir wrapper
    printf '#!/bin/sh\nexec samepix-emulated "$@" --device cuda\n' >wrapper/samepix
    chmod +x wrapper/samepix
    SAMEPIX_BUILD=$PWD/wrapper EMULATOR_LOG=$PWD/emulator.log bats --filter '^scalar' "$ROOT/tests/references.bats"
    (($(grep -c ^peak emulator.log) == $(wc -l <"$REFERENCES/resize/cases.txt")))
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

@test "the PTX leaves the assembler no freedom to fuse, flush or approximate" {
    [[ -e $BUILD/obj/cuda/kernels/general.ptx ]] || skip "built without CUDA"
    grep -q 'dp4a.u32.s32' "$BUILD/obj/cuda/kernels/across.ptx"
    grep -q 'mul.rn.f32' "$BUILD/obj/cuda/kernels/general.ptx"
    run -1 grep -E '\.ftz|\.approx|div\.full|\b(add|sub|mul|mad)\.f(32|64)' "$BUILD"/obj/cuda/*/*.ptx
}
