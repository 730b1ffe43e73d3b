#!/bin/sh
# Prints the Python of a cached environment with mmcv, which PyPI has only as source. Needs micromamba once.
set -eu
folder="${XDG_CACHE_HOME:-$HOME/.cache}/samepix/mmcv"
if [ ! -e "$folder/installed" ]; then
    [ -x "$folder/bin/python" ] ||
        micromamba create --yes --quiet --prefix "$folder" --channel conda-forge 'mmcv=2.2.0=cpu*' pip >&2
    # mmcv imports cv2 without depending on it.
    "$folder/bin/python" -m pip install --quiet --no-deps opencv-python-headless==4.13.0.92 >&2
    touch "$folder/installed"
fi
echo "$folder/bin/python"
