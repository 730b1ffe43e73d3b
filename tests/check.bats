#!/usr/bin/env bats
# samepix check.
load helpers

# The kinds of finding for one file.
kinds() {
    samepix check "$@" --json | jq -r '[.files[].findings[].kind] | join(" ")'
}

@test "each kind of file that loaders read differently is found, and plain files are not listed" {
    while read -r name expected; do
        [[ $(kinds "$INPUTS/$name") == "$expected" ]] || { echo "$name" && false; }
    done <<'END'
rotated.jpg exif-rotation
cmyk.jpg cmyk
gray16.png 16-bit
rgb16.png 16-bit
bilevel.png 1-bit
palette.png palette alpha label-map
rgba.png alpha
gray-alpha.png alpha
keyed.png alpha
rgb.png
interlaced.png
gray.jpg
progressive.jpg
u2.npy
END
}

@test "a wrong extension is found, in any letter case and behind any folder name" {
    mkdir v1.0
    for name in a.JPEG a.jfif a.mpo v1.0/bare a.png a.webp; do cp "$INPUTS/rgb.jpg" $name; done
    samepix check --strict a.JPEG a.jfif a.mpo v1.0/bare
    [[ $(kinds a.webp) == wrong-extension ]]
    [[ $(samepix check -q a.png) == "a.png: wrong-extension: the content is jpeg" ]]
}

@test "a file that ends early is broken, however little of its pixels is missing" {
    for name in rgb.png interlaced.png rgb.jpg progressive.jpg f4.npy; do
        head -c -40 "$INPUTS/$name" >"cut-$name"
        [[ $(kinds "cut-$name") == broken ]] || { echo "$name" && false; }
    done
    : >empty.webp
    echo '<html>' >page.jpg
    [[ $(kinds empty.webp page.jpg absent.png) == "broken broken broken" ]]
}

@test "damage that a decoder reads through is found" {
    { head -c 5000 "$INPUTS/photo.jpg" && printf '\xff\xd9'; } >closed-early.jpg
    [[ $(kinds closed-early.jpg) == damaged ]]
    cp "$INPUTS/arithmetic.jpg" bad-code.jpg
    printf '\xfe%.0s' {1..8} | dd of=bad-code.jpg bs=1 seek=360 conv=notrunc status=none
    [[ $(kinds bad-code.jpg) == damaged ]]
}

@test "a file that other programs may read is unchecked, not broken" {
    printf 'qoif\0' | tee a.qoi >qoi.jpg
    sed 's/<u2/<c8/' "$INPUTS/u2.npy" >complex.npy
    cp "$INPUTS/gray.jpg" 12-bit.jpg
    printf '\14' | dd of=12-bit.jpg bs=1 seek=93 conv=notrunc status=none
    [[ $(kinds a.qoi 12-bit.jpg complex.npy) == "unchecked unchecked unchecked" ]]
    [[ $(kinds qoi.jpg) == "unchecked wrong-extension" && $(kinds "$INPUTS/rgb.png" --max-pixels 9) == unchecked ]]
    run -3 samepix check a.qoi
}

@test "a header that Pillow would warn of is huge" {
    cp "$INPUTS/gray.jpg" huge.jpg
    printf '\47\20\47\20' | dd of=huge.jpg bs=1 seek=94 conv=notrunc status=none # 10000x10000
    samepix check huge.jpg | grep -qx 'huge.jpg: huge: 10000x10000 pixels'
}

@test "the summary and the exit status follow the findings, --ignore and --strict" {
    mkdir in
    cp "$INPUTS"/{rgb.png,palette.png,rotated.jpg} in
    echo notes >in/README.md
    samepix check in >list 2>summary
    [[ $(wc -l <list) == 4 && $(head -1 summary) == "samepix: checked 3 images: 0 broken, 2 that loaders read differently" ]]
    run -1 samepix check in --strict --ignore palette,alpha
    run -0 samepix check in --strict -q --ignore 'Palette , alpha,' --ignore exif-rotation,label-map
    [[ -z $output ]]
    : >in/empty.png
    run -3 samepix check in --json
    jq -e '.version == 1 and .checked == 4 and .passed_over == 1 and (.counts | .broken == 1 and .alpha == 1 and .cmyk == 0)' <<<"$output"
    fails 2 "'rotation' is not one of" samepix check in --ignore rotation
    fails 2 "no input" samepix check
    mkdir nothing
    fails 1 "found no image" samepix check nothing
}

@test "a long list comes out in its own order on any number of threads" {
    cp "$INPUTS"/{gray2.png,bilevel.png,gray16.png} .
    for _ in {1..800}; do printf '%s\r\n' gray16.png gray2.png bilevel.png; done >list
    samepix check --files-from list -q -j 4 | cut -d: -f1 >out
    grep -v gray2 list | tr -d '\r' | cmp - out
}

@test "the samples in a shard are checked" {
    cp "$INPUTS/rgb.jpg" 0.jpg
    cp "$INPUTS/cmyk.jpg" 1.jpg
    head -c 900 0.jpg >2.jpg
    tar cf shard.tar {0,1,2}.jpg
    [[ $(kinds shard.tar) == "cmyk broken" ]]
    samepix check shard.tar | grep -q '^shard.tar.*1.*: cmyk: '
}

@test "any file name stays one line in the list, and itself in JSON" {
    for name in "${AWKWARD_NAMES[@]}"; do
        cp "$INPUTS/rgba.png" "./$name"
        [[ $(samepix check -q -- "$name" | wc -l) == 1 ]]
        printf '%s\0' "$name" | samepix check --files-from - -0 --json | jq '.files[0]' | has_path "$name"
    done
}
