#!/usr/bin/env bats
# Whole samples: masks, companions, tables of labels, buckets and the preview.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load datasets

MASK=$REFERENCES/samples/mask.png

# make_set NAME...: images with a caption, a mask and a label file each, and a COCO file.
make_set() {
    local name
    for name; do
        mkdir -p {in,masks,labels}/"$(dirname "$name")"
        cp "$INPUTS/rgb.jpg" "in/$name.jpg"
        echo "about $name" >"in/$name.txt"
        cp "$MASK" "masks/$name.png"
        echo '0 0.5 0.5 0.4 0.4' >"labels/$name.txt"
    done
    jq -c --args '.images[0] as $image | .annotations as $all | $ARGS.positional | to_entries |
        {images: map($image + {id: .key, file_name: "\(.value).jpg"}), annotations: [$all[] + {image_id: .[].key}]}' \
        "$@" <"$REFERENCES/samples/coco.json" >coco.json
}

members() {
    tar -tf "$1" | paste -sd' '
}

@test "a mask gets its image's turn, region, resize, crop, padding and flip, as in Pillow, and keeps its palette" {
    make_set a
    cp "$INPUTS/rotated.jpg" in/a.jpg
    read -ra options <"$REFERENCES/samples/options.txt"
    samepix in -o out/ --masks masks --masks-output small --mask-fill 9 --fill 200 --color gray "${options[@]}"
    samepix small/a.png --mask -o values.npy
    cmp values.npy "$REFERENCES/samples/followed.npy"
    cmp <(head -c 71 small/a.png | tail -c 38) <(head -c 71 "$MASK" | tail -c 38)

    samepix "$MASK" -o turned.npy --mask
    samepix in/a.jpg -o upright.png --exif apply --color gray
    samepix in/a.jpg -o same.png --exif apply --masks upright.png --masks-output mask.png --crop 20x30 --color gray
    cmp <(samepix same.png -f txt) <(samepix mask.png -f txt)
}

@test "a mask shares its image's random draws, and keeps 16 bits beside a float tensor" {
    mkdir in masks
    for name in a b c; do
        cp "$INPUTS/gray16.png" in/$name.png
        cp "$INPUTS/gray16.png" masks/$name.png
    done
    samepix in -o out/ --masks masks --masks-output small --size 12 --mode nearest --random-region --random-flip 0.5
    for name in a b c; do cmp {out,small}/$name.png; done
    run ! cmp -s small/a.png small/b.png
    samepix in -o x.npy --masks masks --masks-output y.npy --preset imagenet --short 12 --crop 10
    [[ $(head -c 100 y.npy | tr -dc '[:print:]') == *"'<u2'"*"(3, 10, 10)"* ]]
}

@test "a missing, mismatched or broken mask is named, and its sample leaves nothing" {
    make_set a b c d sub/e
    rm masks/a.png
    cp "$INPUTS/gray16.png" masks/b.png
    head -c 100 "$MASK" >masks/c.png
    cp "$MASK" masks/e.png
    exits 3 samepix in -o out/i/ --masks masks --masks-output out/m --annotations labels --annotations-output out/l \
        --companions --size 20
    [[ $stderr == *"masks/e.png: warning: this mask has no image"* ]]
    [[ $stderr == *"in/a.jpg: skipped: it has no mask; there is no masks/a.png"* ]]
    [[ $stderr == *"in/b.jpg: skipped: masks/b.png: the mask is 31x23, and the image is 61x47"* ]]
    [[ $stderr == *"in/c.jpg: skipped: masks/c.png: "*truncated* ]]
    [[ $(files_in out) == "i/d.jpg i/d.txt i/sub/e.jpg i/sub/e.txt l/d.txt l/sub/e.txt m/d.png m/sub/e.png" ]]
}

@test "parts with nowhere to go, or that would replace something, stop the run before it writes" {
    make_set a b
    mkdir empty old
    touch old/b.png
    fails 2 "the masks need --masks-output" samepix in -o out/ --masks masks
    fails 2 "the annotations need --annotations-output" samepix in -o out.npy --annotations labels
    fails 2 "--masks-output needs --masks" samepix in -o out/ --masks-output small
    fails 2 "companions and further images need" samepix in -o out.npy --companions
    fails 2 "give --mask-key png" samepix in -o out/ --masks in --masks-output small
    fails 2 "masks/a.png: the output is an input" samepix in -o out/ --masks masks --masks-output masks --overwrite
    fails 1 "old/b.png: the output exists" samepix in -o out/ --masks masks --masks-output old
    fails 1 "out/a.png: a part of in/a.jpg would be" samepix in -o out/ -f png --masks masks --masks-output out
    fails 1 "empty: nothing there pairs" samepix in -o out/ --annotations empty --annotations-output new
    [[ $(entries) == "coco.json empty in labels masks old" ]]
}

