#!/usr/bin/env bats
# Reading and writing one file: formats, metadata, bad input and failed output.
load helpers

same_pixels() {
    samepix "$1" -o first.npy "${@:3}"
    samepix "$2" -o second.npy "${@:3}"
    cmp first.npy second.npy
}

# patch FILE OFFSET BYTES
patch() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

no_output() {
    [[ -z $(find . -name 'out*' -o -name '.samepix*') ]]
}

@test "a written PNG holds the same pixels, model and transparency" {
    for name in gray gray-alpha rgb rgba palette bilevel keyed gray16 rgb16 gray2 interlaced; do
        samepix "$INPUTS/$name.png" -o "$name.png"
        same_pixels "$INPUTS/$name.png" "$name.png"
        same_pixels "$INPUTS/$name.png" "$name.png" --color rgba
    done
}

@test "stray high bits in a transparent colour are cleared, and it stays transparent" {
    cp "$INPUTS/keyed.png" stray.png
    patch stray.png 41 '\1\x42\0\xe2\0\x28\x18\x1a\x73\x29'
    samepix stray.png -o out.png
    same_pixels out.png "$INPUTS/keyed.png" --color rgba
}

@test "a written JPEG is Pillow's, byte for byte" {
    samepix "$INPUTS/rgb.png" -o out.jpg --quality 85
    cmp out.jpg "$INPUTS/rgb.jpg"
    samepix "$INPUTS/gray.png" -o out.JPEG --quality 75
    cmp out.JPEG "$INPUTS/gray.jpg"
    samepix "$INPUTS/rgb.png" -o out.jpg --quality 75 --subsampling 4:2:2
    same_pixels out.jpg "$INPUTS/progressive.jpg"
}

@test "JPEG gets transparency blended onto white, or onto --background" {
    samepix "$INPUTS/rgba.png" --color rgb --background white -o white.jpg
    samepix "$INPUTS/rgba.png" -o default.jpg
    samepix "$INPUTS/rgba.png" --background black -o black.jpg
    cmp white.jpg default.jpg
    run ! cmp white.jpg black.jpg
}

@test "a colour that the image cannot hold is refused" {
    fails 1 "from 0 to 255, not 300" samepix "$INPUTS/rgba.png" --background 300 -o out.jpg
    fails 1 "from 0 to 255, not -1" samepix "$INPUTS/palette.png" -s 99 --fit pad --fill -1 -o out.png
    samepix "$INPUTS/photo.jpg" --dtype f32 -o floats.npy
    [[ $(samepix floats.npy -s 99 --fit pad --fill -1 -f txt) == *-1* ]]
}

@test "a palette keeps its indices, with a warning if a filter was named" {
    samepix "$INPUTS/palette.png" -s 30 -o plain.png 2>messages
    [[ ! -s messages ]]
    fails 0 "palette.png: warning: a palette image is resized with nearest; add --color rgb" \
        samepix "$INPUTS/palette.png" -s 30 -m bilinear -o named.png
    cmp plain.png named.png
    [[ $(samepix "$INPUTS/palette.png" -s 9 --fit pad --fill 255 | samepix -f txt | head -1) == "255 255 "* ]]
}

@test "pipes give the same bytes as files, and content beats the extension" {
    cp "$INPUTS/rgb.png" misnamed.jpg
    for input in misnamed.jpg "$INPUTS/photo.jpg" "$INPUTS/f4.npy"; do
        samepix "$input" -s 9 -o file.out
        dd if="$input" bs=7 status=none | samepix -s 9 | cmp - file.out
    done
    [[ $(samepix misnamed.jpg | head -c 4 | tail -c 3) == PNG ]]
}

@test "the ICC profile and orientation stay until they no longer fit, and nothing else does" {
    for format in jpg png; do
        samepix "$INPUTS/rotated.jpg" -o "kept.$format"
        samepix "kept.$format" -o again.jpg
        grep -qa ICC_PROFILE again.jpg
        run ! grep -qa maker "kept.$format"
        samepix "kept.$format" --exif apply -f npy | grep -qa '(61, 47, 3)'
    done
    samepix "$INPUTS/rotated.jpg" --color gray --exif apply -o gray.jpg
    samepix "$INPUTS/rotated.jpg" --strip -o stripped.jpg
    run ! grep -qaE 'ICC_PROFILE|Exif' gray.jpg stripped.jpg
}

