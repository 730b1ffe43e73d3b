#!/usr/bin/env bats
# Annotations that are found beside their image with no option. It is 40x20, so --crop 20 moves a point 10 to the left.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load datasets

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir in
    samepix "$INPUTS/photo.jpg" -o in/a.jpg --size 40x20
}

# follows FILE OPTION...: the file comes on standard input, and after a line of dashes what it must become.
follows() {
    cat >both
    sed '/^---$/,$d' both >"in/$1"
    rm -rf out
    samepix in -o out/ "${@:2}"
    sed '1,/^---$/d' both | diff - "out/$1"
}

# stops MESSAGE FILE CONTENT OPTION...
stops() {
    printf %b "$3" >"in/$2"
    run --separate-stderr samepix in -o none/ "${@:4}"
    [[ $status != 0 && $stderr == *"$1"* && ! -e none/a.jpg ]]
    rm -rf "in/$2" none
}

@test "Pascal VOC boxes stay whole numbers, and all else keeps its spelling" {
    follows a.xml --crop 20 --format png <<'END'
<annotation verified='yes'><!-- note -->
	<filename>a.jpg</filename><size><width>40</width><height>20</height><depth>3</depth></size>
	<object><name>gone</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>5</xmax><ymax>5</ymax></bndbox></object>
	<object><name>R&amp;D</name><truncated>0</truncated>
		<bndbox><ymax> 15 </ymax><xmin>14</xmin><ymin>2</ymin><xmax>35</xmax></bndbox>
		<part><bndbox><xmin>31</xmin><ymin>2</ymin><xmax>35</xmax><ymax>6</ymax></bndbox></part>
		<part><bndbox><xmin>14.5</xmin><ymin>2</ymin><xmax>16.25</xmax><ymax>6</ymax></bndbox></part>
	</object>
</annotation>
---
<annotation verified='yes'><!-- note -->
	<filename>a.png</filename><size><width>20</width><height>20</height><depth>3</depth></size>
	<object><name>R&amp;D</name><truncated>1</truncated>
		<bndbox><ymax> 15 </ymax><xmin>4</xmin><ymin>2</ymin><xmax>20</xmax></bndbox>
		<part><bndbox><xmin>4.5</xmin><ymin>2</ymin><xmax>6.25</xmax><ymax>6</ymax></bndbox></part>
	</object>
</annotation>
END
    follows a.xml --scale 0.25 <<'END'
<annotation><size><width>0</width><height>0</height></size><object><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>20</ymax></bndbox></object></annotation>
---
<annotation><size><width>10</width><height>5</height></size><object><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>5</ymax></bndbox></object></annotation>
END
    stops "the size there is 80x40, and the image is 40x20" a.xml '<annotation><size><width>80</width><height>40</height></size></annotation>' -s 8
    stops "line 2: this is not valid XML" a.xml '<annotation><size></size>\n<object></annotation>' -s 8
    stops "it declares entities" a.xml '<!DOCTYPE a [<!ENTITY b "c">]><annotation><size></size></annotation>' -s 8
}

@test "a folder of Pascal VOC files may be named" {
    mkdir voc
    echo '<annotation><object><bndbox><xmin>4</xmin><ymin>2</ymin><xmax>20</xmax><ymax>10</ymax></bndbox></object></annotation>' >voc/a.xml
    samepix in -o out/ --scale 0.5 --annotations voc --annotations-output new
    [[ $(<new/a.xml) == *"<xmin>2</xmin><ymin>1</ymin><xmax>10</xmax><ymax>5</ymax>"* ]]
    samepix in -o out.tar --scale 0.5 --annotations voc
    tar -xOf out.tar a.xml | cmp - new/a.xml
}

@test "CVAT's shapes follow, and the images that are not there are left out" {
    follows annotations.xml --size 20 <<'END'
<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <image id="0" name="a.jpg" width="40" height="20">
    <box label="a" xtl="14.00" ytl="6.00" xbr="26.00" ybr="10.00" rotation="90.00"></box>
    <polyline label='b' points="1,2;8,2;8,9"/><tag label="c"/>
    <ellipse cx="20" cy="10" rx="8" ry="4"/>
  </image>
  <image id="1" name="b.jpg" width="40" height="20"/>
</annotations>
---
<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <image id="0" name="a.jpg" width="20" height="20">
    <box label="a" xtl="4" ytl="7" xbr="16" ybr="9" rotation="90.00"></box>
    <polyline label='b' points="0.5,2;4,2;4,9"/><tag label="c"/>
    <ellipse cx="10" cy="10" rx="4" ry="4"/>
  </image>
</annotations>
END
}

