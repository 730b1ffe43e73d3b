# Shared by the tests of batches.
# shellcheck disable=SC2034 # the tests read it
DATASETS=$REFERENCES/datasets

# The class folders that the stored results of ImageFolder were made from.
make_classes() {
    local source name
    while read -r source name; do
        mkdir -p "$1/$(dirname "$name")"
        cp "$INPUTS/$source" "$1/$name"
    done <"$DATASETS/classes.txt"
}

# make_many FOLDER COUNT: files of several kinds, numbered from 100, in three classes.
make_many() {
    local kinds=(photo.jpg rgb.png gray.jpg rgba.png) index
    mkdir -p "$1"/{0,1,2}
    for ((index = 100; index < 100 + $2; index++)); do
        cp "$INPUTS/${kinds[index % 4]}" "$1/$((index % 3))/$index-${kinds[index % 4]}"
    done
}

truncated_jpeg() {
    head -c 1500 "$INPUTS/photo.jpg" >"$1"
}

# The visible files of a folder, on one line.
files_in() {
    (cd "$1" && find . -type f -not -name '.samepix-*' | LC_ALL=C sort | cut -b3- | paste -sd' ')
}

# All that a test's folder holds, hidden files too, on one line.
entries() {
    find . -mindepth 1 -maxdepth 1 -not -name 'separate-stderr-*' -printf '%P\n' | LC_ALL=C sort | paste -sd' '
}

# column FIELD MANIFEST: the field of every line, on one line.
column() {
    jq -r ".$1" "$2" | paste -sd' '
}

# exits STATUS COMMAND...
exits() {
    run "-$1" --separate-stderr "${@:2}"
}

# patch_byte FILE OFFSET
patch_byte() {
    printf '\252' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}
