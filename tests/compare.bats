#!/usr/bin/env bats
# samepix compare.
load helpers

# The causes that the last result is given, joined by "; ".
causes() {
    samepix compare "$@" -q --json | jq -r '[.results[-1].causes[].text] | join("; ")'
}

# numbers FILE VALUE...: a row of float32, each given as the upper two bytes in hexadecimal.
numbers() {
    local file=$1 value
    shift
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '<f4', 'fortran_order': False, 'shape': (1, $#), }" >"$file"
    for value; do printf '%b' "\\0\\0\\x${value:2}\\x${value:0:2}"; done >>"$file"
}

@test "the ramp shows Pillow's and torch's numbers side by side" {
    samepix compare --pattern ramp --size 4 --mode bilinear --like pillow,torch --values | tr -s ' ' >out
    [[ $(sed -n 3p out) == "torch no 62.5% 3 1.12 44.6 torch does not antialias by default" ]]
    [[ $(sed -n 5,8p out | paste -sd/) == "Channel 0/pillow torch/ 8 10 12 13 6 8 10 12/ 24 26 28 29 24 26 28 30" ]]
    samepix compare "$INPUTS/ramp.npy" --input-layout chw -s 4 -m bilinear -l pillow,torch --values | tr -s ' ' | cmp - out
}

@test "only the libraries that antialias keep a thin circle whole" {
    samepix compare --pattern circle --size 16 --mode bilinear --values --json >out
    [[ $(jq -r '[.results[] | select([.values[] | select(. > 0)] | length > 40) | .label] | join(" ")' out) == \
        "pillow torchvision torchvision-v1" ]]
    jq -e '.results | length == 8' out
}

@test "the checkerboard and the zone plate are drawn at any size" {
    same_size() { samepix compare --pattern "$1" --pattern-size "$2" -s "$2" -l pillow,tf -m nearest --values --json; }
    same_size checkerboard 3x2 | jq -e '.identical and .results[0].values == [0, 255, 0, 255, 0, 255]'
    same_size zone-plate 64x1 | jq -e '.results[0].values | . == reverse and .[31] == 255 and min < 5'
}

@test "the figures are those worked out by hand" {
    numbers a.npy 0000 3f80 4000 4080 # 0 1 2 4
    numbers b.npy 0000 3f80 4040 40e0 # 0 1 3 7
    samepix compare a.npy b.npy --json | jq -e '.version == 1 and (.identical | not) and (.results[1] |
        .samples == 4 and .differing_share == 0.5 and .max_error == 3 and .mean_error == 1 and .peak == 4
        and (.psnr * 100 | round) == 806)'
}

@test "each cause is named" {
    while IFS='|' read -r input options first second expected; do
        # shellcheck disable=SC2086 # the options are separate words
        found=$(causes "$INPUTS/$input" $options --with "$first" --with "$second")
        # shellcheck disable=SC2053 # $expected is a pattern
        [[ $found == $expected ]] || { echo "$first against $second: $found" && false; }
    done <<'END'
rgb.png|-s 20 -m bilinear|pillow|torch|torch does not antialias by default
rgb.png|-s 20 -m bilinear|pillow|opencv|opencv does not antialias
rgb.png|-s 20|torchvision|torchvision --no-antialias|this one has antialiasing turned off
rgb.png|-s 99 -m bicubic|pillow|torch|bicubic -0.75 against -0.5
rgb.png|-s 99|tf|tf1|shifted by half a pixel: tf1 samples at corners*
rgb.png|-s 99 -m bilinear|tf|torch --align-corners|torch aligns corners*
rgb.png|-s 99 -m bilinear|pillow|opencv|rounding only
rgb.png|-s 99 -m bilinear|pillow|tf|rounding only: f32 against u8
rgb.png|-s 99|pillow|opencv|bilinear by default against bicubic
rgb.png|-s 20 -m area|opencv|torch|torch counts partly covered pixels in full
rgb.png|--scale 0.37 -m bilinear --crop 9 --no-antialias|torchvision|torch|one steps by the factor*
rgb.png|-s 9|pillow|pillow --reducing-gap 1|this one shrinks by whole factors first
rgb.png|-s 9|pillow|pillow --color bgr|this one has blue first (BGR)
rgb.png|-s 9 --fit pad|pillow|pillow --fill 114|padded with another colour
rgb.png|-s 9|pillow --range 0:1|pillow --range -1:1|values from -1 to 1 against from 0 to 1
rgb.png||--size 9|--size 9x8|size 9x8 against 9x9
rgba.png|-s 99 -m bilinear|pillow|opencv|pillow premultiplies alpha
gray.png|-s 99 -m bicubic|pillow|pillow|
rotated.jpg|-s 9|pillow|pillow --exif apply|this one applies the EXIF orientation
photo.jpg|-s 20|pillow|pillow --draft|this one lets the JPEG decoder shrink first
photo.jpg|-s 200|pillow|pillow --jpeg-dct fast|this one decodes JPEG with the fast DCT
photo.jpg||imagenet|clip|normalised with another mean or std; resized to 296x224 against 338x256*; bicubic against bilinear
END
    [[ $(causes --pattern circle -s 200 -m bicubic --antialias -l pillow,tf) == "tf keeps overshoot"* ]]
}

