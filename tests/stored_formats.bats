#!/usr/bin/env bats
# Version 1 of what samepix stores. The files in tests/stored/1 are never made again: users hold their like.
load helpers
load datasets

STORED=$ROOT/tests/stored/1

# A stamp covers an input's path, time and mode, and git keeps only the first.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$STORED"/{in,finished,interrupted} .
    find in -type f -exec chmod 644 {} + -exec touch -d @1700000000 {} +
}

# each_job FOLDER [OPTION]...: prints how many samples each job kept.
each_job() {
    local name options
    mkdir -p "$1"
    while read -r name options; do
        # shellcheck disable=SC2086 # several words
        (cd "$1" && samepix ../in --labels dirs --on-error skip --manifest "$name.jsonl" --json $options "${@:2}") |
            jq .resumed
    done <"$STORED/jobs.txt" | paste -sd' '
}

@test "manifests, resume state and shards are still written as in version 1" {
    each_job fresh
    diff -r "$STORED/finished" fresh
}

@test "finished jobs of version 1 resume with nothing to do" {
    # A tree tries its skipped input again.
    [[ $(each_job finished --resume) == "3 4 4 4" ]]
    diff -r "$STORED/finished" finished
}

@test "interrupted jobs of version 1 go on where they stopped" {
    [[ $(each_job interrupted --resume) == "2 3 3 3" ]]
    diff -r "$STORED/finished" interrupted
}

@test "shards of version 1 give back their images and labels" {
    for kind in tar tfrecord; do
        samepix finished/shard-*."$kind" --size 4 -o "$kind.npy"
        cmp "$kind.npy" finished/stack.npy
        cmp "$kind.labels.npy" finished/stack.labels.npy
    done
}
