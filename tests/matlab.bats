#!/usr/bin/env bats
# No MATLAB runs here, so the judge is its published output.
load helpers

# The doubles 0 to 15, in four rows.
ramp() {
    printf '\223NUMPY\1\0\166\0%-117s\n' "{'descr': '|u1', 'fortran_order': False, 'shape': (4, 4)}"
    printf '\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17'
}

# is_near NUMBER...: standard input starts with these.
is_near() {
    paste <(tr -s ' \n' '\n' | head -$#) <(printf '%s\n' "$@") | awk 'NF != 2 || ($1 - $2) ^ 2 > 1e-26 { exit 1 }'
}

@test "doubles get the values that imresize gave, with and without antialiasing" {
    ramp | samepix -l matlab -s 3 --compute f64 --no-antialias -f txt |
        is_near 0.5439814814814781 1.9351851851851825 3.3263888888888866 6.108796296296295 7.5
    ramp | samepix -l matlab -s 3 --compute f64 -f txt | is_near 0.7505518763796901 2.1004415011037523 3.4503311258278133
}

@test "the two differ only at the border, and a factor rounds the size up" {
    inner() { samepix "$INPUTS/rgb.png" --scale 0.3 -f npy "$@"; }
    run ! cmp -s <(inner -l matlab) <(inner -l matlab-legacy)
    cmp <(inner -l matlab --crop 9x7) <(inner -l matlab-legacy --crop 9x7)
    ramp | samepix -l matlab --scale 0.3 -f npy | head -c 128 | grep -aF '(2, 2)'
    fails 2 "no program" samepix explain -l matlab -s 9 --python
}

@test "--modcrop cuts the right and lower edges before the resize" {
    samepix "$INPUTS/rgb.png" --region 0,0,60,44 -o cut.npy
    cmp <(samepix "$INPUTS/rgb.png" --modcrop 4 -f npy) cut.npy
    cmp <(samepix "$INPUTS/rgb.png" --modcrop 4 -l matlab --scale 0.25 -f npy) <(samepix cut.npy -l matlab --scale 0.25)
    fails 1 "empty" samepix "$INPUTS/rgb.png" --modcrop 50 -o out.npy
    fails 2 "cannot go with a model" samepix explain --modcrop 4 --model '{"model_type": "vit"}'
}

@test "identify finds each" {
    skip_if_slow
    for library in matlab matlab-legacy; do
        samepix "$INPUTS/rgb.png" -l "$library" -s 20x15 -o out.png --overwrite
        samepix identify "$INPUTS/rgb.png" out.png --json | jq -e --arg like "$library@" '.exact and (.matches[0].args[1] | startswith($like))'
    done
}

@test "matlab-legacy makes the published small images of Set5" {
    [[ -d ${IMAGES:-}/matlab ]] || skip "IMAGES names no folder with them"
    for large in "$IMAGES"/matlab/*_HR.png; do
        factor=${large%_HR.png}
        scale=$(awk "BEGIN { printf \"%.17g\", 1 / ${factor##*_} }")
        cmp <(samepix "$large" -l matlab-legacy --scale "$scale" -f npy) <(samepix "${factor}_LR.png" -f npy)
    done
}
