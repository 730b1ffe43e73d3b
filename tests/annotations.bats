#!/usr/bin/env bats
# YOLO and COCO annotations. The image is 100x50, so --crop 50 moves a point 25 to the left.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load datasets

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir in labels
    samepix "$INPUTS/photo.jpg" -o in/a.jpg --size 100x50
}

# yolo TEXT OPTION...: the rewritten file, with a slash between its lines.
yolo() {
    printf %b "$1" >labels/a.txt
    samepix in -o out/ --annotations labels --annotations-output new --overwrite "${@:2}" 2>messages
    paste -sd/ new/a.txt
}

# refuses MESSAGE OPTION...: for the last YOLO file, before anything is written.
refuses() {
    fails 2 "$1" samepix in -o none/ --annotations labels --annotations-output none "${@:2}"
    [[ ! -e none ]]
}

# coco ANNOTATIONS OPTION...: the rewritten annotations, less their image_id.
coco() {
    jq -c '{images: [{id: 1, file_name: "a.jpg", width: 100, height: 50}], annotations: map(.image_id = 1),
            categories: [{id: 1, keypoints: ["nose", "left_eye", "right_eye"]}]}' <<<"$1" >coco.json
    samepix in -o out/ --annotations coco.json --annotations-output new.json --overwrite "${@:2}" 2>messages || return
    jq -c '.annotations | map(del(.image_id))' new.json
}

@test "YOLO boxes follow a pad and a flip, and a crop clips and drops them" {
    [[ $(yolo '3 0.3 0.5 0.2 0.4\n' --size 60 --fit pad --flip h) == "3 0.7 0.5 0.2 0.2" ]]
    [[ $(yolo '0 0.5 0.5 0.2 0.4\n1 0.2 0.5 0.2 0.4 0.93\n2 0.15 0.5 0.2 0.4\n' --crop 50 --manifest m --json >totals &&
        paste -sd/ new/a.txt) == "0 0.5 0.5 0.4 0.4/1 0.05 0.5 0.1 0.4 0.93" ]]
    grep -q "2 annotations kept, 1 of them clipped, and 1 dropped" messages
    jq -e '[.objects, .clipped, .dropped, .annotations] == [2, 1, 1, "new/a.txt"]' m
    head -1 totals | jq -e '[.objects, .clipped, .dropped] == [2, 1, 1]'
    [[ $(yolo '0 0.123456789 0.50 0.2 0.4\n' --size 33x71) == "0 0.123456789 0.50 0.2 0.4" ]]
}

@test "a box is clipped to the region, and does not reach into the padding" {
    [[ $(yolo '0 0.5 0.5 1 1\n' --region 25,0,75,50 --size 100x50 --fit pad) == "0 0.5 0.5 0.5 1" ]]
}

@test "a YOLO polygon is cut at the edge, and one that only surrounds the crop is dropped" {
    [[ $(yolo '0 0.05 0 0.45 0.4 0.05 0.8\n' --crop 50) == "0 0 0.2 0.4 0.4 0 0.6" ]]
    [[ -z $(yolo '0 0 0 1 0 1 0.1 0.1 0.1 0.1 1 0 1\n' --crop 50x20) ]]
    # Only the short arm shows, and the long one must not leave a spike along the edge.
    [[ $(yolo '0 0 0 0.5 0 0.5 0.2 0.1 0.2 0.1 1 0 1\n' --crop 50) == "0 0 0 0.5 0 0.5 0.2 0 0.2" ]]
}

@test "YOLO keypoints are hidden by a crop, and change places in a mirror" {
    row='0 0.5 0.5 0.8 0.8 0.2 0.3 2 0.7 0.6 1 0 0 0\n'
    [[ $(yolo "$row" --crop 50) == "0 0.5 0.5 1 0.8 0 0 0 0.9 0.6 1 0 0 0" ]]
    [[ $(yolo "$row" --flip h --keypoint-flip 1,0,2) == "0 0.5 0.5 0.8 0.8 0.3 0.6 1 0.8 0.3 2 0 0 0" ]]
    refuses "give their new order with --keypoint-flip" --flip h
    pairs='0 0.5 0.5 0.8 0.8 0.2 0.2 0.74 0.8\n'
    [[ $(yolo "$pairs" --crop 50 --keypoints 2x2) == "0 0.5 0.5 1 0.8 -0.001 -0.001 0.98 0.8" ]]
    [[ $(yolo "$pairs" --size 20) == "${pairs%??}" ]]
    refuses "give --keypoints none or --keypoints 2x2" --crop 50
}

