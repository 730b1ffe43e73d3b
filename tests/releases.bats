#!/usr/bin/env bats
# How a release is chosen. references.bats holds each one's pixels against the real library's.
# shellcheck disable=SC2030,SC2031 # each test sets its own environment
load helpers

# It loses height and gains width, so Pillow 13 runs its vertical pass first.
resize() {
    samepix "$INPUTS/rgb.png" -s 70x20 -f npy "$@"
}

# reproduces TEXT OPTION...: explain names this library and release.
reproduces() {
    local expected=$1 found
    shift
    found=$(samepix explain -s 9 -q --json "$@" | jq -r '"\(.library) \(.library_version)"')
    [[ $found == "$expected" ]] || { echo "$*: $found, not $expected" && false; }
}

# environment FOLDER NAME-RELEASE...
environment() {
    local folder=$1 package
    shift
    for package; do mkdir -p "$folder/$package.dist-info"; done
}

@test "a prefix means its newest known release" {
    while read -r like expected; do reproduces "$expected" --like "$like"; done <<'END'
pillow pillow 13.0.0
PIL@13 pillow 13.0.0
pillow@10 pillow 10.4.0
pillow@11.2 pillow 11.2.1
pillow@10.0.0 pillow 10.0.0
torch@2.1.0+cu118 torch 2.1.0
opencv@4 opencv 4.14.0
cv2@4.13.0.92 opencv 4.13.0
onnx@latest onnx 1.32.0
pillow-simd@9.0.0.post1 pillow-simd 9.0.0
END
}

@test "an unknown release gets a warning, and an old or misspelt one is refused" {
    resize --like pillow@13 >expected
    fails 0 "pillow 14.2.0 is newer than any release" resize --like pillow@14.2 -o out.npy
    cmp out.npy expected
    fails 2 "pillow 8.4.0 is older than any release that samepix knows: 9.2-" resize --like pillow@8.4
    for release in "" x 13x 13..0 -1 0 1000 13@13; do fails 2 "is no release" resize --like "pillow@$release"; done
}

@test "a mode needs a release that has it" {
    fails 2 "pillow 12.3.0 has no --mode mks2021; try --like pillow@13.0" resize --like pillow@12 --mode mks2021
    fails 2 "torch 2.11.0 has no --mode lanczos3" resize --like torch@2.11 --mode lanczos --antialias
    fails 1 "cannot filter 16-bit" samepix "$INPUTS/gray16.png" -s 9 --like pillow@10 -o out.png
    reproduces "torch 2.16.0" --mode inter-area
    environment venv/lib/python3.11/site-packages pillow-11.3.0
    VIRTUAL_ENV=venv reproduces "pillow 13.0.0" --mode mks2021
    VIRTUAL_ENV=venv fails 2 "pillow 11.3.0 has no --mode mks2021" resize --like pillow --mode mks2021
}

@test "a bare name means the active environment's release, else the newest, and nothing is said" {
    environment venv/lib/python3.11/site-packages pillow-12.3.0 tensorflow-1.15.0
    environment conda/lib/python3.12/site-packages pillow-10.4.0 torch-2.4.1
    run ! cmp -s <(resize --like pillow@12.3) <(resize --like pillow@13)
    cmp <(resize 2>&1) <(resize --like pillow@13)
    export CONDA_PREFIX=$PWD/conda VIRTUAL_ENV=$PWD/venv
    cmp <(resize 2>&1) <(resize --like pillow@12.3)
    cmp <(resize --like torch 2>&1) <(resize --like torch@latest)
    reproduces "pillow 13.0.0" --releases latest
    reproduces "pillow 11.3.0" --like pillow@11
    cmp <(resize --compute f64) <(resize --compute f64 --like torch --mode bicubic)
    fails 2 "tf 1.15.0 is older than any release that samepix knows, and the Python environment has it" resize --like tf
    VIRTUAL_ENV='' reproduces "pillow 10.4.0"
    VIRTUAL_ENV=gone reproduces "pillow 13.0.0"
    SAMEPIX_PYTHON_PATH=gone::conda/lib/python3.12/site-packages:venv/lib/python3.11/site-packages reproduces "pillow 10.4.0"
    resize -v -o out.npy 2>&1 | grep -F pillow@12.3.0
    samepix explain -s 9 | grep -F pillow@12.3.0
    resize -o again.npy --manifest run.jsonl
    jq -e '.like == "pillow@12.3.0"' run.jsonl
}

