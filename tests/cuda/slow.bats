#!/usr/bin/env bats
# The CUDA checks that take too long for `make test`. `make test-cuda-slow` runs them.
here=$BATS_TEST_DIRNAME
BATS_TEST_DIRNAME=$BATS_TEST_DIRNAME/.. load "$here/../helpers"
load helpers

# equals_scalar NUMBER EXPECTED INPUT OPTION...
equals_scalar() {
    samepix "$INPUTS/$3" "${@:4}" -q -o "$1.cpu.npy" --isa scalar &&
        samepix-emulated "$INPUTS/$3" "${@:4}" -q -o "$1.gpu.npy" --device cuda && cmp "$1".{cpu,gpu}.npy
}

@test "every case of the reference set equals scalar" {
    local cases=cases.txt
    sed -n "1~$(stride 5)p" "$REFERENCES/resize/cases.txt" >$cases
    export -f equals_scalar
    nl "$cases" | INPUTS=$INPUTS xargs -L1 -P"$(nproc)" bash -c 'equals_scalar "$@"' bash
    (($(grep -c ^peak emulator.log) == $(wc -l <"$cases")))
}

@test "thousands of seeded cases equal scalar, in both orders and under a small budget" {
    device_resize-emulated $((3000 / $(stride 2))) 10000 8
    EMULATOR_BACKWARDS=1 device_resize-emulated $((1500 / $(stride 2))) 100000 8 128
}

@test "the hardware script passes, on every path of every release, and fails on a planted fault" {
    for program in "$BUILD"/tests/{samepix,device_*,gpu_benchmark}-emulated; do
        ln -s "$program" "$(basename "$program" -emulated)"
    done
    cp "$ROOT/scripts/check-gpu.sh" "$INPUTS"/{photo.jpg,rgba.png} .
    export BATCH=1 CASES=60 PYTHON=false COMPUTE_SANITIZER=absent SAMEPIX_CUDA_GUARDS=0
    run -0 ./check-gpu.sh
    [[ $output == *"an emulated GPU"* && $output == *"0 failed, 2 skipped"* && $output == *pillow-u8-kernels* ]]
    rm device_{paths,operators} gpu_benchmark
    EMULATOR_SCRIBBLE=1 run -1 ./check-gpu.sh
    [[ $output == *"FAILED  ./device_resize"*"wrote outside its image"* ]]
}

@test "the folder for another machine has its libraries as files of their own, and a notice for each" {
    local folder=$BUILD/static
    ldd "$folder/samepix" >needed
    grep -q "libcsv.* => $folder/lib/" needed
    run -1 grep -Ev "=> $folder/lib/|lib(c|m|dl|pthread|rt)\.so|ld-linux|vdso" needed
    command -v dpkg-query || skip "notices come from Debian's packages"
    for library in "$folder"/lib/* libarchive.a; do
        grep -q "^${library##*/}: " "$folder/notices/SOURCES"
    done
    grep -q 'Lesser General\|LGPL' "$folder"/notices/libcsv*
    [[ -s $folder/notices/common-licenses/LGPL-2.1 && -s $folder/LICENSE ]]
}
