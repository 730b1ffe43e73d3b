#!/usr/bin/env bats
# The command line: choosing a library, sizes, and wrong usage.
load helpers

# The shape of the array made from the 61x47 test image.
shape() {
    samepix "$INPUTS/rgb.png" -f npy "$@" | head -c 128 | grep -ao '([0-9, ]*)'
}

chosen() {
    samepix "$INPUTS/rgb.png" -s 9 -v -o out.npy "$@" 2>&1 | sed 's/.* with //; s/@[^ ]*//'
}

@test "sizes are width first in every spelling" {
    for size in 30x20 30X20 "30 x 20" h=20,w=30 w=30,h=20 "H=20, W=30"; do
        [[ $(shape --size "$size") == "(20, 30, 3)" ]]
    done
    [[ $(shape -s 7) == "(7, 7, 3)" && $(shape -s 122x) == "(94, 122, 3)" && $(shape -s h=94) == "(94, 122, 3)" ]]
    [[ $(shape) == "(47, 61, 3)" && $(shape --layout nchw) == "(3, 47, 61)" ]]
}

@test "--no-upscale holds back only what would grow" {
    [[ $(shape --short 99 --no-upscale) == "(47, 61, 3)" && $(shape -s 99x20 --no-upscale) == "(20, 61, 3)" ]]
    [[ $(shape -s 99 --fit pad --no-upscale) == "(99, 99, 3)" && $(shape --short 10 --no-upscale) == "(10, 12, 3)" ]]
}

@test "without --like, the first library with the combination is used" {
    [[ $(chosen) == "--like pillow --mode bicubic --antialias"* ]]
    [[ $(chosen --mode linear --no-antialias) == "--like torch --mode bilinear"* ]]
    [[ $(chosen --mode bilinear --align_corners) == "--like torch "*--align-corners ]]
    [[ $(chosen --mode nearest --align-corners) == "--like tf1 "* ]]
    [[ $(chosen --mode cubic --no-half_pixel_centers) == "--like tf1 "* ]]
    [[ $(chosen --mode gaussian) == "--like tf "* && $(chosen --mode lanczos4) == "--like opencv "* ]]
    [[ $(chosen --cubic-coeff -0.5) == "--like onnx "* && $(chosen --compute f64) == "--like torch "* ]]
}

@test "with --like, what is unsaid is that library's default" {
    [[ $(chosen -l torch) == *"--mode nearest "* && $(chosen -l torchvision) == *"bilinear --antialias"* ]]
    [[ $(chosen -l tf) == *"bilinear --no-antialias --half"* && $(chosen -l tf1) == *--no-half-pixel-centers ]]
    [[ $(chosen -l OpenCV -m lanczos) == *lanczos4* ]]
}

@test "options beside a preset win in any order" {
    [[ $(shape --crop 8 --preset imagenet) == "(3, 8, 8)" && $(shape --preset imagenet --crop 8) == "(3, 8, 8)" ]]
    [[ $(shape --size 5x6 --crop none --preset imagenet --layout hwc) == "(6, 5, 3)" ]]
}

@test "wrong usage exits 2, says why and writes nothing" {
    while IFS='|' read -r options text; do
        # shellcheck disable=SC2086 # the options are separate words
        fails 2 "$text" samepix "$INPUTS/rgb.png" -o out.png $options
    done <<'END'
--size 480,640|480x640 for width first, or h=480,w=640
--size 0x5|must be from 1
--size -5|must be from 1
--size 5x5x5|is not a size
--size 99999999999999999999|is not a size
--size x|is not a size
--scale nan|is not a factor
--short 1.5|not a whole number
--size 5 --short 5|exclude each other
--fit pad|--fit needs a --size
--short 9 --max-size 9|--max-size needs
--quality 101|from 1 to 100
--mode sinc|is not one of nearest,
--like pillow --align-corners|try --like torch
--like torch --box 0,0,4,4|try --like pillow
--align-corners --half-pixel-centers|exclude each other
--mode hamming --no-antialias|no library has
--box 4,4,2,2|--box must be
--reducing-gap 0.5|at least 1
--range 0:1|PNG cannot hold normalised values
--dtype f32|PNG cannot hold f32
--std 0|--std cannot be 0
--frobnicate|unknown option '--frobnicate'
--qual 9|did you mean --quality
--szie 9|did you mean --size?
--colour=rgb|unknown option '--colour'; did you mean --color?
--antialiaz|did you mean --antialias?
--prest clip|did you mean --preset?
--antialias=False|write --antialias or --no-antialias
--size|needs a value
--strip=yes|takes no value
END
    fails 2 "does not write .jxl" samepix "$INPUTS/rgb.png" -o out.jxl
    fails 2 "does not write .h5" samepix "$INPUTS/rgb.png" -o out.h5
    [[ -z $(ls) || $(ls) == separate-stderr* ]]
}

@test "a CPU level that is not there is an error, not a fallback" {
    fails 1 "lacks the" samepix "$INPUTS/rgb.png" -o out.png --isa "$([[ $(uname -m) == x86_64 ]] && echo neon || echo avx2)"
}

@test "--timings ends with a line of JSON" {
    samepix "$INPUTS/photo.jpg" -s 50 -o out.jpg --timings --isa scalar 2>&1 | tail -1 |
        jq -e '.images == 1 and .isa == "scalar" and .device == "cpu" and ([.decode_ms, .resize_ms, .encode_ms] | min > 0)
               and .wall_ms > .decode_ms'
}

@test "binary data is not written to a terminal" {
    run script -qec "samepix '$INPUTS/rgb.png'" /dev/null
    ((status == 2))
    [[ $output == *"not written to a terminal"* ]]
}

@test "every command's help opens with examples, and the manual has every option" {
    sed 's/\\-/-/g; s/\\f[BIRP]//g' "$ROOT"/man/* >manual
    for command in resize $(samepix --help | sed -n '/^Other commands/,/^$/s/^  \([a-z-]\+\) .*/\1/p'); do
        samepix "$command" --help >help
        [[ $(head -1 help) == Examples: ]] && (($(samepix "$command" -h | wc -l) <= 50))
        while read -r option; do
            grep -qE -- "(--|no- ?\] ?)$option([^a-z0-9-]|$)" manual || { echo "$command --$option is missing" && false; }
        done < <(sed -n 's/^  \(-.,\|   \) --\(\[no-\]\)\?\([a-z0-9-]*\).*/\3/p' help)
    done
    [[ $(samepix -V) == "samepix "*libjpeg-turbo*"CPU levels: scalar"*CUDA:* ]]
}

@test "a mean in 8-bit levels is refused" {
    fails 2 "give --mean 0.485,0.456,0.406" samepix "$INPUTS/rgb.png" -o out.npy --mean 123.675,116.28,103.53
    [[ -z $(samepix "$INPUTS/rgb.png" -o out.npy --mean 0.485,0.456,0.406 2>&1) ]]
}