@test "labelme's shapes follow, and its copy of the old image goes" {
    follows a.json --crop 20 --format png <<'END'
{"version": "5.5.0", "shapes": [
  {"label": "gone", "points": [[2, 2], [8, 8]], "shape_type": "rectangle"},
  {"label": "a", "points": [[35, 2], [12, 8]], "shape_type": "rectangle"},
  {"label": "b", "points": [[20, 10], [24, 10]], "shape_type": "circle"},
  {"label": "c", "points": [[0, 0], [40, 20]], "shape_type": "line"}
], "imagePath": "a.jpg", "imageData": "AAAA", "imageHeight": 20, "imageWidth": 40}
---
{"version": "5.5.0", "shapes": [
  {"label": "a", "points": [[20,2],[2,8]], "shape_type": "rectangle"},
  {"label": "b", "points": [[10,10],[14,10]], "shape_type": "circle"},
  {"label": "c", "points": [[0,5],[20,15]], "shape_type": "line"}
], "imagePath": "a.png", "imageData": null, "imageHeight": 20, "imageWidth": 20}
END
    samepix in -o apart/ --annotations-output shapes/
    jq -e '.imagePath == "../apart/a.jpg"' shapes/a.json
    samepix in -o stretched/ --size 20
    jq -e '.shapes[2] | .shape_type == "polygon" and .points[0] == [12, 10] and .points[16] == [10, 14]' stretched/a.json
}

@test "rows of metadata lose the items of a box that is dropped" {
    follows metadata.jsonl --crop 20 --format png <<'END'
{"file_name": "a.jpg", "n": 1.50, "objects": {"bbox": [[1, 2, 4, 4], [12, 2, 20, 8]], "category": [0, 1], "area": [16, 160]}}
---
{"file_name": "a.png", "n": 1.50, "objects": {"bbox": [[2,2,18,8]], "category": [1], "area": [144]}}
END
    # These fit the image only as corners.
    follows metadata.jsonl --flip h <<'END'
{"file_name": "a.jpg", "objects": {"bbox": [[22, 2, 30, 8]]}}
---
{"file_name": "a.jpg", "objects": {"bbox": [[10,2,18,8]]}}
END
}

@test "the cells of a table follow, as numbers, JSON or Python" {
    follows metadata.csv --scale 0.5 --format png <<'END'
text,file_name,objects,width,height
"one, ""two""",a.jpg,"{'bbox': [[12, 2, 20, 8]], 'category': ['x']}",40,20
---
text,file_name,objects,width,height
"one, ""two""",a.png,"{'bbox': [[6,1,10,4]], 'category': ['x']}",20,10
END
    rm in/metadata.csv
    follows _annotations.csv --crop 20 <<'END'
filename;class;xmin;ymin;xmax;ymax
a.jpg;gone;1;2;5;6
a.jpg;dog;12;2;35;6
---
filename;class;xmin;ymin;xmax;ymax
a.jpg;dog;2;2;20;6
END
    stops "corners is not a number" _annotations.csv 'filename,xmin,ymin,xmax,ymax\na.jpg,n/a,2,5,6' --scale 0.5
}

@test "a sample's JSON gets the new size, in a shard too, and its shapes follow or stop it" {
    echo '{"url": "x", "width": 40, "height": 20, "original_width": 400, "face_bboxes": [[0.1, 0.1, 0.3, 0.3]]}' >in/a.json
    tar -C in -cf in.tar a.jpg a.json
    samepix in.tar -o out.tar --scale 0.5
    [[ $(tar -xOf out.tar a.json) == '{"url": "x", "width": 20, "height": 10, "original_width": 400, "face_bboxes": [[0.1, 0.1, 0.3, 0.3]]}' ]]
    follows a.json --scale 0.5 <<'END'
{"width": 400, "height": 200}
---
{"width": 400, "height": 200}
END
    follows a.json --size 40 --fit pad <<'END'
{"imgHeight": 20, "imgWidth": 40, "objects": [{"label": "road", "polygon": [[0, 0], [5, 0], [5, 5]]}]}
---
{"imgHeight": 40, "imgWidth": 40, "objects": [{"label": "road", "polygon": [[0,10],[5,10],[5,15]]}]}
END
    stops '"face_bboxes" holds shapes' a.json '{"face_bboxes": [[0.1, 0.1, 0.3, 0.3]]}' --crop 20
    stops "give --box-format" a.json '{"bbox": [2, 2, 8, 8]}' --crop 20
}

