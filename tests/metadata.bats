#!/usr/bin/env bats
# Orientation, colour chunks, and whatever else a file holds beside its first image.
load helpers

FORMATS=$ROOT/tests/formats
TAGGED=$FORMATS/tagged

@test "each library's orientation comes from the places that it reads" {
    local name expected count=0
    while read -ra expected; do
        name=${expected[0]}
        [[ $name != *.webp || $(samepix --version) != *"libwebp not built"* ]] || continue
        [[ $name != *.tif ]] || continue
        echo "$name"
        [[ $(orientations "$TAGGED/$name") == "${expected[*]:1}" ]]
        count=$((count + 1))
    done <"$FORMATS/orientations.txt"
    ((count > 30))
}

@test "--like chooses whose orientation --exif apply applies" {
    samepix "$TAGGED/xmp.jpg" --exif apply -f npy | grep -qa '(12, 8, 3)'
    samepix "$TAGGED/xmp.jpg" --exif apply --like opencv -f npy | grep -qa '(8, 12, 3)'
    samepix "$TAGGED/two-entries.jpg" --exif apply -f npy | grep -qa '(8, 12, 3)'
    samepix "$TAGGED/two-entries.jpg" --exif apply --like pillow@13 -f npy | grep -qa '(12, 8, 3)'
}

@test "every library finds in the output the orientation that it found in the input" {
    for name in exif.jpg xmp.jpg xmp-then-exif.jpg zero-and-xmp.jpg late-exif.png text.png; do
        for format in jpg png; do
            samepix "$TAGGED/$name" -s 6 -o "out.$format" 2>messages
            [[ ! -s messages && $(orientations "out.$format") == "$(orientations "$TAGGED/$name")" ]]
        done
    done
    samepix "$TAGGED/xmp.jpg" --exif apply --like opencv -o out.jpg
    [[ $(orientations out.jpg) == "6 1 1" ]]
    fails 0 "read a malformed orientation tag in different ways" samepix "$TAGGED/exif-twice.png" -s 6 -o out.png
}

@test "a PNG's colour chunks stay while an ICC profile would" {
    local input=$FORMATS/other/color-chunks.png
    chunks() { LC_ALL=C grep -oaP '(?s)gAMA.{8}|cHRM.{36}|sRGB.{5}|cICP.{8}' "$1" | sort | od -An -tx1; }
    samepix "$input" -s 9 -o kept.png
    [[ $(grep -oaE 'gAMA|cHRM|sRGB|cICP' kept.png | wc -l) == 4 && $(chunks kept.png) == "$(chunks "$input")" ]]
    samepix "$input" --strip -o stripped.png
    samepix "$input" --color gray -o gray.png
    run ! grep -qaE 'gAMA|cHRM|sRGB|cICP' stripped.png gray.png
    fails 0 "gamma or primaries are dropped" samepix "$input" -o out.jpg
}

@test "a wrong CRC on a PNG's pixel data is read only under --allow-truncated" {
    { head -c -16 "$INPUTS/rgb.png" && printf 0000 && tail -c 12 "$INPUTS/rgb.png"; } >crc.png
    fails 1 "wrong CRC; --allow-truncated" samepix crc.png -o out.npy
    fails 0 "wrong CRC" samepix crc.png --allow-truncated -o out.npy
    samepix "$INPUTS/rgb.png" -f npy | cmp - out.npy
}

@test "a PNG past the limit is refused before it is read" {
    skip_if_sanitized "sanitizers need more address space"
    cp "$INPUTS/rgb.png" long.png
    truncate -s 3G long.png
    ulimit -v $((256 * 1024))
    fails 1 "larger than the limit of 2 GiB" samepix long.png -o out.npy
    truncate -s 1G long.png
    fails 1 "raise --max-pixels" samepix long.png --max-pixels 9 -o out.npy
}

@test "a second image is said, unless it belongs to the first" {
    local stereo=$FORMATS/other/stereo.mpo
    draw_jpeg 4000 3000 >large.jpg
    { cat large.jpg && head -c 5M /dev/zero; } >padded.jpg
    for first in "$INPUTS"/{rgb.jpg,progressive.jpg,rotated.jpg,rgb.png} large.jpg; do
        fails 0 "a second image follows" samepix -s 8 --region 0,0,9,9 -o out.npy < <(cat "$first" "$INPUTS/gray.jpg")
    done
    fails 0 "only the first of a file's several pictures" samepix "$stereo" -o out.npy
    samepix padded.jpg -s 8 -o out.npy 2>messages
    [[ ! -s messages ]]
    fails 0 "only the first frame" samepix "$FORMATS/other/animated.png" -o out.npy
}

