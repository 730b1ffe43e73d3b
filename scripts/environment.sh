#!/bin/sh
# Prints the Python of a cached environment, and installs it if need be. NAME is scripts/requirements/NAME.txt, unless
# a second operand names the file. uv does the installing, because environments then share the files of a package.
# With UPGRADE=1, packages that are not pinned are brought up to their newest releases.
set -eu
requirements=${2:-"$(dirname "$0")/requirements/$1.txt"}
cache="${XDG_CACHE_HOME:-$HOME/.cache}/samepix"
folder="$cache/$1"
if [ -n "${UPGRADE:-}" ] || ! cmp -s "$requirements" "$folder/installed.txt"; then
    mkdir -p "$folder"
    (
        flock 9
        [ -x "$cache/uv/bin/uv" ] || { python3 -m venv "$cache/uv" && "$cache/uv/bin/pip" install --quiet uv; }
    ) 9>"$cache/uv.lock" >&2
    (
        flock 9
        [ -x "$folder/bin/pip" ] || "$cache/uv/bin/uv" venv --quiet --seed --allow-existing --python python3 "$folder"
        "$cache/uv/bin/uv" pip install --quiet ${UPGRADE:+--upgrade} --python "$folder" --requirement "$requirements"
        cp "$requirements" "$folder/installed.txt"
    ) 9>"$folder.lock" >&2
fi
echo "$folder/bin/python"
