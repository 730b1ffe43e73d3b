#!/usr/bin/env bats
# Results of the real libraries, stored by scripts/references/make_resize.py and make_ranges.py.
# shellcheck disable=SC2030,SC2031 # run sets $output for the function that calls it
load helpers

CASES=$REFERENCES/resize/cases.txt

# Within 2e-6, or for whole numbers the same.
is_close() {
    paste <(tr -s ' \n' '\n' <"$1") <(tr -s ' \n' '\n' <"$2") |
        awk 'NF != 2 || ($1 - $2) ^ 2 > 4e-12 { far = 1 } END { exit far || !NR }'
}

# Runs every stored case with these options added.
check_cases() {
    local expected input options number=0 failed=0
    while read -r expected input options; do
        number=$((number + 1))
        # shellcheck disable=SC2086 # the options are separate words
        samepix "$INPUTS/$input" $options "$@" --releases "$REFERENCE_RELEASES" -q -o "$number.$([[ $expected == *.txt ]] && echo txt || echo npy)"
        case $expected in
        *.npy) cmp "$number.npy" "$REFERENCES/resize/$expected" ;;
        *.txt) is_close "$number.txt" "$REFERENCES/resize/$expected" ;;
        *) [[ $(sha256sum <"$number.npy") == "$expected"* ]] ;;
        esac || { echo "differs: $input $options" && failed=1; }
    done <"$CASES"
    ((number > 800 && !failed))
}

check_level() {
    samepix --version | grep -q "^CPU levels:.* $1" || skip "this CPU lacks $1"
    [[ $1 == avx2 || $1 == neon ]] || skip_if_slow
    check_cases --isa "$1"
}

@test "scalar gives every stored result" { check_level scalar; }
@test "AVX2 gives every stored result" { check_level avx2; }
@test "AVX-512 gives every stored result" { check_level avx512; }
@test "NEON gives every stored result" { check_level neon; }

@test "every path of the registry has a stored result" {
    # Modes that only the newest range has are among the stored results of ranges.
    samepix libraries --json | jq -r '
        def flag(name): if . == null then "" elif . then " --\(name)" else " --no-\(name)" end;
        .libraries[] | select(.packages[0] and (.replaces | not)) | .library as $library | (.types[] | {u8: "u1", u16: "u2", i32: "i4", f32: "f4", f64: "f8"}[.]) as $input
        | .ranges[-2:][0].variants[] | "\($input).npy --like \($library) --mode \(.mode)" + (.antialias | flag("antialias"))
          + (.align_corners | flag("align-corners")) + (.half_pixel_centers | flag("half-pixel-centers"))' >paths
    (($(wc -l <paths) > 150))
    while read -r path; do
        grep -qF -- "$path " "$CASES" || { echo "none for $path" && false; }
    done <paths
}

check_ranges_at() {
    run check_ranges "$REFERENCES/ranges.txt" "$1"
    ((status != 77)) || skip "this CPU lacks $1"
    [[ $status == 0 && $output =~ ([0-9]+)\ paths ]] || { echo "$output" && false; }
    ((BASH_REMATCH[1] > 1000))
}

@test "scalar gives the stored results of every range of releases" { check_ranges_at scalar; }
@test "AVX2 gives the stored results of every range of releases" { check_ranges_at avx2; }
@test "AVX-512 gives the stored results of every range of releases" { check_ranges_at avx512; }
@test "NEON gives the stored results of every range of releases" { check_ranges_at neon; }

# torchvision's ranges follow torch's, and its default for antialias.
@test "the stored results tell each range from every other of its library" {
    awk '$1 == "range" { printf "\n%s", $2 } NF == 4 { printf " %s", $4 }' "$REFERENCES/ranges.txt" |
        grep -v ^torchvision | sort | uniq -d | cut -c-30 >twins
    [[ ! -s twins ]] || { cat twins && false; }
}

@test "estimated tables equal the exact ones, at ties too" {
    run check_estimates
    ((status != 77)) || skip "this CPU makes no estimates"
    ((status == 0)) || { echo "$output" && false; }
}

@test "the ramp shrinks to the same numbers in Pillow and torch" {
    for library in pillow torch; do
        samepix "$INPUTS/ramp.npy" --input-layout chw -l $library -m bilinear --antialias -s 2x4 -f txt >out
        [[ $(head -4 out | paste -sd/) == "9 12/25 28/43 46/59 62" ]]
    done
}