@test "an array's channels are found where its shape shows them, and else it is refused" {
    samepix "$INPUTS/photo.jpg" -s 40x20 --layout chw -o planes.npy
    samepix planes.npy --scale 0.5 -f npy | cmp - <(samepix planes.npy --scale 0.5 --input-layout chw -f npy)
    samepix "$INPUTS/photo.jpg" -s 28x2800 --color gray -f npy | sed '1s/(2800, 28, 1)/(100, 28, 28)/' >stack.npy
    fails 1 "add --input-layout chw" samepix stack.npy -s 14 -m nearest -o out.npy
    samepix stack.npy -s 14 -m nearest --input-layout chw -o out.npy 2>messages
    grep -qa '(100, 14, 14)' out.npy
    sed '1s/(100, 28, 28)/(28, 28, 100)/' stack.npy | samepix -s 14 -m nearest -o out.npy 2>messages
    [[ ! -s messages ]]
}

@test "int64 arrays are read and written whole" {
    { head -c 128 "$INPUTS/int64.npy" && printf '\1\0\0\0\0\0\0\100%.0s' 1 2 3 4; } >labels.npy
    samepix labels.npy | cmp - labels.npy
    samepix labels.npy -s 1 -m nearest -o out.npy
    grep -qa "'<i8'" out.npy
    [[ $(tail -c 8 out.npy | od -An -td8) == *4611686018427387905 && $(samepix out.npy -f txt) == 4611686018427387905 ]]
}

@test "JPEGs that only some releases of libjpeg read are refused by name" {
    fails 1 "lossless JPEG is not supported" samepix "$FORMATS/other/lossless.jpg" -o out.npy
    fails 1 "JPEG of 12 bits a sample is not supported" samepix "$FORMATS/other/12-bit.jpg" -o out.npy
}

@test "a scrubbed file keeps its pixels, orientation and profile" {
    local file count=0
    for file in "$TAGGED"/*.{jpg,png,webp} "$FORMATS"/read/*.{jpg,png,webp} "$FORMATS"/other/{animated.png,stereo.mpo} \
        "$INPUTS"/*.{jpg,png}; do
        [[ $file != *.webp || $(samepix --version) != *"libwebp not built"* ]] || continue
        echo "$file"
        scrub "$file" >clean
        samepix -q "$file" -o before.png
        samepix -q clean -o after.png
        cmp before.png after.png
        count=$((count + 1))
    done
    ((count > 60))
}

@test "a scrubbed file loses comments, other metadata and what trails it" {
    local jpeg=$INPUTS/progressive.jpg png=$INPUTS/rgb.png webp=$FORMATS/read/lossy.webp
    {
        head -c 2 "$jpeg" && printf '\377\376\0\10secret\377\341\0\16Exif\0\0secret\377\355\0\10secretsecret'
        tail -c +3 "$jpeg" | head -c -2 && printf '\377\376\0\10secret\377\331secret'
    } >dirty.jpg
    scrub dirty.jpg | cmp - "$jpeg"
    { head -c -12 "$png" && printf '\0\0\0\10tEXta\0secret0000' && tail -c 12 "$png" && printf secret; } >dirty.png
    scrub dirty.png | cmp - <(scrub "$png")
    [[ $(samepix --version) == *"libwebp not built"* ]] || scrub <(cat "$webp" && printf secret) | cmp - "$webp"
    if [[ $(samepix --version) != *"giflib not built"* ]]; then
        scrub "$FORMATS/read/interlaced.gif" >clean.gif
        (($(stat -c %s clean.gif) == $(stat -c %s "$FORMATS/read/interlaced.gif") - 10))
        scrub "$FORMATS/other/moving.gif" | cmp - "$FORMATS/other/moving.gif"
    fi
    scrub "$FORMATS/read/wide.jpg" | grep -qa ICC_PROFILE
    scrub "$FORMATS/read/wide.jpg" --strip >stripped.jpg
    run ! grep -qa ICC_PROFILE stripped.jpg
}

@test "a file that cannot be cut safely says so" {
    head -c -200 "$INPUTS/photo.jpg" >short.jpg
    run -3 scrub short.jpg
    run -3 scrub "$FORMATS/read/lzw.tif"
    run -3 scrub "$TAGGED/exif.jpg" --strip
}
