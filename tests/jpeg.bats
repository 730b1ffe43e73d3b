#!/usr/bin/env bats
# The JPEG decoder and encoder, held against libjpeg-turbo.
load helpers

passes_or_skips() {
    run "$@"
    [[ $status != 77 ]] || skip "this processor leaves JPEG to libjpeg"
    [[ $status == 0 ]]
}

@test "the vector kernels equal scalar, between guard pages" {
    passes_or_skips check_jpeg_kernels $((2000 / $(stride 4)))
}

@test "our decoder gives libjpeg's pixels or hands the file back, on sound and damaged files" {
    passes_or_skips check_jpeg_decoder $((4000 / $(stride 6)))
}

@test "threads last between calls, keep to the outermost call's count, and take what a decoder offers" {
    timeout 60 check_parallel
}

@test "our encoder writes libjpeg's bytes" {
    check_jpeg_encoder $((2000 / $(stride 4)))
}

@test "a processor without AVX2 gets the same pixels and bytes from libjpeg" {
    skip_if_sanitized "sanitizers do not run under emulation"
    [[ $(uname -m) == x86_64 ]] && command -v qemu-x86_64 || skip "needs qemu-x86_64 on x86-64"
    qemu-x86_64 -cpu Nehalem "$BUILD/samepix" "$INPUTS/rotated.jpg" -o old.jpg
    samepix "$INPUTS/rotated.jpg" -o new.jpg
    cmp old.jpg new.jpg
}

@test "an image too large for JPEG is refused" {
    fails 1 "cannot encode JPEG" samepix "$INPUTS/rgb.png" -s 65501x1 -o wide.jpg
}

@test "a file that is fetched as it goes, on any threads, equals libjpeg's reading of it from a long pipe" {
    draw_jpeg 5000 3000 >large.jpg
    (($(wc -c <large.jpg) > 400000))
    for region in 0,0,5000,3000 2001,999,3700,1900; do
        { cat large.jpg && head -c 5M /dev/zero; } | samepix --region $region -s 300 -f raw >expected
        for threads in 1 2 5; do
            samepix large.jpg --region $region -s 300 -f raw -j $threads | cmp - expected
        done
    done
}

@test "a large file that is cut short fails, even if the crop is there" {
    draw_jpeg 5000 3000 | head -c -1000 >cut.jpg
    fails 1 truncated samepix cut.jpg --region 0,0,2000,1000 -j 2 -o out.npy
}

@test "a crop of a draft is that part of the whole draft, at every sampling" {
    for sampling in 4x2 2x4 2x2 3x1; do
        SAMPLING=$sampling draw_jpeg 512 384 >in.jpg
        for size in 256x192 128x96; do
            samepix in.jpg --draft -s $size -o whole.png --overwrite
            MALLOC_PERTURB_=85 samepix in.jpg --draft -s $size --crop 64x48 -f raw |
                cmp - <(samepix whole.png --crop 64x48 -f raw)
        done
    done
}

@test "damaged data fails its file, unless the user allows it" {
    mkdir in
    { head -c 5000 "$INPUTS/photo.jpg" && printf '\xff\xd9'; } >in/closed-early.jpg
    cp "$INPUTS/photo.jpg" in/sound.jpg
    fails 1 "the JPEG data is damaged; --allow-truncated" samepix in/closed-early.jpg -o out.npy
    [[ ! -e out.npy ]]
    run -3 samepix in -s 8 -o out/
    [[ $(ls out) == sound.jpg ]]
    fails 0 "warning: the JPEG data is damaged" samepix in/closed-early.jpg --allow-truncated -o out.npy
}

@test "missing scans are refused where releases of libjpeg fill them in differently" {
    SAMPLING=2x2 draw_jpeg 64 64 4 >420.jpg
    SAMPLING=1x1 draw_jpeg 64 64 4 >444.jpg
    fails 1 "lacks scans" samepix 420.jpg -o 420.npy
    fails 0 "lacks scans" samepix 420.jpg --allow-truncated -o 420.npy
    fails 0 "lacks scans" samepix 444.jpg -o 444.npy
}