@test "a row that fits two readings takes that of its folder, or is refused" {
    landmarks="0 0.5 0.5 0.5 0.5$(for step in {10..40}; do printf ' 0.4%s 0.5%s' "$step" "$step"; done)"
    for row in '0 0.5 0.5 0.4 0.4 0.9 0.1' '0 0.5 0.5 0.4 0.4 0.5 0.45' "$landmarks"; do
        echo "$row" >labels/a.txt
        refuses "give --keypoints none or --keypoints" --size 100 --fit pad
    done
    for name in {b..k}; do cp in/a.jpg "in/$name.jpg"; done
    peers() { for name in {b..k}; do printf %b "$1" >"labels/$name.txt"; done; }
    row='0 0.5 0.5 0.4 0.4 0.5 0.45\n'
    peers '0 0.1 0.1 0.9 0.1 0.5 0.9\n1 0.1 0.1 0.9 0.1 0.9 0.9 0.5 0.5 0.1 0.9\n'
    [[ $(yolo "$row" --size 100 --fit pad) == "0 0.5 0.5 0.4 0.45 0.5 0.475" ]]
    peers '0 0.8 0.2 0.1 0.1 0.82 0.21\n'
    echo '0 0.8 0.2 0.1 0.1 0.82 0.21 0.5 0.5' >labels/b.txt
    run yolo "$row" --size 100 --fit pad
    [[ $output == "0 0.5 0.5 0.4 0.2 0.5 0.475" ]]
    grep -q "b.txt: line 1: a box with 1x2 keypoints needs 7 numbers" messages
}

@test "a label file reads the same however it was saved" {
    for text in '\xef\xbb\xbf0 0.3 0.5 0.2 0.4\r\n\r\n' '\n  0\t0.3\t0.5\t0.2\t0.4 \r' '0,0.3,0.5,0.2,0.4' \
        '0, 0.3, 0.5, 0.2, 0.4\n' '0 0,3 0,5 0,2 0,4\n' '# box\n0;0,3;0,5;0,2;0,4\n' '0 3e-1 0.5 0.2 0.4\n'; do
        [[ $(yolo "$text" --flip h) == "0 0.7 0.5 0.2 0.4" ]]
    done
}

@test "a malformed label line is named, and its image is not written" {
    cp in/a.jpg in/b.jpg
    while IFS='|' read -r line cause; do
        printf '0 0.5 0.5 0.1 0.1\n%s\n' "$line" >labels/a.txt
        exits 3 samepix in -o out/ --annotations labels --annotations-output out --size 20 --overwrite
        [[ $stderr == "samepix: in/a.jpg: skipped: labels/a.txt: line 2: $cause"* ]]
        [[ $(files_in out) == "b.jpg b.txt" && ! -s out/b.txt && $stderr == *"1 with no label file"* ]]
    done <<'END'
0 0.5 0.5 0.1|a box needs 5 numbers
cat 0.5 0.5 0.1 0.1|'cat' is not a number
0 0.5 nan 0.1 0.1|'nan' is not a number
1.5 0.5 0.5 0.1 0.1|the class 1.5 is not
0 50 25 10 10|50 is not from 0 to 1
0 0.1 0.1 0.2 0.1 0.3 30|30 is not from 0 to 1
END
}

@test "YOLO labels fit a rotated photo as Ultralytics shows it, unless --drawn-on says otherwise" {
    cp "$INPUTS/rotated.jpg" in/a.jpg
    box='0 0.25 0.125 0.5 0.25\n'
    [[ $(yolo "$box" --exif apply) == "0 0.25 0.125 0.5 0.25" ]]
    [[ $(yolo "$box" --exif apply --drawn-on stored) == "0 0.875 0.25 0.25 0.5" ]]
    [[ $(yolo "$box" --flip h) == "0 0.75 0.125 0.5 0.25" ]]
    [[ $(yolo "$box" --strip) == "0 0.25 0.125 0.5 0.25" ]]
    [[ $(yolo "$box" --strip --exif ignore) == "0 0.125 0.75 0.25 0.5" ]]
}

