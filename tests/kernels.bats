#!/usr/bin/env bats
load helpers

# The level, and then the kernels that must have run.
check_level() {
    run check_kernels "$1" "$([[ -n ${SANITIZE:-} ]] && echo 2500 || echo 10000)"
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
    check_level avx2 "${GENERAL[@]/#/avx2 }" "${SHORT[@]/#/avx2 }" "avx2 byte tiles" "avx2 truncated pass" \
        "avx2 lane pick"
}

@test "every AVX-512 kernel equals scalar" {
    check_level avx512-vbmi "${GENERAL[@]/#/avx512 }" "avx512 byte blocks" "avx512 pixels"
}

@test "every NEON kernel equals scalar" {
    check_level neon "${GENERAL[@]/#/neon }" "${SHORT[@]/#/neon }" "neon byte tiles"
}

@test "AVX-VNNI equals scalar" { check_level avx-vnni "avx-vnni dot tiles" "avx-vnni dot rows"; }
@test "AVX-512 without VBMI equals scalar" { check_level avx512-vnni "avx512-vnni dot tiles" "avx512 byte rows"; }
@test "AVX-512 without VNNI equals scalar" { check_level avx512 "avx2 byte tiles" "avx512 strips" "avx2 pick"; }
@test "Arm's dot products equal scalar" { check_level neon-dotprod "neon-dotprod dot tiles" "neon-dotprod dot rows"; }

@test "the checker times a resize, its plan and each of its kernels" {
    run check_kernels scalar --time "pillow bilinear u8 40x30x3 20x10"
    [[ $status == 0 && $output =~ :\ [0-9.]+\ ms\;\ plan\ [0-9.]+\;\ scalar\ [0-9.]+\;\ scalar\ [0-9.]+$ ]]
    run check_kernels scalar --time "pillow bilinear u8 40x30 20x10"
    [[ $status == 2 && $output == "not a resize: "* ]]
}

@test "flat images stay flat, a fused crop equals a later one, and threads agree" {
    check_properties
}
