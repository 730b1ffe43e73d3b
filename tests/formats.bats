#!/usr/bin/env bats
# The rarer formats, and --to-srgb, against what Pillow, tifffile and ImageCms read from the files in tests/formats.
load helpers

FORMATS=$ROOT/tests/formats
READ=$FORMATS/read

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    [[ $(samepix --version | grep ^codecs:) != *" not built in"* ]] || skip "built without one of the optional libraries"
}

digest() {
    samepix -q -f raw "$@" | sha256sum | head -c 16
}

@test "pixels are the reference's, whole and in a region" {
    local name options whole region words count=0
    while IFS='|' read -r name options whole region; do
        echo "$name $options"
        read -ra words <<<"$options"
        [[ $(digest "$READ/$name" "${words[@]}") == "$whole" ]]
        [[ -z $region || $(digest "$READ/$name" "${words[@]}" --region 7,9,18,18) == "$region" ]]
        count=$((count + 1))
    done <"$FORMATS/pixels.txt"
    ((count > 50))
}

@test "a large TIFF gives the same pixels from a file, which is read in pieces, as from a pipe" {
    for name in planar big-tiles jpeg; do
        { cat "$READ/$name.tif" && head -c 5M /dev/zero; } >large.tif
        [[ $(digest large.tif) == "$(digest "$READ/$name.tif")" && $(digest < <(cat large.tif)) == "$(digest large.tif)" ]]
    done
    samepix "$INPUTS/photo.jpg" -s 1500 --dtype f32 -m lanczos --compute f32 -o large.npy
    samepix large.npy -o large.tif
    (($(stat -c %s large.tif) > 4 << 20))
    [[ $(digest large.tif --region 9,1400,99,1500) == "$(digest large.npy --region 9,1400,99,1500)" ]]
}

@test "a gigapixel TIFF shrinks within 128 MiB" {
    skip_if_sanitized "sanitizers need more address space"
    fails 1 "raise --max-pixels" samepix "$FORMATS/other/gigapixel.tif" -s 2 -f txt
    ulimit -v $((128 * 1024))
    [[ $(samepix "$FORMATS/other/gigapixel.tif" -s 2 -m box -f txt --max-pixels $((1 << 30))) == $'77 77\n77 77' ]]
}

@test "a TIFF is written with the samples, type and model that were read" {
    for input in "$READ"/{bands,infrared,float16,float32,int64,big-endian,gray-alpha,palette,fax}.tif "$INPUTS/rgba.png"; do
        samepix "$input" -o out.tif
        samepix "$input" -f npy | cmp - <(samepix out.tif -f npy)
    done
    for name in palette keyed; do
        samepix "$INPUTS/$name.png" -o out.tif
        [[ $(digest out.tif) == "$(digest "$INPUTS/$name.png" --color rgba)" ]]
    done
}

@test "WebP is written without loss if that is asked for, or if the input was" {
    for name in gray gray-alpha rgba palette keyed bilevel; do
        samepix "$INPUTS/$name.png" --lossless -o out.webp
        [[ $(digest out.webp --color rgba) == "$(digest "$INPUTS/$name.png" --color rgba)" ]]
    done
    samepix "$READ/lossless.webp" -s 9 | grep -qa VP8L
    samepix "$READ/lossless.webp" -s 9 --no-lossless | grep -qa 'VP8 '
    samepix "$INPUTS/photo.jpg" -o best.webp
    samepix "$INPUTS/photo.jpg" --quality 20 -o worst.webp
    (($(stat -c %s best.webp) > 2 * $(stat -c %s worst.webp)))
    fails 1 "WebP holds sides of up to 16383" samepix "$INPUTS/gray.png" -s 16384x1 -o long.webp
    [[ ! -e long.webp ]]
}

@test "a layout or format that is not read is refused by name" {
    printf 'qoif\0' >qoi.jpg
    printf '\377\12' >a.jxl
    printf 'P1 is a caption, and no image' >a.pbm
    while IFS='|' read -r name text; do
        fails 1 "$text" samepix "$name" -o out.npy
    done <<END
$FORMATS/refused/complex.tif|TIFF with complex samples is not supported
$FORMATS/refused/jpeg-2000.tif|(JPEG 2000) is not supported
$FORMATS/refused/mosaic.tif|a camera's raw image is not supported
$FORMATS/refused/past-int64.tif|unsigned samples of 2^63 or more
qoi.jpg|it looks like a QOI image
a.jxl|it looks like a JPEG XL image
a.pbm|not a PNG, JPEG or other image
END
    fails 1 "has 5 bands, and does not say which are colour" samepix "$READ/bands.tif" -o out.png
    [[ ! -e out.npy && ! -e out.png ]]
}

