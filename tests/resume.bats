#!/usr/bin/env bats
# Interrupted batches.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load datasets

TARGETS=(tree/ stack.npy stack.safetensors 's-%02d.tar --shard-size 5' 's-%02d.tfrecord --shard-size 5')

# job FOLDER TARGET [OPTION]...: replaces the shell that calls it.
job() {
    mkdir -p "$1"
    cd "$1" || return
    # shellcheck disable=SC2086 # a target can be several words
    exec env --default-signal=INT samepix --files-from ../list --size 60 --labels dirs --manifest run.jsonl --json -o $2 "${@:3}"
}

unbroken() {
    rm -rf whole broken
    (job whole "$@")
}

only_whole_files_are_visible() {
    local name
    for name in $(files_in broken); do
        cmp "broken/$name" "whole/$name"
    done
}

resumes_with() {
    (job broken "$2" --resume -j 3) >totals
    jq -e ".resumed | $1" totals
    diff -r whole broken
}

# start_and_hold TARGET [THREADS]: holds a run at its 13th file, by making that a pipe with the same name while the run lasts.
start_and_hold() {
    held=$(find in -type f | LC_ALL=C sort | sed -n 13p)
    mv "$held" held
    mkfifo "$held"
    (job broken "$1" -j "${2:-2}") &
    running=$!
    exec 8>"$held"
    until (($(cat broken/.samepix-*.state broken/tree/.samepix-*.state 2>/dev/null | grep -c '"type": "u8"') >= 12)); do
        sleep 0.01
    done
}

release() {
    exec 8>&-
    mv held "$held"
}

# A list, because a walk passes over pipes.
make_listed() {
    make_many in 20
    find in -type f | LC_ALL=C sort | sed 's,^,../,' >list
}

@test "after SIGKILL or Ctrl-C no partial file is visible, and --resume gives the same bytes" {
    make_listed
    for target in "${TARGETS[@]}"; do
        for signal in KILL INT; do
            unbroken "$target"
            # A second thread would finish the other files, and leave Ctrl-C nothing to stop.
            start_and_hold "$target" "$([[ $signal == KILL ]] && echo 2 || echo 1)"
            kill "-$signal" "$running"
            [[ $signal == KILL ]] || cat held >&8
            release
            status=0
            wait "$running" || status=$?
            ((status == 128 + $(kill -l "$signal")))
            only_whole_files_are_visible
            resumes_with '. >= 12' "$target"
        done
    done
}

@test "two runs cannot write one output, or one manifest" {
    make_listed
    start_and_hold stack.npy
    exits 1 job broken stack.npy --resume
    same_output=$stderr
    exits 1 job broken other.npy
    kill -KILL "$running"
    release
    [[ $same_output == *"stack.npy.state: another samepix is writing"* ]]
    [[ $stderr == *"run.jsonl.partial: another samepix is writing"* ]]
}

@test "a full disk fails the run, and --resume gives the same bytes" {
    make_listed
    for target in "${TARGETS[@]}"; do
        unbroken "$target"
        status=0
        (ulimit -f "$([[ $target == stack* ]] && echo 60 || echo 5)" && job broken "$target") 2>messages || status=$?
        ((status == 1))
        grep -q "cannot write: File too large" messages
        only_whole_files_are_visible
        resumes_with '. < 20' "$target"
    done
}

@test "--resume redoes changed, added and removed inputs and missing outputs, and no more" {
    for target in "${TARGETS[@]}"; do
        rm -rf in broken
        make_listed
        (job broken "$target")
        resumed=$( (job broken "$target" --resume) | jq .resumed)
        ((resumed == 20))
        cp "$INPUTS/gray.png" in/2/113-rgb.png
        cp "$INPUTS/gray.png" in/2/999.png
        sed -i '$a ../in/2/999.png' list
        [[ $target == tree/ ]] || sed -i /116/d list
        [[ $target == stack* ]] || rm "broken/$(files_in broken | cut -d' ' -f2)"
        rm -rf whole
        (job whole "$target")
        case $target in
        tree/) resumes_with '. == 18' "$target" ;;
        stack*) resumes_with '. == 0' "$target" ;;
        *) resumes_with '. == 10' "$target" ;;
        esac
    done
}

@test "--resume refuses changed settings, but not another CPU level or thread count" {
    make_listed
    (job out tree/)
    for change in "--size 61" "--mode box" "--quality 80" "--fill 3" "--crop 9" "--shuffle 1" "--format png" --strip; do
        # shellcheck disable=SC2086 # two words
        exits 2 job out tree/ --resume $change
        [[ $stderr == *"the settings have changed: ${change% *} was"* ]]
    done
    (job out tree/ --resume --isa scalar -j 5 --memory 10) | jq -e '.resumed == 20'
}

@test "a torn last line of the state is dropped, and a later version is refused" {
    make_listed
    unbroken tree/
    cp -a whole broken
    truncate -s -20 broken/tree/.samepix-tree.state
    resumes_with '. == 19' tree/
    sed -i '1s/"version": 2/"version": 3/' broken/tree/.samepix-tree.state
    exits 1 job broken tree/ --resume
    [[ $stderr == *"from a later samepix"* ]]
}

