#!/usr/bin/env bats
# A job replaces and removes only what its state lists, and leaves nothing stale among its outputs.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load datasets

# make_photos NAME...: each with a caption.
make_photos() {
    local name
    for name; do
        mkdir -p "in/$(dirname "$name")"
        cp "$INPUTS/rgb.jpg" "in/$name.jpg"
        echo "about $name" >"in/$name.txt"
    done
}

@test "--resume refuses a file that no state accounts for" {
    make_photos a b
    mkdir out
    for name in a.jpg b.txt; do
        echo mine >out/$name
        fails 1 "out/$name: the output exists, and no state says" samepix in -o out/ -s 8 --resume
        [[ $(ls -A out) == "$name" && $(<out/$name) == mine ]]
        rm out/$name
    done
    for name in x.npy x.tar; do
        echo mine >$name
        fails 1 "$name: the output exists, and no state says" samepix in -o $name -s 8 --resume
    done
    samepix in -o out/ -s 8
    make_photos c
    echo mine >out/c.jpg
    fails 1 "out/c.jpg: the output exists, and no state says" samepix in -o out/ -s 8 --resume
    [[ $(<out/c.jpg) == mine && ! -e out/c.txt ]]
}

@test "a run that was killed between a rename and its line of state resumes" {
    make_photos a b c
    samepix in -o out/ -s 8
    cp -r out whole
    sed -i '3,$d' out/.samepix-tree.state
    samepix in -o out/ -s 8 --resume --json | jq -e '.resumed == 1 and .done == 3'
    diff -r whole out
}

@test "shards, labels and other formats of an earlier run are removed, or refused, and other files stay" {
    make_photos {cat,dog}/{a,b,c}
    samepix in -o 'out/t-%03d.tar' -s 8 --shard-size 2
    echo mine >out/notes.txt
    samepix in -o 'out/t-%03d.tar' -s 16 --shard-size 6 --overwrite
    [[ $(files_in out) == "notes.txt t-000.tar" ]]
    echo mine >out/t-001.tar
    fails 1 "out/t-001.tar: this file would be taken for one of the new outputs" \
        samepix in -o 'out/t-%03d.tar' --shard-size 6 --overwrite

    samepix in -o x.npy -s 8 --labels dirs
    samepix in -o x.npy -s 8 --shuffle 1 --overwrite
    [[ ! -e x.labels.npy ]]

    samepix in -o tree/ -s 8 --no-companions
    fails 1 "tree/cat/a.jpg: this output of an earlier run would stay" samepix in -o tree/ -s 8 -f png
    echo mine >tree/cat/mine.jpg
    samepix in -o tree/ -s 8 -f png --overwrite --no-companions
    [[ $(files_in tree/cat) == "a.png b.png c.png mine.jpg" ]]
    echo edited >>tree/dog/a.png
    fails 1 "tree/dog/a.png: this output of an earlier run would stay among the new ones; it has changed" \
        samepix in -o tree/ -s 8 --overwrite
}

@test "the outputs of inputs that are gone are removed only by --overwrite" {
    make_photos cat/{a,b} cow/a
    samepix in -o out/ -s 8
    rm -r in/cat/b.txt in/cow
    fails 1 "out/cow/a.jpg: this output of an earlier run would stay" samepix in -o out/ -s 8 --resume
    exits 0 samepix in -o out/ -s 8 --overwrite --dry-run
    [[ $stderr == *"out/cow/a.jpg: would be removed"* && -f out/cow/a.jpg ]]
    samepix in -o out/ -s 8 --overwrite
    [[ $(files_in out) == "cat/a.jpg cat/a.txt cat/b.jpg" && ! -e out/cow ]]
}

@test "a tree gathers the outputs of several jobs" {
    make_photos one/a two/b
    samepix in/one -o out/ -s 8
    samepix in/two -o out/ -s 8 --overwrite
    [[ $(files_in out) == "a.jpg a.txt b.jpg b.txt" ]]
}

@test "an output whose inputs are now broken stays" {
    make_photos a b
    samepix in -o out.tar -s 8
    samepix in -o out/ -s 8
    cp out.tar good.tar
    truncated_jpeg in/a.jpg
    exits 3 samepix in -o out/ -s 8 -f png --overwrite
    [[ $(files_in out) == "a.jpg a.txt b.png b.txt" && $stderr == *"out/a.jpg: warning: left by an earlier run"* ]]
    truncated_jpeg in/b.jpg
    exits 3 samepix in -o out.tar -s 8 --overwrite
    cmp out.tar good.tar
}

