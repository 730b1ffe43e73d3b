#!/usr/bin/env bats
# Status 0 means that nothing was lost: each file, member and field is converted, carried, named or counted.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load datasets

# Compares what draw_dataset made with a manifest and the totals. Something that may hold images is named, unless
# it goes with a sample. What is `carried` is in the output beside the samples' images, and a label may reach
# only the manifest, where two images may share its file. A shard has a caption once for each image that shares it.
# shellcheck disable=SC2016 # jq's variables
BALANCE='
    ($truth | split("\n")[:-1] | map(capture("(?<kind>[a-z]+) (?<place>.*)"))) as $items
    | map([.input, .member, (.record | values | tostring), (if .record then .field // "image" else null end)]
          | map(values) | join(": ")) as $named
    | ($totals | .passed_over + (.left_fields // 0) + $carried) as $passed
    | ($passed + (map(select(.label and ($is_stack or .status == "skipped")) | [.input, .member | values | sub("[.][a-zA-Z]+$"; "")] + [.record]) | unique | length)) as $counted
    | ($named | length == (unique | length))
      and ($named - ($items | map(select(.kind != "other").place)) == [])
      and (($named | length) + $counted - ($items | length) | . == 0 or (. > 0 and $is_shard))
      and (($items | map(select(.kind != "other").place)) - $named | length)
          <= $carried + ($totals.left_fields // 0) + ($totals.companions // 0)
      and (map(select(.status == "skipped")) | length) == $totals.skipped
      and length == $totals.samples
      and $status == (if $totals.skipped > 0 then 3 else 0 end)'

# balances OPTION...
balances() {
    local status=0 carried=0
    rm -rf out out.* run.jsonl .samepix-*
    samepix in --size 4 --on-error skip --manifest run.jsonl --json -q "$@" >totals 2>/dev/null || status=$?
    [[ $2 != out.tar ]] || carried=$(($(tar -tf out.tar | wc -l) - $(jq .done totals)))
    [[ $2 != out/ ]] || carried=$(($(find out -type f -not -name '.samepix-*' -printf . | wc -c) - $(jq .done totals)))
    jq -se --rawfile truth truth --argjson totals "$(<totals)" --argjson carried "$carried" --argjson status "$status" \
        --argjson is_shard "$([[ $2 == out.tar ]] && echo true || echo false)" \
        --argjson is_stack "$([[ $2 == out.npy ]] && echo true || echo false)" \
        "$BALANCE" run.jsonl >/dev/null
}

@test "every file, member and field of a random dataset is accounted for" {
    for seed in $(seq "${SEEDS:-6}"); do
        rm -rf in
        draw_dataset "$seed" in "$INPUTS/gray.jpg" >truth
        for target in "out.npy --archive files" out.tar out/; do
            # shellcheck disable=SC2086 # several words
            balances -o $target || { echo "seed $seed, $target" && false; }
        done
        # check must miss what a job misses.
        samepix check in --json >checked || true
        jq -se --slurpfile checked checked '(map(select(.status == "skipped")) | length) == ($checked[0].counts | .unchecked + .["bad-part"])' run.jsonl
    done
}

# pick NAME CHOICE...: sets the variable. A subshell would not move the generator on.
pick() {
    local choices=("${@:2}")
    printf -v "$1" %s "${choices[RANDOM % ${#choices[@]}]}"
}

# place FOLDER SPLIT: by the order that was drawn.
place() {
    if [[ $order == split-first ]]; then echo "set/$2/$1"; else echo "set/$1/$2"; fi
}

# draw_row IMAGE CLASS: adds it to the table that was drawn.
draw_row() {
    case $table in
    csv) echo "$2,$1,a row of $1" ;;
    tsv) printf '%s\t%s\ta row of %s\r\n' "$2" "$1" "$1" ;;
    jsonl) echo "{\"label\": $2, \"image\": \"$1\", \"text\": \"a row of $1\"}" ;;
    esac >>"set/rows.$table"
    echo "$2 $1" >>rows
}

# has_row CLASS IMAGE: in out.tar.
has_row() {
    local key
    key=$(realpath -m --relative-to . "${2%.*}")
    [[ $(tar -xOf out.tar "$key.cls") == "$1" && $(tar -xOf out.tar "$key.row.json") == *"\"a row of $2\""* ]]
}

# draw_layout: fills set/, and prints the kind and the path of each part.
draw_layout() {
    local order images labels masks suffix splits extension has_captions shapes table split stem file
    pick order split-first kind-first
    pick images images JPEGImages img rgb .
    pick labels labels labels txt "$images"
    pick masks none masks SegmentationClass gt truths2 maps "$images"
    pick suffix "" "" _mask .seg
    pick splits . "train val" "train2017 val2017 extra"
    pick extension jpg JPG jpeg
    pick has_captions yes no
    pick shapes none yolo coco
    pick table none csv tsv jsonl
    mkdir set
    case $table in
    csv) echo "label,file,caption" ;;
    tsv) printf 'label\tfile\tcaption\r\n' ;;
    esac >"set/rows.$table"
    for split in $splits; do
        mkdir -p "$(place "$images" "$split")"
        for stem in 0 1 "a b"; do
            file=$(place "$images" "$split")/$stem
            cp "$INPUTS/rgb.jpg" "$file.$extension"
            [[ $has_captions == no ]] || { echo "about $split/$stem" >"$file.caption" && echo "caption $file.caption"; }
            [[ $table == none ]] || draw_row "${file#set/}.$extension" "$((RANDOM % 9))"
            if [[ $masks != none ]]; then
                file=$(place "$masks" "$split")/$stem$suffix.png
                install -Dm 644 "$REFERENCES/samples/mask.png" "$file" && echo "mask $file"
            fi
            if [[ $shapes == yolo ]]; then
                file=$(place "$labels" "$split")/$stem.txt
                install -Dm 644 /dev/stdin "$file" <<<"$((RANDOM % 80)) 0.5 0.25 0.125 0.375" && echo "yolo $file"
            fi
        done
        [[ $shapes == coco ]] || continue
        file=$(place "$images" "$split")/_annotations.coco.json
        jq -n --arg extension "$extension" --argjson class "$((RANDOM % 80))" '["0", "1", "a b"] | to_entries |
            {images: map({id: .key, file_name: "\(.value).\($extension)", width: 61, height: 47}), categories: [],
             annotations: map({id: .key, image_id: .key, category_id: $class, bbox: [6.1, 4.7, 30.5, 23.5]})}' >"$file"
        echo "coco $file"
    done
}

