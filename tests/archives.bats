#!/usr/bin/env bats
# Compressed shards, archives that stand for folders, and patterns of names.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load datasets

ARCHIVES=$REFERENCES/archives

needs() {
    samepix --version | grep -q "$1 [a-z ]*[0-9]" || skip "$1 is not built in"
}

# same_stack INPUT REFERENCE [OPTION]...
same_stack() {
    samepix "$1" -o one.npy --size 8x6 --overwrite "${@:3}"
    samepix "$2" -o other.npy --size 8x6 --overwrite "${@:3}"
    cmp one.npy other.npy
    cmp one.labels.npy other.labels.npy
}

@test "gzipped shards are found by their content, in folders and pipes too" {
    mkdir plain packed
    cp "$DATASETS"/{webdataset.tar,images.tfrecord} plain
    gzip <plain/images.tfrecord >packed/images-00000-of-00001
    # Two gzip members, and padding.
    { head -c 3000 plain/webdataset.tar | gzip && tail -c +3001 plain/webdataset.tar | gzip && head -c 99 /dev/zero; } >packed/webdataset.tgz
    echo notes | gzip >packed/notes.txt.gz
    same_stack packed plain
    same_stack packed plain --shuffle 5
    samepix --format tar --size 8 < <(cat packed/webdataset.tgz) | cmp - <(samepix plain/webdataset.tar --format tar --size 8)
    mv packed/images-* packed/images.tfrecord.gz
    for name in plain packed; do samepix "$name" -o "$name-out/" --size 8; done
    diff -r -x '.samepix-*' plain-out packed-out
    fails 2 "does not write .gz files" samepix plain -o out.tar.gz
}

@test "zstd shards are read" {
    needs zstd
    for name in webdataset.tar images.tfrecord; do same_stack "$ARCHIVES/$name.zst" "$DATASETS/$name"; done
    head -c -5 "$ARCHIVES/images.tfrecord.zst" >cut.zst
    exits 3 samepix cut.zst "$INPUTS/rgb.png" -o out/
    [[ $stderr == *cut.zst* ]]
}

@test "a compressed shard that is cut keeps its start, and one that is corrupt keeps only what has a checksum" {
    make_many in 12
    samepix in -o whole.tar
    gzip whole.tar
    head -c -9000 whole.tar.gz >cut.tar.gz
    exits 3 samepix cut.tar.gz -o out.tar --json
    [[ $stderr == *"cut.tar.gz: skipped: the compressed file is truncated"* && $(jq .done <<<"$output") -ge 8 ]]
    gzip <"$DATASETS/images.tfrecord" >whole.tfrecord.gz
    for case in "whole.tar.gz 0" "whole.tfrecord.gz 2"; do
        patch_byte "${case% *}" $(($(stat -c %s "${case% *}") - 6))
        exits 3 samepix "${case% *}" -o out.tar --overwrite --json
        [[ $stderr == *"fail their checksum"* && $(jq .done <<<"$output") == "${case#* }" ]]
    done
}

@test "a tar that is read as a folder gives what the folder gives, in any order of members" {
    make_classes set
    mkdir set/empty
    ln set/dog/a.jpg set/dog/twin.jpg
    find set | LC_ALL=C sort -r | tar --no-recursion -T - -czf outer.tar.gz
    tar -C set -cf inner.tar .
    for archive in outer.tar.gz inner.tar; do
        same_stack "$archive" set --archive files --labels dirs
        same_stack "$archive" set --archive files --labels dirs --shuffle 2 --memory 1 -j 3
    done
    samepix inner.tar --archive files -o tree/ --size 8 --manifest run.jsonl
    [[ $(files_in tree) == "$(files_in set)" ]]
    jq -se '.[0] | .input == "inner.tar" and .member == "./Zebra/b.png"' run.jsonl
    samepix check inner.tar --archive files --json | jq -e '.checked == 9'
    same_stack inner.tar set --labels dirs
    fails 2 "add --archive files" samepix inner.tar --archive webdataset --labels dirs -o out.npy
}

