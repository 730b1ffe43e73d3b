#!/usr/bin/env bats
# Captions and classes that lie in a table for the whole set, or in a sample's own fields, with no option.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load datasets

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir -p in/photos
    for name in a1 b2 c3; do cp "$INPUTS/rgb.jpg" in/photos/$name.jpg; done
}

field() {
    tar -xOf out.tar "photos/$1"
}

# stack_labels STACK ROWS
stack_labels() {
    tail -c $((8 * $2)) "${1%.npy}.labels.npy" | od -An -td8 -v | xargs
}

@test "captions go from every usual kind of table into a shard" {
    while IFS='@' read -r name content; do
        printf %b "$content" >"in/$name"
        exits 0 samepix in -o out.tar --size 8 --overwrite
        [[ $stderr != *warning* && $(field a1.txt) == $'A cat, "Tom", asleep\nThe cat again' && $(field b2.txt) == "A big dog" ]] ||
            { echo "$name: $stderr $(field a1.txt)" && false; }
        field a1.row.json | jq -e 'tostring | contains("The cat again")'
        [[ $(tar -tf out.tar | grep -c -e c3 -e cls) == 1 ]]
        rm "in/$name"
    done <<'END'
captions.txt@image,caption\na1.jpg,"A cat, ""Tom"", asleep"\na1.jpg,The cat again\nb2.jpg,A big dog\nabsent.jpg,No one here\n
loose.csv@\xef\xbb\xbfMy captions\r\n\r\nFile,Text\r\nA1.JPG,A cat, "Tom", asleep\r\nb2.jpg,A big dog\r\nA1.JPG,The cat again\r\n
token.txt@z.jpg#0\t"Nobody at all\na1.jpg#0\tA cat, "Tom", asleep\na1.jpg#1\tThe cat again\nb2.jpg#0\tA big dog\n
results.csv@image_name| comment_number| comment\na1.jpg| 0| A cat, "Tom", asleep\na1.jpg| 1| The cat again\nb2.jpg| 0| A big dog\n
descriptions.txt@a1 A cat, "Tom", asleep\na1 The cat again\nb2 A big dog\n
lines.jsonl@{"id":1,"image":"photos/a1.jpg","caption":["A cat, \\"Tom\\", asleep","The cat again"]}\n{"image":"photos/b2.jpg","caption":"A big dog"}\n
list.json@[{"image":"a1.jpg","text":"A cat, \\"Tom\\", asleep"},{"text":"No image"},{"image":"a1.jpg","text":"The cat again"},{"image":"b2.jpg","text":"A big dog"}]
keyed_captions.json@{"a1.jpg":["A cat, \\"Tom\\", asleep","The cat again"],"b2.jpg":["A big dog"]}
splits.json@{"dataset":"x","images":[{"filename":"a1.jpg","sentences":[{"raw":"A cat, \\"Tom\\", asleep"},{"raw":"The cat again"}]},{"filename":"b2.jpg","sentences":[{"raw":"A big dog"}]}]}
END
}

@test "classes go from every usual kind of table into shards and stacks" {
    while IFS='@' read -r name content; do
        printf %b "$content" >"in/$name"
        samepix in -o out.tar --size 8 --overwrite -q
        samepix in -o out.npy --size 8 --overwrite -q
        samepix in -o out.tfrecord --size 8 --overwrite -q && samepix out.tfrecord -o back.npy --overwrite -q
        [[ "$(field a1.cls) $(field b2.cls) $(field c3.cls), $(stack_labels out.npy 3), $(stack_labels back.npy 3)" == "2 0 2, 2 0 2, 2 0 2" ]] ||
            { echo "$name" && false; }
        rm "in/$name"
    done <<'END'
train.csv@id,label\na1,2\nb2,0\nc3,2\n
labels.csv@id;age;breed\nabsent;1;collie\na1;3;pug\nb2;4.5;beagle\nc3;;pug\n
val.txt@photos/a1.jpg 2\nphotos/b2.jpg 0\nphotos/c3.jpg 2\n
truth.csv@image,MEL,NV,BCC,X\na1,0.0,1.0,0.0,0\nb2,0.0,0.0,1.0,0\nc3,0,1,0,0\n
metadata.csv@file_name,label\nphotos/a1.jpg,2\nphotos/b2.jpg,0\nphotos/c3.jpg,2\n
metadata.jsonl@{"file_name":"photos/a1.jpg","label":2}\n{"file_name":"photos/b2.jpg","label":0}\n{"file_name":"photos/c3.jpg","label":2}\n
list.txt@n class_id path\n1 2 photos/a1.jpg\n2  0 photos/b2.jpg\n3  2 photos/c3.jpg\n
dataset.json@{"labels":[["photos/a1.jpg",2],["photos/b2.jpg",0],["photos/c3.jpg",2]]}
END
}

