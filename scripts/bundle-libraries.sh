#!/bin/bash
# bundle-libraries.sh FOLDER ARCHIVE...: copies the shared libraries of FOLDER/samepix to FOLDER/lib, but for the C
# library, which must be the one that the GPU's driver uses. Their notices, and those of the static ARCHIVEs that
# the program holds, go to FOLDER/notices.
set -euo pipefail
folder=$1
shift
rm -rf "${folder:?}"/{lib,notices}
mkdir "$folder"/{lib,notices}

# Debian's packages may know a file by its path in /lib or in /usr/lib.
add_notice() {
    local file package
    file=$(realpath "$1")
    if package=$({ dpkg-query -S "$file" || dpkg-query -S "${file#/usr}"; } 2>/dev/null); then
        package=${package%%:*}
        cp "/usr/share/doc/$package/copyright" "$folder/notices/$package"
        # shellcheck disable=SC2016 # dpkg's own variables
        dpkg-query -W -f "${1##*/}"': Debian source package ${source:Package} ${source:Version}\n' "$package" |
            sort -u >>"$folder/notices/SOURCES"
    else
        echo "no notice was found for $1; add it to $folder/notices before you pass the folder on" >&2
    fi
}

needed=$(ldd "$folder/samepix" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|pthread|rt)\.so/ { print $3 }')
for library in $needed; do
    cp "$library" "$folder/lib"
done
for library in $needed "$@"; do
    add_notice "$library"
done
# The notices refer to these for the full text of some licences.
[[ ! -d /usr/share/common-licenses ]] || cp -rL /usr/share/common-licenses "$folder/notices"
