#!/usr/bin/env bats
# Tar and TFRecord shards, shuffles and parts.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load datasets

members() {
    tar --quoting-style=literal -tf "$1" | paste -sd' '
}

@test "keys are unique and survive dots in names, and unchanged bytes pass through" {
    mkdir -p in/v1.0
    cp "$INPUTS/rgb.jpg" in/v1.0/a.b.jpg
    cp "$INPUTS/rgb.png" in/v1.0/a.b.png
    cp "$INPUTS/gray.png" in/v1.0/a_b~1.png
    samepix in -o out.tar --labels dirs
    [[ $(members out.tar | sed 's,v1.0/,,g') == "a_b.jpg a_b.cls a_b~1.png a_b~1.cls a_b~1~1.png a_b~1~1.cls" ]]
    tar -xOf out.tar v1.0/a_b.jpg | cmp - "$INPUTS/rgb.jpg"
    samepix in -o again.tar --quality 95
    tar -xOf again.tar v1.0/a_b.jpg | cmp - <(samepix "$INPUTS/rgb.jpg")
}

@test "one image makes a shard, which replaces an old one" {
    for _ in 1 2; do samepix "$INPUTS/rgb.jpg" -o one.tar --size 8 --format png; done
    tar -xOf one.tar rgb.png | cmp - <(samepix "$INPUTS/rgb.jpg" --size 8 --format png)
    [[ $(entries) == one.tar ]]
}

@test "WebDataset's tar is read from a file or a pipe, and other fields pass through" {
    samepix "$DATASETS/webdataset.tar" -o out.tar --size 8 --manifest run.jsonl
    [[ $(members out.tar) == "café/one.png café/one.cls café/one.txt two.jpg two.cls two.meta.json" ]]
    [[ $(tar -xOf out.tar café/one.txt) == "a caption" && $(column label run.jsonl) == "4 9" ]]
    tar -xOf out.tar two.jpg | cmp - <(samepix "$INPUTS/gray.jpg" --size 8)
    samepix --size 8 --format tar < <(cat "$DATASETS/webdataset.tar") | cmp - out.tar
}

@test "TensorFlow's records are read, and written again byte for byte" {
    samepix "$DATASETS/images.tfrecord" -o out.tfrecords
    cmp out.tfrecords "$DATASETS/images.tfrecord"
    samepix "$DATASETS/images.tfrecord" -o out.tar
    [[ $(tar -xOf out.tar images/000000.boxes) == "0.25 1.5" && $(tar -xOf out.tar images/000000.ids) == "7 -2" ]]
    samepix "$DATASETS/images.tfrecord" -o tree/ --no-companions
    [[ $(files_in tree) == "images/000000.png images/000001.jpg" ]]
    cmp tree/images/000001.jpg "$INPUTS/gray.jpg"
}

@test "of a feature that a record gives twice, the last counts" {
    samepix "$DATASETS/merged.tfrecord" -o out.tar
    [[ $(members out.tar) == "merged/000000.png merged/000000.cls" && $(tar -xOf out.tar merged/000000.cls) == 2 ]]
    tar -xOf out.tar merged/000000.png | cmp - "$INPUTS/bilevel.png"
}

@test "a field whose name is not UTF-8 stays in a tar, and is kept out of a record" {
    cp "$INPUTS/rgb.png" a.png
    echo text >$'a.\xe9'
    tar -cf in.tar a.png $'a.\xe9'
    samepix in.tar -o out.tar
    [[ $(members out.tar) == $'a.png a.\xe9' ]]
    exits 3 samepix in.tar -o out.tfrecord
    [[ $stderr == *"in.tar: a.png: skipped: the field name"*"is not UTF-8"* && ! -s out.tfrecord ]]
}

@test "two fields cannot become one member of a tar" {
    cp "$INPUTS/rgb.png" a.png
    echo 1 | tee a.txt >a.TXT
    tar -cf in.tar a.png a.txt a.TXT
    exits 3 samepix in.tar -o out.tar
    [[ $stderr == *"skipped: the sample has another field called 'txt'"* ]]
}

@test "--labels dirs does not wipe out a shard's own labels" {
    fails 2 "does not look inside shards" samepix "$DATASETS/webdataset.tar" -o out.npy --size 8 --labels dirs
    mkdir -p in/{a,b}
    cp "$DATASETS/webdataset.tar" in/a
    cp "$DATASETS/images.tfrecord" in/b
    samepix in -o out.npy --size 8 --labels dirs --manifest run.jsonl
    [[ $(column label run.jsonl) == "0 0 1 1" ]]
}