@test "masks and labels inside the input folder are not inputs" {
    make_set a
    mv masks labels/a.txt in
    exits 0 samepix in -o out.tar --masks in/masks --annotations in --companions
    [[ $(members out.tar) == "a.jpg a.mask.png a.yolo.txt" && $stderr != *"passed over"* ]]
}

@test "companions go from a tree to shards and back, and with a named file" {
    make_set a a.b
    echo '{}' >in/a.meta.json
    echo 7 >in/a.cls
    cp "$INPUTS/flat.npy" in/a.npy
    samepix in -o out.tar --companions
    [[ $(members out.tar) == "a_b.jpg a_b.txt a.jpg a.cls a.meta.json a.npy a.txt" ]]
    samepix out.tar -o back/ --companions
    [[ $(files_in back) == "a.cls a.jpg a.meta.json a.npy a.txt a_b.jpg a_b.txt" && $(<back/a.cls) == 7 ]]
    for file in a.jpg a.meta.json a.npy a.txt; do cmp {in,back}/$file; done
    samepix in/a.jpg -o out.tfrecord --companions
    samepix out.tfrecord -o records/ --companions --manifest m
    [[ $(column label m) == 7 && $(<records/out/000000.txt) == "about a" ]]
    samepix in/a.jpg -o one/b.png --companions
    [[ $(files_in one) == "b.b.txt b.cls b.meta.json b.npy b.png b.txt" ]]
}

@test "a sample holds several images and masks, in a shard or in a tree" {
    mkdir in
    cp "$INPUTS/rgb.jpg" in/a.left.jpg
    cp "$INPUTS/rgb.png" in/a.right.png
    cp "$MASK" in/a.seg.png
    cp "$INPUTS/gray.png" in/a.depth.png
    tar -cf in.tar -C in a.depth.png a.left.jpg a.right.png a.seg.png
    keys=(--image-key "left.jpg,right" --mask-key "seg.png,depth.png" --size 20x10 --flip h)
    samepix in.tar -o out.tar "${keys[@]}"
    samepix in.tar -o unpacked/ "${keys[@]}"
    samepix in -o tree/ "${keys[@]}"
    diff -r -x '.samepix-*' unpacked tree
    tar -xf out.tar
    [[ $(files_in tree) == "a.depth.png a.left.jpg a.right.png a.seg.png" ]]
    for file in left.jpg right.png; do cmp a.$file <(samepix in/a.$file --size 20x10 --flip h); done
    for file in seg.png depth.png; do cmp a.$file <(samepix in/a.$file --size 20x10 --flip h --mask); done
    exits 3 samepix in.tar -o bad.tar --image-key left.jpg --mask-key edges.png
    [[ $stderr == *"it has no 'edges.png', which --mask-key names"* ]]
}

@test "--labels takes a table, however it was saved" {
    make_set a "b c" sub/d
    while IFS='|' read -r text expected; do
        printf %b "$text" >table
        samepix in -o out.npy --size 4 --labels table --manifest m --overwrite
        [[ $(column label m)/$(column class m) == "$expected" ]]
    done <<'END'
a.jpg,dog\nb c.jpg,cat\nsub/d.jpg,dog\nother.jpg,ant\n|2 1 2/dog cat dog
\xef\xbb\xbfMy set\r\n\r\nLabel;Note;File Name\r\ndog;;A.JPG\r\n"cat; big";x;b c.jpg\r\ndog;;sub\\d.jpg\r\nTotal;;3\r\n|1 0 1/dog cat; big dog
a.jpg 7\nb c.jpg  3\nd.jpg\t7.0e+00\n|7 3 7/null null null
,id,breed\n0,a,pug\n1,b c,husky\n2,d,pug\n|1 0 1/pug husky pug
END
    printf 'id,age,breed\na,1,pug\nb c,2,pug\nd,3,pug\n' >table
    fails 1 "table: line 1: several columns could hold the class; name one with --label-key" samepix in -o x/ --labels table
    samepix in -o out.tar --labels table --label-key age
    [[ $(tar -xOf out.tar sub/d.cls) == 3 ]]
}

