#!/usr/bin/env bats
# The examples of the README, the docs and the manual, run in order in a folder with the files that they name.
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$INPUTS/photo.jpg" .
    cp "$INPUTS/palette.png" mask.png
    cp "$INPUTS/f4.npy" tensor.npy
    samepix photo.jpg -o photo.png
    samepix photo.jpg -o in.gif
    for class in {train,val}/{cat,dog}; do
        mkdir -p "$class"
        cp photo.jpg "$INPUTS/rgb.jpg" "$class"
    done
    mkdir -p {yolo/{images,labels},coco/train,voc/{images,masks},captioned}
    for folder in yolo/images coco/train voc/images captioned; do cp "$INPUTS/rgb.jpg" $folder/a.jpg; done
    echo '0 0.5 0.5 0.4 0.4' >yolo/labels/a.txt
    cp "$REFERENCES/samples/coco.json" coco/train.json
    cp mask.png voc/masks/a.png
    cp photo.jpg captioned/b.jpg
    echo 'a caption' | tee captioned/{a,b}.txt >/dev/null
}

# blocks LANGUAGE PAGE: the lines of the page's code blocks in that language.
blocks() {
    local fence='```'
    sed -n "/^$fence$1/,/^$fence\$/{/^$fence/!p}" "$2"
}

# run_in_copy NAME: runs the script on standard input in a copy of the folder.
run_in_copy() {
    local script=$BATS_TEST_TMPDIR/../$1.sh
    cat >"$script"
    cp -r . "$script.d"
    (cd "$script.d" && bash -exo pipefail "$script" >/dev/null)
}

@test "the examples of the manual run" {
    skip_if_slow
    for page in "$ROOT"/man/*.1; do
        sed -n '/^\.SH EXAMPLES/,/^\.SH [^E]/{/^\.EX/,/^\.EE/{/^\.E[XE]/!p}}' "$page" |
            sed 's/\\-/-/g; s/\\e/\\/g; s/\\&//g' >commands
        grep -q '^samepix ' commands
        run_in_copy "${page##*/}" <commands
    done
}

@test "the sh examples of the README and the docs run" {
    skip_if_slow
    grep -q '^```sh' "$ROOT/README.md"
    for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
        blocks sh "$page" | run_in_copy "${page##*/}"
    done
}

@test "the guide to the libraries shows real output" {
    blocks console "$ROOT/docs/comparing.md" >shown
    eval "$(blocks sh "$ROOT/docs/comparing.md")" >/dev/null
    while read -r command; do
        echo "\$ $command"
        eval "$command" </dev/null
    done < <(sed -n 's/^\$ //p' shown) >printed
    [[ -s printed ]]
    diff shown printed
}
