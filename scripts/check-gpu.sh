#!/bin/bash
# Checks and times samepix on a real GPU. Run the copy in the folder that `make static` makes.
# Exits with 1 if a check fails. Speed is only reported.
#
#   CASES              random cases (6000)
#   BATCH              images in the timed batch (256)
#   COMPUTE_SANITIZER  its path, if it is not on PATH or in /usr/local/cuda/bin
#   PYTHON             an interpreter that has torch with CUDA (python3)
set -u
cd "$(dirname "$0")" || exit 1
[[ -x samepix ]] || { echo "run 'make static', then build/static/check-gpu.sh" >&2 && exit 2; }
CASES=${CASES:-6000} BATCH=${BATCH:-256} PYTHON=${PYTHON:-python3}
sanitizer=$(PATH=$PATH:/usr/local/cuda/bin command -v "${COMPUTE_SANITIZER:-compute-sanitizer}")
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
passed=0 failed=0 skipped=0

# check COMMAND...: leaves what it printed in $work/output.
check() {
    local start=$SECONDS status=0
    "$@" >"$work/output" 2>&1 || status=$?
    if ((!status)); then
        echo "ok      $* ($((SECONDS - start)) s)"
        passed=$((passed + 1))
        return 0
    fi
    echo "FAILED  $* (status $status)"
    tail -n 20 "$work/output"
    failed=$((failed + 1))
    return 1
}

skip() {
    echo "skipped $1"
    skipped=$((skipped + 1))
}

same_on_both() {
    ./samepix "$@" -q --overwrite -o "$work/cpu.npy" &&
        ./samepix "$@" -q --overwrite -o "$work/gpu.npy" --device cuda && cmp "$work/cpu.npy" "$work/gpu.npy"
}

check_results() {
    local -x SAMEPIX_CUDA_GUARDS=1
    for program in ./device_*; do
        check "$program"
    done
    check ./device_resize "$CASES" 10000 16
    check ./device_resize $((CASES / 4)) 100000 8 256
    for preset in imagenet clip clean-fid yolo; do
        check same_on_both photo.jpg rgba.png --preset $preset
    done
    check same_on_both photo.jpg --size $((BATCH * 24))x$((BATCH * 16)) --mode lanczos
    mv "$work/cpu.npy" "$work/large.npy"
    check same_on_both "$work/large.npy" --size $((BATCH * 3))x$((BATCH * 2))
    check same_on_both "$work/large.npy" --size $((BATCH * 3))x$((BATCH * 2)) --like tf --antialias
}

check_with_sanitizer() {
    [[ $sanitizer ]] || { skip "compute-sanitizer: not found" && return; }
    local run=(timeout 40 "$sanitizer" --error-exitcode 1 --report-api-errors no --tool)
    check "${run[@]}" memcheck ./device_operators
    check "${run[@]}" memcheck ./device_paths newest
    check "${run[@]}" memcheck ./device_resize
    check "${run[@]}" racecheck ./device_resize 120
    check "${run[@]}" synccheck ./device_resize 120
}

report_timings() {
    check ./gpu_benchmark "$BATCH" || return
    cp "$work/output" "$work/timings"
    if ! "$PYTHON" -c 'import torch; assert torch.cuda.is_available()' 2>/dev/null; then
        skip "torch: $PYTHON has none with CUDA"
    elif check "$PYTHON" torch_on_gpu.py "$BATCH"; then
        cat "$work/output" >>"$work/timings"
    fi
    echo "$BATCH RGB images, 1920x1080 to 224x224, antialiased bicubic"
    awk '
        function ratio(text, value) { printf "%-44s %6.2f\n", text, value }
        /^#/ { print }
        NF == 3 && $2 + 0 > 0 {
            ms[$1] = $2
            rate[$1] = $3 / $2 / 1e6
            printf "%-26s %10.3f ms %9.1f GB/s\n", $1, $2, rate[$1]
        }
        END {
            ours = "pillow-u8-kernels"
            theirs = "interpolate-f32-kernels"
            if (theirs in ms) {
                ratio("u8 kernels, times as fast as interpolate", ms[theirs] / ms[ours])
                ratio("f32 kernels, times as fast as interpolate", ms[theirs] / ms["torch-f32-kernels"])
            }
            ratio("kernels, share of copy bandwidth", rate[ours] / rate["copy-device"])
            ratio("with transfers, share of upload bandwidth", rate["pillow-u8-transfers"] / rate["copy-upload"])
        }' "$work/timings"
}

./samepix --version | grep '^samepix\|^CUDA'
if check same_on_both photo.jpg --size 64; then
    check_results
    check_with_sanitizer
    report_timings
fi
echo "$passed passed, $failed failed, $skipped skipped, in $SECONDS s"
((!failed))