@test "a sample that a table gives no one class is skipped" {
    make_set a b c d e f g
    printf '%s\n' a.jpg,1 b.jpg, c.jpg,1 c.jpg,2 d.jpg,2x e.jpg,3 e.jpg,3 g.jpg,1,5 >table.csv
    exits 3 samepix in -o out/ --labels table.csv --manifest m
    [[ $(column label m) == "1 null null null 3 null null" && $(files_in out) == "a.jpg a.txt e.jpg e.txt" ]]
    [[ $stderr == *"b.jpg: skipped: table.csv: line 2: it has no class"* && $stderr == *"line 5: the class '2x' is not"* ]]
    [[ $stderr == *"with different classes"* && $stderr == *"no row has its name"* && $stderr == *"line 8: the row has more"* ]]
}

@test "the summary and the manifest count each bucket, and --min-size is no failure" {
    make_set a b
    samepix in/a.jpg -o in/tall.jpg --size 40x90
    samepix in/a.jpg -o in/small.jpg --size 10
    exits 0 samepix in -o out/ --buckets 32x24,16x16,16x32 --min-size 20 --companions --manifest m --json
    [[ $stderr == *"1 left out by --min-size; buckets: 2 in 32x24, 1 in 16x32" ]]
    jq -e '.buckets == {"32x24": 2, "16x16": 0, "16x32": 1}' <<<"$output"
    [[ $(column bucket m)/$(column bucket_count m) == "32x24 32x24 null 16x32/2 2 null 1" ]]
    samepix in -o out/ --buckets 32x24,16x16,16x32 --min-size 20 --companions --resume --json | jq -e '.buckets["32x24"] == 2'
}

@test "--preview draws masks and boxes on the results, and writes nothing else" {
    make_set a b
    options=(-o out/ --size 40x30 --manifest m)
    samepix in "${options[@]}" --preview plain.png
    samepix in "${options[@]}" --preview masks.png --masks masks
    samepix in --size 40x30 --preview boxes.png --annotations labels
    [[ $(entries) == "boxes.png coco.json in labels masks masks.png plain.png" ]]
    pixel() { samepix "$1.png" --region "$2,$3,$(($2 + 1)),$(($3 + 1))" -f txt; }
    # The first tile is 384x288 at 12,60. Its middle is in the mask's disc, and the box starts 0.3 of the way in.
    [[ $(pixel masks 204 190) != "$(pixel plain 204 190)" && $(pixel masks 100 100) == "$(pixel plain 100 100)" ]]
    [[ $(pixel boxes 204 190) == "$(pixel plain 204 190)" && $(pixel boxes 127 190) == 2[45]?\ [56]?\ [56]? ]]
    fails 2 "the output is an input" samepix in --masks masks --preview masks/a.png
}

@test "check lists unpaired files, and parts that a job would refuse" {
    make_set a b c d
    exits 0 samepix check in --masks masks --annotations coco.json --companions --strict
    mv masks/a.png masks/z.png
    cp "$INPUTS/gray16.png" masks/b.png
    mv labels/c.txt labels/y.txt
    echo x >labels/d.txt
    echo lost >in/x.txt
    exits 3 samepix check in --masks masks --annotations labels --companions
    [[ $(cut -d: -f1,2 <<<"$output" | paste -sd,) == "in/a.jpg: unpaired,in/b.jpg: bad-part,in/c.jpg: bare,in/d.jpg: bad-part,masks/z.png: unpaired,labels/y.txt: unpaired,in/x.txt: unpaired" ]]
}

# job FOLDER OPTION...
job() {
    mkdir -p "$1"
    cd "$1" || return
    exec samepix --files-from ../list --size 20 --random-region --masks ../masks --annotations ../coco.json \
        --annotations-output coco.json --json "${@:2}"
}

@test "after a kill no image lacks a part, and --resume gives the same bytes" {
    make_set {a..h}
    printf '../in/%s.jpg\n' {a..h} >list
    for target in 'tree/ --masks-output masks --companions' 'x.npy --masks-output y.npy --shard-size 3'; do
        read -ra words <<<"-o $target"
        rm -rf whole broken
        (job whole "${words[@]}")
        mkdir broken
        echo stale >broken/coco.json
        mv in/e.jpg held
        mkfifo in/e.jpg
        (job broken "${words[@]}" --overwrite -j 1) &
        exec 8>in/e.jpg
        kill -KILL $!
        wait $! || true
        exec 8>&-
        mv held in/e.jpg
        [[ $(files_in broken) == @("x-00000.npy y-00000.npy"|"masks/a.png "*" tree/d.jpg tree/d.txt") ]]
        (job broken "${words[@]}" --resume) | jq -e '.resumed <= 4 and .objects > 8'
        diff -r -x '.samepix-*.state' whole broken
    done
}