@test "without --like, every library that has the mode takes part, and the rest are named" {
    fails 0 "left out, for lack of this combination or of a known release: pillow " samepix compare --pattern ramp -s 4 -m area --json
    [[ $(jq -r '[.results[].label] | join(" ")' <<<"$output") == "torch tf tf1 opencv" ]]
    [[ -z $(samepix compare --pattern ramp -s 4 -m area -q 2>&1 >/dev/null) ]]
}

@test "two files are compared by their pixels, however those are stored" {
    samepix "$INPUTS/rgb.png" --layout chw -o planar.npy
    samepix "$INPUTS/palette.png" --color rgba -o colors.png
    samepix compare "$INPUTS/rgb.png" planar.npy -t 0
    samepix compare "$INPUTS/palette.png" - -t 0 <colors.png
    samepix "$INPUTS/rgb.png" --color bgr -o bgr.npy
    samepix "$INPUTS/rgb.png" --range 0:1 -o unit.npy
    samepix "$INPUTS/rgb.png" --box 0,0,60,47 -o left.png
    samepix "$INPUTS/rgb.png" --box 1,0,61,47 -o right.png
    [[ $(causes planar.npy bgr.npy) == "red and blue are swapped; channels last against channels first" ]]
    [[ $(causes planar.npy unit.npy) == "values from 0 to 1 against 0 to 255; channels last against channels first" ]]
    [[ $(causes left.png right.png) == "shifted left by a pixel" ]]
}

@test "--tolerance is a gate that neither NaN nor another size gets through" {
    numbers a.npy 0000 3f80
    numbers b.npy 0000 4080
    numbers nan.npy 0000 7fc0
    numbers longer.npy 0000 3f80 0000
    samepix compare a.npy b.npy
    samepix compare a.npy b.npy --tolerance 3
    samepix compare nan.npy nan.npy --tolerance 0
    [[ $(causes a.npy nan.npy) == "NaN or infinite values: 1 against 0"* ]]
    fails 1 "more than the tolerance of 2.9" samepix compare a.npy b.npy --tolerance 2.9 --json
    jq -e '.within_tolerance == false' <<<"$output"
    fails 1 tolerance samepix compare a.npy nan.npy --tolerance 1e30
    fails 1 tolerance samepix compare a.npy longer.npy --tolerance 1e30
}

@test "a folder gives the totals of its files and the worst of them, on any number of threads" {
    mkdir in
    cp "$INPUTS"/{rgb.png,gray.png,photo.jpg} in
    echo text >in/bad.png
    options=(-s 20 -m bilinear -l "pillow,tf1" --json)
    for file in in/{rgb.png,gray.png,photo.jpg}; do
        samepix compare "$file" "${options[@]}" | jq --arg path "$file" '.results[1] + {$path}'
    done >each
    fails 3 "in/bad.png: not a PNG" samepix compare in "${options[@]}" --worst 2 -j 1
    jq -e --slurpfile each each '.files == 3 and .skipped == 1 and (.results[1] |
        .differing_samples == ([$each[].differing_samples] | add) and .max_error == ([$each[].max_error] | max)
        and [.worst[].path] == [$each | sort_by(-.max_error)[:2][].path])' <<<"$output"
    [[ $(samepix compare in "${options[@]}" --worst 2 -j 3) == "$output" ]]
    samepix compare in -s 20 -m bilinear -l pillow,tf1 >table || (($? == 3))
    grep -q 'tf1 does not antialias, in 3 files$' table
    grep -q 'shifted by half a pixel.*, in 3 files (details vary)$' table
}