@test "COCO boxes, polygons, areas and keypoints follow the image" {
    [[ $(coco '[{"bbox": [10, 10, 30, 20], "area": 600}, {"bbox": [0, 0, 25, 50]}]' --crop 50) == \
        '[{"bbox":[0,10,15,20],"area":300}]' ]]
    [[ $(coco '[{"area": 800, "bbox": [5, 0, 40, 40], "segmentation": [[5, 0, 45, 20, 5, 40], [0, 45, 9, 45, 9, 45.0]]}]' \
        --crop 50) == '[{"area":200,"bbox":[0,10,20,20],"segmentation":[[0,10,20,20,0,30]]}]' ]]
    [[ $(coco '[{"bbox": [10, 10, 30, 20], "area": 600}]' --size 50x100) == '[{"bbox":[5,20,15,40],"area":600}]' ]]
    jq -e '.images == [{id: 1, file_name: "a.jpg", width: 50, height: 100}]' new.json
    [[ $(coco '[{"category_id": 1, "keypoints": [50, 5, 2, 60, 6, 1, 10, 7, 2], "num_keypoints": 3}]' --crop 50 --flip h) == \
        '[{"category_id":1,"keypoints":[25,5,2,0,0,0,15,6,1],"num_keypoints":2}]' ]]
}

@test "run-length masks are what Pillow and pycocotools make" {
    cp "$INPUTS/rotated.jpg" in/a.jpg
    read -ra options <"$REFERENCES/samples/options.txt"
    samepix in -o out/ --annotations "$REFERENCES/samples/coco.json" --annotations-output new.json "${options[@]}" --json |
        jq -e '.dropped == 1'
    diff <(jq . new.json) <(jq . "$REFERENCES/samples/followed.json")
}

@test "what samepix does not interpret in a COCO file keeps its spelling and its place" {
    cat >coco.json <<'END'
{"annotations": [{"id": 12345678901234567890, "score": 0.10, "x": {"a": [NaN, "\u00e9"]}, "image_id": "k", "bbox": [2, 2, 4, 4]},
 {"image_id": 7}, {"image_id": 8}],
 "info":  {"year": 1e3}, "images": [{"file_name": "C:\\data\\A.JPG", "id": "k", "height": 50, "width": 100, "license": 1.0},
 {"id": 7, "file_name": "gone.jpg"}], "more": [true]}
END
    exits 0 samepix in -o out/ --annotations coco.json --annotations-output new.json --scale 0.5 --format png
    [[ $stderr == *"of its annotations belong to none"* && $stderr == *"gone.jpg: warning: this image is not among"* ]]
    diff new.json - <<'END'
{"annotations": [{"id":12345678901234567890,"score":0.10,"x":{"a": [NaN, "\u00e9"]},"image_id":"k","bbox":[1,1,2,2]}],
 "info":  {"year": 1e3}, "images": [{"file_name":"a.png","id":"k","height":25,"width":50,"license":1.0}], "more": [true]}
END
}

@test "a bad COCO entry skips its sample, and a bad file stops the run" {
    for name in b c d; do cp in/a.jpg in/$name.jpg; done
    cat >coco.json <<'END'
{"images": [{"id": 1, "file_name": "a.jpg"}, {"id": 2, "file_name": "b.jpg", "width": 50, "height": 100},
            {"id": 3, "file_name": "c.jpg"}],
 "annotations": [{"id": 5, "image_id": 1, "bbox": [1, 2, 3]}, {"image_id": 2}, {"id": 6, "image_id": 3}]}
END
    exits 3 samepix in -o out/ --annotations coco.json --annotations-output new.json
    [[ ${stderr_lines[0]} == *"a.jpg: skipped: coco.json: annotation 5: its bbox is not"* ]]
    [[ ${stderr_lines[1]} == *"b.jpg: skipped: coco.json: the size there is 50x100, and the image is 100x50" ]]
    [[ ${stderr_lines[2]} == *"d.jpg: skipped: coco.json: no image there has its name" && $(files_in out) == c.jpg ]]
    jq -e '[.images[].id, .annotations[].id] == [3, 6]' new.json
    head -c 150 coco.json >cut.json
    echo '[]' >results.json
    fails 1 "cut.json: line 2, byte 151: the JSON ends too soon" samepix in -o x.tar --annotations cut.json
    fails 1 "results.json: this is no COCO file" samepix in -o x.tar --annotations results.json
    fails 2 "coco.json: the output is an input" samepix in -o x/ --annotations coco.json --annotations-output coco.json
    [[ ! -e x.tar && ! -e x ]]
}