@test "--resume redoes a sample whose part has changed or is gone" {
    make_set a b c d e
    options=(in -o out/ --masks masks --masks-output small --annotations coco.json --annotations-output new.json --companions)
    samepix "${options[@]}"
    cp "$INPUTS/gray.png" masks/a.png
    echo new >in/b.txt
    rm small/c.png
    jq -c '(.annotations[] | select(.image_id == 3)).note = 1' coco.json >changed && mv changed coco.json
    samepix "${options[@]}" --resume --json | jq -e '.resumed == 1'
    [[ $(<out/b.txt) == new && -f small/c.png ]]
    fails 2 "--mask-fill was 0 and is now 255" samepix "${options[@]}" --resume --mask-fill 255
}

@test "parts share the work, and each has its own COCO file and stack of masks" {
    make_set a b c d e
    printf '../in/%s.jpg\n' {a..e} >list
    (job whole -o x.raw --masks-output y.npy)
    for part in 0 1; do (job parts -o x.raw --masks-output y.npy --part $part/2); done
    cmp <(tail -qc +129 parts/y-0000{0,1}-of-00002.npy) <(tail -c +129 whole/y.npy)
    diff <(jq -c '.images[], .annotations[]' parts/coco-0000{0,1}-of-00002.json | sort) \
        <(jq -c '.images[], .annotations[]' whole/coco.json | sort)
}

