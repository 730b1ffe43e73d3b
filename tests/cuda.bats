#!/usr/bin/env bats
# The CUDA back end without a GPU. "Emulated" tests run its kernels' source and host code on the CPU.
load helpers

export EMULATOR_LOG=emulator.log

has_cuda() {
    [[ $(samepix --version) != *"CUDA: not built in"* ]]
}

# same_on_both INPUT OPTION...
same_on_both() {
    samepix "$@" -q -o cpu.npy --overwrite
    samepix-emulated "$@" -q -o gpu.npy --overwrite --device cuda
    cmp cpu.npy gpu.npy
}

launches() {
    grep -c "^$1 " emulator.log
}

@test "emulated: random batches from several threads equal scalar, and reach every kernel" {
    device_resize-emulated 900 1 6
    for kernel in copy_samples any_{pointwise,across,window} across_{digits,reals} down_{digits,sums}; do
        (($(launches "$kernel") > 5))
    done
}

@test "emulated: the order of blocks and threads makes no difference" {
    EMULATOR_BACKWARDS=1 device_resize-emulated 400 2000 3
}

@test "emulated: a small budget splits jobs, is kept to, and changes no byte" {
    device_resize-emulated 400 3000 4 96
    (($(awk '$1 == "peak" { print $2 }' emulator.log) <= 96 * 1024))
}

@test "emulated: a planted fault that changes the result is caught" {
    run -1 planted-shifted 200
    [[ $output == *"differs from scalar"* ]]
}

@test "emulated: a planted read past an image is caught, though it changes no result" {
    [[ ${SANITIZE:-address} == *address* ]] || skip "needs AddressSanitizer"
    run ! planted-overrun 200
    [[ $output == *use-after-poison* && $output != *"differs from scalar"* ]]
}

@test "emulated: every preset's tensor is finished on the device" {
    for preset in imagenet imagenet-v2 timm clip clean-fid yolo meta-dataset; do
        same_on_both "$INPUTS/rgba.png" --preset $preset
    done
    rm emulator.log
    same_on_both "$INPUTS/photo.jpg" --preset imagenet --dtype f16
    [[ $(cut -d' ' -f1 emulator.log | paste -sd' ') == "across_digits down_digits any_pointwise peak" ]]
}

@test "emulated: colour models, padding and no resize at all" {
    same_on_both "$INPUTS/palette.png" --color rgb --size 40 --fit pad --layout chw
    same_on_both "$INPUTS/cmyk.jpg" --size 9
    same_on_both "$INPUTS/rotated.jpg" --exif apply --short 11 --layout chw
    same_on_both "$INPUTS/gray16.png" --size 7x50
    same_on_both "$INPUTS/rgb.png" --crop 5
    same_on_both "$INPUTS/rgb.png" --size 20x1500 --crop 1500 --fill 9 --device-memory 1
}

@test "emulated: a stack of images takes one launch for each pass" {
    same_on_both "$INPUTS/batch.npy" --size 5x3 --compute f32 --like torch --mode bicubic --antialias
    [[ $(cut -d' ' -f1 emulator.log | paste -sd' ') == "across_reals down_sums peak" ]]
}

@test "emulated: a folder on several workers gives the CPU's stack" {
    mkdir in
    cp "$INPUTS"/{rgb.png,rgba.png,gray.png,palette.png,photo.jpg,cmyk.jpg} in
    same_on_both in --color rgb --size 30 -j 6
}

@test "emulated: a job whose every output reads the whole image runs a pass at a time" {
    samepix "$INPUTS/photo.jpg" --size 900x700 -q -o large.npy
    same_on_both large.npy --size 1 --device-memory 1
    (($(launches down_digits) == 1 && $(launches any_across) > 1))
    fails 1 "raise --device-memory" samepix-emulated large.npy -s 1 -l torch -m area --device cuda \
        --device-memory 1 -o out.npy
    [[ ! -e out.npy ]]
}

@test "emulated: no device, a wrong index and no memory are errors, with no output" {
    set -- samepix-emulated "$INPUTS/rgb.png" --size 9 -o out.png
    EMULATOR_DEVICES=0 fails 1 "no CUDA device" "$@" --device cuda
    EMULATOR_DEVICES=2 fails 1 "no CUDA device 2; the last one is cuda:1" "$@" --device cuda:2
    EMULATOR_MEMORY=1000 fails 1 "CUDA is out of memory" "$@" --device cuda
    [[ ! -e out.png ]]
    EMULATOR_DEVICES=2 "$@" --device cuda:1
}

@test "emulated: each driver call in turn fails with a message, no output and no leak" {
    for ((call = 1; ; call++)); do
        rm -f emulator.log
        EMULATOR_FAIL=$call run --separate-stderr samepix-emulated "$INPUTS/rgb.png" -s 9 -o out.png --device cuda
        grep -q ^fault emulator.log || break
        # shellcheck disable=SC2154 # set by bats
        [[ $status == 1 && ${#stderr_lines[@]} == 1 && $stderr == *"$(sed -n 's/^fault //p' emulator.log)"* ]]
        [[ ! -e out.png ]]
    done
    ((call > 20 && status == 0))
}

@test "emulated: a failure reaches every thread that shares the batch, and none hangs" {
    for call in 19 22 25 28 31 60; do
        EMULATOR_FAIL=$call run -1 timeout 60 device_resize-emulated 90 1 8
        [[ $output == *"CUDA failed"* && $output != *Sanitizer* && $output != *differs* ]]
    done
}

@test "the emulator says what it is, and the command does not hold it" {
    [[ $(samepix-emulated --version) == *"CUDA: emulated"* ]]
    run -1 grep -c EMULATOR_ "$BUILD/samepix"
}

@test "with no driver, --device cuda is an error and never a fallback" {
    [[ $(PATH=$PATH:/sbin ldconfig -p) != *libcuda.so.1* ]] || skip "this machine has a driver"
    local message="built without CUDA"
    ! has_cuda || message="no CUDA driver"
    fails 1 "$message" samepix "$INPUTS/rgb.png" --size 9 -o out.png --device cuda
    [[ ! -e out.png ]]
}

@test "a run on the CPU loads nothing of CUDA" {
    LD_DEBUG=files samepix "$INPUTS/rgb.png" --size 9 -o out.png 2>loaded
    grep -q libc.so loaded
    run -1 grep 'file=[^ ]*libcuda' loaded
}

@test "NVIDIA's stub library has every call that is looked up" {
    has_cuda || skip "built without CUDA"
    local stub
    stub=$(dirname "$(realpath "$(command -v nvcc)")")/../lib64/stubs/libcuda.so
    [[ -e $stub ]] || skip "the toolkit has no stub library"
    ln -s "$stub" libcuda.so.1
    LD_LIBRARY_PATH=$PWD fails 1 "cuInit returned 34" samepix "$INPUTS/rgb.png" -s 9 -o out.png --device cuda
}

@test "no kernel spills registers, on any architecture" {
    has_cuda || skip "built without CUDA"
    cat "$BUILD"/obj/cuda/*/*.report | grep 'spill stores' >frames
    (($(wc -l <frames) >= 8))
    run -1 grep -v ' 0 bytes spill stores, 0 bytes spill loads' frames
}
