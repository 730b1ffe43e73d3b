#!/usr/bin/env bats
# Folders, lists, trees, stacks, labels and manifests.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load datasets

@test "every preset gives its real pipeline's tensor" {
    count=0
    while read -r expected input options; do
        # shellcheck disable=SC2086 # several words
        [[ $(samepix "$INPUTS/$input" $options --format npy | sha256sum) == "$expected"* ]] ||
            { echo "differs: $input $options" && false; }
        count=$((count + 1))
    done <"$DATASETS/presets.txt"
    ((count > 60))
}

@test "a stack and its labels are ImageFolder's, with CMYK and a PNG named as JPEG" {
    make_classes in
    for threads in 1 3 40; do
        samepix in -o "$threads.npy" --size 8x6 --labels dirs -j "$threads"
        cmp "$threads.npy" "$DATASETS/classes.npy"
        cmp "$threads.labels.npy" "$DATASETS/classes.labels.npy"
    done
    samepix in --size 8x6 --labels dirs --format npy | cmp - "$DATASETS/classes.npy"
    samepix in -o out.raw --size 8x6 --labels dirs
    tail -c +129 "$DATASETS/classes.npy" | cmp - out.raw
}

safetensors_header() {
    tail -c +9 "$1" | head -c "$(od -An -tu8 -N8 "$1")" | jq -cS .
}

@test "safetensors holds a stack, or one image with no batch axis" {
    make_classes in
    samepix in -o out.safetensors --size 8x6 --labels dirs
    [[ $(safetensors_header out.safetensors) == "$(safetensors_header "$DATASETS/classes.safetensors")" ]]
    cmp <(tail -c +257 out.safetensors) <(tail -c 1152 "$DATASETS/classes.safetensors")
    samepix "$INPUTS/rgb.png" -o one.safetensors --size 8x6 --dtype bf16
    [[ $(safetensors_header one.safetensors) == '{"images":{"data_offsets":[0,288],"dtype":"BF16","shape":[6,8,3]}}' ]]
}

@test "a tree mirrors its input, and each file is what one image gives" {
    make_classes in
    exits 0 samepix in -o out/ --short 16
    [[ $stderr == "samepix: 8 done, 0 skipped, 0 failed in "*"1 with an EXIF rotation that was ignored"* ]]
    [[ $(files_in out) == "$(files_in in)" ]]
    while read -r _ name; do
        samepix --short 16 <"in/$name" | cmp - "out/$name"
    done <"$DATASETS/classes.txt"
    samepix in/cat in/dog -o two --preset imagenet
    [[ $(files_in two) == "cat/a.b.npy cat/a.npy cat/deep/a.npy cat/z.npy dog/a.npy" ]]
}

@test "arrays keep their channels in a stack, and a batch gives its rows" {
    samepix "$INPUTS/flat.npy" "$INPUTS/flat.npy" -o flat.npy --size 4
    head -1 flat.npy | grep -aq '(2, 4, 4, 1)'
    samepix "$INPUTS/batch.npy" --size 4 -o whole.npy
    echo "$INPUTS/batch.npy" | samepix --files-from - --size 4 -o rows.npy
    cmp whole.npy rows.npy
}

@test "the rows of a big-endian batch keep their values" {
    LC_ALL=C sed '1s/(5, 6, 3), }   /(1, 5, 6, 3), }/' "$INPUTS/big-endian.npy" >batch.npy
    samepix batch.npy batch.npy -o rows.raw
    for _ in 1 2; do tail -c +129 "$INPUTS/small.npy"; done | cmp - rows.raw
}

@test "a stack refuses a second shape" {
    exits 1 samepix "$INPUTS/rgb.png" "$INPUTS/photo.jpg" -o out.npy
    [[ $stderr == *"photo.jpg: its result is u8 ("*"give --size or --crop"* && -z $(entries) ]]
    [[ $stderr != *--on-error* ]]
    echo text >bad.png
    exits 1 samepix "$INPUTS/rgb.png" bad.png -o out.npy
    [[ $stderr == *"--on-error skip leaves bad inputs out"* ]]
}