@test "a sample past a limit is refused within 512 MiB" {
    mkdir in crowd
    truncate -s 1025M in/huge.png
    (tar -C in -cf - huge.png || true) | head -c 512 >huge.tar
    # A length of 1 GiB, and its checksum.
    printf '\0\0\0\x40\0\0\0\0\xcb\x61\xcc\x52' >huge.tfrecord
    truncate -s +1025M huge.tar
    truncate -s $((2 ** 30 + 16)) huge.tfrecord
    touch crowd/a.{png,{1..4096}}
    tar -cf crowd.tar crowd
    [[ -n ${SANITIZE:-} ]] || ulimit -v $((512 * 1024))
    for case in "in 1024 MiB" "huge.tar 1024 MiB" "huge.tfrecord 1024 MiB" "crowd.tar 4096 members"; do
        fails 1 "the limit of ${case#* }" samepix "${case%% *}" -o out.tar --on-error stop -q
    done
    [[ $(entries) == "crowd crowd.tar huge.tar huge.tfrecord in" ]]
}

@test "PNG records give back the pixels and labels that went in, under any keys" {
    make_classes in
    keys=(--image-key picture --label-key class)
    samepix in -o shard --format tfrecord --size 8x6 --color rgb --labels dirs --image-format png "${keys[@]}"
    samepix shard -o out.npy "${keys[@]}"
    cmp out.npy "$DATASETS/classes.npy"
    cmp out.labels.npy "$DATASETS/classes.labels.npy"
    exits 1 samepix shard -o lost.npy
    [[ $stderr == *"shard: record 0: "*"--image-key"* ]]
}

@test "embeddings go both ways, as lists and as tensors" {
    for form in list tensor; do
        samepix "$DATASETS/embeddings.npy" --embedding "$form" --labels "$DATASETS/embeddings.labels.npy" -o "$form.tfrecord"
        for source in "$form.tfrecord" "$DATASETS/embedding-$form.tfrecord"; do
            samepix "$source" -o out.npy --overwrite
            cmp out.npy "$DATASETS/embeddings.npy"
            cmp out.labels.npy "$DATASETS/embeddings.labels.npy"
        done
    done
    fails 1 "8 labels for 5 samples" \
        samepix "$DATASETS/embeddings.npy" --embedding list --labels "$DATASETS/classes.labels.npy" -o bad.tfrecord
}

@test "names in a shard cannot escape the output folder" {
    mkdir -p deep/out
    cp "$INPUTS/rgb.png" a.png
    cp a.png b.png
    ln -s "$PWD" link
    tar -Pcf in.tar --transform "s,^a,../../up,;s,^b,$PWD/absolute," a.png link b.png
    samepix in.tar -o deep/out/
    [[ $(files_in deep) == "out/__/__/up.png out$PWD/absolute.png" && ! -e up.png && ! -e absolute.png ]]
    samepix in.tar -o out.tar
    [[ $(members out.tar) == "__/__/up.png ${PWD#/}/absolute.png" ]]
}

@test "an image or label that a tar holds as a link is reported, not lost" {
    cp "$INPUTS/rgb.png" a.png
    cp a.png d.png
    echo 7 >a.cls
    ln a.png b.png
    ln -s a.png c.png
    ln a.cls d.cls
    tar -cf in.tar a.png a.cls b.png c.png d.png d.cls
    exits 3 samepix in.tar -o out.tar --manifest run.jsonl
    [[ $(column status run.jsonl) == "done skipped skipped skipped" && $stderr == *"d.png: skipped: its cls member is a link"* ]]
    tar --dereference --hard-dereference -cf in.tar a.png a.cls b.png c.png d.png d.cls
    samepix in.tar -o out.tar --overwrite --manifest run.jsonl
    [[ $(column label run.jsonl) == "7 null null 7" ]]
}

@test "damage in a shard costs only what it touches, and is reported" {
    cp "$DATASETS/images.tfrecord" flipped.tfrecord
    patch_byte flipped.tfrecord 100
    head -c -9 "$DATASETS/images.tfrecord" >cut.tfrecord
    samepix "$DATASETS/webdataset.tar" -o whole.tar
    head -c -3700 whole.tar >cut.tar
    for case in "flipped.tfrecord checksum" "cut.tfrecord truncated" "cut.tar truncated"; do
        exits 3 samepix "${case% *}" -o out.tar --overwrite --json
        [[ $stderr == *"skipped: "*"${case#* }"* && $(jq .done <<<"$output") == 1 ]]
    done
}

@test "a seed fixes the shuffle, and labels follow their images" {
    make_classes in
    samepix in -o out.tfrecord --labels dirs --shuffle 42 --manifest run.jsonl
    # Worked out from the manual's description, apart from samepix.
    [[ $(column label run.jsonl) == "1 1 3 1 1 0 4 2" ]]
    samepix in -o other.tfrecord --labels dirs --shuffle 43
    exits 1 cmp -s out.tfrecord other.tfrecord
}

