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
