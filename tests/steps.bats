#!/usr/bin/env bats
# Regions, flips, draws, masks and sizes for training; and what a conversion says of its losses.
load helpers

PHOTO=$INPUTS/photo.jpg

# size_of INPUT_SIZE OPTION...
size_of() {
    samepix explain --json --input-size "$@" | jq -r '.output | "\(.width)x\(.height)"'
}

# warns TEXT ARGUMENT...: the run succeeds with one warning, which holds TEXT.
warns() {
    run -0 --separate-stderr samepix "${@:2}"
    # shellcheck disable=SC2154 # bats sets it
    [[ $(grep -c warning: <<<"$stderr") == 1 && $stderr == *"$1"* ]]
}

is_silent() {
    run -0 --separate-stderr samepix "$@"
    [[ $stderr != *warning:* ]]
}

@test "regions, flips, masks and buckets give the real libraries' stored results" {
    count=0
    while read -r expected input options; do
        # shellcheck disable=SC2086 # the options are separate words
        [[ $(samepix "$INPUTS/$input" $options --releases "$REFERENCE_RELEASES" -q -f npy | sha256sum) == "$expected"* ]] ||
            { echo "differs: $input $options" && false; }
        count=$((count + 1))
    done <"$REFERENCES/steps.txt"
    ((count > 100))
}

@test "a region's plan reads no more than the region" {
    samepix explain "$PHOTO" --region 100,50,180,110 -s 20 -v | grep -qF 'reads 80x60 pixels at 100,50'
}

@test "a region that is wrong or outside the image is refused, and one partly outside is said" {
    fails 2 "is not a region" samepix "$PHOTO" --region 1,2,1,4
    fails 2 "is not a region" samepix "$PHOTO" --region 0,0,1.5,4
    fails 2 "exclude each other" samepix "$PHOTO" --region 0,0,1,1 --random-region
    fails 1 "lies outside the image of 331x250" samepix "$PHOTO" --region 331,0,400,9
    warns "padded with zeros" "$PHOTO" --region 300,0,400,9 -o out.png
    # Nothing of the image is left after the crop.
    samepix "$PHOTO" -q --region 330,0,730,9 --crop 4 -f raw | cmp - <(head -c 48 /dev/zero)
}

@test "a draw follows the seed, and is the region that explain names" {
    draw() { samepix "$@" "$PHOTO" -q -s 8 --random-flip 1 -f raw | cksum; }
    [[ $(draw --random-region) == $(draw --random-region 0.08:1,3/4:4/3 --seed 0) ]]
    [[ $(draw --random-region) != $(draw --random-region --seed 1) ]]
    region=$(samepix explain "$PHOTO" --random-region=0.2:0.3 --seed 7 | grep -oP 'keep \K\d+,\d+,\d+,\d+')
    [[ $(draw --random-region 0.2:0.3 --seed 7) == $(samepix "$PHOTO" -q -s 8 --region "$region" --flip h -f raw | cksum) ]]
    # As in torchvision, an image that no draw fits gets its middle.
    samepix explain --input-size 900x10 --random-region 0.9:1 | grep -qF 'keep 443,0,456,10'
}

@test "sides follow an area, a multiple and the nearest bucket" {
    [[ $(size_of 1000x250 --area 100x100) == 200x50 && $(size_of 1000x250 --area 10000 --multiple-of 32) == 192x64 ]]
    [[ $(size_of 120x9 --multiple-of 32) == 128x32 && $(size_of 120x70 --multiple-of 32 --no-upscale) == 96x64 ]]
    [[ $(size_of 1920x1080 --preset imagenet --buckets 512x512,640x384,384x640) == 640x384 ]]
    [[ $(size_of 1080x1920 --buckets auto --area 1024x1024 --multiple-of 64) == 768x1344 ]]
    fails 2 "'512' is not a size" samepix "$PHOTO" --buckets 512,768
    fails 2 "takes no other size" samepix "$PHOTO" --buckets 8x8 --size 9
    fails 2 "needs --multiple-of" samepix "$PHOTO" --buckets auto --area 9999
}

@test "a mask is never put in a format or type that would change it" {
    fails 2 "would change a mask's values" samepix "$INPUTS/gray.png" --mask -s 9 -o out.jpg
    fails 1 "cannot hold a mask of i32" samepix "$INPUTS/i4.npy" --mask -s 9 -o out.png
    fails 1 "cannot be padded with -1" samepix "$INPUTS/gray.png" --mask --crop 99 --mask-fill -1 -o out.npy
    # A preset's fill is a colour, not a label.
    [[ $(samepix "$INPUTS/gray.png" --mask -p yolo -s 9 -f txt) == "0 "* ]]
}

@test "what is right but may surprise is said, with the option that avoids it" {
    warns "--color keep" "$INPUTS/gray16.png" -p imagenet -o out.npy
    warns "--color gray" "$INPUTS/bilevel.png" -s 11x7 -l torchvision -o out.npy
    warns "--color rgb" "$INPUTS/palette.png" -s 9 -l opencv -o out.png
    warns "--background" "$INPUTS/rgba.png" -o out.jpg
    is_silent "$INPUTS/gray16.png" --color rgb -o out.npy
    is_silent "$INPUTS/palette.png" -s 9 -o out.png
    is_silent "$INPUTS/rgba.png" --background white -o out.jpg
}