@test "files that are plainly not images are passed over and counted, and other images are reported" {
    mkdir in
    cp "$INPUTS/rgb.png" in/no-extension
    for name in notes.txt .DS_Store ._a.jpg Thumbs.db; do echo text >"in/$name"; done
    printf 'qoif\0' >in/a.qoi
    mkfifo in/pipe.png
    exits 3 samepix in -o out/ --json
    [[ $(jq -c '[.done, .skipped, .passed_over]' <<<"$output") == '[1,1,4]' && $stderr == *"a.qoi: skipped: "*QOI* ]]
    [[ $(files_in out) == "no-extension notes.txt" ]]
    rm in/no-extension in/a.qoi
    fails 1 "in: no images found" samepix in -o none/
}

@test "a truncated file is named, skipped and recorded, and shifts no label" {
    make_classes in
    truncated_jpeg in/cat/b.jpg
    exits 1 samepix in -o out.npy --size 8x6 --labels dirs
    [[ $stderr == "samepix: in/cat/b.jpg: the file is truncated"*"3 done, 0 skipped, 1 failed"* && $(entries) == in ]]
    exits 3 samepix in -o out.npy --size 8x6 --labels dirs --on-error skip --manifest run.jsonl
    cmp out.npy "$DATASETS/classes.npy"
    cmp out.labels.npy "$DATASETS/classes.labels.npy"
    [[ $(column row run.jsonl) == "0 1 2 null 3 4 5 6 7" && $(column label run.jsonl) == "0 1 1 1 1 1 2 3 4" ]]
    jq -se '.[3] | .status == "skipped" and .class == "cat" and (.error | test("truncated"))' run.jsonl
    exits 3 samepix in -o tree/
    [[ ! -e tree/cat/b.jpg ]]
    exits 1 samepix in -o stopped/ --on-error stop
}

@test "an empty class keeps its index, and a tool's folder is no class" {
    mkdir -p in/{.ipynb_checkpoints,a,b}
    cp "$INPUTS/rgb.png" in/b
    cp "$INPUTS/rgb.png" in/unclassed.png
    exits 3 samepix in -o out/ --labels dirs --manifest run.jsonl
    [[ $(column label run.jsonl) == "1 null" && $stderr == *"unclassed.png: skipped: "*"outside the class folders"* ]]
}

@test "the manifest maps boxes through a letterbox and a crop" {
    samepix "$INPUTS/rgb.png" -o wide.png --size 40x20
    samepix wide.png -o out.npy --preset yolo --size 80 --manifest pad.jsonl
    samepix wide.png -o out.npy --short 10 --crop 10 --manifest crop.jsonl
    fields='[.input_width, .input_height, .width, .height, .scale_x, .scale_y, .offset_x, .offset_y]'
    jq -e "$fields == [40, 20, 80, 80, 2, 2, 0, 20]" pad.jsonl
    jq -e "$fields == [40, 20, 10, 10, 0.5, 0.5, -5, 0]" crop.jsonl
}

@test "odd names stay text in trees, shards and the manifest" {
    names=('-a "b" %s\.png' $'latin\xe9.png' $'line\nbreak.png' "$(printf 'x%.0s' {1..251}).png")
    class=$'-c \'l\'\n\xff'
    mkdir -p "in/$class"
    for name in "${names[@]}"; do cp "$INPUTS/rgb.png" "in/$class/$name"; done
    find "in/$class" -print0 | LC_ALL=C sort -z | samepix --files-from - -0 -o out/ --manifest run.jsonl
    [[ $(files_in out) == "$(files_in "in/$class")" ]]
    jq -se '.[0].output == "out/-a \"b\" %s\\.png" and .[1].output_hex == "6f75742f6c6174696ee92e706e67"
        and .[2].output == "out/line\nbreak.png"' run.jsonl
    for kept in 0 4; do
        samepix in -o "$class.tar" --labels dirs --manifest "$class.jsonl" --resume --json | jq -e ".resumed == $kept"
    done
    iconv -f UTF-8 -t UTF-8 "./$class.jsonl" | jq -se 'map(.class_hex) | unique == ["2d6320276c270aff"]'
    samepix -o unpacked/ --no-companions -- "$class.tar"
    diff -r -x '.samepix-*' in unpacked
}