@test "a virtual environment may see its Python's own packages" {
    environment base/lib/python3.11/site-packages pillow-9.4.0 torch-2.4.1
    environment venv/lib/python3.11/site-packages torch-2.7.1
    mkdir base/bin
    export VIRTUAL_ENV=$PWD/venv HOME=$PWD
    printf 'home = %s\ninclude-system-site-packages = false\n' "$PWD/base/bin" >venv/pyvenv.cfg
    reproduces "pillow 13.0.0"
    sed -i s/false/true/ venv/pyvenv.cfg
    reproduces "pillow 9.4.0"
    reproduces "torch 2.7.1" --like torch
}

@test "of two builds that install one module, the module tells which came last" {
    environment site pillow-11.3.0 Pillow_SIMD-9.5.0.post1 opencv_python-4.8.1.78 opencv_python_headless-4.11.0.86
    fails 2 "has both pillow and pillow-simd" resize --releases site
    fails 2 "two releases of opencv-python" resize --releases site --like opencv
    mkdir site/PIL site/cv2
    echo 'opencv_version = "4.8.1.78"' >site/cv2/version.py
    reproduces "opencv 4.8.1" --releases site --like opencv
    echo '__version__ = "11.3.0"' >site/PIL/_version.py
    reproduces "pillow 11.3.0" --releases site
    echo '__version__ = "9.5.0.post1"' >site/PIL/_version.py
    reproduces "pillow-simd 9.5.0" --releases site
}

@test "a release whose pixels depend on its CPU says so" {
    fails 0 "torchvision-v1 gives those with AVX-512" resize --like torchvision@0.23 -o out.npy
    fails 0 "OPENCV_IPP=avx2" resize --like opencv@4.14 --compute f32 -s 300x20 -o out.npy
    [[ -z $(resize --like opencv@4.14 --compute f32 -s 40x20 2>&1 >/dev/null) ]]
    fails 0 "its pixels on AMD's" samepix "$INPUTS/rgba.png" --like pillow-simd -s 20 -o out.png
    for options in @0.24 -v1@0.23 "@0.23 -m bicubic" "@0.23 --compute f32"; do
        # shellcheck disable=SC2086 # the options are separate words
        [[ -z $(resize --like torchvision$options 2>&1 >/dev/null) ]]
    done
}

@test "Pillow-SIMD reduces each of many channels as it does a grey image" {
    for channels in 1 6; do
        printf '\223NUMPY\1\0\166\0%-117s\n' "{'descr': '|u1', 'fortran_order': False, 'shape': ($channels, 47, 10)}" >in.npy
        head -c $((2000 + channels * 470)) "$INPUTS/photo.jpg" | tail -c +2001 >>in.npy
        samepix in.npy --input-layout chw --layout chw --like pillow-simd -s 9x7 --reducing-gap 2 -o $channels.raw
    done
    cmp -n 63 1.raw 6.raw
}

@test "--releases reads a virtual, a conda and a Windows environment" {
    environment venv/lib/python3.11/site-packages Pillow-9.5.0 opencv_python_headless-4.7.0.72 numpy-1.26.4
    ln -s lib venv/lib64
    environment windows/Lib/site-packages pillow-13.0.0 tensorflow_cpu-2.15.0.post1 onnxruntime_gpu-1.27.0
    reproduces "pillow 9.5.0" --releases venv
    reproduces "opencv 4.7.0" --releases venv/lib/python3.11/site-packages --like opencv
    reproduces "tf1 2.15.0" --releases windows --like tf1
    reproduces "onnx 1.27.0" --releases windows --like onnx
    reproduces "pillow 11.3.0" --releases windows --like pillow@11
    cmp <(resize --releases windows) <(resize --like pillow@13)
    cmp <(resize --releases windows --preset imagenet --crop none) <(resize --like pillow@13 --preset imagenet --crop none)
}

@test "--releases reads requirements as people write them" {
    mkdir sub
    echo 'pillow==11.1.0' >sub/base.txt
    while read -r text; do
        printf '%b' "$text" >list.txt
        reproduces "pillow 11.1.0" --releases list.txt
    done <<'END'
\xef\xbb\xbfPillow == 11.1.0\r\n\r\nnumpy>=2\r\n
# pillow==9.5.0\n--extra-index-url x\npillow[webp]==11.1.0 ; os_name == "posix"  # pinned
pillow==11.1.0 \\\n    --hash=sha256:00\npillow-heif==1.0.0\npillow>=9
pillow==11.1.*
Package Version\n------- -------\npillow  11.1.0
dependencies:\n  - pillow=11.1.0=py311_0
pillow @ file:///a-b/pillow-11.1.0-cp311-cp311-linux_x86_64.whl
-r sub/base.txt
END
}