@test "a world file keeps every pixel's place on the map, and follows the image's format" {
    printf '%s\n' 10 0 0 -10 1005 1995 >in/a.jgw
    samepix in -o out/ --region 10,0,40,20 --size 15x10 --format png
    [[ $(files_in out) == "a.pgw a.png" && $(paste -sd' ' out/a.pgw) == "20 0 0 -20 1110 1990" ]]
}

@test "data.yaml and lists of images lead to the new images, and data.yaml explains the keypoints" {
    mkdir -p in/train/{images,labels}
    mv in/a.jpg in/train/images
    echo '0 0.5 0.5 0.8 0.8 0.2 0.2 0.7 0.8' >in/train/labels/a.txt
    printf '%s\n' /home/set/train/images/a.jpg data/train/images/a.jpg >in/list.txt
    follows data.yaml --flip h --format png <<'END'
# größe
path: /home/set # the root
train: ../train/images # all
val: [list.txt]
kpt_shape: [2, 2]
flip_idx: [1, 0]
names: {0: path}
---
# größe
train: train/images # all
val: [list.txt]
kpt_shape: [2, 2]
flip_idx: [1, 0]
names: {0: path}
END
    [[ $(cat out/train/labels/a.txt) == "0 0.5 0.5 0.8 0.8 0.3 0.8 0.8 0.2" ]]
    [[ $(paste -sd' ' out/list.txt) == "./train/images/a.png data/train/images/a.png" ]]
}

@test "the boxes of a record follow, and its lists lose the items of one that is dropped" {
    samepix "$REFERENCES/annotations/boxes.tfrecord" -o padded.tar --size 40 --fit pad
    field() { tar -xOf "$1" --wildcards "*.image_object_$2" | paste -sd' '; }
    [[ $(field padded.tar bbox_ymin)/$(field padded.tar bbox_ymax) == "0.35 0.35/0.55 0.55" ]]
    samepix "$REFERENCES/annotations/boxes.tfrecord" -o cropped.tfrecord --crop 20
    samepix cropped.tfrecord -o cropped.tar
    [[ $(field cropped.tar bbox_xmin)/$(field cropped.tar class_label)/$(field cropped.tar class_text) == 0.5/2/dog ]]
}

@test "panoptic segments are measured in the new PNG" {
    mkdir in/images in/panoptic
    mv in/a.jpg in/images
    cp "$REFERENCES/annotations/segments.png" in/panoptic/a.png
    jq -n '{images: [{id: 1, file_name: "a.jpg"}], annotations: [{image_id: 1, file_name: "a.png", segments_info: [
        {id: 7, bbox: [0, 0, 8, 20], area: 160}, {id: 300, bbox: [8, 4, 12, 10], area: 120}]}]}' >in/panoptic.json
    samepix in -o out/ --crop 20
    jq -e '.annotations[0].segments_info == [{id: 300, bbox: [0, 4, 10, 10], area: 100}]' out/panoptic.json
}