@test "the archives in a folder are its classes with --archive files" {
    make_classes set
    mkdir packed
    for class in set/*; do tar -C "$class" -cf "packed/${class#set/}.tar" .; done
    same_stack packed set --archive files --labels dirs
}

@test "a zip file is a folder, with sizes before or after its members" {
    mkdir -p set/{cat,dog,empty,größe}
    cp "$INPUTS/gray.jpg" set/dog/b.jpg
    cp "$INPUTS/gray.jpg" set/cat/no-extension
    cp "$INPUTS/rgb.jpg" set/cat/z.jpg
    cp "$INPUTS/bilevel.png" set/größe/a.png
    for name in classes piped; do same_stack "$ARCHIVES/$name.zip" set --labels dirs; done
    same_stack - set --labels dirs < <(cat "$ARCHIVES/classes.zip")
    mkdir in
    cp "$ARCHIVES/classes.zip" in/download
    cp "$ARCHIVES/classes.zip" in/report.docx
    exits 0 samepix in -o out/ --json
    echo "a caption" >set/cat/z.txt
    [[ $(files_in out/download/set) == "$(files_in set)" && $(jq .passed_over <<<"$output") == 2 ]]
    patch_byte in/download 300
    exits 3 samepix in -o out/ --overwrite --json
    [[ $stderr == *"in/download: set/dog/b.jpg: skipped: "* && $(jq .done <<<"$output") == 3 ]]
    head -c -300 "$ARCHIVES/classes.zip" >cut.zip
    fails 1 "damaged or cut short" samepix cut.zip -o none/
}

@test "a member that inflates past the limit, or past its own size, is refused" {
    exits 3 samepix "$ARCHIVES/bombs.zip" -o out/
    [[ $stderr == *"large.png: skipped: "*"limit of 1024 MiB"*"small.png: skipped: it inflates past"* ]]
    [[ $(files_in out) == __/sound.png ]]
}

@test "a gzipped member of 64 GiB is given up near its start" {
    truncate -s 64G huge.png
    head -c 16M /dev/zero | gzip >zeros.gz
    # The file ends after 320 MiB, which would be reported as truncation.
    { (tar -cf - huge.png || true) | head -c 512 | gzip && for _ in {1..20}; do cat zeros.gz; done; } >bomb.tar.gz
    exits 3 samepix bomb.tar.gz -o out/
    [[ $stderr == *"huge.png: skipped: "*"limit of 1024 MiB"*"inflates far past the limit"* ]]
}

@test "compressed inputs resume, and split into parts, exactly" {
    make_many in 20
    samepix in -o 'in-%d.tar' --shard-size 7 --labels dirs
    gzip -k in-?.tar
    mkdir whole parts
    job=(--size 40 --shuffle 1 --shard-size 3 -o 's-%d.tfrecord')
    (cd whole && samepix ../in-?.tar "${job[@]}")
    (cd parts && for k in 1 0; do samepix ../in-?.tar.gz "${job[@]}" --part "$k/2" -j 3; done)
    diff -r -x '*.state' whole parts
    rm parts/s-5.tfrecord
    (cd parts && samepix ../in-?.tar.gz "${job[@]}" --part 1/2 --resume --json) | jq -e '.resumed == 8'
    diff -r -x '*.state' whole parts
}

@test "parts share one listing, which follows its shards" {
    make_many in 8
    samepix in -o 'in-%d.tar' --shard-size 4 --size 8 --image-format png
    job=(samepix in-0.tar in-1.tar --size 8 --shard-size 4 -o 'out-%d.tar' --overwrite --json)
    "${job[@]}" --part 0/2
    # The second shard's later headers are spoilt unseen: a part that read them would count fewer samples.
    cp -p in-1.tar sound
    dd if=/dev/urandom of=in-1.tar bs=512 seek=2 count=4 conv=notrunc status=none
    touch -r sound in-1.tar
    run -3 --separate-stderr "${job[@]}" --part 1/2
    [[ $(jq .samples <<<"$output") == 4 ]]
    samepix "$INPUTS/rgb.png" -o in-1.tar
    "${job[@]}" --part 1/2 | jq -e '.samples == 1 and .done == 1'
    patch_byte '.samepix-out-%d.tar.listing.state' 120
    "${job[@]}" --part 1/2 | jq -e '.done == 1'
}

@test "braces expand as in WebDataset, unless a file has that name" {
    for name in s-08 s-09 s-10 s-9 t-10; do cp "$INPUTS/rgb.png" "$name.png"; done
    cp s-9.png '{1..2}.png'
    while read -r pattern expected; do
        samepix "$pattern" -o out.tar --overwrite --manifest run.jsonl
        [[ $(column key run.jsonl) == "$expected" ]]
    done <<'END'
s-{08..10}.png s-08 s-09 s-10
s-{10..9}.png s-10 s-9
s-{08..10..2}.png s-08 s-10
{t,s}-{10..10}.png t-10 s-10
{s..t}-10.png s-10 t-10
{s-{08,9},t-10}.png s-08 s-9 t-10
{1..2}.png {1__2}
END
    samepix check 's-{08..10}.png' --json | jq -e '.checked == 3'
    echo 's-{08..09}.png' | samepix --files-from - -o listed/ --json | jq -e '.done == 2'
    fails 1 "s-11.png: cannot open" samepix 's-{08..11}.png' -o none/
    fails 2 "past the limit" samepix "$(printf '{a,b}%.0s' {1..40})" -o none/
}

@test "an archive of a kind that is not read is named" {
    printf '7z\274\257\47\34 and more' >set.7z
    fails 1 "set.7z: it is a 7z archive, which samepix does not read" samepix set.7z -s 9 -o out.npy
}

@test "xz and bzip2 shards are read, in several streams too, and their damage is found" {
    for tool in xz bzip2; do
        needs $tool
        { head -c 3000 "$DATASETS/webdataset.tar" | $tool && tail -c +3001 "$DATASETS/webdataset.tar" | $tool; } >packed
        same_stack packed "$DATASETS/webdataset.tar"
        patch_byte packed $(($(stat -c %s packed) - 40))
        exits 3 samepix packed "$INPUTS/rgb.png" -o $tool/
        [[ $stderr == *"compressed data are damaged"* && $(files_in $tool) == rgb.png ]]
    done
}

@test "a zip member may be packed with Deflate64, bzip2 or LZMA, before a comment of any length" {
    samepix "$ARCHIVES/deflate64.zip" -o far/
    tail -c 100000 far/far.npy | sha256sum | cmp - "$ARCHIVES/deflate64.sha256"
    needs xz && needs bzip2
    gzip -d <"$ARCHIVES/methods.zip.gz" >methods.zip
    samepix methods.zip -o out/
    samepix "$INPUTS/bilevel.png" -o plain.png
    cmp out/bzip2.png plain.png
    cmp out/lzma.png plain.png
}

@test "the names in a zip file keep their bytes" {
    samepix "$ARCHIVES/accents.zip" -o out.tar --labels dirs --manifest run.jsonl
    [[ $(column key run.jsonl) == $'e\xcc\x81clair/a fig/a' && $(column label run.jsonl) == "0 1" ]]
}

@test "archives inside archives are the folders that they would unpack to" {
    make_classes set
    mkdir plain packed
    for class in set/*; do
        tar -C "$class" -cf "plain/${class#set/}.tar" .
        gzip <"plain/${class#set/}.tar" >"packed/${class#set/}.tgz"
    done
    tar -C plain -cf tars.tar .
    tar -C packed -czf tars.tgz .
    for archive in tars.tar tars.tgz; do same_stack "$archive" set --archive files --labels dirs -j 3; done
    cp "$ARCHIVES/classes.zip" .
    tar -cf zip.tar classes.zip
    gzip -k zip.tar
    samepix classes.zip -o direct/
    for archive in zip.tar zip.tar.gz; do
        samepix $archive --archive files -o "from-$archive/"
        diff -r direct/set "from-$archive/classes/set"
    done
}

@test "nesting and expansion have limits, and a damaged archive inside another costs only itself" {
    cp "$INPUTS/rgb.png" 0.png
    tar -cf 1.tar 0.png
    for level in 2 3 4 5; do tar -cf $level.tar $((level - 1)).tar; done
    samepix 4.tar --archive files -o out/
    [[ $(files_in out) == 3/2/1/0.png ]]
    fails 1 "limit of 3 archives inside each other" samepix 5.tar --archive files -o none/
    truncate -s 80M zeros.png
    tar -cf - zeros.png | gzip >bomb.tgz
    head -c 700 1.tar >cut.tar
    tar -cf mixed.tar bomb.tgz cut.tar 1.tar
    gzip mixed.tar
    exits 3 samepix mixed.tar.gz --archive files -o mixed/
    [[ $stderr == *"bomb.tgz"*"limit of 100 times the input's size"* && $stderr == *"cut.tar"*truncated* ]]
    [[ $(files_in mixed) == 1/0.png ]]
}

@test "the members of a sample may lie anywhere in a tar file" {
    for name in a b; do cp "$INPUTS/rgb.jpg" $name.jpg && echo "caption $name" >$name.txt && echo "${#name}" >$name.cls; done
    tar -cf sorted.tar a.jpg a.txt a.cls b.jpg b.txt b.cls
    tar -cf unsorted.tar a.jpg b.jpg a.txt b.txt a.cls b.cls
    gzip -k unsorted.tar
    samepix sorted.tar -o wanted.tar --size 8
    for archive in unsorted.tar unsorted.tar.gz; do samepix $archive --format tar --size 8 -j 2 | cmp - wanted.tar; done
    cat sorted.tar unsorted.tar >joined.tar
    samepix joined.tar -o out.npy --size 8 --json | jq -e '.done == 4'
}

@test "a tar file that is laid out as a folder needs no option" {
    mkdir -p set/{images,labels}
    cp "$INPUTS/rgb.jpg" set/images/a.jpg
    echo '0 0.3 0.5 0.2 0.4' >set/labels/a.txt
    tar -C set -czf yolo.tgz images/a.jpg labels/a.txt
    samepix yolo.tgz -o out.tar --flip h
    [[ $(tar -xOf out.tar images/a.yolo.txt) == "0 0.7 0.5 0.2 0.4" ]]
    for name in cat.0 cat.1 cat.2 007.left 007.right; do cp "$INPUTS/rgb.jpg" $name.jpg; done
    tar -cf cats.tar cat.?.jpg
    tar -cf pair.tar 007.*.jpg
    samepix cats.tar -o cats.out.tar --size 8 --json | jq -e '.done == 3'
    samepix pair.tar -o pair.out.tar --size 8 --json | jq -e '.done == 1'
    samepix cats.tar -o one.tar --size 8 --archive webdataset --json | jq -e '.done == 1'
    cp "$ARCHIVES/classes.zip" .
    tar -cf outer.tar classes.zip
    samepix outer.tar -o outer/ --json | jq -e '.done == 4'
}

@test "a table of any name in a tar file goes with its images" {
    for table in rows.tsv files.txt all.lst 2019.csv 2019_train.txt credits.csv license.json; do
        rm -rf set out && mkdir set
        for name in a b; do cp "$INPUTS/rgb.jpg" set/$name.jpg && echo "about $name" >set/$name.caption; done
        printf '%s\n' a.jpg b.jpg >set/$table
        tar -C set -cf in.tar .
        samepix in.tar -o out/ --size 8
        cmp set/$table out/$table
    done
    # With no entry for a folder, only the table tells this from a shard.
    printf '%s\n' image,label a.jpg,4 b.jpg,6 >set/rows.csv
    tar -C set -cf flat.tar {a,b}.{caption,jpg} rows.csv
    samepix flat.tar -o out.npy --size 8 --manifest run.jsonl
    [[ $(column label run.jsonl) == "4 6" ]]
}

@test "no other field stands in for a named one" {
    for name in a b; do cp "$INPUTS/rgb.jpg" $name.jpg && echo 1 >$name.cls; done
    echo 7 >a.fine
    echo husky >b.fine
    tar -cf in.tar a.jpg a.cls a.fine b.jpg b.cls b.fine
    fails 2 "no sample has a field 'fien'" samepix in.tar -o none.npy --size 8 --label-key fien
    exits 3 samepix in.tar -o out.tar --label-key fine --manifest run.jsonl
    [[ $stderr == *"b.jpg: skipped: it has no whole number in the field 'fine'"* && $(column label run.jsonl) == "7 null" ]]
}

@test "a tar file that is cut between two members is not whole" {
    cp "$INPUTS/rgb.png" a.png
    tar -cf - a.png | head -c $((512 + ($(stat -c %s a.png) + 511) / 512 * 512)) >cut.tar
    exits 3 samepix cut.tar -o out.tar
    [[ $stderr == *"the tar file is truncated"* && $(tar -tf out.tar) == a.png ]]
}

@test "WebDataset's folder of notes holds no sample" {
    mkdir __meta__
    cp "$INPUTS/rgb.png" __meta__/x.png
    cp "$INPUTS/rgb.png" a.png
    tar -cf in.tar __meta__/x.png a.png
    samepix in.tar -o out.tar
    [[ $(tar -tf out.tar) == a.png ]]
}

@test "the plain command says how to get Parquet" {
    printf 'PAR1\25 and more' >in.parquet
    exits 1 samepix in.parquet -s 9 -o out.npy
    [[ $stderr == *"in.parquet: a Parquet table needs pyarrow: pip install"* ]]
    fails 1 "needs pyarrow: pip install" samepix "$INPUTS/rgb.png" -o out.parquet
}
