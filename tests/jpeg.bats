#!/usr/bin/env bats
# The JPEG decoder and encoder, held against libjpeg-turbo.
load helpers

@test "a crop of a draft is that part of the whole draft, at every sampling" {
    for sampling in 4x2 2x4 2x2 3x1; do
        SAMPLING=$sampling draw_jpeg 256 192 >in.jpg
        for size in 128x96 64x48; do
            samepix in.jpg --draft -s $size -o whole.png --overwrite
            MALLOC_PERTURB_=85 samepix in.jpg --draft -s $size --crop 24x16 -f raw | cmp - <(samepix whole.png --crop 24x16 -f raw)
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