@test "a row keeps its other columns and the name of its class, from a folder or an archive" {
    printf 'id,label,age,code\na1,pug,3,007\nb2,beagle,,x\n' >in/train.csv
    printf 'id,label\nc3,beagle\n' >in/sample_submission.csv
    tar -C in -czf in.tgz .
    for input in in in.tgz; do
        samepix "$input" -o out.tar --size 8 --overwrite --manifest run.jsonl
        field a1.row.json | jq -e '. == {label: "pug", age: 3, code: "007"}'
        [[ $(column class run.jsonl) == "pug beagle null" ]]
    done
}

@test "the tables of splits agree on the labels, and lists say which split a sample is in" {
    mkdir in/{train,val}
    rm -r in/photos
    for file in {train,val}/{1,2}.jpg; do cp "$INPUTS/rgb.jpg" "in/$file"; done
    printf 'id,label\n1,ant\n2,cow\n' >in/train.csv
    printf 'id,label\n1,cow\n2,bee\n' >in/val.csv
    printf 'val/2.jpg\n' >in/hard.txt
    samepix in -o out.tar --size 8 --manifest run.jsonl
    [[ $(column label run.jsonl) == "0 2 2 1" ]]
    tar -xOf out.tar val/2.row.json | jq -e '. == [{table: "val.csv", label: "bee"}, {table: "hard.txt"}]'
    rm -r in/val in/hard.txt
    samepix in -o out.tar --size 8 --manifest run.jsonl --overwrite
    [[ $(column label run.jsonl) == "0 1" ]]
}

@test "what gives no one label travels in a shard, and stops a stack" {
    while IFS='@' read -r message content; do
        printf %b "$content" >in/train.csv
        samepix in -o out.tar --size 8 --overwrite -q
        [[ $(tar -tf out.tar | grep -c cls) == 0 ]]
        field a1.row.json | jq -e 'length > 0'
        fails 2 "$message" samepix in -o out.npy --size 8
        [[ $stderr == *--label*--no-companions* && ! -e out.npy ]]
    done <<'END'
a1 has '16 0', which is not one class@id,target\na1,16 0\nb2,7\n
its columns, such as 'dx', may hold@id,dx,age\na1,mel,40\nb2,nv,50\n
a1 has '0.53'@id,target\na1,0.53\nb2,1\n
a1 has several classes@id,label\na1,cat\na1,dog\nb2,cat\n
its columns, such as 'stage', may hold the classes@id,stage\na1,1\nb2,1\nc3,2\nd4,2\n
END
    samepix in -o out.npy --size 8 --no-companions
    samepix in -o named.npy --size 8 --label-key stage
    [[ ! -e out.labels.npy && $(stack_labels named.npy 3) == "1 1 2" ]]
}

