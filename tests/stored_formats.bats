#!/usr/bin/env bats
# What released versions stored. The files in tests/stored are never made again: users hold their like.
load helpers
load datasets

# take RELEASE: a stamp covers an input's path, time and mode, and git keeps only the first.
take() {
    STORED=$ROOT/tests/stored/$1
    cp -r "$STORED"/. .
    find . -type f -not -path './finished/*' -not -path './interrupted/*' -exec chmod 644 {} + -exec touch -d @1700000000 {} +
    find finished interrupted -name '*.state' -exec touch {} +
}

# each_job FOLDER [OPTION]...: prints how many samples each job kept.
each_job() {
    local name options
    while read -r name options; do
        # shellcheck disable=SC2086 # several words
        (cd "$1" && samepix ../in --manifest "$name.jsonl" --json $options "${@:2}") | jq .resumed
    done <jobs.txt | paste -sd' '
}

# matches_stored FOLDER: a PNG may be deflated otherwise, and a manifest may have gained fields.
matches_stored() {
    local file
    for file in $(files_in "$STORED/finished"); do
        case $file in
        *.png) cmp <(samepix "$STORED/finished/$file" -f npy) <(samepix "$1/$file" -f npy) ;;
        *.jsonl) jq -se --slurpfile old "$STORED/finished/$file" '[., $old] | transpose | all(.[0] == .[0] + .[1])' "$1/$file" ;;
        *.tar) [[ $(tar -tf "$STORED/finished/$file") == "$(tar -tf "$1/$file")" ]] &&
            cmp <(samepix "$STORED/finished/$file" -s 8 -f npy -q) <(samepix "$1/$file" -s 8 -f npy -q) ;;
        *) cmp "$STORED/finished/$file" "$1/$file" ;;
        esac || { echo "differs: $file" && return 1; }
    done
}

@test "finished jobs of 1.0 resume with nothing to do" {
    take 1
    # A tree tries its skipped input again.
    [[ $(each_job finished --labels dirs --on-error skip --resume) == "3 4 4 4" ]]
    matches_stored finished
}

@test "interrupted jobs of 1.0 go on where they stopped" {
    take 1
    [[ $(each_job interrupted --labels dirs --on-error skip --resume) == "2 3 3 3" ]]
    matches_stored interrupted
}

@test "shards of 1.0 give back their images and labels" {
    take 1
    for kind in tar tfrecord; do
        samepix finished/shard-*."$kind" --size 4 -o "$kind.npy" --releases "$REFERENCE_RELEASES"
        cmp "$kind.npy" finished/stack.npy
        cmp "$kind.labels.npy" finished/stack.labels.npy
    done
}

@test "finished jobs of 1.1 resume with nothing to do" {
    take 1.1
    [[ $(each_job finished --resume --no-companions) == "5 5 5 5 5 5" ]]
    matches_stored finished
}

@test "interrupted jobs of 1.1 go on to its pixels, twice over, whatever the default release is now" {
    take 1.1
    [[ $(each_job interrupted --resume --no-companions) == "3 3 3 3 3 3" ]]
    matches_stored interrupted
    [[ $(each_job interrupted --resume --no-companions) == "5 5 5 5 5 5" ]]
    jq -se 'map(.like) | unique == ["pillow@12.3.0"]' interrupted/stack.jsonl
}

@test "a job of 1.1 that is resumed by its own command gains the captions that it left" {
    take 1.1
    each_job interrupted --resume
    cmp in/cat/a.txt interrupted/tree/cat/a.txt
    cmp in/cat/a.txt <(tar -xOf interrupted/shard-0.tar cat/a.txt)
    for file in stack.npy whole.npy whole-masks.npy whole.json model.safetensors; do
        cmp {"$STORED"/finished,interrupted}/$file
    done
}

@test "--overwrite removes what 1.1 wrote and the new run does not" {
    take 1.1
    cd finished
    samepix ../in -o shard-%d.tar --shard-size 9 --overwrite
    samepix ../in -o stack.npy --size 8 --overwrite
    [[ $(echo shard-*.tar stack*.npy) == "shard-0.tar stack.npy" ]]
}