@test "truncation is found even where a region does not look, and --allow-truncated reads what is there" {
    samepix "$INPUTS/photo.jpg" -o photo.webp
    for input in photo.webp "$READ"/{big-endian,big-tiles,predicted}.tif; do
        head -c -40 "$input" >short
        fails 1 "truncated; --allow-truncated" samepix short --region 0,0,8,8 -o out.npy
        [[ $(digest short --allow-truncated --region 0,0,8,8) == "$(digest "$input" --region 0,0,8,8)" ]]
        fails 0 "warning: the " samepix short --allow-truncated -f raw -o pixels
        [[ $(tail -c 2 pixels | od -An -tx2) == " 0000" ]]
    done
    head -c 900 "$READ/lzw.tif" >cut.tif
    fails 1 "truncated before the end of its header" samepix cut.tif -o out.npy
}

@test "damage is an error of samepix's own, and no library prints" {
    for name in big-tiles.tif lzw.tif lossless.webp; do
        cp "$READ/$name" damaged
        head -c 300 /dev/zero | tr '\0' '\377' | dd of=damaged bs=1 seek="$([[ $name == big* ]] && echo 600 || echo 30)" conv=notrunc status=none
        fails 1 "cannot decode" samepix damaged -o out.npy
    done
}

@test "what a reader leaves out is said" {
    fails 0 "only the first frame" samepix "$READ/animated.webp" -o out.npy
    fails 0 "only the first page" samepix "$READ/pages.tif" -o out.npy
    fails 0 "add --to-srgb" samepix "$READ/inks.jpg" -o out.png
    fails 0 "CMYK with no ICC profile" samepix "$READ/cmyk.tif" --to-srgb -o out.png
    for name in lossy.webp lzw.tif wide.jpg; do
        samepix "$READ/$name" --to-srgb -o out.png 2>messages
        [[ ! -s messages ]]
    done
}

@test "what would come out wrong or thinner is refused" {
    fails 1 "add --color rgb to drop them" samepix "$READ/infrared.tif" -o out.png
    fails 1 "would be a negative in PNG" samepix "$READ/deep-white-is-0.tif" -o out.png
    fails 1 "has its own gamma or primaries" samepix "$FORMATS/other/color-chunks.png" --to-srgb -o out.png
    LC_ALL=C sed s/rTRC/xxxx/ "$READ/wide.jpg" >damaged.jpg
    fails 1 "its ICC profile is damaged" samepix damaged.jpg --to-srgb -o out.png
    cp "$READ/fax.tif" damaged.tif
    printf '\377\0\377\0' | dd of=damaged.tif bs=1 seek=40 conv=notrunc status=none
    fails 1 "damaged; --allow-truncated" samepix damaged.tif -o out.png
    [[ ! -e out.png ]]
    samepix "$READ/infrared.tif" --color rgb -o out.png 2>messages
    [[ ! -s messages ]]
}

@test "a TIFF's pages and the meaning of its bands survive in a TIFF" {
    samepix "$READ/band-pages.tif" --scale 0.5 --like opencv -o half.tif
    samepix half.tif -f npy | cmp - <(samepix "$READ/band-pages.tif" --scale 0.5 --like opencv -f npy)
    fails 0 "only the first page" samepix half.tif -o first.jpg
    samepix "$READ/color-pages.tif" -o copy.tif
    fails 0 "only the first page" samepix copy.tif -o first.jpg
    fails 1 "frames or pages together" samepix "$READ/color-pages.tif" --max-pixels 500 -o copy.tif
    samepix "$READ/infrared.tif" -o copy.tif
    [[ $(digest copy.tif --color rgb) == "$(digest "$READ/infrared.tif" --color rgb)" ]]
    samepix "$READ/deep-white-is-0.tif" -o copy.tif
    fails 1 "would be a negative" samepix copy.tif -o out.png
}

