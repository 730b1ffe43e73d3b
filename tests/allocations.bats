#!/usr/bin/env bats
# Each allocation fails in turn. Under AddressSanitizer a leak fails these tests too.
load helpers

# survives ARGUMENT...: the command writes under out/. Whatever fails, a file there is whole or absent.
survives() {
    local number status
    rm -rf out whole && mkdir out
    samepix "$@" >whole.txt 2>/dev/null
    mv out whole
    for ((number = 1; ; number += ${STEP:-1})); do
        rm -rf out failed && mkdir out
        status=0
        FAIL_ALLOCATION=$number ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 \
            samepix-failing "$@" >out.txt 2>messages || status=$?
        [[ -e failed ]] || break
        case $status in
        0) diff -r out whole && cmp out.txt whole.txt ;;
        1 | 3) grep -qiE '^(samepix: |Fatal .* libarchive: ).*memory' messages && ! diff -rq out whole | grep -v '^Only in whole' | grep -v "${KEPT:-^$}" ;;
        *) false ;;
        esac || { echo "allocation $number: status $status: $(<messages)" && return 1; }
    done
    ((number > 5))
}

@test "one image survives every failed allocation" {
    survives "$INPUTS/rotated.jpg" -s 20 --exif apply -o out/a.png
    survives "$INPUTS/interlaced.png" -s 20 --fit pad --like opencv -m area -o out/a.jpg
    survives "$INPUTS/rgba.png" --preset clip -o out/a.safetensors
    survives "$INPUTS/fortran.npy" -s 20 --like tf --antialias -o out/a.txt
}

@test "our own readers and writers of animations, BMP and Netpbm survive every failed allocation" {
    local formats=$ROOT/tests/formats
    survives "$formats/other/moving.png" -j 1 -s 9 -o out/a.png
    survives "$formats/read/runs.bmp" -s 9 -o out/a.bmp
    survives "$formats/read/text.ppm" -s 9 -o out/a.ppm
}

@test "a dataset survives every failed allocation" {
    mkdir -p in/cat in/dog
    cp "$INPUTS/rgb.png" in/cat
    cp "$INPUTS/rgb.jpg" in/dog
    KEPT='\.samepix\|\.jsonl' STEP=$(stride "$([[ -n ${SANITIZE:-} ]] && echo 17 || echo 3)")
    survives in -j 1 -s 9 -o out/
    survives in -j 1 -s 9 --labels dirs -o out/a.npy
    survives in -j 1 --buckets 9x6,6x9 --shard-size 1 -o 'out/%b-%d.npy'
    survives in -j 1 -s 9 --labels dirs --on-error stop -o out/a.tfrecord
    # libarchive ends the process itself if it cannot store a member's name.
    survives in -j 1 -s 9 --labels dirs --on-error stop -o out/a.tar
}

@test "annotations and nested archives survive every failed allocation" {
    seeds=$BATS_TEST_DIRNAME/fuzz/seeds/annotations
    mkdir -p in
    samepix "$INPUTS/rgb.png" -s 8x6 -o in/a.jpg
    cp "$seeds/voc.xml" in/a.xml
    cp "$seeds/labelme.json" in/a.json
    cp "$seeds"/{cvat.xml,metadata.jsonl,boxes.csv} in
    KEPT='\.samepix' STEP=$(stride "$([[ -n ${SANITIZE:-} ]] && echo 47 || echo 11)")
    survives in -j 1 --scale 2 --on-error stop -o out/
    survives "$REFERENCES/annotations/boxes.tfrecord" -j 1 --crop 20 --on-error stop -o out/a.tfrecord
    tar -C "$REFERENCES/archives" -czf nested.tgz classes.zip
    survives nested.tgz -j 1 -s 9 --on-error stop -o out/
}

@test "tables of captions and classes survive every failed allocation" {
    mkdir in
    for name in a1 b2; do samepix "$INPUTS/rgb.png" -s 8x6 -o in/$name.jpg; done
    printf 'id,label,caption\na1,cat,A cat, asleep\nb2,dog,A dog\n' >in/train.csv
    echo '{"a1.jpg": {"age": 3}}' >in/more.json
    KEPT='\.samepix' STEP=$(stride "$([[ -n ${SANITIZE:-} ]] && echo 23 || echo 5)")
    survives in -j 1 --on-error stop -o out/a.tfrecord
    rm in/train.csv
    echo cat | tee in/a1.cls >in/b2.cls
    survives in -j 1 -o out/a.npy
}

@test "steps and recipe files survive every failed allocation" {
    local steps=(--step 'random-crop:size=20,padding=2,padding-mode=edge' --step 'random-rotation:degrees=9'
        --step 'gaussian-blur:kernel-size=3' --step pillow-blur --step hflip --step 'resize:size=9' --step to-tensor
        --step 'random-erasing:p=1,noise=sample')
    STEP=$((7 * $(stride 5)))
    survives explain "${steps[@]}" --recipe-output out/recipe.json
    cp whole/recipe.json .
    survives "$INPUTS/rgb.png" --recipe recipe.json -o out/a.npy
}