@test "an odd name cannot break a message's line, or the manifest's" {
    mkdir in
    : >in/$'a\n\xff.png'
    exits 3 samepix in -o out/ -q --manifest run.jsonl
    [[ $stderr == 'samepix: in/a\n'$'\xff''.png: skipped: the file is empty' ]]
    iconv -f UTF-8 -t UTF-8 run.jsonl | jq -se 'map(.input_hex) == ["696e2f610aff2e706e67"]'
}

@test "one byte that is not UTF-8 leaves the rest of a name readable" {
    mkdir -p in/größe
    cp "$INPUTS/rgb.png" in/größe/$'caf\xe9 \xe2\x82 😀.png'
    samepix in -o out/ --manifest run.jsonl
    jq -e '.input == "in/größe/caf\ufffd \ufffd\ufffd 😀.png" and (.input_hex | contains("636166e920e282"))' run.jsonl
}

@test "masks keep their indices in a tree, and 16-bit grey keeps its values in a stack" {
    mkdir in
    cp "$INPUTS"/{palette,gray16}.png in
    samepix in -o out/ --size 19x13
    samepix out/palette.png -f npy | cmp - <(samepix in/palette.png --size 19x13 --mode nearest -f npy)
    [[ $(od -An -tu1 -j25 -N1 out/palette.png) -eq 3 && $(od -An -tu1 -j24 -N1 out/gray16.png) -eq 16 ]]
    samepix in/gray16.png -f raw >one
    samepix in/gray16.png in/gray16.png -f raw | cmp - <(cat one one)
}

@test "an EXIF rotation is counted and recorded, whether it is applied or not" {
    for case in "ignore 61x47" "apply 47x61"; do
        samepix "$INPUTS"/{rotated,rgb}.jpg -o out/ --exif "${case% *}" --overwrite --manifest run.jsonl --json >totals
        jq -e '.rotated == 1' totals
        [[ $(column orientation run.jsonl) == "6 null" ]]
        [[ $(head -1 run.jsonl | jq -r '"\(.input_width)x\(.input_height)"') == "${case#* }" ]]
    done
}

@test "labels come from an array of any integer type, and from nothing else" {
    make_classes in
    while read -r descr data; do
        { head -c 128 "$DATASETS/classes.labels.npy" | LC_ALL=C sed "s/<i8/$descr/;s/(8,)/(2,)/" && printf %b "$data"; } >labels.npy
        samepix in/dog in/Zebra -o out.npy --size 4 --labels labels.npy --overwrite --manifest run.jsonl
        column label run.jsonl
    done >labels <<'END'
|u1 \x07\xff
|i1 \x07\xff
>i2 \x01\x02\xff\xfe
<u4 \x01\x02\0\0\0\0\0\x80
END
    [[ $(paste -sd/ labels) == "7 255/7 -1/258 -2/513 2147483648" ]]
    printf '0\n1\n' >labels.txt
    fails 1 "labels.txt: no row has the name of an input" samepix in -o new/ --labels labels.txt
    fails 1 "flat.npy: --labels takes 'dirs' or a .npy array of integers" samepix in -o new/ --labels "$INPUTS/flat.npy"
}

