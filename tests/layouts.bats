#!/usr/bin/env bats
# With no option, a dataset's root comes out as the same dataset, and an ordinary folder runs without a word.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load datasets

MASK=$REFERENCES/samples/mask.png

# put SOURCE PATH...
put() {
    local path
    for path in "${@:2}"; do install -Dm 644 "$1" "$path"; done
}

photo() {
    put "$INPUTS/rgb.jpg" "$@"
}

keeps_classes() {
    cmp <(samepix "$1" --mask -f txt) <(samepix "$MASK" --mask "${@:2}" -f txt)
}

@test "a stack has no place for an array of depths" {
    mkdir in
    cp "$INPUTS/rgb.jpg" in/a.jpg
    samepix in/a.jpg --color gray --dtype f32 -o in/a_depth.npy
    fails 2 "a_depth.npy: the output has no place for a further image" samepix in -o out.npy --size 8
    samepix in -o in.tar
    exits 3 samepix in.tar -o out.npy --size 8
    [[ $stderr == *"a.depth.npy: skipped"* ]]
}

@test "a YOLO root keeps its boxes, and its data.yaml leads to the new images" {
    photo root/images/{train,val}/a.jpg
    put /dev/stdin root/labels/train/a.txt <<<'0 0.5 0.5 0.5 0.5'
    put /dev/stdin root/labels/val/a.txt <<<'1 0.25 0.5 0.5 1'
    printf 'path: %s\ntrain: images/train\nval: val.txt\nnames: [cat, dog]\n' "$PWD/root" >root/data.yaml
    echo ./images/val/a.jpg >root/val.txt
    exits 0 samepix root -o out/ --size 61 --fit pad -f png
    [[ ${stderr_lines[0]} == "samepix: recognised 2 images, with YOLO labels for 2; described by data.yaml"* ]]
    awk '{ exit !($1 == 0 && $4 == 0.5 && ($5 - 23.5 / 61) ^ 2 < 1e-10) }' out/labels/train/a.txt
    [[ $(<out/labels/val/a.txt) == 1* && $(<out/val.txt) == ./images/val/a.png ]]
    grep -qx 'train: images/train' out/data.yaml
    run ! grep -q root out/data.yaml
}

@test "masks keep their classes, whatever their folder is called, and beside their images" {
    for folder in masks q7 images; do
        rm -rf root out
        photo root/images/a.jpg
        put "$MASK" root/$folder/a.png
        samepix root -o out/ --long 30
        keeps_classes out/$folder/a.png --long 30
        samepix root -o out.tar --long 30 --overwrite --json | jq -e '.done == 1'
        [[ $(tar -tf out.tar | wc -l) == 2 ]]
    done
}

@test "each of an image's several masks is its own, as in Cityscapes and ADE20K" {
    put "$INPUTS/rgb.png" cs/leftImg8bit/train/x/x_{0,1}_leftImg8bit.png
    put "$MASK" cs/gtFine/train/x/x_{0,1}_gtFine_{color,labelIds,instanceIds}.png
    photo ade/{a,b}_01.jpg
    put "$MASK" ade/{a,b}_01_{seg,parts_1}.png
    for case in "cs 8" "ade 6"; do
        samepix "${case% *}" -o out.tar --long 30 --overwrite --json | jq -e '.done == 2'
        [[ $(tar -tf out.tar | wc -l) == "${case#* }" ]]
    done
}

@test "boxes in prose are refused, not copied as captions" {
    photo in/images/a.jpg
    put /dev/stdin in/Annotation/a.txt <<<'Bounding box for object 1 "x" (Xmin, Ymin) - (Xmax, Ymax) : (20, 20) - (40, 40)'
    fails 2 "which samepix cannot move" samepix in -o out/ --long 30
}

@test "a stack gets its masks in a second one, and refuses boxes" {
    photo root/images/{a,b}.jpg
    put "$MASK" root/masks/{a,b}.png
    samepix root -o x.npy -s 8
    head -1 x.masks.npy | grep -aq '(2, 8, 8)'
    put /dev/stdin root/labels/a.txt <<<'0 0.5 0.5 0.5 0.5'
    fails 2 "root/labels/a.txt: the output has no place for YOLO labels" samepix root -o y.npy -s 8
    samepix root -o y.npy -s 8 --no-companions
    cmp x.npy y.npy
}