@test "a mended input is taken up by --resume" {
    make_listed
    for target in tree/ 's-%02d.tar --shard-size 5'; do
        cp "$INPUTS/photo.jpg" in/1/100-photo.jpg
        rm -rf broken whole
        truncated_jpeg in/1/100-photo.jpg
        exits 3 job broken "$target"
        exits 3 job broken "$target" --resume
        cp "$INPUTS/photo.jpg" in/1/100-photo.jpg
        (job whole "$target")
        resumes_with '. >= 15' "$target"
    done
}

@test "a part with other settings is refused, and outputs that changed behind the state are made again" {
    make_listed
    for target in tree/ 'x-%d.npy --shard-size 10'; do
        unbroken "$target"
        (job broken "$target")
        exits 2 job broken "$target" --resume --mode nearest --part 0/2
        [[ $stderr == *"the settings have changed: --mode"* ]]
        (job broken "$target" --overwrite --mode nearest --part 0/2)
        rm broken/{,tree/}.samepix-*-of-2.state || true
        resumes_with '. <= 15 and . >= 10' "$target" 2>messages
        grep -q "warning: it had changed since it was written" messages
        # Neither the size nor the time shows this one.
        file=broken/$(files_in broken | cut -d' ' -f3)
        touch -r "$file" time
        patch_byte "$file" 130
        touch -r time "$file"
        resumes_with '. < 20' "$target"
        touch "$file"
        resumes_with '. == 20' "$target"
    done
}

# goes_on: lets a held run go on, and waits for it.
goes_on() {
    cat held >&8
    release
    status=0
    wait "$running" || status=$?
}

@test "an input that vanishes stops the run, and --resume takes it up again" {
    make_listed
    target='s-%02d.tar --shard-size 5'
    unbroken "$target"
    start_and_hold "$target" 1
    mv in/2 away
    goes_on
    mv away in/2
    ((status == 1))
    resumes_with '. >= 10' "$target"
    # One that was away from the start is a bad input, until it is back.
    mv in/2 away
    exits 3 job broken "$target" --overwrite
    mv away in/2
    resumes_with '. >= 10' "$target"
}

@test "a lack of descriptors skips nothing" {
    skip_if_sanitized "sanitizers need descriptors of their own"
    make_listed
    target='s-%02d.tar --shard-size 5'
    unbroken "$target"
    for limit in {5..12}; do
        rm -rf broken
        status=0
        (exec 3>&- 4>&- && ulimit -n "$limit" && job broken "$target" -j 4) || status=$?
        ((status <= 1))
        resumes_with '. >= 0' "$target"
    done
}

@test "a run fails if its outputs are removed, or an array that it reads is replaced" {
    make_listed
    start_and_hold tree/ 1
    rm -r broken/tree/0
    goes_on
    ((status == 1))
    rm -r broken
    mkdir in/3
    cp "$INPUTS/batch.npy" in/3/rows.npy
    echo ../in/3/rows.npy >>list
    start_and_hold 's.tar' 1
    cp "$INPUTS/batch.npy" new.npy
    mv new.npy in/3/rows.npy
    goes_on
    [[ $status == 1 && ! -e broken/s.tar ]]
}

@test "runs share a tree while their outputs do not overlap" {
    make_listed
    start_and_hold tree/ 1
    cp "$INPUTS/rgb.png" extra.png
    samepix extra.png "$INPUTS/gray.png" -o broken/tree/ --size 8
    exits 1 job broken tree/ --overwrite --part 1/2
    overlapping=$stderr
    goes_on
    [[ $status == 0 && $overlapping == *"another samepix is writing this output"* ]]
    find in -type f -print0 | xargs -0 -P4 -n2 samepix -o flat/ --size 8 -q
    [[ $(find flat -mindepth 1 -not -name .samepix-tree.state | wc -l) == 20 ]]
}

@test "a file system that only appends takes any output in which no row is skipped" {
    skip_if_sanitized "it preloads a library"
    cc -D_GNU_SOURCE -shared -fPIC "$ROOT/tests/faults/append_only.c" -o append_only.so -ldl
    make_many in 6
    on_mount() { LD_PRELOAD=$PWD/append_only.so samepix in --size 8 --labels dirs "$@"; }
    for target in s.npy s.tar tree/; do
        samepix in --size 8 --labels dirs -o "disk/$target"
        on_mount -o "mount/$target" --manifest "mount/run-${target%/}.jsonl" --resume
        on_mount -o "mount/$target" --manifest "mount/run-${target%/}.jsonl" --resume --json | jq -e '.resumed == 6'
    done
    diff -r -x 'run-*' -x '*.state' disk mount
    # What a killed run leaves cannot be added to.
    touch mount/.samepix-{run-s.npy.jsonl,s.npy}.partial
    on_mount -o mount/s.npy --manifest mount/run-s.npy.jsonl --resume
    diff -r -x 'run-*' -x '*.state' disk mount
    : >in/0/empty.png
    exits 1 on_mount -o mount/gaps.npy --on-error skip
    [[ ${stderr_lines[0]} == *"warning: this file system only appends"* && ! -e mount/gaps.npy ]]
}
