#!/bin/sh
# package.sh ROOT VERSION MAINTAINER FOLDER ARCHIVE...: packs what is installed under ROOT, which ends in debian/samepix,
# into a Debian package in FOLDER. Its programs hold code of the static ARCHIVEs.
set -eu
root=$1 version=$2 maintainer=$3 folder=$4
shift 4
umask 022
strip --strip-unneeded "$root/usr/bin/samepix" "$root"/usr/lib/*/libsamepix*.so.*.*.*
strip --strip-debug "$root"/usr/lib/*/libsamepix*.a
gzip -9n "$root"/usr/share/man/man1/*
docs=$root/usr/share/doc/samepix
mv "$docs/LICENSE" "$docs/copyright"

package_of() {
    dpkg-query --search "*/$(dpkg-architecture -qDEB_HOST_MULTIARCH)/$1" | sed -n '1s/:.*//p'
}

# Their licences ask that a notice go with the code.
for archive in "$@"; do
    name=$(basename "$archive" .a)
    cp "/usr/share/doc/$(package_of "$name.a")/copyright" "$docs/copyright.$name"
done

# dpkg-shlibdeps works only beside a debian/control file.
touch "$root/../control"
depends=$(cd "$root/../.." && dpkg-shlibdeps -O "$root/usr/bin/samepix")
# It cannot see those that are loaded on first use. The GPU's driver is in no package of Debian's.
for soname in $(strings "$root/usr/bin/samepix" | grep -xE 'lib[a-z0-9]+\.so\.[0-9]+' | grep -v libcuda | sort -u); do
    readelf --dynamic "$root/usr/bin/samepix" | grep -qF "[$soname]" || depends="$depends, $(package_of "$soname")"
done
mkdir "$root/DEBIAN"
echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
cat >"$root/DEBIAN/control" <<END
Package: samepix
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: $maintainer
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Section: graphics
Priority: optional
Description: resize images to the same pixels as the library you name
 A command and C library that reproduce the resizes of Pillow, PyTorch,
 TensorFlow, OpenCV and onnxruntime, for one image or a whole dataset.
END
dpkg-deb --root-owner-group -Zgzip --build "$root" "$folder"
