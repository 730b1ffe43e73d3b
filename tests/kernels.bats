#!/usr/bin/env bats
load helpers

check_level() {
    run check_kernels "$1" 2500
    ((status != 77)) || skip "this CPU lacks $1"
    ((status == 0))
    for kernel in "${3:-byte tiles}" "byte rows" "wide byte pixels" totals strips "short filter" "real vertical" \
        "real wide pixels" pixels windows four-tap block pick alpha values; do
        [[ $output == *"${2:-$1} $kernel: "* ]] || { echo "$kernel never ran" && false; }
    done
}

@test "every AVX2 kernel equals scalar" { check_level avx2; }
@test "every AVX-512 kernel equals scalar" { check_level avx512-vbmi avx512 "byte blocks"; }
@test "every NEON kernel equals scalar" { check_level neon neon "byte blocks"; }

@test "flat images stay flat, a fused crop equals a later one, and threads agree" {
    check_properties
}