@test "two folders are paired by name, and a file without a twin does not pass" {
    mkdir -p a/sub b/sub
    cp "$INPUTS/rgb.png" a/sub/x.png
    cp "$INPUTS/rgb.png" b/sub/x.png
    samepix compare a b -t 0 --json | jq -e '.identical and .files == 1'
    cp "$INPUTS/gray.png" b/y.png
    fails 3 "b/y.png: a has no file of this name" samepix compare a b -t 0
    fails 3 "a/y.png: cannot open" samepix compare b a -t 0
    cp "$INPUTS/rgb.png" a/y.png
    fails 1 tolerance samepix compare a b -t 0
}

@test "a batch in two folders is one pair of files, however many rows it has" {
    mkdir a b
    cp "$INPUTS/batch.npy" a
    samepix a/batch.npy --range 0:1 -o b/batch.npy
    samepix compare {a,b}/batch.npy --json >alone
    samepix compare a b --json | jq -e --slurpfile alone alone '.files == 1 and .results[1].samples == $alone[0].results[1].samples'
}

@test "the sheet in the README is what its command draws" {
    samepix compare --pattern circle --size 16 --mode bilinear --like pillow,torchvision,opencv,tf1 --sheet out.png
    samepix compare out.png "$ROOT/docs/sheet.png" --tolerance 1
}

@test "a sheet is drawn for every kind of input, and never over one" {
    for name in palette.png rgba.png gray16.png cmyk.jpg non-finite.npy batch.npy; do
        samepix compare "$INPUTS/$name" -q -s 7x5 -l pillow,tf --sheet out.png
        samepix check out.png --strict
        rm out.png
    done
    cp "$INPUTS/rgb.png" in.png
    samepix compare in.png "$INPUTS/gray16.png" --sheet out.png
    fails 2 "the sheet is an input" samepix compare in.png -s 9 --sheet ./in.png
    cmp in.png "$INPUTS/rgb.png"
}

@test "any file name stays one line in the table, and itself in JSON" {
    cp "$INPUTS/rgb.png" plain.png
    for name in "${AWKWARD_NAMES[@]}"; do
        cp plain.png "./$name"
        [[ $(samepix compare --sheet sheet.png -- plain.png "$name" | wc -l) == 3 ]]
        samepix compare --json -- plain.png "$name" | jq '.results[1]' | has_path "$name"
    done
}

@test "wrong usage exits 2 and says why" {
    cp "$INPUTS/rgb.png" in.png
    while IFS='|' read -r options text; do
        # shellcheck disable=SC2086 # the options are separate words
        fails 2 "$text" samepix compare $options
    done <<'END'
-s 9|no input
in.png|give --size
in.png -s 9 -l pillow|name two or more
in.png -s 9 -l pillow,vips|'vips' is not one of
in.png -w imagenet,clip|neither a library nor a preset
in.png -s 9 -w pillow -w --frobnicate|unknown option
in.png -s 9 -l pillow,torch --align-corners|pillow has no
in.png -s 9 --pattern ramp|one or the other
in.png -s 99 --values|up to 4096 samples
in.png -s 9 --sheet out.jpg|a sheet is a PNG
in.png -s 9 -t -1|from 0 up
in.png in.png -m bilinear|compared as they are
in.png .|a folder with a folder
. -s 9 --values|show one image
END
}

IMAGENET=(--mean "0.485,0.456,0.406" --std "0.229,0.224,0.225")