# is_true KIND OLD NEW: of an image that went from 61x47 to 30x20.
is_true() {
    case $1 in
    caption) cmp "$2" "$3" ;;
    mask) cmp <(samepix "$2" --mask --size 30x20 -f txt) <(samepix "$3" --mask -f txt) ;;
    yolo) paste -d' ' "$2" "$3" | awk '{ for (i = 1; i <= 5; i++) if (($i - $(i + 5)) ^ 2 > 1e-10) exit 1 }' ;;
    coco) jq -e --slurpfile old "$2" '[.annotations[] | [.category_id, (.bbox[] * 100 | round)]]
        == [$old[0].annotations[] | [.category_id, 300, 200, 1500, 1000]] and all(.images[]; .width == 30)' "$3" >/dev/null ;;
    esac
}

@test "a whole dataset in a random layout comes back whole and true, or the run fails" {
    whole=0
    for seed in $(seq "${SEEDS:-16}"); do
        rm -rf set set.* out out.tar .samepix-*
        : >rows
        RANDOM=$seed
        draw_layout >parts
        pick input set set set.tar set.tgz
        [[ $input == set ]] || tar -C set -caf "$input" .
        if samepix "$input" -o out/ --size 30x20 -q; then
            whole=$((whole + 1))
            while read -r kind file; do
                is_true "$kind" "$file" "out/${file#set/}" || { echo "seed $seed: $file" && false; }
            done <parts
            [[ ! -s rows ]] || cmp set/rows.* out/rows.*
        fi
        # A shard has each part as a field of its image.
        if samepix "$input" -o out.tar --size 30x20 --json -q >totals; then
            fields=$(($(wc -l <parts) + 2 * $(grep -c ^coco parts || true) + 3 * $(wc -l <rows)))
            # A label file beside its image has the caption's name.
            [[ ! -s rows ]] || fields=$((fields - $(tar -xOf out.tar --wildcards '*.txt' | grep -c ' 0.375' || true) + $(tar -tf out.tar | grep -c yolo.txt || true)))
            (($(tar -tf out.tar | wc -l) == $(jq .done totals) + fields)) || { echo "seed $seed: $(tar -tf out.tar | xargs)" && false; }
            while read -r class image; do
                has_row "$class" "$image" || { echo "seed $seed: $image" && false; }
            done <rows
            (($(jq .done totals) == $(find set -iname '*.jp*g' | wc -l)))
        fi
    done
    ((whole * 4 >= seed * 3))
}