@test "BMP, GIF, Netpbm and lossless AVIF give back what was written" {
    local name format
    for name in gray.png rgb.jpg bilevel.png palette.png keyed.png rgba.png gray-alpha.png; do
        for format in bmp avif; do
            samepix "$INPUTS/$name" --lossless -o "out.$format"
            [[ $(digest "out.$format" --color rgba) == "$(digest "$INPUTS/$name" --color rgba)" ]]
        done
    done
    for name in "$READ"/*.{gif,pbm,pgm,ppm,pfm}; do
        samepix "$name" -o "out.${name##*.}"
        samepix "out.${name##*.}" -f npy | cmp - <(samepix "$name" -f npy)
    done
    samepix "$READ/turned.avif" -o out.avif
    [[ $(orientations out.avif) == "7 7 7" ]]
}

@test "a photo's colours in a GIF are near, and few colours are exact" {
    samepix "$INPUTS/photo.jpg" -o out.gif
    paste <(samepix out.gif --color rgb -f raw | od -An -vtu1 -w1) <(samepix "$INPUTS/photo.jpg" -f raw | od -An -vtu1 -w1) |
        awk '{ sum += ($1 - $2) ^ 2 } END { exit !(NR && sum / NR < 64) }'
    samepix out.gif --color rgb -o again.gif
    [[ $(digest again.gif --color rgb) == "$(digest out.gif --color rgb)" ]]
}

@test "an animation keeps Pillow's frames and its times in every format that holds them" {
    local name expected format count=0
    while read -r name expected; do
        for format in png webp avif tif gif; do
            [[ $format != gif || $name != *.avif ]] || continue
            echo "$name to $format"
            samepix "$FORMATS/other/$name" --lossless -o "all.$format"
            rm -rf arrays
            samepix "all.$format" --color rgba -f npy -o arrays/
            [[ $(tail -c $((4 * 21 * 19 * 4)) arrays/all.npy | sha256sum) == "$expected"* ]]
            [[ $format == tif ]] || samepix "all.$format" -o times.png
            [[ $(LC_ALL=C grep -oaP '(?s)fcTL.{20}\K..' times.png | od -An -tx1 | xargs) == "00 28 0a 00 46 0a"* ]]
        done
        count=$((count + 1))
    done <"$FORMATS/frames.txt"
    ((count == 4))
}

@test "a batch resizes every frame, or skips an animation that its output cannot hold" {
    mkdir in
    cp "$FORMATS"/other/moving.* in
    samepix in -o out/ -s 8
    samepix in/moving.gif -o alone/ -s 8
    cmp alone/moving.gif out/moving.gif
    for name in out/moving.*; do
        fails 0 "only the first frame" samepix "$name" -o first.npy
        grep -qa '(8, 8, ' first.npy
    done
    run -1 samepix in/moving.gif "$INPUTS/rgb.jpg" -o stack.npy -s 8
    [[ $output == *"it is an animation"* ]]
}

@test "HEIC is read upright, within a level of pillow-heif's pixels, and becomes a JPEG" {
    paste <(samepix "$FORMATS/other/turned.heic" -f raw | od -An -vtu1 -w1) \
        <(samepix "$FORMATS/other/turned-heic.png" -f raw | od -An -vtu1 -w1) |
        awk 'NF != 2 || ($1 - $2) ^ 2 > 1 { far = 1 } END { exit far || !NR }'
    samepix "$FORMATS/other/turned.heic" -o out/
    [[ -s out/turned.jpg ]]
    fails 2 "does not write" samepix "$INPUTS/rgb.png" -o out.heic
}

@test "a cut file of the rarer formats is an error" {
    for name in "$READ"/{rgb.bmp,runs.bmp,rgb.ppm,text.ppm,interlaced.gif}; do
        head -c -40 "$name" >short
        fails 1 "truncated; --allow-truncated" samepix short --region 0,0,8,8 -o out.npy
        fails 0 "filled in" samepix short --allow-truncated -o filled.npy
    done
    for name in "$READ/rgba.avif" "$FORMATS/other/turned.heic"; do
        head -c -40 "$name" >short
        fails 1 "truncated" samepix short -o out.npy
    done
    [[ ! -e out.npy ]]
}

@test "a profile travels with the pixels until --to-srgb has used it" {
    local converted
    converted=$(digest "$READ/wide.tif" --to-srgb)
    [[ $converted != "$(digest "$READ/wide.tif")" ]]
    for format in png webp tif; do
        samepix "$READ/wide.tif" --lossless -o "kept.$format"
        samepix "kept.$format" --to-srgb --lossless -o "used.$format"
        [[ $(digest "used.$format") == "$converted" && $(digest "used.$format" --to-srgb) == "$converted" ]]
    done
}

@test "a folder of mixed formats is converted, and not just copied, when --to-srgb is all that is asked" {
    mkdir in
    cp "$READ"/wide.{tif,jpg} "$READ/lossy.webp" in
    samepix in -o out/ --to-srgb
    [[ $(digest out/wide.tif) == "$(digest in/wide.tif --to-srgb)" && -s out/lossy.webp ]]
    run ! grep -qa ICC_PROFILE out/wide.jpg
}

@test "the optional libraries are listed, and loaded only for the files that need them" {
    [[ $(samepix --version) =~ libwebp\ [0-9].*libtiff\ [0-9].*Little\ CMS\ [0-9] ]]
    ! ldd "$BUILD/samepix" | grep -q libtiff || skip "built with LINK_ALL=1"
    LD_DEBUG=files samepix "$READ/wide.jpg" -o out.jpg 2>loaded
    run ! grep -E 'libtiff|libwebp|liblcms|libgif|libavif|libheif' loaded
    LD_DEBUG=files samepix "$READ/lzw.tif" -o out.jpg 2>&1 | grep -q libtiff
}