@test "annotations in a shard, or beside their images, follow them unasked" {
    make_set a b
    samepix in -o yolo.tar --annotations labels
    samepix in -o coco.tar --annotations coco.json
    job=(--size 40 --fit pad --flip h)
    for case in "yolo yolo.txt" "coco coco.json"; do
        read -r name key <<<"$case"
        exits 0 samepix "$name.tar" -o "$name-unasked.tar" "${job[@]}"
        [[ $stderr != *warning* ]]
        samepix "$name.tar" -o "$name-asked.tar" "${job[@]}" --annotations-key "$key"
        cmp <(tar -xOf "$name-unasked.tar" "a.$key") <(tar -xOf "$name-asked.tar" "a.$key")
        run ! cmp -s <(tar -xOf "$name-unasked.tar" "a.$key") <(tar -xOf "$name.tar" "a.$key")
    done
    cp labels/* in
    samepix in -o padded/ "${job[@]}"
    cmp padded/a.txt <(tar -xOf yolo-asked.tar a.yolo.txt)
}

@test "a table's class is not guessed in silence" {
    make_set a b
    printf '%s\n' file,x,y,name a.jpg,1,2,cat b.jpg,3,4,dog >table
    fails 1 "several columns could hold the class" samepix in -o 1/ --labels table
    printf '%s\n' file,label a.jpg,NA b.jpg,EU >table
    exits 3 samepix in -o 3.tar --labels table
    [[ $stderr == *"line 2: it has no class, as 'NA' marks a missing value"* ]]
    printf '%s\n' file,label a.jpg, b.jpg, >table
    fails 1 "table: the rows that name inputs have no class" samepix in -o 4/ --labels table
}

@test "rows that get no label draw a warning" {
    for name in a b c; do cp "$INPUTS/rgb.jpg" $name.jpg; done
    echo NA >a.cls
    echo 2 >b.cls
    tar -cf in.tar a.cls a.jpg b.cls b.jpg c.jpg
    exits 0 samepix in.tar -o out.npy --size 8
    [[ $stderr == *"out.labels.npy: warning: 2 of 3 rows have the label -1"* && $stderr != *--companions* ]]
    [[ $(tail -c 24 out.labels.npy | od -An -td8 | xargs) == "-1 2 -1" ]]
}

@test "an array of labels counts the samples, and not their masks" {
    make_set x/a y/b
    samepix in -o two.npy --size 4 --labels dirs
    cp -r masks/* in
    samepix in -o four.npy --size 4 --labels dirs --no-mask
    samepix in -o out/ --mask-key png --labels two.labels.npy --shuffle 2 --manifest m
    jq -se 'map({(.input): .label}) | add == {"in/x/a.jpg": 0, "in/y/b.jpg": 1}' m
    fails 1 "there are 4 labels for 2 samples" samepix in -o bad/ --mask-key png --labels four.labels.npy --manifest bad.jsonl
}

@test "a 1-bit mask is padded only with 0" {
    for fill in 1 255; do
        fails 1 "a 1-bit mask can be padded only with 0" samepix "$INPUTS/bilevel.png" --mask --size 9x40 --fit pad \
            --mask-fill $fill -o out.png
    done
    [[ $(samepix "$INPUTS/bilevel.png" --mask --size 9x40 --fit pad -f txt | head -1 | xargs) == "0 0 0 0 0 0 0 0 0" ]]
}

@test "a mask in a lossy WebP draws a warning, and one in a lossless WebP does not" {
    samepix "$INPUTS/rgb.jpg" -o lossy.webp || skip "WebP is not built in"
    samepix "$INPUTS/rgb.jpg" -o lossless.webp --lossless
    exits 0 samepix "$INPUTS/rgb.jpg" -o a.png --masks lossy.webp --masks-output b.png
    [[ $stderr == *"a mask is in a lossy format"* ]]
    exits 0 samepix "$INPUTS/rgb.jpg" -o a.png --masks lossless.webp --masks-output b.png
    [[ -z $stderr ]]
}

@test "a label file pairs by its whole stem, and a link to none skips its sample" {
    make_set y y.jpg z
    echo '1 0.5 0.5 0.4 0.4' >labels/y.jpg.txt
    ln -sf nowhere labels/z.txt
    exits 3 samepix in -o out/ --annotations labels --annotations-output new
    [[ $stderr == *"in/z.jpg: skipped: labels/z.txt: cannot open"* ]]
    [[ $(files_in new) == "y.jpg.txt y.txt" && $(<new/y.txt) == 0* && $(<new/y.jpg.txt) == 1* ]]
}

@test "archives pair from below their top folders" {
    make_set a sub/a
    echo '1 0.5 0.5 0.4 0.4' >labels/sub/a.txt
    mkdir set
    cp -r in masks labels set
    rm set/in/{,sub/}a.txt
    tar -czf in.tgz in/{,sub/}a.jpg
    tar -cf labels.tar labels
    tar -cf set.tar set/{in,labels}
    for pair in "in labels.tar" "in.tgz labels.tar" "in.tgz labels" "set.tar set.tar"; do
        rm -rf out new
        samepix "${pair% *}" --archive files -o out/ --annotations "${pair#* }" --annotations-output new --manifest m --overwrite
        [[ $(jq -r .annotations m | xargs cut -b1 | xargs) == "0 1" ]]
    done
    samepix in.tgz -o out.tar --masks masks
    [[ $(members out.tar) == "in/a.jpg in/a.mask.png in/sub/a.jpg in/sub/a.mask.png" ]]
    tar -cf mixed.tar labels set/labels
    fails 1 "unpack it, and name the folder" samepix in -o no/ --annotations mixed.tar --annotations-output none
}

@test "the fields of a shard replace no file unasked, and never an input" {
    make_set a
    samepix in -o in.tar --companions
    mkdir out
    echo mine >out/a.txt
    fails 1 "out/a.txt: the output exists" samepix in.tar -o out/ --companions -q
    [[ $(files_in out) == a.txt && $(<out/a.txt) == mine ]]
    samepix in.tar -o out/ --companions --overwrite
    [[ $(<out/a.txt) == "about a" ]]
    echo in.tar >out/a.txt
    fails 2 "out/a.txt: the output is an input" samepix --files-from out/a.txt -o out/ --companions --overwrite -q
}

@test "an output folder among the inputs hides none in silence" {
    make_set a val/b
    samepix in -o 1/ --annotations labels --annotations-output in/val --overwrite
    [[ $(files_in 1) == "a.jpg a.txt val/b.jpg val/b.txt" ]]
    fails 2 "in/val: --masks-output lies among the inputs" samepix in -o 2/ --masks masks --masks-output in/val
}

@test "a refused --resume keeps the unfinished stack of masks" {
    make_set a b
    options=(in -o x.npy --masks masks --masks-output y.npy --resume)
    samepix "${options[@]}" --size 8
    mv y.npy .samepix-y.npy.partial
    exits 2 samepix "${options[@]}" --size 9
    [[ -s .samepix-y.npy.partial ]]
}

@test "a refusal names the option at fault, and the formats that are written" {
    make_set a
    fails 2 "--annotations-key gives a file for each sample" samepix in -o out/ --annotations-key coco.json --annotations-output b.json
    fails 2 ".png, .jpg, .webp, .tif" samepix in/a.jpg -o out.qoi
    echo '{"image_processor_type": "Qwen2VLImageProcessor"}' >model.json
    fails 2 "annotations cannot follow a model" samepix in -o out/ --model model.json --annotations labels --annotations-output new
    rm in/a.txt
    exits 0 samepix check in --companions
    [[ $stderr == *"bare: converted all the same, with no companion"* ]]
}