@test ".npy is read in every form that NumPy writes, and written as NumPy does" {
    for name in small fortran big-endian version2 version3; do
        samepix "$INPUTS/$name.npy" | cmp - "$INPUTS/small.npy"
    done
    for name in u1 u2 i4 f2 f8 flat batch; do
        samepix "$INPUTS/$name.npy" --input-layout hwc | cmp - "$INPUTS/$name.npy"
    done
    samepix "$INPUTS/u1.npy" -f raw | cmp - <(tail -c +129 "$INPUTS/u1.npy")
    [[ $(samepix "$INPUTS/ramp.npy" --input-layout chw --dtype bf16 -f raw | od -An -tx2 -N8) == " 0000 3f80 4000 4040" ]]
}

@test "bad input exits 1, names the file and cause, and writes nothing" {
    : >empty.png
    echo hello >text.jpg
    head -c 3000 "$INPUTS/photo.jpg" >cut.jpg
    head -c 100 "$INPUTS/photo.jpg" >header.jpg
    head -c 3000 "$INPUTS/rgb.png" >cut.png
    head -c 300 "$INPUTS/f4.npy" >cut.npy
    cat "$INPUTS/f4.npy" "$INPUTS/f4.npy" >long.npy
    sed 's/(5, 6, 3), }      /(99999999,99999),}/' "$INPUTS/small.npy" >huge.npy
    cp "$INPUTS/rgb.png" flipped.png
    patch flipped.png 2000 '\0\1\2'
    cp "$INPUTS/objects.npy" .
    sed 's/<u2/<c2/' "$INPUTS/u2.npy" >complex.npy
    draw_jpeg 16 16 150 >scans.jpg
    while IFS='|' read -r name text; do
        fails 1 "$name: $text" samepix "$name" -s 9 -o out.npy
    done <<'END'
missing.png|cannot open: No such file
empty.png|the file is empty
text.jpg|not a PNG, JPEG or other image
cut.jpg|the file is truncated; --allow-truncated
header.jpg|the file is truncated inside its header
cut.png|the file is truncated; --allow-truncated
flipped.png|cannot decode PNG
cut.npy|the file is truncated
long.npy|the file has more data
huge.npy|the image is 99999x99999999, past the limit
objects.npy|the array holds pickled Python objects
complex.npy|the array's type is 'c2'
scans.jpg|the JPEG has more than the limit of 100 scans
END
    no_output
}

@test "truncation is found even where a crop does not look" {
    head -c -300 "$INPUTS/photo.jpg" >cut.jpg
    head -c -300 "$INPUTS/rgb.png" >cut.png
    for input in cut.jpg cut.png; do
        fails 1 truncated samepix $input --box 0,0,8,8 -o out.png
    done
    same_pixels cut.jpg "$INPUTS/photo.jpg" --box 0,0,8,8 --allow-truncated
    same_pixels cut.png "$INPUTS/rgb.png" --box 0,0,61,40 --allow-truncated
    fails 0 "missing pixels are filled in" samepix cut.png --allow-truncated -o filled.npy
    [[ $(samepix cut.png --allow-truncated -f txt | tail -1 | tr -d ' ') == "$(printf '0%.0s' {1..183})" ]]
}

@test "damage that Pillow reads through does not fail a file" {
    { head -c 20 "$INPUTS/rgb.jpg" && printf stray && tail -c +21 "$INPUTS/rgb.jpg" && echo trailing; } >stray.jpg
    same_pixels stray.jpg "$INPUTS/rgb.jpg"
    for name in rgb gray16 interlaced; do
        head -c -12 "$INPUTS/$name.png" >no-end.png
        same_pixels no-end.png "$INPUTS/$name.png"
    done
    { head -c 33 "$INPUTS/rgb.png" && printf '\0\0\0\10iCCPx\0\0junk!0000\1\0\0\0tEXt' && head -c 16777220 /dev/zero &&
        tail -c +34 "$INPUTS/rgb.png"; } >chunks.png
    same_pixels chunks.png "$INPUTS/rgb.png"
}

@test "--max-pixels limits the input and the output" {
    fails 1 "the image is 61x47, past the limit of 2866" samepix "$INPUTS/rgb.png" -s 9 --max-pixels 2866 -o out.png
    fails 1 "the result is 20000x20000, past the limit" samepix "$INPUTS/rgb.png" -s 20000 -o out.png
    fails 1 "with 8 channels, past the limit of 199" samepix "$INPUTS/ramp.npy" --input-layout hwc -s 10 --max-pixels 199 -o out.npy
    fails 1 "the result is empty" samepix "$INPUTS/rgb.png" --scale 0.001 -o out.png
    fails 1 "--box reaches outside" samepix "$INPUTS/rgb.png" --box 0,0,62,9 -o out.png
    no_output
}