@test "values that a format cannot hold are refused, and those that it can are written" {
    samepix "$INPUTS/gray.png" --range 0:1 -o shares.npy
    fails 1 "give --dtype u8" samepix shares.npy -o out.png
    fails 1 "the preset takes 8-bit levels" samepix shares.npy -p imagenet -o out.npy
    fails 1 "JPEG cannot hold 16-bit grey" samepix "$INPUTS/gray16.png" -o out.jpg
    [[ ! -e out.png && ! -e out.npy && ! -e out.jpg ]]
    is_silent shares.npy --dtype u8 -o out.png
    is_silent "$INPUTS/gray16.png" --color gray -o out.jpg
    is_silent "$INPUTS/gray16.png" --dtype u8 -o out.jpg
    samepix "$INPUTS/gray.png" --dtype f32 -o levels.npy
    is_silent levels.npy -o levels.png
    cmp <(samepix levels.png -f raw) <(samepix "$INPUTS/gray.png" -f raw)
}

@test "statistics in 8-bit levels are refused with the ones that work" {
    fails 2 "give --mean 0.485,0.456,0.406 --std 0.2" samepix "$PHOTO" --mean 123.675,116.28,103.53 --std 51 -o out.npy
    fails 2 "--std is in 8-bit levels" samepix "$PHOTO" -p imagenet --std 255 -o out.npy
    is_silent "$PHOTO" --range 0:1 --mean 3 -o out.npy
}

@test "a flip, a region, a bucket and --strip are true of the photo as it shows" {
    shown() { samepix "$@" -o out.png && samepix out.png --exif apply -f npy; }
    for options in "--flip h" "--flip v" "--random-flip 1" "--region 1,2,9,30" "--buckets 32x16,16x32" --strip; do
        # shellcheck disable=SC2086 # the options are separate words
        cmp <(shown "$INPUTS/rotated.jpg" $options) <(samepix "$INPUTS/rotated.jpg" $options --exif apply -f npy)
    done
    # A flip changes the tag, and keeps the pixels that Pillow has.
    cmp <(samepix "$INPUTS/rotated.jpg" --flip h -f png | samepix -f raw) <(samepix "$INPUTS/rotated.jpg" --flip h -f raw)
    [[ $(samepix explain "$INPUTS/rotated.jpg" --strip --exif ignore -o out.png) == *"is ignored"* ]]
}

@test "a stack keeps the type and channels of deep pictures" {
    mkdir in
    cp "$INPUTS/gray16.png" in/a.png
    cp "$INPUTS/gray16.png" in/b.png
    is_silent in -s 10 -o out.raw
    cmp out.raw <(samepix in/a.png -s 10 -f raw && samepix in/b.png -s 10 -f raw)
}

@test "augmentations give the stored results of torchvision and timm under the same seed, at each CPU level" {
    count=0
    while read -r results steps; do
        ((count++ % $(stride 3) == 0)) || continue
        isa=(--isa scalar)
        for result in ${results/,/ }; do
            made=$(samepix "$INPUTS/rgb.png" --recipe "{\"version\": 1, \"steps\": $steps}" --seed "${result%:*}" \
                "${isa[@]}" -f raw | sha256sum)
            [[ $made == "${result#*:}"* ]] || { echo "differs: $result $steps" && false; }
            isa=()
        done
    done <"$REFERENCES/augmentations.txt"
    ((count > 100))
}

@test "steps run in the order given, between the options' geometry and their values" {
    cmp <(samepix "$PHOTO" --step resize:size=40 --step center-crop:size=32 --step hflip --step to-tensor \
        --step normalize:mean=0.4,0.5,0.6,std=0.2 -f npy) \
        <(samepix "$PHOTO" -m bilinear --short 40 --crop 32 --flip h --mean 0.4,0.5,0.6 --std 0.2 --layout chw -f npy)
    cmp <(samepix "$PHOTO" --range 0:1 --step invert -s 9 -f raw) \
        <(samepix "$PHOTO" -s 9 -f png | samepix --step invert -f png | samepix --range 0:1 -f raw)
    # Tables in a row are fused, and a histogram is then worked out, not counted.
    cmp <(samepix "$PHOTO" --step posterize:bits=3 --step adjust-brightness:factor=0.7 --step equalize -f raw) \
        <(samepix "$PHOTO" --step posterize:bits=3 -f png | samepix --step adjust-brightness:factor=0.7 -f png |
            samepix --step equalize -f raw)
    cmp <(samepix "$PHOTO" --step resize:size=20x10 -l opencv -m area -f raw) <(samepix "$PHOTO" -s 20x10 -l opencv -m area -f raw)
}

