#!/usr/bin/env bats
# What the CUDA back end does when a GPU fails, and that the emulator sees the faults of a kernel.
load helpers
# shellcheck disable=SC2030,SC2031 # run sets $output for the function that calls it
load cuda/helpers

# A small resize on the emulator, which may follow `env SETTING=VALUE`.
RESIZE=(samepix-emulated "$INPUTS/rgb.png" --size 9 -o out.png --device cuda)

# stops_at TEXT SETTING
stops_at() {
    run -134 env "$2" "${RESIZE[@]}"
    [[ $output == *"emulator: $1"* ]]
}

@test "the self-test runs every fast kernel, in one batch" {
    device_resize-emulated 0
    [[ $(grep -c '^wait$' emulator.log) == 1 ]]
    for kernel in "${FAST_KERNELS[@]}"; do
        grep -q "^$kernel " emulator.log
    done
}

@test "a GPU that computes wrongly fails its self-test, and nothing is written" {
    for edit in dp4a.u32.s32/dp4a.u32.u32 mul.rn.f32/add.rn.f32 ', 25426;/, 25427;'; do
        EMULATOR_REPLACE=$edit fails 1 "give wrong pixels on an emulated GPU" "${RESIZE[@]}"
        [[ ! -e out.png ]]
    done
}

@test "a write between a batch's images is an error where guards are asked for" {
    EMULATOR_SCRIBBLE=1 fails 1 "wrote outside its image" "${RESIZE[@]}"
    [[ ! -e out.png ]]
    EMULATOR_SCRIBBLE=1 SAMEPIX_CUDA_GUARDS=0 "${RESIZE[@]}"
}

@test "the emulator stops at each kind of planted fault" {
    stops_at "a guard is touched" EMULATOR_EARLY_GUARDS=16
    stops_at "a race in shared memory" 'EMULATOR_REPLACE=bar.sync 0;/'
    stops_at "a barrier that some threads miss" EMULATOR_REPLACE=st.v2.u32/bar.sync
    stops_at "a misaligned address" 'EMULATOR_REPLACE=+16]/+17]'
    stops_at "an address outside GPU memory" EMULATOR_REPLACE=cvta.to.global.u64/cvta.shared.u64
    stops_at "an address outside shared memory" 'EMULATOR_REPLACE=[49152]/[152]'
    stops_at "this PTX is not known" EMULATOR_REPLACE=add.rn.f32/add.f32
}

@test "after fork, a child gets an error and the parent goes on" {
    device_fork-emulated
}

@test "a dataset skips a broken file, but stops when the GPU fails, and resumes on the CPU" {
    make_dataset
    head -c 300 "$INPUTS/rgb.png" >in/a/broken.png
    run -3 samepix in --size 9 -o cpu/
    run -3 samepix-emulated in --size 9 -o gpu/ --device cuda
    diff -r --exclude='.*' cpu gpu
    EMULATOR_FAIL_CALL=cuEventSynchronize EMULATOR_FAIL=5 run -1 samepix-emulated in --size 9 -o stopped/ --device cuda -j 1
    [[ $output == *"CUDA failed"* && -e stopped/a/gray.png && ! -e stopped/b/rotated.jpg ]]
    run -3 samepix in --size 9 -o stopped/ --resume
    diff -r --exclude='.*' cpu stopped
}

@test "with no device or no memory, a dataset writes nothing" {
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

@test "no device, a wrong index, an old driver and no memory are errors, with no output" {
    set -- samepix-emulated "$INPUTS/rgb.png" --size 9 -o out.png
    EMULATOR_DEVICES=0 fails 1 "no CUDA device" "$@" --device cuda
    EMULATOR_DEVICES=2 fails 1 "no CUDA device 2; the last one is cuda:1" "$@" --device cuda:2
    EMULATOR_VERSION=11040 fails 1 "and the driver is for 11.4; update" "$@" --device cuda
    EMULATOR_MEMORY=1000 fails 1 "CUDA is out of memory" "$@" --device cuda
    [[ ! -e out.png ]]
    EMULATOR_DEVICES=2 "$@" --device cuda:1
}

@test "each driver call in turn fails with a message, no output and no leak" {
    export SAMEPIX_CUDA_GUARDS=0
    for ((call = 1; ; call++)); do
        rm -f emulator.log
        EMULATOR_FAIL=$call run --separate-stderr "${RESIZE[@]}"
        grep -q ^fault emulator.log || break
        # shellcheck disable=SC2154 # set by bats
        [[ $status == 1 && ${#stderr_lines[@]} == 1 && $stderr == *"$(sed -n 's/^fault //p' emulator.log)"* ]]
        [[ ! -e out.png ]]
    done
    ((call > 20 && status == 0))
}

@test "a failure reaches every thread that shares the batch, and none hangs" {
    for call in cuMemHostAlloc:2 cuLaunchKernel:9 cuMemsetD8Async:90 cuEventRecord:3 cuEventSynchronize:2; do
        EMULATOR_FAIL_CALL=${call%:*} EMULATOR_FAIL=${call#*:} run -1 timeout 60 device_resize-emulated 48 1 8
        [[ $output == *"CUDA failed"*"48 cases"* && $output != *Sanitizer* && $output != *differs* ]]
    done
}