@test "a header that claims too much is refused within 512 MiB" {
    skip_if_sanitized "sanitizers need more address space"
    cp "$INPUTS/progressive.jpg" claim.jpg
    patch claim.jpg $(($(LC_ALL=C grep -obUaP '\xff\xc2' claim.jpg | head -1 | cut -d: -f1) + 5)) '\xff\x00\xff\x00'
    sed 's/(5, 6, 3), }      /(9999, 9999, 99),}/' "$INPUTS/small.npy" >claim.npy
    sed 's/(5, 6, 3), }      /(1, 1, 99999999),}/' "$INPUTS/small.npy" >channels.npy
    sed 's/(5, 6, 3), }      /(1, 99999999, 1),}/' "$INPUTS/small.npy" >side.npy
    ulimit -v $((512 * 1024))
    fails 1 "past the limit" samepix claim.jpg -o out.npy
    fails 1 "truncated" samepix claim.npy -o out.npy
    fails 1 "channels; the limit is" samepix channels.npy -o out.npy
    fails 1 "side longer than the limit" samepix side.npy -o out.npy
}

@test "a failed write leaves the old output, and no other file" {
    mkdir folder
    echo old >folder/out.png
    fails 1 "out.png: cannot write: File too large" bash -c "ulimit -f 1; samepix '$INPUTS/photo.jpg' -o folder/out.png"
    [[ $(ls -A folder) == out.png && $(<folder/out.png) == old ]]
    fails 1 "/dev/full: cannot write: No space" samepix "$INPUTS/rgb.png" -o /dev/full
    fails 1 "cannot create: No such file" samepix "$INPUTS/rgb.png" -o missing/out.png
    fails 1 "standard output: cannot write: Broken pipe" bash -c "set -o pipefail; samepix '$INPUTS/photo.jpg' -f raw | true"
}

@test "an output replaces a file but never the input, and links and pipes stay what they are" {
    cp "$INPUTS/rgb.png" in.png
    ln -s in.png link.png
    fails 2 "the output is the input" samepix in.png -s 9 -o link.png
    cmp in.png "$INPUTS/rgb.png"
    chmod 600 in.png
    samepix "$INPUTS/gray.png" -o link.png
    [[ -L link.png && $(stat -c %a in.png) == 600 ]]
    mkfifo pipe
    samepix "$INPUTS/gray.png" -o pipe &
    cmp pipe in.png
    [[ -p pipe ]]
}

@test "odd names work, and cannot break a message's line" {
    name=$'-a "b"\n\xff.png'
    cp "$INPUTS/rgb.png" "./$name"
    samepix -o "$name.png" -- "$name"
    same_pixels "./$name.png" "$INPUTS/rgb.png"
    fails 1 'no\nfile: cannot open' samepix $'no\nfile' -o out.png
}

@test "a 120-megapixel JPEG shrinks within 64 MiB" {
    skip_if_sanitized "sanitizers need more address space"
    draw_jpeg 12000 10000 >huge.jpg
    (ulimit -v $((64 * 1024)) && samepix huge.jpg --short 256 -o out.npy)
    grep -qa '(256, 307, 3)' out.npy
}

@test "an output that is a link to a file not yet there stays a link" {
    mkdir links real
    ln -s second.png links/first.png
    ln -s ../real/out.png links/second.png
    samepix "$INPUTS/rgb.png" -o links/first.png
    [[ -L links/first.png && -L links/second.png && -s real/out.png ]]
    ln -s loop.png loop.png
    fails 1 "levels of symbolic links" samepix "$INPUTS/rgb.png" -o loop.png
}

@test "a CPU quota is the least of a control group and those above it, rounded up" {
    mkdir -p proc/self sys/fs/cgroup/{a/b,cpu/c,cpuset/d}
    echo 0::/a/b >proc/self/cgroup
    echo max 100000 >sys/fs/cgroup/a/b/cpu.max
    [[ $(cpu_quota .) == none ]]
    echo 250000 100000 >sys/fs/cgroup/a/cpu.max
    [[ $(cpu_quota .) == 3 ]]
    printf '3:cpuset:/d\n2:cpu,cpuacct:/c\n' >proc/self/cgroup
    echo 50000 | tee sys/fs/cgroup/cpu/{,c/}cpu.cfs_period_us
    echo -1 >sys/fs/cgroup/cpu/cpu.cfs_quota_us
    echo 100000 >sys/fs/cgroup/cpu/c/cpu.cfs_quota_us
    [[ $(cpu_quota .) == 2 ]]
}

@test "arrays of int8, int16, uint16, uint32 and float64 keep their type, with the library's values" {
    local digest name words count=0 types=$ROOT/tests/formats/types
    while read -ra words; do
        digest=${words[0]} name=${words[1]}
        echo "${words[*]}"
        [[ $(samepix "$types/$name" "${words[@]:2}" | sha256sum) == "$digest"* ]]
        count=$((count + 1))
    done <"$types/results.txt"
    ((count > 100))
}