@test "annotations travel in shards, and are rewritten from there" {
    echo '0 0.3 0.5 0.2 0.4' >labels/a.txt
    samepix in -o yolo.tar --annotations labels --flip h
    [[ $(tar -xOf yolo.tar a.yolo.txt) == "0 0.7 0.5 0.2 0.4" ]]
    samepix yolo.tar -o back/ --annotations-key yolo.txt --annotations-output back --flip h
    cmp back/a.txt labels/a.txt
    coco '[{"category_id": 1, "bbox": [10, 10, 30, 20]}]'
    samepix in -o coco.tfrecord --annotations coco.json --scale 2
    samepix coco.tfrecord -o coco.tar --annotations-key coco.json --flip h
    tar -xOf coco.tar coco/000000.coco.json |
        jq -e '[.images[0].file_name, .annotations[0].bbox, .categories[0].id] == ["coco/000000.jpg", [120, 20, 60, 40], 1]'
}

@test "an oriented box keeps four corners, and only a crop clips" {
    [[ $(yolo '0 0.5 0.1 1.004 0.5 0.5 0.9 -0.004 0.5\n' --scale 0.5) == "0 0.5 0.1 1.004 0.5 0.5 0.9 -0.004 0.5" ]]
    [[ $(yolo '0 0.5 0.1 0.8 0.5 0.5 0.9 0.2 0.5\n' --crop 50) == "0 0.5 0.1 1 0.566667 0.5 0.9 0 0.566667" ]]
    kite='0 0.5 0.1 0.9 0.5 0.5 0.9 0.3 0.5\n'
    [[ $(yolo "$kite" --crop 50 --keypoints none | wc -w) == 11 ]]
    refuses "may be an oriented box" --crop 50
    [[ $(coco '[{"bbox": [-6, 4, 16, 60]}]' --scale 0.5) == '[{"bbox":[-3,2,8,30]}]' ]]
}

@test "confidences stay, after keypoints and after a polygon" {
    while IFS='|' read -r row moved; do
        [[ $(yolo "$row" --size 100 --fit pad) == "$moved" ]]
    done <<'END'
0 0.5 0.5 0.4 0.6 0.35 0.25 0.98|0 0.5 0.5 0.4 0.3 0.35 0.375 0.98
0 0.5 0.5 0.4 0.6 0.35 0.25 0.98 0.6 0.7 0.55|0 0.5 0.5 0.4 0.3 0.35 0.375 0.98 0.6 0.6 0.55
0 0.5 0.5 0.4 0.6 0.35 0.25 0.98 0 0 0.01 0.77|0 0.5 0.5 0.4 0.3 0.35 0.375 0.98 0 0 0.01 0.77
0 0.25 0.25 0.75 0.25 0.5 0.75 0.87|0 0.25 0.375 0.75 0.375 0.5 0.625 0.87
END
}

@test "COCO takes numbers as strings, CVAT's rotation, and WholeBody's parts" {
    [[ $(coco '[{"bbox": [4, 2, "10.50", "8.00"]}]' --scale 0.5) == '[{"bbox":[2,1,5.25,4]}]' ]]
    [[ $(coco '[{"bbox": [14, 6, 12, 4], "attributes": {"rotation": 90}}]' --size 50) == \
        '[{"bbox":[4,7,12,2],"attributes":{"rotation":90}}]' ]]
    [[ $(coco '[{"bbox": [40, 20, 20, 10], "attributes": {"rotation": 30}}]' --flip h) == \
        '[{"bbox":[40,20,20,10],"attributes":{"rotation":330}}]' ]]
    parts='[{"face_box": [2, 2, 4, 4], "face_valid": true, "lefthand_box": [30, 0, 10, 10], "righthand_box": [0, 0, 0, 0],
             "foot_kpts": [30, 1, 2, 0, 0, 0, 0, 0, 0, 40, 2, 1, 0, 0, 0, 0, 0, 0]}]'
    coco "$parts" --crop 50 --flip h | jq -e '. == [{face_box: [0, 0, 0, 0], face_valid: false, lefthand_box: [0, 0, 0, 0],
        righthand_box: [35, 0, 10, 10], foot_kpts: [35, 2, 1, 0, 0, 0, 0, 0, 0, 45, 1, 2, 0, 0, 0, 0, 0, 0]}]'
    run ! coco '[{"bbox": [4, 2, 8, 8], "vis_box": [4, 2, 6, 6]}]' --scale 0.5
    grep -q '"vis_box" holds shapes that samepix cannot move' messages
}

