#!/usr/bin/env bats
# The rules of docs/architecture.md that a compiler cannot see.
load helpers

setup() {
    cd "$ROOT/src" || return
}

# Prints each pair of folders of which the first includes a file of the second.
folder_includes() {
    grep -rE '^#include "[a-z_/0-9]+/' --include='*.[ch]' --include='*.inc' . |
        sed -E 's|^\./(.*)/[^/]*:#include "(.*)/[^/]*".*|\1 \2|' | sort -u
}

@test "each layer includes only those below it" {
    folder_includes >"$BATS_TEST_TMPDIR/pairs"
    grep -qx 'pipeline recipe' "$BATS_TEST_TMPDIR/pairs"
    awk 'BEGIN { for (n = split("base engine codecs geometry steps recipe pipeline dataset api diagnose tools python", names); n; n--) level[names[n]] = n }
        { split($1, from, "/"); split($2, to, "/") }
        !(from[1] in level) || !(to[1] in level) || level[from[1]] < level[to[1]] { print; found = 1 }
        END { exit found }' "$BATS_TEST_TMPDIR/pairs"
}

@test "folders include each other in no cycle, but for a folder and its own parts" {
    folder_includes | awk 'index($1 "/", $2 "/") != 1 && index($2 "/", $1 "/") != 1' | tsort >/dev/null
}

# callers FUNCTION FOLDER...: the files there that call it.
callers() {
    grep -rlE "\b$1\(" --include='*.c' "${@:2}" | sort | paste -sd' '
}

@test "there is one driver, one loop over samples, one judge of a stack's shapes and one rename" {
    [[ $(callers pipeline_compute .) == "./pipeline/compute.c ./pipeline/pipeline.c" ]]
    [[ $(callers budgets_init .) == "./dataset/runner/budget.c ./dataset/runner/runner.c" ]]
    # The API's one task lends the other threads to a decoder.
    [[ $(callers parallel_for api tools dataset/{job,sinks,samples,loading}) == api/run.c ]]
    [[ $(callers outputs_join dataset api) == "dataset/sinks/spool.c dataset/sinks/stack.c" ]]
    [[ $(grep -rlE '[^_>]\brename\(' --include='*.c' .) == ./base/io/output_file.c ]]
    [[ $(grep -c '\brename(' base/io/output_file.c) == 1 ]]
}

@test "the command's resize and Python are clients of the public headers, but for diagnosis and lent generators" {
    grep -HE '^#include "' tools/resize/* python/*.[ch] | grep -v ^python/diagnose.c >"$BATS_TEST_TMPDIR/includes"
    run -0 grep -vE '"(base/|tools/(resize|common)/|python/|samepix_pipeline.h|dataset/options.h)' "$BATS_TEST_TMPDIR/includes"
    [[ $output == 'python/steps.c:#include "steps/random.h"' ]]
    [[ $(callers samepix_convert tools python) == "python/datasets.c tools/resize/command.c" ]]
}

@test "only the table of sinks names one, and only annotations/ names a format of annotations" {
    [[ $(grep -rlE '\b(sheet|tree|shard|stack|file)_sink\b' . | grep -cv ^./dataset/sinks/) == 0 ]]
    run -1 grep -rnE '#include "dataset/annotations/(yolo|coco|xml|json)' --exclude-dir=annotations .
}

@test "nothing outside the codecs asks which format a picture has" {
    run -1 grep -rnE '([=!]=|case) FORMAT_(PNG|JPEG|WEBP|TIFF)\b' --exclude-dir=codecs . ../cuda
}

@test "only dialects, and the back ends of models, name a library" {
    pattern='SAMEPIX_(PILLOW|TORCH|TORCHVISION|TF|TF1|OPENCV|ONNX)(_SIMD|_V1)?\b'
    grep -rqE "$pattern" engine/dialects
    run -1 grep -rnE "$pattern" --exclude-dir=dialects --exclude-dir=models --exclude=samepix.h . ../cuda
}
