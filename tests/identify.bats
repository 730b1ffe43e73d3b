#!/usr/bin/env bats
# samepix identify. scripts/conformance/check_identify.py runs it on results of the real libraries too.
load helpers

# finds ORIGINAL RESIZED [TEXT]: the match is exact, each listed set of options makes RESIZED, and one holds TEXT.
finds() {
    local options
    samepix identify "$1" "$2" --json | jq -r 'select(.exact) | .matches[].args | join(" ")' >found
    sed 's/@[^ ]*//' found | grep -qF -- "${3:-}" || { echo "no exact match for $2 with '${3:-}':" && cat found && return 1; }
    while read -r options; do
        # shellcheck disable=SC2086 # the options are separate words
        samepix "$1" -q -o "again.${2##*.}" $options
        samepix compare "$2" "again.${2##*.}" --tolerance 0 >/dev/null || { echo "false: $options" && return 1; }
    done <found
}

@test "stored results of Pillow are traced to their filters" {
    skip_if_slow
    for mode in nearest box bilinear hamming bicubic lanczos; do
        finds "$INPUTS/rgb.jpg" "$REFERENCES/resize/rgb-jpg-$mode.npy" "--like pillow --mode $mode"
    done
    finds "$INPUTS/rgba.png" "$REFERENCES/resize/rgba-png-bicubic.npy" "--like pillow --mode bicubic"
    finds "$INPUTS/gray16.png" "$REFERENCES/resize/gray16-png-box.npy" "--like pillow --mode box"
    finds "$INPUTS/palette.png" "$REFERENCES/resize/palette-png.npy" "--like pillow --mode nearest"
    finds "$INPUTS/rotated.jpg" "$REFERENCES/resize/rotated-jpg-apply.npy" "--exif apply"
}

@test "every path of the registry is found, among those that give the same pixels" {
    skip_if_slow
    samepix libraries | sed -n 's/^  \(--like\)/\1/p' >paths
    (($(wc -l <paths) > 50))
    while read -r path; do
        # shellcheck disable=SC2086 # the options are separate words
        samepix "$INPUTS/rgb.png" $path -s 23x17 -o out.npy
        samepix identify "$INPUTS/rgb.png" out.npy --json |
            jq -e --arg path "$path " '.exact and any(.matches[]; .args | join(" ") | startswith($path))' >/dev/null ||
            { echo "missed $path" && false; }
    done <paths
}

@test "crops, letterboxes, channel order, decoding and normalisation are found" {
    skip_if_slow
    while IFS='|' read -r options text; do
        # shellcheck disable=SC2086 # the options are separate words
        samepix "$INPUTS/photo.jpg" $options -o out.npy
        finds "$INPUTS/photo.jpg" out.npy "$text"
    done <<'END'
-l torchvision --short 73 --crop 64|--short 73 --crop 64x64
-l opencv -s 80 --fit pad --fill 114|--fit pad --fill 114
-l opencv -s 50x40 --color bgr|--color bgr
-l tf -s 50x40 --jpeg-dct fast --range -1:1|--range -1:1 --jpeg-dct fast
-l torch -m bilinear --scale 0.37|--scale 0.37
-s 40x30 --draft|--draft
-s 40x30 --color gray --color-last|--color-last
--preset clip|--preset clip
--preset imagenet --like opencv --crop 32 --short 40|--mean 0.485,0.456,0.406 --std 0.229,0.224,0.225
--crop 30x20|--crop 30x20
END
}

@test "a JPEG result is judged after encoding with its own tables" {
    for library in pillow opencv; do
        samepix "$INPUTS/photo.jpg" -l $library -m bicubic -s 340x260 --quality 75 --subsampling 4:2:2 -o out.jpg
        finds "$INPUTS/photo.jpg" out.jpg "--like $library --mode bicubic"
        [[ $(head -1 found) == *"--quality 75 --subsampling 4:2:2" ]]
    done
    run ! grep -- "--like pillow" found
    finds "$INPUTS/rgb.png" "$INPUTS/rgb.jpg"
    [[ $(<found) == "--quality 85 --subsampling 4:2:0" ]]
}

@test "tables that no --quality gives are pointed out" {
    skip_if_slow
    cp "$INPUTS/rgb.jpg" out.jpg
    printf '\7' | dd of=out.jpg bs=1 seek=88 conv=notrunc status=none # the first table's last entry
    samepix identify "$INPUTS/rgb.png" out.jpg | grep -q "reproduces the resize but not the encoding"
    samepix identify "$INPUTS/rgb.png" out.jpg --json | jq -e '.jpeg.standard_tables == false'
}

