#!/usr/bin/env bats
# samepix explain. scripts/conformance/check_explain.py runs the programs that it writes.
load helpers

steps() {
    samepix explain "$@" --json | jq -r '[.steps[].step] | join(" ")'
}

@test "the steps are listed with their sizes" {
    samepix explain --preset imagenet --input-size 500x375 | tr -s ' ' >out
    [[ $(head -1 out) == "--like pillow@"*" --mode bilinear --antialias --half-pixel-centers" ]]
    grep -q '^resize 341x256 short side to 256, as PIL.*: bilinear, antialiased' out
    grep -qx 'crop 224x224 to 224x224 about the middle, at 58,16' out
    grep -qx 'output 224x224 npy, 3 channels, f32, channels first' out
}

@test "the steps come in the order in which they run" {
    [[ $(steps --preset imagenet) == "decode color resize crop range normalize output" ]]
    [[ $(steps --preset clip) == "decode resize color crop range normalize output" ]]
    [[ $(steps "$INPUTS/rotated.jpg" -s 9 --fit pad --range 0:1 --range-first) == "decode orient range resize pad output" ]]
    [[ $(steps "$INPUTS/cmyk.jpg") == "decode color output" ]]
    # The plan is made from the same list, so its stages stand in the same order.
    stages() { samepix explain "$@" --json | jq -r '[.stages[] | sub("[,:].*"; "")] | join("/")'; }
    [[ $(stages "$INPUTS/gray.png" -s 9 -m nearest --color rgb) == "rearrange channels/pick pixels" ]]
    [[ $(stages "$INPUTS/gray.png" -s 9 -m nearest --color rgb --color-last) == "pick pixels/rearrange channels" ]]
    [[ $(stages "$INPUTS/gray.png" --crop 99 --range 0:1) == "pad/scale values" ]]
    [[ $(stages "$INPUTS/gray.png" --crop 99 --range-first) == "scale values/pad" ]]
}

@test "the output is predicted as resize then makes it" {
    while read -r name options; do
        # shellcheck disable=SC2086 # the options are separate words
        predicted=$(samepix explain "$INPUTS/$name" $options --json | jq -c '.output | [.width, .height, .channels, .dtype]')
        # shellcheck disable=SC2086
        samepix "$INPUTS/$name" $options -o out.npy
        [[ $(samepix compare out.npy out.npy --json | jq -c '.results[0] | [.width, .height, .channels, .dtype]') == "$predicted" ]]
    done <<'END'
rotated.jpg --short 20 --exif apply
photo.jpg --long 41 --draft --like tf
rgba.png --scale 0.37 --like opencv
gray16.png --size 30x20 --fit contain
palette.png --preset yolo
END
}

@test "what is left unsaid is resolved, and what a palette forces is shown" {
    samepix explain -s 9 -m bicubic --align-corners | grep -q 'as torch.*: bicubic -0.75, not antialiased, aligned corners'
    fails 0 "warning: a palette image" samepix explain "$INPUTS/palette.png" -s 9 -m bicubic --json
    jq -e '.mode == "nearest"' <<<"$output"
    samepix explain -s 9 | grep -q "For the sizes, name an input"
    samepix explain "$INPUTS/rgb.png" -s 9 -v | grep -q "filter rows, .* 22 fractional bits: 61x47 u8 to 9x47 u8"
    [[ $(samepix explain "$INPUTS/rgb.png") == decode* ]]
}

@test "--python calls the library that was named" {
    while IFS='|' read -r library call; do
        samepix explain -s 30x20 -m bilinear -l "$library" --python >program
        grep -qF -- "$call" program
        grep -qF "size = (30, 20)" program
        samepix explain -s 30x20 -m bilinear -l "$library" --python --json | jq -j .python | cmp - program
    done <<'END'
pillow|image.resize(size, Image.Resampling.BILINEAR)
torch|tensor, size[::-1], mode="bilinear"
torchvision|from torchvision.transforms import v2 as transforms
torchvision-v1|transforms.Resize(size[::-1], transforms.InterpolationMode.BILINEAR, antialias=True)
tf|tf.image.resize(pixels, size[::-1], "bilinear", antialias=False)
tf1|tf.raw_ops.ResizeBilinear(images=pixels[None], size=size[::-1])
opencv|cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)
onnx|["y"], mode="linear"
END
}

@test "a file's name never gets into the program or the JSON" {
    samepix explain "$INPUTS/rgb.png" -s 9 -o out.png --python --json >expected
    for name in "${AWKWARD_NAMES[@]}"; do
        cp "$INPUTS/rgb.png" "./$name"
        samepix explain -s 9 -o "$name" --python --json -- "$name" | cmp - expected
        cmp "./$name" "$INPUTS/rgb.png"
    done
}

@test "what cannot be explained is refused" {
    fails 2 "--python: NumPy has no bf16" samepix explain -s 9 --dtype bf16 --python
    fails 2 "PNG cannot hold normalised values" samepix explain --preset imagenet -o out.png
    fails 2 "does not write .jxl" samepix explain -s 9 -o out.jxl
    fails 2 "give one input file" samepix explain "$INPUTS/rgb.png" --input-size 9
    fails 1 "absent.png: cannot open" samepix explain absent.png
}
