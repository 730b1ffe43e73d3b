#!/usr/bin/env bats
# --model. The stored hashes are of the real processors' outputs; scripts/references/make_models.py makes them.
load helpers

# model CLASS [MEMBERS]: writes CLASS.json, the configuration of that image processor.
model() {
    echo "{\"image_processor_type\": \"$1ImageProcessor\"${2:+, $2}}" >"$1.json"
}

# shapes FILE: the tensors of a .safetensors file, as NAME TYPE[SHAPE].
shapes() {
    tail -c +9 "$1" | head -c "$(od -An -N8 -tu8 "$1" | tr -d ' ')" |
        jq -r '[to_entries[] | "\(.key) \(.value.dtype)\(.value.shape)"] | sort | join(" ")'
}

# stored_cases FILE RUN: `RUN BACKEND INPUT...` prints the outputs that model.json gives.
stored_cases() {
    local digest backend files config
    while read -r digest backend files config; do
        echo "$config" >model.json
        # shellcheck disable=SC2086 # a list of names
        [[ $($2 "$backend" "$INPUTS/"${files//,/ $INPUTS/} | sha256sum) == "$digest"* ]] ||
            { echo "differs: $backend $files $config" && return 1; }
    done <"$1"
    (($(wc -l <"$1") > 10))
}

by_command() {
    samepix -q --model model.json --releases "$REFERENCES/${SET:-models}/releases.txt" -f safetensors --model-backend "$@"
}

by_library() {
    run_model model=model.json "releases=$REFERENCES/models/releases.txt" "model-backend=$1" -- "${@:2}"
}

@test "every class's defaults give the processor's outputs" {
    skip_if_slow
    stored_cases "$REFERENCES/models/defaults.txt" by_command
}

@test "drawn settings give the processor's outputs on both back ends, batches too" {
    stored_cases "$REFERENCES/models/drawn.txt" by_command
}

@test "arrays of one channel, of floats, of 16 bits and with channels first give the processor's outputs" {
    stored_cases "$REFERENCES/models/arrays.txt" by_command
    stored_cases "$REFERENCES/models/arrays.txt" by_library
}

@test "the C API joins a batch as the processor does" {
    grep ' torchvision [^ ]*,' "$REFERENCES/models/drawn.txt" >batches
    stored_cases batches by_library
}

@test "each class that is listed has stored outputs on each of its back ends" {
    samepix libraries --json | jq -r '.models[] | .backends[] + " " + .class' | grep -v Timm | sort >listed
    sed -nE 's/^[^ ]+ ([a-z]+) .*"image_processor_type":"([^"]+)".*/\1 \2/p' "$REFERENCES/models/drawn.txt" | sort >stored
    diff listed stored
    (($(cut -d' ' -f2 listed | sort -u | wc -l) >= 133))
    samepix libraries | grep -E '^  Qwen2VL +torchvision pil .*qwen3_vl'
}

@test "a folder is resolved as transformers resolves it" {
    class() { samepix explain --json --model "$@" | jq -r '.model | "\(.class) \(.settings.size | tojson)"'; }
    mkdir m
    fails 2 "has no preprocessor_config.json" samepix explain --model m
    echo '{"size": 100}' >m/preprocessor_config.json
    fails 2 "no image_processor_type names the class" samepix explain --model m
    echo '{"model_type": "dinov2"}' >m/config.json
    for source in m m/ m/config.json m/preprocessor_config.json; do
        [[ $(class "$source") == 'BitImageProcessor {"shortest_edge":100}' ]]
    done
    printf '\xef\xbb\xbf{"size": 100,\r\n"feature_extractor_type": "ViTFeatureExtractor"}\r\n' >m/preprocessor_config.json
    [[ $(class m) == 'ViTImageProcessor {"height":100,"width":100}' ]]
    echo '{"image_processor": {"image_processor_type": "Qwen2_5_VLImageProcessorFast", "max_pixels": 9999}}' >m/processor_config.json
    [[ $(class m) == 'Qwen2VLImageProcessor {"longest_edge":9999,"shortest_edge":3136}' ]]
}

@test "a name is found in the Hugging Face cache, and never downloaded" {
    local root=hf/hub/models--some--model
    mkdir -p "$root"/{refs,snapshots/abc1,snapshots/def2}
    printf abc1 >"$root/refs/main"
    model ViT && mv ViT.json "$root/snapshots/abc1/preprocessor_config.json"
    model CLIP && mv CLIP.json "$root/snapshots/def2/preprocessor_config.json"
    unset HF_HUB_CACHE HUGGINGFACE_HUB_CACHE
    export HF_HOME=$PWD/hf
    samepix explain --model some/model | grep '^ViTImageProcessor'
    samepix explain --model some/model@def2 | grep '^CLIPImageProcessor'
    # shellcheck disable=SC2016 # samepix expands them
    SCRATCH=$PWD NAME=h HF_HOME='$SCRATCH/${NAME}f' samepix explain --model some/model | grep '^ViTImageProcessor'
    fails 2 "run 'hf download other/model --include" samepix explain --model other/model
    fails 2 "hf download some/model --revision v2 " samepix explain --model some/model@v2
    fails 1 "cannot open" samepix explain --model './it is not; here'
}

@test "what cannot be reproduced is refused by name" {
    refused() {
        model "$1" "$2"
        fails "${4:-2}" "$3" samepix "$INPUTS/photo.jpg" --model "$1.json" -o out.safetensors
        [[ ! -e out.safetensors ]]
    }
    refused VitPose '' 'VitPoseImageProcessor is not reproduced'
    refused Own '"auto_map": {"AutoImageProcessor": "own.Own"}' "Python code of the model's own"
    refused Phi4Multimodal '"size": 8' 'patch_size must be at most size'
    refused Swin2SR '"size_divisor": 0' 'size_divisor must be above 0'
    refused UltraVBert '"size": {"longest_edge": 1e12}' 'must be at most 65536'
    refused MiniCPMOcr '"small_image_upsize": "adaptive"' "the page's glyphs"
    refused Flava '"return_image_mask": true' return_image_mask
    refused Fuyu '"padding_mode": "reflect"' padding_mode
    refused ViT '"resample": 4' 'try --model-backend pil'
    refused ViT '"resample": null' 'resample is needed'
    refused ViT '"do_resize": "false"' 'do_resize must be true or false'
    refused ViT '"image_std": [1, 0, 1]' 'image_std must be a number from'
    refused ViT '"image_mean": [1, 0]' 'image_mean has 2 values'
    refused ViT '"size": {"height": 9}' 'size must be a number, a pair'
    refused ViT '"size": 22.5' 'size.width must be a whole number'
    refused ViT '"size": 224,' 'not JSON in UTF-8: line 1'
    refused Detr '"size": {"shortest_edge": 9}' 'size has other keys'
    refused ConvNext '"size": 9, "crop_pct": null' 'crop_pct is needed'
    refused Sam '"pad_size": 9' 'larger than the size that the model pads to' 1
    fails 2 'has no setting max_pixel ' samepix explain --model Sam.json --model-setting max_pixel=1
    fails 2 '--model-backend needs --model' samepix explain --model-backend pil
    fails 2 'cannot go' samepix explain --model Sam.json --color gray
}

@test "absurd sizes are refused before memory is taken" {
    [[ -n ${SANITIZE:-} ]] || ulimit -v 500000
    for case in 'ViT "size":100000' 'Siglip2 "max_num_patches":4000000' 'Mllama "size":9000,"max_image_tiles":1000' \
        'Qwen2VL "min_pixels":1e12,"max_pixels":2e12' 'Qwen2VL "temporal_patch_size":4000,"min_pixels":1e6' \
        'LlavaNext "crop_size":[1,90000],"image_grid_pinpoints":[[9000,9000]]'; do
        model "${case% *}" "${case#* }"
        fails 1 'limit of' samepix "$INPUTS/photo.jpg" --model "${case% *}.json" -o out.safetensors
    done
}

@test "guesses and losses are said" {
    says() { samepix "$INPUTS/${INPUT:-rgb.png}" --releases latest --model "${@:2}" 2>&1 >out | grep -F "$1"; }
    model ViT '"auto_map": {"AutoImageProcessor": "own.Own"}'
    says 'in auto_map' ViT.json
    model Siglip2 '"max_num_patches": 64, "processor_class": "Siglip2Processor"'
    says 'Siglip2Processor sets max_num_patches itself' Siglip2.json
    [[ $(shapes out) == *'F32[1,256,768]'* ]]
    says "only the model's first output" Siglip2.json -f npy --model-setting processor_class=null
    head -c 128 out | grep -aF '(1, 64, 768)'
    model Sam2 '"size": 8'
    says 'Sam2 has no pil back end' Sam2.json --model-backend pil
    INPUT=rgba.png says 'alpha was dropped' Sam2.json
    model LayoutLMv3
    fails 2 'add --model-setting apply_ocr=false' samepix explain --model LayoutLMv3.json
}

@test "an environment's releases choose the back end and its filter" {
    chosen() {
        printf '%s\n' "$@" >freeze.txt
        samepix explain -q --json --model Chameleon.json --releases freeze.txt | jq -r '"\(.model.backend) \(.mode) \(.library_version)"'
    }
    model Chameleon
    [[ $(chosen transformers==5.27.1 torchvision==0.29.2 pillow==13.0.0) == 'torchvision lanczos3 0.29.2' ]]
    [[ $(chosen transformers==5.27.1 pillow==13.0.0) == 'pil lanczos3 13.0.0' ]]
    [[ $(chosen transformers==4.57.1 torchvision==0.29.2 pillow==11.3.0) == 'pil lanczos3 11.3.0' ]]
    [[ $(chosen transformers==5.27.1 torchvision==0.26.0 pillow==13.0.0) == 'pil lanczos3 13.0.0' ]]
    samepix explain --model Chameleon.json --releases freeze.txt --model-backend torchvision | grep -F '0.26.0: bicubic'
}

@test "options beside a model win" {
    same() { cmp <(samepix -q "$INPUTS/photo.jpg" -f raw --model ViT.json "${@:2}") <(eval "samepix -q '$INPUTS/photo.jpg' -f raw $1"); }
    local half='--mean 0.5 --std 0.5 --layout chw'
    model ViT '"size": 20'
    same "-s 20 -l pillow -m bilinear $half" --model-backend pil
    same "-s 9x7 -l pillow -m bicubic $half" --model-backend pil -s 9x7 -m bicubic
    same "--short 30 --crop 11 -l pillow -m bilinear $half" --model-backend pil --short 30 --crop 11
    same '-s 20 -l pillow -m bilinear --mean .1,.2,.3 --std .5 --dtype f16' --model-backend pil --mean .1,.2,.3 --dtype f16 --layout hwc
    same '-s 20 -l opencv -m bilinear --color bgr --layout chw' -l opencv --no-normalize --color bgr
    samepix "$INPUTS/photo.jpg" --model ViT.json --no-normalize -o seen.png
    samepix "$INPUTS/photo.jpg" -s 20 -l torchvision -m bilinear -f png | cmp - seen.png
    model LlavaNext
    fails 2 'several views' samepix explain --model LlavaNext.json -s 9
}

@test "images that a model takes in pairs come out so" {
    model SuperGlue '"size": [6, 8]'
    samepix -q "$INPUTS"/{photo.jpg,gray.jpg,rgb.jpg,rgb.png} --model SuperGlue.json -o pairs.safetensors
    [[ $(shapes pairs.safetensors) == 'pixel_values F32[2,2,3,6,8]' ]]
    samepix -q "$INPUTS"/{photo.jpg,gray.jpg} --model SuperGlue.json -o pair.npy
    head -c 128 pair.npy | grep -aF '(1, 2, 3, 6, 8)'
    run -1 samepix "$INPUTS"/{photo.jpg,gray.jpg,rgb.jpg} --model SuperGlue.json -o odd.npy
    [[ $output == *'in pairs, and there are 3'* && ! -e odd.npy ]]
}

@test "one channel is not padded to three" {
    model Detr '"do_normalize": false, "size": [8, 8]'
    run -1 samepix "$REFERENCES"/models/{planes,gray}.npy --model Detr.json -o out.safetensors
    [[ $output == *'does not pad them'* ]]
}

@test "open_clip's padding of indices and inks is refused" {
    echo '{"model_cfg": {"vision_cfg": {"image_size": 8}}, "preprocess_cfg": {"resize_mode": "longest"}}' >open_clip_config.json
    for name in palette.png cmyk.jpg; do
        fails 1 'with an index or with inks' samepix "$INPUTS/$name" --model . -o out.npy
        samepix -q "$INPUTS/$name" --model . --no-color-last >asked
        samepix -q "$INPUTS/$name" --color rgb -f bmp | samepix --model . | cmp - asked
    done
}

@test "SegGPT and Video-LLaVA leave an array its one channel" {
    for class in SegGpt VideoLlava; do
        model $class '"do_normalize": false, "size": [8, 8], "do_center_crop": false'
        samepix -q "$REFERENCES/models/gray.npy" --model $class.json -o $class.safetensors
        [[ $(shapes $class.safetensors) == *'F32[1,1,8,8]' ]]
    done
}

@test "a GIF that torchvision decodes in its own way is refused" {
    model ViT '"size": 8'
    for gif in read/clear.gif other/moving.gif; do
        fails 1 'add --color rgb' samepix "$INPUTS/../formats/$gif" --model ViT.json -o out.npy
        samepix -q "$INPUTS/../formats/$gif" --model ViT.json --color rgb >asked
        samepix -q "$INPUTS/../formats/$gif" --color rgb -f bmp | samepix --model ViT.json | cmp - asked
    done
}

@test "a region and a flip come before the processor" {
    model Donut '"size": {"height": 50, "width": 30}, "do_align_long_axis": true'
    model Mllama '"size": 16'
    for class in Donut Mllama; do
        for options in '--flip h' '--flip v --region 3,2,30,17' '--flip h --region 5,1,21,30'; do
            # shellcheck disable=SC2086 # several words
            samepix "$INPUTS/rotated.jpg" --exif apply $options -f png | samepix --model $class.json >wanted
            # shellcheck disable=SC2086
            samepix "$INPUTS/rotated.jpg" --model $class.json $options | cmp - wanted
        done
    done
}

@test "an input that is skipped leaves no trace in the padding" {
    model Detr '"do_resize": false'
    head -c 3000 "$INPUTS/photo.jpg" >cut.jpg
    samepix "$INPUTS"/{rgb.png,rotated.jpg} --model Detr.json -o wanted.safetensors
    run -3 samepix "$INPUTS/rgb.png" cut.jpg "$INPUTS/rotated.jpg" --model Detr.json --on-error skip -o out.safetensors
    cmp out.safetensors wanted.safetensors
    run_model model=Detr.json skip_bad=1 -- "$INPUTS/rgb.png" cut.jpg "$INPUTS/rotated.jpg" | cmp - wanted.safetensors
    fails 1 'does not pad them' run_model model=Detr.json model-setting=do_pad=false -- "$INPUTS"/{rgb.png,photo.jpg}
    run -1 samepix "$INPUTS"/{rgb.png,photo.jpg} --model Detr.json --model-setting do_pad=false -o unequal.safetensors
    [[ $output == *'photo.jpg: its pixel_values is'*'does not pad them'* && ! -e unequal.safetensors ]]
}

@test "a halted batch resumes to the same bytes, unless the model has changed" {
    mkdir in
    cp "$INPUTS"/{rgb.png,photo.jpg,rotated.jpg,gray.jpg,rgb.jpg} in
    model Detr '"size": 40'
    samepix in --model Detr.json -o whole.safetensors
    run bash -c 'ulimit -f 100 && samepix in --model Detr.json -o out.safetensors'
    [[ $status != 0 && ! -e out.safetensors ]]
    model Detr '"size": 40, "do_pad": false'
    fails 2 "the model's configuration asks for other steps" samepix in --model Detr.json -o out.safetensors --resume
    model Detr '"size": 40'
    samepix in --model Detr.json -o out.safetensors --resume --json | jq -e '.resumed > 0 and .resumed < 5'
    cmp out.safetensors whole.safetensors
}

@test "explain shows the views and the outputs" {
    model Idefics3 '"size": {"longest_edge": 100}, "max_image_size": {"longest_edge": 40}'
    run -0 samepix explain --model Idefics3.json --input-size 64x36
    [[ $output == *'resize     100x56 '*'resize     120x80 '*'3 across and 2 down'*'branch     120x80 '* ]]
    [[ $output == *'pixel_attention_mask, i64 (1, 7, 40, 40)' ]]
    samepix explain --model Idefics3.json --python | grep -F 'transformers.Idefics3ImageProcessor(**settings)'
    fails 2 'does not take --dtype' samepix explain --model Idefics3.json --python --dtype f16
}

@test "what a model cannot reproduce of an input or a release is said" {
    clip=(--model '{"image_processor_type": "CLIPImageProcessor"}' -o out.npy)
    samepix "$INPUTS/rgb.png" --range 0:1 -o unit.npy
    fails 1 "not reproduced on f32 samples" samepix unit.npy "${clip[@]}" --model-backend pil
    fails 1 "--color rgb cuts them to 8 bits" samepix "$INPUTS/gray16.png" "${clip[@]}" --model-backend pil
    fails 0 "scales 16-bit samples as if they were bytes" samepix "$INPUTS/gray16.png" "${clip[@]}"
    samepix "$INPUTS/rgba.png" -o alpha.npy
    fails 1 "on an array with alpha" samepix alpha.npy "${clip[@]}"
    fails 2 "add --model-backend torchvision" samepix explain --model '{"model_type": "owlv2"}' --model-backend pil
    fails 2 "add --crop none for 336x336, or --crop 224x224" samepix "$INPUTS/rgb.png" "${clip[@]}" --size 336
    samepix "$INPUTS/rgb.png" "${clip[@]}" --size 336 --crop none
    head -c 128 out.npy | grep -aF '(1, 3, 336, 336)'
    fails 2 "is in 8-bit levels" samepix "$INPUTS/rgb.png" "${clip[@]}" --mean 123.675,116.28,103.53
    while IFS='|' read -r line expected text; do
        printf '%s\n' "$line" torchvision==0.29.2 pillow==13.0.0 >list.txt
        fails "$expected" "$text" samepix "$INPUTS/rgb.png" "${clip[@]}" --releases list.txt
    done <<'END'
transformers==6.2.0|0|transformers 6.2.0 is newer than any release
transformers>=4|2|transformers is listed without one exact release
transformers==4.30.0|2|transformers 4.30.0 is older than any release
END
    samepix explain "${clip[@]::2}" --releases latest --python | grep -x 'Needs: transformers==5.27.1 torchvision==0.29.2 torch==2.16.0'
}

@test "the Python for a class that never normalises does not ask it to" {
    samepix explain --python --model '{"image_processor_type": "LayoutLMv2ImageProcessor", "apply_ocr": false}' | grep -F '"do_normalize":false'
}

@test "Python's own numbers may stand in keys that change no pixel" {
    model ViT '"a": NaN, "b": [Infinity,-Infinity, 1e999], "c": 123456789012345678901234567890, "d": "\\" NaN", "size": 9'
    samepix explain --json --model ViT.json | jq -e '.model.settings.size.width == 9'
    model ViT '"rescale_factor": Infinity'
    fails 2 'rescale_factor must be a number' samepix explain --model ViT.json
    model ViT '"a": Infinite'
    fails 2 'not JSON' samepix explain --model ViT.json
}

@test "every formula parses and names only declared settings, and faulty ones are refused" {
    run -0 check_formulas
    [[ $output =~ ^[0-9]{4}\ formulas,\ 0\ faults$ ]]
}

@test "transformers 4 is followed where it differs, or refused" {
    SET=models-4 stored_cases "$REFERENCES/models-4/drawn.txt" by_command
    model Janus
    fails 2 "for them, add --releases latest" samepix explain --model Janus.json --releases "$REFERENCES/models-4/releases.txt"
    echo timm==0.9.16 >old.txt
    timm='{"pretrained_cfg": {"input_size": [3, 24, 32]}}'
    fails 2 "timm 0.9.16 gives other outputs" samepix explain --model "$timm" --releases old.txt
    [[ -z $(samepix explain --model "${timm/24/32}" --releases old.txt 2>&1 >/dev/null) ]]
}