@test "a table that cannot be read whole is refused, unless it is only copied" {
    printf 'image,caption\na1.jpg,"A cat\nb2.jpg,A dog"\n' >in/t.csv
    fails 1 "t.csv: line 2: a quote is not closed" samepix in -o out.tar
    printf 'image,caption\na1.jpg,A caf\351 here\n' >in/t.csv
    fails 1 "t.csv: line 2 is not in UTF-8" samepix in -o out.tar
    printf 'image,caption\na1.jpg,A cat\n' | iconv -t UTF-16 >in/t.csv
    fails 1 "t.csv: it holds NUL bytes" samepix in -o out.tar
    samepix in -o out/
    printf 'caption,image\nA cat,a1.jpg\nA dog, running,b2.jpg\n' >in/t.csv
    fails 1 "t.csv: line 3: the row has more cells" samepix in -o out.tar
    rm in/t.csv
    printf '[{"image":"a1.jpg","text":"A cat"},{"ima' >in/t.json
    fails 1 "t.json: byte 41: this is not valid JSON" samepix in -o out.tar
    rm in/t.json
    printf '// notes\n{"image":"a1.jpg","label":1}\n' >in/train.jsonl
    fails 1 "train.jsonl: byte 1: this is not valid JSON" samepix in -o out.tar
    rm in/train.jsonl
    printf 'id,label\na1,cat\nb2,Cat.\n' >in/t.csv
    fails 2 "t.csv: the classes 'cat' and 'Cat.' differ only in letter case" samepix in -o out.tar
    [[ ! -e out.tar ]]
}