@test "escapes in a COCO name are read, and kept" {
    mv in/a.jpg in/$'\xf0\x9f\x90\x88 "\xc3\xa9".jpg'
    name='"\ud83d\udc08 \"\u00e9\".jpg"'
    echo "{\"images\":[{\"id\":1,\"file_name\":$name}]}" >coco.json
    samepix in -o out/ --annotations coco.json --annotations-output new.json
    cmp coco.json new.json
}

@test "one file under two COCO ids keeps the annotations of both" {
    jq -n '{images: [{id: (1, 2), file_name: "a.jpg"}], annotations: [{image_id: (1, 2), bbox: [10, 10, 20, 20]}]}' >coco.json
    samepix in -o out/ --annotations coco.json --annotations-output new.json --scale 0.5
    jq -e '[.images[].id] == [1, 2] and .annotations == [{image_id: (1, 2), bbox: [5, 5, 10, 10]}]' new.json
}

# oriented SOURCE TAG: a JPEG with that EXIF orientation.
oriented() {
    head -c 2 "$1"
    printf '\377\341\0\42Exif\0\0MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0%b\0\0\0\0\0\0' "\\0$2"
    tail -c +3 "$1"
}

@test "which way up a COCO file was drawn shows in its sizes and boxes, and holds for all of it" {
    mv in/a.jpg plain.jpg
    oriented plain.jpg 6 >in/a.jpg
    oriented plain.jpg 3 >in/b.jpg
    boxes() {
        jq -n "{images: [{id: 1, file_name: \"a.jpg\"} + $1, {id: 2, file_name: \"b.jpg\", width: 100, height: 50}],
                annotations: [{image_id: 1, bbox: $2}, {image_id: 2, bbox: [2, 4, 10, 10]}]}" >coco.json
        samepix in -o out/ --annotations coco.json --annotations-output new.json --exif apply --overwrite "${@:3}" 2>messages &&
            jq -c '[.annotations[].bbox]' new.json
    }
    [[ $(boxes '{width: 50, height: 100}' '[2, 4, 10, 10]') == '[[2,4,10,10],[2,4,10,10]]' ]]
    [[ $(boxes '{width: 100, height: 50}' '[2, 64, 10, 10]') == '[[2,64,10,10],[2,4,10,10]]' ]]
    [[ $(boxes '{width: 100, height: 50}' '[2, 4, 10, 10]') == '[[36,2,10,10],[88,36,10,10]]' ]]
    [[ $(boxes '{}' '[2, 4, 10, 10]' --drawn-on upright) == '[[2,4,10,10],[2,4,10,10]]' ]]
    run ! boxes '{}' '[2, 4, 10, 10]'
    grep -q "give --drawn-on stored or --drawn-on upright" messages
}

@test "labels in a zip file pair once its code page is given, and are never taken as absent" {
    mv in/a.jpg in/$'\xec\x82\xac\xec\xa7\x84.jpg'
    job=(samepix in -o out/ --annotations "$REFERENCES/archives/korean.zip" --annotations-output new)
    fails 1 "--zip-encoding cp949" "${job[@]}"
    [[ ! -e new ]]
    "${job[@]}" --zip-encoding cp949
    [[ $(cat new/*.txt) == "0 0.5 0.5 0.2 0.4" ]]
}

@test "a COCO image_id finds its image in either spelling, and one with no image counts as dropped" {
    jq -n '{images: [{id: 2, file_name: "a.jpg"}], annotations: [{image_id: ("2", 2, 3), bbox: [10, 10, 20, 20]}]}' >coco.json
    exits 0 samepix in -o out/ --annotations coco.json --annotations-output new.json --size 50x25 --json
    jq -e '[.objects, .dropped] == [2, 1]' <<<"$output"
    jq -e '.annotations == [{image_id: ("2", 2), bbox: [5, 5, 10, 10]}]' new.json
}

@test "an image whose new name COCO cannot hold is skipped" {
    mkdir in/$'caf\xe9'
    cp in/a.jpg in/$'caf\xe9'/b.jpg
    echo '{"images": [{"id": 1, "file_name": "a.jpg"}, {"id": 2, "file_name": "b.jpg"}]}' >coco.json
    exits 3 samepix in -o out.tar --annotations coco.json --annotations-output new.json
    [[ $stderr == *"is not UTF-8"* && $(jq -c '[.images[].file_name]' new.json) == '["a.jpg"]' ]]
}
