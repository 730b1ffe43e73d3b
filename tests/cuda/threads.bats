#!/usr/bin/env bats
# Threads that share a GPU's batches and pinned blocks. `make test-threads` runs these under ThreadSanitizer.
here=$BATS_TEST_DIRNAME
BATS_TEST_DIRNAME=$BATS_TEST_DIRNAME/.. load "$here/../helpers"
load helpers

@test "many threads share a device, with much memory and with little" {
    device_resize-emulated 150 1 8
    device_resize-emulated 150 200 8 2048
}

@test "a pool shares a pipeline on a device" {
    device_pipeline-emulated "$INPUTS/photo.jpg"
}
