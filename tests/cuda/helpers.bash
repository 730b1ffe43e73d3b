# Loaded after helpers.bash by the tests that run the kernels' PTX on the emulator.
export EMULATOR_LOG=emulator.log

setup() {
    [[ -x $BUILD/tests/samepix-emulated ]] || skip "built without CUDA, so there is no PTX to run"
    cd "$BATS_TEST_TMPDIR" || return
}

# same_on_both INPUT OPTION...: leaves the log of the run on the GPU.
same_on_both() {
    rm -f emulator.log
    samepix "$@" -q -o cpu.npy --overwrite
    samepix-emulated "$@" -q -o gpu.npy --overwrite --device cuda
    cmp cpu.npy gpu.npy
}

# The first wait ends the device's test of itself.
after_self_test() {
    sed '1,/^wait$/d' emulator.log
}

# The kernels launched since then, on one line.
kernels() {
    after_self_test | awk 'NF == 6 { print $1 }' | paste -sd' '
}

launches() {
    after_self_test | grep -c "^$1 "
}

FAST_KERNELS=(tile_{rgb,digits,reals} down_{digits,sums} pick_bytes)
# shellcheck disable=SC2034 # the tests read it
ALL_KERNELS=("${FAST_KERNELS[@]}" copy_samples any_{pointwise,across,window})

# A class-per-folder tree of mixed sizes, formats and colour models.
make_dataset() {
    mkdir -p in/a in/b
    cp "$INPUTS"/{rgb,rgba,gray,gray16,palette,interlaced}.png in/a
    cp "$INPUTS"/{photo,cmyk,gray,rotated,progressive}.jpg in/b
}

# same_dataset OUTPUT OPTION...
same_dataset() {
    rm -rf cpu gpu
    mkdir cpu gpu
    samepix in "${@:2}" -q -o "cpu/$1" -j 1
    samepix-emulated in "${@:2}" -q -o "gpu/$1" -j 6 --device cuda
    [[ $(find gpu -type f -not -name '.*') ]]
    diff -r --exclude='.*' cpu gpu
}