@test "masks that pair with no image cannot share its draws" {
    photo root/images/image_1.jpg
    put "$MASK" root/masks/mask_1.png
    fails 2 "root/masks/mask_1.png: this label map pairs with no image" samepix root -o out/ --random-flip 0.5
    samepix root -o out/ --long 30
    keeps_classes out/masks/mask_1.png --long 30
}

@test "names pair in any letter case and Unicode form" {
    photo root/images/Ärger.jpg $'root/images/cafe\xcc\x81.jpg'
    for name in ärger café; do put /dev/stdin "root/labels/$name.txt" <<<'0 0.25 0.5 0.5 0.5'; done
    samepix root -o out.tar --flip h --json | jq -e '.objects == 2'
}

@test "label maps with no image keep their classes, or are refused" {
    samepix "$MASK" --mask -o grey.npy
    samepix grey.npy -o grey.png
    for source in "$MASK" grey.png; do
        rm -rf masks q7 out ./*.tar x.npy
        put "$source" {masks,q7}/{a,b}.png
        samepix masks -o out/ --long 30
        keeps_classes out/a.png --long 30
        samepix masks -o x.npy -s 10
        cmp <(tail -c 100 x.npy) <(samepix "$MASK" --mask -s 10 -f raw)
        tar -C q7 -cf in.tar a.png b.png
        fails 1 --mask samepix in.tar -o y.npy -s 10
        fails 1 --mask samepix q7 -o y.npy -s 10
    done
    fails 1 --mask samepix q7 -o filtered/ --long 30
    echo broken | tee q7/0.png >q7/z.png
    fails 1 --mask samepix q7 -o filtered/ --long 30
    rm q7/{0,z}.png
    samepix q7 -o filtered/ --long 30 --mode bicubic
}

@test "a colour or a format that is asked for holds for label maps too" {
    put "$MASK" masks/a.png
    samepix masks/a.png -s 8 --color rgb -o one.npy
    head -1 one.npy | grep -aq '(8, 8, 3)'
    samepix masks -s 8 -f npy -o out/
    cmp out/a.npy <(samepix "$MASK" -s 8 --mask -f npy)
}

@test "labels that cannot be read are no background" {
    (($(id -u))) || skip "root reads everything"
    photo images/val/b.jpg images/a.jpg
    put /dev/stdin labels/a.txt <<<'0 0.5 0.5 0.5 0.5'
    put labels/a.txt labels/val/b.txt
    chmod 0 labels/val
    run samepix images -o out/ --annotations labels --annotations-output l
    chmod 755 labels/val
    ((status)) && [[ ! -e l/val/b.txt ]]
}

@test "an array that is no image is copied" {
    photo in/a.jpg
    put "$INPUTS/flat.npy" in/a.npy
    samepix in -o out/ --long 20
    cmp {in,out}/a.npy
}

@test "a sample's other maps get its geometry, and no metadata passes through" {
    photo a.jpg
    put "$MASK" a.mask.png
    tar -cf in.tar a.jpg a.mask.png
    samepix in.tar -o out.tar --long 20
    tar -xf out.tar
    keeps_classes a.mask.png --long 20
    { head -c 2 "$INPUTS/rgb.jpg" && printf '\377\376\0\10secret' && tail -c +3 "$INPUTS/rgb.jpg"; } | tee b.jpg >b.second.jpg
    tar -cf private.tar b.jpg b.second.jpg
    for options in "" "--long 512 --no-upscale" "--long 20 --strip"; do
        for input in private.tar b.jpg; do
            # shellcheck disable=SC2086 # several words
            samepix $input -o out.tar --overwrite $options
            run ! grep -aq secret out.tar
        done
    done
}

@test "the classes are found below splits, or their level is asked for" {
    photo root/{train,val,extra}/{cat,dog}/a.jpg
    samepix root -o out.tar --labels dirs --manifest m
    [[ $(jq -r '"\(.class)=\(.label)"' m | sort -u | xargs) == "cat=0 dog=1" ]]
    samepix root -o top.tar --labels dirs --class-level 1 --manifest top
    [[ $(column class top) == "extra extra train train val val" ]]
}

@test "what samepix wrote is no class or sample of a folder above it" {
    photo in/{cat,dog}/{a,b}.jpg
    for k in 0 1; do samepix in -o 'in/big/x-%d.tar' --labels dirs --part $k/2 --manifest m%d; done
    [[ $(column label m0)/$(column label m1) == "0 0/1 1" ]]
    samepix in -o in/small/ -s 8
    samepix in -o all.npy -s 8 --labels dirs --manifest m
    [[ $(column label m) == "0 0 1 1" ]]
}

@test "named files get the labels of their tree, which keeps every class" {
    photo in/{cat,dog}/a.jpg
    mkdir in/cow
    samepix "$INPUTS/rgb.jpg" -s 4 -o in/cow/a.jpg
    printf 'in/%s/a.jpg\n' cat dog | samepix --files-from - -o out.npy -s 8 --labels dirs --manifest m
    [[ $(column label m) == "0 2" ]]
    samepix in -o out/ --min-size 10 --labels dirs
    [[ $(echo out/*) == "out/cat out/cow out/dog" ]]
}

@test "a named field has no stand-in" {
    photo {a,b}.jpg
    echo 1 | tee {a,b}.cls
    echo 5 >a.fine
    tar -cf in.tar a.* b.*
    fails 2 "no sample has a field 'fien'" samepix in.tar -o out.npy -s 8 --label-key fien
    exits 3 samepix in.tar -o out.npy -s 8 --label-key fine --on-error skip --manifest m
    [[ $(column label m) == "5 null" ]]
}

@test "each real folder is read once, and so is an archive beside its unpacked copy" {
    photo d12/a.jpg
    for level in {0..11}; do mkdir "d$level" && ln -s "../d$((level + 1))" "d$level/x" && ln -s "../d$((level + 1))" "d$level/y"; done
    samepix d0 -o links.npy -s 1 --json | jq -e '.done == 1'
    photo in/set/{a,b}.jpg
    tar -C in/set -cf in/set.tar a.jpg b.jpg
    samepix in -o twice.npy -s 8 --json | jq -e '.done == 2'
}

@test "a large companion is copied in pieces" {
    skip_if_sanitized "sanitizers take memory of their own"
    photo in/a.jpg
    truncate -s 100M in/a.mp4
    (ulimit -d 65536 && samepix in -o out/ -s 8 --companions --memory 16 -j 1)
    cmp {in,out}/a.mp4
}

@test "class names travel with their labels, and a table's labels need a place" {
    photo in/a.jpg
    put /dev/stdin labels/a.txt <<<'0 0.5 0.5 0.5 0.5'
    echo cat >labels/classes.txt
    samepix in -o out/ --annotations labels --annotations-output new
    cmp {labels,new}/classes.txt
    echo a.jpg,3 >table.csv
    fails 2 "a folder has no place for the labels" samepix in -o tree/ --labels table.csv
}

@test "photos with a README, clip art, and grey or dark pictures run without a word" {
    photo in/{a,b,trip/0}.jpg
    put "$INPUTS/gray.jpg" in/grey.jpg
    put "$INPUTS/gray.png" in/scan.png
    put "$MASK" in/{logo,icons/0,icons/1,icons/2}.png
    samepix "$INPUTS/rgb.png" --clamp 0:3 -o in/dark.png
    echo hello >in/README.md
    for more in "" --overwrite; do
        exits 0 samepix in -o out/ --long 30 $more
        [[ ${#stderr_lines[@]} == 1 && $stderr == "samepix: 10 done"* && $(files_in out) == "$(files_in in)" ]]
    done
    exits 0 samepix in -o out.npy -s 8
    [[ $stderr != *recognised* ]]
}

@test "icons whose names have a word such as mask are pictures" {
    mkdir -p in/label.imageset
    samepix "$REFERENCES/samples/mask.png" --color rgba -o in/face.png
    cp in/face.png in/face_mask.png
    cp in/face.png in/label.imageset/label.png
    exits 0 samepix in -o out/ --size 20
    [[ ${#stderr_lines[@]} == 1 ]]
    cmp out/face.png out/face_mask.png
    cmp out/face.png out/label.imageset/label.png
}