# pack NAME MEMBER...: a tar of images, and of captions where the name says so.
pack() {
    local member
    for member in "${@:2}"; do
        case $member in
        *.jpg) cp "$INPUTS/gray.jpg" "$member" ;;
        *) echo 7 >"$member" ;;
        esac
    done
    tar -cf "$@"
}

@test "further images of a sample follow it, or are skipped by name where they have no place" {
    pack stereo.tar {a,b}.{left,right}.jpg
    samepix stereo.tar -o out/ --size 8
    [[ $(files_in out) == "a.left.jpg a.right.jpg b.left.jpg b.right.jpg" ]]
    cmp out/a.left.jpg out/b.right.jpg
    exits 3 samepix stereo.tar -o out.npy --manifest run.jsonl
    [[ $stderr == *"stereo.tar: a.right.jpg: skipped: "*"--archive files"*"2 done, 2 skipped"* ]]
    exits 3 samepix stereo.tar -o out.npy --resume --json
    jq -e '.resumed == 2 and .skipped == 2' <<<"$output"
    exits 1 samepix stereo.tar -o stopped.npy --on-error stop
    samepix stereo.tar -o all.npy --archive files --json | jq -e '.done == 4'
    samepix stereo.tar -o chosen.npy --image-key right.jpg --json | jq -e '.done == 2 and .left_fields == 2'
    fails 2 "no sample has a field '7.jpg'; the first has left.jpg, right.jpg" samepix stereo.tar -o out.tar --image-key 7.jpg
    fails 2 "no sample has a field 'imgae'" samepix "$DATASETS/images.tfrecord" -o out.tar --image-key imgae
}

@test "what may hold images is skipped by name, and shifts no sample" {
    make_many in 4
    samepix in -o 'clean-%d.tar' --shard-size 3 --shuffle 1
    samepix in -o clean.npy --size 4
    echo x >in/0/table.parquet
    ln -s /nowhere in/unmounted
    exits 3 samepix in -o 'mixed-%d.tar' --shard-size 3 --shuffle 1
    [[ $stderr == *"table.parquet: skipped: it is a Parquet table"*"unmounted: skipped: "* ]]
    cmp clean-1.tar mixed-1.tar
    exits 3 samepix in -o mixed.npy --size 4
    cmp clean.npy mixed.npy
    for k in 0 1; do samepix in -o out/ --part "$k/2" --manifest 'part%d.jsonl' || true; done
    [[ $(cat part?.jsonl | column index -) == "0 1 2 3 4 5" ]]
}

@test "members' names are read in any letter case, as WebDataset reads them" {
    pack in.tar a.jpg a.CLS a.Kind
    samepix in.tar -o out/ --manifest run.jsonl
    samepix in.tar -o out.npy --manifest other.jsonl --label-key kind --json | jq -e '.left_fields == 1'
    [[ $(column label run.jsonl) == 7 && $(column label other.jsonl) == 7 ]]
}

@test "captions that stay behind are counted" {
    mkdir in
    (cd in && pack ../in.tar a.jpg a.txt)
    for input in in in.tar; do
        samepix "$input" -o "$input-out/" --no-companions --json | jq -e '.passed_over + (.left_fields // 0) == 1'
        [[ $(files_in "$input-out") == a.jpg ]]
    done
    exits 0 samepix in.tar -o out.npy
    [[ $stderr == *"1 "*"as a stack has no place for them" ]]
}