@test "geometry that cannot be moved is never copied stale" {
    while IFS='|' read -r name content; do
        stops "--no-companions" "$name" "$content" --scale 0.5
    done <<'END'
a.txt|Car 0.00 0 -1.58 5.01 3.33 14.12 10.12 1.65 1.67 3.64 -0.65 1.71 46.70 -1.59
a.txt|gsd:0.1\n2 2 9 2 9 8 2 8 plane 0
a.txt|2,2,9,2,9,8,2,8,Genaxis Theatre
a.txt|14,8,7,6,1,4,0,0
a.pts|version: 1\nn_points: 1\n{\n3 4\n}
a.xml|<PcGts><Coords points="1,1 5,5"/></PcGts>
faces.txt|a.jpg\n1\n4 3 12 14 0 0 0 0 0 0
via.json|{"a.jpg1": {"regions": [{"shape_attributes": {"x": 3}}]}}
results.json|[{"image_id": 1, "bbox": [2, 2, 8, 8], "score": 0.9}]
a.lines.txt|20.5 18 30.25 10 33 4
track.txt|5,5,9,9\n6,5,9,9
Label.txt|a.jpg\t[{"transcription": "x", "points": [[2, 3], [8, 3], [8, 7]]}]
people.odgt|{"ID": "a", "gtboxes": [{"fbox": [2, 3, 6, 4]}]}
t.csv|patient,x,y,width,height\na,2,3,6,4
t.csv|Landmarks\r\n\r\nimage;nose_x;nose_y\r\na.jpg;2;3
t.csv|image_id,width,height,annotation\na,40,20,30 4 70 4
t.tsv|id\tfound\na\tn01440764 2 3 8 7
t.csv|image_id,polygon\na.jpg,"POLYGON ((2 3, 8 3, 8 7, 2 3))"
t.csv|id,marks\na,"[{'x': 20, 'y': 3}]"
END
}

@test "tables of classes, features and captions are no geometry, and name the new images" {
    cp in/a.jpg in/b.jpg
    mkdir in/photos
    mv in/?.jpg in/photos
    while IFS='|' read -r name content; do
        printf %b "$content" >"in/$name"
        samepix in -o out/ --crop 20 -f png --overwrite
        cmp "out/$name" <(printf %b "${content//.jpg/.png}")
        rm "in/$name"
    done <<'END'
t.csv|id,attribute_ids\na,12 78 230 2400\nb,5 17 22\n
t.csv|id,age,weight,taken,features\na,45,80.5,2020:01:01 12:00:00,0.5 -3.25 7 9\n
t.csv|n,image,caption\r\n1,a.jpg,"In 1914, 1915, 1916, 1917 and after, the big old house stood empty"\r\n2,b.jpg,A dog\r\n
captions.txt|a.jpg#0\tA cat\nb.jpg#0\tA dog\n
END
}

@test "a copy of the EXIF data in a sample's notes loses its GPS" {
    follows a.json --scale 0.5 <<'END'
{"exif": "{\"GPS GPSLatitude\": \"[48, 51, 24]\"}", "geoData": {"latitude": 48.9}, "latitude": 1}
---
{"exif": "{}", "geoData": {}, "latitude": 1}
END
}

@test "annotations with no extension pair with their images" {
    mkdir in/{Images,Annotation}
    mv in/a.jpg in/Images/n02_7.jpg
    echo '<annotation><object><bndbox><xmin>4</xmin><ymin>4</ymin><xmax>8</xmax><ymax>8</ymax></bndbox></object></annotation>' \
        >in/Annotation/n02_7
    samepix in -o out/ --scale 0.5
    grep -q '<xmax>4</xmax>' out/Annotation/n02_7
}

@test "--resume leaves labels and descriptions that were corrected by hand" {
    echo '0 0.5 0.5 0.2 0.2' >in/a.txt
    printf 'path: .\ntrain: .\nnames: [cat]\n' >in/data.yaml
    for file in a.txt data.yaml; do
        samepix in -o out/ --flip h --overwrite
        echo '# mine' >>"out/$file"
        for _ in 1 2; do fails 1 "out/$file: it has changed since" samepix in -o out/ --flip h --resume; done
        grep -q mine "out/$file"
        rm "out/$file"
        samepix in -o out/ --flip h --resume
        touch out/a.txt
        samepix in -o out/ --flip h --resume
    done
}

@test "captions, flags, vectors and notes are no annotations" {
    while IFS='|' read -r name content; do
        printf %b "$content" >"in/$name"
        samepix in -o out/ --crop 20
        cmp "in/$name" "out/$name"
        rm -r "in/$name" out
    done <<'END'
a.txt|2 cats on 1 sofa, 0.5 m apart
a.txt|IMG_0001.jpg
a.txt|0 1 0 0 1
a.txt|0.12 0.5 0.33 0.9 0.1
a.txt|Apollo 11 20 7 1969
a.txt|Each row is a class and a box:\n\n0 0.5 0.5 0.2 0.2\n\nThe numbers are fractions.
a.json|{"viewpoint": [30, 60], "attention_mask": [1, 1, 0], "points": 12}
a.xml|<note><size>3</size></note>
END
}
