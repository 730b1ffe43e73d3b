#!/usr/bin/env bats
# libsamepix-pipeline inside the programs of tests/hosts/. `make test-threads` runs these under ThreadSanitizer.
load helpers

PHOTO=$INPUTS/photo.jpg

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    head -c 2000 "$PHOTO" >cut.jpg
    head -c 300 "$INPUTS/rgb.png" >cut.png
    MIXED=("$PHOTO" cut.jpg "$INPUTS"/{rgba,palette}.png cut.png "$INPUTS/progressive.jpg")
}

@test "one input gives the command's bytes, as a tensor and as a file" {
    host-calls convert - preset=clip "$PHOTO" | cmp - <(samepix "$PHOTO" -q -p clip -f raw)
    host-calls convert png short=20 like=opencv@latest flip=h "$PHOTO" |
        cmp - <(samepix "$PHOTO" --short 20 -l opencv@latest --flip h -f png)
    host-calls convert - antialias=false size=9 random_region=true seed=4 like=torch mode=bilinear "$PHOTO" |
        cmp - <(samepix "$PHOTO" --no-antialias -s 9 --random-region --seed 4 -l torch -m bilinear -f raw)
}

@test "a batch gives the command's stack, and its warnings once" {
    pictures=("$INPUTS"/{gray.jpg,rgba.png,gray-alpha.png,palette.png})
    samepix "${pictures[@]}" -q -s 9 -o expected.raw
    host-calls convert - size=9 "${pictures[@]}" 2>warnings | cmp - expected.raw
    [[ $(grep -c '^alpha was dropped; color="rgba" keeps' warnings) == 1 ]]
}

@test "arrays of any strides give what their file does" {
    host-calls arrays "$INPUTS/rgb.png"
}

@test "a region and a flip can differ in each call" {
    host-calls draws "$PHOTO"
}

@test "a batch fills the caller's memory, names or skips a bad input, and can be stopped" {
    host-calls batches "$PHOTO" cut.jpg
}

@test "a header is read alone" {
    [[ $(host-calls probe cut.jpg) == "jpeg 331x250 3 0" && $(host-calls probe "$INPUTS/rotated.jpg") == *" 6" ]]
}

@test "messages name settings, not flags" {
    host-calls mistakes "$PHOTO" >messages
    diff - messages <<'END'
pillow has no mode="area"; try like="torch"
size and short exclude each other; give one
max_size needs a short that is smaller than it
size: '--short' is not a size; write WxH, N or h=H,w=W
antialias is true or false, not 'perhaps'
unknown option 'sise'; did you mean size?
the image is 331x250, past the limit of 100 pixels; raise max_pixels to allow it
pillow has no mode="area"; try library="torch"
END
}

@test "threads share a pipeline and a pool, and bad files print nothing" {
    run -0 host-manners threads "${MIXED[@]}"
    [[ -z $output ]]
}

@test "a pipeline and its pool work in a forked child" {
    TSAN_OPTIONS=die_after_fork=0 host-manners forks idle "${MIXED[@]}"
}

@test "they do so even if another thread was using them" {
    skip_if_sanitized "a sanitizer's own allocator can be left locked by such a fork"
    host-manners forks busy "${MIXED[@]}"
}

@test "the host's signals are left to it" {
    host-manners signals "${MIXED[@]}"
}

@test "the host's locale changes nothing, and is not changed" {
    localedef -i de_DE -f ISO-8859-1 "$PWD/de_DE" || skip "the locales package is not installed"
    samepix "$PHOTO" -q -p imagenet --crop 3 -f txt >expected
    printf '%s\n' "a colour for this image needs values from 0 to 255, not 255.5" 0,5 >>expected
    LOCPATH=$PWD LC_ALL=de_DE ASAN_OPTIONS=detect_leaks=0 host-manners locale "$PHOTO" | diff expected -
}

@test "the library calls nothing that prints, exits or sets the whole process" {
    skip_if_sanitized "sanitizers add symbols"
    nm --undefined-only -j "$BUILD/libsamepix-pipeline.a" >needed
    grep -qx uselocale needed
    run -1 grep -xE '_?exit|std(out|err)|(__)?v?printf(_chk)?|puts|perror|signal|sigaction|setlocale|mallopt|umask|setenv|chdir|setrlimit|pthread_atfork|atexit' needed
}