@test "a record's size and format follow its image" {
    exits 0 samepix "$DATASETS/segmentation.tfrecord" -o out.tfrecord --size 12x8 --image-format png
    samepix out.tfrecord -o out.tar
    for field in image_width image_height image_format width; do tar -xOf out.tar "out/000000.$field" && echo; done >fields
    # The last is not the image's width, so it stays.
    [[ $(paste -sd' ' fields) == "12 8 PNG 5" ]]
}

@test "a tensor that gives its last value once is filled with it" {
    samepix "$DATASETS/repeated.tfrecord" -o out.raw
    [[ $(od -An -tf4 -v out.raw | xargs) == "1.5 1.5 1.5 1.5 1.5 1.5" ]]
}

@test "a notice is said once for a run, and photos draw none" {
    mkdir masks photos
    samepix "$INPUTS/bilevel.png" --scale 16 --color gray --mode nearest -o masks/0.png
    for copy in 1 2 3; do cp masks/0.png "masks/$copy.png" && cp "$INPUTS/photo.jpg" "photos/$copy.jpg"; done
    cp "$INPUTS/rgba.png" 1.png
    exits 0 samepix 1.png 1.png 1.png -o alpha.npy
    [[ ${#stderr_lines[@]} == 2 && $stderr == *"warning: alpha was dropped"* ]]
    samepix check masks --json | jq -e '.counts["label-map"] == 4 and (.files | length) == 4'
    exits 0 samepix photos -o out.npy --size 20
    [[ ${#stderr_lines[@]} == 1 ]]
}

@test "a closed descriptor changes no byte, and a closed output is a failure" {
    make_many in 4
    samepix in -o open.npy --size 8
    samepix in -o 0.npy --size 8 -v <&-
    samepix in -o 1.npy --size 8 -v >&-
    samepix in -o 2.npy --size 8 -v <&- >&- 2>&-
    for closed in 0 1 2; do cmp open.npy "$closed.npy"; done
    fails 1 "standard output: cannot write" bash -c 'samepix in --size 8 --format raw -q >&-'
}

@test "no control character in a name reaches the terminal" {
    fails 1 'a\x9bb.png: cannot open' samepix $'a\x9bb.png' -o out.png
    name=$'a\xc2\x9bb\xc4\x9b.png'
    fails 1 $'a\\xc2\\x9bb\xc4\x9b.png: cannot open' samepix "$name" -o out.png
    cp "$INPUTS/rgba.png" "$name"
    [[ $(samepix check -q "$name") == $'a\\xc2\\x9bb\xc4\x9b.png: alpha'* ]]
}

@test "a draw depends on the seed and the sample, not on the order or the folder's spelling" {
    make_many in 8
    job=(--size 8 --random-region --random-flip 0.5)
    samepix in -o one/ "${job[@]}" --seed 3 --manifest run.jsonl
    for k in 0 1; do samepix "$PWD/in/" -o other/ "${job[@]}" --seed 3 --shuffle 9 --part "$k/2"; done
    diff -r -x '.samepix-*' one other
    jq -se '(map(.region) | unique | length) == 8 and (map(.flip) | unique) == [null, "h"]' run.jsonl
    read -r input output region < <(jq -r 'select(.flip) | [.input, .output, (.region | join(","))] | join(" ")' run.jsonl)
    samepix "$input" --size 8 --region "$region" --flip h | cmp - "$output"
    exits 2 samepix in -o one/ "${job[@]}" --seed 4 --resume
}

@test "the manifest and the state record a release, and small images are left out with no failure" {
    make_many in 4
    samepix in -o out.npy --size 8 --like pillow@13 --min-size 50 --manifest run.jsonl --json | jq -e '.filtered == 3'
    jq -se 'map(select(.status == "done").like | startswith("pillow@13")) == [true]' run.jsonl
    head -1 out.npy | grep -aq '(1, 8, 8, 3)'
    samepix in -o out.npy --size 8 --like pillow@13 --min-size 50 --resume --json | jq -e '.filtered == 3 and .resumed == 4'
    fails 2 "--like was pillow@13" samepix in -o out.npy --size 8 --like pillow@12.3 --min-size 50 --resume
}
