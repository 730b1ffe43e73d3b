#!/usr/bin/env bats
# grad, roi-align and conv-transpose.
load helpers

STORED=$REFERENCES/operators

# zeros FILE SHAPE: a float32 .npy, as in `zeros x.npy 1,3,4`.
zeros() {
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '<f4', 'fortran_order': False, 'shape': ($2,), }" > "$1"
    head -c $((4 * ${2//,/*})) /dev/zero >> "$1"
}

# stored_cases COMMAND OPTION...: every stored case gives the library's result.
stored_cases() {
    local command=$1 result=$PWD/result.npy expected tolerance rest words count=0
    shift
    cd "$STORED" || return
    while read -r expected tolerance rest; do
        read -ra words <<< "$rest"
        echo "$rest"
        "$command" "${words[@]}" "$@" -o "$result"
        tensor_near "$result" "$expected" "$tolerance"
        count=$((count + 1))
    done < cases.txt
    ((count > 30))
}

pool() {
    samepix roi-align "$STORED/features.npy" --size 3x2 --rois "$@"
}

@test "operators give the stored results of torch, torchvision, TensorFlow and mmcv" {
    stored_cases samepix
}

@test "operators give the stored results on emulated CUDA" {
    [[ -x $BUILD/tests/samepix-emulated ]] || skip "built without CUDA"
    stored_cases samepix-emulated --device cuda
}

@test "operators give the same bytes on emulated CUDA, in either order of threads" {
    [[ -x $BUILD/tests/samepix-emulated ]] || skip "built without CUDA"
    EMULATOR_LOG=launches device_operators-emulated 80
    grep -q '^operator_f32 ' launches
    grep -q '^operator_f64 ' launches
    EMULATOR_BACKWARDS=1 device_operators-emulated 24
}

@test "every CPU level gives the same bytes, and gradients pass the adjoint identity and finite differences" {
    check_operators
}

@test "roi-align reproduces mmcv's published rotation-invariant case" {
    local case=$STORED/mmcv-published
    local words=(roi-align "$case/features.npy" --rois "$case/boxes.npy" --size 2 --samples 2 --orientations 8)
    samepix "${words[@]}" -o output.npy
    tensor_near output.npy "$case/output.npy" 1e-3 absolute
    samepix "${words[@]}" --grad "$case/ones.npy" -o gradient.npy
    tensor_near gradient.npy "$case/gradient.npy" 1e-3 absolute
}

@test "roi-align reads box tables as people save them" {
    printf '1,1.5,2,6,5\n0,0,1,3,4\n' > plain.csv
    pool plain.csv -o expected.npy
    for text in '\xef\xbb\xbfBatch,X1,Y1,X2,Y2\r\n1,1.5,2,6,5\r\n\r\n0,0,1,3,4' \
        'Boxes of 2024\n\nb;x1;y1;x2;y2\n1;1,5;2;6;5;\n;;;;\n0;0;1;3;4;\n' \
        '# batch x1 y1 x2 y2\n1  1.5e0 2 6 5\n0 0 1 3 4\n' \
        'label,xmin,xmax,ymin,ymax,batch_index\n"a, b",1.5,6,2,5,1\nc,"0", 3,1,4,0\n' \
        'word,b,x1,y1,x2,y2\n#1,1,1.5,2,6,5\n# a comment\n#2,0,0,1,3,4\n' \
        'word,b,x1,y1,x2,y2\nTotal,1,1.5,2,6,5\ndue,0,0,1,3,4\n' '1,1.5,2,6,5,\n0,0,1,3,4,\n' \
        '1;1.5;2;6;5\n#1;1;1;1;1\n0;0;1;3;4\n# saved at the end of 2024\n'; do
        printf '%b' "$text" | pool - | cmp - expected.npy
    done
}

@test "roi-align refuses bad boxes, and names the cause" {
    local text cause
    while IFS='|' read -r text cause; do
        printf '%b' "$text" > boxes.csv
        fails 1 "boxes.csv: $cause" pool boxes.csv -o out.npy
    done <<'TABLE'
0,0,0,1,1\n2,0,0,1,1|box 1: the batch index is 2
-1,0,0,1,1|box 0: the batch index is -1
0.5,0,0,1,1|box 0: the batch index is 0.5
0,0,0,nan,1|line 1: 'nan' is not a finite number
0,0,0,1,1\r\n0,0,O,1,1|line 2: 'O' is not a finite number
0,0,0,1,1\n0,0,0,1,1,1|line 2: the first box has 5 columns, and this row has 6
0;0;0;1,234;1|line 1: the comma in '1,234' could mark decimals or thousands
batch,x,y,w,h\n0,0,0,1,1|line 1: the header must name
batch,cx,cy,w,h,tilt\n0,2,2,1,1,0.5|line 1: the header must name
batch,x1,y1,x2,y2,x3,y3,x4,y4\n0,0,0,2,0,2,2,0,2|line 1: the header must name two corners
0,nan,nan,nan,nan\n0,0,0,1,1|line 1: 'nan' is not a finite number
0,0,1,1|the input has several images
0,0,0,1e6,1e6|box 0: it needs 1e+12 samples
0,0,0,1e30,1|box 0: 1e+30 is too large
batch,x1,y1,x2,y2|the file holds no boxes
0,1,2,3,|line 1: column 5 is empty
name,b,x1,y1,x2,y2\na,0,0,1,3,4\nb,0,1,1,2,2\nTotal:,0,1,2,5,6\nc,0,0,0,1,1|line 4: this looks like a total
b,x1,y1,x2,y2,name\n0,0,1,3,4,a\n0,1,1,2,2,SUM\n|line 3: this looks like a total
TABLE
    [[ ! -e out.npy ]]
    fails 1 "raise --max-work" pool "$STORED/upright.npy" --max-work 10
    fails 1 "raise --max-elements" pool "$STORED/upright.npy" --max-elements 10
    fails 1 "not a multiple of --orientations 2" pool "$STORED/rotated.npy" --orientations 2
    fails 1 "needs rotated boxes" pool "$STORED/upright.npy" --orientations 5
    fails 1 "give (6, 5, 2, 3)" pool "$STORED/upright.npy" --grad "$STORED/features.npy"
}

@test "roi-align takes degrees from a flag or the header, and refuses if it may have missed them" {
    pool - --degrees -o expected.npy <<< 0,3,3,4,2,30
    printf 'batch,x,y,w,h,Angle (deg)\n0,3,3,4,2,30\n' | pool - | cmp - expected.npy
    pool - <<< 0,3,3,4,2,0.5235987755982988 2> messages | cmp - expected.npy
    [[ ! -s messages ]]
    fails 1 "add --degrees" pool - -o out.npy <<< 0,3,3,4,2,30
    pool - --no-degrees -o out.npy <<< 0,3,3,4,2,30
}

@test "roi-align cuts upright crops out of a picture" {
    printf 'cx,cy,w,h,angle\n9,9,4,4,0\n20,15,24,10,30\n' > boxes.csv
    local words=(--rois boxes.csv --size 12x5 --aligned --degrees)
    samepix roi-align "$INPUTS/rgb.png" "${words[@]}" -o new/crops/
    [[ $(echo new/crops/*) == "new/crops/rgb-0000.png new/crops/rgb-0001.png" ]]
    samepix new/crops/rgb-0001.png --format npy | cmp - "$STORED/crop.npy"
    fails 1 "add --overwrite" samepix roi-align "$INPUTS/rgb.png" "${words[@]}" -o new/crops
    samepix roi-align "$INPUTS/rgb.png" "${words[@]}" -o new/crops --overwrite
    touch new/crops/rgb-0002.png
    fails 1 "would stay among the new ones" samepix roi-align "$INPUTS/rgb.png" "${words[@]}" -o new/crops --overwrite
    fails 2 "name a folder" samepix roi-align "$INPUTS/rgb.png" "${words[@]}" -o one.png
    fails 2 "crops are cut from a picture" pool "$STORED/upright.npy" -o crops/
}

@test "crops keep a TIFF's floats and the orientation tag, and say once what was lost" {
    printf '2,3,10,9\n0,0,8,6\n' > boxes.csv
    local words=(--rois boxes.csv --size 8x6 --aligned) floats=$ROOT/tests/formats/read/float32.tif
    fails 0 "blended onto white" samepix roi-align "$INPUTS/rgba.png" "${words[@]}" --format jpg -o crops/
    samepix roi-align "$INPUTS/rotated.jpg" "${words[@]}" -o crops/
    [[ $(orientations crops/rotated-0000.jpg) == "6 6 6" ]]
    [[ $(samepix --version) != *"libtiff not built"* ]] || skip "built without libtiff"
    samepix roi-align "$floats" "${words[@]}" -o crops/
    samepix crops/float32-0000.tif -f npy | cmp - <(samepix "$floats" --region 2,3,10,9 -f npy)
}

@test "a crop of whole pixels copies them, for every kind of picture" {
    echo 2,3,10,9 > box.csv
    for name in gray.png gray16.png rgb16.png rgba.png palette.png rgb.jpg cmyk.jpg; do
        samepix roi-align "$INPUTS/$name" --rois box.csv --size 8x6 --aligned -o crop.png
        local color=keep
        [[ $name != palette.png ]] || color=rgb
        samepix "$INPUTS/$name" --box 2,3,10,9 --size 8x6 --mode nearest --color $color -o expected.npy
        samepix crop.png --color $color --format npy | cmp - expected.npy
    done
}

@test "conv-transpose refuses shapes that do not go together, and names the mismatch" {
    local x w b status options cause words
    while IFS='|' read -r x w b status options cause; do
        zeros x.npy "$x" && zeros w.npy "$w" && zeros b.npy "$b"
        read -ra words <<< "$options"
        fails "$status" "$cause" samepix conv-transpose x.npy --weight w.npy --bias b.npy "${words[@]}" -o y.npy
    done <<'TABLE'
1,3,4,3|5,4,2,2|5|1|--stride 3 --pad 2|the input channels differ
2,3,4,3|3,5,2,2,1|5|1|--stride 3 --pad 2|the ranks differ
1,3,4,3|3,5,2,2|6|1||the bias has shape (6,)
1,3,2,6,3|3,2,1,3,2|2|1|--stride 2 --pad 2,0,1|axis 0 is negative, -1
1,3,2,6,3|3,2,1,3,2|2|1|--stride 2 --pad 2,0,1 --outsize -1,13,4|axis 0 is negative, -1
2,3,4|3,5,1|5|1|--outsize 5|the output size 5 along spatial axis 0 is inconsistent
1,3,4,3|3,5,2,2|5|2|--stride 1,1,1|--stride has 3 values, but the input has 2 spatial axes
1,3,4,3|3,5,2,2|5|2|--pad 1,1,1,1|--pad has 4 values
1,3,4,3|3,5,2,2|5|2|--stride 0|--stride cannot be 0
1,3,4,3|3,5,2,2|5|2|--output-padding 1|must be smaller than the stride or the dilation
1,3,4,3|3,5,2,2|10|1|--groups 2|not a multiple of --groups 2
1,3,4,3|3,5,2,2|5|1|--stride 2000000000|raise --max-elements
1,1,900,900|1,1,900,900|1|1||raise --max-work
TABLE
    [[ ! -e y.npy ]]
}

@test "grad checks its request, and keeps its input" {
    cp "$STORED/grad-a.npy" g.npy
    fails 2 "--input-size" samepix grad g.npy -o dx.npy
    fails 1 "the gradient is 16x8, but these options resize 6x4 to 12x8" samepix grad g.npy --input-size 6x4 --scale 2
    fails 1 "--max-pixels" samepix grad g.npy --input-size 100000 -o dx.npy
    fails 2 "the result is a tensor" samepix grad g.npy --input-size 6x4 -o dx.png
    fails 2 "the output is an input" samepix grad g.npy --input-size 6x4 -o g.npy
    cmp g.npy "$STORED/grad-a.npy"
}

@test "bad data from a pipe is blamed on standard input, though the output is a pipe too" {
    fails 1 "standard input: not a .npy file" samepix grad --input-size 4 <<< junk
}

@test "grad prints text, with zeros for the pixels that a resize skips" {
    run samepix grad "$STORED/mmcv-published/ones.npy" --input-layout chw --input-size 4x2 -l torch -f txt
    [[ ${lines[0]} == "1 0 1 0" && ${lines[1]} == "1 0 1 0" ]]
}

@test "roi-align refuses a table of several pictures' boxes" {
    local folder
    folder=$(printf 'long/%.0s' {1..20})
    printf 'File name,xmin,ymin,xmax,ymax\n' > boxes.csv
    printf '%s,1,2,30,40\n' "$folder"{a,a}.jpg >> boxes.csv
    samepix roi-align "$INPUTS/photo.jpg" -r boxes.csv -s 4 -o one.npy
    echo "${folder}b.jpg,1,2,30,40" >> boxes.csv
    fails 1 "boxes.csv: line 4: this box is in" samepix roi-align "$INPUTS/photo.jpg" -r boxes.csv -s 4 -o crops/
    [[ ! -e crops ]]
}
