#!/usr/bin/env bats
load helpers

# The level, and then the kernels that must have run.
check_level() {
    run check_kernels "$1" 2500
    ((status != 77)) || skip "this CPU lacks $1"
    ((status == 0))
    for kernel in "${@:2}"; do
        [[ $output == *"$kernel: "* ]] || { echo "$kernel never ran" && false; }
    done
}

GENERAL=("byte rows" "wide byte pixels" totals strips "short filter" "real vertical" "real wide pixels" windows
    four-tap block pick alpha values)
SHORT=("short rows" "short pixels" "one pass" corners "pixel blocks")

@test "every AVX2 kernel equals scalar" {
    check_level avx2 "${GENERAL[@]/#/avx2 }" "${SHORT[@]/#/avx2 }" "avx2 byte tiles" "avx2 truncated pass"
}

@test "every AVX-512 kernel equals scalar" {
    check_level avx512-vbmi "${GENERAL[@]/#/avx512 }" "avx512 byte blocks" "avx512 pixels"
}

@test "every NEON kernel equals scalar" {
    check_level neon "${GENERAL[@]/#/neon }"
}

@test "the checker times a resize, its plan and each of its kernels" {
    run check_kernels scalar --time "pillow bilinear u8 40x30x3 20x10"
    [[ $status == 0 && $output =~ :\ [0-9.]+\ ms\;\ plan\ [0-9.]+\;\ scalar\ [0-9.]+\;\ scalar\ [0-9.]+$ ]]
    run check_kernels scalar --time "pillow bilinear u8 40x30 20x10"
    [[ $status == 2 && $output == "not a resize: "* ]]
}

@test "flat images stay flat, a fused crop equals a later one, and threads agree" {
    check_properties
}
