#!/usr/bin/env bats
# No file or row goes to a mere namesake in another folder, even if its own image is gone.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load datasets

# photos FOLDER NUMBER...
photos() {
    local number
    for number in "${@:2}"; do install -Dm 644 "$INPUTS/rgb.jpg" "$1/$number.jpg"; done
}

# boxes FOLDER CLASS NUMBER...
boxes() {
    local number
    mkdir -p "$1"
    for number in "${@:3}"; do echo "$2 0.5 0.5 0.25 0.25" >"$1/$number.txt"; done
}

# pack INPUT [STATUS]: leaves the names in the shard in $members.
pack() {
    exits "${2:-0}" samepix "$1" -o out.tar --long 30 --overwrite
    members=$(tar -tf out.tar | LC_ALL=C sort | xargs)
}

class_in() {
    tar -xOf out.tar "$1.yolo.txt" | cut -d' ' -f1
}

@test "a caption whose image is gone goes with no other, however many are gone" {
    photos in/a 0 && photos in/b 0 1 2 3
    for number in 0 1 2 3; do echo "of a" >"in/a/$number.txt"; done
    echo "of b" >in/b/1.txt
    pack in
    [[ $members == "a/0.jpg a/0.txt b/0.jpg b/1.jpg b/1.txt b/2.jpg b/3.jpg" ]]
}

@test "nor does a label file, in either order of folders, or in a tree" {
    photos one/cats/images 0 1 && boxes one/cats/labels 4 0 1 2
    photos one/dogs/images 0 1 2 && boxes one/dogs/labels 5 0 1
    pack one
    [[ $stderr == *"cats/labels/2.txt: warning: this label file has no image"* && $members != *2.yolo.txt* ]]
    exits 0 samepix one -o out/ --long 30
    [[ $stderr == *"cats/labels/2.txt: warning: this label file has no image"* ]]
    photos other/images/cats 0 1 && boxes other/labels/cats 4 0 1 2
    photos other/images/dogs 0 1 2 && boxes other/labels/dogs 5 0 1 2
    pack other
    [[ $(class_in images/dogs/2) == 5 && $members != *cats.yolo* ]]
    rm -r other/images/cats
    pack other
    [[ $members == "$(echo images/dogs/{0,1,2}.{jpg,yolo.txt})" ]]
}

@test "nor does a mask" {
    photos in/cats/images 0 1 && photos in/dogs/images 0 1 2
    for mask in in/cats/masks/{0,1,2} in/dogs/masks/{0,1}; do
        install -Dm 644 "$REFERENCES/samples/mask.png" "$mask.png"
    done
    pack in 3
    [[ $stderr == *"cats/masks/2.png: skipped: it looks like a mask, and no image has its name"* ]]
    [[ $members == *dogs/images/1.mask.png* && $members != *dogs/images/2.mask.png* ]]
}

@test "among many folders of the same names, one lost image misleads no other label" {
    for clip in 1 2 3 4 5 6 7 8 9; do
        photos "in/clip$clip/images" 0 1 2 && boxes "in/clip$clip/labels" "$clip" 0 1 2
    done
    photos in/unlabelled 0 1 2
    rm in/clip4/images/0.jpg
    pack in
    [[ $(class_in clip4/images/1) == 4 && $(class_in clip4/images/2) == 4 ]]
    [[ $members == *"unlabelled/0.jpg unlabelled/1.jpg unlabelled/2.jpg" ]]
}

@test "nor does a folder that lost all its images" {
    for view in 1 2 3 4 5 6 7 8 9; do
        for who in ann bob; do
            photos "in/$who/images/view$view" 0 && boxes "in/$who/labels/view$view" "$view" 0
        done
    done
    rm -r in/ann/images/view1
    pack in
    [[ $members == "$(echo ann/images/view{2..9}/0.{jpg,yolo.txt} bob/images/view{1..9}/0.{jpg,yolo.txt})" ]]
}

@test "one folder of labels still serves images at two depths, and has previews among them" {
    photos in/images 0 1 2 3 && photos in/images/more 4 && boxes in/labels 7 0 1 2 3 4
    pack in
    [[ $(class_in images/more/4) == 7 ]]
    photos in/labels 0
    pack in
    [[ $(class_in images/3) == 7 ]]
}

@test "one class file in an unrelated folder labels nothing, but a folder of them does" {
    photos in/day/one 0 1 && mkdir -p in/old/notes && echo 7 >in/old/notes/0.cls
    pack in
    [[ $members == "day/one/0.jpg day/one/1.jpg" ]]
    echo 8 >in/old/notes/1.cls
    pack in
    [[ $members == "$(echo day/one/{0,1}.{cls,jpg})" ]]
}

@test "photos in a folder such as unlabelled/ are no maps of their namesakes" {
    for folder in unlabelled Unlabeled_images annotated no_labels withoutMasks unmasked; do
        rm -rf in
        photos in/images 0 1 && photos "in/$folder" 0 1
        pack in
        [[ $members == *"$folder/0.jpg $folder/1.jpg"* && $members == *"images/0.jpg images/1.jpg"* ]]
    done
    photos faces/mask 0 1 && photos faces/no_mask 0 1
    pack faces
    [[ $members == "$(echo {mask,no_mask}/{0,1}.jpg)" ]]
}

@test "but a few label maps in labelled/ are masks" {
    photos in/images 0 1 2 3 4 5
    for mask in in/labelled/{0,1}; do install -Dm 644 "$REFERENCES/samples/mask.png" "$mask.png"; done
    pack in
    [[ $members == "$(echo images/{0,1}.{jpg,mask.png} images/{2..5}.jpg)" ]]
}

@test "a row whose image is gone labels no namesake in another folder" {
    photos in/cats 0 && photos in/dogs 0 1
    printf '%s\n' cats/0.jpg,0 cats/1.jpg,0 dogs/0.jpg,1 >both.csv
    exits 3 samepix in/dogs -o out.tar --labels both.csv
    [[ $stderr == *"1.jpg: skipped: both.csv: no row has its name"* ]]
    head -2 both.csv >cats.csv
    fails 1 "are those of other files" samepix in/dogs -o other.tar --labels cats.csv
}

@test "a stack takes neither of two class files that disagree" {
    photos in/images 0 1 && mkdir in/{ann,bob}
    echo 7 | tee in/{ann,bob}/0.cls >in/ann/1.cls
    echo 8 >in/bob/1.cls
    exits 3 samepix in -o out.npy --size 4 --manifest run.jsonl --on-error skip
    [[ $stderr == *"in/ann/1.cls and in/bob/1.cls give it different classes"* && $(column label run.jsonl) == "7 null" ]]
    echo cat | tee in/{ann,bob}/0.cls >in/ann/1.cls
    tar -czf in.tgz in
    exits 1 samepix in.tgz -o words.npy --size 4
    [[ $stderr == *"give it different classes"* ]]
}