@test "credits, logs and lists of classes give no sample a row" {
    rm in/photos/*
    for name in 0 1 2 3 4 cat; do cp "$INPUTS/rgb.jpg" in/photos/$name.jpg; done
    printf '0.jpg by Ada, under CC0\n1.jpg by Bo\n' | tee in/CREDITS.txt >in/README.txt
    printf '0 cat\n1 dog\n' >in/labels.txt
    printf 'cat\ndog\n' >in/classes.txt
    printf 'epoch loss\n0 9\n1 8\n2 7\n3 6\n4 6\n' >in/log.txt
    for target in out.tar out.npy; do
        exits 0 samepix in -o $target --size 8
        [[ ${#stderr_lines[@]} == 1 ]]
    done
    [[ $(tar -tf out.tar | wc -l) == 6 && ! -e out.labels.npy ]]
}

@test "what the user names wins over a table, and so does a caption's own file" {
    printf 'id,label\na1,5\nb2,6\nc3,7\n' >in/train.csv
    samepix in -o out.tar --labels in/train.csv
    [[ $(tar -tf out.tar | wc -l) == 6 ]]
    samepix in -o out.tar --labels dirs --overwrite
    [[ $(field a1.cls) == 0 && $(field a1.row.json) == '{"label":5}' ]]
    samepix in -o out.tar --no-companions --overwrite
    [[ $(tar -tf out.tar | wc -l) == 3 ]]
    printf 'id,label,fine,caption\na1,5,1,From the table\nb2,6,2,From the table\n' >in/train.csv
    echo "Its own" >in/photos/a1.txt
    fails 2 "no column is called 'fien'" samepix in -o other.tar --label-key fien
    samepix in -o out.tar --label-key fine --overwrite
    [[ "$(field a1.cls), $(field a1.txt), $(field b2.txt)" == "1, Its own, From the table" ]]
}

@test "a changed row is made again by --resume" {
    printf 'image,caption\na1.jpg,A cat\nc3.jpg,A cow\n' >in/t.csv
    samepix in -o out.tar --size 8
    sed -i s/cow/calf/ in/t.csv
    samepix in -o out.tar --size 8 --resume
    [[ $(field c3.txt) == "A calf" ]]
}

@test "a sample's own class becomes its label in a stack, be it a word or a number, a file, a field or in JSON" {
    while read -r extension format words; do
        read -r a b c <<<"$words"
        # shellcheck disable=SC2059 # the row has the format
        for pair in "a1 $a" "b2 $b" "c3 $c"; do printf "$format" "${pair#* }" >"in/photos/${pair% *}.$extension"; done
        samepix in -o in.tar --overwrite -q
        samepix in -o in.tfrecord --overwrite -q
        for input in in in.tar in.tfrecord; do
            samepix "$input" -o out.npy --size 8 --overwrite -q
            [[ $(stack_labels out.npy 3) == "1 0 1" ]] || { echo "$input $extension $words" && false; }
        done
        rm in/photos/*."$extension"
    done <<'END'
cls %s\r\n 1 0 1
cls %s dog cat dog
label %s dog cat dog
json {"label":"%s"} dog cat dog
json {"width":61,"height":47,"class_id":%s} 1 0 1
END
}

@test "parts number words alike, and a class that cannot be a label is never -1" {
    for pair in a1:dog b2:dog c3:cat; do echo "${pair#*:}" >"in/photos/${pair%:*}.cls"; done
    samepix in -o in.tar
    exits 0 samepix in.tar -o 'p-%d.npy' --size 8 --part 0/3 --manifest run.jsonl
    [[ $stderr == *"classes: 0 cat, 1 dog"* && $(stack_labels p-0.npy 1) == 1 && $(column class run.jsonl) == dog ]]
    echo 0.5 >in/photos/b2.cls
    fails 2 "b2.jpg: it has '0.5', which is not one class" samepix in -o out.npy --size 8
    echo 7 >in/photos/b2.cls
    fails 2 "some classes are numbers" samepix in -o out.npy --size 8
    echo 7 >in/photos/a1.cls
    exits 1 samepix in -o out.npy --size 8
    [[ $stderr == *"c3.jpg: the class 'cat' is not a whole number"* && ! -e out.npy ]]
}

@test "JSON that names images follows their new names and sizes in a tree" {
    echo '{"a1.jpg": "A cat", "see": ["photos\/b2.jpg", "http://x/c3.jpg", "z.jpg"]}' >in/names.json
    printf '[\n {"img": "z.jpg", "width": 1, "height": 1},\n {"img": "a1.jpg", "width": 61, "height": 47},\n {"text": "none"}\n]\n' >in/list.json
    echo '{"image": "photos/b2.jpg", "width": 61, "height": 47, "text": "A dog"}' >in/lines.jsonl
    samepix in -o out/ --size 30x20 -f png
    [[ $(<out/names.json) == '{"a1.png": "A cat", "see": ["photos\/b2.png", "http://x/c3.jpg", "z.jpg"]}' ]]
    [[ $(<out/list.json) == $'[\n {"img": "a1.png", "width": 30, "height": 20},\n {"text": "none"}\n]' ]]
    [[ $(<out/lines.jsonl) == '{"image": "photos/b2.png", "width": 30, "height": 20, "text": "A dog"}' ]]
    samepix in -o out.tar --size 30x20
    field a1.metadata.json | jq -e '.[0].width == 30'
    [[ $(field b2.txt) == "A dog" ]]
    echo '{"z.jpg": {"width": 1, "height": 1}, "a1.jpg" : {"width": 61, "height": 47}}' >in/names.json
    samepix in -o other/ --size 30x20 -f png
    [[ $(<other/names.json) == '{"a1.png" : {"width": 30, "height": 20}}' ]]
    samepix in -o out.npy --size 8
    echo '{"a1.jpg": {"bbox": [4, 4, 9, 9]}}' >in/names.json
    fails 2 "names.json: it holds shapes in another tool's JSON" samepix in -o third/ --size 8
}

@test "flags beside a class, and splits, are no classes" {
    printf 'image,target,male,female\na1,5,1,0\nb2,7,0,1\nc3,7,0,1\n' >in/t.csv
    samepix in -o out.npy --size 8
    [[ $(stack_labels out.npy 3) == "5 7 7" ]]
    rm in/t.csv
    while IFS='@' read -r name content; do
        printf %b "$content" >"in/$name"
        samepix in -o out.tar --size 8 --overwrite
        [[ $(tar -tf out.tar | grep -c cls) == 0 && $(field a1.row.json) == "{"* ]] || { echo "$name" && false; }
        rm "in/$name"
    done <<'END'
t.csv@image,train,test\na1,1,0\nb2,1,0\nc3,0,1\n
sets.json@{"train":["a1","b2"],"val":["c3"]}
list_eval_partition.txt@a1.jpg 0\nb2.jpg 0\nc3.jpg 2\n
END
}

@test "a table does not label another split, nor replace a sample's own class" {
    printf 'a1.jpg 3\nb2.jpg 4\n' >in/train.txt
    echo '{"label": 9}' >in/photos/c3.json
    samepix in -o out.npy --size 8
    [[ $(stack_labels out.npy 3) == "3 4 9" ]]
    echo 5 >in/photos/a1.cls
    samepix in -o out.tar
    [[ $(field a1.cls) == 5 ]]
    rm in/photos/*.{cls,json}
    mv in/photos in/test
    fails 2 "train.txt: it may hold labels, but none of its rows names an image" samepix in -o other.tar
}

@test "labels that cannot go with their images stop shards and stacks, also from an archive" {
    while IFS='@' read -r name content; do
        printf %b "$content" >"in/$name"
        tar -czf in.tgz in
        for job in "in -o out.tar" "in -o out.npy" "in.tgz -o out.tar"; do
            # shellcheck disable=SC2086 # several words
            fails 2 "$name: it may hold labels, but none of its rows names an image" samepix $job --size 8
        done
        samepix in.tgz -o out/ --size 8 --overwrite
        cmp "in/$name" "out/in/$name"
        rm "in/$name"
    done <<'END'
ground_truth.txt@490\n361\n171\n
labels.txt@1\n0\n1\n
questions.json@{"questions":[{"image_id":40,"question":"Where?"}]}
END
    echo id,label | gzip >in/train.csv.gz
    exits 3 samepix in -o out/ --size 8 --overwrite
    [[ $stderr == *"train.csv.gz: skipped: it may hold labels"* ]]
    samepix check in --json | jq -e '.counts.unchecked == 1'
    samepix in -o out/ --size 8 --overwrite --no-companions
}

@test "a table that is not named as labels gives none, and no caption, but its rows travel" {
    while IFS='@' read -r name content; do
        printf %b "$content" >"in/$name"
        samepix in -o out.tar --size 8 --overwrite
        samepix in -o out.npy --size 8 --overwrite
        [[ $(tar -tf out.tar | wc -l) == 5 && ! -e out.labels.npy ]] || { echo "$name" && false; }
        rm "in/$name"
    done <<'END'
uploads.txt@a1.jpg done\nb2.jpg failed\n
pairs.jsonl@{"source":"a1.jpg","target":"x.jpg"}\n{"source":"b2.jpg","target":"y.jpg"}\n
exif.csv@SourceFile,Make,Comment\na1.jpg,Canon,Made with care\nb2.jpg,Nikon,Made in haste\n
END
}

@test "columns between spaces keep their titles, and a box after a class is refused" {
    printf '2\r\nBald Young\r\na1.jpg -1  1\r\nb2.jpg  1  1\r\n' >in/list_attr.txt
    samepix in -o out.tar --label-key Bald
    [[ "$(field a1.row.json) $(field b2.cls)" == '{"Bald":-1,"Young":1} 1' ]]
    printf 'a1.jpg\tn01\t0\t3\t44\t32\n' >in/val_annotations.txt
    fails 2 "a list of images with shapes in pixels" samepix in -o out/ --size 8
}

@test "maps of classes, and what training and downloads leave behind, stop nothing" {
    rm -r in/photos
    for file in {cat,dog}/{0,1}.jpg; do install -Dm 644 "$INPUTS/rgb.jpg" "in/$file"; done
    echo '{"0": "cat", "1": "dog"}' | tee in/class_indices.json in/labels.json >in/dataset-metadata.json
    printf 'class_index,class\n0,cat\n1,dog\n' | tee in/class_dict.csv >in/classes.csv
    printf 'epoch 1 loss 9\nepoch 2 loss 8\n' >in/train.txt
    echo '{"epoch": 3}' | tee in/train_results.json >in/00000_stats.json
    echo PAR1 >in/00000.parquet
    samepix in -o out.tar
    samepix in -o out.npy --size 8
    samepix in -o named.tar --labels dirs
    [[ $(tar -tf out.tar | wc -l) == 4 && $(tar -tf named.tar | wc -l) == 8 && ! -e out.labels.npy ]]
}