@test "a step that is wrong, or does not suit the image, is refused with its cause" {
    fails 2 "there is no step 'blur'" samepix "$PHOTO" --step blur
    fails 2 "color-jitter: there is no argument 'hew'; it has brightness," samepix "$PHOTO" --step color-jitter:hew=1
    fails 2 "hue: -0.7 to 0.7 is not a range" samepix "$PHOTO" --step color-jitter:hue=0.7
    fails 2 "size is needed" samepix "$PHOTO" --step random-crop
    fails 2 "a group lacks 1 more member" samepix "$PHOTO" --step random-choice:steps=2 --step invert
    # shellcheck disable=SC2046 # the options are separate words
    fails 2 "at most 36 steps" samepix "$PHOTO" $(printf -- '--step invert %.0s' {1..37})
    fails 1 "invert takes 8-bit RGB or grey; add --color rgb" samepix "$INPUTS/rgba.png" --step invert -o out.png
    fails 1 "put it before the values are scaled" samepix "$PHOTO" --step to-tensor --step equalize -o out.npy
    fails 1 "add pad-if-needed" samepix "$PHOTO" --step random-crop:size=999 -o out.png
}

@test "a recipe file stands for the options that it was written from" {
    while read -ra options; do
        samepix explain "${options[@]}" --recipe-output recipe.json
        for input in "$INPUTS"/{rotated.jpg,palette.png}; do
            cmp <(samepix "$input" -q "${options[@]}" -f npy) <(samepix "$input" -q --recipe recipe.json -f npy)
        done
    done <<END
-p clip
-p yolo -s 20
-p timm --random-region --random-flip 0.9 --seed 3
-p meta-dataset --dtype f16
-l pillow@10.4 --box 1,2,20,19 --reducing-gap 2 --long 5 --draft
-l tf --buckets 32x16,16x32 --color gray
-s 40x30 --fit pad --crop 50 --mask --fill 3
--color rgb --step random-apply --step rand-augment --step random-resized-crop:size=9 --seed 1
--model $ROOT/tests/fuzz/seeds/model/open-clip.json --model-setting size=16 --mean 0.3
END
    samepix explain -s 9 -l opencv --recipe-output - | jq -e '.version == 1 and (.steps[0].like | startswith("opencv@"))'
}

@test "a recipe that is malformed, too long or later is refused with its place" {
    refuses() { printf '%s' "$2" >r.json && fails 2 "r.json: $1" samepix "$PHOTO" --recipe r.json -o out.png; }
    refuses "line 2, column 11: not JSON" $'{"version": 1,\n"steps": [,]}'
    refuses "version: it is 2, and this samepix reads up to 1" '{"version": 2}'
    refuses "version: a recipe is an object" '[]'
    refuses "step: a recipe has" '{"version": 1, "step": []}'
    refuses "steps[1]: sigma: 'x' is not" '{"version": 1, "steps": [{"step": "invert"}, {"step": "gaussian-blur", "sigma": "x"}]}'
    refuses "steps[36]: a recipe has at most 36" "$(jq -n '{version: 1, steps: [range(99) | {step: "invert"}]}')"
    refuses "options: model: a recipe holds the text itself" '{"version": 1, "options": {"model": "/"}}'
    refuses "a recipe has less than 256 KiB" "$(printf '%300000s' '')"
    printf '\xef\xbb\xbf{"version": 1,\r\n"steps": [{"step": "resize", "size": "3x2"}]}\r\n' >r.json
    [[ $(size_of 9x9 --recipe r.json) == 3x2 ]]
}

@test "masks follow the steps that move pixels, with their image's draws, and the manifest has those" {
    mkdir in masks
    for name in a b c d; do
        samepix "$INPUTS/gray.png" --step posterize:bits=2 -o "masks/$name.png"
        samepix "masks/$name.png" --color rgb -o "in/$name.png"
    done
    # The steps on values draw, and change nothing.
    samepix in -o out/ --masks masks --masks-output moved --manifest m.jsonl --seed 5 --no-companions \
        --step color-jitter:brightness=1:1.000001 --step random-invert:p=0 --step random-horizontal-flip \
        --step random-affine:degrees=30,shear=9 --step random-resized-crop:size=20,interpolation=nearest
    for name in a b c d; do
        cmp <(samepix "out/$name.png" --color gray -f raw) <(samepix "moved/$name.png" -f raw)
    done
    [[ $(cksum out/*.png | cut -d' ' -f1 | sort -u | wc -l) == 4 ]]
    # The manifest's steps make the same image again.
    mapfile -t steps < <(head -1 m.jsonl | jq -r '.steps[] | "--step=" + .')
    cmp <(samepix in/a.png "${steps[@]}" --step resize:size=20x20,interpolation=nearest -f raw) <(samepix out/a.png -f raw)
    head -1 m.jsonl | jq -e '.matrix and (has("scale_x") | not)'
}

@test "a shard never keeps the old bytes of an image that a step changed" {
    mkdir in && cp "$INPUTS/rgb.png" in/a.png
    samepix in -o out.tar --step invert
    cmp <(tar -xOf out.tar a.png | samepix -f raw) <(samepix in/a.png --step invert -f raw)
}

@test "a photo is turned upright for a format that cannot keep its tag" {
    cmp <(samepix "$INPUTS/rotated.jpg" -f bmp | samepix -f npy) <(samepix "$INPUTS/rotated.jpg" --exif apply -f npy)
}