@test "a list keeps its order, and may have a BOM, CRLF, empty lines and stray spaces" {
    make_classes in
    samepix in/dog/a.jpg in/Zebra/b.png --size 8 -o plain.npy
    printf '\xef\xbb\xbfin/dog/a.jpg \t\r\n\r\n  \r\nin/Zebra/b.png ' >list
    mv in/Zebra/b.png{,' '}
    samepix --files-from list --size 8 -o listed.npy --labels dirs --manifest run.jsonl
    cmp plain.npy listed.npy
    [[ $(column label run.jsonl) == "4 0" ]]
    printf 'a\0b\0' >list
    fails 1 "list: the list holds NUL bytes; add -0" samepix --files-from list -o out/
}

@test "pipes can be among the inputs" {
    samepix "$INPUTS/rgb.png" "$INPUTS/photo.jpg" --size 8 -o files.npy
    samepix - <(cat "$INPUTS/photo.jpg") --size 8 -o pipes.npy <"$INPUTS/rgb.png"
    cmp files.npy pipes.npy
}

@test "clashing names are refused before anything is written" {
    mkdir in
    cp "$INPUTS/rgb.png" in/a.png
    cp "$INPUTS/rgb.jpg" in/a.jpg
    fails 1 "out/a.png: both in/a.jpg and in/a.png" samepix in -o out/ --format png
    fails 1 "both" samepix in -o out/ --format png --part 0/2
    mkdir in/b.png
    mv in/a.png in/b.png/
    mv in/a.jpg in/b.jpg
    fails 1 "out/b.png: both in/b.jpg and in/b.png/a.png" samepix in -o out/ --format png
    [[ ! -e out ]]
}

