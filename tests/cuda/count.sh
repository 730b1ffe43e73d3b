#!/bin/bash
# count.sh BUILD [CASE...]: what the kernels do for one image of each case, as the emulator counts it.
set -euo pipefail
build=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Pixels make no difference to the counts, so they are zeros. count NAME DTYPE WIDTH HEIGHT OPTION...
count() {
    [[ ! ${cases[*]} || " ${cases[*]} " == *" $1 "* ]] || return 0
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '<$2', 'fortran_order': False, 'shape': ($4, $3, 3), }" >"$work/in.npy"
    truncate -s +$(($3 * $4 * 3 * ${2:1})) "$work/in.npy"
    rm -f "$work/log"
    EMULATOR_LOG=$work/log "$build/tests/samepix-emulated" "$work/in.npy" "${@:5}" -q --device cuda --device-memory 512 \
        -o "$work/out.npy" --overwrite
    # The first wait ends the device's test of itself.
    awk -v name="$1" '
        started && NF == 6 { for (field = 3; field <= 6; field++) sums[field] += $field; if (!seen[$1]++) kernels = kernels " " $1 }
        $1 == "wait" { started = 1 }
        END { printf "%-14s %12d %12d %12d %13d %s\n", name, sums[3], sums[4], sums[5], sums[6], kernels }' "$work/log"
}

cases=("$@")
printf '%-14s %12s %12s %12s %13s  %s\n' case instructions bytes-read bytes-written shared-cycles kernels
count pillow-u8 u1 1920 1080 --size 224x224 --like pillow --mode bicubic
count torch-u8 u1 1920 1080 --size 224x224 --like torch --mode bicubic --antialias
count torch-f32 f4 1920 1080 --size 224x224 --like torch --mode bicubic --antialias
count vertical-first u1 1080 2400 --size 224x224 --like pillow@13 --mode bicubic
count imagenet u1 500 375 --preset imagenet
count yolo u1 1920 1080 --preset yolo
count tf-bilinear u1 1920 1080 --size 224x224 --like tf --mode bilinear
count opencv-f32 f4 500 375 --size 341x256 --like opencv --mode bicubic
count enlarge-u8 u1 512 512 --size 1024x1024 --like pillow --mode bicubic
count enlarge-f32 f4 512 512 --size 1024x1024 --like torch --mode bicubic