@test "one changed sample is no exact match, and the nearest is given" {
    samepix "$INPUTS/photo.jpg" -l opencv -s 90x70 -o out.npy
    old=$(tail -c 1 out.npy | od -An -tu1)
    truncate -s -1 out.npy
    printf '%b' "\\x$(printf %x $((old ^ 1)))" >>out.npy
    samepix identify "$INPUTS/photo.jpg" out.npy >out
    [[ $(head -1 out) == "no exact match" && $(<out) == *"<0.01% of samples"* && $(<out) != *"Nothing comes close"* ]]
    samepix identify "$INPUTS/photo.jpg" out.npy --json | jq -e '(.exact | not) and (.matches[0] |
        .args[:4] == ["--like", "opencv@5.1.0", "--mode", "bilinear"] and .max_error == 1 and (.differing_share * 18900 | round) == 1)'
}

@test "a near match lists each method once" {
    skip_if_slow
    samepix "$INPUTS/photo.jpg" -s 150 -f png | samepix -s 66x50 -o out.png
    samepix identify "$INPUTS/photo.jpg" out.png --json |
        jq -e '[.matches[] | [.group, .args[:6]]] | length > 0 and length == (unique | length)'
}

@test "another picture, swapped files and a plain copy are pointed out" {
    samepix "$INPUTS/rgb.png" -s 30x20 -o small.png
    samepix "$INPUTS/rgb.png" --box 0,0,9,9 -s 30x20 -o corner.png
    samepix identify "$INPUTS/rgb.png" corner.png | grep -q "Nothing comes close"
    samepix identify small.png "$INPUTS/rgb.png" | grep -q "name it first"
    samepix identify "$INPUTS/rgb.jpg" "$INPUTS/rgb.jpg" | grep -q "one is a copy"
}

@test "the printed command is one line of UTF-8 that runs, whatever the original is called" {
    skip_if_slow
    samepix "$INPUTS/rgb.png" -l tf1 -s 9 -o expected.npy
    for name in "${AWKWARD_NAMES[@]}" check roi-align; do
        cp "$INPUTS/rgb.png" "./$name"
        samepix identify -- "$name" expected.npy | sed -n 2p | iconv -f UTF-8 -t UTF-8 >command.sh
        bash command.sh
        cmp reproduced.npy expected.npy
        rm reproduced.npy
    done
}

@test "what cannot be identified is an error that names the file" {
    fails 2 "give two files" samepix identify "$INPUTS/rgb.png"
    fails 1 "absent.png: cannot open" samepix identify "$INPUTS/rgb.png" absent.png
    fails 1 "batch.npy: this is a batch of 2" samepix identify "$INPUTS/rgb.png" "$INPUTS/batch.npy"
    fails 1 "cmyk.jpg: samepix makes no CMYK" samepix identify "$INPUTS/rgb.png" "$INPUTS/cmyk.jpg"
    fails 1 "gray-alpha.png: nothing makes these 2 channels" samepix identify "$INPUTS/rgb.png" "$INPUTS/gray-alpha.png"
}

@test "a model is a candidate, on either back end, and a miss is diagnosed" {
    echo '{"image_processor_type": "ViTImageProcessor", "size": 48, "image_mean": 0.4}' >"a model.json"
    echo '{"image_processor_type": "Qwen2VLImageProcessor", "max_pixels": 12544}' >patches.json
    for options in "a model.json|torchvision" "a model.json|pil" "patches.json|torchvision"; do
        samepix "$INPUTS/photo.jpg" --model "${options%|*}" --model-backend "${options#*|}" -q -o expected.npy
        samepix identify "$INPUTS/photo.jpg" expected.npy --model "${options%|*}" | sed -n 2p >command.sh
        grep -q -- --model command.sh
        bash command.sh
        cmp reproduced.npy expected.npy
    done
    samepix "$INPUTS/photo.jpg" --model "a model.json" --color bgr -q -o wrong.npy
    samepix identify "$INPUTS/photo.jpg" wrong.npy --model "a model.json" --json |
        jq -e '(.model.exact | not) and .model.causes[0].text == "red and blue are swapped"'
}

@test "a floored crop is found, and so is the one slip of a port" {
    skip_if_slow
    reproduces() {
        samepix identify "$INPUTS/photo.jpg" expected.npy "$@" >found
        [[ $(head -1 found) == "exact match" ]]
        sed -n 2p found | bash
        cmp reproduced.npy expected.npy
    }
    samepix "$INPUTS/photo.jpg" --short 67 --crop 64 --crop-offset floor -q -o expected.npy
    reproduces
    grep -q -- "--crop-offset floor" found
    echo '{"image_processor_type": "CLIPImageProcessor", "size": 64, "crop_size": 61}' >clip.json
    samepix "$INPUTS/photo.jpg" --model clip.json --model-backend pil --mode bilinear --dtype f16 -q -o expected.npy
    reproduces --model clip.json
    grep -q "It is not what the model's processor makes" found
}