@test "the mistakes of a port are named from two normalised tensors" {
    tensor() { samepix "$INPUTS/photo.jpg" -q -m bilinear -s 67 --crop 64 --layout chw "$@"; }
    tensor "${IMAGENET[@]}" -o expected.npy
    while IFS='|' read -r options expected; do
        # shellcheck disable=SC2086 # the options are separate words
        tensor "${IMAGENET[@]}" $options -o port.npy
        found=$(samepix compare expected.npy port.npy --json | jq -r '[.results[1].causes[] | .text, .hint // empty] | join("; ")')
        # shellcheck disable=SC2053 # $expected is a pattern
        [[ $found == $expected ]] || { echo "$options: $found" && false; }
    done <<'END'
--crop-offset floor|shifted right and down by a pixel; as when a centre crop's offset is floored*
--mean 0.00190196,0.00178824,0.00159216 --std 0.00089804,0.00087843,0.00088235|a forgotten /255: this one*
--mean 0.48145466,0.4578275,0.40821073 --std 0.26862954,0.26130258,0.27577711|CLIP's mean and std against ImageNet's*
--mean 0.4,0.45,0.5 --std 0.2,0.3,0.25|each channel is the first's times 1.145, 0.7467, 0.9 plus 0.425, 0.02, -0.376; *
--mean 0.483,0.456,0.406|each channel is the first's times 1, 1, 1 plus 0.008734, 0, 0; *
--color bgr|red and blue are swapped; before normalising
--reciprocal|rounding only; float rounding alone
--like torchvision|rounding only
--crop-offset floor --color bgr --mean 0.5 --std 0.5|shifted*; red and blue are swapped; a mean and std of 0.5 against*
--mode bicubic --mean 0.5 --std 0.5|a mean and std of 0.5 against ImageNet's*
--flip h|mirrored from left to right
--flip v --color bgr|mirrored from top to bottom; red and blue are swapped*
--layout hwc|channels last against channels first
--mean 0.596065,0.558144,0.49735 --std 0.052441,0.050176,0.050625|this one was normalised once more, with ImageNet's*
--step random-rotation:degrees=90:90 --step vflip|height and width are swapped
END
}

@test "a model is one side, against recipes or against a file" {
    echo '{"image_processor_type": "CLIPImageProcessor", "size": 64, "crop_size": 61}' >"a model.json"
    model=(--model "a model.json")
    port="-l torchvision -m bicubic --short 64 --crop 61 --mean 0.48145466,0.4578275,0.40821073 --std 0.26862954,0.26130258,0.27577711"
    [[ $(causes "$INPUTS/photo.jpg" "${model[@]}" --with "$port") == "placed at -12,-2 against -11,-1" ]]
    [[ $(causes "$INPUTS/photo.jpg" "${model[@]}" --with "$port --crop-offset floor") == "rounding only" ]]
    [[ $(causes "$INPUTS/photo.jpg" "${model[@]}" --like opencv) == "opencv does not antialias"* ]]
    samepix "$INPUTS/photo.jpg" "${model[@]}" -q -o right.npy
    samepix "$INPUTS/photo.jpg" "${model[@]}" -q --color bgr -o wrong.npy
    samepix compare "$INPUTS/photo.jpg" right.npy "${model[@]}" --tolerance 0
    [[ $(causes "$INPUTS/photo.jpg" wrong.npy "${model[@]}") == "red and blue are swapped" ]]
}

@test "a model's patches and tiles are compared with a file" {
    for class in Qwen2VL Siglip2 LlavaNext; do
        config="{\"image_processor_type\": \"${class}ImageProcessor\"}"
        samepix "$INPUTS/photo.jpg" --model "$config" -q -o right.npy
        samepix "$INPUTS/photo.jpg" --model "$config" --mode bilinear --model-backend pil -q -o wrong.npy
        samepix compare "$INPUTS/photo.jpg" right.npy --model "$config" --tolerance 0
        run -1 samepix compare "$INPUTS/photo.jpg" wrong.npy --model "$config" --tolerance 0
        [[ $output == *"differ by more than the tolerance"* ]]
    done
}

