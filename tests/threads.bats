#!/usr/bin/env bats
# Batches whose threads have the most to contend for. `make test-threads` runs these under ThreadSanitizer.
load helpers
load datasets

TARGETS=(tree/ stack.npy 's-%02d.tar --shard-size 7' 's-%02d.tfrecord --shard-size 7')

# job FOLDER TARGET [OPTION]...
job() {
    mkdir -p "$1"
    # shellcheck disable=SC2086 # a target can be several words
    (cd "$1" && samepix ../in --size 16 --labels dirs --manifest run.jsonl -o $2 "${@:3}")
}

@test "many threads write what one does, past a bad input and with little memory" {
    make_many in 40
    truncated_jpeg in/1/bad.jpg
    for target in "${TARGETS[@]}"; do
        rm -rf one many tight
        exits 3 job one "$target" --on-error skip -j 1
        exits 3 job many "$target" --on-error skip -j 8 -v
        exits 3 job tight "$target" --on-error skip -j 8 --memory 1
        diff -r one many
        diff -r one tight
    done
}

@test "threads stop together at a bad input or a failed write, and resume together" {
    make_many in 40
    for target in "${TARGETS[@]}"; do
        rm -rf one many
        truncated_jpeg in/1/bad.jpg
        exits 1 job many "$target" --on-error stop -j 8
        cp "$INPUTS/rgb.jpg" in/1/bad.jpg
        job one "$target" -j 1
        job many "$target" --resume -j 8
        diff -r one many
    done
    fails 1 "No space left" samepix in --size 16 --format tar -o /dev/full -j 8 -q
}

@test "threads run far ahead of a slow input, and keep the order" {
    mkdir in
    samepix "$INPUTS/photo.jpg" --size 2500 -o in/0.jpg
    tee in/{100..699}.png <"$INPUTS/gray2.png" >/dev/null
    for threads in 1 3; do samepix in --size 4 -o "$threads.npy" -j "$threads"; done
    cmp 1.npy 3.npy
}

@test "threads read one shard from a pipe" {
    make_many in 40
    for format in tar tfrecord; do
        samepix in --format "$format" -j 8 | samepix --size 16 -o "$format.npy" -j 8
    done
    samepix in --size 16 -o files.npy -j 1
    cmp files.npy tar.npy
    cmp files.npy tfrecord.npy
}

@test "threads share large images, alone or in a batch" {
    samepix "$INPUTS/photo.jpg" --size 1600x1400 -o large.jpg
    for threads in 1 8; do
        samepix large.jpg --size 700 -o "alone-$threads.npy" -j "$threads"
        samepix large.jpg large.jpg --size 700 -o "batch-$threads.npy" -j "$threads"
    done
    cmp alone-{1,8}.npy
    cmp batch-{1,8}.npy
}

@test "threads share a model's large view as it is decoded" {
    samepix "$INPUTS/photo.jpg" --size 1210x900 -o large.jpg
    samepix large.jpg -o large.png
    for model in '"qwen2_vl", "max_pixels": 2000000' '"llava", "do_pad": true, "size": 1100, "crop_size": 1030' \
        '"vit", "size": [2100, 500], "resample": 0'; do
        for input in large.jpg large.png; do
            samepix "$input" --model "{\"model_type\": $model}" --region 3,5,1207,899 -j 1 >alone
            for threads in 2 8; do
                samepix "$input" --model "{\"model_type\": $model}" --region 3,5,1207,899 -j "$threads" | cmp - alone
            done
        done
    done
    head -c "$(($(wc -c <large.jpg) / 2))" large.jpg >cut.jpg
    fails 1 truncated samepix cut.jpg --model '{"model_type": "vit", "size": 1100}' -j 2 -o out.npy
}
