#!/usr/bin/env bats
# How the rows of a table of labels find their images and classes.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load datasets

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir in
    for name in 0 1 2; do cp "$INPUTS/bilevel.png" in/$name.png; done
}

# labels TABLE: those of the images, in order.
labels() {
    printf %b "$1" >table.csv
    samepix in -o out.tar --labels table.csv --manifest run.jsonl --overwrite 2>messages
    column label run.jsonl
}

# refuses MESSAGE TABLE
refuses() {
    printf %b "$2" >table.csv
    fails 1 "$1" samepix in -o none.tar --labels table.csv
    [[ ! -e none.tar ]]
}

@test "pandas' row numbers are not names, and its numbered header is no row" {
    [[ $(labels ',photo_id,label\n0,2,12\n1,1,11\n2,0,10\n') == "10 11 12" ]]
    [[ $(labels 'Unnamed: 0,photo,breed\n0,2,12\n1,1,11\n2,0,10\n') == "10 11 12" ]]
    [[ $(labels ',0,1\n0,2,12\n1,1,11\n2,0,10\n') == "10 11 12" ]]
    [[ $(labels '0,1\n2,12\n1,11\n0,10\n') == "10 11 12" ]]
    [[ $(labels ',label\n2,0\n1,2\n0,1\n') == "1 2 0" ]]
    [[ $(labels 'label,photo\n1,0\n2,1\n0,2\n') == "1 2 0" ]]
    refuses "columns 1 and 2 both name the inputs" 'row,photo,label\n0,2,12\n1,1,11\n2,0,10\n'
}

@test "a class that is a number keeps it" {
    [[ $(labels '0.png,3\n1.png,10\n2.png,unknown\n' || true) == "3 10 null" ]]
    grep -q "2.png: skipped: .*'unknown' is not a whole number" messages
    refuses "some classes are numbers, such as 747" '0.png,747\n1.png,A320\n2.png,ATR\n'
    [[ $(labels '0.png,a\n1.png,0\n2.png,A\n') == "2 0 1" ]]
    refuses "differ only in letter case or punctuation" '0.png,cat\n1.png,Cat.\n2.png,dog\n'
    refuses "in how their letters are stored" '0.png,caf\xc3\xa9\n1.png,cafe\xcc\x81\n2.png,dog\n'
    refuses "could be a class, or several columns" '0.png cat 500\n1.png dog 375\n2.png dog 20\n'
}

@test "in a one-hot table, the column that holds 1 is the class" {
    [[ $(labels 'image,MEL,NV,BCC\n0,0.0,1.0,0.0\n1,1.0,0.0,0.0\n2,0.0,0.0,1.0\n') == "2 1 0" ]]
    [[ $(labels ',lesion,age,a,b\n0,0.png,30,False,True\n1,1.png,41,True,False\n2,2.png,7,True,False\n') == "1 0 0" ]]
    [[ $(labels 'image,a,b\n0,0,1\n1,1,1\n2,1,0\n' || true) == "1 null 0" ]]
    grep -q "1.png: skipped: .*not just one of its classes holds a 1" messages
    [[ $(labels 'image,a,b\n0,n/a,1\n1,1,0\n2,1,0\nTotal,2,1\n') == "1 0 0" ]]
    refuses "several columns could hold the class" 'image,a,b\n0,1,1\n1,1,1\n2,1,0\n'
}

@test "a name that leads to another file, or lies in another split, gives no label" {
    [[ $(labels 'C:\\\\photos\\\\0.png,5\nphotos/1.png,6\n/data/photos/2.png,7\n') == "5 6 7" ]]
    cp -r in other
    refuses "those of other files than the inputs" 'other/0.png,5\nother/1.png,6\n'
    mv in val
    echo train/0.png,3 >train.csv
    fails 1 "such as 'train/0.png'" samepix val -o none.tar --labels train.csv
}

@test "names pair whichever way their accents are stored" {
    mv in/0.png in/$'cafe\xcc\x81.png'
    mv in/1.png in/$'\xc3\x89.png'
    [[ $(labels 'caf\xc3\xa9.png,4\ne\xcc\x81.png,5\n2.png,6\n') == "6 4 5" ]]
}
