#!/usr/bin/env bats
# The CUDA back end gives the CPU's bytes, with nvcc's PTX run on the emulator.
load helpers
load cuda/helpers

@test "random batches from several threads equal scalar, and reach every kernel" {
    device_resize-emulated 900 1 6
    for kernel in "${ALL_KERNELS[@]}"; do
        launches "$kernel"
    done
}

@test "the order of blocks and warps makes no difference" {
    EMULATOR_BACKWARDS=1 device_resize-emulated 200 2000 3
}

@test "a small budget splits jobs, is kept to, and changes no byte" {
    device_resize-emulated 300 3000 4 96
    (($(awk '$1 == "peak" { print $2 }' emulator.log) <= 96 * 1024))
}

@test "every preset's tensor is finished on the device" {
    for preset in imagenet imagenet-v2 timm clip clean-fid yolo meta-dataset; do
        same_on_both "$INPUTS/rgba.png" --preset $preset
    done
    same_on_both "$INPUTS/photo.jpg" --preset imagenet --dtype f16
    [[ $(kernels) == "tile_rgb pick_bytes" ]]
}

@test "a tile of many strips, bands and chunks writes nothing but its result" {
    samepix "$INPUTS/photo.jpg" --size 500x900 -q -o u8.npy
    samepix u8.npy --dtype f32 --crop 500x900 -q -o f32.npy
    same_on_both u8.npy --size 96x150 --mode lanczos
    [[ $(after_self_test | awk 'NF == 6 { print $1, $2, $5 }') == "tile_rgb 9 $((96 * 150 * 3))" ]]
    same_on_both f32.npy --size 96x150 --like torch --mode bicubic --antialias --layout chw
    [[ $(after_self_test | awk 'NF == 6 { print $1, $5 }') == "tile_reals $((96 * 150 * 3 * 4))" ]]
    same_on_both u8.npy --size 70x400 --like tf --mode bicubic --dtype u8
    same_on_both f32.npy --size 131x1000 --like opencv --mode bicubic
}

@test "windows too tall for the ring, or too wide for a chunk, take a kernel for each pass" {
    samepix "$INPUTS/photo.jpg" --size 200x1500 -q -o tall.npy
    same_on_both tall.npy --size 64x2 --like pillow@12
    [[ $(kernels) == "tile_digits down_digits" ]]
    samepix "$INPUTS/photo.jpg" --size 1500x20 -q -o wide.npy
    same_on_both wide.npy --size 2x9
    [[ $(kernels) == "any_across down_digits" ]]
}

@test "colour models, padding and no resize at all" {
    same_on_both "$INPUTS/palette.png" --color rgb --size 40 --fit pad --layout chw
    same_on_both "$INPUTS/cmyk.jpg" --size 9
    same_on_both "$INPUTS/rotated.jpg" --exif apply --short 11 --layout chw
    same_on_both "$INPUTS/gray16.png" --size 7x50
    same_on_both "$INPUTS/rgb.png" --crop 5
    same_on_both "$INPUTS/rgb.png" --size 20x1500 --crop 1500 --fill 9 --device-memory 1
}

@test "a stack of images takes one launch" {
    same_on_both "$INPUTS/batch.npy" --input-layout hwc --size 5x3 --compute f32 --like torch --mode bicubic --antialias
    [[ $(kernels) == tile_reals ]]
}

@test "a folder on several workers gives the CPU's tree, stacks and shards" {
    make_dataset
    same_dataset tree/ --short 20
    same_dataset stack.npy --preset imagenet --labels dirs
    same_dataset stack.safetensors --color rgb --size 90 --fit pad --dtype bf16 --layout chw --device-memory 1
    same_dataset %d.tar --size 17 --like opencv --color bgr --shard-size 4 --shuffle 1
}

@test "a job whose every output reads the whole image runs a pass at a time" {
    samepix "$INPUTS/photo.jpg" --size 900x700 -q -o large.npy
    same_on_both large.npy --size 1 --device-memory 1
    (($(launches down_digits) == 1 && $(launches any_across) > 1))
    fails 1 "raise --device-memory" samepix-emulated large.npy -s 1 -l torch -m area --device cuda \
        --device-memory 1 -o out.npy
    [[ ! -e out.npy ]]
}

