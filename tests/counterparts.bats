#!/usr/bin/env bats
# Pairs of pictures, as for super-resolution, deblurring or translation.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load datasets

# pairs LARGE SMALL SIZE: each has a %s for the number.
pairs() {
    local number
    rm -rf in out
    for number in 1 2 3 4 5 6; do
        samepix "$INPUTS/photo.jpg" --size 64x48 -f png | install -Dm 644 /dev/stdin "in/${1/\%s/$number}"
        samepix "$INPUTS/photo.jpg" --size "$3" -f png | install -Dm 644 /dev/stdin "in/${2/\%s/$number}"
    done
}

@test "a size or a crop that would undo the ratio of a super-resolution set is refused" {
    while read -r large small; do
        pairs "$large" "$small" 16x12
        for geometry in "--long 30" "--crop 8" "--size 8 --random-region"; do
            # shellcheck disable=SC2086 # several words
            fails 2 "one scene at 1/4; use --scale" samepix in -o out/ $geometry
        done
        [[ ! -e out ]]
        samepix in -o out/ --scale 0.5 --random-flip 0.5 --manifest run.jsonl --overwrite
        jq -se 'group_by(.input | gsub("[xX]4|2K"; "") | gsub("[^1-6]"; "")) | length == 6
            and all((map(.width) | sort) == [8, 32] and .[0].flip == .[1].flip) and any(.[0].flip)' run.jsonl
    done <<'END'
HR/%s.png LR/%s.png
DIV2K_train_HR/000%s.png DIV2K_train_LR_bicubic/X4/000%sx4.png
HR/%s.png LR_mild/%sx4m.png
GTmod/b%s.png LRbicx4/b%s.png
img_%s_HR.png img_%s_LR.png
END
    tar -C in -czf in.tgz .
    fails 2 "one scene at 1/4" samepix in.tgz -o packed/ --long 30
    samepix in -o alone/ --long 30 --no-companions
}

@test "thumbnails, and splits that number their images alike, are no pairs" {
    pairs photos/%s.png thumbs/%s.png 16x12
    samepix in -o out/ --long 30
    pairs sea%s_high.png sea%s_low.png 16x12
    samepix in -o out/ --long 30
    pairs train_HR/%s.png val_LR/%s.png 16x12
    samepix in -o out/ --long 30
}

@test "pictures of one size that are named as a pair share their random draws" {
    for folders in "input target" "trainA trainB" "blur sharp"; do
        read -r first second <<<"$folders"
        pairs "$first/%s.png" "$second/%s.png" 64x48
        samepix in -o out/ --size 8 --random-region --random-flip 0.5 --shuffle 3
        diff -r "out/$first" "out/$second"
        run -1 cmp -s "out/$first/1.png" "out/$first/2.png"
        mv "in/$first" aside
        samepix in -o later/ --size 8 --random-region --overwrite
        mv aside "in/$first"
        samepix in -o later/ --size 8 --random-region --resume
        diff -r "later/$first" "later/$second"
    done
}

@test "the side of a pair may be a word anywhere in its name" {
    while read -r first second; do
        pairs "$first" "$second" 64x48
        samepix in -o out/ --size 8 --random-region
        for number in 1 2 3; do cmp "out/${first/\%s/$number}" "out/${second/\%s/$number}"; done
    done <<'END'
Normal/normal%s.png Low/low%s.png
trainA/%s_A.png trainB/%s_B.png
image_2/%s_10.png image_3/%s_10.png
scene%s/im0.png scene%s/im1.png
%s_GT_SRGB.png %s_NOISY_SRGB.png
END
}

@test "a shard's own pair keeps its ratio too, unless both images are named" {
    pairs %s.hr.png %s.lr.png 16x12
    tar -C in -cf in.tar 1.hr.png 1.lr.png
    fails 2 "name both with --image-key" samepix in.tar -o out.tar --long 30
    samepix in.tar -o out.tar --long 30 --image-key hr,lr
    samepix in.tar -o out/ --scale 0.5
    [[ $(samepix out/1.lr.png -f ppm | sed -n 2p) == "8 6" ]]
}
