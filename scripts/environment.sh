#!/bin/sh
# Prints the Python of the cached environment for scripts/requirements/NAME.txt, and installs it if need be.
set -eu
requirements="$(dirname "$0")/requirements/$1.txt"
folder="${XDG_CACHE_HOME:-$HOME/.cache}/samepix/$1"
if ! cmp -s "$requirements" "$folder/installed.txt"; then
    [ -x "$folder/bin/pip" ] || python3 -m venv "$folder" >&2
    "$folder/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements" >&2
    cp "$requirements" "$folder/installed.txt"
fi
echo "$folder/bin/python"