@test "a decoder's rows go up from where it wrote them, and only those of the region" {
    samepix "$INPUTS/photo.jpg" --size 400x300 -q -o large.jpg
    same_on_both large.jpg --region 101,50,201,130 --size 9 --flip h
    [[ $(after_self_test | grep ^upload-rows) == "upload-rows $((100 * 80 * 3))" ]]
    (($(after_self_test | awk '$1 == "upload" { print $2 }') < 100 * 80))
    # With nothing that may be pinned, they go through the batch.
    samepix large.jpg --size 900x700 -q -o larger.jpg
    same_on_both larger.jpg --size 50 --device-memory 1
    run -1 grep upload-rows emulator.log
}

@test "flips, random regions, masks and buckets" {
    make_dataset
    same_dataset stack.npy --color rgb --size 20 --random-region --random-flip 0.5 --seed 3 --layout chw
    same_dataset tree/ --buckets 16x32,32x16 --flip v
    same_on_both "$INPUTS/palette.png" --mask --size 31x17 --fit pad --flip h
    same_on_both "$INPUTS/rgb.png" --size 7x5 --mode nearest --dtype i64
}

@test "other releases: the vertical pass first, patches, and an old clamp" {
    samepix "$INPUTS/photo.jpg" --size 60x200 -q -o tall.png
    same_on_both tall.png --size 50 --like pillow@13
    [[ $(kernels) == "down_digits tile_digits" ]]
    same_on_both "$INPUTS/rgba.png" --size 23x9 --like pillow-simd
    same_on_both "$INPUTS/f4.npy" --scale 4 --like opencv@5.1
    same_on_both "$INPUTS/gray16.png" --size 50 --like pillow@11 --mode lanczos
    same_on_both "$INPUTS/photo.jpg" --preset clip --releases latest
}

@test "the C pipeline gives the CPU's tensors" {
    device_pipeline-emulated "$INPUTS/photo.jpg"
    grep -q ^upload-rows emulator.log
}

@test "a model's value tables, tiles, patches and masks, from either back end" {
    while read -r backend class settings; do
        echo "{\"image_processor_type\": \"${class}ImageProcessor\", $settings}" >preprocessor_config.json
        set -- "$INPUTS"/{photo.jpg,rgba.png} --model . --model-backend "$backend" -q --overwrite
        samepix "$@" -o cpu.safetensors
        rm -f emulator.log
        samepix-emulated "$@" -o gpu.safetensors --device cuda
        cmp {cpu,gpu}.safetensors
        [[ $(kernels) == *tile_* ]]
    done <<'END'
pil CLIP "size": {"shortest_edge": 40}, "crop_size": 33
torchvision Qwen2VL "min_pixels": 784, "max_pixels": 3136
pil Siglip2 "max_num_patches": 12
torchvision LlavaNext "size": {"shortest_edge": 16}, "crop_size": 16, "image_grid_pinpoints": [[32, 48], [48, 32]]
pil Idefics3 "size": {"longest_edge": 70}, "max_image_size": {"longest_edge": 28}
torchvision Detr "size": {"shortest_edge": 30, "longest_edge": 50}
END
}

@test "every recipe of augmentations gives the stored results of torchvision and timm" {
    count=0
    while read -r results steps; do
        ((count++ % $(stride 5) == 0)) || continue
        result=${results%,*}
        made=$(samepix-emulated "$INPUTS/rgb.png" --recipe "{\"version\": 1, \"steps\": $steps}" --seed "${result%:*}" \
            --device cuda -f raw | sha256sum)
        [[ $made == "${result#*:}"* ]] || { echo "differs: $result $steps" && false; }
    done <"$REFERENCES/augmentations.txt"
    ((count > 100))
    for step in "--like matlab -s 20" "--modcrop 4 --scale 0.5" "--step pillow-blur" "--step erase:box=1,1,9,9" \
        "--step crop:box=1,1,9,9" "--step solarize-add:addition=9" "--step warp:matrix=1,0.1,0,0,1,2" \
        "--step gaussian-blur:kernel-size=3" "--step adjust-"{brightness,contrast,hue,saturation}:factor=0.4; do
        # shellcheck disable=SC2086 # several words
        same_on_both "$INPUTS/rgb.png" $step
    done
}