@test "parts together write what one run does, with any number of threads" {
    make_many in 23
    for target in tree/ 's-%02d.tar --shard-size 4' 's.tfrecord --shard-size 5' 's.npy --shard-size 7'; do
        rm -rf whole parts
        mkdir whole parts
        read -ra job <<<"../in --size 9 --labels dirs --shuffle 3 -o $target"
        (cd whole && samepix "${job[@]}" -j 1 --manifest run.jsonl)
        (cd parts && for k in 2 0 1; do samepix "${job[@]}" -j 4 --part "$k/3" --manifest ../part%d.jsonl --overwrite; done)
        cat part{0,1,2}.jsonl >parts/run.jsonl
        diff -r -x '*.state' whole parts
    done
    mkdir stacks
    for k in 0 1; do samepix in --size 9 -o stacks/s.raw --part "$k/2"; done
    [[ $(files_in stacks) == "s-00000-of-00002.raw s-00001-of-00002.raw" ]]
    cat stacks/* | cmp - <(samepix in --size 9 --format raw)
}

# Five wide images and three tall ones, in turns as far as they go, each with a mask.
make_shapes() {
    local index sizes=(30x20 20x30)
    mkdir -p in/images in/masks
    for index in 0 1 2 3 4 5 6 8; do
        samepix "$INPUTS/rgb.jpg" -o "in/images/$index.jpg" --size "${sizes[index % 2]}"
        samepix "$REFERENCES/samples/mask.png" --mask -o "in/masks/$index.png" --size "${sizes[index % 2]}"
    done
}

@test "each bucket has its own shards in any container, whether it is made whole, in parts or resumed" {
    make_shapes
    printf '\377\330\377' >in/images/7.jpg
    cp in/masks/0.png in/masks/7.png
    local job=(in --buckets "8x8,12x8,8x12" --shard-size 2 --on-error skip) kind part
    for kind in tar tfrecord npy safetensors; do
        exits 3 samepix "${job[@]}" -o "$kind/%b-%d.$kind" --manifest run.jsonl --overwrite
        [[ $(column bucket run.jsonl) == "12x8 12x8 12x8 12x8 null 12x8 8x12 8x12 8x12" ]]
        [[ $(jq -r 'select(.output).output' run.jsonl | uniq | paste -sd' ' | sed "s,$kind,,g") == \
            "/12x8-0. /12x8-1. /12x8-2. /8x12-0. /8x12-1." ]]
        for part in 2 0 1; do
            run samepix "${job[@]}" -o "parts.$kind/%b-%d.$kind" --part "$part/3"
        done
        rm "parts.$kind/8x12-1.$kind"
        samepix "${job[@]}" -o "parts.$kind/%b-%d.$kind" --part 2/3 --resume --json | jq -e '.resumed == 2'
        diff -r -x '.samepix-*' "$kind" "parts.$kind"
    done
    [[ $(members tar/8x12-1.tar) == "images/5.jpg images/5.mask.png" ]]
    cmp npy/8x12-0.npy <(samepix in/images/{1,3}.jpg --buckets 8x12 --format npy)
    grep -qa '(2, 12, 8)' npy/8x12-0.masks.npy
}

@test "a bucket's shards outlast a change in another, and those of a bucket that is gone are removed" {
    make_shapes
    local job=(in/images -o 'in/images/x-%b-%d.tar' --buckets "12x8,8x12" --shard-size 2 --no-companions)
    exits 0 samepix "${job[@]}" --dry-run
    [[ $stderr == *"5 files, in/images/x-12x8-0.tar to in/images/x-8x12-1.tar"* ]]
    touch in/images/x-12x8-3.tar
    fails 1 "x-12x8-3.tar: this file would be taken for one of the new" samepix "${job[@]}"
    rm in/images/x-12x8-3.tar
    samepix "${job[@]}"
    rm in/images/0.jpg
    samepix "${job[@]}" --resume --json | jq -e '.resumed == 3 and .done == 7'
    rm in/images/{1,3,5}.jpg
    samepix "${job[@]}" --overwrite
    [[ $(files_in in/images) == "2.jpg 4.jpg 6.jpg 8.jpg x-12x8-0.tar x-12x8-1.tar" ]]
}

@test "stacks keep buckets apart by themselves, and a bucket may be one file" {
    make_shapes
    local job=(in --buckets "12x8,8x12")
    samepix "${job[@]}" -o 'a/%d.npy' --shard-size 4 --masks-output a/m.npy --manifest run.jsonl
    [[ $(column output run.jsonl | tr -dc 0-9) == 00001222 ]]
    samepix "${job[@]}" -o 'b/%b.npy' --masks-output b/m.npy
    [[ $(files_in b) == "12x8.npy 8x12.npy m-12x8.npy m-8x12.npy" ]]
    cmp a/2.npy b/8x12.npy
    cmp a/m-00002.npy b/m-8x12.npy
    samepix "${job[@]}" -o 'c/%b-%d.tar' --part 1/2
    [[ $(files_in c) == "12x8-1.tar 8x12-1.tar" && $(members c/12x8-1.tar) == images/8.jpg* ]]
    samepix --buckets "12x8,8x12" -o 'd/%b.tar' <in/images/1.jpg
    [[ $(files_in d) == 8x12.tar ]]
    fails 2 "goes in the file name" samepix "${job[@]}" -o 'e/%b/%d.tar' --shard-size 2
    fails 2 "goes in the file name" samepix "${job[@]}" -o 'e/%b/'
}
