#!/usr/bin/env bats
# The CUDA back end without a GPU. "Emulated" tests run its kernels' source and host code on the CPU.
load helpers

export EMULATOR_LOG=emulator.log

has_cuda() {
    [[ $(samepix --version) != *"CUDA: not built in"* ]]
}

skip_with_driver() {
    [[ $(PATH=$PATH:/sbin ldconfig -p) != *libcuda.so.1* ]] || skip "this machine has a driver"
}

# same_on_both INPUT OPTION...
same_on_both() {
    samepix "$@" -q -o cpu.npy --overwrite
    samepix-emulated "$@" -q -o gpu.npy --overwrite --device cuda
    cmp cpu.npy gpu.npy
}

# A class-per-folder tree of mixed sizes, formats and colour models.
make_dataset() {
    mkdir -p in/a in/b
    cp "$INPUTS"/{rgb,rgba,gray,gray16,palette,interlaced}.png in/a
    cp "$INPUTS"/{photo,cmyk,gray,rotated,progressive}.jpg in/b
}

# same_dataset OUTPUT OPTION...
same_dataset() {
    rm -rf cpu gpu
    mkdir cpu gpu
    samepix in "${@:2}" -q -o "cpu/$1" -j 1
    samepix-emulated in "${@:2}" -q -o "gpu/$1" -j 6 --device cuda
    [[ $(find gpu -type f -not -name '.*') ]]
    diff -r --exclude='.*' cpu gpu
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

@test "emulated: every path of the registry equals scalar, and five sizes share a launch" {
    device_paths-emulated
    grep -qx 'down_digits 5' emulator.log
    grep -qx 'down_sums 5' emulator.log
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

@test "emulated: a folder on several workers gives the CPU's tree, stacks and shards" {
    make_dataset
    same_dataset tree/ --short 20
    same_dataset stack.npy --preset imagenet --labels dirs
    same_dataset stack.safetensors --size 90 --fit pad --dtype bf16 --layout chw --device-memory 1
    same_dataset %d.tar --size 17 --like opencv --color bgr --shard-size 4 --shuffle 1
}

@test "emulated: a dataset skips a broken file, but stops when the GPU fails, and resumes on the CPU" {
    make_dataset
    head -c 300 "$INPUTS/rgb.png" >in/a/broken.png
    run -3 samepix in --size 9 -o cpu/
    run -3 samepix-emulated in --size 9 -o gpu/ --device cuda
    diff -r --exclude='.*' cpu gpu
    EMULATOR_FAIL=45 run -1 samepix-emulated in --size 9 -o stopped/ --device cuda -j 1
    [[ $output == *"CUDA failed"* && -e stopped/a/gray.png && ! -e stopped/b/rotated.jpg ]]
    run -3 samepix in --size 9 -o stopped/ --resume
    diff -r --exclude='.*' cpu stopped
}

@test "emulated: with no device or no memory, a dataset writes nothing" {
    make_dataset
    mkdir out
    for name in tree/ stack.npy %d.tar; do
        EMULATOR_DEVICES=0 fails 1 "no CUDA device" samepix-emulated in -s 9 -o "out/$name" --device cuda
        [[ -z $(ls -A out) ]]
    done
    for name in tree/ stack.npy one.tar; do
        EMULATOR_MEMORY=1000 fails 1 "CUDA is out of memory" samepix-emulated in -s 9 -q -o "out/$name" --device cuda
        [[ -z $(find out -type f -not -name '.*') ]]
    done
}

@test "emulated: a job whose every output reads the whole image runs a pass at a time" {
    samepix "$INPUTS/photo.jpg" --size 900x700 -q -o large.npy
    same_on_both large.npy --size 1 --device-memory 1
    (($(launches down_digits) == 1 && $(launches any_across) > 1))
    fails 1 "raise --device-memory" samepix-emulated large.npy -s 1 -l torch -m area --device cuda \
        --device-memory 1 -o out.npy
    [[ ! -e out.npy ]]
}

@test "emulated: no device, a wrong index, an old driver and no memory are errors, with no output" {
    set -- samepix-emulated "$INPUTS/rgb.png" --size 9 -o out.png
    EMULATOR_DEVICES=0 fails 1 "no CUDA device" "$@" --device cuda
    EMULATOR_DEVICES=2 fails 1 "no CUDA device 2; the last one is cuda:1" "$@" --device cuda:2
    EMULATOR_VERSION=12040 fails 1 "built with CUDA 13.0 and the driver is for 12.4; update" "$@" --device cuda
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
    skip_with_driver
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
    local kernels architectures
    kernels=$(cat "$BUILD"/obj/cuda/*/*.ptx | grep -c '\.entry ')
    architectures=$(wc -w <"$BUILD/obj/cuda/archs")
    cat "$BUILD"/obj/cuda/*/*.report | grep 'spill stores' >frames
    (($(wc -l <frames) >= kernels * architectures))
    run -1 grep -v ' 0 bytes spill stores, 0 bytes spill loads' frames
}

@test "the PTX leaves the assembler no freedom to fuse, flush or approximate" {
    has_cuda || skip "built without CUDA"
    grep -q 'dp4a.u32.s32' "$BUILD/obj/cuda/kernels/across.ptx"
    grep -q 'mul.rn.f32' "$BUILD/obj/cuda/kernels/general.ptx"
    run -1 grep -E '\.ftz|\.approx|div\.full|\b(add|sub|mul|mad)\.f(32|64)' "$BUILD"/obj/cuda/*/*.ptx
}

@test "with no driver, the hardware script fails and says why" {
    skip_with_driver
    cp "$BUILD/samepix" "$ROOT/scripts/check-gpu.sh" "$INPUTS/photo.jpg" .
    run -1 ./check-gpu.sh
    [[ $output == *"use --device cpu"* && $output == *"0 passed, 1 failed"* ]]
}