@test "a job that is cut into other parts replaces the whole one's file" {
    make_photos a b
    samepix in -o x.tar
    fails 1 "x.tar: this output of an earlier run would stay" samepix in -o x.tar --part 0/2
    for k in 0 1; do samepix in -o x.tar --part $k/2 --overwrite; done
    [[ $(files_in . | cut -d' ' -f5-) == *"x-00000-of-00002.tar x-00001-of-00002.tar" && ! -e x.tar ]]
}

@test "a part that disagrees with another is refused, with the way to start afresh" {
    make_photos a b c d
    samepix in -o out/x.tar --part 0/2 --shuffle 1
    for more in --resume --overwrite -q; do
        fails 2 "that part ran with another --shuffle" samepix in -o out/x.tar --part 1/2 --shuffle 2 $more
    done
    [[ $stderr == *"remove the files 'out/.samepix-x.tar.*.state'"* && $(files_in out) == x-00000-of-00002.tar ]]
    samepix "$PWD/in" -o out/x.tar --part 1/2 --shuffle 1
    rm in/a.*
    fails 2 "that part saw other inputs" samepix in -o out/x.tar --part 1/2 --shuffle 1 --resume
    rm out/.samepix-x.tar.*.state
    for k in 0 1; do samepix in -o out/x.tar --part $k/2 --shuffle 2 --overwrite; done
    [[ $(cat out/*.tar | tar -it | sort | paste -sd' ') == "b.jpg b.txt c.jpg c.txt d.jpg d.txt" ]]
}

@test "masks stay under any spelling of their folder, and a copied state removes nothing of the original's" {
    make_photos a
    install -D "$REFERENCES/samples/mask.png" masks/a.png
    job=(in --masks masks -s 8)
    samepix "${job[@]}" -o o/ --masks-output m
    for spelling in ./m "$PWD/m/"; do
        samepix "${job[@]}" -o o/ --masks-output "$spelling" --overwrite
        samepix "${job[@]}" -o o/ --masks-output "$spelling" --resume --json | jq -e '.resumed == 1'
    done
    cp -a o o2
    samepix "${job[@]}" -o o2/ --masks-output m2 --overwrite
    [[ -f m/a.png && -f m2/a.png ]]
}

@test "a shard whose samples are all left out on purpose is not kept from an earlier run" {
    make_photos a
    samepix in -o x.tar
    samepix in -o x.tar --min-size 99 --overwrite
    [[ -z $(tar -tf x.tar) ]]
}

@test "what could not be read keeps its old outputs, and labels that samepix did not write are not removed" {
    make_photos a real/b
    mv in/real .
    ln -s ../real in/sub
    samepix in -o out/
    mv real gone
    exits 3 samepix in -o out/ --overwrite
    [[ -f out/sub/b.jpg && -f out/sub/b.txt ]]
    tar -C in -cf in.tar a.jpg a.txt
    echo mine >x.labels.npy
    exits 1 samepix in.tar -o x.npy --overwrite
    [[ $(<x.labels.npy) == mine && ! -e x.npy ]]
}

@test "two outputs are refused" {
    fails 2 "a run has one output" samepix "$INPUTS/rgb.jpg" -o a.jpg -o b.jpg
    [[ -z $(entries) ]]
}

@test "a dry run says what would be written or refused, and writes nothing" {
    make_photos a b c
    exits 0 samepix in -o 'out/t-%d.tar' --shard-size 2 --manifest m --dry-run
    [[ $stderr == *"recognised 3 images"*"would write 3 samples to 2 files, out/t-0.tar to out/t-1.tar"* && $(entries) == in ]]
    samepix in -o out/
    exits 1 samepix in -o out/ --dry-run
    exits 0 samepix in -o out/ --dry-run --resume
    [[ $stderr == *"would write 0 samples to out/, and keep 3"* ]]
}

@test "no state calls an output done before its bytes are on disk" {
    strace -o /dev/null true || skip "strace cannot run here"
    skip_if_sanitized "the leak checker does not work under strace"
    make_photos a b
    calls() {
        strace -fy -s 16 -e trace=write,fsync,fdatasync,syncfs,rename,renameat,renameat2 -o trace samepix in -s 8 -q "$@"
        sed -nE 's/.*(syncfs)\(.*/\1/p; s/.*sync\(.*partial.*/sync/p; s/.*rename.*partial.*/rename/p; s/.*write\(.*state>.*stamp.*/line/p' trace |
            uniq | paste -sd' '
    }
    [[ $(calls -o out.tar) == *"sync "*"rename line"* ]]
    [[ $(calls -o out/ -j 1) == "rename syncfs"*line* ]]
}
