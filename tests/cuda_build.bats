#!/usr/bin/env bats
# What is built for CUDA, and how it behaves with no driver.
load helpers

has_cuda() {
    [[ $(samepix --version) != *"CUDA: not built in"* ]]
}

skip_with_driver() {
    [[ $(PATH=$PATH:/sbin ldconfig -p) != *libcuda.so.1* ]] || skip "this machine has a driver"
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
    ((architectures)) || skip "built with PTX only"
    cat "$BUILD"/obj/cuda/*/*.report | grep 'spill stores' >frames
    (($(wc -l <frames) >= kernels * architectures))
    run -1 grep -v ' 0 bytes spill stores, 0 bytes spill loads' frames
}

@test "the PTX leaves the assembler no freedom to fuse, flush or approximate" {
    has_cuda || skip "built without CUDA"
    grep -q 'dp4a.u32.s32' "$BUILD/obj/cuda/kernels/tiles.ptx"
    grep -q 'mul.rn.f32' "$BUILD/obj/cuda/kernels/general.ptx"
    run -1 grep -E '\.ftz|\.approx|div\.full|\b(add|sub|mul|mad)\.f(32|64)' "$BUILD"/obj/cuda/*/*.ptx
}

@test "with no driver, the hardware script fails and says why" {
    skip_with_driver
    cp "$BUILD/samepix" "$ROOT/scripts/check-gpu.sh" "$INPUTS/photo.jpg" .
    run -1 ./check-gpu.sh
    [[ $output == *"use --device cpu"* && $output == *"0 passed, 1 failed"* ]]
}

@test "the PTX is for the lowest architecture, and Blackwell's code is built where nvcc knows it" {
    # targets KNOWN_TO_NVCC MAKE_ARGUMENT...
    targets() {
        printf '#!/bin/sh\necho %s\n' "$1" >nvcc
        chmod +x nvcc
        # shellcheck disable=SC2016 # for make to expand
        env -u MAKEFLAGS -u CUDA_ARCHS make -s -C "$ROOT" BUILD="$PWD/build" CUDA=1 NVCC="$PWD/nvcc" "${@:2}" \
            --eval 'targets: ; @echo $(CUDA_ARCHS) $(CUDA_PTX)' targets
    }
    [[ $(targets "sm_75 sm_80 sm_86 sm_90 sm_100 sm_120 sm_121") == "75 80 90 100 120 compute_75" ]]
    [[ $(targets "sm_70 sm_75 sm_80 sm_90") == "75 80 90 compute_75" ]]
    [[ $(targets sm_90 CUDA_ARCHS="120 90") == "120 90 compute_90" ]]
    [[ $(targets sm_70 CUDA_ARCHS="80 70") == "80 70 compute_70" ]]
}