@test "an environment's Pillow-SIMD and its torch under torchvision count" {
    echo 'Pillow-SIMD==9.5.0.post1' >simd.txt
    reproduces "pillow-simd 9.5.0" --releases simd.txt --preset imagenet
    printf '%s\n' torch==2.14.1 torchvision==0.29.2 >old-torch.txt
    gray() { samepix "$INPUTS/photo.jpg" --color gray --compute f32 --no-antialias -s 101x77 -f npy "$@"; }
    cmp <(gray --like torchvision --releases old-torch.txt) <(gray --like torchvision@0.28)
    cmp <(gray --like torchvision@0.29+torch@2.14) <(gray --like torchvision@0.28)
    run ! cmp -s <(gray --like torchvision@0.29) <(gray --like torchvision@0.28)
}

@test "torchvision 0.16 does not antialias by default" {
    cmp <(resize --like torchvision@0.16) <(resize --like torchvision@0.17 --no-antialias)
    run ! cmp -s <(resize --like torchvision@0.16) <(resize --like torchvision@0.17)
}

@test "what an environment leaves open is refused, and only for the library that is used" {
    printf '%s\n' 'torch>=2' opencv-python==4.8.1.78 opencv-python-headless==4.11.0.86 tensorflow==1.15.0 >list.txt
    reproduces "pillow 13.0.0" --releases list.txt
    fails 2 "lists torch without one exact release" resize --releases list.txt --like torch
    fails 2 "two releases of opencv-python" resize --releases list.txt --like opencv
    fails 2 "tf 1.15.0 is older" resize --releases list.txt --like tf
    printf '%s\n' pillow==13.0.0 pillow-simd==9.5.0.post1 >both.txt
    fails 2 "choose with --like pillow@13.0.0 or --like pillow-simd@9.5.0" resize --releases both.txt -o out.npy
}

@test "--releases refuses what is no environment" {
    mkdir empty
    echo numpy==2.0.0 >other.txt
    echo '-r loop.txt' >loop.txt
    fails 2 "empty: is no Python environment" resize --releases empty
    fails 2 "other.txt: has none of the libraries" resize --releases other.txt
    fails 2 "cannot follow '-r loop.txt'" resize --releases loop.txt
    fails 2 "not a list of requirements" resize --releases "$INPUTS/rgb.png"
    run ! resize --releases absent
    [[ $output == *"absent: cannot open"* ]]
}

@test "a run resumes only under its own release" {
    mkdir in
    cp "$INPUTS/rgb.png" in
    environment venv/lib/python3.11/site-packages pillow-12.3.0
    VIRTUAL_ENV=venv samepix in -s 70x20 -q -o bare/
    samepix in -s 70x20 -q -o bare/ --resume --like pillow@12.3
    fails 2 "pillow@13.0.0" samepix in -s 70x20 -q -o bare/ --resume --releases latest
}

@test "libraries lists ranges that hold each release once" {
    samepix libraries | grep -q "same pixels: 9.2-10.4, 11.0-12.1, 12.2, 12.3, 13.0"
    samepix libraries --json | jq -e 'all(.libraries[]; [.ranges[].releases[] | split(".") | map(tonumber)] | . == unique)'
    samepix libraries --json | jq -e 'all(.libraries[]; .library_version == .ranges[-1].releases[-1])'
}

@test "compare names the cause between releases" {
    samepix compare "$INPUTS/rgb.png" -s 70x20 --like pillow@12.3,pillow@13 --json |
        jq -e '[.results[1].causes[].text] ==
            ["pillow 13.0.0 and 12.3.0 differ in which pass runs first", "pillow@13 runs the vertical pass first"]'
    samepix compare --pattern zone-plate --pattern-size 20 -s 26 -m nearest --like onnx@1.26,onnx@1.27 --json |
        jq -e '.results[1].causes[0] | .kind == "release" and (.text | endswith("which pixel nearest takes near a tie"))'
}

@test "identify reports the releases that make a file" {
    skip_if_slow
    while IFS='|' read -r input options expected; do
        # shellcheck disable=SC2086 # the options are separate words
        samepix "$INPUTS/$input" $options -q -o out.npy
        samepix identify "$INPUTS/$input" out.npy --json |
            jq -r 'select(.exact) | .matches[].releases | [.library, .ranges[]] | join(" ")' >found
        grep -qx "$expected" found || { echo "$options:" && cat found && false; }
    done <<'END'
rgb.png|-s 70x20 -l pillow@12|pillow 9.2-12.3
rgb.png|-s 70x20 -l pillow@13 --range 0:1|pillow 13.0
rgb.png|-s 20x30|pillow 9.2-13.0
rgba.png|-s 9x8 -l pillow@13 --reducing-gap 2|pillow 13.0
rgb.png|-s 99x70 -l torch@2.2 -m bicubic|torch 2.1-2.2
photo.jpg|-s 101x77 -l torch@2.4 -m bilinear --compute f32 --torch-threads many|torch 2.4-2.6 2.8-2.9 2.15-2.16
END
}