@test "existing outputs need --resume or --overwrite, and inputs are never replaced" {
    make_classes in
    mkdir -p out/dog
    echo precious >out/dog/a.jpg
    fails 1 "out/dog/a.jpg: the output exists" samepix in -o out/
    [[ $(files_in out) == dog/a.jpg && $(<out/dog/a.jpg) == precious ]]
    samepix in -o out/ --overwrite
    [[ $(files_in out) == "$(files_in in)" ]]
    fails 2 "the output is the input" samepix in -o in/ --overwrite
    fails 2 "the output is an input" samepix in/cat/*.png -o in/cat/ --overwrite
    fails 2 "the output is an input" samepix in -o new/ --manifest in/dog/a.jpg --overwrite
    cmp in/dog/a.jpg "$INPUTS/photo.jpg"
}

@test "outputs inside the input are not read back, and link loops end" {
    make_classes in
    ln -s .. in/cat/up
    ln -s self in/cat/self
    for target in out/ all.npy all-%02d.tar; do
        for _ in 1 2; do
            exits 0 samepix in -o "in/$target" --size 8 --overwrite --json
            [[ $(jq .samples <<<"$output") == 8 ]]
        done
        rm -r in/{out,all*} || true
    done
}

@test "requests that cannot work are usage errors" {
    make_classes in
    fails 2 "many images need -o FOLDER/" samepix in -o out.png
    fails 2 "is not K/N" samepix in -o out/ --part 2/2
    fails 2 "neither dirs nor" samepix in -o out/ --labels folders
    fails 2 "--resume needs files" samepix in --format tar --resume
    fails 2 "cannot be corrected after a skip" samepix in --format npy --size 8 --on-error skip
    fails 2 "PNG cannot hold normalised" samepix in -o out.tar --preset clip --image-format png
    [[ $(entries) == in ]]
}

@test "a closed pipe or a full device fails the run, and leaves no file" {
    make_many in 12
    for format in npy raw tar tfrecord; do
        job=(samepix in --size 200 --png-level 0 --format "$format" --manifest run.jsonl -j 3 -q)
        # shellcheck disable=SC2016 # the inner shell expands it
        fails 1 "standard output: cannot write: Broken pipe" bash -o pipefail -c '"$@" | head -c 1' - "${job[@]}"
        fails 1 "/dev/full: cannot write: No space left" "${job[@]}" -o /dev/full
        [[ $(entries) == in ]]
    done
    fails 1 "/dev/full: cannot write" samepix in -o out/ --size 8 --manifest /dev/full -q
    fails 1 "standard output: cannot write" bash -c 'samepix in -o out/ --size 8 --resume --json -q >/dev/full'
}

@test "a terminal gets a progress bar with the rate and the time left" {
    command -v script || skip "there is no script command"
    make_classes in
    script -qec "samepix in -o out/" /dev/null </dev/null >screen
    grep -aEq '\] [0-9]+%  [0-9]/8  [0-9.]+/s  0:00:[0-9]+ left' screen
}

@test "large images and large files take turns within --memory" {
    skip_if_sanitized "sanitizers take memory of their own"
    type -P time || skip "GNU time is not installed"
    # The first is held twice when it is turned, in 24 MB. The second is held as a file of 12 MB.
    samepix "$INPUTS/rotated.jpg" --size 2000 -o large.jpg
    samepix large.jpg --png-level 0 -o large.png
    for kind in jpg png; do
        mkdir "$kind"
        for copy in {1..16}; do ln "large.$kind" "$kind/$copy.$kind"; done
        command time -f %M -o peak samepix "$kind" -o "$kind.npy" --exif apply --size 8 -j 16 --memory 80
        (($(<peak) < 80 * 1024))
    done
}

@test "a GPU gives the same bytes, and its failure is the run's" {
    [[ -x $BUILD/tests/samepix-emulated ]] || skip "built without CUDA"
    make_classes in
    samepix-emulated in -o out.npy --size 8x6 --labels dirs --device cuda -j 3
    cmp out.npy "$DATASETS/classes.npy"
    EMULATOR_MEMORY=1000 exits 1 samepix-emulated in -o out/ --size 8x6 --device cuda
    [[ $stderr != *"skipped:"* ]]
}

@test "an operand that does not exist stops the run before anything is written" {
    make_many in 2
    fails 1 "48: cannot open: No such file or directory; if it is not meant as an input" samepix in -o out/ --size 64 48
    fails 1 "false: cannot open" samepix in/1/100-photo.jpg -o out.png --antialias false
    fails 1 "compar: cannot open" samepix compar in
    [[ $(entries) == in ]]
    exits 3 samepix in gone.png -o out/ --size 8 --on-error skip
}

@test "names in a list may be indented or quoted" {
    cp "$INPUTS/rgb.png" 'a b.png'
    cp "$INPUTS/photo.jpg" '"c.jpg"'
    samepix 'a b.png' 'a b.png' '"c.jpg"' --size 8 -o plain.npy
    printf '\t a b.png\n"a b.png" \r\n"c.jpg"\n' | samepix --files-from - --size 8 -o listed.npy
    cmp plain.npy listed.npy
}

@test "an empty list from a pipe is named" {
    fails 1 "standard input: no images found" samepix --files-from - -o out/ </dev/null
}

@test "a large array streams to one file, with the bytes that it gives as a whole" {
    samepix "$INPUTS/rgb.png" --size 128 -o row.npy
    for _ in {1..1000}; do echo row.npy; done | samepix --files-from - -o large.npy
    job=(--size 20x30 --layout chw --range 0:1)
    samepix large.npy large.npy "${job[@]}" --part 0/2 -o 'rows%d.npy'
    samepix "${job[@]}" --memory 16 < <(cat large.npy) | cmp - rows0.npy
    samepix large.npy row.npy "${job[@]}" --memory 16 -o tree/
    cmp tree/large.npy rows0.npy
    fails 1 "truncated" samepix "${job[@]}" --memory 16 -o cut.npy < <(head -c -1 large.npy)
    fails 1 "more data" samepix "${job[@]}" --memory 16 -o cut.npy < <(cat large.npy row.npy)
    [[ ! -e cut.npy ]]
    skip_if_sanitized "sanitizers take memory of their own"
    type -P time || skip "GNU time is not installed"
    command time -f %M -o peak samepix large.npy "${job[@]}" --memory 16 -o out.npy
    (($(<peak) < 24 * 1024))
}