@test "damage and unread images are said for pairs, folders and shards too" {
    mkdir in
    head -c -300 "$INPUTS/photo.jpg" >in/a.jpg
    printf '\xff\xd9' >>in/a.jpg
    fails 0 "in/a.jpg: warning: the JPEG data is damaged" samepix compare --allow-truncated "$INPUTS/photo.jpg" in/a.jpg
    fails 0 "in/a.jpg: warning: the JPEG data is damaged" samepix compare --allow-truncated in -s 9 -l pillow,torch
    cp "$INPUTS/rgb.jpg" a.jpg
    cp "$INPUTS/rgb.png" a.seg.png
    tar cf two.tar a.jpg a.seg.png
    fails 3 "a.seg.png" samepix compare two.tar -s 9 -l pillow,torch
}

@test "the files of torch, NumPy and safetensors are read, and no pickle is run" {
    cp "$ROOT"/tests/fuzz/seeds/tensor_file/* .
    tail -c 360 expected.npy >planes.raw
    samepix expected.npy --layout hwc --dtype u8 -q -o pixels.raw
    for file in {batch,view,subclass,list}.pt {stored,deflated}.npz half.safetensors {planes,pixels}.raw; do
        samepix compare expected.npy "$file" --tolerance 0
        samepix compare "$file" expected.npy --tolerance 0
    done
    [[ ! -e ran ]]
    samepix compare expected.npy two.pt --tensor input --tolerance 0
    fails 1 "two.pt: name one of its tensors with --tensor: mask, input" samepix compare expected.npy two.pt
    fails 1 "old.pt: this is the format of torch before 1.6" samepix compare expected.npy old.pt
    fails 1 "two raw files have no shape" samepix compare planes.raw pixels.raw
    for file in view.pt stored.npz half.safetensors planes.raw; do
        head -c -30 "$file" >"cut-$file"
        fails 1 "cut-$file: " samepix compare expected.npy "cut-$file"
    done
}

# mended OPTION...: the kinds of cause for theirs.npy; "!" if the printed options reproduce it, and "?" if not.
mended() {
    samepix compare "$INPUTS/rotated.jpg" theirs.npy "$@" -q --json >report.json
    jq -r '.results[1] | [.causes[].kind, if .mend.reproduces then "!" else "?" end] | join(" ")' report.json
}

@test "each step that differs from a recipe is named, with the options that mend it" {
    recipe=(--preset imagenet --short 19 --crop 16)
    while IFS='|' read -r options expected; do
        # shellcheck disable=SC2086 # the options are separate words
        samepix "$INPUTS/rotated.jpg" --preset imagenet --crop 16 $options -q --format npy >theirs.npy
        [[ $(mended "${recipe[@]}") == "$expected" ]] || { echo "$options" && cat report.json && false; }
        mapfile -t mend < <(jq -r '.results[1].mend.options[]' report.json)
        [[ ${mend[*]} == *--s[hi]* ]] || mend+=(--short 19)
        samepix "$INPUTS/rotated.jpg" --preset imagenet --crop 16 "${mend[@]}" -q --format npy >again.npy
        samepix compare theirs.npy again.npy --tolerance 1e-5
    done <<'END'
--short 19 --like opencv --color bgr|library antialias color !
--short 21 --mode bicubic|mode size !
--size 16 --jpeg-dct fast|jpeg-dct stretch !
--short 19 --crop-offset floor --mean 0.4,0.45,0.5 --std 0.25|crop-offset values !
--short 19 --exif apply --layout hwc|orientation layout !
--short 19 --flip h --no-normalize|mirror values !
END
}

@test "a recipe file is mended too, and a cause that does not reproduce the file is only likely" {
    recipe=(--preset imagenet --short 19 --crop 16)
    samepix explain "${recipe[@]}" --recipe-output recipe.json
    samepix "$INPUTS/rotated.jpg" "${recipe[@]}" --mode bicubic -q -o theirs.npy
    [[ $(mended --recipe recipe.json) == "mode !" ]]
    mapfile -t mend < <(jq -r '.results[1].mend.options[]' report.json)
    samepix "$INPUTS/rotated.jpg" "${mend[@]}" -q --format npy | cmp - theirs.npy
    samepix "$INPUTS/rotated.jpg" "${recipe[@]}" --color bgr --clamp 60:190 -q --format npy >theirs.npy
    [[ $(mended "${recipe[@]}") == *"color "*"?" ]]
    jq -e '.results[1].causes | all(.kind == "rest" or (.text | startswith("likely: ")))' report.json
}
